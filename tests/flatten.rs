//! `schema::flatten` and its stages.

use serde_json::{Value, json};
use zodstructor::schema::{SchemaError, flatten, flatten_with, merge_all_of, resolve_refs, sanitize, simplify_unions};

use crate::support::{parse, shared, validator};

/// Says `nullable: true` in a way that a validator knows.
fn without_nullable(schema: &mut Value) {
    match schema {
        Value::Array(items) => items.iter_mut().for_each(without_nullable),
        Value::Object(members) => {
            members
                .iter_mut()
                .filter(|(key, value)| !(*key == "enum" && value.is_array()))
                .for_each(|(_, value)| without_nullable(value));
            if members.get("nullable") == Some(&json!(true)) {
                let definitions = members.remove("$defs").unwrap_or(json!({}));
                *schema = json!({"anyOf": [{"type": "null"}, schema.take()], "$defs": definitions});
            }
        }
        _ => {}
    }
}

fn judge(flat: &Value) -> jsonschema::Validator {
    let mut flat = flat.clone();
    without_nullable(&mut flat);
    validator(&flat)
}

#[test]
fn references_are_inlined_unless_recursive() {
    let schema = json!({
        "properties": {"a": {"$ref": "#/definitions/a~1b%20c", "description": "own"}, "tree": {"$ref": "#/definitions/node"}},
        "definitions": {"a/b c": {"type": "string", "description": "theirs"}, "node": {"items": {"$ref": "#/definitions/node"}}, "unused": {}},
    });
    let expected = json!({
        "properties": {"a": {"type": "string", "description": "own"}, "tree": {"$ref": "#/$defs/node"}},
        "$defs": {"node": {"items": {"$ref": "#/$defs/node"}}},
    });
    assert_eq!(resolve_refs(&schema), Ok(expected));

    let old = json!({"$schema": "http://json-schema.org/draft-04/schema#", "minimum": 1, "exclusiveMinimum": true, "items": [{}], "additionalItems": false});
    assert_eq!(resolve_refs(&old), Ok(json!({"exclusiveMinimum": 1, "prefixItems": [{}], "items": false})));
}

#[test]
fn all_of_merges_deeply() {
    let schema = json!({"allOf": [
        {"title": "a", "required": ["x"], "properties": {"x": {"type": ["number", "null"], "minimum": 1, "maximum": 9}, "s": {"pattern": "a", "enum": ["a", "ab"]}}},
        {"title": "b", "required": ["s", "x"], "properties": {"x": {"type": "integer", "minimum": 3, "maximum": 10}, "s": {"pattern": "b", "enum": ["ab", "c"]}}},
    ]});
    let expected = json!({"title": "b", "required": ["x", "s"], "properties": {
        "x": {"type": "integer", "minimum": 3, "maximum": 9}, "s": {"pattern": "a", "enum": ["ab"], "allOf": [{"pattern": "b"}]},
    }});
    assert_eq!(merge_all_of(&schema), Ok(expected));
}

#[test]
fn unions_are_simplified() {
    let simple = |schema| simplify_unions(&schema).unwrap();
    assert_eq!(
        simple(json!({"anyOf": [{"type": "string"}, {"type": "null"}], "title": "t"})),
        json!({"type": "string", "nullable": true, "title": "t"})
    );
    assert_eq!(simple(json!({"type": ["integer", "null"]})), json!({"type": "integer", "nullable": true}));
    assert_eq!(simple(json!({"oneOf": [{"type": "string"}]})), json!({"type": "string"}));
    assert_eq!(
        simple(json!({"oneOf": [{"type": "string"}, {"type": "array"}]})),
        json!({"anyOf": [{"type": "string"}, {"type": "array"}]})
    );
}

