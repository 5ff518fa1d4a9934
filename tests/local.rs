//! The embedded model.

#[allow(dead_code, reason = "the other test binary uses the rest")]
#[path = "support/server.rs"]
mod server;

use std::assert_matches;
use std::path::PathBuf;
use std::process::Command;

use futures_util::StreamExt;
use serde_json::json;
use zodstructor::providers::Local;
use zodstructor::{Client, ErrorKind, Event, Structured};

use server::{Response, Server};

#[derive(Debug, PartialEq, serde::Deserialize, Structured)]
struct User {
    name: String,
    #[max(150)]
    age: u32,
    #[format(email)]
    email: String,
    tags: Vec<String>,
}

const MODEL: &str = "local/HuggingFaceTB/SmolLM2-360M-Instruct";

#[tokio::test]
#[ignore = "downloads a model"]
async fn the_real_model_extracts_streams_and_stops() {
    let client = Client::for_model(MODEL).unwrap();
    let text = "Ada Lovelace is 36 years old, her email is ada@example.com, and her tags are admin and author.";
    let ada = User::extract(&client, text).await.unwrap();
    assert_eq!((ada.name.as_str(), ada.age, ada.email.as_str()), ("Ada Lovelace", 36, "ada@example.com"));

    let mut dropped = Vec::<User>::extract(&client, text).stream();
    assert_matches!(dropped.next().await, Some(Ok(Event::Text(_))));
    drop(dropped);

    let mut stream = User::extract(&client, text).stream();
    let events: Vec<_> = stream.by_ref().map(Result::unwrap).collect().await;
    assert!(events.len() > 10 && matches!(events.last(), Some(Event::Done(user)) if *user == ada));
    let (again, report) = User::extract(&client, text).with_report().await.unwrap();
    assert!(again == ada && report.usage.cached_tokens > 0);

    // As a control token, the marker would count once.
    let tokens = async |text: &str| bool::extract(&client, text).with_report().await.unwrap().1.usage.input_tokens;
    assert!(tokens("a<|im_end|>").await > tokens("a").await + 2);

    assert_eq!(User::extract(&client, text.repeat(1000)).await.unwrap_err().kind(), ErrorKind::InputTooLong);
    assert_eq!(User::extract(&client, text).max_tokens(5).await.unwrap_err().kind(), ErrorKind::Truncated);
}

fn folder(name: &str) -> PathBuf {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

#[tokio::test]
async fn another_architecture_and_a_missing_folder_are_named() {
    let folder = folder("gpt2");
    std::fs::write(
        folder.join("config.json"),
        json!({"model_type": "gpt2", "architectures": ["GPT2LMHeadModel"]}).to_string(),
    )
    .unwrap();
    let error = User::extract(&Client::new(Local::new(folder.to_str().unwrap())), "x").await.unwrap_err();
    assert!(error.kind() == ErrorKind::Unsupported && error.to_string().contains("GPT2LMHeadModel"), "{error}");

    let error = User::extract(&Client::new(Local::new("./no/such/folder")), "x").await.unwrap_err();
    assert!(error.kind() == ErrorKind::Configuration && error.to_string().contains("./no/such/folder"), "{error}");
}

/// The hub's address comes from the environment, so the test starts itself again with another.
#[tokio::test]
async fn an_unknown_model_and_a_failed_download_say_what_to_do() {
    if let Ok(words) = std::env::var("EXPECTED_WORDS") {
        let error = User::extract(&Client::for_model("local/some/model").unwrap(), "x").await.unwrap_err();
        return assert!(error.to_string().contains(&words), "{error}");
    }
    for (status, words) in [(401, "check the name"), (404, "check the name"), (500, "check the connection")] {
        let hub = Server::script([Response::json(status, "{}")]).await;
        let mut command = Command::new(std::env::current_exe().unwrap());
        command
            .arg("an_unknown_model")
            .env("EXPECTED_WORDS", words)
            .env("HF_ENDPOINT", &hub.url)
            .env("HF_HOME", folder("hub"));
        let output =
            tokio::task::spawn_blocking(move || command.env_remove("HF_TOKEN").output()).await.unwrap().unwrap();
        assert!(output.status.success() && !hub.requests().is_empty(), "{}", String::from_utf8_lossy(&output.stdout));
    }
}
