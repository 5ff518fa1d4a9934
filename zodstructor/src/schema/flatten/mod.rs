//! Makes any JSON Schema, of drafts 4 to 2020-12, simple enough for an LLM provider.
//!
//! An instance that is valid before a stage is valid after it.

mod drafts;
mod index;
mod merge;
mod refs;
mod sanitize;
mod unions;
mod walk;

use std::fmt;

#[cfg(feature = "dynamic")]
pub(crate) use merge::{ORDER, merge};
pub use sanitize::UNSUPPORTED_SCHEMA_KEYS;
use serde_json::Value;
use walk::check_depth;
pub(crate) use walk::{MAX_DEPTH, subschemas_mut};

/// Why a schema cannot be used.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SchemaError {
    /// This reference leads to another document. Nothing is ever fetched.
    RemoteReference(String),
    /// This reference leads nowhere.
    DanglingReference(String),
    /// This reference leads back to itself without entering a property or an item.
    EmptyCycle(String),
    /// It is nested more than 256 levels deep, with its references inlined.
    TooDeep,
    /// It would hold more than a million values, with its references inlined.
    TooLarge,
    /// It is no JSON Schema, for this reason.
    Invalid(String),
}

impl fmt::Display for SchemaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::RemoteReference(to) => {
                write!(f, "the reference {to:?} is remote, and nothing is fetched; put its target under `$defs`")
            }
            Self::DanglingReference(to) => write!(f, "the reference {to:?} leads to no schema"),
            Self::EmptyCycle(to) => write!(f, "the reference {to:?} is in a cycle with no content"),
            Self::TooDeep => write!(f, "the schema is nested deeper than the limit of {MAX_DEPTH} levels"),
            Self::TooLarge => write!(
                f,
                "with its references inlined, the schema is over the size limit of {} values",
                refs::MAX_VALUES
            ),
            Self::Invalid(reason) => write!(f, "the schema is not valid: {reason}"),
        }
    }
}

impl std::error::Error for SchemaError {}

/// Runs all four stages, and strips [`UNSUPPORTED_SCHEMA_KEYS`].
///
/// # Errors
///
/// As for [`resolve_refs`].
pub fn flatten(schema: &Value) -> Result<Value, SchemaError> {
    flatten_with(schema, UNSUPPORTED_SCHEMA_KEYS)
}

/// Runs all four stages, and strips these keywords.
///
/// # Errors
///
/// As for [`resolve_refs`].
pub fn flatten_with(schema: &Value, strip: &[&str]) -> Result<Value, SchemaError> {
    let mut flat = refs::resolve(schema)?;
    merge::merge_all(&mut flat);
    unions::simplify(&mut flat);
    sanitize::sanitize(&mut flat, strip);
    Ok(flat)
}

/// Inlines local references and rewrites older drafts as 2020-12. A recursive reference stays, with
/// just the definitions that it needs.
///
/// # Errors
///
/// For a remote or dangling reference, a cycle with no content, and a result that is too deep or too large.
pub fn resolve_refs(schema: &Value) -> Result<Value, SchemaError> {
    refs::resolve(schema)
}

/// Merges each `allOf` into one schema. What one schema cannot say, such as two patterns, stays in an `allOf`.
///
/// # Errors
///
/// If the schema is too deep.
pub fn merge_all_of(schema: &Value) -> Result<Value, SchemaError> {
    on_copy(schema, merge::merge_all)
}

/// Turns "T or null" into T with `nullable: true`, unwraps a lone variant, and makes every union an `anyOf`.
///
/// # Errors
///
/// If the schema is too deep.
pub fn simplify_unions(schema: &Value) -> Result<Value, SchemaError> {
    on_copy(schema, unions::simplify)
}

/// Prunes `required` to the listed `properties`, and strips these keywords. `const` first becomes an `enum`.
///
/// # Errors
///
/// If the schema is too deep.
pub fn sanitize(schema: &Value, strip: &[&str]) -> Result<Value, SchemaError> {
    on_copy(schema, |schema| sanitize::sanitize(schema, strip))
}

fn on_copy(schema: &Value, stage: impl FnOnce(&mut Value)) -> Result<Value, SchemaError> {
    check_depth(schema)?;
    let mut copy = schema.clone();
    stage(&mut copy);
    Ok(copy)
}
