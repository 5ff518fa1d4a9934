//! Where schemas stand inside a schema. Everything else in it is data.

use serde_json::{Map, Value};

use super::SchemaError;

pub(crate) const MAX_DEPTH: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Holds {
    /// A schema, or a list of them.
    Schemas,
    /// An object whose values are schemas.
    Named,
    Data,
}

pub(super) fn holds(keyword: &str) -> Holds {
    match keyword {
        "properties" | "patternProperties" | "$defs" | "definitions" | "dependentSchemas" | "dependencies" => {
            Holds::Named
        }
        "items"
        | "prefixItems"
        | "additionalItems"
        | "unevaluatedItems"
        | "contains"
        | "additionalProperties"
        | "unevaluatedProperties"
        | "propertyNames"
        | "contentSchema" => Holds::Schemas,
        keyword if is_in_place(keyword) => Holds::Schemas,
        _ => Holds::Data,
    }
}

/// Whether the schemas under a keyword apply to the same value as their parent.
pub(super) fn is_in_place(keyword: &str) -> bool {
    matches!(
        keyword,
        "allOf" | "anyOf" | "oneOf" | "not" | "if" | "then" | "else" | "dependentSchemas" | "dependencies"
    )
}

/// Whether loosening the schemas under a keyword could make their parent refuse more.
pub(super) fn is_negated(keyword: &str, parent: &Map<String, Value>) -> bool {
    matches!(keyword, "not" | "if" | "oneOf") || (keyword == "contains" && parent.contains_key("maxContains"))
}

pub(super) fn subschemas<'v>(keyword: &str, value: &'v Value, mut visit: impl FnMut(&'v Value)) {
    match (holds(keyword), value) {
        (Holds::Schemas, Value::Array(list)) => list.iter().for_each(visit),
        (Holds::Schemas, one) => visit(one),
        (Holds::Named, Value::Object(named)) => named.values().for_each(visit),
        _ => {}
    }
}

/// Visits the schemas under one keyword, with the key or index of each if there are several.
pub(crate) fn subschemas_mut(
    keyword: &str,
    value: &mut Value,
    mut visit: impl FnMut(Option<&dyn std::fmt::Display>, &mut Value),
) {
    match (holds(keyword), value) {
        (Holds::Schemas, Value::Array(list)) => {
            list.iter_mut().enumerate().for_each(|(index, one)| visit(Some(&index), one))
        }
        (Holds::Schemas, one) => visit(None, one),
        (Holds::Named, Value::Object(named)) => named.iter_mut().for_each(|(name, one)| visit(Some(name), one)),
        _ => {}
    }
}

/// The number of values in `value`, if it is shallow enough for every recursion over it.
pub(crate) fn check_depth(value: &Value) -> Result<usize, SchemaError> {
    fn count(value: &Value, levels: usize) -> Option<usize> {
        match value {
            Value::Array(items) => {
                items.iter().try_fold(1, |sum, item| Some(sum + count(item, levels.checked_sub(1)?)?))
            }
            Value::Object(members) => {
                members.values().try_fold(1, |sum, member| Some(sum + count(member, levels.checked_sub(1)?)?))
            }
            Value::String(text) => Some(1 + text.len() / 100),
            _ => Some(1),
        }
    }
    count(value, MAX_DEPTH).ok_or(SchemaError::TooDeep)
}
