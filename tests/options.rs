//! `schema_with`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};
use zodstructor::schema::{Base64, Dates, Dialect, Emails, Override, Pipes, References, Target, json_description};
use zodstructor::{SchemaOptions, Structured};

use crate::support::generate::{instance, mutate};
use crate::support::strict::assert_keywords;
use crate::support::types::*;
use crate::support::{parse, validator};

fn new() -> SchemaOptions {
    SchemaOptions::new()
}

#[derive(Structured)]
struct Route {
    start: Point,
    /// Where it ends
    end: Point,
}

#[test]
fn every_target_is_well_formed_and_pointers_keep_the_meaning() {
    fn check<T: Structured>() {
        let generic = parse(T::JSON_SCHEMA);
        assert_eq!(T::schema_with(&new()), generic);
        assert_eq!(T::schema_with(&new().target(Target::Provider(&Dialect::OPENAI))), parse(T::STRICT_JSON_SCHEMA));

        let old = T::schema_with(&new().target(Target::Draft07).references(References::Root));
        assert!(jsonschema::draft7::meta::is_valid(&old), "{old}");
        let named = T::schema_with(
            &new().name("A b/c").references(References::Root).define::<Point>("Point").define::<Outline>("Outline"),
        );
        let judges = [
            validator(&generic),
            validator(&named),
            jsonschema::options().should_validate_formats(true).build(&old).unwrap(),
        ];
        let mut rng = fastrand::Rng::with_seed(4);
        for _ in 0..40 {
            let mut value = instance(&mut rng, &generic);
            (0..rng.u8(..2)).for_each(|_| mutate(&mut rng, &mut value));
            // Draft-07 has no format `uuid`.
            let compared = if T::JSON_SCHEMA.contains("uuid") { 2 } else { 3 };
            assert!(
                judges[..compared].iter().all(|judge| judge.is_valid(&value) == judges[0].is_valid(&value)),
                "{value} for {named} or {old}"
            );
        }

        // The Schema Object of OpenAPI 3.0 is these keywords of draft 4, with `nullable` and `example`.
        let openapi = T::schema_with(&new().target(Target::OpenApi30));
        assert!(jsonschema::draft4::meta::is_valid(&openapi), "{openapi}");
        assert_keywords(
            &openapi,
            &[
                "type",
                "nullable",
                "description",
                "example",
                "properties",
                "required",
                "additionalProperties",
                "items",
                "enum",
                "anyOf",
                "oneOf",
                "allOf",
                "not",
                "$ref",
                "definitions",
                "format",
                "pattern",
                "minLength",
                "maxLength",
                "minimum",
                "maximum",
                "exclusiveMinimum",
                "exclusiveMaximum",
                "multipleOf",
                "minItems",
                "maxItems",
                "uniqueItems",
                "minProperties",
                "maxProperties",
            ],
        );
        assert!(
            !openapi.to_string().contains(r#""type":["#) && !openapi.to_string().contains(r#""type":"null""#),
            "{openapi}"
        );
    }
    for_all_types!(check);
}

#[test]
fn targets() {
    let old = <(u8, Outline)>::schema_with(&new().target(Target::Draft07));
    assert_eq!(
        (&old["items"][1], &old["$schema"]),
        (&json!({"$ref": "#/definitions/Outline"}), &json!("http://json-schema.org/draft-07/schema#"))
    );
    assert_eq!(
        Option::<String>::schema_with(&new().target(Target::OpenApi30)),
        json!({"type": "string", "nullable": true})
    );
}

#[test]
fn names_and_definitions() {
    assert_eq!(
        bool::schema_with(&"Flag".into()),
        json!({"$ref": "#/$defs/Flag", "$defs": {"Flag": {"type": "boolean"}}})
    );
    assert_eq!(bool::schema_with(&new().name("Flag").name_as_title(true)), json!({"type": "boolean", "title": "Flag"}));
    let schema = Route::schema_with(&new().define::<Point>("P").base_path("#/components").definitions_key("schemas"));
    assert_eq!(schema["properties"]["end"], json!({"$ref": "#/components/schemas/P", "description": "Where it ends"}));
    assert_eq!(schema["schemas"]["P"], parse(Point::JSON_SCHEMA));
}

#[test]
fn references() {
    let end = |references| Route::schema_with(&new().references(references))["properties"]["end"]["$ref"].clone();
    assert_eq!(
        [References::Recursion, References::Root, References::Relative].map(end),
        [Value::Null, json!("#/properties/start"), json!("1/start")]
    );
    let cut = |references| Outline::schema_with(&new().references(references));
    assert_eq!(
        (&cut(References::Seen)["properties"]["children"]["items"], cut(References::Seen).get("$defs")),
        (&json!({}), None)
    );
    assert!(cut(References::None)["properties"]["children"]["items"]["$comment"].is_string());
}

#[test]
fn effects_and_pipes() {
    struct Foreign;
    #[derive(Deserialize, Structured)]
    #[serde(from = "String")]
    struct Parsed {
        length: u64,
        other: Foreign,
    }
    impl From<String> for Parsed {
        fn from(text: String) -> Self {
            Self { length: text.len() as u64, other: Foreign }
        }
    }
    let output = json!({"type": "object", "properties": {"length": {"type": "integer", "minimum": 0}, "other": {}}, "required": ["length", "other"]});
    assert_eq!(Parsed::schema_with(&new()), json!({"type": "string"}));
    assert_eq!(Parsed::schema_with(&new().hide_effects(true)), json!({}));
    assert_eq!(Parsed::schema_with(&new().pipes(Pipes::Output)), output);
    assert_eq!(Parsed::schema_with(&new().pipes(Pipes::Both)), json!({"allOf": [{"type": "string"}, output]}));
}

#[test]
fn strings() {
    #[derive(Structured)]
    struct Texts(
        #[format(date)] String,
        #[format(email)] String,
        #[format(base64)] String,
        #[starts_with("a.")] String,
        #[pattern("(?i)a")] String,
        #[min(2, message = "too short")] String,
    );
    let at = |index: usize, options: SchemaOptions| Texts::schema_with(&options)["prefixItems"][index].clone();
    assert_eq!(at(0, new().dates(&[Dates::UnixTime])), json!({"type": "integer", "format": "unix-time"}));
    assert_eq!(at(0, new().dates(&[Dates::DateTime, Dates::Date]))["anyOf"][0]["format"], "date-time");
    assert_eq!(at(1, new().emails(Emails::International))["format"], "idn-email");
    let by_pattern = validator(&at(1, new().emails(Emails::Pattern)));
    assert!(by_pattern.is_valid(&json!("a.b@example.com")) && !by_pattern.is_valid(&json!("a..b@example.com")));
    assert_eq!(at(2, new())["contentEncoding"], "base64");
    assert_eq!(at(2, new().base64(Base64::Binary)), json!({"type": "string", "format": "binary"}));
    assert_eq!(at(2, new().base64(Base64::Pattern)), json!({"type": "string", "pattern": at(2, new())["pattern"]}));
    assert_eq!(
        [at(3, new())["pattern"].clone(), at(3, new().keep_literals(true))["pattern"].clone()],
        [r"^a\.", "^a."]
    );
    assert_eq!(
        [at(4, new())["pattern"].clone(), at(4, new().keep_regex_flags(true))["pattern"].clone()],
        ["[Aa]", "(?i)a"]
    );
    assert_eq!(at(5, new().error_messages(true))["errorMessage"], json!({"minLength": "too short"}));
}

#[test]
fn objects_and_unions() {
    let pair = json!({"type": "array", "prefixItems": [{"type": "string"}, {"type": "boolean"}], "minItems": 2, "maxItems": 2});
    assert_eq!(
        BTreeMap::<String, bool>::schema_with(&new().maps_as_entries(true)),
        json!({"type": "array", "items": pair})
    );
    assert_eq!(Point::schema_with(&new().close_all(true))["additionalProperties"], false);
    assert_eq!(Action::schema_with(&new().close_all(true))["oneOf"][0]["additionalProperties"], false);
    assert_eq!(Point::schema_with(&new().write_open(true))["additionalProperties"], true);
    assert!(Texts::schema_with(&new().omit_closed(true)).get("additionalProperties").is_none());

    #[derive(Structured)]
    #[serde(untagged)]
    enum Loose {
        Flag(bool),
        Other(Value),
    }
    assert_eq!(Loose::schema_with(&new()), json!({"anyOf": [{"type": "boolean"}, {}]}));
    assert_eq!(Loose::schema_with(&new().strict_unions(true)), json!({"anyOf": [{"type": "boolean"}]}));
}

#[test]
fn closures() {
    let schema = User::schema_with(&new().override_node(|path, _| match path {
        "/properties/email" => Override::Remove,
        "/properties/tags/items" => Override::Replace(json!({"const": "x"})),
        _ => Override::Keep,
    }));
    assert_eq!(
        (&schema["required"], &schema["properties"]["tags"]["items"]),
        (&json!(["name", "age", "tags"]), &json!({"const": "x"}))
    );

    #[derive(Structured)]
    struct Titled(#[describe(r#"{"title": "Flag", "deprecated": true}"#)] bool);
    assert_eq!(
        Vec::<Titled>::schema_with(&new().post_process(json_description))["items"],
        json!({"type": "boolean", "title": "Flag", "deprecated": true})
    );
}
