//! Ollama cuts input that is too long and answers 200. Its native API can tell us when it would.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use reqwest::Url;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::Http;
use crate::call::{Mode, Reply, Request};
use crate::error::{Error, ErrorKind};
use crate::providers::servers::Family;
use crate::sync::lock;
use crate::time::Instant;

/// A token is at least a byte, and Ollama's smallest default context has this many tokens. So
/// shorter input is worth no extra request to a server that may be anything.
const SAFE_BYTES: usize = 2048;
/// More than a chat template adds around one message.
const TEMPLATE_BYTES: usize = 32;

/// A model can be loaded again with another context.
const CONTEXT_LIFETIME: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(super) struct Knowledge(Mutex<Facts>);

#[derive(Default)]
struct Facts {
    is_ollama: Option<bool>,
    contexts: HashMap<String, (u64, Instant)>,
}

#[derive(Deserialize)]
struct Running {
    models: Vec<Loaded>,
}

#[derive(Deserialize)]
struct Loaded {
    name: String,
    context_length: Option<u64>,
}

impl Http {
    fn facts(&self) -> MutexGuard<'_, Facts> {
        lock(&self.ollama.0)
    }

    fn known_context(&self, request: &Request) -> Option<u64> {
        self.facts()
            .contexts
            .get(self.model(request))
            .filter(|(_, seen)| seen.elapsed() < CONTEXT_LIFETIME)
            .map(|(context, _)| *context)
    }

    fn is_ollama(&self) -> Option<bool> {
        let by_name = self.server.map(|server| server.name == "ollama");
        by_name.or((self.home.family == Family::Gemini).then_some(false)).or_else(|| self.facts().is_ollama)
    }

    /// Fails if Ollama would cut the input. Says whether it was asked.
    pub(super) async fn check_context_before(&self, request: &Request) -> Result<bool, Error> {
        if self.is_ollama() == Some(false) {
            return Ok(false);
        }
        let context = self.known_context(request);
        if most_tokens(request) <= context.unwrap_or(SAFE_BYTES as u64) {
            return Ok(false);
        }
        if self.is_ollama().is_none() {
            self.context(request).await;
        }
        if self.is_ollama() != Some(true) {
            return Ok(false);
        }
        self.ask_whether_it_fits(request).await.map(|()| true)
    }

    /// Fails if Ollama has cut the input, or has shifted it out of the context to make room for the reply.
    pub(super) async fn check_context_after(
        &self,
        request: &Request,
        reply: &Reply,
        signed: bool,
        checked: bool,
    ) -> Result<(), Error> {
        if signed {
            self.facts().is_ollama = Some(true);
        }
        if !signed && self.is_ollama() != Some(true) {
            return Ok(());
        }
        let known = self.known_context(request);
        let context = if known.is_some() { known } else { self.context(request).await };
        let result = match context {
            Some(context) if reply.usage.total_tokens() > context => {
                Err(too_long(&format!("it holds {context} tokens")))
            }
            _ if checked || most_tokens(request) <= context.unwrap_or(SAFE_BYTES as u64) => Ok(()),
            _ => self.ask_whether_it_fits(request).await,
        };
        result.map_err(|error| error.with_usage(reply.usage))
    }

    /// The context length of the loaded model. Asking also shows whether the server is Ollama.
    async fn context(&self, request: &Request) -> Option<u64> {
        let running = self.ask_json::<Running>(self.native("ps")?, None, 0).await;
        let mut facts = self.facts();
        let is_settled = running.as_ref().err().is_none_or(|error| error.status().is_some_and(|status| status < 500));
        facts.is_ollama = facts.is_ollama.or(is_settled.then_some(running.is_ok()));

        let model = self.model(request);
        let is_model = |loaded: &Loaded| {
            loaded.name.eq_ignore_ascii_case(model)
                || loaded.name.trim_end_matches(":latest").eq_ignore_ascii_case(model)
        };
        let context = running.ok()?.models.into_iter().find(is_model)?.context_length?;
        facts.contexts.insert(model.to_owned(), (context, Instant::now()));
        Some(context)
    }

    /// Has Ollama read the input for one token. It keeps what it has read, so the real call is that much shorter.
    async fn ask_whether_it_fits(&self, request: &Request) -> Result<(), Error> {
        let Some(url) = self.native("chat") else { return Ok(()) };
        let messages: Vec<_> = request
            .messages
            .iter()
            .map(|message| json!({ "role": message.role.as_str(), "content": message.text() }))
            .collect();
        let body = json!({ "model": self.model(request), "messages": messages, "stream": false, "truncate": false, "shift": false, "options": { "num_predict": 1 } });
        match self.ask_json::<IgnoredAny>(url, Some(body.to_string()), self.transport_retries).await {
            Err(error) if error.kind() == ErrorKind::InputTooLong => Err(too_long("Ollama would cut it")),
            // The call itself will meet any other fault, and name it better.
            _ => Ok(()),
        }
    }

    fn native(&self, endpoint: &str) -> Option<Url> {
        let mut url = self.url(&[]).ok()?;
        url.path_segments_mut().ok()?.pop().extend(["api", endpoint]);
        Some(url)
    }
}

fn most_tokens(request: &Request) -> u64 {
    let tools = if request.route.mode == Mode::ToolCall { request.schema.get().len() } else { 0 };
    let size = |message: &crate::Message| {
        message.text().len() + TEMPLATE_BYTES + if message.has_media() { SAFE_BYTES } else { 0 }
    };
    (request.messages.iter().map(size).sum::<usize>() + tools) as u64
}

fn too_long(detail: &str) -> Error {
    Error::new(
        ErrorKind::InputTooLong,
        format!(
            "the input is too long for the model's context ({detail}); shorten or split it, or raise OLLAMA_CONTEXT_LENGTH"
        ),
    )
}
