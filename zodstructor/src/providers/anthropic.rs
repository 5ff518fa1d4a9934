//! Anthropic's Messages API.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::http::{Decoder, Failure, Http, Node, base64, http_provider, object, system_text, tool_results};
use super::servers::{ANTHROPIC, ANTHROPIC_COMPATIBLE};
use crate::call::{Deltas, Finish, Message, Mode, Part, Reply, Request, Role, Source, Usage};
use crate::error::Error;

/// Anthropic's Messages API.
#[derive(Clone, Debug)]
pub struct Anthropic {
    http: Http,
}

http_provider!(Anthropic, home = &ANTHROPIC, unknown = ANTHROPIC_COMPATIBLE);

/// The API requires a cap. This one leaves room for thinking, and does not call for a stream.
const DEFAULT_MAX_TOKENS: u32 = 16_384;

impl Anthropic {
    async fn send(&self, request: &Request, deltas: Option<&Deltas>) -> Result<Reply, Error> {
        let Request { name, route, schema, .. } = request;
        let is_tool = route.mode == Mode::ToolCall;
        let system = system_text(&request.messages);
        // The mark goes at the end of what is the same for every input: the tools, then the system text.
        let cache = |is_last: bool| is_last.then(|| object! { "type": "ephemeral" });
        let body = object! {
            "model": self.http.model(request),
            "max_tokens": request.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS),
            "tools": is_tool.then(|| vec![object! {
                "name": name, "strict": route.strict.then_some(true), "input_schema": &**schema, "cache_control": cache(system.is_none()),
            }]),
            "tool_choice": is_tool.then(|| object! { "type": "tool", "name": name }),
            "output_config": (route.mode == Mode::JsonSchema).then(|| object! { "format": object! { "type": "json_schema", "schema": &**schema } }),
            "system": system.as_ref().map(|text| vec![object! { "type": "text", "text": text, "cache_control": cache(true) }]),
            "messages": messages(&request.messages),
            "temperature": request.temperature,
            "stream": deltas.map(|_| true),
        };
        self.http.call::<Messages>(self.http.url(&["messages"])?, body, request, deltas).await
    }
}

fn messages<'a>(messages: &'a [Message]) -> Vec<Node<'a>> {
    let mut open_calls = Vec::new();
    let turn = |message| {
        let Message { role, parts, echo, .. }: &Message = message;
        let content: Node<'_> = if let Some(blocks) =
            echo.as_deref().and_then(|echo| serde_json::from_str::<&RawValue>(echo).ok())
        {
            let calls = serde_json::from_str::<Vec<Block>>(blocks.get()).unwrap_or_default();
            open_calls =
                calls.into_iter().filter(|block| block.r#type == "tool_use").filter_map(|block| block.id).collect();
            blocks.into()
        } else if !open_calls.is_empty() {
            let result = |(id, text): (String, Cow<'a, str>)| object! { "type": "tool_result", "tool_use_id": id, "content": text, "is_error": true };
            tool_results(std::mem::take(&mut open_calls), message).map(result).collect::<Vec<_>>().into()
        } else if message.has_media() {
            parts.iter().map(part).collect::<Vec<_>>().into()
        } else {
            message.text().into()
        };
        object! { "role": role.as_str(), "content": content }
    };
    messages.iter().filter(|message| message.role != Role::System).map(turn).collect()
}

fn part(part: &Part) -> Node<'_> {
    match part {
        Part::Text(text) => object! { "type": "text", "text": text },
        Part::Media(media) => object! {
            "type": if media.is_pdf() { "document" } else { "image" },
            "source": match &media.source {
                Source::Bytes(bytes) => object! { "type": "base64", "media_type": &media.media_type, "data": base64(bytes) },
                Source::Url(url) => object! { "type": "url", "url": url },
            },
        },
    }
}

/// A block of content, with what it takes to send it back.
#[derive(Deserialize, Serialize)]
struct Block {
    r#type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    signature: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    input: Option<Box<RawValue>>,
    /// The input, as a stream writes it.
    #[serde(skip)]
    streamed_input: String,
}

