//! The exact form of the schemas.

use std::borrow::Cow;
use std::collections::HashMap;
use std::marker::PhantomData;

use serde::Deserialize;
use serde_json::{Value, json};
use zodstructor::Structured;

use crate::support::types::*;
use crate::support::{parse, paths, strict};

fn generic<T: Structured>() -> Value {
    parse(T::JSON_SCHEMA)
}

fn strict<T: Structured>() -> Value {
    let schema = parse(T::STRICT_JSON_SCHEMA);
    strict::assert_openai_rules(&schema);
    schema
}

#[test]
fn schemas_are_constants_in_declaration_order() {
    const GENERIC: &str = User::JSON_SCHEMA;
    const STRICT: &str = <Tree<Option<u8>>>::STRICT_JSON_SCHEMA;
    const _: () = assert!(!STRICT.is_empty());
    let expected = r#"{"type":"object","properties":{"name":{"type":"string"},"age":{"type":"integer","minimum":0,"maximum":150},"email":{"type":"string","format":"email"},"tags":{"type":"array","items":{"type":"string"}}},"required":["name","age","email","tags"]}"#;
    assert_eq!(GENERIC, expected);
}

#[test]
fn optional_and_defaulted_fields() {
    let (generic, strict) = (generic::<Ticket>(), strict::<Ticket>());
    assert_eq!(generic["required"], json!(["title", "priority", "resolved"]));
    assert_eq!(generic["properties"]["assignee"], json!({"type": ["string", "null"]}));
    assert_eq!(strict["properties"]["assignee"], json!({"anyOf": [{"type": "string"}, {"type": "null"}]}));
    assert_eq!(strict["properties"]["labels"]["anyOf"][1], json!({"type": "null"}));

    fn unknown() -> Option<String> {
        Some("unknown".into())
    }
    #[derive(Debug, PartialEq, Deserialize, Structured)]
    struct Named {
        #[serde(default = "unknown")]
        name: Option<String>,
    }
    assert_eq!(Named::from_reply("{}").unwrap().name, unknown());
    assert_eq!(Named::from_reply(r#"{"name": null}"#).unwrap().name, None);
}

#[test]
fn any_text_gives_valid_json() {
    /// A "quoted" \ backslash,
    /// 日本語 and a	tab.
    #[derive(Structured)]
    #[structured(name = "名前 \"x\"")]
    #[allow(clippy::tabs_in_doc_comments)]
    struct Odd {
        #[serde(rename = "a\"b\\c/\u{1}")]
        #[describe("\u{0}\r\n</script>")]
        #[includes("\"\\.")]
        #[example("x\"\\.\n")]
        field: String,
        next: Option<Box<Odd>>,
    }
    for schema in [generic::<Odd>(), strict::<Odd>()] {
        assert_eq!(schema["description"], "A \"quoted\" \\ backslash,\n日本語 and a\ttab.");
        let field = &schema["properties"]["a\"b\\c/\u{1}"];
        assert!(field["description"].as_str().unwrap().starts_with("\u{0}\r\n</script>"));
        assert_eq!(field["pattern"], r#""\\\."#);
    }
    assert_eq!(generic::<Odd>()["properties"]["a\"b\\c/\u{1}"]["examples"], json!(["x\"\\.\n"]));
}

#[test]
fn describe_wins_and_variants_keep_their_descriptions() {
    /// Ignored.
    #[derive(Structured)]
    #[describe("How urgent")]
    enum Urgency {
        /// Can wait
        Low,
        High,
    }
    assert_eq!(
        generic::<Urgency>(),
        json!({"type": "string", "enum": ["Low", "High"], "description": "How urgent\nLow: Can wait"})
    );
    assert_eq!(generic::<Level>()["enum"], json!([-1, 0, 40]));
    assert_eq!(generic::<Never>(), json!({"not": {}}));
    assert!(strict::<Impossible>()["properties"].get("never").is_none());
}

#[test]
fn strict_wire_forms() {
    let scores = strict::<Scores>();
    assert_eq!(scores["properties"]["by_name"]["items"]["required"], json!(["key", "value"]));
    assert_eq!(scores["properties"]["best"]["required"], json!(["0", "1"]));
    assert_eq!(strict::<Vec<u8>>()["required"], json!(["value"]));
    assert_eq!(strict::<Rest>()["required"], json!(["id", "extra"]));
    assert_eq!(strict::<Untagged>()["properties"]["value"]["anyOf"][4]["required"], json!(["List"]));

    let reply = r#"{"by_name": [{"key": "a/b", "value": "x"}], "best": {"0": "a", "1": []}}"#;
    assert_eq!(paths::<Scores>(reply), ["/by_name/a~1b", "/best/1"]);
    assert_eq!(Option::<User>::from_reply(r#"{"value": null}"#), Ok(None));
    assert_eq!(Untagged::from_reply(r#"{"value": {"Map": []}}"#), Ok(Untagged::Map([].into())));
}

#[test]
fn unions() {
    assert!(generic::<Action>()["oneOf"].is_array());
    assert!(generic::<Untagged>()["anyOf"].is_array());
    assert_eq!(generic::<Flattened>()["allOf"].as_array().unwrap().len(), 2);
    assert_eq!(strict::<Flattened>()["properties"]["value"]["anyOf"].as_array().unwrap().len(), 6);

    #[derive(Structured)]
    #[serde(untagged)]
    enum Scalar {
        Text(String),
        Number(f64),
        Nothing,
    }
    #[derive(Structured)]
    #[serde(untagged)]
    enum Word {
        Priority(Priority),
        Currency(Currency),
    }
    assert_eq!(generic::<Scalar>(), json!({"type": ["string", "number", "null"]}));
    assert_eq!(generic::<Word>()["enum"].as_array().unwrap().len(), 7);
}

#[test]
fn only_recursive_types_are_definitions_and_namesakes_stay_apart() {
    assert!(generic::<Invoice>().get("$defs").is_none());
    assert_eq!(generic::<Outline>()["properties"]["children"]["items"], json!({"$ref": "#/$defs/Outline"}));
    assert_eq!(generic::<Forest>()["$defs"].as_object().unwrap().len(), 3);

    mod other {
        #[derive(zodstructor::Structured)]
        pub struct Outline(Vec<Outline>);
    }
    #[derive(Structured)]
    struct Both<const N: usize>(Outline, other::Outline, [u8; N], Option<Box<Self>>);
    assert_eq!(generic::<(Both<1>, Both<2>)>()["$defs"].as_object().unwrap().len(), 4);

    #[derive(Debug, Deserialize, Structured)]
    struct Loop(Option<Box<Loop>>);
    assert_eq!(generic::<Loop>()["type"], "null");
}

#[test]
fn generics_lifetimes_and_bounds() {
    trait Source {
        type Item;
    }
    struct Bytes;
    impl Source for Bytes {
        type Item = u8;
    }
    #[derive(Structured)]
    struct Page<'a, S: Source, M, const N: usize> {
        #[max(N)]
        items: Vec<S::Item>,
        #[min(1)]
        title: Cow<'a, str>,
        #[serde(skip)]
        marker: PhantomData<M>,
    }
    let page = generic::<Page<'_, Bytes, Bytes, 3>>();
    assert_eq!(
        (&page["properties"]["items"]["maxItems"], &page["properties"]["items"]["items"]["maximum"]),
        (&json!(3), &json!(255))
    );

    #[derive(Structured)]
    #[structured(bound = "K: Structured")]
    struct Index<K, H>(HashMap<K, bool, H>);
    assert_eq!(generic::<Index<String, Bytes>>()["additionalProperties"], json!({"type": "boolean"}));

    #[derive(Structured)]
    struct Borrowed<'a> {
        #[max(2)]
        text: &'a str,
        next: Option<&'a Borrowed<'a>>,
    }
    assert!(Borrowed { text: "ok", next: Some(&Borrowed { text: "long", next: None }) }.validate().is_err());
}

#[test]
fn wide_and_deep_types_compile() {
    macro_rules! deep {
        ($last:ident) => { #[derive(Debug, Deserialize, Structured)] struct $last { #[max(9)] leaf: u8 } };
        ($name:ident $next:ident $($rest:ident)*) => {
            #[derive(Debug, Deserialize, Structured)]
            struct $name { left: Option<Vec<$next>>, right: Option<Box<$next>> }
            deep!($next $($rest)*);
        };
    }
    deep!(D1 D2 D3 D4 D5 D6 D7 D8 D9 D10);
    assert_eq!(strict::nodes(&strict::<D1>()).iter().filter(|node| node["maximum"] == 9).count(), 512);
    assert_eq!(
        paths::<D1>(&format!(r#"{}{{"leaf": 10}}{}"#, r#"{"right":"#.repeat(9), "}".repeat(9))),
        [format!("{}/leaf", "/right".repeat(9))]
    );

    macro_rules! wide {
        ($($field:ident)*) => { #[derive(Deserialize, Structured)] struct Wide { $(#[describe("One of many")] #[max(40)] $field: Option<String>,)* } };
    }
    wide! {
        f0 f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12 f13 f14 f15 f16 f17 f18 f19 f20 f21 f22 f23 f24 f25 f26 f27 f28
        f29 f30 f31 f32 f33 f34 f35 f36 f37 f38 f39 f40 f41 f42 f43 f44 f45 f46 f47 f48 f49 f50 f51 f52 f53 f54 f55
        f56 f57 f58 f59 f60 f61 f62 f63 f64 f65 f66 f67 f68 f69 f70 f71 f72 f73 f74 f75 f76 f77 f78 f79 f80 f81 f82
        f83 f84 f85 f86 f87 f88 f89 f90 f91 f92 f93 f94 f95 f96 f97 f98 f99 f100 f101 f102 f103 f104 f105 f106 f107
        f108 f109 f110 f111 f112 f113 f114 f115 f116 f117 f118 f119 f120 f121 f122 f123 f124 f125 f126 f127 f128
        f129 f130 f131 f132 f133 f134 f135 f136 f137 f138 f139 f140 f141 f142 f143 f144 f145 f146 f147 f148 f149
        f150 f151 f152 f153 f154 f155 f156 f157 f158 f159 f160 f161 f162 f163 f164 f165 f166 f167 f168 f169 f170
        f171 f172 f173 f174 f175 f176 f177 f178 f179 f180 f181 f182 f183 f184 f185 f186 f187 f188 f189 f190 f191
        f192 f193 f194 f195 f196 f197 f198 f199 f200 f201 f202 f203 f204 f205 f206 f207 f208 f209 f210 f211 f212
        f213 f214 f215 f216 f217 f218 f219 f220 f221 f222 f223 f224 f225 f226 f227 f228 f229 f230 f231 f232 f233
        f234 f235 f236 f237 f238 f239 f240 f241 f242 f243 f244 f245 f246 f247 f248 f249 f250 f251 f252 f253 f254
        f255 f256 f257 f258 f259 f260 f261 f262 f263 f264 f265 f266 f267 f268 f269 f270 f271 f272 f273 f274 f275
        f276 f277 f278 f279 f280 f281 f282 f283 f284 f285 f286 f287 f288 f289 f290 f291 f292 f293 f294 f295 f296
        f297 f298 f299
    }
    assert_eq!(strict::<Wide>()["required"].as_array().unwrap().len(), 300);
}
