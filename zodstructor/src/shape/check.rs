//! Checks as data. `validate` runs them and `schema` writes them.

use crate::text::same;

/// A rule on a value.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Check<'a> {
    /// What must hold.
    pub rule: Rule<'a>,
    /// Replaces the usual text of the issue, unless empty.
    pub message: &'a str,
    /// How many lists or maps further in the value lies: 1 inside `#[each(..)]`.
    pub depth: u8,
    /// Whether the type's `Deserialize` enforces it too, as for the length of an array.
    pub intrinsic: bool,
}

impl<'a> Check<'a> {
    /// A check on the value itself, with the usual text.
    pub const fn new(rule: Rule<'a>) -> Self {
        Self { rule, message: "", depth: 0, intrinsic: false }
    }

    /// Sets the text of the issue.
    #[must_use]
    pub const fn message(self, message: &'a str) -> Self {
        Self { message, ..self }
    }

    /// Moves the check onto the items of a list or the values of a map.
    #[must_use]
    pub const fn each(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }

    pub(crate) const fn intrinsic(rule: Rule<'a>) -> Self {
        Self { intrinsic: true, ..Self::new(rule) }
    }
}

/// What a [`Check`] demands. Bounds apply to a number, a date, or the size of anything else.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Rule<'a> {
    /// At least this.
    Min(Limit<'a>),
    /// At most this.
    Max(Limit<'a>),
    /// Above this.
    Gt(Limit<'a>),
    /// Below this.
    Lt(Limit<'a>),
    /// Exactly this size.
    Length(Limit<'a>),
    /// A multiple of this, in decimal.
    MultipleOf(Limit<'a>),
    /// Not zero.
    NonZero,
    /// No item twice.
    Unique,
    /// Occurs in the input of an extraction.
    Verbatim,
    /// A string in this format.
    Format(&'a Format<'a>),
    /// A string that matches.
    Pattern(Pattern<'a>),
}

impl Rule<'_> {
    pub(super) const fn is(&self, other: &Rule<'_>) -> bool {
        match (self, other) {
            (Self::Min(a), Rule::Min(b))
            | (Self::Max(a), Rule::Max(b))
            | (Self::Gt(a), Rule::Gt(b))
            | (Self::Lt(a), Rule::Lt(b))
            | (Self::Length(a), Rule::Length(b))
            | (Self::MultipleOf(a), Rule::MultipleOf(b)) => !a.exceeds(*b) && !b.exceeds(*a),
            (Self::NonZero, Rule::NonZero) | (Self::Unique, Rule::Unique) => true,
            (Self::Format(a), Rule::Format(b)) => same(a.noun, b.noun),
            (Self::Pattern(a), Rule::Pattern(b)) => same(a.source, b.source),
            _ => false,
        }
    }
}

/// The operand of a bound.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Limit<'a> {
    /// A whole number.
    Integer(i128),
    /// Any other number, as JSON text too, because a `const fn` cannot format a float.
    Decimal(&'a str, f64),
    /// A date, or a date and time, as in RFC 3339.
    Moment(&'a str),
}

impl Limit<'_> {
    pub(crate) const fn approximate(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Decimal(_, value) => value,
            Self::Moment(text) => match super::Moment::parse(text) {
                Some(moment) => moment.utc_seconds() as f64,
                None => f64::NAN,
            },
        }
    }

    pub(crate) const fn exceeds(self, other: Limit<'_>) -> bool {
        match (self, other) {
            (Self::Integer(a), Limit::Integer(b)) => a > b,
            _ => self.approximate() > other.approximate(),
        }
    }
}

/// A kind of string. The built-in ones are in [`formats`](crate::formats).
///
/// Each carries its own test, so that a program links only those that it uses.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Format<'a> {
    /// How a schema says it.
    pub keyword: Keyword<'a>,
    /// How a sentence says it, such as "an email address".
    pub noun: &'a str,
    /// The test.
    pub matches: fn(&str) -> bool,
    /// What bounds on such a string measure.
    pub measure: Measure,
}

impl<'a> Format<'a> {
    /// A format on which bounds measure the length.
    pub const fn new(keyword: Keyword<'a>, noun: &'a str, matches: fn(&str) -> bool) -> Self {
        Self { keyword, noun, matches, measure: Measure::Characters }
    }

    pub(crate) const fn measuring(self, measure: Measure) -> Self {
        Self { measure, ..self }
    }
}

/// How a schema states a [`Format`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Keyword<'a> {
    /// As this `format`.
    Format(&'a str),
    /// As either of two `format`s.
    Either(&'a str, &'a str),
    /// As this `contentEncoding`, which validators ignore, and this `pattern`.
    Encoding(&'a str, &'a str),
    /// As this `pattern`.
    Pattern(&'a str),
}

/// A regular expression, or a literal that a string must hold.
#[derive(Clone, Copy, Debug)]
pub struct Pattern<'a> {
    /// The schema's `pattern`, in ECMA-262 syntax.
    pub source: &'a str,
    /// The pattern as the user wrote it, with no escaping or rewriting.
    pub written: &'a str,
    /// Whether it stands for a literal and not for a regular expression.
    pub is_literal: bool,
    /// How a sentence says it, such as `starting with "INV-"`.
    pub phrase: &'a str,
    /// The test.
    pub matches: fn(&str) -> bool,
}

/// What a bound is compared with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Measure {
    /// The number itself.
    Number,
    /// The number that a string spells.
    Decimal,
    /// The date or time that a string spells.
    Moment,
    /// The Unicode scalar values of a string.
    Characters,
    /// The items of a list.
    Items,
    /// The entries of a map.
    Entries,
    /// Bounds do not apply.
    #[default]
    Nothing,
}

impl Measure {
    pub(crate) const fn is_size(self) -> bool {
        matches!(self, Self::Characters | Self::Items | Self::Entries)
    }
}
