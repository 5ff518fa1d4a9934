use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::marker::PhantomData;
use std::num::{Saturating, Wrapping};
use std::rc::Rc;
use std::sync::{Arc, Mutex, RwLock};

use crate::shape::{Kind, Link, NULL, Shape};
use crate::{Structured, Validator};

impl<T: Structured> Structured for Option<T> {
    const SHAPE: Link<'static> = Link::to(&Shape::new(Kind::Option(T::SHAPE)));

    fn visit(&self, validator: &mut Validator<'_>) {
        validator.literal(self.is_some());
        if let Some(value) = self {
            value.visit(validator);
        }
    }
}

impl<T: ?Sized> Structured for PhantomData<T> {
    const SHAPE: Link<'static> = Link::to(&NULL);

    fn visit(&self, _: &mut Validator<'_>) {}
}

/// `$inner` is the value inside, or `None` while something else has it locked.
macro_rules! wrappers {
    ($([$($bound:tt)*] $ty:ty: |$wrapper:ident| $inner:expr;)*) => {$(
        impl<T: Structured $($bound)*> Structured for $ty {
            const SHAPE: Link<'static> = T::SHAPE;

            fn visit(&self, validator: &mut Validator<'_>) {
                let $wrapper = self;
                match $inner {
                    Some(inner) => T::visit(&inner, validator),
                    None => validator.opaque(),
                }
            }
        }
    )*};
}

wrappers! {
    [+ ?Sized] &T: |value| Some(&**value);
    [+ ?Sized] Box<T>: |value| Some(&**value);
    [+ ?Sized] Rc<T>: |value| Some(&**value);
    [+ ?Sized] Arc<T>: |value| Some(&**value);
    [+ ?Sized + ToOwned] Cow<'_, T>: |value| Some(&**value);
    [+ Copy] Cell<T>: |cell| Some(cell.get());
    [+ ?Sized] RefCell<T>: |cell| cell.try_borrow().ok();
    [+ ?Sized] Mutex<T>: |lock| lock.try_lock().ok();
    [+ ?Sized] RwLock<T>: |lock| lock.try_read().ok();
    [] Reverse<T>: |value| Some(&value.0);
    [] Wrapping<T>: |value| Some(&value.0);
    [] Saturating<T>: |value| Some(&value.0);
}
