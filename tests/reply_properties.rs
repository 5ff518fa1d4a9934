//! Properties of the reader, with serde as the oracle.

use std::fmt::Debug;

use fastrand::Rng;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use zodstructor::Structured;

use crate::support::generate::{any, instance, mutate};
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

/// Empty reasoning changes nothing in a reply, and takes it off the fast path.
pub fn slowly(reply: &str) -> String {
    format!("<think></think>\n{reply}")
}

/// Slips of syntax, and faults that serde would let pass.
pub fn slip(rng: &mut Rng, json: &str) -> String {
    const EDITS: [(&str, &str); 14] = [
        ("}", ",}"),
        ("]", ", ]"),
        ("\"", "'"),
        (",", "\n"),
        (",", ", // note\n"),
        (":", " :\t"),
        ("true", "True"),
        ("null", "None"),
        ("1", "1.0"),
        ("1", "1e1"),
        ("0", "-0"),
        ("2", "22222222222222222222"),
        ("a", "\\u0061"),
        ("a", "\n"),
    ];
    let (from, to) = rng.choice(EDITS).unwrap();
    match (rng.u8(..4), json.split_once(',')) {
        (0, _) => json.replace(from, to),
        (1, _) => json.replacen(from, to, 1),
        (2, Some((first, rest))) if rng.bool() => format!("{first},{},{rest}", first[1..].replace('1', "2")),
        _ => json.to_owned(),
    }
}

fn fast_path_agrees<T: Structured + DeserializeOwned + Debug + PartialEq>() {
    const AROUND: [&str; 12] = [
        "",
        "",
        "",
        "Here:\n```json\n",
        "\n```\nIt's done.",
        "\nnull\n",
        "\n'",
        "x",
        "\n```json",
        "\n7\n",
        "\nHigh\n",
        "</think>",
    ];
    let (schema, mut rng) = (parse(T::JSON_SCHEMA), Rng::with_seed(9));
    let order: Vec<_> = T::JSON_SCHEMA.split('"').collect();
    for round in 0..900 {
        let mut value = instance(&mut rng, &schema);
        (0..rng.u8(..2)).for_each(|_| mutate(&mut rng, &mut value));
        let json = slip(&mut rng, &if round % 3 == 0 { value.to_string() } else { in_order(&value, &order) });
        let [before, after] = [0; 2].map(|_| rng.choice(AROUND).unwrap());
        let reply = format!("{before}{json}{after}");
        assert_eq!(T::from_reply(&reply).ok(), T::from_reply(slowly(&reply)).ok(), "{reply}");
    }
}

/// JSON with its keys in declaration order.
fn in_order(value: &Value, order: &[&str]) -> String {
    match value {
        Value::Array(items) => {
            format!("[{}]", items.iter().map(|item| in_order(item, order)).collect::<Vec<_>>().join(","))
        }
        Value::Object(members) => {
            let mut members: Vec<_> = members.iter().collect();
            members.sort_by_key(|(key, _)| order.iter().position(|known| known == key));
            let members = members
                .into_iter()
                .map(|(key, value)| format!("{}:{}", Value::from(key.as_str()), in_order(value, order)));
            format!("{{{}}}", members.collect::<Vec<_>>().join(","))
        }
        _ => value.to_string(),
    }
}

#[test]
fn the_fast_path_gives_what_the_walker_gives() {
    for_all_types!(fast_path_agrees);
    for_all_types!(fast_path_agrees: Value, Vec<Value>);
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
