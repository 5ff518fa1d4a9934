//! The one static description of a type. Schemas, validation and the reader all follow it.
//!
//! The derive writes shapes for you. Name these types only to implement
//! [`Structured`](crate::Structured) by hand.

mod check;
pub(crate) mod fit;
mod link;
mod members;
mod moment;
mod name;
mod phrase;
mod place;

pub use check::{Check, Format, Keyword, Limit, Measure, Pattern, Rule};
pub use link::Link;
pub use members::{Enum, Field, Presence, Struct, Tagging, Variant};
pub(crate) use moment::Moment;
pub use name::Name;
pub(crate) use place::{Bound, Place};

/// What a type accepts as JSON.
///
/// A newtype or an annotated field is a layer around the shape inside it. Checks add up through
/// the layers, and the outermost description wins.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Shape<'a> {
    /// The structure.
    pub kind: Kind<'a>,
    /// The identity of a named type. A recursive type needs one.
    pub name: Option<&'a Name<'a>>,
    /// Text for the model, or empty.
    pub description: &'a str,
    /// What a value must satisfy beyond its structure.
    pub checks: &'a [Check<'a>],
    /// Example values as JSON text.
    pub examples: &'a [&'a str],
    /// Judges of what only Rust code can decide, such as a `TryFrom`.
    pub confirms: &'a [Confirm],
    /// Whether [`Structured::visit`](crate::Structured::visit) runs a refinement here.
    pub refined: bool,
    /// For a type that is converted from another: what it holds after the conversion.
    pub output: Option<Link<'a>>,
}

