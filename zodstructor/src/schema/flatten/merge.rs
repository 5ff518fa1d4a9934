//! One schema that says exactly what two say together.

use serde_json::{Map, Value};

use super::walk::{Holds, check_depth, holds, subschemas_mut};
use crate::json::fingerprint_text;

type Keywords = Map<String, Value>;

/// A private keyword with the names of `properties` in the order in which they were written.
pub(crate) const ORDER: &str = "$propertyOrder";

const OBJECT: [&str; 3] = ["properties", "patternProperties", "additionalProperties"];
const ARRAY: [&str; 2] = ["prefixItems", "items"];
/// Keywords that only mean something together.
const GROUPS: [&[&str]; 2] = [&["if", "then", "else"], &["contains", "minContains", "maxContains"]];

pub(super) fn merge_all(schema: &mut Value) {
    let Value::Object(keywords) = schema else { return };
    for (keyword, value) in keywords.iter_mut() {
        subschemas_mut(keyword, value, |_, inner| merge_all(inner));
    }
    if let Some(Value::Array(branches)) = keywords.remove("allOf") {
        *schema = merge_under(branches, std::mem::take(keywords));
    }
}

/// Merges schemas that apply in place into their parent, whose annotations win.
pub(super) fn merge_under(branches: Vec<Value>, mut parent: Keywords) -> Value {
    // These see what the branches evaluate, so they stay on the outside.
    let outer: Vec<_> = ["unevaluatedProperties", "unevaluatedItems", "$defs"]
        .iter()
        .filter_map(|keyword| parent.remove_entry(*keyword))
        .collect();
    match branches.into_iter().chain([parent.into()]).fold(Value::Bool(true), merge) {
        Value::Object(inner) if !outer.is_empty() && is_scoped(&inner) => {
            Value::Object(outer.into_iter().chain([("allOf".to_owned(), vec![inner].into())]).collect())
        }
        Value::Object(mut merged) => {
            merged.extend(outer);
            merged.into()
        }
        never => never,
    }
}

/// Whether a schema would accept more with other keywords beside it.
fn is_scoped(keywords: &Keywords) -> bool {
    keywords.contains_key("unevaluatedProperties") || keywords.contains_key("unevaluatedItems")
}

pub(crate) fn merge(first: Value, second: Value) -> Value {
    match (first, second) {
        (Value::Bool(false), _) | (_, Value::Bool(false)) => false.into(),
        (Value::Object(first), Value::Object(second)) if second.is_empty() => first.into(),
        (Value::Object(first), Value::Object(second)) => {
            merge_keywords(enclose(first), enclose(second)).map_or(false.into(), Value::Object)
        }
        (Value::Object(only), _) | (_, Value::Object(only)) => only.into(),
        _ => true.into(),
    }
}

fn enclose(keywords: Keywords) -> Keywords {
    if is_scoped(&keywords) { [("allOf".to_owned(), vec![keywords].into())].into_iter().collect() } else { keywords }
}

/// `None` if nothing can satisfy both.
fn merge_keywords(mut merged: Keywords, mut second: Keywords) -> Option<Keywords> {
    let has_any = |keywords: &Keywords, group: &[&str]| group.iter().any(|keyword| keywords.contains_key(*keyword));
    let mut leftover = Keywords::new();
    let clashes = has_any(&merged, &OBJECT) && has_any(&second, &OBJECT) && !merge_objects(&mut merged, &mut second);
    for group in GROUPS.into_iter().filter(|group| has_any(&merged, group)).chain(clashes.then_some(&OBJECT[..])) {
        leftover.extend(group.iter().filter_map(|keyword| second.remove_entry(*keyword)));
    }
    if has_any(&merged, &ARRAY) && has_any(&second, &ARRAY) && !merge_arrays(&mut merged, &mut second) {
        leftover.extend(ARRAY.iter().filter_map(|keyword| second.remove_entry(*keyword)));
    }

    for (keyword, new) in second {
        let Some(old) = merged.get_mut(&keyword) else {
            merged.insert(keyword, new);
            continue;
        };
        match (keyword.as_str(), &mut *old, new) {
            (_, old, new) if *old == new => {}
            ("type", _, new) => *old = common_types(old, &new)?,
            ("enum", Value::Array(values), Value::Array(others)) => {
                let others: std::collections::HashSet<_> = others.iter().map(identity).collect();
                values.retain(|value| others.contains(&identity(value)));
                values.first()?;
            }
            ("const", old, new) => (identity(old) == identity(&new)).then_some(())?,
            ("required" | "allOf" | ORDER, Value::Array(all), Value::Array(more)) => {
                let more: Vec<_> = more.into_iter().filter(|item| !all.contains(item)).collect();
                all.extend(more);
            }
            ("minimum" | "exclusiveMinimum" | "minLength" | "minItems" | "minProperties", old, new)
                if !exceeds(&new, old) => {}
            ("maximum" | "exclusiveMaximum" | "maxLength" | "maxItems" | "maxProperties", old, new)
                if !exceeds(old, &new) => {}
            ("uniqueItems", Value::Bool(true), _) => {}
            ("propertyNames", old, new) => *old = merge(old.take(), new),
            (name, _, new)
                if holds(name) != Holds::Data
                    || matches!(name, "pattern" | "format" | "multipleOf" | "$ref" | "dependentRequired") =>
            {
                drop(leftover.insert(keyword, new))
            }
            (_, old, new) => *old = new,
        }
    }
    if !leftover.is_empty()
        && let Value::Array(all) = merged.entry("allOf").or_insert(Value::Array(Vec::new()))
    {
        all.push(leftover.into());
    }
    Some(merged)
}

