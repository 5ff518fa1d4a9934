//! JSON Schema: written from a type's [`Shape`](crate::shape::Shape) for any consumer, and simplified for providers.

pub(crate) mod constant;
mod constraints;
mod definitions;
mod dialect;
mod enums;
pub(crate) mod flatten;
mod listing;
mod marks;
mod objects;
mod options;
pub(crate) mod wire;
mod writer;

pub(crate) use definitions::is_recursive;
pub use dialect::Dialect;
pub use flatten::{
    SchemaError, UNSUPPORTED_SCHEMA_KEYS, flatten, flatten_with, merge_all_of, resolve_refs, sanitize, simplify_unions,
};
pub(crate) use listing::listing;
pub use options::{Base64, Dates, Emails, Override, Pipes, References, SchemaOptions, Target, json_description};
pub(crate) use writer::{Written, write};
