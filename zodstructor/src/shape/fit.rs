//! Whether an attribute can apply to a type, decided while compiling.
//!
//! A derive sees only the name of a field's type. These functions see its shape.

use super::{Bound, Check, Kind, Limit, Link, Measure, Moment, Place, Rule, Shape, Tagging};
use crate::text::{each, same};

/// Fails the build unless `checks[index]` can apply to the type `ty`.
#[track_caller]
pub const fn check_fits(ty: Link<'_>, checks: &[Check<'_>], index: usize) {
    // Later checks are left out, so that a conflict is blamed on the second of the two.
    let with_earlier = Shape::new(Kind::Alias(ty)).checks(checks.split_at(index + 1).0);
    let with_all = with_earlier.checks(checks);
    let check = &checks[index];
    if let Some(reason) = misfit(&Place::new(&with_all), &Place::new(&with_earlier), &check.rule, check.depth) {
        panic!("{}", reason);
    }
}

const fn misfit(all: &Place<'_, '_>, earlier: &Place<'_, '_>, rule: &Rule<'_>, depth: u8) -> Option<&'static str> {
    let kind = all.shape.core().kind;
    match (depth, kind) {
        (_, Kind::Recursion(_)) => return None,
        (0, _) => {}
        (_, Kind::List(item) | Kind::Map(_, item)) => {
            return misfit(&all.item(item.get()), &earlier.item(item.get()), rule, depth - 1);
        }
        _ => return Some("`each` applies to a list, a set or a map"),
    }
    let measure = all.measure();
    Some(match (*rule, measure) {
        (Rule::Format(_) | Rule::Pattern(_), _) if matches!(kind, Kind::List(_) | Kind::Map(..)) => {
            "this check applies to a string; put it inside `#[each(..)]` to check the items"
        }
        (Rule::Format(_) | Rule::Pattern(_), _) if !matches!(kind, Kind::String) => {
            "this check applies only to a string"
        }
        (Rule::Format(_), _) if has_two_formats(earlier) => "this string already has another format",
        (Rule::Unique, _) if !matches!(kind, Kind::List(_)) => "`unique` applies only to a list",
        (Rule::Verbatim, Measure::Items | Measure::Entries | Measure::Nothing) => {
            "`verbatim` applies to a string or a number; for items, use `#[each(verbatim)]`"
        }
        (Rule::MultipleOf(_), Measure::Number | Measure::Decimal) => return None,
        (Rule::MultipleOf(_), _) => "`multiple_of` applies only to a number",
        (Rule::Length(_), _) if !measure.is_size() => {
            "`length` applies to a string, a list or a map; use `min` and `max` for a value"
        }
        (Rule::Gt(_) | Rule::Lt(_), _) if measure.is_size() => {
            "`gt` and `lt` apply to a number or a date; use `min` and `max` for a length"
        }
        (Rule::Min(limit) | Rule::Max(limit) | Rule::Gt(limit) | Rule::Lt(limit) | Rule::Length(limit), _) => {
            match (limit, measure) {
                (_, Measure::Nothing) => "a bound applies to a number, a date, a string, a list or a map",
                (Limit::Moment(text), Measure::Moment)
                    if !matches!(Moment::parse(text), Some(Moment { date: Some(_), .. })) =>
                {
                    "this is no date; write it as \"2030-12-31\" or \"2030-12-31T23:59:59Z\""
                }
                (Limit::Moment(_), _) if !matches!(measure, Measure::Moment) => {
                    "a bound in quotes applies only to a date"
                }
                (Limit::Integer(_) | Limit::Decimal(..), Measure::Moment) => {
                    "a bound on a date is a date in quotes, such as \"2030-12-31\""
                }
                (Limit::Integer(..0) | Limit::Decimal(..), _) if measure.is_size() => {
                    "a length is a whole number that is not negative"
                }
                _ if is_empty_range(earlier) => "no value of this type satisfies this bound together with the others",
                _ => return None,
            }
        }
        _ => return None,
    })
}

const fn has_two_formats(place: &Place<'_, '_>) -> bool {
    let mut checks = place.checks();
    while let Some(check) = checks.next() {
        if let (Rule::Format(format), Some(first)) = (check.rule, place.format())
            && !same(format.noun, first.noun)
        {
            return true;
        }
    }
    false
}

const fn is_empty_range(place: &Place<'_, '_>) -> bool {
    let (mut lower, mut upper) = place.range();
    if let Kind::Integer(integer) = place.shape.core().kind {
        lower = Some(Bound::inclusive(integer.min()).tighter_lower(lower));
        if integer.bits < 128 {
            upper = Some(Bound::inclusive(integer.max() as i128).tighter_upper(upper));
        }
    }
    match (lower, upper) {
        // A date as an upper bound takes in all of its day.
        (Some(lower), Some(Bound { limit: limit @ Limit::Moment(text), .. })) if text.len() == 10 => {
            lower.limit.approximate() >= limit.approximate() + 86_400.0
        }
        (Some(lower), Some(upper)) if lower.exclusive || upper.exclusive => !upper.limit.exceeds(lower.limit),
        (Some(lower), Some(upper)) => lower.limit.exceeds(upper.limit),
        _ => false,
    }
}

/// Fails the build unless the members of `ty` can stand in another object.
#[track_caller]
pub const fn flattens(ty: Link<'_>) {
    assert!(
        has_members(ty.get(), 0),
        "serde can merge only a struct, a map or an enum of those into an object; give this value a key of its own"
    );
}

const fn has_members(shape: &Shape<'_>, depth: usize) -> bool {
    match shape.core().kind {
        _ if depth > 16 => false,
        Kind::Struct(_) | Kind::Map(..) | Kind::Any | Kind::Null => true,
        Kind::Enum(choice) => {
            each!(variant in choice.variants => {
                if matches!(variant.tagging, Tagging::Number(_)) || (variant.is_untagged() && !has_members(&variant.shape, depth + 1)) {
                    return false;
                }
            });
            true
        }
        _ => false,
    }
}

/// Fails the build unless serde has a value for a `#[catch]` field of type `ty` with no default.
#[track_caller]
pub const fn catches(ty: Link<'_>) {
    assert!(
        ty.get().may_be_missing(),
        "`catch` needs a value to fall back on: make the field an `Option` or add `#[serde(default)]`"
    );
}
