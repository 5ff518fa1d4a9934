//! Properties of the reader, with serde as the oracle.

use std::fmt::Debug;

use fastrand::Rng;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use zodstructor::Structured;

use crate::support::generate::{any, instance};
use crate::support::parse;
use crate::support::types::for_all_types;

pub fn values<T: Structured + DeserializeOwned>(count: usize) -> Vec<T> {
    let (schema, mut rng) = (parse(T::JSON_SCHEMA), Rng::with_seed(3));
    let values =
        (0..50 * count).filter_map(|_| serde_json::from_str::<T>(&instance(&mut rng, &schema).to_string()).ok());
    let values: Vec<_> = values.filter(|value| value.validate().is_ok()).take(count).collect();
    assert_eq!(values.len(), count, "{}", std::any::type_name::<T>());
    values
}

fn reads_back<T: Structured + DeserializeOwned + Serialize + Debug + PartialEq>() {
    for value in values::<T>(40) {
        let (compact, pretty) = (serde_json::to_string(&value).unwrap(), serde_json::to_string_pretty(&value).unwrap());
        let replies = [
            compact.clone(),
            format!("Here it is:\n```json\n{pretty}\n```\nAnything else?"),
            format!("<think>Maybe {{\"x\": 1</think>\n{compact}\n"),
            format!("\u{feff}{}\r\n", pretty.replace('\n', "\r\n")),
        ];
        for reply in replies {
            assert_eq!(T::from_reply(&reply).as_ref(), Ok(&value), "{reply}");
        }
    }
}

#[test]
fn any_serialised_value_reads_back_equal() {
    for_all_types!(reads_back);
}

fn refuses_prefixes<T: Structured + DeserializeOwned + Serialize + Debug>() {
    for text in values::<T>(8)
        .iter()
        .map(|value| serde_json::to_string_pretty(value).unwrap())
        .filter(|text| text.starts_with(['{', '[']))
    {
        for (end, _) in text.char_indices() {
            assert!(T::from_reply(&text[..end]).is_err(), "{}", &text[..end]);
        }
    }
}

#[test]
fn no_proper_prefix_is_accepted() {
    for_all_types!(refuses_prefixes);
}

#[test]
fn free_json_comes_through_exactly() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..3000 {
        let value = if rng.bool() {
            any(&mut rng, 0)
        } else {
            serde_json::json!([f64::from_bits(rng.u64(..)), rng.u64(..), rng.i64(..)])
        };
        assert_eq!(Value::from_reply(value.to_string()), Ok(value));
    }
}
