//! A reference between shapes that may form a cycle.
#![allow(unsafe_code)]

use std::fmt;
use std::marker::PhantomData;

use super::Shape;

/// A `&Shape` that the compiler does not follow while it checks a constant.
///
/// With a plain reference, the shape of a recursive type would depend on itself (E0391).
#[derive(Clone, Copy)]
pub struct Link<'a> {
    shape: *const Shape<'a>,
    borrow: PhantomData<&'a ()>,
}

impl<'a> Link<'a> {
    /// Links to a shape.
    pub const fn to(shape: &'a Shape<'a>) -> Self {
        Self { shape, borrow: PhantomData }
    }

    /// # Safety
    ///
    /// Whenever the link is followed, `shape` must be valid as a `&'a Shape<'a>`.
    #[cfg(feature = "dynamic")]
    pub(crate) unsafe fn to_pointer(shape: *const Shape<'a>) -> Self {
        Self { shape, borrow: PhantomData }
    }

    /// The linked shape.
    pub const fn get(self) -> &'a Shape<'a> {
        // SAFETY: both constructors ensure that this is a `&'a Shape<'a>`.
        unsafe { &*self.shape }
    }
}

// SAFETY: a link is a shared reference to plain immutable data.
unsafe impl Send for Link<'_> {}
// SAFETY: as above.
unsafe impl Sync for Link<'_> {}

impl fmt::Debug for Link<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Link({})", self.get().title().unwrap_or(".."))
    }
}
