//! A node of draft 2020-12 in the words of older consumers.

use serde_json::{Value, json};

use super::{Keywords, Target};

/// Whether a pointer to this place survives `convert`.
pub(super) fn stays_in_place(path: &str, target: &Target) -> bool {
    let moves = |keyword| path.split('/').any(|segment| segment == keyword);
    match target {
        Target::Draft07 => !moves("prefixItems") && !moves("unevaluatedProperties"),
        Target::OpenApi30 => !["prefixItems", "unevaluatedProperties", "propertyNames", "anyOf"].into_iter().any(moves),
        _ => true,
    }
}

pub(super) fn convert(node: &mut Keywords, target: &Target) {
    match target {
        Target::Draft07 => rename(node, "prefixItems", "items"),
        Target::OpenApi30 => openapi(node),
        _ => return,
    }
    node.remove("unevaluatedProperties");
    // Both ignore whatever stands beside `$ref`.
    if node.keys().any(|keyword| keyword != "$ref" && keyword != "$defs")
        && let Some(reference) = node.remove("$ref")
    {
        node.insert("allOf".to_owned(), json!([{ "$ref": reference }]));
    }
}

fn rename(node: &mut Keywords, old: &str, new: &str) {
    node.remove(old).and_then(|value| node.insert(new.to_owned(), value));
}

fn openapi(node: &mut Keywords) {
    let null = json!({ "type": "string", "nullable": true, "enum": [null] });
    if let Some(Value::Array(types)) = node.get("type") {
        let branches: Value =
            types.iter().map(|ty| if ty == "null" { null.clone() } else { json!({ "type": ty }) }).collect();
        node.remove("type");
        node.insert("anyOf".to_owned(), branches);
    }
    // `nullable` works only beside a `type`, and an `enum` must list null as well.
    if let Some([Value::Object(branch), other]) = node.get("anyOf").and_then(Value::as_array).map(Vec::as_slice)
        && *other == null
        && branch.contains_key("type")
    {
        let branch = branch.clone();
        node.remove("anyOf");
        branch.into_iter().for_each(|(keyword, value)| _ = node.entry(keyword).or_insert(value));
        node.insert("nullable".to_owned(), true.into());
        node.get_mut("enum").and_then(Value::as_array_mut).into_iter().for_each(|values| values.push(Value::Null));
    }
    match node.get("type").and_then(Value::as_str) {
        Some("null") => node.extend(null.as_object().cloned().unwrap_or_default()),
        Some("array") if !node.contains_key("items") => {
            let items = node.remove("prefixItems").map_or(json!({}), |positions| json!({ "anyOf": positions }));
            node.insert("items".to_owned(), items);
        }
        _ => {}
    }
    for (exclusive, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
        if let Some(limit) =
            node.get_mut(exclusive).filter(|limit| limit.is_number()).map(|limit| std::mem::replace(limit, true.into()))
        {
            node.insert(bound.to_owned(), limit);
        }
    }
    node.remove("const").and_then(|value| node.insert("enum".to_owned(), json!([value])));
    node.remove("examples").and_then(|mut examples| node.insert("example".to_owned(), examples[0].take()));
    node.remove("contentEncoding").and_then(|_| node.insert("format".to_owned(), "byte".into()));
    rename(node, "$comment", "x-comment");
    node.remove("propertyNames");
}
