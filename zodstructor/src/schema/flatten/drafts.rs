//! Older drafts, said in the words of 2020-12.

use serde_json::{Map, Value};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Draft {
    Four,
    Six,
    Seven,
    Later,
}

impl Draft {
    pub fn of(root: &Value) -> Self {
        match root["$schema"].as_str().unwrap_or_default() {
            uri if uri.contains("draft-03") || uri.contains("draft-04") => Self::Four,
            uri if uri.contains("draft-06") => Self::Six,
            uri if uri.contains("draft-07") => Self::Seven,
            _ => Self::Later,
        }
    }

    pub fn id_keyword(self) -> &'static str {
        if self == Self::Four { "id" } else { "$id" }
    }

    /// Whether a keyword has no effect in this draft, and would gain one in 2020-12.
    pub fn ignores(self, keyword: &str, beside_reference: bool) -> bool {
        match keyword {
            "$ref" | "title" | "description" | "default" => false,
            _ if beside_reference => self < Self::Later,
            "const" | "contains" | "propertyNames" => self < Self::Six,
            "if" | "then" | "else" => self < Self::Seven,
            "prefixItems"
            | "dependentRequired"
            | "dependentSchemas"
            | "unevaluatedItems"
            | "unevaluatedProperties"
            | "minContains"
            | "maxContains" => self < Self::Later,
            _ => false,
        }
    }

    pub fn upgrade(self, schema: &mut Map<String, Value>) {
        for (exclusive, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
            if schema.get(exclusive).is_some_and(Value::is_boolean)
                && schema.remove(exclusive) == Some(Value::Bool(true))
                && let Some(limit) = schema.remove(bound)
            {
                schema.insert(exclusive.to_owned(), limit);
            }
        }
        // Draft 3 had `required: true` on the property, and it lingers.
        if schema.get("required").is_some_and(Value::is_boolean) {
            schema.remove("required");
        }
        let rest = schema.remove("additionalItems");
        if schema.get("items").is_some_and(Value::is_array) {
            let positions = schema.remove("items").filter(|positions| positions.get(0).is_some());
            schema.extend(
                positions
                    .map(|positions| ("prefixItems".to_owned(), positions))
                    .into_iter()
                    .chain(rest.map(|rest| ("items".to_owned(), rest))),
            );
        }
        if self < Self::Later
            && let Some(Value::Object(dependencies)) = schema.remove("dependencies")
        {
            for (name, dependency) in dependencies {
                let keyword = if dependency.is_array() { "dependentRequired" } else { "dependentSchemas" };
                schema.entry(keyword).or_insert(Value::Null)[name] = dependency;
            }
        }
    }
}
