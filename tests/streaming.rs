//! Streams, partial values and items.

use std::assert_matches;
use std::fmt::Debug;

use futures_util::StreamExt;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use zodstructor::{Client, Error, ErrorKind, Event, Mode, Structured};

use crate::replies::with_type;
use crate::reply_properties::values;
use crate::support::protocols::PROTOCOLS;
use crate::support::protocols::Protocol::Chat;
use crate::support::scripted::Scripted;
use crate::support::server::{End, Response, Server};
use crate::support::types::*;
use crate::support::{parse, shared};

struct Watched<T> {
    text: String,
    /// Each different value of `partial()` after a piece of text.
    partials: Vec<Value>,
    retries: u32,
    result: Result<T, Error>,
}

async fn watch<T: Structured + DeserializeOwned>(client: &Client) -> Watched<T> {
    let mut stream = T::extract(client, "x").stream();
    let (mut text, mut partials, mut retries) = (String::new(), vec![Value::Null], 0);
    let result = loop {
        match stream.next().await.expect("a stream ends with a value or an error") {
            Ok(Event::Text(piece)) => text.push_str(&piece),
            Ok(Event::Done(value)) => break Ok(value),
            Ok(_) => retries += 1,
            Err(error) => break Err(error),
        }
        partials.extend((partials.last() != Some(stream.partial())).then(|| stream.partial().clone()));
    };
    assert!(stream.next().await.is_none());
    Watched { text, partials, retries, result }
}

fn block_on<F: Future>(future: F) -> F::Output {
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(future)
}

/// Whether `part` is `whole` with less of it.
fn is_start(part: &Value, whole: &Value) -> bool {
    match (part, whole) {
        (Value::String(part), Value::String(whole)) => whole.starts_with(part),
        (Value::Array(part), Value::Array(whole)) => {
            part.len() <= whole.len() && part.iter().zip(whole).all(|(part, whole)| is_start(part, whole))
        }
        (Value::Object(part), Value::Object(whole)) => {
            part.iter().all(|(key, part)| whole.get(key).is_some_and(|whole| is_start(part, whole)))
        }
        _ => part == whole,
    }
}

#[tokio::test]
async fn every_protocol_streams_in_every_mode_split_at_every_byte() {
    let reply = ADA.replace("admin", "日本 🦊");
    for protocol in PROTOCOLS {
        for mode in [Mode::Auto, Mode::ToolCall, Mode::Prompt] {
            let server = Server::script([Response {
                chunk: 1,
                ..Response::events(protocol.events(&reply, mode == Mode::ToolCall))
            }])
            .await;
            let watched = watch::<User>(&protocol.maker(&server.url).mode(mode)).await;
            assert_eq!(
                (parse(&watched.text), watched.partials.last().unwrap()),
                (parse(&reply), &parse(&reply)),
                "{protocol:?} {mode:?}"
            );
            assert_eq!(watched.result.unwrap().tags, ["日本 🦊"]);
        }
    }
}

fn equals_the_whole<T: Structured + DeserializeOwned + Debug + PartialEq>(reply: &str) {
    for piece in [1, 3, 40] {
        let watched = block_on(watch::<T>(&Scripted::new(&[reply]).in_pieces_up_to(piece).client().max_retries(0)));
        assert_eq!(watched.result.ok(), T::from_reply(reply).ok(), "{reply}");
    }
}

#[test]
#[ignore = "needs the shared test data"]
fn the_shared_replies_give_the_same_however_they_are_split() {
    for case in shared("replies/cases.jsonl").lines().map(parse) {
        with_type!(case["type"].as_str().unwrap(), equals_the_whole(case["reply"].as_str().unwrap()));
    }
}