#[test]
fn only_keywords_are_stripped() {
    let schema = json!({"$comment": "c", "required": ["const", "gone"], "default": {"examples": 1}, "properties": {"const": {"const": "a", "readOnly": true}}});
    assert_eq!(
        flatten(&schema),
        Ok(json!({"required": ["const"], "default": {"examples": 1}, "properties": {"const": {"enum": ["a"]}}}))
    );
    assert_eq!(flatten_with(&schema, &["default"]).unwrap()["properties"], schema["properties"]);
    // An empty `not` would refuse everything.
    assert_eq!(sanitize(&json!({"not": {"propertyNames": {"maxLength": 1}}}), &["propertyNames"]), Ok(json!({})));
}

pub fn hostile_schemas() -> Vec<(Value, SchemaError)> {
    let link = |n: usize| json!({"$ref": format!("#/$defs/{n}")});
    let chain = |len: usize, body: &dyn Fn(usize) -> Value| {
        let definitions: serde_json::Map<_, _> =
            (0..len).map(|n| (n.to_string(), body(n + 1))).chain([(len.to_string(), json!({}))]).collect();
        json!({"$ref": "#/$defs/0", "$defs": definitions})
    };
    let mut deep = json!({});
    for _ in 0..10_000 {
        deep = Value::Object([("items".to_owned(), deep)].into_iter().collect());
    }
    vec![
        (chain(40, &|n| json!({"properties": {"a": link(n), "b": link(n)}})), SchemaError::TooLarge),
        (chain(10_000, &link), SchemaError::TooDeep),
        (chain(2, &|n| json!({"allOf": [link(n % 2)]})), SchemaError::EmptyCycle("#/$defs/0".into())),
        (
            json!({"items": link(0), "oneOf": [link(0)], "$defs": {"0": {"$ref": "#"}}}),
            SchemaError::EmptyCycle("#".into()),
        ),
        (link(7), SchemaError::DanglingReference("#/$defs/7".into())),
        (
            json!({"$ref": "https://example.com/a.json"}),
            SchemaError::RemoteReference("https://example.com/a.json".into()),
        ),
        (deep, SchemaError::TooDeep),
    ]
}

#[test]
fn hostile_schemas_get_a_clear_error() {
    for (schema, error) in hostile_schemas() {
        assert_eq!(flatten(&schema), Err(error));
        // Dropping a value nested this deep would overflow the stack.
        std::mem::forget(schema);
    }
}

#[test]
fn merging_does_not_multiply_and_negated_recursion_loses_nothing() {
    let nest = |inner| json!({"properties": {"a": {}, "b": {}}, "allOf": [{"additionalProperties": inner}]});
    let schema = (0..25).fold(json!({"type": "string"}), |inner, _| nest(inner));
    assert!(flatten(&schema).unwrap().to_string().len() < 10 * schema.to_string().len());

    let node = json!({"required": ["id"], "properties": {"next": {"$ref": "#/$defs/node"}}});
    assert!(
        judge(&flatten(&json!({"not": {"$ref": "#/$defs/node"}, "$defs": {"node": node}})).unwrap())
            .is_valid(&json!({}))
    );
}

pub fn real_schemas() -> Vec<Value> {
    shared("schemas/real-schemas.jsonl").lines().map(parse).collect()
}

#[test]
#[ignore = "needs the shared test data"]
fn real_schemas_keep_their_meaning() {
    let (mut invalid, mut missed, mut with_references) = (0, Vec::new(), 0);
    for case in real_schemas() {
        let flat = flatten(&case["schema"]).unwrap_or_else(|error| panic!("{}: {error}", case["name"]));
        with_references += usize::from(flat.to_string().contains("\"$ref\":\""));
        let judge = judge(&flat);
        for test in case["tests"].as_array().unwrap() {
            let is_valid = judge.is_valid(&test["data"]);
            assert!(is_valid || test["valid"] == false, "{} lost {}", case["name"], test["data"]);
            invalid += usize::from(test["valid"] == false);
            missed.extend((is_valid && test["valid"] == false).then(|| case["name"].clone()));
        }
    }
    println!(
        "{} of {invalid} invalid instances get through, {with_references} schemas keep a reference: {missed:?}",
        missed.len()
    );
    assert!(missed.len() * 100 <= invalid && with_references <= 23);
}

