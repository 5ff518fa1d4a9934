//! Checks in words, the same in descriptions and in issues.

use super::{Bound, Limit, Measure, Rule};
use crate::text::Text;

impl Limit<'_> {
    pub(crate) const fn write(self, out: &mut Text<'_>) {
        match self {
            Self::Integer(value) => out.integer(value),
            Self::Decimal(text, _) | Self::Moment(text) => out.push(text),
        }
    }

    const fn write_with_unit(self, measure: Measure, out: &mut Text<'_>) {
        self.write(out);
        out.push(match (measure, matches!(self, Self::Integer(1))) {
            (Measure::Characters, true) => " character",
            (Measure::Characters, false) => " characters",
            (Measure::Items, true) => " item",
            (Measure::Items, false) => " items",
            (Measure::Entries, true) => " entry",
            (Measure::Entries, false) => " entries",
            _ => "",
        });
    }
}

impl Rule<'_> {
    /// Words that complete "expected ...".
    pub(crate) const fn phrase(&self, measure: Measure, out: &mut Text<'_>) {
        let (words, limit) = match (*self, matches!(measure, Measure::Moment)) {
            (Self::Min(limit), false) => ("at least ", limit),
            (Self::Max(limit), false) => ("at most ", limit),
            (Self::Gt(limit), false) => ("more than ", limit),
            (Self::Lt(limit), false) => ("less than ", limit),
            (Self::Min(limit), true) => ("no earlier than ", limit),
            (Self::Max(limit), true) => ("no later than ", limit),
            (Self::Gt(limit), true) => ("later than ", limit),
            (Self::Lt(limit), true) => ("earlier than ", limit),
            (Self::Length(limit), _) => ("exactly ", limit),
            (Self::MultipleOf(limit), _) => ("a multiple of ", limit),
            (Self::NonZero, _) => return out.push("not 0"),
            (Self::Unique, _) => return out.push("no duplicates"),
            (Self::Verbatim, _) => return out.push("a value that occurs in the input"),
            (Self::Format(format), _) => return out.push(format.noun),
            (Self::Pattern(pattern), _) => return out.push(pattern.phrase),
        };
        out.push(words);
        limit.write_with_unit(measure, out);
    }
}

impl Bound<'_> {
    /// Says a range of which at least one end is given.
    pub(crate) const fn phrase(lower: Option<Self>, upper: Option<Self>, measure: Measure, out: &mut Text<'_>) {
        if let (Some(lower @ Self { exclusive: false, .. }), Some(upper @ Self { exclusive: false, .. })) =
            (lower, upper)
        {
            if upper.limit.exceeds(lower.limit) {
                lower.limit.write(out);
                out.push(" to ");
                return upper.limit.write_with_unit(measure, out);
            }
            return Rule::Length(upper.limit).phrase(measure, out);
        }
        if let Some(Self { limit, exclusive, .. }) = lower {
            if exclusive { Rule::Gt(limit) } else { Rule::Min(limit) }.phrase(measure, out);
        }
        if let Some(Self { limit, exclusive, .. }) = upper {
            out.push(if lower.is_some() { " and " } else { "" });
            if exclusive { Rule::Lt(limit) } else { Rule::Max(limit) }.phrase(measure, out);
        }
    }
}
