//! Storage for shapes that are made at run time.
//!
//! The engine takes `'static` shapes. What this hands out is really valid only while the arena
//! lives, so it must go nowhere but into a `Subject`, which holds the arena.
#![allow(unsafe_code)]

use std::any::Any;
use std::ptr::NonNull;

use crate::shape::{Kind, Link, Shape};

#[derive(Default)]
pub(super) struct Arena(Vec<NonNull<dyn Any + Send + Sync>>);

// SAFETY: the arena owns its allocations, whose types are `Send + Sync`.
unsafe impl Send for Arena {}
// SAFETY: as above.
unsafe impl Sync for Arena {}

/// A shape that others can link to before it is known, as recursion needs.
pub(super) struct Pending(NonNull<Shape<'static>>);

impl Arena {
    fn allocate<T: Send + Sync + 'static>(&mut self, value: T) -> NonNull<T> {
        let pointer = NonNull::from(Box::leak(Box::new(value)));
        self.0.push(pointer);
        pointer
    }

    pub fn keep<T: Send + Sync + 'static>(&mut self, value: T) -> &'static T {
        // SAFETY: the allocation is never written again, and is freed only with the arena.
        unsafe { self.allocate(value).as_ref() }
    }

    pub fn pending(&mut self) -> Pending {
        Pending(self.allocate(Shape::new(Kind::Any)))
    }
}

impl Pending {
    /// The link must not be followed until `fill` has been called.
    pub fn link(&self) -> Link<'static> {
        // SAFETY: the allocation lives as long as the arena, and no reference to it exists while `fill` writes.
        unsafe { Link::to_pointer(self.0.as_ptr()) }
    }

    pub fn fill(self, shape: Shape<'static>) {
        // SAFETY: only raw pointers to the allocation exist so far.
        unsafe { self.0.write(shape) }
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        // SAFETY: each pointer came from `Box::leak`, and is freed once.
        self.0.iter().for_each(|pointer| drop(unsafe { Box::from_raw(pointer.as_ptr()) }));
    }
}
