//! Types of other crates, each behind the feature of that name.
//!
//! A value must be in the format and also pass the type's own parser, which alone is often too
//! lenient: chrono reads `24-01-05` as a day of the year 24.

#[cfg(any(feature = "chrono", feature = "jiff"))]
mod local {
    use crate::shape::{Format, Keyword, Measure, Moment};

    pub const DATE_TIME: Format = Format::new(
        Keyword::Pattern(r"^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]+)?$"),
        "a date and time as YYYY-MM-DDThh:mm:ss, with no zone",
        |text| {
            matches!(Moment::parse(text), Some(Moment { date: Some(_), time: Some(_), offset: None }))
                && text.contains('T')
        },
    )
    .measuring(Measure::Moment);

    pub const TIME: Format = Format::new(
        Keyword::Pattern(r"^[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]+)?$"),
        "a time as hh:mm:ss, with no zone",
        |text| matches!(Moment::parse(text), Some(Moment { date: None, offset: None, .. })),
    );
}

#[cfg(feature = "chrono")]
mod with_chrono {
    use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, SecondsFormat, TimeZone};

    use super::local;
    use crate::shape::Link;
    use crate::{Structured, Validator, formats};

    crate::types::formatted! {
        NaiveDate => formats::DATE,
        NaiveDateTime => local::DATE_TIME,
        NaiveTime => local::TIME,
    }

    impl<Zone: TimeZone> Structured for DateTime<Zone> {
        const SHAPE: Link<'static> = {
            use crate::shape::{Check, Kind, Rule, Shape};
            Link::to(&Shape::new(Kind::String).checks(&[Check::intrinsic(Rule::Format(&formats::DATE_TIME))]))
        };

        fn visit(&self, validator: &mut Validator<'_>) {
            validator.string(&self.to_rfc3339_opts(SecondsFormat::AutoSi, true));
        }
    }
}

#[cfg(feature = "jiff")]
crate::types::formatted! {
    jiff::Timestamp => crate::formats::DATE_TIME,
    jiff::civil::Date => crate::formats::DATE,
    jiff::civil::DateTime => local::DATE_TIME,
    jiff::civil::Time => local::TIME,
    jiff::ZonedDateTime => crate::formats::patterned!(
        "a date and time with its zone, such as 2030-01-31T09:00:00+01:00[Europe/Paris]",
        r"^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:.]+(Z|[+-][0-9:]+)?\[.+\]$"
    ),
    jiff::Span => crate::formats::patterned!(
        "an ISO 8601 duration such as P1DT2H",
        r"^-?P([0-9]+Y)?([0-9]+M)?([0-9]+W)?([0-9]+D)?(T([0-9]+H)?([0-9]+M)?([0-9]+(\.[0-9]+)?S)?)?$"
    ),
    jiff::SignedDuration => crate::formats::patterned!("an ISO 8601 duration such as PT2H30M", r"^-?PT([0-9]+H)?([0-9]+M)?([0-9]+(\.[0-9]+)?S)?$"),
}

#[cfg(feature = "time")]
crate::types::formatted! {
    time::Date => crate::formats::DATE,
    time::Time => crate::formats::patterned!("a time as hh:mm:ss.0", r"^[0-9]{2}:[0-9]{2}:[0-9]{2}\.[0-9]+$"),
    time::PrimitiveDateTime => crate::formats::patterned!(
        "a date and time as YYYY-MM-DD hh:mm:ss.0",
        r"^[0-9]{4}-[0-9]{2}-[0-9]{2} [0-9]{2}:[0-9]{2}:[0-9]{2}\.[0-9]+$"
    ).measuring(crate::shape::Measure::Moment),
    time::OffsetDateTime => crate::formats::patterned!(
        "a date and time as YYYY-MM-DD hh:mm:ss.0 +00:00:00",
        r"^[0-9]{4}-[0-9]{2}-[0-9]{2} [0-9]{2}:[0-9]{2}:[0-9]{2}\.[0-9]+ [+-][0-9]{2}:[0-9]{2}:[0-9]{2}$"
    ).measuring(crate::shape::Measure::Moment),
}

#[cfg(feature = "uuid")]
crate::types::formatted!(uuid::Uuid => crate::formats::UUID);

// `Url` writes characters such as `|` that RFC 3986 forbids, and must read its own output.
#[cfg(feature = "url")]
crate::types::formatted!(url::Url => crate::shape::Format {
    matches: |text| !text.contains(char::is_whitespace) && url::Url::parse(text).is_ok(),
    ..crate::formats::URI
});

// Parsing must be exact: serde would round what has more than 28 digits.
#[cfg(feature = "rust_decimal")]
crate::types::formatted!(rust_decimal::Decimal => crate::shape::Format::new(
    crate::shape::Keyword::Pattern(r"^-?(0|[1-9][0-9]*)(\.[0-9]+)?$"),
    "a decimal number such as 19.99",
    |text| crate::json::is_number(text) && rust_decimal::Decimal::from_str_exact(text).is_ok(),
).measuring(crate::shape::Measure::Decimal));
