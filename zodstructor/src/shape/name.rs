//! The identity of a type. Addresses cannot serve, as a `const fn` may not compare them.

use super::{Kind, Link, Shape};
use crate::text::{each, same};

/// Tells a named type from every other, `Page<A>` from `Page<B>` too.
#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    /// What schemas and tools call the type.
    pub title: &'a str,
    /// Text that no other type shares, such as its module, line and column.
    pub site: &'a str,
    /// Its type arguments.
    pub types: &'a [Link<'a>],
    /// Its const arguments.
    pub constants: &'a [i128],
}

impl Name<'_> {
    pub(crate) const fn is(&self, other: &Name<'_>) -> bool {
        if !same(self.site, other.site) {
            return false;
        }
        let mut index = 0;
        each!(constant in self.constants => {
            if *constant != other.constants[index] {
                return false;
            }
            index += 1;
        });
        index = 0;
        each!(link in self.types => {
            if !same_type(link.get(), other.types[index].get()) {
                return false;
            }
            index += 1;
        });
        true
    }
}

const fn same_type(a: &Shape<'_>, b: &Shape<'_>) -> bool {
    match (a.name, b.name) {
        (Some(a), Some(b)) => a.is(b),
        (None, None) => same_checks(a, b) && same_kind(&a.kind, &b.kind),
        _ => false,
    }
}

/// Unnamed types of one kind differ in their checks: `char` and `Uuid` are both strings.
const fn same_checks(a: &Shape<'_>, b: &Shape<'_>) -> bool {
    if a.checks.len() != b.checks.len() {
        return false;
    }
    let mut index = 0;
    each!(check in a.checks => {
        if !check.rule.is(&b.checks[index].rule) {
            return false;
        }
        index += 1;
    });
    true
}

const fn same_kind(a: &Kind<'_>, b: &Kind<'_>) -> bool {
    match (a, b) {
        (Kind::Any, Kind::Any)
        | (Kind::Null, Kind::Null)
        | (Kind::Bool, Kind::Bool)
        | (Kind::F32, Kind::F32)
        | (Kind::F64, Kind::F64)
        | (Kind::String, Kind::String) => true,
        (Kind::Integer(a), Kind::Integer(b)) => a.signed == b.signed && a.bits == b.bits,
        (Kind::Option(a), Kind::Option(b))
        | (Kind::List(a), Kind::List(b))
        | (Kind::Alias(a), Kind::Alias(b))
        | (Kind::Newtype(a), Kind::Newtype(b)) => same_type(a.get(), b.get()),
        (Kind::Map(key_a, a), Kind::Map(key_b, b)) => {
            same_type(key_a.get(), key_b.get()) && same_type(a.get(), b.get())
        }
        (Kind::Tuple(a), Kind::Tuple(b)) if a.len() == b.len() => {
            let mut index = 0;
            while index < a.len() && same_type(&a[index].shape, &b[index].shape) {
                index += 1;
            }
            index == a.len()
        }
        _ => false,
    }
}
