//! What derived code calls. Not public API.

use std::marker::PhantomData;

pub use core::option::Option::{None, Some};
pub use serde;
use serde::de::DeserializeOwned;

use crate::Structured;
pub use crate::json::{deserializer, from_json};
pub use crate::schema::constant::Draft;
pub use crate::shape::fit::{catches, check_fits, flattens};
pub use crate::shape::*;
pub use crate::validate::{Matcher, Validator, formats};
use crate::validate::{Scope, visit};

/// A generic type that mentions itself.
pub trait Named: Structured {
    const NAME: &'static Name<'static>;
}

/// Stands for `T` in the types of `T`'s own fields, where a link to its shape would be a cycle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Recursion<T>(PhantomData<T>);

impl<T: Named> Structured for Recursion<T> {
    const SHAPE: Link<'static> = Link::to(&Shape::new(Kind::Recursion(|| T::SHAPE)).named(T::NAME));
}

/// Decodes a `T` if it implements `Deserialize`, which `Structured` does not require.
///
/// The inherent method is preferred where its bound holds; elsewhere that of [`Undecodable`] is found.
pub struct Probe<T: ?Sized>(PhantomData<T>);

type Decoded<T> = Option<Result<T, serde_json::Error>>;

impl<T: ?Sized> Probe<T> {
    pub const NEW: Self = Self(PhantomData);
}

impl<T: DeserializeOwned> Probe<T> {
    pub fn decode(&self, json: &str) -> Decoded<T> {
        Some(from_json(json))
    }
}

impl<T: Structured + ?Sized> Probe<T> {
    pub const SHAPE: Link<'static> = T::SHAPE;
}

pub trait Unshaped {
    const SHAPE: Link<'static> = OPAQUE;
}

impl<T: ?Sized> Unshaped for Probe<T> {}

pub trait Undecodable<T> {
    fn decode(&self, _: &str) -> Decoded<T> {
        None
    }
}

impl<T> Undecodable<T> for Probe<T> {}

/// What serde, and then the refinements that `show` runs, have against a value.
pub fn confirm<T>(decoded: Decoded<T>, shape: Link<'static>, show: impl Fn(&T, &mut Validator<'_>)) -> Vec<Refusal> {
    match decoded {
        Some(Ok(value)) => {
            let scope = Scope { after_reading: true, ..Scope::default() };
            visit(shape, scope, &mut |validator| show(&value, validator))
                .into_iter()
                .map(Refusal::by_refinement)
                .collect()
        }
        Some(Err(error)) => vec![Refusal::by_serde(&error)],
        None => Vec::new(),
    }
}

/// The shape of a value that is not looked into.
pub const OPAQUE: Link<'static> = Link::to(&ANY);

#[diagnostic::on_unimplemented(
    message = "a constant bound must be an integer",
    label = "write a fraction as a literal"
)]
pub trait IntegerBound {}

macro_rules! integer_bounds {
    ($($ty:ty)*) => { $(impl IntegerBound for $ty {})* };
}
integer_bounds!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 usize);

pub const fn integer<T: IntegerBound>(value: T) -> T {
    value
}
