//! From a JSON Schema to the nearest shape.
//!
//! The shape guides the model and the reader. What it cannot express is left to the validator.

use std::collections::HashMap;

use serde_json::{Map, Value};

use super::arena::Arena;
use crate::schema::SchemaError;
use crate::schema::flatten::{ORDER, merge};
use crate::shape::{
    ANY, Check, Enum, Field, Format, Integer, Keyword, Kind, Limit, Link, Name, Pattern, Presence, Rule, STRING, Shape,
    Struct, Tagging, UNTITLED, Variant,
};

type Static = Shape<'static>;
type Keywords = Map<String, Value>;

/// Spreading keywords over nested unions multiplies them.
const MAX_SHAPES: usize = 200_000;
/// Deeper parts are free JSON to the model.
const MAX_LEVELS: usize = 40;
/// Keywords that give a branch of a union a structure of its own.
const STRUCTURAL: [&str; 10] =
    ["type", "properties", "additionalProperties", "items", "prefixItems", "enum", "const", "$ref", "anyOf", "oneOf"];

/// `root` has its references resolved and its `allOf`s merged.
pub(super) fn shape(root: &Value, arena: &mut Arena) -> Result<&'static Static, SchemaError> {
    let mut definitions = vec![("#".to_owned(), root["title"].as_str().unwrap_or(UNTITLED), root)];
    definitions.extend(
        root["$defs"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, schema)| (format!("#/$defs/{name}"), name.as_str(), schema)),
    );
    let pending: Vec<_> = definitions.iter().map(|_| arena.pending()).collect();
    let links = definitions
        .iter()
        .zip(&pending)
        .map(|((reference, ..), pending)| (reference.clone(), pending.link()))
        .collect();

    let mut converter = Converter { arena, links, shapes: 0, levels: 0 };
    for ((reference, title, schema), pending) in definitions.iter().zip(pending) {
        let name = Name { title: converter.text(title), site: converter.text(reference), types: &[], constants: &[] };
        let shape = converter.shape(schema);
        pending.fill(shape.named(converter.arena.keep(name)));
    }
    if converter.shapes > MAX_SHAPES || definitions.len() > 500 {
        Err(SchemaError::TooLarge)
    } else {
        Ok(converter.links["#"].get())
    }
}

struct Converter<'a> {
    arena: &'a mut Arena,
    links: HashMap<String, Link<'static>>,
    shapes: usize,
    levels: usize,
}

