//! What the shape says about a value of which only the start is known.

use serde_json::Value;

use crate::json::{Type, classify};
use crate::reply::spelling::{find, variant_named};
use crate::schema::Dialect;
use crate::schema::wire::{self, Form, REST_KEY};
use crate::shape::{ANY, ANY_MAP, Kind, Place, Rule, Shape, Tagging, Variant};

type Static = &'static Shape<'static>;

/// What a key of an object stands for.
pub(super) enum Member {
    /// A member under this name.
    Named(String, Static),
    /// The object itself, which travels under this key.
    Itself(Static),
    /// The entries of a map that is flattened into the object.
    Rest(Static),
}

/// The variant is not known yet, so the first one that has the key speaks for all.
pub(super) fn member(shape: Static, key: &str, dialect: &Dialect) -> Option<Member> {
    [false, true].into_iter().find_map(|loosely| Search { key, dialect, loosely }.within(shape, REST_KEY, 0))
}

struct Search<'a> {
    key: &'a str,
    dialect: &'a Dialect,
    /// Other spellings count, and maps take the key.
    loosely: bool,
}

impl Search<'_> {
    fn is(&self, name: &str, aliases: &[&str]) -> bool {
        find([((), name, aliases)].into_iter(), self.key, self.loosely).is_some()
    }

    fn within(&self, shape: Static, rest_key: &str, depth: usize) -> Option<Member> {
        let named = |name: &str, shape| Some(Member::Named(name.to_owned(), shape));
        let core = shape.resolved();
        match core.kind {
            _ if depth > 8 => None,
            Kind::Any | Kind::Map(..) if depth > 0 && self.key == rest_key && !self.dialect.maps => {
                Some(Member::Rest(if let Kind::Any = core.kind { &ANY_MAP } else { core }))
            }
            Kind::Any if self.loosely || depth == 0 => named(self.key, &ANY),
            Kind::Map(_, value) if self.loosely || depth == 0 => named(self.key, value.get()),
            Kind::Struct(object) => object.fields.iter().find_map(|field| match field.is_flattened() {
                true => self.within(&field.shape, field.name, depth + 1),
                false => self.is(field.name, field.aliases).then(|| named(field.name, &field.shape))?,
            }),
            Kind::Enum(choice) => choice.variants.iter().find_map(|variant| match variant.tagging {
                Tagging::External if self.is(variant.name, variant.aliases) => named(variant.name, &variant.shape),
                // The enum itself stands for its tag, which is one of its names.
                Tagging::Internal(tag) | Tagging::Adjacent(tag, _) if self.is(tag, &[]) => named(tag, core),
                Tagging::Adjacent(_, content) if self.is(content, &[]) => named(content, &ANY),
                Tagging::Untagged if self.key == variant.name && wire::form(core, self.dialect) == Form::Named => {
                    Some(Member::Itself(&variant.shape))
                }
                Tagging::Internal(_) | Tagging::Untagged => self.within(&variant.shape, REST_KEY, depth + 1),
                _ => None,
            }),
            _ => None,
        }
    }
}

/// The shape of the content of the adjacently tagged variant that `object` names so far.
pub(super) fn content(shape: Static, object: &Value, key: &str) -> Option<Static> {
    let Kind::Enum(choice) = shape.kind else { return None };
    let is_named = |variant: &&Variant<'_>| matches!(variant.tagging, Tagging::Adjacent(tag, content) if content == key && object[tag] == variant.name);
    choice.variants.iter().find(is_named).map(|variant| &variant.shape)
}

/// For an enum, the first untagged variant that a value of this type can be.
pub(super) fn narrow(shape: Static, ty: Type, dialect: &Dialect) -> Static {
    let Kind::Enum(choice) = shape.resolved().kind else { return shape };
    let takes = |shape: &Static| match (shape.resolved().kind, wire::form(shape, dialect), ty) {
        (Kind::Any, ..)
        | (Kind::List(_), _, Type::Array)
        | (_, Form::Entries, Type::Array)
        | (_, Form::Numbered, Type::Object) => true,
        (Kind::Tuple(_), _, Type::Array)
        | (Kind::String, _, Type::String)
        | (Kind::Bool, _, Type::Bool)
        | (Kind::Null, _, Type::Null) => true,
        (Kind::Integer(_) | Kind::F32 | Kind::F64, _, Type::Number) => true,
        (Kind::Enum(inner), _, Type::String) => inner.is_literals(),
        _ => false,
    };
    let is_named = ty == Type::Object && wire::form(shape, dialect) == Form::Named;
    let has_names = ty == Type::String && choice.variants.iter().any(|variant| variant.is_literal());
    let untagged = choice.variants.iter().filter(|variant| variant.is_untagged() && !is_named && !has_names);
    untagged.map(|variant| &variant.shape).find(takes).unwrap_or(shape)
}

/// Whether every start of a string is a fair view of it, as it is not of a date or a variant.
pub(super) fn is_prose(shape: Static, dialect: &Dialect) -> bool {
    match shape.resolved().kind {
        Kind::String => {
            shape.layers().all(|layer| layer.confirms.is_empty())
                && !Place::new(shape).checks().any(|check| matches!(check.rule, Rule::Format(_)))
        }
        Kind::Any => dialect.free_json,
        _ => false,
    }
}

/// The value of a whole scalar, if it has a reading as `shape`.
pub(super) fn scalar(shape: Static, ty: Type, text: &str, dialect: &Dialect) -> Option<Value> {
    let spelt = if ty == Type::String { classify(text) } else { ty };
    match (shape.resolved().kind, ty, spelt) {
        (Kind::Any | Kind::Null, Type::Null, _) => Some(Value::Null),
        (_, Type::Null, _) => shape.peel().1.then_some(Value::Null),
        (Kind::Any, Type::String, _) if !dialect.free_json => {
            serde_json::from_str(text).ok().or_else(|| Some(text.into()))
        }
        (Kind::Any | Kind::String, Type::String, _) | (Kind::String, Type::Number, _) => Some(text.into()),
        (Kind::Any | Kind::Bool, _, Type::Bool) => Some((text.len() == 4).into()),
        (Kind::Integer(_), _, Type::Number) => {
            text.strip_suffix(".0").unwrap_or(text).parse().ok().filter(|number: &Value| !number.is_f64())
        }
        (Kind::Any | Kind::F32 | Kind::F64, _, Type::Number) => text.parse().ok(),
        (Kind::Enum(choice), Type::String, _) => {
            let name = variant_named(&choice, text, true).map(|(variant, _)| variant.name);
            name.or(choice.has_untagged().then_some(text)).map(Value::from)
        }
        (Kind::Enum(_), Type::Number, _) => text.parse().ok(),
        _ => None,
    }
}
