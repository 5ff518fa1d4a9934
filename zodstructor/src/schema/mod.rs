//! JSON Schema, written from a type's [`Shape`](crate::shape::Shape).

pub(crate) mod constant;
mod constraints;
mod definitions;
mod dialect;
mod enums;
mod listing;
mod objects;
pub(crate) mod wire;
mod writer;

pub(crate) use definitions::is_recursive;
pub use dialect::Dialect;
pub(crate) use listing::listing;
pub(crate) use writer::{Written, write};
