//! Recording calls, and answering from the file.

use std::fs;
use std::path::PathBuf;

use futures_util::StreamExt;
use zodstructor::providers::{Mock, OpenAi};
use zodstructor::{Client, ErrorKind, Message, Structured, Usage};

use crate::support::protocols::{KEY, PROTOCOLS, Protocol};
use crate::support::server::{Response, Server};
use crate::support::types::{ADA, Collections, User, ada};

fn scratch(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("replay").join(name)
}

#[tokio::test]
async fn a_replay_gives_the_same_values_errors_and_reports_and_the_file_holds_no_key() {
    for protocol in PROTOCOLS {
        let server = Server::script([
            protocol.text(&format!("{KEY} {}", ADA.replace("36", "360"))),
            protocol.text(r#"{"/age": 36}"#),
            Response::json(401, format!(r#"{{"error":{{"message":"bad {KEY}"}}}}"#)),
            protocol.truncated("{"),
        ])
        .await;
        let image = Message::user("Eve").image_url("image/png", format!("https://example.com/a?token={KEY}"));
        let session = async |client: Client| {
            let (user, report) = User::extract(&client, "Ada").with_report().await.unwrap();
            let denied = User::extract(&client, &image).await.unwrap_err();
            let cut = User::extract(&client, "Bo").await.unwrap_err();
            let attempts: Vec<_> = report
                .attempts
                .into_iter()
                .map(|each| (each.mode, each.reply, each.issues, each.asked_paths))
                .collect();
            (user, attempts, report.usage, denied.to_string(), denied.status(), cut.kind(), cut.usage())
        };
        let path = scratch(&format!("{protocol:?}.jsonl"));
        let live = session(protocol.maker(&server.url).record(&path).unwrap()).await;
        assert_eq!((&live.0, live.4, live.5), (&ada(), Some(401), ErrorKind::Truncated));
        assert!(!fs::read_to_string(&path).unwrap().contains(&KEY[..10]));

        let replay = Client::replay(&path).unwrap();
        assert_eq!(session(replay.clone()).await, live);
        assert_eq!(session(replay.clone()).await, live);
        assert!(User::extract(&replay, "Ada").stream().all(|event| async move { event.is_ok() }).await);
        let error = User::extract(&replay, "Someone else").await.unwrap_err();
        assert!(error.to_string().ends_with(r#"has no attempt 1 for `User` from "Someone else"; record it again"#));
    }
}

#[tokio::test]
async fn wire_forms_fallbacks_and_batches_replay() {
    let wire = r#"{"list":["a"],"fixed":[true,true],"queue":[],"set":[],"nested":[],"by_priority":[],"by_number":[],
        "pair":{"0":1,"1":"","2":null},"free":"[1]"}"#;
    let server = Server::script([Protocol::Chat.text(wire)]).await;
    let path = scratch("batch.jsonl");
    let client = Client::new(Mock::default()).record(&path).unwrap().fallback(Protocol::Chat.maker(&server.url));
    for client in [Ok(client), Err(&path)] {
        let client = client.unwrap_or_else(|path| Client::replay(path).unwrap());
        let outcomes: Vec<_> = Collections::extract_many(&client, ["a", "b", "a"]).collect().await;
        assert_eq!(outcomes.len(), 3);
        for outcome in outcomes {
            assert_eq!((outcome.result.unwrap().free, outcome.report.abandoned.len()), (serde_json::json!([1]), 1));
        }
    }
    assert_eq!(server.calls().len(), 3);
}

/// Users keep such files, so this one must open in every later version.
const VERSION_1: &str = r#"{"format":"zodstructor-recording","version":1}
{"call":{"type":"User","input":[["system","Be exact."],["user","Ada\n\n[image/png af63bc4c8601b62c]"]],"client":0,"attempt":0},"mode":"prompt","dialect":"generic","outcome":{"error":{"kind":"rate_limit","message":"busy","status":429,"retry_after_ms":5}},"tokens":[0,0,0,0]}
{"call":{"type":"User","input":[["system","Be exact."],["user","Ada\n\n[image/png af63bc4c8601b62c]"]],"client":1,"attempt":0},"mode":"json_schema","dialect":"openai","outcome":{"reply":"{\"name\":\"Ada\",\"age\":360,\"email\":\"ada@example.com\",\"tags\":[\"admin\"]}"},"tokens":[10,5,0,0]}
{"call":{"type":"User","input":[["system","Be exact."],["user","Ada\n\n[image/png af63bc4c8601b62c]"]],"client":1,"attempt":1},"mode":"json_schema","dialect":"openai","outcome":{"reply":"{\"/age\":36}"},"tokens":[10,5,0,0]}
"#;

#[tokio::test]
async fn version_1_opens_as_editors_save_it_and_other_files_are_named_and_kept() {
    let path = scratch("stored.jsonl");
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    for text in [VERSION_1.to_owned(), format!("\u{feff}{}\r\n", VERSION_1.replace('\n', "\r\n"))] {
        fs::write(&path, text).unwrap();
        let input = [Message::system("Be exact."), Message::user("Ada").image("image/png", [1])];
        let (user, report) = User::extract(&Client::replay(&path).unwrap(), input).with_report().await.unwrap();
        assert_eq!((user, report.usage, report.abandoned[0].status()), (ada(), Usage::new(20, 10), Some(429)));
    }
    for (text, cause) in [
        (VERSION_1.replace("\"version\":1", "\"version\":2"), "has version 2"),
        (VERSION_1[..VERSION_1.len() - 9].to_owned(), "is broken in line 4"),
        ("my notes".to_owned(), "is no recording"),
    ] {
        fs::write(&path, text).unwrap();
        assert!(Client::replay(&path).unwrap_err().to_string().contains(cause), "{cause}");
    }
    assert!(Client::new(Mock::default()).record(&path).is_err());
    assert_eq!(fs::read_to_string(&path).unwrap(), "my notes");
}

#[tokio::test]
async fn public_headers_garble_nothing_and_types_and_withheld_inputs_are_told_apart() {
    let (url, secret) = ("https://example.com/a", format!("My key is {KEY}"));
    let server = Server::script([format!("\"{url}\""), "36".into()].map(|reply| Protocol::Chat.text(&reply))).await;
    let provider = OpenAi::new(KEY).base_url(&server.url).header("HTTP-Referer", "https://example.org");
    let path = scratch("apart.jsonl");
    let live = Client::new(provider).record(&path).unwrap();
    assert_eq!(String::extract(&live, &secret).await.unwrap(), url);
    assert_eq!(u8::extract(&live, &secret).await.unwrap(), 36);
    assert!(!fs::read_to_string(&path).unwrap().contains(KEY));

    let replay = Client::replay(&path).unwrap();
    assert_eq!(u8::extract(&replay, &secret).await.unwrap(), 36);
    assert_eq!(String::extract(&replay, &secret).await.unwrap(), url);
}

#[tokio::test]
async fn no_line_holds_the_key_of_another_client() {
    let server = Server::script([Response::json(401, "{}")]).await;
    let path = scratch("keys.jsonl");
    let client = Protocol::Chat.client(&server.url).fallback(Client::new(Mock::new(["36"]))).record(&path).unwrap();
    assert_eq!(u8::extract(&client, format!("My key is {KEY}")).await.unwrap(), 36);
    assert!(!fs::read_to_string(&path).unwrap().contains(KEY));
}
