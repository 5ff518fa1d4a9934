//! No reply panics, valid JSON reads as serde_json reads it, and a stream agrees with the whole.
#![no_main]

use std::collections::{BTreeMap, BTreeSet};

use futures_util::{FutureExt, StreamExt};
use serde::Deserialize;
use serde_json::Value;
use zodstructor::providers::{Deltas, Reply, Request};
use zodstructor::{Client, Error, Event, IssueKind, Provider, Structured};

#[derive(Debug, PartialEq, Deserialize, Structured)]
struct Record {
    #[max(9)]
    a: Option<u8>,
    #[serde(default)]
    b: Vec<Record>,
    c: Option<Choice>,
    m: Option<BTreeMap<i8, (bool, BTreeSet<String>)>>,
}

#[derive(Debug, PartialEq, Deserialize, Structured)]
#[serde(tag = "t")]
enum Choice {
    X,
    Y(Box<Record>),
    #[serde(untagged)]
    Z(f64),
}

#[derive(Debug, PartialEq, Deserialize, Structured)]
enum Word {
    Yes,
    No,
}

/// Answers with the user's message, a character at a time.
struct Echo;

impl Provider for Echo {
    fn name(&self) -> &str {
        "echo"
    }

    async fn complete(&self, request: &Request) -> Result<Reply, Error> {
        Ok(Reply::new(request.messages[1].text()))
    }

    async fn stream(&self, request: &Request, deltas: &Deltas) -> Result<Reply, Error> {
        self.complete(request).await.inspect(|reply| reply.text.chars().for_each(|c| deltas.push(c)))
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(expected) = serde_json::from_str::<Value>(text) {
        match Value::from_reply(text) {
            Ok(value) => assert_eq!(value, expected),
            // serde_json keeps the last of two values for a key, rounds huge integers, and has reserved keys.
            Err(error) => assert!(error.issues().iter().all(|issue| {
                matches!(issue.kind(), IssueKind::Ambiguous | IssueKind::Key) && issue.message().contains("key")
                    || issue.message().contains("64 bits")
            })),
        }
    }
    drop(Word::from_reply(text));

    let whole = Vec::<Record>::from_reply(text).ok();
    assert!(whole.iter().all(|records| records.validate().is_ok()));
    let client = Client::new(Echo).max_retries(0);
    let last = Vec::<Record>::extract(&client, text).stream().collect::<Vec<_>>().now_or_never().unwrap().pop();
    assert_eq!(if let Some(Ok(Event::Done(records))) = last { Some(records) } else { None }, whole);
    // A re-ask gets the same reply, which takes it through the splicing of parts.
    drop(Record::extract(&client, text).max_retries(1).now_or_never().unwrap());
});
