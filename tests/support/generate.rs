//! Random values that mostly fit a schema, and changes that mostly break them.

use fastrand::Rng;
use serde_json::{Map, Value, json};

const TEXTS: &[&str] = &[
    "",
    "a",
    "ab",
    "abc",
    "a.z",
    "a.bz",
    "axz",
    "42",
    "٤٢",
    "日本語",
    "🦊",
    "five5",
    "a \"b\" \\ c",
    "line\nbreak",
    "{\"a\": [1,]}",
    "</think> []",
    "<think>",
    "```",
    "// no",
    "null",
    "it's",
    "“q”",
    "high",
];

pub fn text(rng: &mut Rng) -> String {
    (*rng.choice(TEXTS).unwrap()).to_owned()
}

pub fn any(rng: &mut Rng, depth: usize) -> Value {
    match rng.u8(0..if depth > 2 { 6 } else { 8 }) {
        0 => Value::Null,
        1 => rng.bool().into(),
        2 => (*rng.choice(&[0_i64, 1, -1, 4, 5, 6, 10, 127, 128, 151, 255, 256, 40_000, 1 << 31, 1 << 32]).unwrap())
            .into(),
        3 => (*rng.choice(&[0.1, 0.05, 0.25, -2.75, 9.75, 1.5e-7]).unwrap()).into(),
        4 | 5 => text(rng).into(),
        6 => (0..rng.usize(0..3)).map(|_| any(rng, depth + 1)).collect(),
        _ => Value::Object((0..rng.usize(0..3)).map(|_| (text(rng), any(rng, depth + 1))).collect()),
    }
}

pub fn instance(rng: &mut Rng, root: &Value) -> Value {
    Generator { rng, root }.value(root, 0)
}

struct Generator<'a> {
    rng: &'a mut Rng,
    root: &'a Value,
}

impl Generator<'_> {
    fn value(&mut self, schema: &Value, depth: usize) -> Value {
        if let Some(reference) = schema["$ref"].as_str() {
            return if depth > 12 {
                Value::Null
            } else {
                self.value(self.root.pointer(&reference[1..]).unwrap(), depth + 1)
            };
        }
        if let Some(values) = schema["enum"].as_array() {
            return self.rng.choice(values).unwrap().clone();
        }
        if let Some(branches) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
            let branch = self.rng.choice(branches).unwrap();
            return self.value(branch, depth + 1);
        }
        let ty = schema["type"].as_array().map_or(&schema["type"], |types| self.rng.choice(types).unwrap());
        match ty.as_str().or(schema["format"].as_str().map(|_| "string")) {
            Some("null") => Value::Null,
            Some("boolean") => self.rng.bool().into(),
            Some("integer") => {
                let low = schema["minimum"].as_i64().unwrap_or(-5).max(-5);
                (self.rng.i64(low..=schema["maximum"].as_i64().unwrap_or(4).min(4))
                    * if schema["multipleOf"].is_null() { 1 } else { 6 })
                .into()
            }
            Some("number") if schema["maximum"].is_number() => (*self.rng.choice(&[0.1, 0.05]).unwrap()).into(),
            Some("number") if schema["multipleOf"].is_number() => (f64::from(self.rng.i8(-10..39)) * 0.25 + 0.0).into(),
            Some("number") => (self.rng.f64() * 1e3).into(),
            Some("string") => self.string(schema).into(),
            Some("array") if schema["prefixItems"].is_array() => {
                schema["prefixItems"].as_array().unwrap().iter().map(|item| self.value(item, depth + 1)).collect()
            }
            Some("array") => {
                let (min, max) = (
                    schema["minItems"].as_u64().unwrap_or(0),
                    schema["maxItems"].as_u64().unwrap_or(if depth > 4 { 0 } else { 2 }),
                );
                (0..self.rng.u64(min..=max.max(min))).map(|_| self.value(&schema["items"], depth + 1)).collect()
            }
            Some("object") => self.object(schema, depth).into(),
            _ => any(self.rng, 1),
        }
    }

    fn string(&mut self, schema: &Value) -> String {
        let description = schema["description"].as_str().unwrap_or_default();
        let fixed = match (schema["format"].as_str(), schema["pattern"].as_str()) {
            _ if description.contains("JSON text") => return any(self.rng, 1).to_string(),
            (Some("email"), _) => "ada@example.com",
            (Some("date"), _) => "2024-02-29",
            (Some("uuid"), _) => "2eb8aa08-aa98-11ea-b4aa-73b441d16380",
            (Some("ipv6"), _) => "::1",
            (format, _) if format.is_some() || description.contains("IP address") => "192.0.2.1",
            (_, Some(pattern)) if pattern.starts_with("^a") => "a.z",
            (_, Some(_)) => "42",
            _ if schema["maxLength"] == 1 => "é",
            _ if schema["maxLength"].is_number() => self.rng.choice(["ab", "日本語", "xyz", "cd"]).unwrap(),
            _ => return text(self.rng),
        };
        fixed.to_owned()
    }

    fn object(&mut self, schema: &Value, depth: usize) -> Map<String, Value> {
        let mut object = Map::new();
        for (key, property) in schema["properties"].as_object().into_iter().flatten() {
            if schema["required"].as_array().is_some_and(|required| required.contains(&json!(key))) || self.rng.bool() {
                object.insert(key.clone(), self.value(property, depth + 1));
            }
        }
        for share in schema["allOf"].as_array().into_iter().flatten() {
            object.extend(self.value(share, depth + 1).as_object().cloned().unwrap_or_default());
        }
        if schema["additionalProperties"].is_object() {
            for _ in 0..self.rng.u8(0..3) {
                let key = if schema["propertyNames"].is_object() {
                    self.string_key(&schema["propertyNames"])
                } else {
                    text(self.rng)
                };
                object.insert(key, self.value(&schema["additionalProperties"], depth + 1));
            }
        }
        object
    }

    fn string_key(&mut self, names: &Value) -> String {
        if names["enum"].is_array() {
            self.value(names, 0).as_str().unwrap().to_owned()
        } else {
            self.rng.u8(..).to_string()
        }
    }
}

/// Replaces, removes, repeats or adds one thing somewhere in a value.
pub fn mutate(rng: &mut Rng, value: &mut Value) {
    let action = rng.u8(0..8);
    match value {
        Value::Array(items) if !items.is_empty() && action > 0 => {
            let index = rng.usize(..items.len());
            match action {
                1 => drop(items.remove(index)),
                2 => items.push(items[index].clone()),
                _ => mutate(rng, &mut items[index]),
            }
        }
        Value::Object(members) if !members.is_empty() && action > 0 => {
            let key = rng.choice(members.keys()).unwrap().clone();
            match action {
                1 => drop(members.remove(&key)),
                2 => drop(members.insert("zzz".to_owned(), any(rng, 1))),
                _ => mutate(rng, &mut members[&key]),
            }
        }
        _ => *value = any(rng, 1),
    }
}
