//! What `edge.test.mjs` calls.
#![cfg(target_family = "wasm")]

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use futures_util::StreamExt;
use wasm_bindgen::prelude::*;
use zodstructor::providers::{Anthropic, OpenAi};
use zodstructor::{Client, Error, Event, Structured};

#[derive(serde::Deserialize, Structured)]
struct User {
    name: String,
    #[max(150)]
    age: u32,
}

fn client(url: &str) -> Client {
    Client::new(OpenAi::new("secret-key").base_url(url))
}

fn thrown(error: Error) -> JsError {
    JsError::new(&format!("{:?}: {error}", error.kind()))
}

/// Extracts a user, with a callback that is not `Send`.
#[wasm_bindgen]
pub async fn extract(url: String) -> Result<String, JsError> {
    let reasks = Rc::new(Cell::new(0));
    let counter = Rc::clone(&reasks);
    let extraction = User::extract(&client(&url), "Zoë, 36").timeout(Duration::MAX);
    let User { name, age } = extraction.on_retry(move |number, _| counter.set(number)).await.map_err(thrown)?;
    Ok(format!("{name} {age} after {} re-asks", reasks.get()))
}

/// Returns the name as it stood after each piece.
#[wasm_bindgen]
pub async fn stream(url: String) -> Result<Vec<String>, JsError> {
    let (mut stream, mut names) = (User::extract(&client(&url), "Zoë, 36").stream(), Vec::new());
    while let Some(event) = stream.next().await {
        if let Event::Text(_) = event.map_err(thrown)? {
            names.extend(stream.partial()["name"].as_str().map(str::to_owned));
        }
    }
    Ok(names)
}

/// Returns how many inputs gave a value.
#[wasm_bindgen]
pub async fn many(url: String, inputs: usize) -> usize {
    let mut batch = User::extract_many(&client(&url), vec!["Zoë, 36"; inputs]);
    batch.by_ref().count().await;
    batch.totals().succeeded
}

/// Asks by a protocol whose key is in a header that `fetch` would keep across a redirect.
#[wasm_bindgen]
pub async fn impatient(url: String, call_timeout_ms: u32) -> Result<(), JsError> {
    let provider = Anthropic::new("secret-key").base_url(url).transport_retries(0);
    let client = Client::new(provider.call_timeout(Duration::from_millis(call_timeout_ms.into())));
    User::extract(&client, "Zoë, 36").await.map(drop).map_err(thrown)
}
