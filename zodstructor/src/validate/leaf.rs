//! One check on one value. The reader and the validator both end here.

use std::cmp::Ordering;
use std::fmt;

use super::{Issue, IssueKind, Pointer};
use crate::json::{Decimal, quote};
use crate::shape::{Check, Limit, Measure, Moment, Place, Rule};
use crate::text::Text;

/// A number in its own type, so that `0.1_f32` is compared with `0.1` as an `f32`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Number {
    /// Any signed integer.
    Signed(i128),
    /// Any unsigned integer.
    Unsigned(u128),
    /// An `f32`.
    F32(f32),
    /// An `f64`.
    F64(f64),
}

impl Number {
    #[inline]
    fn compare(self, limit: Limit<'_>) -> Option<Ordering> {
        match (self, limit) {
            (Self::Signed(value), Limit::Integer(limit)) => Some(value.cmp(&limit)),
            (Self::Unsigned(value), Limit::Integer(limit)) => {
                Some(u128::try_from(limit).map_or(Ordering::Greater, |limit| value.cmp(&limit)))
            }
            (Self::F32(value), _) => value.partial_cmp(&(limit.approximate() as f32)),
            (Self::F64(value), _) => value.partial_cmp(&limit.approximate()),
            _ => Some(Decimal::parse(&self.to_string())?.compare(decimal(limit)?)),
        }
    }

    pub(crate) fn is_finite(self) -> bool {
        match self {
            Self::F32(value) => value.is_finite(),
            Self::F64(value) => value.is_finite(),
            _ => true,
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Signed(value) => value.fmt(f),
            Self::Unsigned(value) => value.fmt(f),
            // Adding zero turns -0.0 into 0.0, which it equals.
            Self::F32(value) => write!(f, "{:?}", value + 0.0),
            Self::F64(value) => write!(f, "{:?}", value + 0.0),
        }
    }
}

fn decimal(limit: Limit<'_>) -> Option<Decimal> {
    match limit {
        Limit::Integer(value) => Decimal::parse(&value.to_string()),
        Limit::Decimal(text, _) | Limit::Moment(text) => Decimal::parse(text),
    }
}

/// As much of a value as a check looks at.
#[derive(Clone, Copy)]
pub(crate) enum Leaf<'a> {
    Number(Number),
    Text(&'a str),
    /// The size of a list or a map.
    Count(usize),
}

impl Leaf<'_> {
    /// The checks at `place` that this value fails. Uniqueness is for the caller.
    #[inline]
    pub fn failures<'s>(self, place: &Place<'s, '_>) -> impl Iterator<Item = &'s Check<'s>> {
        place.checks().filter(move |check| !self.passes(&check.rule, || place.measure()))
    }

    #[inline]
    pub fn passes(self, rule: &Rule<'_>, measure: impl Fn() -> Measure) -> bool {
        // A date that cannot be read has no order, and its format is what fails.
        let holds = |limit, test: fn(Ordering) -> bool| self.compare(limit, &measure).is_none_or(test);
        match (*rule, self) {
            (Rule::Min(limit), _) => holds(limit, Ordering::is_ge),
            (Rule::Max(limit), _) => holds(limit, Ordering::is_le),
            (Rule::Gt(limit), _) => holds(limit, Ordering::is_gt),
            (Rule::Lt(limit), _) => holds(limit, Ordering::is_lt),
            (Rule::Length(limit), _) => holds(limit, Ordering::is_eq),
            (Rule::NonZero, _) => holds(Limit::Integer(0), Ordering::is_ne),
            (Rule::MultipleOf(step), _) => {
                self.decimal().zip(decimal(step)).is_none_or(|(value, step)| value.is_multiple_of(step))
            }
            (Rule::Format(format), Self::Text(text)) => (format.matches)(text),
            (Rule::Pattern(pattern), Self::Text(text)) => (pattern.matches)(text),
            _ => true,
        }
    }

    #[inline]
    fn compare(self, limit: Limit<'_>, measure: &dyn Fn() -> Measure) -> Option<Ordering> {
        match self {
            Self::Number(number) => number.compare(limit),
            Self::Count(count) => Number::Unsigned(count as u128).compare(limit),
            Self::Text(text) => match (measure(), limit) {
                (_, Limit::Moment(limit)) => Some(Moment::parse_loosely(text)?.compare(Moment::parse(limit)?)),
                (Measure::Decimal, _) => Some(self.decimal()?.compare(decimal(limit)?)),
                _ => Self::Count(text.chars().count()).compare(limit, measure),
            },
        }
    }

    pub fn decimal(self) -> Option<Decimal> {
        match self {
            Self::Number(number) => Decimal::parse(&number.to_string()),
            Self::Text(text) => Decimal::parse(text),
            Self::Count(_) => None,
        }
    }

    /// The issue for a check that this value fails.
    pub fn issue(self, check: &Check<'_>, place: &Place<'_, '_>, path: Pointer) -> Issue {
        let message = Text::collect(|out| {
            out.push(check.message);
            if check.message.is_empty() {
                out.push(if matches!(check.rule, Rule::Pattern(_)) { "expected a string " } else { "expected " });
                match check.rule {
                    Rule::NonZero => out.push("a number other than 0"),
                    rule => rule.phrase(place.measure(), out),
                }
            }
        });
        let mut found = String::new();
        match self {
            Self::Number(number) => found = number.to_string(),
            Self::Count(count) => found = count.to_string(),
            Self::Text(text) => quote(&text[..text.floor_char_boundary(200)], &mut found),
        }
        if let (Self::Text(text), Measure::Characters, Rule::Min(_) | Rule::Max(_) | Rule::Length(_)) =
            (self, place.measure(), check.rule)
        {
            found = format!("{}: {found}", text.chars().count());
        }
        Issue::new(path, IssueKind::Check, &message, Some(&found))
    }
}

impl Issue {
    /// The issue for a list whose items at `first` and `second` are equal.
    pub(crate) fn duplicate(check: &Check<'_>, path: Pointer, first: usize, second: usize) -> Self {
        let message = if check.message.is_empty() { "expected no duplicates" } else { check.message };
        Self::new(path, IssueKind::Check, message, Some(&format!("the same item at {first} and {second}")))
    }
}