#[test]
#[ignore = "needs the shared test data"]
fn the_reference_and_combinator_cases_of_the_test_suite() {
    for file in ["ref", "defs", "allOf", "anyOf", "oneOf"] {
        for group in parse(&shared(&format!("schemas/test-suite/{file}.json"))).as_array().unwrap() {
            let Ok(resolved) = resolve_refs(&group["schema"]) else {
                assert_eq!(
                    flatten(&group["schema"]),
                    Err(SchemaError::RemoteReference("https://json-schema.org/draft/2020-12/schema".into()))
                );
                continue;
            };
            let (exact, flat) = (judge(&merge_all_of(&resolved).unwrap()), judge(&flatten(&group["schema"]).unwrap()));
            for test in group["tests"].as_array().unwrap() {
                assert_eq!(exact.is_valid(&test["data"]), test["valid"], "{}: {test}", group["description"]);
                // As `anyOf`, a `oneOf` also takes what fits two branches.
                let may_be_looser = file == "oneOf" && test["valid"] == false;
                assert!(
                    flat.is_valid(&test["data"]) == test["valid"] || may_be_looser,
                    "{}: {test}",
                    group["description"]
                );
            }
        }
    }
}

fn random_schema(rng: &mut fastrand::Rng, depth: usize) -> Value {
    let mut schema = json!({});
    for _ in 0..rng.usize(1..=3) {
        let inner =
            |rng: &mut fastrand::Rng| if rng.u8(..8) == 0 { json!(rng.bool()) } else { random_schema(rng, depth + 1) };
        let (keyword, value) = match rng.u8(..if depth > 2 { 6 } else { 13 }) {
            0 => (
                "type",
                rng.choice([
                    json!("object"),
                    json!("integer"),
                    json!(["number", "null"]),
                    json!("null"),
                    json!(["array", "string"]),
                ])
                .unwrap(),
            ),
            1 => (rng.choice(["minimum", "maximum", "minLength", "maxItems"]).unwrap(), json!(rng.u8(..5))),
            2 => ("enum", [json!(null), json!(1), json!("a"), json!(4)][rng.usize(..3)..].into()),
            3 => ("const", rng.choice([json!(1), json!(null), json!("a")]).unwrap()),
            4 => ("required", json!([rng.choice(["a", "ab"])])),
            5 => ("propertyNames", json!({"maxLength": 1})),
            6 => (
                rng.choice(["properties", "patternProperties"]).unwrap(),
                json!({rng.choice(["a", "ab"]).unwrap(): inner(rng)}),
            ),
            7 | 8 => (
                rng.choice([
                    "additionalProperties",
                    "unevaluatedProperties",
                    "unevaluatedItems",
                    "items",
                    "not",
                    "if",
                    "then",
                    "else",
                ])
                .unwrap(),
                inner(rng),
            ),
            _ => (
                rng.choice(["allOf", "allOf", "anyOf", "oneOf", "prefixItems"]).unwrap(),
                (0..rng.usize(1..=2)).map(|_| inner(rng)).collect(),
            ),
        };
        schema[keyword] = value;
    }
    schema
}

#[test]
fn merging_is_exact_and_flattening_loses_nothing() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let schema = random_schema(&mut rng, 0);
        let (before, merged, flat) =
            (validator(&schema), validator(&merge_all_of(&schema).unwrap()), judge(&flatten(&schema).unwrap()));
        for value in (0..40).map(|_| crate::support::generate::any(&mut rng, 1)).chain([
            json!({"a": 1}),
            json!({"ab": null}),
            json!({"a": "a", "ab": 4}),
        ]) {
            assert_eq!(merged.is_valid(&value), before.is_valid(&value), "{schema} and {value}");
            assert!(flat.is_valid(&value) || !before.is_valid(&value), "{schema} lost {value}");
        }
    }
}