impl Block {
    fn arguments(&self) -> Option<&str> {
        let whole = self.input.as_deref().map_or("", RawValue::get);
        (self.r#type == "tool_use").then_some(if self.streamed_input.is_empty() { whole } else { &self.streamed_input })
    }
}

/// A whole message, or one event of a stream.
#[derive(Deserialize)]
struct Event<'a> {
    #[serde(default, borrow)]
    r#type: Cow<'a, str>,
    index: Option<usize>,
    content: Option<Vec<Block>>,
    content_block: Option<Block>,
    delta: Option<Delta>,
    message: Option<Value>,
    stop_reason: Option<String>,
    stop_details: Option<Value>,
    usage: Option<Value>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Delta {
    text: Option<String>,
    partial_json: Option<String>,
    thinking: Option<String>,
    signature: Option<String>,
    stop_reason: Option<String>,
    stop_details: Option<Value>,
}

#[derive(Default)]
struct Messages {
    blocks: Vec<Block>,
    stop_reason: Option<String>,
    stop_details: Option<Value>,
    /// Input, cache reads, cache writes, output and thinking. Later counts replace earlier ones.
    counts: [u64; 5],
    is_done: bool,
}

impl Messages {
    fn count(&mut self, usage: &Value) {
        const PATHS: [&str; 5] = [
            "/input_tokens",
            "/cache_read_input_tokens",
            "/cache_creation_input_tokens",
            "/output_tokens",
            "/output_tokens_details/thinking_tokens",
        ];
        for (count, path) in self.counts.iter_mut().zip(PATHS) {
            *count = usage.pointer(path).and_then(Value::as_u64).unwrap_or(*count);
        }
    }

    fn answer(&self) -> String {
        let arguments: Vec<_> = self.blocks.iter().filter_map(Block::arguments).collect();
        if arguments.is_empty() {
            self.blocks.iter().filter_map(|block| block.text.as_deref()).collect()
        } else {
            arguments.join("\n")
        }
    }

    fn echo(mut self) -> Option<String> {
        // The API refuses an empty text block.
        self.blocks.retain(|block| match block.r#type.as_str() {
            "text" => block.text.as_ref().is_some_and(|text| !text.trim().is_empty()),
            other => matches!(other, "thinking" | "redacted_thinking" | "tool_use"),
        });
        for block in self.blocks.iter_mut().filter(|block| !block.streamed_input.is_empty()) {
            block.input = Some(RawValue::from_string(std::mem::take(&mut block.streamed_input)).ok()?);
        }
        self.blocks.iter().any(|block| block.r#type != "text").then(|| serde_json::to_string(&self.blocks).ok())?
    }
}

impl Decoder for Messages {
    fn absorb(&mut self, json: &str, text: &mut dyn FnMut(&str)) -> Result<(), Failure> {
        let event: Event<'_> = serde_json::from_str(json).map_err(|error| Failure::unreadable(&error, json))?;
        if let Some(error) = &event.error {
            return Err(Failure::within_success(error));
        }
        event.message.iter().map(|message| &message["usage"]).chain(&event.usage).for_each(|usage| self.count(usage));
        if let Some(blocks) = event.content {
            (self.blocks, self.stop_reason, self.stop_details, self.is_done) =
                (blocks, event.stop_reason, event.stop_details, true);
            text(&self.answer());
        }
        if let Some(block) = event.content_block {
            text(block.text.as_deref().unwrap_or_default());
            self.blocks.push(block);
        }
        if let Some(delta) = event.delta {
            let last = self.blocks.len().wrapping_sub(1);
            if let Some(block) = self.blocks.get_mut(event.index.unwrap_or(last).min(last)) {
                delta.text.iter().chain(&delta.partial_json).for_each(|piece| text(piece));
                block.streamed_input.extend(delta.partial_json);
                for (field, piece) in [
                    (&mut block.text, delta.text),
                    (&mut block.thinking, delta.thinking),
                    (&mut block.signature, delta.signature),
                ] {
                    if let Some(piece) = piece {
                        field.get_or_insert_default().push_str(&piece);
                    }
                }
            }
            if delta.stop_reason.is_some() {
                (self.stop_reason, self.stop_details) = (delta.stop_reason, delta.stop_details);
            }
        }
        self.is_done |= event.r#type == "message_stop";
        Ok(())
    }

    fn finish(self, _: bool) -> Option<Reply> {
        let explanation = self.stop_details.as_ref().and_then(|details| details["explanation"].as_str());
        let finish = match self.stop_reason.as_deref() {
            Some("max_tokens" | "model_context_window_exceeded") => Finish::Length,
            Some("refusal") => Finish::Refusal(explanation.unwrap_or("refusal").to_owned()),
            Some(reason @ ("schema_enforcement_failed" | "pause_turn")) => Finish::Faulty(reason.to_owned()),
            _ => Finish::Stop,
        };
        let [input, cached_tokens, written, output_tokens, reasoning_tokens] = self.counts;
        let usage = Usage {
            input_tokens: input.saturating_add(cached_tokens).saturating_add(written),
            output_tokens,
            cached_tokens,
            reasoning_tokens,
        };
        self.is_done.then(|| Reply { text: self.answer(), finish, usage, echo: self.echo().map(Into::into) })
    }

    fn is_done(&self) -> bool {
        self.is_done
    }
}
