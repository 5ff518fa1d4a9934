//! What the reader takes and what it refuses.

use std::collections::BTreeMap;
use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use zodstructor::{IssueKind, Limits, Structured, ValidationError};

use crate::support::types::*;
use crate::support::{parse, shared};

fn read<T: Structured + DeserializeOwned + Serialize>(reply: &str) -> Result<Value, ValidationError> {
    T::from_reply(reply).map(|value| json!(value))
}

/// Calls a generic function with the reference type of this name.
macro_rules! with_type {
    ($name:expr, $function:ident $arguments:tt) => {
        $crate::replies::with_type!($name, $function $arguments: User Priority Ticket Invoice Action Outline Scores Account Filters)
    };
    ($name:expr, $function:ident $arguments:tt: $($ty:ident)*) => {
        match $name {
            $(stringify!($ty) => $function::<$crate::support::types::$ty> $arguments,)*
            "Users" => $function::<Vec<$crate::support::types::User>> $arguments,
            other => panic!("no type {other}"),
        }
    };
}
pub(crate) use with_type;

/// The labels write whole floats as integers.
fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => a == b,
    }
}

fn failures(cases: &str) -> Vec<String> {
    let mut failures = Vec::new();
    for case in cases.lines().map(parse) {
        let reply = case["reply"].as_str().unwrap();
        for reply in [reply.to_owned(), format!("\u{feff}{}", reply.replace("\r\n", "\n").replace('\n', "\r\n"))] {
            let result = with_type!(case["type"].as_str().unwrap(), read(&reply));
            let names = |error: &ValidationError, path: &Value| {
                error.issues().iter().any(|issue| issue.path() == path.as_str().unwrap())
            };
            let is_right = match &result {
                Ok(value) => case.get("value").is_some_and(|expected| same(value, expected)),
                Err(error) => case["paths"].as_array().is_some_and(|paths| paths.iter().all(|path| names(error, path))),
            };
            failures.extend((!is_right).then(|| format!("{}: {reply:?} gave {result:?}", case["id"])));
        }
    }
    failures
}

