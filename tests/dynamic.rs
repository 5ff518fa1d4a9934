//! Schemas given at run time.

use std::assert_matches;

use futures_util::{FutureExt, StreamExt};
use serde_json::json;
use zodstructor::schema::SchemaError;
use zodstructor::{DynamicSchema, Event, Mode, Structured};

use crate::flatten::{hostile_schemas, real_schemas};
use crate::reply_properties::{slip, slowly};
use crate::support::generate::{instance, mutate};
use crate::support::protocols::Protocol::Chat;
use crate::support::scripted::Scripted;
use crate::support::server::Server;
use crate::support::strict::assert_openai_rules;
use crate::support::types::for_all_types;
use crate::support::{parse, validator};

const ORDER: &str = r##"{
    "type": "object",
    "properties": {
        "zone": {"type": "string", "pattern": "^(?=.*[0-9])"},
        "count": {"type": "integer", "minimum": 1},
        "notes": {"additionalProperties": {"type": "string"}},
        "next": {"$ref": "#"}
    },
    "required": ["zone", "count"],
    "dependentRequired": {"next": ["notes"]}
}"##;

#[test]
fn replies_are_mended_and_judged_by_the_whole_schema() {
    let schema: DynamicSchema = ORDER.parse().unwrap();
    assert_eq!(
        schema.from_reply("Sure: {Zone: 'a1', count: \"2\", other: [1]}"),
        Ok(json!({"zone": "a1", "count": 2, "other": [1]}))
    );
    let paths = |reply| {
        schema.from_reply(reply).unwrap_err().issues().iter().map(|issue| issue.path().to_string()).collect::<Vec<_>>()
    };
    assert_eq!(paths(r#"{"zone": "a", "count": 0}"#), ["/count", "/zone"]);
    assert_eq!(paths(r#"{"zone": "1", "count": 1, "next": {"zone": "1", "count": 1}}"#), ["/notes"]);
    assert_eq!(paths(r#"{"zone": "1", "count": 1, "count": 2}"#), ["/count"]);
    assert!(schema.validate(&json!({})).is_err());
}

#[tokio::test]
async fn it_has_wire_forms_reasks_and_streams_and_keeps_its_order() {
    let provider = Scripted::new(&[
        r#"{"zone": "a", "count": 2, "notes": [{"key": "k", "value": "v"}], "next": null}"#,
        r#"{"/zone": "a1"}"#,
    ])
    .strict();
    // The stream outlives the schema.
    let stream = ORDER.parse::<DynamicSchema>().unwrap().extract(&provider.client(), "x").stream();
    let last = stream.collect::<Vec<_>>().await.pop();
    assert!(
        matches!(last, Some(Ok(Event::Done(ref value))) if *value == json!({"zone": "a1", "count": 2, "notes": {"k": "v"}})),
        "{last:?}"
    );

    let sent = parse(provider.requests()[0].schema.get());
    assert_openai_rules(&sent);
    assert_eq!(sent["required"], json!(["zone", "count", "notes", "next"]));
}

#[test]
fn the_schema_of_any_derived_type_works() {
    fn works<T: Structured>() {
        let (schema, mut rng) = (T::JSON_SCHEMA.parse::<DynamicSchema>().unwrap(), fastrand::Rng::with_seed(2));
        let (judge, provider) = (validator(schema.as_value()), Scripted::new(&[""]).strict());
        for value in (0..40).map(|_| instance(&mut rng, schema.as_value())).filter(|value| judge.is_valid(value)) {
            assert_eq!(schema.from_reply(format!("```json\n{value:#}\n```")), Ok(value));
        }
        schema.extract(&provider.client(), "x").max_retries(0).now_or_never().unwrap().unwrap_err();
        let strict = parse(provider.requests()[0].schema.get());
        assert_openai_rules(&strict);
        let answers = (0..30).map(|_| instance(&mut rng, &strict).to_string());
        let results: Vec<_> = answers
            .map(|answer| {
                schema.extract(&Scripted::new(&[&answer]).strict().client(), "x").max_retries(0).now_or_never().unwrap()
            })
            .collect();
        assert!(
            results.iter().flatten().all(|value| judge.is_valid(value)) && results.iter().any(Result::is_ok),
            "{}: {:?}",
            T::JSON_SCHEMA,
            results[0]
        );
    }
    for_all_types!(works);
}

#[cfg(feature = "schemars")]
#[test]
fn a_schemars_schema_converts() {
    let schema = DynamicSchema::try_from(schemars::schema_for!(Vec<(u8, Option<String>)>)).unwrap();
    assert_eq!(schema.from_reply("[['1', None]]"), Ok(json!([[1, null]])));
}

#[test]
fn bad_schemas_get_a_clear_error() {
    for (schema, error) in hostile_schemas() {
        assert_eq!(DynamicSchema::new(&schema).unwrap_err(), error);
        std::mem::forget(schema);
    }
    assert_eq!("{\"items\":".repeat(10_000).parse::<DynamicSchema>().unwrap_err(), SchemaError::TooDeep);
    for text in ["{", "[]", r#"{"type": 3}"#, r#"{"pattern": "("}"#] {
        assert_matches!(text.parse::<DynamicSchema>(), Err(SchemaError::Invalid(_)), "{text}");
    }
}

#[tokio::test]
#[ignore = "needs the shared test data"]
async fn real_schemas_go_out_strict_and_return_valid_instances_unchanged() {
    let mut strict = 0;
    for case in real_schemas() {
        let schema = DynamicSchema::new(&case["schema"]).unwrap_or_else(|error| panic!("{}: {error}", case["name"]));
        let tests = case["tests"].as_array().unwrap();
        for test in tests {
            let read = schema.from_reply(test["data"].to_string());
            assert_eq!(read.as_ref() == Ok(&test["data"]), test["valid"], "{}: {read:?}", case["name"]);
        }

        let valid = &tests.iter().find(|test| test["valid"] == true).unwrap()["data"];
        let server = Server::script([Chat.text(&valid.to_string())]).await;
        let result = schema.extract(&Chat.maker(&server.url), "x").max_retries(0).with_report().await;
        match server.calls()[0].body.pointer("/response_format/json_schema/schema") {
            Some(sent) => {
                assert_openai_rules(sent);
                strict += 1;
            }
            None => assert!(
                matches!(&result, Ok((value, report)) if value == valid && report.attempts[0].mode == Mode::ToolCall),
                "{}: {result:?}",
                case["name"]
            ),
        }
    }
    println!("{strict} of 400 go out in strict form");
    assert!(strict >= 380);
}

fn fast_path_agrees<T: zodstructor::Structured>() {
    let (json, mut rng) = (crate::support::parse(T::JSON_SCHEMA), fastrand::Rng::with_seed(4));
    let schema = DynamicSchema::new(&json).unwrap();
    for _ in 0..200 {
        let mut value = instance(&mut rng, &json);
        (0..rng.u8(..2)).for_each(|_| mutate(&mut rng, &mut value));
        let reply = slip(&mut rng, &value.to_string());
        assert_eq!(schema.from_reply(&reply).ok(), schema.from_reply(slowly(&reply)).ok(), "{reply}");
    }
}

#[test]
fn the_fast_path_gives_what_the_walker_gives() {
    crate::support::types::for_all_types!(fast_path_agrees);
}
