//! A real llama-server and a real Ollama, as `.ci/servers` starts them.
//!
//! Their model is tiny and gets facts wrong, so these tests look at protocol and validity.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::time::Duration;

use futures_util::StreamExt;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use zodstructor::{Client, ErrorKind, Event, Structured};

use crate::support::protocols::{PROTOCOLS, Protocol};
use crate::support::types::{Priority, User};

const CONTACT: &str = "Ada Lovelace is 36 years old, her email is ada@example.com, and her tags are admin and author.";

#[derive(Debug, Deserialize, Structured)]
struct Trip {
    traveller: Traveller,
    priority: Priority,
}

#[derive(Debug, Deserialize, Structured)]
struct Traveller {
    name: String,
    age: u32,
}

#[derive(Debug, Deserialize, Structured)]
struct Marks {
    marks: BTreeMap<String, u32>,
}

#[derive(Debug, Deserialize, Structured)]
struct Employee {
    name: String,
    manager: Option<Box<Employee>>,
}

/// Either check would crash Ollama, or turn llama-server's grammar off, if it were sent.
#[derive(Debug, Deserialize, Structured)]
struct Order {
    #[pattern(r"^(?:BK|CD)-\d{4}$")]
    #[max(5000)]
    order_id: String,
}

fn clients() -> Vec<(&'static str, Protocol, Client)> {
    let client = |server, protocol: Protocol| {
        let url =
            std::env::var(server).unwrap_or_else(|_| panic!("{server} is not set; run the tests under .ci/servers"));
        (
            server,
            protocol,
            protocol.client(&url).model("smol").temperature(0.0).max_tokens(120).timeout(Duration::from_secs(240)),
        )
    };
    ["TEST_LLAMA_SERVER", "TEST_OLLAMA"]
        .into_iter()
        .flat_map(|server| PROTOCOLS[..3].iter().map(move |protocol| client(server, *protocol)))
        .collect()
}

/// Where the server enforces the schema, there must be a value. Elsewhere the model is on its own,
/// and may fail, but only by what it writes.
async fn extracts<T: Structured + DeserializeOwned + Debug>(client: &Client, is_enforced: bool, text: &str) -> bool {
    let result = T::extract(client, text).max_retries(if is_enforced { 3 } else { 1 }).await;
    println!("  {:?}", result.as_ref().map_err(|error| error.to_string()));
    match &result {
        Ok(value) => value.validate().unwrap(),
        Err(error) => assert!(
            !is_enforced
                && matches!(error.kind(), ErrorKind::Invalid | ErrorKind::Truncated)
                && error.usage().output_tokens > 0,
            "{error}"
        ),
    }
    result.is_ok()
}

#[tokio::test]
#[ignore = "needs real servers"]
async fn every_kind_of_type_through_every_protocol() {
    for (server, protocol, client) in clients() {
        println!("{server} {protocol:?}");
        let is_enforced = protocol == Protocol::Chat || (server, protocol) == ("TEST_OLLAMA", Protocol::Responses);
        let valid = [
            extracts::<User>(&client, is_enforced, CONTACT).await,
            extracts::<Trip>(&client, is_enforced, "The traveller Ada is 36. The priority is high.").await,
            extracts::<Employee>(
                &client,
                is_enforced,
                "The employee is Ada. Her manager is Ben, whose manager is null.",
            )
            .await,
            extracts::<Marks>(&client, is_enforced, "Ada has the mark 9. Ben has the mark 7.").await,
            extracts::<Order>(&client, is_enforced, "The order id is BK-7720.").await,
        ];
        assert!(valid.contains(&true), "{server} {protocol:?}");
    }
}

#[tokio::test]
#[ignore = "needs real servers"]
async fn streams_truncation_and_long_input() {
    for (server, protocol, client) in clients() {
        let mut stream = Traveller::extract(&client, "Ada is 36.").max_retries(0).stream();
        let (mut pieces, mut last) = (Vec::new(), None);
        while let Some(event) = stream.next().await {
            match event {
                Ok(Event::Text(piece)) => pieces.push(piece),
                other => last = Some(other),
            }
        }
        let report = last.unwrap().map_or_else(|error| error.report().clone(), |_| stream.report().clone());
        assert!(
            pieces.len() > 3 && pieces.concat() == report.attempts[0].reply && report.usage.output_tokens > 0,
            "{server} {protocol:?}: {pieces:?} {report:?}"
        );

        let cut = User::extract(&client, CONTACT).max_tokens(16).await.unwrap_err();
        assert_eq!(
            (cut.kind(), cut.report().attempts.len()),
            (ErrorKind::Truncated, 1),
            "{server} {protocol:?}: {cut}"
        );
        let long = User::extract(&client, CONTACT.repeat(400)).await.unwrap_err();
        assert_eq!(long.kind(), ErrorKind::InputTooLong, "{server} {protocol:?}: {long}");
        assert!(client.models().await.unwrap().iter().any(|model| model.starts_with("smol")));
    }
}
