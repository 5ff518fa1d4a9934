//! Unions in their simplest form.

use serde_json::{Map, Value};

use super::merge::{merge_under, type_names};
use super::walk::{check_depth, is_negated, subschemas_mut};

pub(super) fn simplify(schema: &mut Value) {
    let mut nullable = false;
    while let Some((branches, keywords)) = take_union(schema) {
        let (nulls, mut others): (Vec<_>, Vec<_>) = branches.into_iter().partition(is_null);
        if others.is_empty() {
            others = nulls;
        } else {
            nullable |= !nulls.is_empty() && admits_null(keywords);
        }
        if others.len() != 1 {
            keywords.insert("anyOf".to_owned(), others.into());
            break;
        }
        *schema = merge_under(others, std::mem::take(keywords));
    }
    if nullable && *schema == false {
        *schema = serde_json::json!({ "type": "null" });
        return;
    }

    let Value::Object(keywords) = schema else { return };
    if let Some(types) = keywords.get("type").filter(|ty| ty.is_array() && type_names(ty).any(|name| name != "null")) {
        let others: Vec<_> = type_names(types).filter(|name| *name != "null").map(Value::from).collect();
        nullable |= admits_null(keywords);
        keywords["type"] = if let [only] = &others[..] { only.clone() } else { others.into() };
    }
    if nullable {
        keywords.insert("nullable".to_owned(), true.into());
    }
    let negated: Vec<_> = keywords.keys().filter(|keyword| is_negated(keyword, keywords)).cloned().collect();
    for (keyword, value) in keywords.iter_mut().filter(|(keyword, _)| !negated.contains(keyword)) {
        subschemas_mut(keyword, value, |_, inner| simplify(inner));
    }
}

/// Removes the union of a schema. A second one moves into `allOf`.
fn take_union(schema: &mut Value) -> Option<(Vec<Value>, &mut Map<String, Value>)> {
    let keywords = schema.as_object_mut()?;
    keywords.get_mut("oneOf").into_iter().for_each(keep_exclusive);
    let mut unions = ["anyOf", "oneOf"].map(|keyword| keywords.remove(keyword)).into_iter().flatten();
    let Value::Array(branches) = unions.next()? else { return None };
    if let Some(second) = unions.next()
        && let Value::Array(all) = keywords.entry("allOf").or_insert(Value::Array(Vec::new()))
    {
        all.push(serde_json::json!({ "anyOf": second }));
    }
    Some((branches, keywords))
}

/// A small `oneOf` of conditions on one value, such as "either key but not both", is all about its
/// exclusion. So each branch rules out the others before it becomes part of an `anyOf`.
fn keep_exclusive(union: &mut Value) {
    let is_small = check_depth(union).is_ok_and(|size| size <= 100);
    let is_condition = |branch: &Value| {
        branch.is_object()
            && ["type", "enum", "const", "$ref", "not"].iter().all(|keyword| branch.get(keyword).is_none())
    };
    let Some(branches) =
        union.as_array_mut().filter(|branches| is_small && branches.len() > 1 && branches.iter().all(is_condition))
    else {
        return;
    };
    let all = branches.clone();
    for (index, branch) in branches.iter_mut().enumerate() {
        branch["not"] = serde_json::json!({ "anyOf": ([&all[..index], &all[index + 1..]].concat()) });
    }
}

fn is_null(schema: &Value) -> bool {
    let is_only_null = |list: &Value| list.as_array().is_some_and(|values| values == &[Value::Null]);
    schema.get("type").is_some_and(|ty| type_names(ty).eq(["null"]))
        || schema.get("const") == Some(&Value::Null)
        || is_only_null(&schema["enum"])
}

fn admits_null(keywords: &Map<String, Value>) -> bool {
    keywords.get("type").is_none_or(|ty| type_names(ty).any(|name| name == "null"))
        && keywords.get("enum").and_then(Value::as_array).is_none_or(|values| values.contains(&Value::Null))
        && keywords.get("const").is_none_or(Value::is_null)
}