/// The structure of a [`Shape`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Kind<'a> {
    /// Any JSON.
    Any,
    /// Only `null`.
    Null,
    /// `true` or `false`.
    Bool,
    /// A whole number.
    Integer(Integer),
    /// A number that fits an `f32`.
    F32,
    /// A number that fits an `f64`.
    F64,
    /// A string.
    String,
    /// The linked shape, or `null`.
    Option(Link<'a>),
    /// An array of the linked shape.
    List(Link<'a>),
    /// An array with a shape for each position. The fields are named by their positions.
    Tuple(&'a [Field<'a>]),
    /// An object with keys of the first shape and values of the second.
    Map(Link<'a>, Link<'a>),
    /// An object with known keys.
    Struct(Struct<'a>),
    /// One of several variants.
    Enum(Enum<'a>),
    /// The linked shape under another Rust type, as with `Box`.
    Alias(Link<'a>),
    /// Like `Alias`, but serde requires the field even when an `Option` is inside.
    Newtype(Link<'a>),
    /// A generic type mentioning itself, which a constant cannot do by a link.
    Recursion(fn() -> Link<'static>),
}

/// The range of an integer type.
#[derive(Clone, Copy, Debug)]
pub struct Integer {
    /// Whether it holds negative numbers.
    pub signed: bool,
    /// Its width, up to 128.
    pub bits: u32,
}

impl Integer {
    pub(crate) const fn min(self) -> i128 {
        if self.signed { i128::MIN >> (128 - self.bits) } else { 0 }
    }

    pub(crate) const fn max(self) -> u128 {
        u128::MAX >> (128 - self.bits + self.signed as u32)
    }
}

/// Judges one value, given as JSON text that already fits the shape.
pub type Confirm = fn(&str) -> Vec<Refusal>;

/// Why a [`Confirm`] turned a value down.
#[derive(Debug)]
pub struct Refusal {
    /// A JSON Pointer from the judged value to the fault.
    pub(crate) within: String,
    pub(crate) reason: String,
    /// Serde would take the value; a refinement refused it.
    pub(crate) decodes: bool,
}

/// Layers end here, so that `struct Loop(Option<Box<Loop>>)` cannot hang a traversal.
pub(crate) const MAX_LAYERS: usize = 64;

impl<'a> Shape<'a> {
    /// A shape with no name, description or checks.
    pub const fn new(kind: Kind<'a>) -> Self {
        Self {
            kind,
            name: None,
            description: "",
            checks: &[],
            examples: &[],
            confirms: &[],
            refined: false,
            output: None,
        }
    }

    /// Sets the identity.
    #[must_use]
    pub const fn named(self, name: &'a Name<'a>) -> Self {
        Self { name: Some(name), ..self }
    }

    /// Sets the description.
    #[must_use]
    pub const fn describe(self, description: &'a str) -> Self {
        Self { description, ..self }
    }

    /// Sets the checks.
    #[must_use]
    pub const fn checks(self, checks: &'a [Check<'a>]) -> Self {
        Self { checks, ..self }
    }

    /// Sets the examples, each of which must be JSON text.
    #[must_use]
    pub const fn examples(self, examples: &'a [&'a str]) -> Self {
        Self { examples, ..self }
    }

    /// Sets the judges, such as [`decodes_as`](crate::decodes_as).
    #[must_use]
    pub const fn confirm(self, confirms: &'a [Confirm]) -> Self {
        Self { confirms, ..self }
    }

    /// Says that the type's `visit` calls [`Validator::refine`](crate::Validator::refine).
    #[must_use]
    pub const fn refined(self) -> Self {
        Self { refined: true, ..self }
    }

    /// Sets the output side of a conversion.
    #[must_use]
    pub const fn output(self, output: Link<'a>) -> Self {
        Self { output: Some(output), ..self }
    }

    /// The next layer down.
    pub(crate) const fn inner(&self) -> Option<&'a Self> {
        match self.kind {
            Kind::Option(link) | Kind::Alias(link) | Kind::Newtype(link) => Some(link.get()),
            _ => None,
        }
    }

    /// The innermost layer, and whether an `Option` lies on the way to it.
    pub(crate) const fn peel(&'a self) -> (&'a Self, bool) {
        let (mut shape, mut nullable, mut layers) = (self, false, 0);
        while let Some(inner) = shape.inner() {
            nullable |= matches!(shape.kind, Kind::Option(_));
            layers += 1;
            if layers == MAX_LAYERS {
                return (&NULL, nullable);
            }
            shape = inner;
        }
        (shape, nullable)
    }

    /// The innermost layer.
    pub(crate) const fn core(&'a self) -> &'a Self {
        self.peel().0
    }

    /// The innermost layer, with recursion followed.
    pub(crate) fn resolved(&'a self) -> &'a Self {
        match self.core().kind {
            Kind::Recursion(target) => target().get().core(),
            _ => self.core(),
        }
    }

    /// The layers from this one inwards.
    pub(crate) fn layers(&'a self) -> impl Iterator<Item = &'a Self> {
        std::iter::successors(Some(self), |shape| shape.inner()).take(MAX_LAYERS)
    }

    /// Whether it is `String` or a pointer to one, so that texts that differ are values that differ.
    pub(crate) fn is_plain_string(&'a self) -> bool {
        std::ptr::eq(self.core(), &STRING) && self.layers().all(|layer| layer.name.is_none() && layer.checks.is_empty())
    }

    /// The name of the outermost named layer.
    pub(crate) fn title(&'a self) -> Option<&'a str> {
        self.layers().find_map(|layer| layer.name).map(|name| name.title)
    }

    /// Whether serde reads a missing field of this shape as `None`.
    pub(crate) const fn may_be_missing(&self) -> bool {
        let (mut kind, mut layers) = (&self.kind, 0);
        while let (Kind::Alias(link), ..MAX_LAYERS) = (kind, layers) {
            (kind, layers) = (&link.get().kind, layers + 1);
        }
        matches!(kind, Kind::Option(_))
    }

    /// Whether nothing but `null` can fit, as with an enum without variants.
    pub(crate) const fn is_never(&'a self) -> bool {
        matches!(self.core().kind, Kind::Enum(Enum { variants: [], .. }))
    }
}

/// The title of a run-time schema that has none.
pub(crate) const UNTITLED: &str = "Answer";

pub(crate) static NULL: Shape<'static> = Shape::new(Kind::Null);
pub(crate) static STRING: Shape<'static> = Shape::new(Kind::String);
pub(crate) static ANY: Shape<'static> = Shape::new(Kind::Any);
/// What a flattened `serde_json::Value` amounts to.
pub(crate) static ANY_MAP: Shape<'static> = Shape::new(Kind::Map(Link::to(&STRING), Link::to(&ANY)));