/// Moves the object keywords of `second` into `first`, unless it would take matching names against patterns.
fn merge_objects(first: &mut Keywords, second: &mut Keywords) -> bool {
    let rest = |keywords: &Keywords| {
        keywords
            .get(OBJECT[2])
            .filter(|rest| **rest != true && rest.as_object().is_none_or(|rest| !rest.is_empty()))
            .cloned()
    };
    let rests = [rest(first), rest(second)];
    if rests.iter().any(Option::is_some) && (first.contains_key(OBJECT[1]) || second.contains_key(OBJECT[1])) {
        return false;
    }
    // Each name gets a copy of the other side's rest, and nested copies would multiply.
    if rests.iter().flatten().any(is_large) {
        return false;
    }
    for keyword in &OBJECT[..2] {
        merge_members(first, second, keyword, rests.clone());
    }
    if let Some(new) = second.remove(OBJECT[2]) {
        let old = first.entry(OBJECT[2]).or_insert(true.into());
        *old = merge(old.take(), new);
    }
    true
}

/// A name that only one side lists is held to the other side's schema for the rest.
fn merge_members(first: &mut Keywords, second: &mut Keywords, keyword: &str, rests: [Option<Value>; 2]) {
    let [first_rest, second_rest] = rests.map(|rest| rest.unwrap_or(true.into()));
    let take = |keywords: &mut Keywords| {
        if let Some(Value::Object(members)) = keywords.remove(keyword) { Some(members) } else { None }
    };
    let (old, new) = match (take(first), take(second)) {
        (None, None) => return,
        (old, new) => (old.unwrap_or_default(), new.unwrap_or_default()),
    };
    let mut new = new;
    let mut members: Keywords = (old.into_iter())
        .map(|(name, schema)| {
            let other = new.remove(&name).unwrap_or_else(|| second_rest.clone());
            (name, merge(schema, other))
        })
        .collect();
    members.extend(new.into_iter().map(|(name, schema)| (name, merge(first_rest.clone(), schema))));
    first.insert(keyword.to_owned(), members.into());
}

/// Moves the array keywords of `second` into `first`, unless that would make many copies of a large schema.
fn merge_arrays(first: &mut Keywords, second: &mut Keywords) -> bool {
    let has = |keyword| first.contains_key(keyword) || second.contains_key(keyword);
    let (has_positions, has_rest) = (has(ARRAY[0]), has(ARRAY[1]));
    if has_positions && [&*first, &*second].into_iter().filter_map(|keywords| keywords.get(ARRAY[1])).any(is_large) {
        return false;
    }
    let [(mut old, old_rest), (mut new, new_rest)] = [&mut *first, second].map(|keywords| {
        let positions =
            if let Some(Value::Array(positions)) = keywords.remove(ARRAY[0]) { positions } else { Vec::new() };
        (positions, keywords.remove(ARRAY[1]).unwrap_or(true.into()))
    });
    let len = old.len().max(new.len());
    old.resize_with(len, || old_rest.clone());
    new.resize_with(len, || new_rest.clone());
    first.extend(
        (len > 0).then(|| (ARRAY[0].to_owned(), old.into_iter().zip(new).map(|(old, new)| merge(old, new)).collect())),
    );
    first.extend(has_rest.then(|| (ARRAY[1].to_owned(), merge(old_rest, new_rest))));
    true
}

fn is_large(schema: &Value) -> bool {
    !check_depth(schema).is_ok_and(|size| size <= 50)
}

pub(super) fn type_names(ty: &Value) -> impl Iterator<Item = &str> + Clone {
    ty.as_array().map_or(std::slice::from_ref(ty), Vec::as_slice).iter().filter_map(Value::as_str)
}

fn common_types(first: &Value, second: &Value) -> Option<Value> {
    let has = |ty, name| type_names(ty).any(|known| known == name || (name, known) == ("integer", "number"));
    let mut common = Vec::new();
    for name in type_names(first).chain(type_names(second)) {
        if has(first, name) && has(second, name) && !common.contains(&name) {
            common.push(name);
        }
    }
    match common[..] {
        [] => None,
        [only] => Some(only.into()),
        _ => Some(common.into()),
    }
}

/// The same for values that JSON Schema holds equal, such as `1` and `1.0`.
pub(super) fn identity(value: &Value) -> String {
    fingerprint_text(&value.to_string())
}

fn exceeds(a: &Value, b: &Value) -> bool {
    let whole = |value: &Value| value.as_number()?.as_i128();
    whole(a).zip(whole(b)).map_or(a.as_f64() > b.as_f64(), |(a, b)| a > b)
}
