//! The cases of the JSON Schema Test Suite that our checks stand for.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use zodstructor::Structured;

use crate::support::{parse, shared};

/// Runs the groups of `file` whose `keyword` has the value that it has in `T`'s schema, on the data of `T`'s JSON type.
fn run<T: Structured + DeserializeOwned>(file: &str, keyword: &str, applies: fn(&Value) -> bool) -> usize {
    let (own, groups) = (parse(T::JSON_SCHEMA), parse(&shared(&format!("schemas/test-suite/{file}.json"))));
    let is_same = |other: &Value| {
        *other == own[keyword] || other.as_f64().is_some_and(|number| Some(number) == own[keyword].as_f64())
    };
    // The groups with `prefixItems` test tuples, which take no `unique`.
    let groups = groups
        .as_array()
        .unwrap()
        .iter()
        .filter(|group| is_same(&group["schema"][keyword]) && group["schema"].get("prefixItems").is_none());
    let cases: Vec<_> =
        groups.flat_map(|group| group["tests"].as_array().unwrap()).filter(|case| applies(&case["data"])).collect();
    for case in &cases {
        assert_eq!(json!(T::from_reply(case["data"].to_string()).is_ok()), case["valid"], "{file}: {case}");
    }
    assert!(!cases.is_empty(), "{file}: nothing for {}", T::JSON_SCHEMA);
    cases.len()
}

#[test]
#[ignore = "needs the shared test data"]
fn formats_lengths_multiples_patterns_and_uniqueness() {
    let mut total = 0;
    macro_rules! run {
        ($($file:expr, $keyword:literal, $applies:ident: $(#[$check:meta] $ty:ty),*;)*) => {$($({
            #[derive(Deserialize, Structured)]
            struct Checked(#[$check] $ty);
            total += run::<Checked>($file, $keyword, Value::$applies);
        })*)*};
    }
    run! {
        "minLength", "minLength", is_string: #[min(2)] String;
        "maxLength", "maxLength", is_string: #[max(2)] String;
        "multipleOf", "multipleOf", is_number:
            #[multiple_of(2)] i64, #[multiple_of(1.5)] f64, #[multiple_of(0.0001)] f64, #[multiple_of(0.123456789)] f64, #[multiple_of(1e-8)] i64;
        "pattern", "pattern", is_string: #[pattern("^a*$")] String, #[pattern("a+")] String, #[pattern(r"^\p{Letter}+$")] String;
        "uniqueItems", "uniqueItems", is_array: #[unique] Vec<Value>;
        "optional/format/date", "format", is_string: #[format(date)] String;
        "optional/format/date-time", "format", is_string: #[format(date_time)] String;
        "optional/format/duration", "format", is_string: #[format(duration)] String;
        "optional/format/email", "format", is_string: #[format(email)] String;
        "optional/format/hostname", "format", is_string: #[format(hostname)] String;
        "optional/format/ipv4", "format", is_string: #[format(ipv4)] String;
        "optional/format/ipv6", "format", is_string: #[format(ipv6)] String;
        "optional/format/time", "format", is_string: #[format(time)] String;
        "optional/format/uri", "format", is_string: #[format(uri)] String;
        "optional/format/uuid", "format", is_string: #[format(uuid)] String;
    }
    println!("{total} cases");
}
