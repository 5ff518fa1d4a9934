//! What providers demand of a schema.

use serde_json::Value;

/// Every schema within a schema, itself included.
pub fn nodes(schema: &Value) -> Vec<&Value> {
    let named =
        ["properties", "$defs"].into_iter().filter_map(|key| schema[key].as_object()).flat_map(|map| map.values());
    let listed =
        ["anyOf", "oneOf", "allOf", "prefixItems"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
    let single =
        ["items", "additionalProperties"].into_iter().map(|key| &schema[key]).filter(|inner| inner.is_object());
    [schema].into_iter().chain(named.chain(listed).chain(single).flat_map(nodes)).collect()
}

#[track_caller]
pub fn assert_keywords(schema: &Value, allowed: &[&str]) {
    for key in nodes(schema).into_iter().flat_map(|node| node.as_object().unwrap().keys()) {
        assert!(allowed.contains(&key.as_str()), "`{key}` in {schema}");
    }
}

pub const STRUCTURE: &[&str] = &[
    "type",
    "description",
    "properties",
    "required",
    "additionalProperties",
    "items",
    "enum",
    "anyOf",
    "$ref",
    "$defs",
];

#[track_caller]
pub fn assert_openai_rules(schema: &Value) {
    const CONSTRAINTS: &[&str] = &[
        "pattern",
        "format",
        "minLength",
        "maxLength",
        "minimum",
        "maximum",
        "exclusiveMinimum",
        "exclusiveMaximum",
        "multipleOf",
        "minItems",
        "maxItems",
    ];
    const FORMATS: &[&str] = &["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"];

    assert!(schema["type"] == "object" && schema["anyOf"].is_null(), "the root of {schema}");
    assert_keywords(schema, &[STRUCTURE, CONSTRAINTS].concat());
    for node in nodes(schema) {
        assert!(["type", "anyOf", "$ref"].iter().any(|key| !node[key].is_null()), "no type in {node}");
        assert!(node["format"].as_str().is_none_or(|format| FORMATS.contains(&format)), "{node}");
        assert!(node["type"] != "array" || node["items"].is_object(), "{node}");
        if let Some(reference) = node["$ref"].as_str() {
            assert!(node.as_object().unwrap().len() == 1 && schema.pointer(&reference[1..]).is_some(), "{node}");
        }
        if node["type"] == "object" {
            let mut required: Vec<_> =
                node["required"].as_array().unwrap().iter().map(|key| key.as_str().unwrap()).collect();
            let mut keys: Vec<_> = node["properties"].as_object().unwrap().keys().collect();
            required.sort_unstable();
            keys.sort_unstable();
            assert!(node["additionalProperties"] == false && required == keys, "{node}");
        }
    }
}
