//! OpenAI's Responses API.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Value;

use super::http::{Decoder, Failure, Http, Node, data_url, http_provider, object, tool_results};
use super::servers::{COMPATIBLE, OPENAI};
use crate::call::{Deltas, Finish, Media, Message, Mode, Part, Reply, Request, Source, Usage};
use crate::error::{Error, ErrorKind};

/// OpenAI's Responses API. Nothing is stored at the provider.
#[derive(Clone, Debug)]
pub struct OpenAiResponses {
    http: Http,
}

http_provider!(OpenAiResponses, home = &OPENAI, unknown = COMPATIBLE);

/// The API refuses a lower cap.
const MIN_OUTPUT_TOKENS: u32 = 16;

impl OpenAiResponses {
    async fn send(&self, request: &Request, deltas: Option<&Deltas>) -> Result<Reply, Error> {
        let Request { name, route, schema, .. } = request;
        let is_tool = route.mode == Mode::ToolCall;
        let cap = request.max_tokens.map(|cap| cap.max(MIN_OUTPUT_TOKENS));
        let body = object! {
            "model": self.http.model(request),
            // System messages stay in the input: JSON mode does not look for "JSON" in `instructions`.
            "input": input(&request.messages),
            "text": match route.mode {
                Mode::JsonSchema => object! { "format": object! { "type": "json_schema", "name": name, "strict": route.strict, "schema": &**schema } },
                Mode::JsonObject => object! { "format": object! { "type": "json_object" } },
                _ => Node::Absent,
            },
            "tools": is_tool.then(|| vec![object! { "type": "function", "name": name, "strict": route.strict, "parameters": &**schema }]),
            "tool_choice": is_tool.then(|| object! { "type": "function", "name": name }),
            "temperature": request.temperature,
            "max_output_tokens": cap,
            "store": false,
            "stream": deltas.map(|_| true),
        };
        let mut reply = self.http.call::<Responses>(self.http.url(&["responses"])?, body, request, deltas).await?;
        // llama-server and Ollama call cut output completed.
        let is_at_cap = cap.is_some_and(|cap| reply.usage.output_tokens >= cap.into());
        if is_at_cap && reply.finish == Finish::Stop && !self.http.server.is_some_and(|server| server.is_openai()) {
            reply.finish = Finish::Length;
        }
        Ok(reply)
    }
}

fn input(messages: &[Message]) -> Vec<Node<'_>> {
    let mut nodes = Vec::with_capacity(messages.len());
    let mut open_calls = Vec::new();
    for message in messages {
        if let Some(items) = message.echo.as_deref().and_then(|echo| serde_json::from_str::<Vec<Value>>(echo).ok()) {
            open_calls = items.iter().filter_map(|item| item.get("call_id").cloned()).collect();
            nodes.extend(items.into_iter().map(Node::from));
        } else if open_calls.is_empty() {
            let has_parts = message.has_media();
            let content: Node<'_> = if has_parts {
                message.parts.iter().map(part).collect::<Vec<_>>().into()
            } else {
                message.text().into()
            };
            nodes.push(object! { "type": "message", "role": message.role.as_str(), "content": content });
        } else {
            let results = tool_results(std::mem::take(&mut open_calls), message);
            nodes.extend(
                results.map(|(id, text)| object! { "type": "function_call_output", "call_id": id, "output": text }),
            );
        }
    }
    nodes
}

fn part(part: &Part) -> Node<'_> {
    match part {
        Part::Text(text) => object! { "type": "input_text", "text": text },
        Part::Media(pdf @ Media { source: Source::Url(url), .. }) if pdf.is_pdf() => {
            object! { "type": "input_file", "file_url": url }
        }
        Part::Media(pdf) if pdf.is_pdf() => {
            object! { "type": "input_file", "filename": "document.pdf", "file_data": data_url(pdf) }
        }
        Part::Media(image) => object! { "type": "input_image", "image_url": data_url(image), "detail": "auto" },
    }
}

/// One event of a stream. A whole response has no `type`.
#[derive(Deserialize)]
struct Event<'a> {
    #[serde(default, borrow)]
    r#type: Cow<'a, str>,
    delta: Option<Value>,
    output_index: Option<u64>,
    item: Option<Value>,
    response: Option<Value>,
}

#[derive(Default)]
struct Responses {
    response: Option<Value>,
    /// The output item that is a remark on the work, not the answer.
    commentary: Option<u64>,
    streamed_text: String,
}

