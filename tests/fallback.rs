//! Clients that are tried in turn.

use std::assert_matches;
use std::time::Duration;

use futures_util::StreamExt;
use zodstructor::providers::{Finish, Mock, Reply};
use zodstructor::{Client, Error, ErrorKind, Event, Structured, Usage};

use crate::support::protocols::{KEY, Protocol};
use crate::support::server::{End, Response, Server};
use crate::support::types::{ADA, User, ada};

fn costing(text: &str) -> Reply {
    Reply::new(text).usage(Usage::new(10, 5))
}

#[tokio::test]
async fn faults_and_spent_retries_lead_on_with_one_report() {
    let down = Server::script([Response::json(401, format!(r#"{{"error":"bad {KEY}"}}"#))]).await;
    let (weak, strong) = (Mock::new([costing("{}"), costing("{}")]), Mock::new([costing(ADA)]));
    let client = (Protocol::Chat.client(&down.url)).fallback(
        Client::new(weak.clone()).model("weak").max_retries(1).fallback(Client::new(strong.clone()).model("strong")),
    );
    let (retries, seen) = std::sync::mpsc::channel();
    let extraction = User::extract(&client, "Ada")
        .model("first")
        .max_tokens(99)
        .on_retry(move |number, _| retries.send(number).unwrap());
    let (user, report) = extraction.with_report().await.unwrap();

    assert_eq!((user, report.usage, Vec::from_iter(seen)), (ada(), Usage::new(30, 15), vec![1, 2, 3]));
    assert_eq!(Vec::from_iter(report.attempts.iter().map(|attempt| attempt.client)), [1, 1, 2]);
    assert_eq!(
        Vec::from_iter(report.abandoned.iter().map(Error::kind)),
        [ErrorKind::Authentication, ErrorKind::Invalid]
    );
    assert!(report.abandoned[1].to_string().starts_with("mock/weak: ") && !format!("{report:?}").contains(KEY));
    let fresh = &strong.requests()[0];
    assert_eq!((fresh.model.as_deref(), fresh.max_tokens), (Some("strong"), Some(99)));
    assert_eq!(fresh.messages, weak.requests()[0].messages);
}

#[tokio::test]
async fn the_last_error_names_those_before_it() {
    let failing = |kind, text| Client::new(Mock::default().then_fail(Error::new(kind, text))).model(text);
    let client = failing(ErrorKind::Transport, "a").fallback(failing(ErrorKind::InputTooLong, "b"));
    let error = User::extract(&client, "Ada").await.unwrap_err();
    assert_eq!((error.kind(), &*error.to_string()), (ErrorKind::InputTooLong, "mock/b: b\nbefore that, mock/a: a"));
}

#[tokio::test]
async fn a_refusal_the_timeout_and_the_budget_end_the_whole_list() {
    let spare = Mock::new([ADA]);
    let kind = async |first: Client| {
        User::extract(&first.fallback(Client::new(spare.clone())), "Ada").await.unwrap_err().kind()
    };
    let silent = Server::script([Response::default().ending(End::Silence)]).await;

    assert_eq!(
        kind(Client::new(Mock::new([Reply::new("").finish(Finish::Refusal("no".into()))]))).await,
        ErrorKind::Refused
    );
    assert_eq!(kind(Protocol::Chat.client(&silent.url).timeout(Duration::from_millis(30))).await, ErrorKind::Timeout);
    assert_eq!(
        kind(Client::new(Mock::new([costing("{}")])).max_retries(0).token_budget(15)).await,
        ErrorKind::OverLimit
    );
    assert!(spare.requests().is_empty());
}

#[tokio::test]
async fn a_stream_that_is_cut_starts_afresh_on_the_next_client() {
    let mut events = Protocol::Chat.events(&ADA.replace("Ada", "Eve"), false);
    events.truncate(events.len() / 2);
    let server = Server::script([Response::events(events).ending(End::Cut)]).await;
    let client = Protocol::Chat.client(&server.url).fallback(Client::new(Mock::new([ADA])));
    let (mut stream, mut texts) = (User::extract(&client, "Ada").stream(), vec![String::new()]);
    while let Some(event) = stream.next().await {
        match event.unwrap() {
            Event::Text(text) => texts.last_mut().unwrap().push_str(&text),
            Event::Done(user) => assert_eq!((user, &stream.partial()["name"]), (ada(), &"Ada".into())),
            _ => texts.push(String::new()),
        }
    }
    assert_matches!(&texts[..], [cut, whole] if cut.contains("Eve") && whole == ADA);
}
