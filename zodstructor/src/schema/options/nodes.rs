//! The options that change one node at a time.

use serde_json::{Value, json};

use super::{Base64, Dates, Emails, Keywords, MARKS, Override, Pipes, SchemaOptions, children, visit};

const EMAIL_PATTERN: &str =
    r"^[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+(\.[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+)*@[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)*$";

pub(super) fn apply(node: &mut Keywords, options: &SchemaOptions) {
    let mut marks = node.remove(MARKS).unwrap_or_default();
    let checks = marks["checks"].as_array().cloned().unwrap_or_default();
    patterns(node, &checks, options);
    formats(node, &marks, options);
    objects(node, &marks, options);
    if options.error_messages {
        messages(node, &checks);
    }
    if let (true, Some(Value::Array(branches))) = (options.strict_unions, node.get_mut("anyOf")) {
        let says_something =
            |branch: &Value| branch.as_object().is_some_and(|branch| branch.keys().any(|keyword| keyword != MARKS));
        let keeps_all = !branches.iter().any(says_something);
        branches.retain(|branch| keeps_all || says_something(branch));
    }

    let output = marks.as_object_mut().and_then(|marks| marks.remove("output"));
    if let Some(mut output) = output.filter(|_| options.pipes != Pipes::Input) {
        visit(&mut output, &mut String::new(), &mut |_, node| apply(node, options));
        let input = take_assertions(node);
        match (output, &options.pipes) {
            (Value::Object(output), Pipes::Output) => node.extend(output),
            (output, _) => drop(node.insert("allOf".to_owned(), json!([input, output]))),
        }
    } else if options.hide_effects && marks["effect"] == true {
        take_assertions(node);
    }
    node.insert(MARKS.to_owned(), marks["types"].clone());
}

/// Leaves only what is about the place and not about the value.
pub(super) fn take_assertions(node: &mut Keywords) -> Keywords {
    let kept = ["description", "examples", "$defs"].iter().filter_map(|keyword| node.remove_entry(*keyword)).collect();
    std::mem::replace(node, kept)
}

fn patterns(node: &mut Keywords, checks: &[Value], options: &SchemaOptions) {
    let as_written = |pattern: &mut Value| {
        let check = checks.iter().find(|check| check["source"] == *pattern).unwrap_or(&Value::Null);
        let written = check
            .get("literal")
            .filter(|_| options.keep_literals)
            .or(check.get("regex").filter(|_| options.keep_regex_flags));
        *pattern = written.unwrap_or(pattern).clone();
    };
    node.get_mut("pattern").into_iter().for_each(as_written);
    node.get_mut("allOf")
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
        .filter_map(|further| further.get_mut("pattern"))
        .for_each(as_written);
}

fn formats(node: &mut Keywords, marks: &Value, options: &SchemaOptions) {
    match (node.get("format").is_some_and(|format| format == "email"), &options.emails) {
        (true, Emails::International) => node["format"] = "idn-email".into(),
        (true, Emails::Pattern) => {
            node.remove("format");
            if let Some(other) = node.insert("pattern".to_owned(), EMAIL_PATTERN.into())
                && let Value::Array(all) = node.entry("allOf").or_insert(json!([]))
            {
                all.push(json!({ "pattern": other }));
            }
        }
        _ if node.contains_key("contentEncoding") && options.base64 != Base64::ContentEncoding => {
            node.remove("contentEncoding");
            if options.base64 == Base64::Binary {
                node.retain(|_, value| *value != crate::formats::BASE64_PATTERN);
                node.insert("format".to_owned(), "binary".into());
            }
        }
        _ if marks["date"] == true && !options.dates.is_empty() => {
            let form = |form: &Dates| match form {
                Dates::DateTime => json!({ "type": "string", "format": "date-time" }),
                Dates::Date => json!({ "type": "string", "format": "date" }),
                Dates::UnixTime => json!({ "type": "integer", "format": "unix-time" }),
            };
            take_assertions(node);
            let schema = if let [only] = &options.dates[..] {
                form(only)
            } else {
                json!({ "anyOf": options.dates.iter().map(form).collect::<Value>() })
            };
            node.extend(schema.as_object().cloned().unwrap_or_default());
        }
        _ => {}
    }
}

fn objects(node: &mut Keywords, marks: &Value, options: &SchemaOptions) {
    if !node.contains_key("properties") {
        if options.maps_as_entries
            && let Some(value) = node.remove("additionalProperties")
        {
            let mut key = node.remove("propertyNames").unwrap_or(json!({}));
            key["type"] = "string".into();
            node["type"] = "array".into();
            node.insert(
                "items".to_owned(),
                json!({ "type": "array", "prefixItems": [key, value], "minItems": 2, "maxItems": 2 }),
            );
            for (old, new) in [("minProperties", "minItems"), ("maxProperties", "maxItems")] {
                node.remove(old).and_then(|count| node.insert(new.to_owned(), count));
            }
        }
        return;
    }
    // The share of an object that a flattened enum describes must stay open.
    let is_whole = marks["struct"] == true;
    let keyword = if node.contains_key("allOf") { "unevaluatedProperties" } else { "additionalProperties" };
    if is_whole && (options.close_all || options.write_open) {
        node.entry(keyword).or_insert((!options.close_all).into());
    }
    if options.omit_closed && node.get(keyword) == Some(&Value::Bool(false)) {
        node.remove(keyword);
    }
}

fn messages(node: &mut Keywords, checks: &[Value]) {
    let mut messages = Keywords::new();
    for check in checks.iter().filter(|check| check["message"] != "") {
        let starts = check["keyword"].as_str().unwrap_or_default().split(' ');
        let keywords = node.keys().filter(|keyword| starts.clone().any(|start| keyword.starts_with(start)));
        keywords.for_each(|keyword| _ = messages.entry(keyword).or_insert(check["message"].clone()));
    }
    node.extend((!messages.is_empty()).then(|| ("errorMessage".to_owned(), messages.into())));
}

/// Runs the user's closure on a node and those inside it. Returns whether the node stays.
pub(super) fn override_node(schema: &mut Value, path: &mut String, decide: &dyn Fn(&str, &Value) -> Override) -> bool {
    let mut shown = schema.clone();
    visit(&mut shown, &mut String::new(), &mut |_, node| drop(node.remove(MARKS)));
    let node = match (decide(path, &shown), schema) {
        (Override::Keep, Value::Object(node)) => node,
        (Override::Keep, _) => return true,
        (Override::Replace(other), schema) => {
            *schema = other;
            return true;
        }
        (Override::Remove, schema) => {
            *schema = json!({});
            return false;
        }
    };
    for (keyword, value) in node.iter_mut() {
        let is_removable = matches!(keyword.as_str(), "properties" | "anyOf" | "oneOf" | "allOf");
        children(keyword, keyword, value, path, |path, inner| {
            if inner.is_object() && !override_node(inner, path, decide) && is_removable {
                *inner = Value::Null;
            }
        });
        match value {
            Value::Object(members) if is_removable => members.retain(|_, inner| !inner.is_null()),
            Value::Array(branches) if is_removable => branches.retain(|inner| !inner.is_null()),
            _ => {}
        }
    }
    if let (Some(properties), Some(Value::Array(required))) =
        (node.get("properties").cloned(), node.get_mut("required"))
    {
        required.retain(|name| name.as_str().is_some_and(|name| properties.get(name).is_some()));
    }
    true
}
