//! Strings, numbers, booleans and null.

use std::borrow::Cow;
use std::fmt::Write;

use super::Aligner;
use crate::json::{Decimal, Json, Type, classify, is_number, quote};
use crate::reply::MendKind;
use crate::shape::{Integer, Kind, Measure, Place};
use crate::validate::{IssueKind, Leaf, Number};

impl<'s> Aligner<'s, '_> {
    #[inline]
    pub(super) fn scalar(&mut self, place: &Place<'s, '_>, kind: Kind<'s>, json: Json<'_>) {
        match (kind, json.ty()) {
            (Kind::String, Type::String) => self.string(place, json),
            (Kind::String, Type::Number | Type::Word) if self.mending && reads_as_string(place, json.source()) => {
                self.mend(MendKind::Scalar, json.source());
                self.string(place, json);
            }
            (Kind::Null, Type::Null) => self.out.push_str("null"),
            (Kind::Bool, _) => match self.spelt_as(Type::Bool, json) {
                Some(text) => self.out.push_str(if text.len() == 4 { "true" } else { "false" }),
                None => self.mismatch(place, json),
            },
            (Kind::Integer(_) | Kind::F32 | Kind::F64, _) => match (self.spelt_as(Type::Number, json), kind) {
                (Some(text), Kind::Integer(integer)) => self.integer(place, integer, &text, json),
                (Some(text), Kind::F32) => self.float(place, text.parse().map(Number::F32).ok(), &text),
                (Some(text), _) => self.float(place, text.parse().map(Number::F64).ok(), &text),
                (None, _) => self.mismatch(place, json),
            },
            _ => self.mismatch(place, json),
        }
    }

    /// The text of a value of this type, or of a string that spells one.
    #[inline]
    pub(super) fn spelt_as<'t>(&mut self, ty: Type, json: Json<'t>) -> Option<Cow<'t, str>> {
        if json.ty() == ty {
            return Some(Cow::Borrowed(json.source()));
        }
        let text =
            (self.mending && json.ty() == Type::String).then(|| json.text()).filter(|text| classify(text) == ty)?;
        self.mend(MendKind::Scalar, json.source());
        Some(text)
    }

    #[inline]
    pub(super) fn string(&mut self, place: &Place<'s, '_>, json: Json<'_>) {
        match json.try_text() {
            Ok(text) => {
                if json.is_verbatim() {
                    self.out.push_str(json.source());
                } else {
                    quote(&text, &mut self.out);
                }
                self.check(place, Leaf::Text(&text));
            }
            Err(expected) => self.reject(IssueKind::Ambiguous, Some(json.source()), || format!("expected {expected}")),
        }
    }

    #[inline]
    fn integer(&mut self, place: &Place<'s, '_>, integer: Integer, text: &str, json: Json<'_>) {
        let digits = text.strip_prefix('-');
        let (negative, magnitude) = match digits.unwrap_or(text).parse::<u128>() {
            Ok(magnitude) if text != "-0" => (digits.is_some(), Some(magnitude)),
            _ if has_thousands_mark(text) => {
                return self.reject(IssueKind::Ambiguous, Some(json.source()), || {
                    "expected an integer with no separators".to_owned()
                });
            }
            _ => match Decimal::parse(text).filter(|_| self.mending) {
                Some(decimal) => {
                    self.mend(MendKind::Scalar, text);
                    (decimal.negative, decimal.whole())
                }
                None => (false, None),
            },
        };
        let number = match magnitude {
            Some(magnitude) if negative => {
                0_i128.checked_sub_unsigned(magnitude).filter(|value| *value >= integer.min()).map(Number::Signed)
            }
            Some(magnitude) => (magnitude <= integer.max()).then_some(Number::Unsigned(magnitude)),
            None => None,
        };
        let Some(number) = number else {
            return self.out_of_range(place, integer, negative, magnitude, json);
        };
        let _ = write!(self.out, "{number}");
        self.check(place, Leaf::Number(number));
    }

    #[cold]
    fn out_of_range(
        &mut self,
        place: &Place<'s, '_>,
        integer: Integer,
        negative: bool,
        magnitude: Option<u128>,
        json: Json<'_>,
    ) {
        // A declared bound says more than the range of the type.
        let value = magnitude.map(|magnitude| {
            if negative {
                Number::Signed(0_i128.saturating_sub_unsigned(magnitude))
            } else {
                Number::Unsigned(magnitude)
            }
        });
        if let Some(leaf) = value.map(Leaf::Number)
            && let Some(check) = leaf.failures(place).next()
        {
            self.out.push_str("null");
            return self.raise(true, |aligner| leaf.issue(check, place, aligner.path.clone()));
        }
        let is_fraction = magnitude.is_none() && json.text().parse::<f64>().is_ok_and(|value| value.abs() < 1e18);
        self.reject(IssueKind::Type, Some(json.source()), || match is_fraction {
            true => "expected an integer".to_owned(),
            false => format!("expected an integer from {} to {}", integer.min(), integer.max()),
        });
    }

    #[inline]
    fn float(&mut self, place: &Place<'s, '_>, number: Option<Number>, text: &str) {
        match number.filter(|number| number.is_finite()) {
            Some(number) => {
                self.out.push_str(text);
                self.check(place, Leaf::Number(number));
            }
            None => {
                self.reject(IssueKind::Type, Some(text), || "expected a number small enough for its type".to_owned())
            }
        }
    }
}

/// Whether unquoted text may stand for a string: digits do, and any number does for a decimal.
fn reads_as_string(place: &Place<'_, '_>, text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
        || (place.measure() == Measure::Decimal && is_number(text))
}

/// Whether the point may separate thousands, as in `12.000`.
fn has_thousands_mark(text: &str) -> bool {
    let (whole, fraction) = text.trim_start_matches('-').split_once('.').unwrap_or_default();
    whole != "0"
        && (1..=3).contains(&whole.len())
        && fraction.len() == 3
        && fraction.bytes().all(|byte| byte.is_ascii_digit())
}
