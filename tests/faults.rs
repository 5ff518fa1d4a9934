//! Providers on a bad day. Every test counts the calls.

use std::time::{Duration, Instant, SystemTime};

use futures_util::StreamExt;
use serde_json::json;
use zodstructor::providers::OpenAi;
use zodstructor::{Client, Error, ErrorKind, Event, Limits, Message, Structured, Usage};

use crate::support::protocols::Protocol::{self, Chat};
use crate::support::protocols::{KEY, PROTOCOLS};
use crate::support::server::{End, Response, Server};
use crate::support::types::*;

fn error(status: u16, message: &str, code: &str) -> Response {
    Response::json(status, json!({"error": {"message": message, "code": code}})).no_wait()
}

async fn streamed(client: &Client) -> Result<User, Error> {
    let last = User::extract(client, "Ada").stream().collect::<Vec<_>>().await.pop().unwrap();
    last.map(|event| if let Event::Done(user) = event { user } else { panic!("{event:?} is last") })
}

/// Checks the error of a whole call and of a stream.
async fn fails(protocol: Protocol, response: Response, kind: ErrorKind, calls: usize, words: &str) {
    let server = Server::script([response]).await;
    let client = protocol.client(&server.url);
    for error in [User::extract(&client, "Ada").await.unwrap_err(), streamed(&client).await.unwrap_err()] {
        assert!(error.kind() == kind && error.to_string().contains(words), "{protocol:?}: {error:?}");
    }
    assert_eq!(server.calls().len(), 2 * calls, "{protocol:?} {kind:?}");
}

