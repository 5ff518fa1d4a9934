//! OpenAI's Chat Completions, which most other servers speak too.

mod decode;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::Value;

use self::decode::Chat;
use super::http::{Http, Node, data_url, http_provider, object, tool_results};
use super::servers::{COMPATIBLE, OPENAI};
use crate::call::{Deltas, Message, Mode, Part, Reply, Request};
use crate::error::Error;

/// OpenAI's Chat Completions API, Azure, and every compatible server.
#[derive(Clone, Debug)]
pub struct OpenAi {
    http: Http,
    /// Set once the server has refused `max_tokens`.
    wants_completion_tokens: Arc<AtomicBool>,
}

http_provider!(OpenAi, home = &OPENAI, unknown = COMPATIBLE, wants_completion_tokens);

impl OpenAi {
    async fn send(&self, request: &Request, deltas: Option<&Deltas>) -> Result<Reply, Error> {
        loop {
            // Ollama ignores the newer name of the cap, and OpenAI's reasoning models refuse the older.
            let is_newer = self.wants_completion_tokens.load(Ordering::Relaxed)
                || self.http.server.is_some_and(|server| server.is_openai());
            let body =
                self.body(request, if is_newer { "max_completion_tokens" } else { "max_tokens" }, deltas.is_some());
            match self.http.call::<Chat>(self.http.url(&["chat", "completions"])?, body, request, deltas).await {
                Err(error)
                    if !is_newer
                        && request.max_tokens.is_some()
                        && error.to_string().contains("max_completion_tokens") =>
                {
                    self.wants_completion_tokens.store(true, Ordering::Relaxed);
                }
                result => return result,
            }
        }
    }

    fn body<'r>(&'r self, request: &'r Request, cap: &'static str, stream: bool) -> Node<'r> {
        let (Request { name, route, schema, .. }, server) = (request, self.http.name());
        let is_tool = route.mode == Mode::ToolCall;
        let strict = route.strict.then_some(true);
        object! {
            "model": self.http.model(request),
            "messages": messages(&request.messages, server),
            "response_format": match route.mode {
                Mode::JsonSchema => object! { "type": "json_schema", "json_schema": object! { "name": name, "strict": strict, "schema": &**schema } },
                Mode::JsonObject => object! { "type": "json_object" },
                _ => Node::Absent,
            },
            "tools": is_tool.then(|| vec![object! { "type": "function", "function": object! { "name": name, "strict": strict, "parameters": &**schema } }]),
            "tool_choice": is_tool.then(|| match server {
                "llamacpp" | "lmstudio" => "required".into(),
                _ => object! { "type": "function", "function": object! { "name": name } },
            }),
            "thinking": (is_tool && server == "deepseek").then(|| object! { "type": "disabled" }),
            // Without this, OpenRouter may pick a host that ignores the schema.
            "provider": (server == "openrouter" && route.mode != Mode::Prompt).then(|| object! { "require_parameters": true }),
            // These servers would sample at 0.8 or 1, which costs right answers. Hosted models may refuse the setting.
            "temperature": request.temperature.or(self.http.is_local().then_some(0.0)),
            cap: request.max_tokens,
            "stream": stream.then_some(true),
            "stream_options": (stream && server != "mistral").then(|| object! { "include_usage": true }),
        }
    }
}

fn messages<'m>(messages: &'m [Message], server: &str) -> Vec<Node<'m>> {
    let mut nodes = Vec::with_capacity(messages.len());
    let mut open_calls = Vec::new();
    for message in messages {
        if let Some(turn) = message.echo.as_deref().and_then(|echo| serde_json::from_str::<Value>(echo).ok()) {
            open_calls = turn["tool_calls"].as_array().into_iter().flatten().map(|call| call["id"].clone()).collect();
            nodes.push(turn.into());
        } else if open_calls.is_empty() {
            let content: Node<'_> = if message.has_media() {
                message.parts.iter().map(|each| part(each, server)).collect::<Vec<_>>().into()
            } else {
                message.text().into()
            };
            nodes.push(object! { "role": message.role.as_str(), "content": content });
        } else {
            let results = tool_results(std::mem::take(&mut open_calls), message);
            nodes.extend(results.map(|(id, text)| object! { "role": "tool", "tool_call_id": id, "content": text }));
        }
    }
    nodes
}

fn part<'p>(part: &'p Part, server: &str) -> Node<'p> {
    match part {
        Part::Text(text) => object! { "type": "text", "text": text },
        Part::Media(pdf) if pdf.is_pdf() && server == "mistral" => {
            object! { "type": "document_url", "document_url": data_url(pdf) }
        }
        Part::Media(pdf) if pdf.is_pdf() => {
            object! { "type": "file", "file": object! { "filename": "document.pdf", "file_data": data_url(pdf) } }
        }
        Part::Media(image) => object! { "type": "image_url", "image_url": object! { "url": data_url(image) } },
    }
}
