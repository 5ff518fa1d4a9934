//! What is sent to each provider.

use futures_util::StreamExt;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use zodstructor::providers::{Gemini, OpenAi};
use zodstructor::{Client, ErrorKind, Message, Mode, Structured};

use crate::support::generate::instance;
use crate::support::protocols::{KEY, PROTOCOLS, Protocol};
use crate::support::server::{Response, Server};
use crate::support::strict::{STRUCTURE, assert_keywords, assert_openai_rules, nodes};
use crate::support::types::*;
use crate::support::{parse, shared, validator};

const MODES: [Mode; 5] = [Mode::Auto, Mode::JsonSchema, Mode::JsonObject, Mode::ToolCall, Mode::Prompt];
const BAD_ADA: &str = r#"{"name":"Ada","age":200,"email":"ada@example.com","tags":["admin"]}"#;

/// The bodies of a first call and three re-asks with images and a PDF, whole and streamed, in every mode.
async fn bodies(protocol: Protocol) -> Vec<Value> {
    let mut bodies = Vec::new();
    for mode in MODES {
        let reply = |text| if mode == Mode::ToolCall { protocol.tool(text) } else { protocol.text(text) };
        let server = Server::script([BAD_ADA, BAD_ADA, BAD_ADA, ADA].map(reply)).await;
        let input = Message::user("Ada")
            .image("image/png", b"png")
            .image_url("image/png", "https://example.com/a.png")
            .pdf(b"pdf");
        let client = protocol.maker(&server.url).mode(mode).temperature(0.0).max_tokens(8);
        let result = User::extract(
            &client,
            [Message::system("Be brief."), Message::user("Hi"), Message::assistant("Hello"), input],
        )
        .await;
        if (protocol, mode) == (Protocol::Messages, Mode::JsonObject) {
            assert_eq!((result.unwrap_err().kind(), server.calls().len()), (ErrorKind::Unsupported, 0));
            continue;
        }
        assert_eq!(result.unwrap(), ada(), "{protocol:?} {mode:?}");
        assert!(User::extract(&client, "Ada").stream().all(async |event| event.is_ok()).await);
        bodies.extend(server.calls().into_iter().map(|call| call.body));
    }
    bodies
}

#[tokio::test]
async fn every_mode_works_on_every_protocol() {
    for protocol in PROTOCOLS {
        let first = bodies(protocol).await.remove(0).to_string();
        assert!(
            first.contains("cG5n") && first.contains("cGRm") && first.contains("https://example.com/a.png"),
            "{first}"
        );
    }
}

#[tokio::test]
#[ignore = "needs the shared test data"]
async fn requests_fit_the_makers_specs() {
    for (protocol, spec) in [
        (Protocol::Chat, "openai-chat"),
        (Protocol::Responses, "openai-responses"),
        (Protocol::Gemini, "gemini-generate-content"),
    ] {
        let judge = validator(&parse(&shared(&format!("specs/{spec}-request.schema.json"))));
        for body in bodies(protocol).await {
            assert!(judge.is_valid(&body), "{spec}: {body}");
        }
    }
}

