//! Checks, refinements, and serde's attributes.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};
use serde_json::json;
use zodstructor::shape::{Check, Kind, Limit, Link, Rule, Shape};
use zodstructor::{IssueKind, Structured, Validator, decodes_as};

use crate::support::types::*;
use crate::support::{parse, paths, validator};

#[test]
fn validate_names_every_issue() {
    let mut invoice = invoice(4);
    (invoice.issued, invoice.total, invoice.lines[3].quantity) = ("2023-02-29".into(), f64::NAN, 0);
    let expected = "3 issues:\n- /issued: expected a date as YYYY-MM-DD, got \"2023-02-29\"\n- /total: expected a finite number, got NaN\n- /lines/3/quantity: expected at least 1, got 0";
    assert_eq!(invoice.validate().unwrap_err().to_string(), expected);

    let rest = Rest { id: 0, extra: [("a/b".into(), 10)].into() };
    assert_eq!(rest.validate().unwrap_err().issues()[0].path(), "/a~1b");
    assert_eq!(External::Newtype(0).validate().unwrap_err().issues()[0].path(), "/Newtype");
}

#[test]
fn checks_follow_the_real_type() {
    type Age = Option<Box<Years>>;
    #[derive(Debug, Deserialize, Structured)]
    #[min(1)]
    struct Years(#[max(150)] u16);
    #[allow(non_camel_case_types)]
    type u32 = String;
    const LIMIT: usize = 2;
    #[derive(Debug, Deserialize, Structured)]
    struct Person {
        #[min(18, message = "adults only")]
        #[max(200)]
        age: Age,
        #[length(LIMIT + 1)]
        code: u32,
    }
    let schema = parse(Person::JSON_SCHEMA);
    assert_eq!(schema["properties"]["age"]["anyOf"][0], json!({"type": "integer", "minimum": 18, "maximum": 150}));
    assert_eq!(schema["properties"]["code"], json!({"type": "string", "minLength": 3, "maxLength": 3}));
    let error = Person::from_reply(r#"{"age": 17, "code": "日本語"}"#).unwrap_err();
    assert_eq!(error.to_string(), "/age: adults only, got 17");
    assert!(error.issues()[0].is_nullable());
}

#[test]
fn numbers_compare_in_their_own_type_and_in_decimal() {
    #[derive(Debug, Deserialize, Structured)]
    struct Price(#[max(0.1)] f32, #[multiple_of(0.01)] f64, #[min(9_007_199_254_740_993)] u64, i128);
    Price::from_reply("[0.1, 19.99, 9007199254740993, -170141183460469231731687303715884105728]")
        .unwrap()
        .validate()
        .unwrap();
    assert_eq!(paths::<Price>("[0.11, 19.991, 9007199254740992, 1e39]"), ["/0", "/1", "/2", "/3"]);
    assert!(f32::from_reply("1e39").is_err());
    assert!(serde_json::Value::from_reply("[18446744073709551616]").is_err());
}

#[test]
fn patterns_mean_the_same_in_the_schema() {
    fn agree<T: Structured + serde::de::DeserializeOwned>(valid: &[&str], invalid: &[&str]) {
        let judge = validator(&parse(T::JSON_SCHEMA));
        for (text, expected) in
            valid.iter().map(|text| (json!(text), true)).chain(invalid.iter().map(|text| (json!(text), false)))
        {
            assert_eq!(
                (T::from_reply(text.to_string()).is_ok(), judge.is_valid(&text)),
                (expected, expected),
                "{text} for {}",
                T::JSON_SCHEMA
            );
        }
    }
    macro_rules! cases {
        ($(#[$check:meta] $valid:expr, $invalid:expr;)*) => {$({
            #[derive(Deserialize, Structured)]
            struct Text(#[$check] String);
            agree::<Text>(&$valid, &$invalid);
        })*};
    }
    cases! {
        #[pattern(r"^\d\w[\d-]$")] ["1a2", "1_-"], ["٤a2", "1é2", "1a٤"];
        #[pattern(r"(?i)^ab+[[:digit:]]\z")] ["ab1", "ABB2"], ["a1", "ab1x"];
        #[starts_with("a.(")] ["a.(x"], ["ab(x", "xa.("];
        #[format(base64)] ["", "YQ==", "YWJj"], ["YQ", "a b="];
        #[format(cuid)] ["cjld2cjxh0000qzrmn831i7rn"], ["xjld2cjxh"];
        #[format(cuid2)] ["tz4a98xxat96iws9zmbrgj3a"], ["Tz4"];
        #[format(ulid)] ["01ARZ3NDEKTSV4RRFFQ69G5FAV"], ["01ARZ3NDEKTSV4RRFFQ69G5FAU"];
        #[format(nanoid)] ["V1StGXR8_Z5jdHi6B-myT"], ["V1St"];
        #[format(jwt)] ["eyJhbGciOiJub25lIn0.e30."], ["a.b.c"];
        #[format(emoji)] ["🦊", "🧑‍🚀👍🏽", "🇩🇪", "1️⃣"], ["1", "a🦊", ""];
        #[format(ip)] ["::1", "192.0.2.1"], ["192.0.2"];
    }
}

#[test]
fn bounds_on_dates() {
    #[derive(Debug, Deserialize, Structured)]
    struct When(
        #[format(date_time)]
        #[gt("2030-01-01T00:00:00Z")]
        #[max("2030-12-31")]
        String,
    );
    assert!(When::JSON_SCHEMA.contains("later than 2030-01-01T00:00:00Z and no later than 2030-12-31"));
    for (text, valid) in [
        ("2030-12-31T23:00:00Z", true),
        ("2030-01-01T01:00:00+01:00", false),
        ("2029-12-31T23:30:00-01:00", true),
        ("2031-01-01T00:00:00Z", false),
    ] {
        assert_eq!(When::from_reply(json!(text).to_string()).is_ok(), valid, "{text}");
    }
}

fn even(number: &u8) -> Result<(), &'static str> {
    if number.is_multiple_of(2) { Ok(()) } else { Err("must be even") }
}

#[test]
fn refinements_run_beside_other_issues_but_only_on_valid_values() {
    fn ordered(span: &Span) -> Result<(), String> {
        if span.ends[0] >= span.start { Ok(()) } else { Err(format!("ends before {}", span.start)) }
    }
    #[derive(Debug, Deserialize, Structured)]
    #[refine(ordered)]
    struct Span {
        #[refine(even)]
        start: u8,
        #[min(1)]
        ends: Vec<u8>,
    }
    let error = Vec::<Span>::from_reply(r#"[{"start": 1, "ends": []}, {"start": 4, "ends": [2]}]"#).unwrap_err();
    assert_eq!(
        error.to_string(),
        "3 issues:\n- /0/ends: expected at least 1 item, got 0\n- /0/start: must be even\n- /1: ends before 4"
    );
    assert_eq!(Span { start: 4, ends: vec![2] }.validate().unwrap_err().issues()[0].kind(), IssueKind::Custom);
}

#[derive(Debug, PartialEq, Deserialize, Structured)]
#[serde(try_from = "String")]
struct Code(String);

impl TryFrom<String> for Code {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.starts_with('#') { Ok(Self(text)) } else { Err("must start with #") }
    }
}

#[test]
fn conversions_are_judged_at_their_own_paths() {
    assert_eq!(Code::JSON_SCHEMA, String::JSON_SCHEMA);
    assert_eq!(
        paths::<(Code, u8, BTreeMap<String, Code>)>(r##"["a", -1, {"x": "#b", "y": "c"}]"##),
        ["/0", "/1", "/2/y"]
    );

    #[derive(Deserialize, Structured)]
    struct Raw {
        #[refine(even)]
        count: u8,
    }
    #[derive(Debug, Deserialize, Structured)]
    #[serde(from = "Raw")]
    struct Half(u8);
    impl From<Raw> for Half {
        fn from(raw: Raw) -> Self {
            Self(raw.count / 2)
        }
    }
    assert_eq!(paths::<Half>(r#"{"count": 3}"#), ["/count"]);
}

#[test]
fn catch_takes_the_default_for_any_kind_of_fault() {
    #[derive(Debug, PartialEq, Deserialize, Structured)]
    struct Lenient {
        #[catch]
        #[max(5)]
        bound: Option<u8>,
        #[catch]
        code: Option<Code>,
        #[catch]
        #[serde(default)]
        #[refine(even)]
        refined: u8,
        strict: bool,
    }
    let value = Lenient::from_reply(r#"{"bound": 6, "code": "x", "refined": 3, "strict": true}"#);
    assert_eq!(value, Ok(Lenient { bound: None, code: None, refined: 0, strict: true }));
    assert_eq!(Lenient::from_reply(r#"{"bound": 5, "refined": 2, "strict": true}"#).unwrap().refined, 2);
    assert_eq!(paths::<Lenient>(r#"{"bound": [], "strict": 1}"#), ["/strict"]);
}

#[test]
fn serde_attributes() {
    fn digits<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u8>, D::Error> {
        Option::<String>::deserialize(deserializer)?
            .map(|text| text.parse().map_err(serde::de::Error::custom))
            .transpose()
    }
    #[derive(Debug, PartialEq, Deserialize, Structured)]
    #[serde(rename_all = "snake_case", rename_all_fields = "kebab-case")]
    enum Event {
        HTTPError {
            #[serde(rename(deserialize = "code", serialize = "x"), alias = "status")]
            status_code: Transparent,
            #[serde(deserialize_with = "digits")]
            #[structured(as = Option<String>)]
            retry_count: Option<u8>,
        },
        #[serde(skip)]
        Internal,
        #[serde(alias = "finished")]
        Done,
    }
    #[derive(Debug, PartialEq, Deserialize, Structured)]
    #[serde(transparent)]
    struct Transparent {
        inner: Option<u16>,
        #[serde(skip)]
        other: (),
    }
    let schema = parse(Event::JSON_SCHEMA);
    assert_eq!(schema["oneOf"][0]["properties"]["h_t_t_p_error"]["required"], json!(["retry-count"]));
    assert_eq!(schema["oneOf"][1]["enum"], json!(["done"]));
    assert_eq!(Event::from_reply("\"finished\""), Ok(Event::Done));
    let event = Event::from_reply(r#"{"h_t_t_p_error": {"status": 500, "retry-count": "2"}}"#);
    assert_eq!(
        event,
        Ok(Event::HTTPError { status_code: Transparent { inner: Some(500), other: () }, retry_count: Some(2) })
    );
    assert_eq!(paths::<Event>(r#"{"h_t_t_p_error": {"retry-count": "many"}}"#), ["/h_t_t_p_error/retry-count"]);
    assert_eq!(paths::<Event>(r#"{"h_t_t_p_error": {}}"#), ["/h_t_t_p_error/retry-count"]);
    assert_eq!(paths::<MaybePoint>(r#"{"id": 1, "x": 1, "y": "far"}"#), ["/y"]);
}

#[test]
fn remote_types() {
    #[derive(Debug, PartialEq)]
    struct Foreign {
        size: u8,
    }
    #[derive(Deserialize, Structured)]
    #[serde(remote = "Foreign")]
    struct ForeignDef {
        #[max(9)]
        size: u8,
    }
    #[derive(Debug, PartialEq, Deserialize, Structured)]
    struct Holder {
        #[serde(with = "ForeignDef")]
        #[structured(as = ForeignDef)]
        foreign: Foreign,
    }
    assert_eq!(Holder::from_reply(r#"{"foreign": {"size": 9}}"#), Ok(Holder { foreign: Foreign { size: 9 } }));
    assert_eq!(paths::<Holder>(r#"{"foreign": {"size": 10}}"#), ["/foreign/size"]);
}

#[test]
fn an_earlier_untagged_variant_cannot_capture_a_later_one() {
    #[derive(Debug, PartialEq, Deserialize, Structured)]
    #[serde(untagged)]
    enum Query {
        Filters(Filters),
        Point(Point),
        Longer { author: String, year: u16, page: u8 },
    }
    assert_eq!(Query::from_reply(r#"{"x": 1, "y": 2}"#), Ok(Query::Point(Point { x: 1, y: 2 })));
    assert!(
        Query::from_reply(r#"{"author": "A", "year": 1, "page": 2}"#)
            .unwrap_err()
            .to_string()
            .contains("put `Longer` first")
    );
    assert_eq!(paths::<Query>(r#"{"x": 1, "y": 200}"#), ["/y"]);
}

#[test]
fn generic_and_borrowed_types_are_judged_too() {
    #[derive(Debug, PartialEq, Deserialize, Structured)]
    struct Raw<T> {
        other: T,
        #[refine(even)]
        count: u8,
    }
    #[derive(Debug, Deserialize, Structured)]
    #[serde(from = "Raw<T>")]
    struct Converted<T>(T);
    impl<T> From<Raw<T>> for Converted<T> {
        fn from(raw: Raw<T>) -> Self {
            Self(raw.other)
        }
    }
    #[derive(Debug, PartialEq, Deserialize, Structured)]
    #[structured(partial)]
    struct Lenient<T> {
        #[catch]
        #[structured(partial)]
        inner: Option<T>,
        #[max(Self::LIMIT)]
        next: Vec<Self>,
    }
    impl<T> Lenient<T> {
        const LIMIT: u8 = 1;
    }
    #[derive(Debug, Deserialize, Structured)]
    #[serde(try_from = "std::borrow::Cow<'static, str>")]
    struct Number(u8);
    impl TryFrom<std::borrow::Cow<'_, str>> for Number {
        type Error = std::num::ParseIntError;

        fn try_from(text: std::borrow::Cow<'_, str>) -> Result<Self, Self::Error> {
            text.parse().map(Self)
        }
    }
    assert_eq!(paths::<Converted<u8>>(r#"{"other": 1, "count": 3}"#), ["/count"]);
    assert_eq!(
        Lenient::<Raw<u8>>::from_reply(r#"{"inner": {"other": 1, "count": 3}, "next": []}"#),
        Ok(Lenient { inner: None, next: vec![] })
    );
    assert_eq!(paths::<Vec<Number>>(r#"["1", "x"]"#), ["/1"]);
}

#[test]
fn nothing_is_lost_when_keys_or_items_decode_to_the_same() {
    assert_eq!(
        paths::<Vec<BTreeMap<std::net::IpAddr, u8>>>(r#"[{"::1": 1, "::2": 2}, {"::1": 1, "0::1": 2}]"#),
        ["/1"]
    );
    assert_eq!(paths::<std::collections::BTreeSet<std::path::PathBuf>>(r#"["a/b", "a//b"]"#), [""]);
    assert_eq!(paths::<BTreeMap<std::path::PathBuf, u8>>(r#"{"a/b": 1, "a//b": 2}"#), [""]);
    assert!(std::collections::BTreeSet::<std::collections::BTreeSet<u8>>::from_reply("[[1], [1, 2], []]").is_ok());
}

#[test]
fn validate_looks_into_a_newtype_around_its_source() {
    #[derive(Debug, Deserialize, Structured)]
    #[serde(from = "String")]
    #[format(email)]
    struct Email(String);
    impl From<String> for Email {
        fn from(text: String) -> Self {
            Self(text)
        }
    }
    assert!(Email("nope".into()).validate().is_err());
}

#[test]
fn by_hand() {
    #[derive(Debug, Deserialize)]
    struct Wrapped(Code);
    impl Structured for Wrapped {
        const SHAPE: Link<'static> = Link::to(
            &Shape::new(Kind::String)
                .checks(&[Check::new(Rule::Max(Limit::Integer(3)))])
                .confirm(&[decodes_as::<Self>]),
        );

        fn visit(&self, validator: &mut Validator<'_>) {
            validator.string(&self.0.0);
        }
    }
    assert_eq!(Wrapped::JSON_SCHEMA, r#"{"type":"string","maxLength":3}"#);
    assert_eq!(paths::<Vec<Wrapped>>(r##"["#ok", "no", "#long"]"##), ["/1", "/2"]);
    assert!(Wrapped(Code("#long".into())).validate().is_err());

    #[derive(Debug, Deserialize)]
    struct Bare(Code);
    impl Structured for Bare {
        const SHAPE: Link<'static> = String::SHAPE;
    }
    assert_eq!(paths::<BTreeMap<String, Vec<Bare>>>(r##"{"a": ["#ok", "no", "#ok"]}"##), ["/a/1"]);
}

#[cfg(all(
    feature = "chrono",
    feature = "indexmap",
    feature = "jiff",
    feature = "rust_decimal",
    feature = "time",
    feature = "url",
    feature = "uuid"
))]
#[test]
fn outside_crates() {
    fn reads<T: Structured + serde::de::DeserializeOwned + serde::Serialize + std::fmt::Debug>(
        valid: &str,
        invalid: &str,
    ) {
        let (judge, value) = (validator(&parse(T::JSON_SCHEMA)), T::from_reply(json!(valid).to_string()).unwrap());
        assert_eq!((json!(value), value.validate()), (json!(valid), Ok(())));
        assert!(judge.is_valid(&json!(valid)) && !judge.is_valid(&json!(invalid)), "{}", T::JSON_SCHEMA);
        assert_eq!(paths::<Vec<T>>(&json!([invalid]).to_string()), ["/0"]);
        crate::support::strict::assert_openai_rules(&parse(T::STRICT_JSON_SCHEMA));
    }
    reads::<chrono::NaiveDate>("2024-01-05", "24-01-05");
    reads::<chrono::NaiveTime>("09:30:00", "9:30");
    reads::<chrono::NaiveDateTime>("2024-01-05T09:30:00", "2024-01-05T09:30:00Z");
    reads::<chrono::DateTime<chrono::Utc>>("2024-01-05T09:30:00Z", "2024-01-05T09:30:00");
    reads::<jiff::Timestamp>("2024-01-05T09:30:00Z", "2024-01-05");
    reads::<jiff::civil::Date>("2024-01-05", "2024-01-05T23:30:00-05:00");
    reads::<jiff::civil::DateTime>("2024-01-05T09:30:00", "2024-01-05T09:30:00+01:00");
    reads::<jiff::civil::Time>("09:30:00", "09");
    reads::<jiff::ZonedDateTime>("2024-01-05T09:30:00+01:00[+01:00]", "2024-01-05T09:30:00Z");
    reads::<jiff::Span>("P1DT2H", "tomorrow");
    reads::<jiff::SignedDuration>("PT2H30M", "P1D");
    reads::<time::Date>("2024-01-05", "2024-02-30");
    reads::<time::Time>("09:30:00.0", "09:30");
    reads::<time::PrimitiveDateTime>("2024-01-05 09:30:00.0", "2024-01-05");
    reads::<time::OffsetDateTime>("2024-01-05 09:30:00.0 +01:00:00", "2024-01-05T09:30:00Z");
    reads::<uuid::Uuid>("2eb8aa08-aa98-11ea-b4aa-73b441d16380", "2eb8aa08");
    reads::<url::Url>("https://example.com/a", "/a");
    reads::<rust_decimal::Decimal>("19.90", "19,90");

    #[derive(Debug, Deserialize, Structured)]
    struct Order(
        #[gt(0)]
        #[multiple_of(0.05)]
        rust_decimal::Decimal,
        #[min("2030-01-01")] chrono::NaiveDate,
        indexmap::IndexMap<String, u8>,
    );
    let order = Order::from_reply(r#"[12345678901234567.85, "2030-01-01", {"z": 1, "a": 2}]"#).unwrap();
    assert_eq!(
        (order.0.to_string(), order.2.keys().next().unwrap().as_str()),
        ("12345678901234567.85".to_owned(), "z")
    );
    assert_eq!(paths::<Order>(r#"["0.01", "2029-12-31", {}]"#), ["/0", "/1"]);
}