impl Converter<'_> {
    fn text(&mut self, text: &str) -> &'static str {
        self.arena.keep(text.to_owned())
    }

    fn link(&mut self, shape: Static) -> Link<'static> {
        Link::to(self.arena.keep(shape))
    }

    fn link_to(&mut self, schema: Option<&Value>) -> Link<'static> {
        let shape = schema.map_or(ANY, |schema| self.shape(schema));
        self.link(shape)
    }

    fn shape(&mut self, schema: &Value) -> Static {
        self.shapes += 1;
        let keywords = match schema {
            Value::Object(keywords) if self.shapes <= MAX_SHAPES && self.levels < MAX_LEVELS => keywords,
            Value::Bool(false) => return Shape::new(Kind::Enum(Enum { variants: &[], closed: false })),
            _ => return ANY,
        };
        self.levels += 1;
        let shape = self.structure(keywords);
        self.levels -= 1;
        match schema["description"].as_str() {
            Some(description) if shape.description.is_empty() => shape.describe(self.text(description)),
            Some(description) => shape.describe(self.text(&format!("{description}; {}", shape.description))),
            None => shape,
        }
    }

    fn structure(&mut self, keywords: &Keywords) -> Static {
        if let Some(link) = keywords.get("$ref").and_then(|reference| self.links.get(reference.as_str()?)) {
            // A link could not tell the model of properties that stand beside the reference.
            let is_extended =
                ["properties", "anyOf", "oneOf", "allOf"].iter().any(|keyword| keywords.contains_key(*keyword));
            return if is_extended { ANY } else { Shape::new(Kind::Alias(*link)) };
        }
        if let Some(values) =
            keywords.get("const").map(std::slice::from_ref).or_else(|| Some(keywords.get("enum")?.as_array()?))
        {
            return self.literals(values);
        }
        for keyword in ["anyOf", "oneOf"] {
            let has_structure = |branch: &Value| STRUCTURAL.iter().any(|keyword| branch.get(keyword).is_some());
            if let Some(branches) =
                keywords.get(keyword).and_then(Value::as_array).filter(|branches| branches.iter().any(has_structure))
            {
                let shared =
                    keywords.iter().filter(|(key, _)| ![keyword, "description", "$defs"].contains(&key.as_str()));
                let shared: Keywords = shared.map(|(key, value)| (key.clone(), value.clone())).collect();
                let merged = branches
                    .iter()
                    .map(|branch| merge(shared.clone().into(), branch.clone()))
                    .filter(|branch| *branch != false);
                let options = merged.map(|branch| self.shape(&branch)).collect();
                return self.union(options);
            }
        }
        // One schema has room for one union, so merging leaves the others in `allOf`.
        let mut further = keywords.get("allOf").and_then(Value::as_array).cloned().unwrap_or_default();
        if let Some(index) = further.iter().position(|inner| inner.get("anyOf").or(inner.get("oneOf")).is_some()) {
            let (union, mut rest) = (further.remove(index), keywords.clone());
            rest.retain(|keyword, _| !["anyOf", "oneOf", "description"].contains(&keyword.as_str()));
            rest["allOf"] = further.into();
            return self.shape(&merge(rest.into(), union));
        }
        let has = |names: &[&str]| names.iter().any(|name| keywords.contains_key(*name));
        let types = match keywords.get("type") {
            Some(Value::String(name)) => vec![name.as_str()],
            Some(Value::Array(names)) => names.iter().filter_map(Value::as_str).collect(),
            _ if has(&["properties", "additionalProperties", "patternProperties", "required"]) => vec!["object"],
            _ if has(&["items", "prefixItems"]) => vec!["array"],
            _ if has(&["pattern", "minLength", "maxLength"]) => vec!["string"],
            _ => return ANY,
        };
        let options = types.into_iter().map(|name| self.typed(name, keywords)).collect();
        self.union(options)
    }

    fn union(&mut self, mut options: Vec<Static>) -> Static {
        let is_null = |shape: &Static| matches!(shape.kind, Kind::Null);
        let nullable = options.iter().any(is_null) && !options.iter().all(is_null);
        options.retain(|shape| !(nullable && is_null(shape)));
        let shape = if let [only] = options[..] {
            only
        } else {
            let variants = options.into_iter().enumerate().map(|(index, shape)| {
                Variant::new(self.text(&format!("option{}", index + 1)), Tagging::Untagged, shape)
            });
            let variants: Vec<_> = variants.collect();
            Shape::new(Kind::Enum(Enum { variants: self.arena.keep(variants), closed: false }))
        };
        if nullable { Shape::new(Kind::Option(self.link(shape))) } else { shape }
    }

    fn literals(&mut self, values: &[Value]) -> Static {
        let unit = Shape::new(Kind::Null);
        let mut options: Vec<_> = values.contains(&Value::Null).then_some(unit).into_iter().collect();
        let names: Vec<_> = values
            .iter()
            .filter_map(Value::as_str)
            .map(|name| Variant::new(self.text(name), Tagging::External, unit))
            .collect();
        let numbers: Vec<_> = values
            .iter()
            .filter_map(Value::as_i64)
            .map(|number| Variant::new("", Tagging::Number(number.into()), unit))
            .collect();
        for variants in [names, numbers].into_iter().filter(|variants| !variants.is_empty()) {
            options.push(Shape::new(Kind::Enum(Enum { variants: self.arena.keep(variants), closed: false })));
        }
        let others: Vec<_> =
            values.iter().filter(|value| !(value.is_null() || value.is_string() || value.is_i64())).collect();
        if !others.is_empty() {
            let kind = [(Value::is_boolean as fn(&Value) -> bool, Kind::Bool), (Value::is_number, Kind::F64)]
                .into_iter()
                .find(|(is, _)| others.iter().all(|value| is(value)));
            let listed: Vec<_> = others.iter().map(ToString::to_string).collect();
            options.push(
                Shape::new(kind.map_or(Kind::Any, |(_, kind)| kind))
                    .describe(self.text(&format!("one of {}", listed.join(", ")))),
            );
        }
        self.union(options)
    }

    fn typed(&mut self, name: &str, keywords: &Keywords) -> Static {
        let (kind, bounds) = match name {
            "null" => return Shape::new(Kind::Null),
            "boolean" => return Shape::new(Kind::Bool),
            "integer" => (Kind::Integer(Integer { signed: true, bits: 128 }), ["minimum", "maximum"]),
            "number" => (Kind::F64, ["minimum", "maximum"]),
            "string" => (Kind::String, ["minLength", "maxLength"]),
            "array" => (self.array(keywords), ["minItems", "maxItems"]),
            "object" => (self.object(keywords), ["minProperties", "maxProperties"]),
            _ => return ANY,
        };
        let mut limit = |keyword: &str| {
            let number = keywords.get(keyword)?.as_number()?;
            number
                .as_i128()
                .map(Limit::Integer)
                .or_else(|| Some(Limit::Decimal(self.text(&number.to_string()), number.as_f64()?)))
        };
        let mut rules = vec![limit(bounds[0]).map(Rule::Min), limit(bounds[1]).map(Rule::Max)];
        match kind {
            Kind::Integer(_) | Kind::F64 => rules.extend([
                limit("exclusiveMinimum").map(Rule::Gt),
                limit("exclusiveMaximum").map(Rule::Lt),
                limit("multipleOf").map(Rule::MultipleOf),
            ]),
            Kind::String => rules.extend(self.string_rules(keywords)),
            Kind::List(_) => {
                rules.push((keywords.get("uniqueItems") == Some(&Value::Bool(true))).then_some(Rule::Unique))
            }
            Kind::Map(..) => {}
            _ => rules.clear(),
        }
        let checks: Vec<_> = rules.into_iter().flatten().map(Check::new).collect();
        Shape::new(kind).checks(self.arena.keep(checks))
    }

    /// These are only told to the model. The validator runs them.
    fn string_rules(&mut self, keywords: &Keywords) -> [Option<Rule<'static>>; 2] {
        let pattern = keywords.get("pattern").and_then(Value::as_str).map(|source| {
            Rule::Pattern(Pattern {
                source: self.text(source),
                written: "",
                is_literal: false,
                phrase: self.text(&format!("matching /{source}/")),
                matches: |_| true,
            })
        });
        let format = keywords.get("format").and_then(Value::as_str).map(|name| {
            let known = [
                crate::formats::DATE,
                crate::formats::DATE_TIME,
                crate::formats::TIME,
                crate::formats::DURATION,
                crate::formats::EMAIL,
                crate::formats::URI,
            ];
            let noun = known
                .iter()
                .find(|format| matches!(format.keyword, Keyword::Format(known) if known == name))
                .map(|format| format.noun);
            let noun = noun.unwrap_or_else(|| self.text(&format!("in the format {name}")));
            let format = Format::new(Keyword::Format(self.text(name)), noun, |_| true);
            Rule::Format(self.arena.keep(format))
        });
        [pattern, format]
    }

    fn array(&mut self, keywords: &Keywords) -> Kind<'static> {
        let Some(positions) = keywords.get("prefixItems").and_then(Value::as_array) else {
            return Kind::List(self.link_to(keywords.get("items")));
        };
        if keywords.get("items").is_some_and(Value::is_object)
            && keywords.get("maxItems").is_none_or(|most| *most != positions.len())
        {
            return Kind::List(Link::to(&ANY));
        }
        let required = keywords.get("minItems").and_then(Value::as_u64).unwrap_or(0);
        let fields: Vec<_> = (0_u64..)
            .zip(positions)
            .map(|(index, schema)| self.field(&index.to_string(), schema, index < required))
            .collect();
        Kind::Tuple(self.arena.keep(fields))
    }

    fn object(&mut self, keywords: &Keywords) -> Kind<'static> {
        let names =
            |keyword| keywords.get(keyword).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
        let listed = keywords.get("properties").and_then(Value::as_object);
        let patterns: Vec<_> =
            keywords.get("patternProperties").and_then(Value::as_object).into_iter().flatten().collect();
        let additional = keywords.get("additionalProperties");
        let closed = additional == Some(&Value::Bool(false));

        let required: std::collections::HashSet<_> = names("required").collect();
        let mut seen = std::collections::HashSet::from([ORDER]);
        let all =
            names(ORDER).chain(listed.into_iter().flatten().map(|(name, _)| name.as_str())).chain(names("required"));
        let field = |name: &str| {
            self.field(
                name,
                listed.and_then(|listed| listed.get(name)).unwrap_or(&Value::Bool(true)),
                required.contains(name),
            )
        };
        let mut fields: Vec<_> = all.filter(|name| seen.insert(*name)).map(field).collect();

        let rest = match (&patterns[..], additional.filter(|schema| schema.is_object())) {
            ([], None) if closed || !fields.is_empty() => {
                return Kind::Struct(Struct { fields: self.arena.keep(fields), closed });
            }
            ([], values) => Kind::Map(Link::to(&STRING), self.link_to(values)),
            ([(pattern, values)], None) => {
                Kind::Map(self.link_to(Some(&serde_json::json!({ "pattern": pattern }))), self.link_to(Some(values)))
            }
            _ => Kind::Map(Link::to(&STRING), Link::to(&ANY)),
        };
        if fields.is_empty() {
            return rest;
        }
        let name = (1..)
            .map(|count| "other".to_owned() + &"_".repeat(count) + "entries")
            .find(|name| !seen.contains(name.as_str()))
            .unwrap_or_default();
        fields.push(Field::of(self.text(&name), Shape::new(rest)).presence(Presence::Flatten));
        Kind::Struct(Struct { fields: self.arena.keep(fields), closed: false })
    }

    fn field(&mut self, name: &str, schema: &Value, required: bool) -> Field<'static> {
        // As a newtype, a required field stays required when it may be null.
        let shape = Shape::new(Kind::Newtype(self.link_to(Some(schema))));
        Field::of(self.text(name), shape).presence(if required { Presence::ByType } else { Presence::Default })
    }
}
