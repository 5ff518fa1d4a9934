//! Equality of JSON values, whatever their key order, quotes and way of writing numbers.

use std::fmt::Write;

use super::{Decimal, Json, Tree, Type, quote};

/// A text that two values share exactly when they are equal.
pub(crate) fn fingerprint(json: Json<'_>) -> String {
    let mut out = String::new();
    write(json, &mut out);
    out
}

/// The fingerprint of JSON that this crate wrote.
pub(crate) fn fingerprint_text(json: &str) -> String {
    fingerprint(Tree::of_valid(json).root())
}

fn write(json: Json<'_>, out: &mut String) {
    match json.ty() {
        Type::Null => out.push_str("null"),
        Type::Bool => out.push_str(&json.source().to_ascii_lowercase()),
        Type::Word => out.push_str(json.source()),
        Type::String => quote(&json.text(), out),
        Type::Number => match Decimal::parse(json.source()) {
            Some(number) => drop(write!(out, "{number}")),
            None => out.push_str(json.source()),
        },
        Type::Array => {
            out.push('[');
            for item in json.items() {
                write(item, out);
                out.push(',');
            }
            out.push(']');
        }
        Type::Object => {
            let mut members: Vec<_> = json.members().map(|(key, value)| (key.text(), value)).collect();
            members.sort_by(|a, b| a.0.cmp(&b.0));
            out.push('{');
            for (key, value) in members {
                quote(&key, out);
                write(value, out);
                out.push(',');
            }
            out.push('}');
        }
    }
}
