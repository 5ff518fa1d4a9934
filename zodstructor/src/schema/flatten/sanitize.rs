//! Removing what providers refuse.

use serde_json::Value;

use super::merge::identity;
use super::walk::{is_in_place, is_negated, subschemas_mut};

/// The keywords that [`flatten`](super::flatten) strips.
pub const UNSUPPORTED_SCHEMA_KEYS: &[&str] = &[
    "$schema",
    "$id",
    "$comment",
    "$anchor",
    "$dynamicAnchor",
    "$dynamicRef",
    "contentEncoding",
    "contentMediaType",
    "contentSchema",
    "deprecated",
    "readOnly",
    "writeOnly",
    "examples",
    "propertyNames",
    "const",
];

/// Whether a keyword can make a value invalid.
fn asserts(keyword: &str) -> bool {
    let is_note = matches!(keyword, "title" | "description" | "default") || UNSUPPORTED_SCHEMA_KEYS.contains(&keyword);
    !is_note || matches!(keyword, "$dynamicRef" | "propertyNames" | "const")
}

/// Keywords that would refuse more once the first of their pair is gone.
const DEPENDANTS: [(&str, &str); 5] = [
    ("properties", "additionalProperties"),
    ("patternProperties", "additionalProperties"),
    ("prefixItems", "items"),
    ("if", "then"),
    ("if", "else"),
];

pub(super) fn sanitize(schema: &mut Value, strip: &[&str]) {
    clean(schema, strip, false);
}

/// Returns whether the schema may now accept more. Under a negation, that must not happen unnoticed.
fn clean(schema: &mut Value, strip: &[&str], negated: bool) -> bool {
    let Value::Object(keywords) = schema else { return false };
    if strip.contains(&"const")
        && let Some(value) = keywords.remove("const")
    {
        let is_listed = keywords
            .get("enum")
            .and_then(Value::as_array)
            .is_none_or(|values| values.iter().any(|listed| identity(listed) == identity(&value)));
        keywords.insert("enum".to_owned(), is_listed.then_some(value).into_iter().collect());
    }
    if !negated
        && let (Some(Value::Object(properties)), Some(Value::Array(required))) =
            (keywords.get("properties"), keywords.get("required"))
        && required.iter().any(|name| name.as_str().is_none_or(|name| !properties.contains_key(name)))
    {
        keywords["required"] = required
            .iter()
            .filter(|name| name.as_str().is_some_and(|name| properties.contains_key(name)))
            .cloned()
            .collect();
    }

    let negations: Vec<_> = keywords.keys().filter(|keyword| is_negated(keyword, keywords)).cloned().collect();
    // The target of a reference is loosened where it stands, unaware of the negation.
    let (mut loosened, mut removed) = (negated && keywords.contains_key("$ref"), Vec::new());
    let mut branch_loosened = false;
    keywords.retain(|keyword, value| {
        let (is_negation, mut inner_loosened) = (negations.contains(keyword), false);
        let is_stripped = strip.contains(&keyword.as_str());
        if !is_stripped {
            subschemas_mut(keyword, value, |_, inner| inner_loosened |= clean(inner, strip, negated || is_negation));
        }
        loosened |= inner_loosened;
        branch_loosened |= inner_loosened && is_in_place(keyword);
        let goes = is_stripped || (is_negation && inner_loosened);
        removed.extend((goes && asserts(keyword)).then(|| keyword.clone()));
        !goes
    });
    // What is gone, here or in a branch, no longer counts as evaluated.
    if branch_loosened || removed.iter().any(|keyword| keyword != "propertyNames") {
        let dependants = DEPENDANTS
            .iter()
            .filter(|(first, _)| removed.iter().any(|keyword| keyword == first))
            .map(|(_, dependant)| *dependant);
        dependants
            .chain(["unevaluatedProperties", "unevaluatedItems"])
            .for_each(|keyword| drop(keywords.remove(keyword)));
    }
    loosened || !removed.is_empty()
}
