//! Recorded responses of real providers, whole and split at every byte.

use futures_util::StreamExt;
use serde_json::{Value, json};
use zodstructor::{ErrorKind, Event, Mode, Structured};

use crate::support::protocols::Protocol;
use crate::support::server::{Response, Server};
use crate::support::{parse, shared_path};

async fn replay(name: &str, recording: &Value, chunk: usize) {
    let protocol = match recording["api"].as_str().unwrap() {
        "chat" => Protocol::Chat,
        "responses" => Protocol::Responses,
        "messages" => Protocol::Messages,
        _ => Protocol::Gemini,
    };
    let headers = vec![("content-type", recording["content_type"].as_str().unwrap().to_owned())];
    let status = recording["status"].as_u64().unwrap().try_into().unwrap();
    let server =
        Server::script([Response { headers, chunk, ..Response::json(status, recording["body"].as_str().unwrap()) }])
            .await;
    let extraction = Value::extract(&protocol.build(&server.url, true, 0), "x").mode(Mode::Prompt).max_retries(0);

    let mut streamed = String::new();
    let outcome = if recording["stream"] == true {
        let (mut stream, mut failure) = (extraction.stream(), None);
        while let Some(event) = stream.next().await {
            match event {
                Ok(Event::Text(piece)) => streamed.push_str(&piece),
                Ok(_) => {}
                Err(error) => failure = Some(error),
            }
        }
        failure.map_or_else(|| Ok(stream.report().clone()), Err)
    } else {
        extraction.with_report().await.map(|(_, report)| report)
    };

    let expect = &recording["expect"];
    let kind = outcome.as_ref().err().map(zodstructor::Error::kind).filter(|kind| *kind != ErrorKind::Invalid);
    let expected_kind = match expect["error"].as_str().or(expect["finish"].as_str()).unwrap() {
        "auth" => Some(ErrorKind::Authentication),
        "quota" => Some(ErrorKind::OutOfCredit),
        "rate_limit" => Some(ErrorKind::RateLimit),
        "context_length" => Some(ErrorKind::InputTooLong),
        "unsupported_parameter" | "mode_rejected" | "schema_rejected" => Some(ErrorKind::Unsupported),
        "length" => Some(ErrorKind::Truncated),
        "refusal" => Some(ErrorKind::Refused),
        _ => None,
    };
    assert_eq!(kind, expected_kind, "{name}: {outcome:?}");
    if let Some(error) = expect["error"].as_str() {
        let message = outcome.unwrap_err().to_string();
        return assert_eq!(message.contains("mode or schema"), error.ends_with("_rejected"), "{name}: {message}");
    }
    if let Some(refusal) = expect["refusal"].as_str() {
        assert!(outcome.as_ref().unwrap_err().to_string().contains(refusal), "{name}");
    }

    let attempt = outcome.unwrap_or_else(|error| error.report().clone()).attempts.remove(0);
    match expect.get("tool_arguments").unwrap_or(&expect["text"]) {
        Value::String(text) => assert_eq!(attempt.reply, *text, "{name}"),
        arguments => assert_eq!(parse(&attempt.reply), *arguments, "{name}"),
    }
    assert!(recording["stream"] != true || streamed.ends_with(&attempt.reply), "{name}: {streamed}");
    let usage = attempt.usage;
    for (key, tokens) in [
        ("input", usage.input_tokens),
        ("output", usage.output_tokens),
        ("cached", usage.cached_tokens),
        ("reasoning", usage.reasoning_tokens),
    ] {
        assert_eq!(&json!(tokens), expect.get(format!("{key}_tokens")).unwrap_or(&json!(0)), "{name}: {key}");
    }
}

#[tokio::test]
#[ignore = "needs the shared test data"]
async fn every_recording_gives_what_it_should() {
    let files = std::fs::read_dir(shared_path("recordings")).unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> = files.filter(|path| path.extension().is_some_and(|extension| extension == "json")).collect();
    assert_eq!(files.len(), 60);
    for path in files {
        for chunk in [0, 1] {
            replay(&path.display().to_string(), &parse(&std::fs::read_to_string(&path).unwrap()), chunk).await;
        }
    }
}
