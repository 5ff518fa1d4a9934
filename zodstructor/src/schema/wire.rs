//! The form in which a value travels. The writer and the reader both ask here.

use super::Dialect;
use super::objects::alternatives;
use crate::shape::{Enum, Kind, Shape, Tagging};
use crate::text::{each, same};

/// The key around a root that is not an object.
pub(crate) const ROOT_KEY: &str = "value";
/// The keys of one entry of a map that travels as a list.
pub(crate) const ENTRY_KEYS: [&str; 2] = ["key", "value"];
/// The key of the entries of a map that is the content of an internally tagged variant.
pub(crate) const REST_KEY: &str = "entries";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    /// As serde has it.
    Plain,
    /// A map as a list of `{key, value}`.
    Entries,
    /// A tuple as an object with numbered keys.
    Numbered,
    /// Any JSON as its text in a string.
    JsonText,
    /// An untagged variant under its name.
    Named,
}

pub(crate) const fn form(shape: &Shape<'_>, dialect: &Dialect) -> Form {
    form_within(shape, dialect, 0)
}

/// How deep two variants are compared. Recursive types need an end.
const COLLISION_DEPTH: usize = 6;

const fn form_within(shape: &Shape<'_>, dialect: &Dialect, depth: usize) -> Form {
    match shape.core().kind {
        Kind::Any if !dialect.free_json => Form::JsonText,
        Kind::Tuple(_) if !dialect.tuples => Form::Numbered,
        Kind::Map(..) if !dialect.maps => Form::Entries,
        // Without `propertyNames`, only a list can describe the keys.
        Kind::Map(key, _) if !dialect.free_json && !is_free_text(key.get()) => Form::Entries,
        Kind::Enum(choice)
            if !dialect.free_json && choice.has_untagged() && variants_collide(&choice, dialect, depth) =>
        {
            Form::Named
        }
        _ => Form::Plain,
    }
}

pub(crate) const fn is_free_text(shape: &Shape<'_>) -> bool {
    matches!(shape.core().kind, Kind::String) && crate::shape::Place::new(shape).checks().next().is_none()
}

/// Whether the root travels inside `{"value": ..}`.
pub(crate) const fn wraps_root(shape: &Shape<'_>, dialect: &Dialect) -> bool {
    let (core, nullable) = shape.peel();
    let is_object = match core.kind {
        Kind::Struct(_) => alternatives(core) == 1,
        _ => false,
    };
    dialect.object_root && (nullable || !is_object)
}

/// Whether any dialect wraps it.
pub(crate) const fn may_wrap_root(shape: &Shape<'_>) -> bool {
    wraps_root(shape, &Dialect::OBJECT)
}

const fn variants_collide(choice: &Enum<'_>, dialect: &Dialect, depth: usize) -> bool {
    let mut rest = choice.variants;
    while let [a, tail @ ..] = rest {
        each!(b in tail => {
            let collides = match a.tagging {
                Tagging::Untagged => collide(&a.shape, &b.shape, dialect, depth),
                _ if !b.is_untagged() => false,
                _ if a.is_literal() => matches!(b.shape.core().kind, Kind::Any),
                _ => matches!(b.shape.core().kind, Kind::Tuple(_)) && !dialect.tuples,
            };
            if collides {
                return true;
            }
        });
        rest = tail;
    }
    false
}

/// Whether one JSON text could mean different values of `a` and `b` only because of wire forms.
const fn collide(a: &Shape<'_>, b: &Shape<'_>, dialect: &Dialect, depth: usize) -> bool {
    if depth >= COLLISION_DEPTH {
        return false;
    }
    let (a, b, depth) = (a.core(), b.core(), depth + 1);
    match (a.kind, b.kind) {
        (Kind::Any, Kind::Any) => false,
        (Kind::Any, Kind::String | Kind::Enum(_)) | (Kind::String | Kind::Enum(_), Kind::Any) => true,
        (Kind::Map(..), Kind::List(_)) => matches!(form_within(a, dialect, depth), Form::Entries),
        (Kind::List(_), Kind::Map(..)) => matches!(form_within(b, dialect, depth), Form::Entries),
        (Kind::Tuple([]), Kind::Struct(_)) | (Kind::Struct(_), Kind::Tuple([])) => !dialect.tuples,
        (Kind::List(a), Kind::List(b)) | (Kind::Map(_, a), Kind::Map(_, b)) => {
            collide(a.get(), b.get(), dialect, depth)
        }
        (Kind::Enum(choice), _) => any_collides(&choice, b, dialect, depth),
        (_, Kind::Enum(choice)) => any_collides(&choice, a, dialect, depth),
        _ => {
            each!(field in fields(a) => {
                each!(other in fields(b) => {
                    if same(field.name, other.name) && collide(&field.shape, &other.shape, dialect, depth) {
                        return true;
                    }
                });
            });
            false
        }
    }
}

const fn any_collides(choice: &Enum<'_>, other: &Shape<'_>, dialect: &Dialect, depth: usize) -> bool {
    each!(variant in choice.variants => {
        if variant.is_untagged() && collide(&variant.shape, other, dialect, depth + 1) {
            return true;
        }
    });
    false
}

const fn fields<'s>(shape: &Shape<'s>) -> &'s [crate::shape::Field<'s>] {
    match shape.kind {
        Kind::Struct(object) => object.fields,
        Kind::Tuple(fields) => fields,
        _ => &[],
    }
}
