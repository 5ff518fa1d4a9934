//! The one HTTP layer under all wire protocols.

mod body;
mod builder;
mod failure;
mod models;
#[cfg_attr(not(target_family = "wasm"), path = "native.rs")]
#[cfg_attr(target_family = "wasm", path = "fetch.rs")]
mod net;
mod ollama;
mod redact;
mod sse;
mod transport;

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

#[cfg(feature = "openai")]
pub(super) use body::data_url;
pub(super) use body::{Node, object, tool_results};
#[cfg(any(feature = "anthropic", feature = "gemini"))]
pub(super) use body::{base64, system_text};
pub(super) use builder::http_provider;
pub(super) use failure::Failure;
use reqwest::Url;
use reqwest::header::HeaderMap;
use serde_json::Value;

use super::servers::Server;
use super::{Capabilities, Deltas, Reply, Request, Route};
use crate::call::Role;
use crate::error::{Error, ErrorKind};

/// Builds a reply from a response body, or from the events of a stream.
pub(super) trait Decoder: Default {
    /// Takes a whole body or one event, and calls `text` with each new piece of the answer.
    fn absorb(&mut self, json: &str, text: &mut dyn FnMut(&str)) -> Result<(), Failure>;
    /// The reply, or `None` if its end has not come.
    fn finish(self, streamed: bool) -> Option<Reply>;
    /// Whether nothing more will come.
    fn is_done(&self) -> bool;
    /// What the response shows the server to be.
    fn signature(&self) -> Option<Signature> {
        None
    }
}

/// A server that gives itself away in its responses.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(feature = "openai"), allow(dead_code))]
pub(super) enum Signature {
    Ollama,
    LlamaServer,
}

/// A server, and how to talk to it.
#[derive(Clone)]
pub(super) struct Http {
    /// The maker of the protocol.
    home: &'static Server,
    /// What is known to be at the URL.
    pub server: Option<&'static Server>,
    base_url: Result<Url, String>,
    key: String,
    headers: Vec<(String, String)>,
    /// Those of every request, made at the first.
    sent_headers: OnceLock<Result<HeaderMap, Error>>,
    pub extra_body: Vec<(String, Value)>,
    pub connector: net::Connector,
    pub transport_retries: u32,
    pub call_timeout: Duration,
    pub stall_timeout: Duration,
    /// Whether a response has had a [`Signature`].
    is_recognised: Arc<AtomicBool>,
    ollama: Arc<ollama::Knowledge>,
}

impl Http {
    pub fn new(home: &'static Server, key: &str) -> Self {
        let mut http = Self {
            home,
            server: None,
            base_url: Err(String::new()),
            // A key read from a file often ends in a line break.
            key: key.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}').to_owned(),
            headers: Vec::new(),
            sent_headers: OnceLock::new(),
            extra_body: Vec::new(),
            connector: net::Connector::default(),
            transport_retries: 2,
            call_timeout: Duration::from_secs(600),
            stall_timeout: Duration::from_secs(120),
            is_recognised: Arc::default(),
            ollama: Arc::default(),
        };
        http.set_base_url(home.base_url);
        http
    }

    pub fn set_base_url(&mut self, url: &str) {
        self.base_url = match Url::parse(url.trim()) {
            Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
            _ => Err("the base URL is not valid; write it like `http://localhost:8080/v1`".to_owned()),
        };
        let host = self.base_url.as_ref().ok().and_then(Url::host_str);
        self.server = host.and_then(Server::at_host).filter(|server| server.family == self.home.family);
        (self.is_recognised, self.ollama, self.sent_headers) = Default::default();
    }

    pub fn add_header(&mut self, name: String, value: String) {
        self.headers.push((name, value));
        self.sent_headers.take();
    }

    pub fn trust(&mut self) {
        self.server = self.server.or(Some(self.home));
    }

    pub fn name(&self) -> &'static str {
        self.server.unwrap_or(self.home).name
    }

    pub fn capabilities(&self, unknown: &[Route]) -> Capabilities {
        match self.server {
            Some(server) => Capabilities::new(server.routes.iter().copied()),
            None => Capabilities::new(unknown.iter().map(|route| Route { shows_schema: false, ..*route })),
        }
    }

    /// Whether it runs open models for its user, by its name or by its responses.
    #[cfg(feature = "openai")]
    pub fn is_local(&self) -> bool {
        self.server.map_or_else(|| self.is_recognised.load(Ordering::Relaxed), Server::is_local)
    }

    /// A server with one model, such as llama-server, takes any name for it.
    pub fn model<'r>(&self, request: &'r Request) -> &'r str {
        request.model.as_deref().or(self.server.and_then(|server| server.default_model)).unwrap_or("default")
    }

    /// The base URL with these segments added, each escaped.
    pub fn url(&self, segments: &[&str]) -> Result<Url, Error> {
        let mut url = self.base_url.clone().map_err(Error::misconfigured)?;
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(segments);
        }
        Ok(url)
    }

    pub async fn call<D: Decoder>(
        &self,
        url: Url,
        mut body: Node<'_>,
        request: &Request,
        deltas: Option<&Deltas>,
    ) -> Result<Reply, Error> {
        if request.messages.iter().any(|message| message.role != Role::User && message.has_media()) {
            return Err(Error::new(ErrorKind::Unsupported, "an image or a PDF must be in a message of the user"));
        }
        self.extra_body.iter().for_each(|(key, value)| body.merge(key, value));
        let body = serde_json::to_string(&body).map_err(Error::misconfigured)?;
        let checked = self.check_context_before(request).await?;
        let (reply, signature) = self.exchange::<D>(url, body, request, deltas).await?;
        if signature.is_some() {
            self.is_recognised.store(true, Ordering::Relaxed);
        }
        self.check_context_after(request, &reply, signature == Some(Signature::Ollama), checked).await?;
        Ok(reply)
    }

    /// The base URL without its password and query, which may hold keys.
    fn address(&self) -> String {
        self.base_url
            .as_ref()
            .map(|url| format!("{}{}", url.origin().ascii_serialization(), url.path()))
            .unwrap_or_default()
    }
}

impl fmt::Debug for Http {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut address = self.address();
        self.redact(&mut address);
        address.fmt(f)
    }
}
