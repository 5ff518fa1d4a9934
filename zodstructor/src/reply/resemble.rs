//! Telling an attempt at the answer from other JSON in a reply.

use super::spelling::knows;
use crate::json::{Json, Type};
use crate::shape::{Kind, Shape};

/// Whether `json`, valid or not, was meant as a value of `shape`.
pub(super) fn resembles(shape: &Shape<'_>, json: Json<'_>) -> bool {
    resembles_directly(shape, json)
        || match (shape.resolved().kind, json.ty()) {
            (Kind::List(item), _) if resembles_directly(item.get(), json) => true,
            (_, Type::Array) => json.items().any(|item| item.is_container() && resembles(shape, item)),
            (_, Type::Object) => {
                json.members().any(|(_, value)| value.is_container() && value.len() > 0 && resembles(shape, value))
            }
            (_, Type::String) => is_encoded(&json.text()),
            _ => false,
        }
}

pub(super) fn resembles_directly(shape: &Shape<'_>, json: Json<'_>) -> bool {
    match (shape.resolved().kind, json.ty()) {
        (_, Type::Word) => false,
        (Kind::Any, _) => true,
        (Kind::List(item), Type::Array) => json.items().any(|value| resembles_directly(item.get(), value)),
        (Kind::Tuple(fields), Type::Array) => {
            fields.iter().zip(json.items()).any(|(field, value)| resembles_directly(&field.shape, value))
        }
        (_, Type::Object) => {
            let known = json.members().filter(|(key, _)| knows(shape, &key.text()));
            known.clone().any(|(_, value)| is_filled_in(value)) && 2 * known.count() >= json.len()
        }
        (Kind::Enum(choice), _)
            if choice.variants.iter().any(|variant| variant.is_literal()) && !json.is_container() =>
        {
            json.ty() != Type::Null
        }
        (Kind::Enum(choice), _) => choice.variants.iter().any(|variant| {
            variant.is_untagged()
                && !matches!(variant.shape.resolved().kind, Kind::Enum(_))
                && resembles_directly(&variant.shape, json)
        }),
        (Kind::String, ty) => ty == Type::String,
        (Kind::Bool, ty) => ty == Type::Bool,
        (Kind::Integer(_) | Kind::F32 | Kind::F64, ty) => ty == Type::Number,
        _ => false,
    }
}

/// Whether a value is more than the `...` or the type name of a template.
fn is_filled_in(json: Json<'_>) -> bool {
    match json.ty() {
        Type::Word => false,
        Type::String => !matches!(&*json.text(), "..." | "…"),
        Type::Array => json.items().any(is_filled_in),
        Type::Object => json.members().any(|(_, value)| is_filled_in(value)),
        _ => true,
    }
}

/// Whether a string looks like an object or an array written as text.
pub(super) fn is_encoded(text: &str) -> bool {
    text.trim_start().starts_with(['{', '['])
}

/// Whether an object has the marks of a JSON Schema.
pub(super) fn is_schema(json: Json<'_>) -> bool {
    const TYPES: [&str; 7] = ["object", "array", "string", "integer", "number", "boolean", "null"];
    let holds_schemas = |key: &str| {
        json.get(key).is_some_and(|all| {
            all.len() > 0
                && all.members().all(|(_, one)| one.ty() == Type::Object)
                && all.items().last().is_some_and(|one| one.ty() == Type::Object)
        })
    };
    let has_type = json.get("type").is_some_and(|ty| TYPES.contains(&&*ty.text()));
    let has = |keys: &[&str]| keys.iter().any(|key| json.get(key).is_some());
    match json.get("properties") {
        // Values in place of schemas make it a wrapped answer.
        Some(_) => holds_schemas("properties") && (has_type || has(&["required", "$schema"])),
        None => {
            (has_type && has(&["enum", "items", "prefixItems", "additionalProperties", "$schema"]))
                || ["anyOf", "oneOf", "$defs"].into_iter().any(holds_schemas)
        }
    }
}
