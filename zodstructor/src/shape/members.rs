//! Fields and variants.

use super::{Kind, Link, Shape};
use crate::text::each;

/// The fields of a struct or of a struct variant.
#[derive(Clone, Copy, Debug)]
pub struct Struct<'a> {
    /// In declaration order, without those that serde skips.
    pub fields: &'a [Field<'a>],
    /// Whether unknown keys are refused.
    pub closed: bool,
}

/// One field of a struct or a tuple.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Field<'a> {
    /// Its key.
    pub name: &'a str,
    /// Other keys that are read but not advertised.
    pub aliases: &'a [&'a str],
    /// Its type, under a layer that holds the field's own attributes.
    pub shape: Shape<'a>,
    /// What happens when its key is absent.
    pub presence: Presence,
}

/// How a field relates to its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Presence {
    /// Required, unless its type is an `Option`.
    ByType,
    /// Has a default.
    Default,
    /// Takes its default also in place of an invalid value.
    Catch,
    /// Has no key: its members stand among those of its parent.
    Flatten,
}

impl<'a> Field<'a> {
    /// A field with no attributes.
    pub const fn new(name: &'a str, ty: Link<'a>) -> Self {
        Self::of(name, Shape::new(Kind::Alias(ty)))
    }

    /// A field with its own layer.
    pub const fn of(name: &'a str, shape: Shape<'a>) -> Self {
        Self { name, aliases: &[], shape, presence: Presence::ByType }
    }

    /// Sets the aliases.
    #[must_use]
    pub const fn aliases(self, aliases: &'a [&'a str]) -> Self {
        Self { aliases, ..self }
    }

    /// Sets the presence.
    #[must_use]
    pub const fn presence(self, presence: Presence) -> Self {
        Self { presence, ..self }
    }

    pub(crate) const fn is_flattened(&self) -> bool {
        matches!(self.presence, Presence::Flatten)
    }

    pub(crate) const fn has_default(&self) -> bool {
        matches!(self.presence, Presence::Default | Presence::Catch)
    }

    pub(crate) const fn is_required(&self) -> bool {
        !self.has_default() && !self.shape.may_be_missing()
    }
}

/// The variants of an enum.
#[derive(Clone, Copy, Debug)]
pub struct Enum<'a> {
    /// In declaration order, without those that serde skips.
    pub variants: &'a [Variant<'a>],
    /// Whether keys beside an adjacent tag and its content are refused.
    pub closed: bool,
}

impl<'a> Enum<'a> {
    pub(crate) fn tagged(&self) -> impl Iterator<Item = &'a Variant<'a>> + Clone + use<'a> {
        self.variants.iter().filter(|variant| !variant.is_untagged())
    }

    /// Whether every variant is a bare string or a bare number.
    pub(crate) const fn is_literals(&self) -> bool {
        each!(variant in self.variants => {
            if !variant.is_literal() {
                return false;
            }
        });
        true
    }

    pub(crate) const fn has_untagged(&self) -> bool {
        // Serde wants untagged variants last.
        matches!(self.variants, [.., Variant { tagging: Tagging::Untagged, .. }])
    }
}

/// One variant of an enum.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Variant<'a> {
    /// Its tag.
    pub name: &'a str,
    /// Other tags that are read but not advertised.
    pub aliases: &'a [&'a str],
    /// Where the tag stands.
    pub tagging: Tagging<'a>,
    /// Its content and description. A unit variant has [`Kind::Null`].
    pub shape: Shape<'a>,
    /// Whether it stands for every unknown tag.
    pub other: bool,
}

/// How a variant is marked in JSON.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Tagging<'a> {
    /// `{"Name": content}`, or `"Name"` for a unit variant.
    External,
    /// The name under this key, beside the members of the content.
    Internal(&'a str),
    /// The name under the first key and the content under the second.
    Adjacent(&'a str, &'a str),
    /// The content alone.
    Untagged,
    /// This number, as with `serde_repr`.
    Number(i128),
}

impl<'a> Variant<'a> {
    /// A variant with no aliases.
    pub const fn new(name: &'a str, tagging: Tagging<'a>, shape: Shape<'a>) -> Self {
        Self { name, aliases: &[], tagging, shape, other: false }
    }

    /// Sets the aliases.
    #[must_use]
    pub const fn aliases(self, aliases: &'a [&'a str]) -> Self {
        Self { aliases, ..self }
    }

    /// Makes it stand for every unknown tag.
    #[must_use]
    pub const fn other(self) -> Self {
        Self { other: true, ..self }
    }

    pub(crate) const fn is_unit(&self) -> bool {
        matches!(self.shape.kind, Kind::Null)
    }

    pub(crate) const fn is_untagged(&self) -> bool {
        matches!(self.tagging, Tagging::Untagged)
    }

    pub(crate) const fn is_literal(&self) -> bool {
        self.is_unit() && matches!(self.tagging, Tagging::External | Tagging::Number(_))
    }
}