#[tokio::test]
async fn what_cannot_succeed_is_not_tried_again() {
    for protocol in PROTOCOLS {
        fails(protocol, error(401, "no", ""), ErrorKind::Authentication, 1, "API key").await;
        fails(protocol, error(429, "no", "insufficient_quota"), ErrorKind::OutOfCredit, 1, "credit").await;
        fails(protocol, error(402, "no", ""), ErrorKind::OutOfCredit, 1, "credit").await;
        fails(protocol, error(404, "The model `m` does not exist", ""), ErrorKind::Status, 1, "model's name").await;
        fails(
            protocol,
            error(400, "prompt is too long: 9 tokens > 8 maximum", ""),
            ErrorKind::InputTooLong,
            1,
            "too long",
        )
        .await;
        fails(protocol, error(400, "no", "content_filter"), ErrorKind::Refused, 1, "filter").await;
        fails(protocol, error(503, "no", "").header("x-should-retry", false), ErrorKind::Status, 1, "503").await;
        fails(protocol, Response::json(307, "").header("location", "/elsewhere"), ErrorKind::Status, 1, "redirects")
            .await;
        fails(protocol, Response::json(200, "<html>"), ErrorKind::Transport, 1, "<html>").await;
        fails(protocol, protocol.truncated(ADA), ErrorKind::Truncated, 1, "max_tokens").await;
        fails(protocol, Response::json(429, "").header("retry-after", 3600), ErrorKind::RateLimit, 1, "3600 s").await;
    }
    let daily =
        json!({"error": {"details": [{"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}]}]}});
    fails(Protocol::Gemini, Response::json(429, daily), ErrorKind::OutOfCredit, 1, "quota").await;
    fails(
        Protocol::Gemini,
        Response::json(200, json!({"promptFeedback": {"blockReason": "SAFETY"}})),
        ErrorKind::Refused,
        1,
        "SAFETY",
    )
    .await;
    fails(
        Protocol::Gemini,
        Response::json(200, json!({"candidates": [{"finishReason": "RECITATION"}]})),
        ErrorKind::Refused,
        1,
        "RECITATION",
    )
    .await;
    fails(
        Chat,
        Response::json(200, json!({"choices": [{"message": {"refusal": "I won't."}, "finish_reason": "stop"}]})),
        ErrorKind::Refused,
        1,
        "I won't.",
    )
    .await;
}

#[tokio::test]
async fn passing_faults_have_a_budget_of_their_own() {
    for protocol in PROTOCOLS {
        fails(protocol, error(500, "oops", ""), ErrorKind::Status, 3, "3 tries").await;
        fails(protocol, error(429, "slow down", ""), ErrorKind::RateLimit, 3, "rate limit").await;
        let server = Server::script([error(529, "overloaded", ""), error(408, "", ""), protocol.text(ADA)]).await;
        assert_eq!(User::extract(&protocol.client(&server.url), "Ada").max_retries(0).await.unwrap(), ada());
    }
    let server = Server::script([Chat.text(ADA).ending(End::Cut), Chat.text(ADA)]).await;
    assert_eq!((User::extract(&Chat.client(&server.url), "Ada").await.unwrap(), server.calls().len()), (ada(), 2));
}

#[tokio::test]
async fn retry_after_is_obeyed_in_both_forms() {
    let wait = async |value: String| {
        let server = Server::script([Response::json(429, "").header("retry-after", value), Chat.text(ADA)]).await;
        let start = Instant::now();
        assert_eq!((streamed(&Chat.client(&server.url)).await.unwrap(), server.calls().len()), (ada(), 2));
        assert!(start.elapsed() >= Duration::from_secs(1));
    };
    tokio::join!(wait("1".into()), wait(httpdate::fmt_http_date(SystemTime::now() + Duration::from_millis(2500))));
}

#[tokio::test]
async fn a_schema_refused_with_a_500_is_not_sent_again() {
    let server =
        Server::script([Response::json(500, json!({"error": "invalid JSON schema in format"})), Chat.text(ADA)]).await;
    User::extract(&Chat.client(&server.url), "Ada").await.unwrap();
    assert!(server.calls().len() == 2 && server.calls()[1].body.get("response_format").is_none());
}

#[tokio::test]
async fn output_that_the_provider_turned_down_is_asked_for_again() {
    let groq = Response::json(
        400,
        json!({"error": {"code": "json_validate_failed", "message": "does not match the schema", "failed_generation": "{}"}}),
    );
    let anthropic = Response::json(
        200,
        json!({"content": [{"type": "text", "text": ADA}], "stop_reason": "schema_enforcement_failed"}),
    );
    for (protocol, first) in [(Chat, groq), (Protocol::Messages, anthropic)] {
        let server = Server::script([first, protocol.text(ADA)]).await;
        assert_eq!(
            User::extract(&protocol.client(&server.url), "Ada").with_report().await.unwrap().1.attempts.len(),
            2
        );
    }
}

#[tokio::test]
async fn errors_in_odd_forms() {
    let cut = json!({"error": {"code": "json_validate_failed", "failed_generation": "max completion tokens reached before generating a valid document"}});
    fails(Chat, Response::json(400, cut), ErrorKind::Truncated, 1, "max_tokens").await;
    fails(
        Chat,
        error(403, "This model requires moderation and your input was flagged", ""),
        ErrorKind::Refused,
        1,
        "flagged",
    )
    .await;
    fails(
        Chat,
        error(400, "Invalid schema at 'pricePerDay' and 'content_filter'", ""),
        ErrorKind::Unsupported,
        4,
        "mode or schema",
    )
    .await;
    let bare = Response {
        body: b"{\n  \"error\": {\"code\": 400, \"message\": \"odd\"}\n}\n".to_vec(),
        ..Response::events([""; 0])
    };
    fails(Protocol::Gemini, bare, ErrorKind::Status, 1, "odd").await;
}

#[tokio::test]
async fn huge_and_deep_replies_stop_at_once() {
    fails(Chat, Chat.text(&"x".repeat(50 << 20)), ErrorKind::OverLimit, 1, "16777216 bytes").await;
    fails(
        Chat,
        Chat.text(&format!(r#"{{"other": {}"#, "[".repeat(10_000))),
        ErrorKind::OverLimit,
        1,
        "depth limit of 128",
    )
    .await;

    let server = Server::script([Response::events(Chat.events(ADA, false)).ending(End::Hang)]).await;
    assert_eq!(
        streamed(&Chat.client(&server.url).limits(Limits::default().reply_bytes(20))).await.unwrap_err().kind(),
        ErrorKind::OverLimit
    );
}

#[tokio::test]
async fn silence_and_a_server_that_is_down() {
    let server = Server::script([Chat.text("{}"), Response::default().ending(End::Silence)]).await;
    let error = User::extract(&Chat.client(&server.url), "Ada").timeout(Duration::from_millis(1500)).await.unwrap_err();
    assert_eq!((error.kind(), error.usage(), server.calls().len()), (ErrorKind::Timeout, Usage::new(10, 5), 2));

    let impatient = Client::new(OpenAi::new("").base_url(&server.url).call_timeout(Duration::from_millis(300)));
    assert_eq!(
        (User::extract(&impatient, "Ada").await.unwrap_err().kind(), server.calls().len()),
        (ErrorKind::Timeout, 3)
    );

    // Bound and not listening, so that nothing else can take the port.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let url = format!("http://{}/v1", socket.local_addr().unwrap());
    let error = User::extract(&Chat.build(&url, false, 0), "Ada").await.unwrap_err();
    assert!(
        error.kind() == ErrorKind::Transport
            && error.to_string().contains("is running")
            && error.to_string().contains(&url),
        "{error}"
    );

    assert_eq!(User::extract(&Chat.client("localhost:1"), "Ada").await.unwrap_err().kind(), ErrorKind::Configuration);
}

#[tokio::test]
async fn a_key_is_never_shown() {
    for protocol in PROTOCOLS {
        let in_a_value = json!({"name": "Ada", "age": format!("{}{KEY}", "x".repeat(60)), KEY: 1}).to_string();
        for response in [
            error(401, &format!("Bad key {KEY}, or {}***", &KEY[..12]), ""),
            Response::json(200, KEY),
            protocol.text(KEY),
            protocol.text(&in_a_value),
        ] {
            let server = Server::script([response]).await;
            let client = protocol.client(&server.url);
            let error = User::extract(&client, "Ada")
                .on_retry(|_, error| assert!(!format!("{error:?}").contains(&KEY[..8])))
                .await
                .unwrap_err();
            assert!(!format!("{error} {error:?} {client:?}").contains(&KEY[..8]), "{error:?}");
        }
    }
    let provider =
        OpenAi::new(KEY).base_url("http://user:password@127.0.0.1/v1?key=secret").header("x-token", "hidden");
    assert!(!["sk-", "password", "secret", "hidden"].iter().any(|secret| format!("{provider:?}").contains(secret)));
}

#[tokio::test]
async fn ollama_may_not_cut_the_input() {
    async fn ollama(protocol: Protocol, context: u64) -> Server {
        Server::new(move |request, _| match request.path.as_str() {
            "/api/ps" => Response::json(200, json!({"models": [{"name": "m:latest", "context_length": context}]})),
            "/api/chat" if request.body["truncate"] == false && request.text.len() > 4000 => Response::json(400, json!({"error": "the input length exceeds the context length"})),
            _ if protocol == Chat => Response::json(200, json!({
                "system_fingerprint": "fp_ollama", "choices": [{"message": {"content": ADA}}], "usage": {"prompt_tokens": 100, "completion_tokens": 20},
            })),
            _ => protocol.text(ADA),
        })
        .await
    }
    for protocol in &PROTOCOLS[..3] {
        let server = ollama(*protocol, 1000).await;
        let client = protocol.client(&server.url);
        assert_eq!(
            (User::extract(&client, "long ".repeat(1000)).await.unwrap_err().kind(), server.calls().len()),
            (ErrorKind::InputTooLong, 0)
        );
        assert_eq!(User::extract(&client, "long ".repeat(500)).await.unwrap(), ada());
    }
    let server = ollama(Chat, 100).await;
    let error = User::extract(&Chat.client(&server.url), "Ada").await.unwrap_err();
    assert_eq!((error.kind(), error.usage(), server.calls().len()), (ErrorKind::InputTooLong, Usage::new(100, 20), 1));
}

#[tokio::test]
async fn cut_responses_output_that_is_marked_completed() {
    let body = json!({"status": "completed", "output": [{"type": "message", "content": [{"text": "{\"name\":"}]}], "usage": {"output_tokens": 20}});
    let server = Server::script([Response::json(200, body)]).await;
    let error = User::extract(&Protocol::Responses.client(&server.url), "Ada").max_tokens(20).await.unwrap_err();
    assert_eq!((error.kind(), server.calls().len()), (ErrorKind::Truncated, 1));
}

#[tokio::test]
async fn a_stream_that_is_cut_stalls_or_fails_never_gives_a_value() {
    for protocol in PROTOCOLS {
        let mut events = protocol.events(ADA, false);
        events.pop();
        let failure = json!({"type": "error", "error": {"type": "overloaded_error", "message": "busy"}}).to_string();
        for response in [
            Response::events(&events),
            Response::events(&events).ending(End::Cut),
            Response::events(events.iter().chain([&failure])),
        ] {
            let server = Server::script([response]).await;
            assert!(streamed(&protocol.build(&server.url, false, 0)).await.is_err(), "{protocol:?}");
        }
        // Before any text, it can be tried again.
        let server = Server::script([Response::events([failure]), Response::events(protocol.events(ADA, false))]).await;
        assert_eq!((streamed(&protocol.client(&server.url)).await.unwrap(), server.calls().len()), (ada(), 2));
    }
    let server = Server::script([Response::events(&Chat.events(ADA, false)[..3]).ending(End::Hang)]).await;
    let client = Client::new(OpenAi::new("").base_url(&server.url).stall_timeout(Duration::from_millis(50)));
    assert_eq!((streamed(&client).await.unwrap_err().kind(), server.calls().len()), (ErrorKind::Timeout, 1));
}

#[tokio::test]
async fn a_file_outside_a_user_message_is_refused_and_not_dropped() {
    for protocol in PROTOCOLS {
        let server = Server::script([protocol.text(ADA)]).await;
        for message in [Message::system("Read this."), Message::assistant("Here it is.")] {
            let result = User::extract(&protocol.client(&server.url), [message.pdf([0]), Message::user("Who?")]).await;
            assert_eq!(result.unwrap_err().kind(), ErrorKind::Unsupported);
        }
        assert!(server.calls().is_empty());
    }
}

#[tokio::test]
async fn secrets_that_begin_alike_are_each_removed_and_plain_words_stay() {
    let server = Server::script([error(400, "customer has sk-proj-AAAA1111 and sk-proj-BBBB2222", "")]).await;
    let provider = OpenAi::new("sk-proj-AAAA1111")
        .base_url(&server.url)
        .header("x-upstream", "sk-proj-BBBB2222")
        .header("x-tenant", "customer-42");
    let error = User::extract(&Client::new(provider), "Ada").await.unwrap_err();
    assert!(error.to_string().contains("customer has [redacted] and [redacted]"), "{error}");
}
