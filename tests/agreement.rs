//! The schemas, serde with the validator, and the reader all mean the same.

use std::any::type_name;
use std::fmt::Debug;

use fastrand::Rng;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use zodstructor::{Issue, IssueKind, Structured};

use crate::support::generate::{instance, mutate};
use crate::support::types::for_all_types;
use crate::support::{parse, strict, validator};

/// Why serde may take a value that the schema does not.
///
/// Each reason must show as a difference between the value and what serde writes back for it, so
/// that no check can hide behind one.
fn serde_is_lenient(given: &Value, written: &Value) -> bool {
    match (given, written) {
        // Serde reads an array as the fields of a struct, or as a tag and its content.
        (Value::Array(_), Value::Object(_)) => true,
        // It reads `{"Unit": null}` as `"Unit"`.
        (Value::Object(_), Value::String(_)) => true,
        // It merges the equal items of a set.
        (Value::Array(given), Value::Array(written)) => {
            given.len() > written.len() || given.iter().zip(written).any(|(a, b)| serde_is_lenient(a, b))
        }
        (Value::Object(given), Value::Object(written)) => {
            // It reads a flattened `Option` with errors as `None`.
            let hides_errors = written.len() == 1
                && written.contains_key("id")
                && (given.contains_key("x") || given.contains_key("y"));
            // Under an internal tag, it reads a number as the index of a variant, and lets keys pass `deny_unknown_fields`.
            let is_buffered =
                ["type", "kind", "t"].iter().any(|tag| given.get(*tag).is_some_and(|given| !given.is_string()));
            hides_errors
                || is_buffered
                || given
                    .iter()
                    .any(|(key, value)| written.get(key).is_some_and(|written| serde_is_lenient(value, written)))
        }
        _ => false,
    }
}

fn generic_schema_agrees<T: Structured + DeserializeOwned + Serialize + Debug + PartialEq>() {
    let schema = parse(T::JSON_SCHEMA);
    assert!(jsonschema::draft202012::meta::is_valid(&schema), "{schema}");
    let (judge, mut rng) = (validator(&schema), Rng::with_seed(7));
    let (mut accepted, mut refused) = (0, 0);
    for round in 0..600 {
        let mut value = instance(&mut rng, &schema);
        if round % 3 > 0 {
            mutate(&mut rng, &mut value);
        }
        let (text, name) = (value.to_string(), type_name::<T>());
        let decoded = serde_json::from_str::<T>(&text).ok().filter(|decoded| decoded.validate().is_ok());
        match (judge.is_valid(&value), decoded) {
            (true, Some(decoded)) => {
                accepted += 1;
                match T::from_reply(&text) {
                    Ok(read) => assert_eq!(read, decoded, "{name}: {text}"),
                    // The reader also refuses an object none of whose keys is a field.
                    Err(error) => assert!(
                        error.issues().iter().all(|issue| issue.message().starts_with("expected an object with")),
                        "{name}: {text}: {error}"
                    ),
                }
            }
            (false, None) => refused += 1,
            (false, Some(decoded)) => assert!(
                serde_is_lenient(&value, &serde_json::to_value(&decoded).unwrap()),
                "only serde takes {text} as {name}"
            ),
            // JSON Schema counts `1.0` as an integer and serde does not. The reader sides with the schema.
            (true, None) => {
                assert!(text.contains(".0") && T::from_reply(&text).is_ok(), "only the schema takes {text} as {name}")
            }
        }
        if let Ok(read) = T::from_reply(&text) {
            assert_eq!(read.validate(), Ok(()), "{name}: {text}");
        }
    }
    assert!(accepted > 10 && refused > 10, "{}: {accepted} accepted, {refused} refused", type_name::<T>());
}

#[test]
fn the_generic_schema_and_serde_give_the_same_verdict() {
    for_all_types!(generic_schema_agrees);
}

fn is_beyond_strict_mode(issue: &Issue) -> bool {
    let unstated = ["no duplicates", "other than 0", "ending with", "a multiple of 3", "an IP address"];
    // A list of entries can repeat a key, or use that of a field.
    matches!(issue.kind(), IssueKind::Ambiguous | IssueKind::Key) && issue.message().contains("key")
        || (issue.kind() == IssueKind::Check && unstated.iter().any(|words| issue.message().contains(words)))
}

fn strict_values_decode<T: Structured + DeserializeOwned + Debug>() {
    let schema = parse(T::STRICT_JSON_SCHEMA);
    strict::assert_openai_rules(&schema);
    let (judge, mut rng) = (validator(&schema), Rng::with_seed(11));
    let mut decoded = 0;
    for value in (0..300).map(|_| instance(&mut rng, &schema)).filter(|value| judge.is_valid(value)) {
        match T::from_reply(value.to_string()) {
            Ok(_) => decoded += 1,
            Err(error) => {
                assert!(error.issues().iter().all(is_beyond_strict_mode), "{}: {value}: {error}", type_name::<T>())
            }
        }
    }
    assert!(decoded > 10, "{}: {decoded} decoded", type_name::<T>());
}

#[test]
fn whatever_fits_the_strict_schema_decodes() {
    for_all_types!(strict_values_decode);
}