impl Decoder for Responses {
    fn absorb(&mut self, json: &str, text: &mut dyn FnMut(&str)) -> Result<(), Failure> {
        if json == "[DONE]" {
            return Ok(());
        }
        let event: Event<'_> = serde_json::from_str(json).map_err(|error| Failure::unreadable(&error, json))?;
        let whole = || serde_json::from_str::<Value>(json).unwrap_or_default();
        let response = match &*event.r#type {
            "response.output_text.delta" | "response.function_call_arguments.delta" => {
                if let Some(Value::String(piece)) =
                    event.delta.filter(|_| self.commentary.is_none() || self.commentary != event.output_index)
                {
                    self.streamed_text.push_str(&piece);
                    text(&piece);
                }
                return Ok(());
            }
            "response.output_item.added" if event.item.is_some_and(|item| item["phase"] == "commentary") => {
                self.commentary = event.output_index;
                return Ok(());
            }
            "error" => {
                let event = whole();
                return Err(Failure::within_success(event.get("error").unwrap_or(&event)));
            }
            "response.completed" | "response.incomplete" | "response.failed" => event.response.unwrap_or_default(),
            "" => whole(),
            _ => return Ok(()),
        };
        match (&response["error"], response["status"].as_str()) {
            (Value::Null, None | Some("completed" | "incomplete")) => {}
            (Value::Null, Some(status)) => {
                return Err(Failure::new(ErrorKind::Status, format!("the response is `{status}`"), status == "failed"));
            }
            (error, _) => return Err(Failure::within_success(error)),
        }
        if self.streamed_text.is_empty() {
            text(&answer(items(&response)));
        }
        self.response = Some(response);
        Ok(())
    }

    fn finish(self, streamed: bool) -> Option<Reply> {
        let response = self.response.filter(|response| streamed || response["output"].is_array())?;
        let (items, usage) = (items(&response), &response["usage"]);
        let refusal = parts(items).find_map(|part| part["refusal"].as_str());
        let finish = match (refusal, response["incomplete_details"]["reason"].as_str()) {
            (Some(reason), _) | (_, Some(reason @ "content_filter")) => Finish::Refusal(reason.to_owned()),
            _ if response["status"] == "incomplete" => Finish::Length,
            _ => Finish::Stop,
        };
        let count = |value: &Value| value.as_u64().unwrap_or(0);
        let usage = Usage {
            input_tokens: count(&usage["input_tokens"]),
            output_tokens: count(&usage["output_tokens"]),
            cached_tokens: count(&usage["input_tokens_details"]["cached_tokens"]),
            reasoning_tokens: count(&usage["output_tokens_details"]["reasoning_tokens"]),
        };
        let text = Some(answer(items)).filter(|text| !text.is_empty()).unwrap_or(self.streamed_text);
        Some(Reply { text, finish, usage, echo: echo(items).map(Into::into) })
    }

    fn is_done(&self) -> bool {
        self.response.is_some()
    }
}

fn items(response: &Value) -> &[Value] {
    response["output"].as_array().map_or(&[], Vec::as_slice)
}

fn parts(items: &[Value]) -> impl Iterator<Item = &Value> {
    items
        .iter()
        .filter(|item| item["type"] == "message" && item["phase"] != "commentary")
        .filter_map(|item| item["content"].as_array())
        .flatten()
}

fn answer(items: &[Value]) -> String {
    let arguments: Vec<_> = items
        .iter()
        .filter(|item| item["type"] == "function_call")
        .filter_map(|item| item["arguments"].as_str())
        .collect();
    if arguments.is_empty() {
        parts(items).filter_map(|part| part["text"].as_str()).collect()
    } else {
        arguments.join("\n")
    }
}

fn echo(items: &[Value]) -> Option<String> {
    let is_reasoning = |item: &&Value| item["type"] == "reasoning";
    if items.iter().filter(is_reasoning).all(|item| item["encrypted_content"].is_string()) {
        return items.iter().any(|item| item["type"] != "message").then(|| Value::from(items).to_string());
    }
    // Nothing is stored, so reasoning without its content cannot be sent back, nor can ids that refer to it.
    let call = |item: &Value| serde_json::json!({ "type": "function_call", "call_id": item["call_id"], "name": item["name"], "arguments": item["arguments"] });
    let calls: Vec<_> = items.iter().filter(|item| item["type"] == "function_call").map(call).collect();
    (!calls.is_empty()).then(|| Value::from(calls).to_string())
}