#[tokio::test]
async fn a_reask_returns_the_signed_turn_and_answers_its_call() {
    let answers = [
        ("/messages/2", json!({"role": "tool", "tool_call_id": "call_1"})),
        ("/input/3", json!({"type": "function_call_output", "call_id": "call_1"})),
        ("/messages/2/content/0", json!({"type": "tool_result", "tool_use_id": "call_1", "is_error": true})),
        ("/contents/2/parts/0/functionResponse", json!({"name": "t", "id": "call_1"})),
    ];
    for (protocol, (place, expected)) in PROTOCOLS.into_iter().zip(answers) {
        let server = Server::script([protocol.tool(BAD_ADA), protocol.tool(r#"{"age": 36}"#)]).await;
        assert_eq!(User::extract(&protocol.maker(&server.url), "Ada").mode(Mode::ToolCall).await.unwrap(), ada());
        let reask = &server.calls()[1];
        let answer = reask.body.pointer(place).unwrap_or_else(|| panic!("{}", reask.text));
        assert!(expected.as_object().unwrap().iter().all(|(key, value)| answer[key] == *value), "{answer}");
        assert!(reask.text.contains("SIGNED") && answer.to_string().contains("at most 150"));
        assert_eq!(Protocol::schema(&reask.body).unwrap()["required"], json!(["age"]));
    }
}

/// Has a model answer with random values of the schema that it is sent, and checks that schema.
fn works_in_every_dialect<T: Structured + DeserializeOwned>() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    for (protocol, is_maker) in
        [(Protocol::Chat, false), (Protocol::Chat, true), (Protocol::Messages, true), (Protocol::Gemini, true)]
    {
        runtime.block_on(async {
            let answer = move |body: &Value, index| {
                protocol.text(
                    &instance(&mut fastrand::Rng::with_seed(index as u64), Protocol::schema(body).unwrap()).to_string(),
                )
            };
            let server = Server::new(move |request, index| {
                if request.body.is_null() { Response::json(404, "") } else { answer(&request.body, index) }
            })
            .await;
            let result = T::extract(&protocol.build(&server.url, is_maker, 0), "x").max_retries(30).await;
            // Without its keyword, this model cannot know of a check.
            let issues = result.as_ref().err().map(|error| error.issues()).unwrap_or_default();
            assert!(
                result.is_ok()
                    || (!issues.is_empty()
                        && issues.iter().all(|issue| issue.kind() == zodstructor::IssueKind::Check
                            || issue.message().contains("integer from"))),
                "{protocol:?}: {}",
                result.err().unwrap()
            );

            for call in server.calls() {
                let schema = Protocol::schema(&call.body).unwrap();
                let is_loose = call.body.pointer("/tools/0").is_some_and(|tool| tool["strict"].is_null());
                assert_eq!(schema["type"], "object");
                match (protocol, is_maker) {
                    (_, false) => assert_keywords(schema, STRUCTURE),
                    (Protocol::Chat, _) => assert_openai_rules(schema),
                    (Protocol::Messages, _) if is_loose => assert!(T::STRICT_JSON_SCHEMA.contains("$ref")),
                    (Protocol::Messages, _) => {
                        assert_keywords(schema, &[&STRUCTURE[..8], &["pattern", "format"]].concat())
                    }
                    _ => assert_keywords(
                        schema,
                        &[
                            STRUCTURE,
                            &[
                                "minimum",
                                "maximum",
                                "minItems",
                                "maxItems",
                                "prefixItems",
                                "format",
                                "propertyOrdering",
                            ],
                        ]
                        .concat(),
                    ),
                }
            }
        });
    }
}

#[test]
fn every_type_works_in_every_dialect() {
    for_all_types!(works_in_every_dialect);
}

#[tokio::test]
async fn what_a_dialect_cannot_state_goes_into_descriptions() {
    let server = Server::script([Protocol::Messages.text(ADA)]).await;
    User::extract(&Protocol::Messages.maker(&server.url), [Message::system("Be brief."), Message::user("Ada")])
        .await
        .unwrap();
    let call = &server.calls()[0];
    assert_eq!(
        call.body["output_config"]["format"]["schema"]["properties"]["age"],
        json!({"type": "integer", "description": "0 to 150"})
    );
    assert_eq!(
        call.body["system"],
        json!([{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}])
    );
    assert!(
        call.head.contains(&format!("x-api-key: {KEY}"))
            && call.head.contains("anthropic-version: 2023-06-01")
            && call.body.get("temperature").is_none()
    );
}

#[tokio::test]
async fn auto_steps_down_without_spending_a_retry_and_remembers() {
    let refusal = |message: &str| Response::json(400, json!({"error": {"message": message}}));
    let script = [
        refusal("This response_format type is unavailable now"),
        refusal("Thinking mode does not support this tool_choice"),
        Protocol::Chat.text(ADA),
    ];
    let server = Server::script(script).await;
    let client = Protocol::Chat.client(&server.url).max_retries(0);
    for _ in 0..2 {
        assert_eq!(User::extract(&client, "Ada").with_report().await.unwrap().1.attempts[0].mode, Mode::JsonObject);
    }
    assert_eq!(server.calls().len(), 4);
    User::extract(&client, "Ada").model("other").await.unwrap();
    assert_eq!(server.calls()[4].body["response_format"]["type"], "json_schema");

    let server = Server::script([refusal("This response_format type is unavailable now")]).await;
    let error = User::extract(&Protocol::Chat.client(&server.url), "Ada").mode(Mode::JsonSchema).await.unwrap_err();
    assert_eq!((error.kind(), server.calls().len()), (ErrorKind::Unsupported, 1));
}

#[tokio::test]
async fn a_schema_that_is_ignored_is_given_up() {
    let server = Server::script([Protocol::Chat.text("Ada is 36."), Protocol::Chat.text(ADA)]).await;
    let client = Protocol::Chat.client(&server.url);
    for _ in 0..2 {
        User::extract(&client, "Ada").await.unwrap();
    }
    assert_eq!(
        server.calls().iter().map(|call| call.body["response_format"]["type"] == "json_schema").collect::<Vec<_>>(),
        [true, false, false]
    );
}

#[tokio::test]
async fn gemini_falls_back_on_the_older_schema_field() {
    let unknown = Response::json(
        400,
        json!({"error": {"message": "Invalid JSON payload received. Unknown name \"responseJsonSchema\""}}),
    );
    let server = Server::script([unknown, Protocol::Gemini.text(r#"{"author": null}"#)]).await;
    Filters::extract(&Client::new(Gemini::new(KEY).base_url(&server.url)).model("a/../b?c#d"), "x")
        .mode(Mode::JsonSchema)
        .await
        .unwrap();
    let call = &server.calls()[1];
    let schema = &call.body["generationConfig"]["responseSchema"];
    assert_eq!(schema["properties"]["author"], json!({"type": "string", "nullable": true}));
    assert!(nodes(schema).iter().all(|node| node.get("additionalProperties").is_none()));
    assert_eq!(call.path, "/v1/models/a%2F..%2Fb%3Fc%23d:generateContent");
}

#[tokio::test]
async fn the_newer_name_of_the_cap_is_learnt() {
    let refusal = Response::json(
        400,
        json!({"error": {"message": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."}}),
    );
    let server = Server::script([refusal, Protocol::Chat.text(ADA)]).await;
    User::extract(&Protocol::Chat.client(&server.url), "Ada").max_tokens(99).await.unwrap();
    assert_eq!(
        (&server.calls()[0].body["max_tokens"], &server.calls()[1].body["max_completion_tokens"]),
        (&json!(99), &json!(99))
    );
}

#[tokio::test]
async fn own_client_headers_and_body_fields() {
    let server = Server::script([Protocol::Chat.text(ADA)]).await;
    let http = reqwest::Client::builder().user_agent("mine").build().unwrap();
    let provider = OpenAi::new(format!("{KEY}\r\n"))
        .base_url(format!("{}/?api-version=1", server.url))
        .http_client(http)
        .header("x-team", "blue");
    let provider = provider
        .extra_body("seed", 7)
        .extra_body("metadata", json!({"team": "blue"}))
        .extra_body("metadata", json!({"job": "import"}))
        .extra_body("temperature", Value::Null)
        .extra_body("response_format", json!({"json_schema": {"strict": false}}));
    User::extract(&Client::new(provider), "Ada").temperature(1.0).await.unwrap();
    let call = &server.calls()[0];
    assert_eq!(call.path, "/v1/chat/completions?api-version=1");
    assert_eq!(call.body["metadata"], json!({"team": "blue", "job": "import"}));
    assert!(
        ["user-agent: mine", "x-team: blue", &format!("authorization: bearer {KEY}\r\n")]
            .iter()
            .all(|header| call.head.contains(header))
    );
    assert!(
        call.body["seed"] == 7
            && call.body.get("temperature").is_none()
            && call.text.contains(r#""strict":false,"schema":{"type":"object","properties":{"name""#)
    );
}

#[tokio::test]
async fn models_are_listed_over_all_pages() {
    let pages = [
        (
            Protocol::Messages,
            json!({"data": [{"id": "a"}], "has_more": true, "last_id": "a"}),
            json!({"data": [{"id": "b"}], "has_more": false, "last_id": "b"}),
            "after_id=a",
        ),
        (
            Protocol::Gemini,
            json!({"models": [{"name": "models/a"}], "nextPageToken": "x&y"}),
            json!({"models": [{"name": "models/b"}]}),
            "pageToken=x%26y",
        ),
    ];
    for (protocol, first, second, query) in pages {
        let server = Server::script([Response::json(200, first), Response::json(200, second)]).await;
        assert_eq!(protocol.client(&server.url).models().await.unwrap(), ["a", "b"]);
        assert_eq!(server.calls()[1].path, format!("/v1/models?{query}"));
    }
}

#[tokio::test]
async fn a_server_that_shows_itself_to_be_local_is_not_left_to_sample() {
    let answer = serde_json::json!({"choices": [{"message": {"content": ADA}}], "timings": {"predicted_n": 5}});
    let server = Server::script([Response::json(200, answer)]).await;
    let client = Protocol::Chat.client(&server.url);
    for client in [client.clone(), client.clone(), client.temperature(0.5)] {
        User::extract(&client, "Ada").await.unwrap();
    }
    let sent: Vec<_> = server.calls().iter().map(|call| call.body["temperature"].as_f64()).collect();
    assert_eq!(sent, [None, Some(0.0), Some(0.5)]);
}