#[test]
fn a_partial_value_is_always_a_start_of_the_whole() {
    fn grows<T: Structured + DeserializeOwned + Serialize + Debug + PartialEq>() {
        for value in values::<T>(12) {
            let text = serde_json::to_string_pretty(&value).unwrap();
            let (reply, whole) =
                (format!("<think>{{\"x\": 1}}</think>Here it is:\n```json\n{text}\n```"), parse(&text));
            equals_the_whole::<T>(&reply);
            let partials = block_on(watch::<T>(&Scripted::new(&[&reply]).client())).partials;
            assert!(partials[1..].iter().all(|partial| is_start(partial, &whole)), "{text}: {partials:?}");
            let is_empty = whole == json!([]) || whole == json!({}) || !text.starts_with(['{', '[']);
            assert!(is_empty || partials.last() == Some(&whole), "{text}: {partials:?}");
        }
    }
    for_all_types!(grows);
}

#[tokio::test]
async fn partial_values_are_in_the_users_form_and_never_half_a_token() {
    let reply = r#"{"value": [{"by_name": [{"key": "a", "value": 12.5}], "best": {"0": "\ud83e\udd8a\n", "1": 100}}]}"#;
    let partials = watch::<Vec<Scores>>(&Scripted::new(&[reply]).strict().client()).await.partials;
    let whole = json!([{"by_name": {"a": 12.5}, "best": ["🦊\n", 100]}]);
    assert!(
        partials[1..].iter().all(|partial| is_start(partial, &whole)) && partials.last() == Some(&whole),
        "{partials:?}"
    );

    let reply = r#"See [1] and {this}: {"Title": "Hi", "priority": "Very High", "labels": null, "other": [1], "resolved": false}"#;
    let partials = watch::<Ticket>(&Scripted::new(&[reply]).client()).await.partials;
    let titles = ["", "H", "Hi"].map(|title| json!({"title": title}));
    assert_eq!(partials[1..4], titles);
    assert_eq!(
        partials[4..],
        [
            json!({"title": "Hi", "priority": "very_high"}),
            json!({"title": "Hi", "priority": "very_high", "resolved": false})
        ]
    );

    let partials =
        watch::<Rest>(&Scripted::new(&[r#"{"id": 1, "extra": [{"key": "a", "value": 2}]}"#]).strict().client())
            .await
            .partials;
    assert_eq!(partials.last(), Some(&json!({"id": 1, "a": 2})));
}

#[tokio::test]
async fn typed_partials() {
    #[derive(Debug, Deserialize, Structured)]
    #[structured(partial)]
    #[serde(rename_all = "camelCase")]
    struct Plan<T> {
        plan_name: String,
        steps: Vec<Step>,
        extra: Option<T>,
    }
    #[derive(Debug, Deserialize, Structured)]
    #[structured(partial)]
    struct Step {
        minutes: u32,
        #[structured(partial)]
        action: Action,
    }
    let reply =
        r#"{"planName": "Go", "steps": [{"minutes": 120, "action": {"type": "finish", "answer": "ok"}}], "extra": 1}"#;
    let mut stream = Plan::<u8>::extract(&Scripted::new(&[reply]).client(), "x").stream();
    let mut seen = Vec::new();
    while let Some(event) = stream.next().await {
        event.unwrap();
        let plan = stream.partial_as::<PartialPlan<u8>>();
        assert_eq!(plan.is_none(), stream.partial().is_null());
        seen.extend(plan.and_then(|plan| plan.steps?.pop()).map(|step| (step.minutes, step.action.is_some())));
    }
    seen.dedup();
    assert_eq!(seen, [(None, false), (Some(120), false), (Some(120), true)]);
}

#[tokio::test]
async fn a_retry_starts_afresh_and_a_hopeless_reply_is_hung_up_on() {
    let broken = Chat.events(r#"{"name": "Bob" "age": 3, and so on and on"#, false);
    let server = Server::script([
        Response::events(&broken[..broken.len() - 1]).ending(End::Hang),
        Response::events(Chat.events(ADA, false)),
    ])
    .await;
    let watched = watch::<User>(&Chat.client(&server.url)).await;
    assert_eq!((watched.result.unwrap(), watched.retries), (ada(), 1));
    assert!(watched.partials[1..].contains(&Value::Null) && !watched.text.contains("so on"));
    server.hung_up().await;
}

#[tokio::test]
async fn dropping_a_stream_cancels_the_request() {
    let server = Server::script([Response::events(&Chat.events(ADA, false)[..3]).ending(End::Hang)]).await;
    let mut stream = User::extract(&Chat.client(&server.url), "Ada").stream();
    assert_matches!(stream.next().await, Some(Ok(Event::Text(_))));
    drop(stream);
    server.hung_up().await;
}

#[tokio::test]
async fn a_provider_without_streaming_gives_one_piece() {
    let server = Server::script([Chat.text(ADA)]).await;
    assert_eq!(watch::<User>(&Chat.client(&server.url)).await.partials, [Value::Null, parse(ADA)]);
}

async fn items(replies: &[&str]) -> Vec<Result<(i8, i8), ErrorKind>> {
    let items = Point::extract_each(&Scripted::new(replies).in_pieces_up_to(9).client(), "x").max_retries(2);
    items.map(|item| item.map(|point| (point.x, point.y)).map_err(|error| error.kind())).collect().await
}

#[tokio::test]
async fn items_come_as_they_close() {
    let events = Chat.events(&format!(r#"{{"value": [{ADA}, {{"name":"#), false);
    let server = Server::script([Response::events(&events[..events.len() - 1]).ending(End::Hang)]).await;
    assert_eq!(User::extract_each(&Chat.client(&server.url), "x").next().await.unwrap().unwrap(), ada());
}

#[tokio::test]
async fn no_item_is_dropped_or_yielded_twice() {
    let (one, two, bad) = (r#"{"x": 1, "y": 1}"#, r#"{"x": 2, "y": 2}"#, r#"{"x": 3, "y": 300}"#);
    let first = format!("[{one}, {bad}, {two}, {one}]");
    let all = [Ok((1, 1)), Ok((2, 2)), Ok((1, 1)), Ok((3, 3))];
    assert_eq!(items(&[&first, r#"{"/1/y": 3}"#]).await, all);
    assert_eq!(items(&[&first, &first.replace("300", "3")]).await, all);
    let reordered = r#"[{"x": 3, "y": 3}, {"x": 1, "y": 9}]"#;
    assert_eq!(items(&[&format!("[{one}, {bad}]"), reordered]).await, [Ok((1, 1)), Err(ErrorKind::Invalid)]);
    assert_eq!(
        items(&[&format!(r#"{{"excluded": [{two}], "points": [{one}]}}"#), &format!("[{one}]")]).await,
        [Ok((1, 1))]
    );
    assert_eq!(items(&[&first]).await, [Ok((1, 1)), Ok((2, 2)), Ok((1, 1)), Err(ErrorKind::Invalid)]);

    for reply in [
        format!("{one}\n{two}"),
        format!("[{one}, {two}]\n[{one}, {two}]"),
        format!("Draft: [{two}]</think>[{one}, {two}]"),
    ] {
        assert_eq!(items(&[&reply]).await, [Ok((1, 1)), Ok((2, 2))], "{reply}");
    }
    assert_eq!(items(&[&format!("[{one}, {{\"x\""), &format!("[{one}, {two}]")]).await, [Ok((1, 1)), Ok((2, 2))]);
    assert_eq!(
        items(&[&format!("[{one}, {{\"x\""), &format!("[{two}, {two}]")]).await,
        [Ok((1, 1)), Err(ErrorKind::Invalid)]
    );
    assert_eq!(items(&["[]"]).await, []);
}

#[tokio::test]
async fn an_item_that_is_reworded_in_its_place_is_not_yielded_again() {
    let bob = ADA.replace("Ada", "Bob").replace("ada@", "bob@");
    let replies =
        [format!("[{ADA}, {}]", bob.replace("36", "200")), format!("[{}, {bob}]", ADA.replace("Ada", "Ada L."))];
    let users = User::extract_each(&Scripted::new(&[&replies[0], &replies[1]]).client(), "x");
    assert_eq!(users.map(|user| user.unwrap().name).collect::<Vec<_>>().await, ["Ada", "Bob"]);
}