#[test]
#[ignore = "needs the shared test data"]
fn the_shared_cases_also_with_a_bom_and_crlf() {
    let cases = shared("replies/cases.jsonl");
    assert_eq!(cases.lines().count(), 186);
    let failures = failures(&cases);
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[track_caller]
fn takes<T: Structured + DeserializeOwned + Debug + PartialEq>(expected: &T, replies: &[&str]) {
    for reply in replies {
        assert_eq!(T::from_reply(reply.replace('@', ADA).replace('§', "@")).as_ref(), Ok(expected), "{reply}");
    }
}

#[track_caller]
fn refuses<T: Structured + DeserializeOwned + Debug>(replies: &[&str]) {
    for reply in replies {
        let result = T::from_reply(reply.replace('@', ADA).replace('§', "@"));
        assert!(result.is_err(), "{reply} gave {result:?}");
    }
}

#[test]
fn the_text_around_a_value() {
    takes(
        &ada(),
        &[
            "```json\n@\n```",
            "```json@```",
            "See [1] and {this}, it's [not [json]: @ - [ ] done",
            "The form is {name: string, age: number}:\n@",
            "Template: {\"name\": \"...\", \"age\": ...}\n@",
            "Template: {\"name\": <full name>, \"age\": <years>}\n@",
            "<THINKING>{\"name\": \"Bob\"}</THINKING>@",
            "Draft: {\"name\": \"Ad\n</think>\n@",
            "\"Hello,\" she said.\n@\n\"Goodbye\"",
            "I used {\"retries\": 3, \"name\": \"job\", \"queue\": \"low\"} for it: @",
            "@ where {\"age\": 36} is from the header",
            "fn main() {}\n@\n@",
            "{@}",
        ],
    );
    refuses::<User>(&[
        "@ Correction: {\"age\": 37}",
        "@\n{\"name\": \"Bo",
        "@\n{\"name\": Bob Smith, \"age\": 3}",
        "@, \"nickname\": \"A\"}",
        "{\"friend\": @, oops}",
        "{oops, \"friend\": @}",
        "{\"user\": @, \"confidence\": 1}",
        "{\"a\": {\"b\": @}}",
        "@ <think>or maybe",
        "@</think>",
    ]);
    refuses::<Outline>(&[
        r#""title": "a", "children": [{"title": "b", "children": []}]"#,
        r#"{"children": [{"title": "b", "children": []}]}"#,
    ]);
}

#[test]
fn lists() {
    takes(&vec![ada()], &["@", "{\"people\": [@]}", "{\"user\": @}", "```json[@]```", "[@, // the only one\n]"]);
    refuses::<Vec<User>>(&[
        "@\n@",
        "@\n...",
        "@,",
        "[@ /* 3 more */]",
        "[@, // etc\n]",
        "{}",
        "- [ ] find users",
        "@\n{\"error\": \"cut\"}",
    ]);
    takes(&vec!["a".to_owned()], &["\"a\"", "As in [1]: [\"a\"]", "{\"tags\": [\"a\"]}"]);
    refuses::<Vec<String>>(&["\"none\"", "\"\"", "\"a、b\"", "I cannot [1].", "{\"error\": \"no\"}", "\"a\"\n\"b"]);
    refuses::<Vec<Vec<u8>>>(&["[1, 2]"]);
    refuses::<BTreeMap<String, u8>>(&[r#"{"alice": {"math": 1}}"#]);
}

#[test]
fn scalars_and_spelling() {
    takes(&1000_u32, &["1e3", "1000.0", "\"1000\"", "Here it is:\n1000", "{\"count\": 1000}"]);
    refuses::<u32>(&["1.000", "01000", "\"1 000\"", "about 1000", "1e-3", "1e999999999999", "true"]);
    takes(
        &Priority::VeryHigh,
        &["**Very High**", "very-high.", "<answer>VERY_HIGH</answer>", "Very high\n\nThe site is down."],
    );
    refuses::<Priority>(&["low\nhigh", "It is \"high\".", "[\"high\"]", "high-", "\"urgent\"\n\"high\""]);
    refuses::<String>(&["I cannot help.", "1.5", r#""\ud800""#, r#"{"error": "no"}"#]);
    refuses::<Filters>(&[
        r#"{"year": 1, "authors": ["A"]}"#,
        r#"{"year": 1, "author": null, "autor": "A"}"#,
        r#"{"year": 1, "filters": {"author": "A"}}"#,
        r#"{"query": {}}"#,
    ]);
    refuses::<Value>(&[r#"{"a": 1, "a": 2}"#, "[NaN]", r#"{"$serde_json::private::RawValue": "1"}"#]);
}

#[test]
fn comments_and_prose_that_change_the_meaning() {
    let finish = |rest: &str| format!("{{\n\"type\": \"finish\",\n\"answer\": \"Use {rest}\n}}");
    refuses::<Action>(&[&finish(r##""#fff" for white""##), &finish(r#""//" in Rust""#), &finish(r#"a 5" // nail""#)]);
    takes(
        &Action::Finish { answer: "Use it".into() },
        &[&finish(r#"it" // as "they" said"#), &finish(r#"it" // needs more thought"#)],
    );

    refuses::<Vec<User>>(&[
        "@\n// ... 20 more",
        "[\n@,\n// same for everyone else\n]",
        "Returning [] would mislead.",
        "[@]\nOr rather:\n```json\n",
    ]);
    takes(&vec![ada()], &["[@]\nWith no users it would be `[]`.", "[\n// the first\n@\n// no more\n]"]);
    takes(&Vec::<User>::new(), &["The answer is [].", "Here it is: [] and that is all"]);
    refuses::<Priority>(&["High\n\nActually, it is very high."]);
}

#[test]
fn limits_are_named_and_can_be_changed() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    assert!(Value::from_reply(nested(128)).is_ok());
    let error = Value::from_reply(nested(129)).unwrap_err();
    assert!(
        error.issues()[0].kind() == IssueKind::Limit && error.to_string().contains("depth limit of 128"),
        "{error}"
    );
    assert!(Value::from_reply_within(&nested(150), Limits::default().depth(150)).is_ok());

    let error = String::from_reply(format!("\"{}\"", "a".repeat(16 << 20))).unwrap_err();
    assert!(error.issues()[0].kind() == IssueKind::Limit && error.to_string().contains("16777216 bytes"), "{error}");
    assert!(User::from_reply_within(ADA, Limits::default().reply_bytes(10)).is_err());
}

/// Quadratic or exponential work on any of these would not end within a test run.
#[test]
fn hostile_replies_end() {
    for unit in [
        "{",
        "[",
        "\"",
        "'\n",
        "“\n",
        "{}",
        "[1] ",
        "{\"name\":1} ",
        "['",
        "[/*",
        "{a ",
        "<think>",
        "</think>",
        "\n",
        "\\",
        "{\"a\":1,x ",
        "1\n",
    ] {
        let reply = unit.repeat(300_000 / unit.len());
        assert!(
            User::from_reply(&reply).is_err()
                && Vec::<User>::from_reply(&reply).is_err()
                && Priority::from_reply(&reply).is_err(),
            "{unit}"
        );
    }

    #[derive(Debug, serde::Deserialize, Structured)]
    #[serde(untagged)]
    enum Doubling {
        A { next: Box<Doubling>, a: u8 },
        B { next: Box<Doubling>, b: u8 },
    }
    assert!(Doubling::from_reply(format!("{}1{}", "{\"next\":".repeat(100), "}".repeat(100))).is_err());
}
