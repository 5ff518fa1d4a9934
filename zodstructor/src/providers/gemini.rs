//! Gemini's `generateContent`.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::http::{Decoder, Failure, Http, Node, base64, http_provider, object, system_text, tool_results};
use super::servers::GEMINI;
use crate::call::{Deltas, Finish, Message, Mode, Part, Reply, Request, Role, Source, Usage};
use crate::error::Error;
use crate::schema::Dialect;

/// Google's Gemini API.
#[derive(Clone, Debug)]
pub struct Gemini {
    http: Http,
}

http_provider!(Gemini, home = &GEMINI, unknown = GEMINI.routes);

impl Gemini {
    async fn send(&self, request: &Request, deltas: Option<&Deltas>) -> Result<Reply, Error> {
        let Request { name, route, schema, .. } = request;
        let is_tool = route.mode == Mode::ToolCall;
        let (schema_key, parameters_key) = if *route.dialect == Dialect::GEMINI_OPENAPI {
            ("responseSchema", "parameters")
        } else {
            ("responseJsonSchema", "parametersJsonSchema")
        };
        let body = object! {
            "systemInstruction": system_text(&request.messages).map(|text| object! { "parts": vec![object! { "text": text }] }),
            "contents": contents(&request.messages),
            "tools": is_tool.then(|| vec![object! {
                "functionDeclarations": vec![object! { "name": name, "description": "Gives the answer.", parameters_key: &**schema }],
            }]),
            "toolConfig": is_tool.then(|| object! { "functionCallingConfig": object! { "mode": "ANY", "allowedFunctionNames": vec![name.into()] } }),
            "generationConfig": object! {
                "responseMimeType": matches!(route.mode, Mode::JsonSchema | Mode::JsonObject).then_some("application/json"),
                schema_key: (route.mode == Mode::JsonSchema).then_some(&**schema),
                "temperature": request.temperature,
                "maxOutputTokens": request.max_tokens,
            },
        };

        let model = self.http.model(request);
        let (collection, model) = model
            .split_once('/')
            .filter(|(collection, _)| matches!(*collection, "models" | "tunedModels"))
            .unwrap_or(("models", model));
        let method = if deltas.is_some() { "streamGenerateContent" } else { "generateContent" };
        let mut url = self.http.url(&[collection, &format!("{model}:{method}")])?;
        if deltas.is_some() {
            url.query_pairs_mut().append_pair("alt", "sse");
        }
        self.http.call::<Generation>(url, body, request, deltas).await
    }
}

fn contents(messages: &[Message]) -> Vec<Node<'_>> {
    let mut open_calls = Vec::new();
    let turn = |message| {
        let Message { role, parts, echo, .. }: &Message = message;
        let parts: Node<'_> = if let Some(echoed) =
            echo.as_deref().and_then(|echo| serde_json::from_str::<&RawValue>(echo).ok())
        {
            let parts = serde_json::from_str::<Vec<ReplyPart>>(echoed.get()).unwrap_or_default();
            open_calls = parts.into_iter().filter_map(|part| part.function_call).collect();
            echoed.into()
        } else if open_calls.is_empty() {
            parts.iter().map(part).collect::<Vec<_>>().into()
        } else {
            let results = tool_results(std::mem::take(&mut open_calls), message).map(|(Call { name, id, .. }, text)| {
                object! { "functionResponse": object! { "name": name, "id": id, "response": object! { "error": text } } }
            });
            results.collect::<Vec<_>>().into()
        };
        object! { "role": if *role == Role::Assistant { "model" } else { "user" }, "parts": parts }
    };
    messages.iter().filter(|message| message.role != Role::System).map(turn).collect()
}

fn part(part: &Part) -> Node<'_> {
    match part {
        Part::Text(text) => object! { "text": text },
        Part::Media(media) => match &media.source {
            Source::Bytes(bytes) => {
                object! { "inlineData": object! { "mimeType": &media.media_type, "data": base64(bytes) } }
            }
            Source::Url(url) => object! { "fileData": object! { "mimeType": &media.media_type, "fileUri": url } },
        },
    }
}

/// A whole response, or one event of a stream.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Chunk<'a> {
    #[serde(borrow)]
    candidates: Option<Vec<Candidate<'a>>>,
    prompt_feedback: Option<Value>,
    usage_metadata: Option<Counts>,
    error: Option<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Candidate<'a> {
    #[serde(borrow)]
    content: Option<Content<'a>>,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct Content<'a> {
    #[serde(borrow)]
    parts: Option<Vec<&'a RawValue>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ReplyPart {
    text: Option<String>,
    thought: Option<bool>,
    thought_signature: Option<serde::de::IgnoredAny>,
    function_call: Option<Call>,
}

#[derive(Deserialize)]
struct Call {
    name: String,
    id: Option<String>,
    args: Option<Box<RawValue>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Counts {
    prompt_token_count: u64,
    cached_content_token_count: u64,
    candidates_token_count: u64,
    thoughts_token_count: u64,
}

#[derive(Default)]
struct Generation {
    text: String,
    arguments: Vec<String>,
    /// The parts as they came, with commas between them.
    parts: String,
    is_signed: bool,
    finish: Option<Finish>,
    usage: Usage,
}

impl Decoder for Generation {
    fn absorb(&mut self, json: &str, text: &mut dyn FnMut(&str)) -> Result<(), Failure> {
        let unreadable = |error| Failure::unreadable(&error, json);
        let chunk: Chunk<'_> = serde_json::from_str(json).map_err(unreadable)?;
        if let Some(error) = &chunk.error {
            return Err(Failure::within_success(error));
        }
        if let Some(reason) = chunk.prompt_feedback.as_ref().and_then(|feedback| feedback["blockReason"].as_str()) {
            self.finish = Some(Finish::Refusal(format!("the input was blocked for {reason}")));
        }
        if let Some(counts) = chunk.usage_metadata {
            self.usage = Usage {
                input_tokens: counts.prompt_token_count,
                output_tokens: counts.candidates_token_count.saturating_add(counts.thoughts_token_count),
                cached_tokens: counts.cached_content_token_count,
                reasoning_tokens: counts.thoughts_token_count,
            };
        }
        let Some(candidate) = chunk.candidates.into_iter().flatten().next() else { return Ok(()) };
        for raw in candidate.content.and_then(|content| content.parts).into_iter().flatten() {
            let part: ReplyPart = serde_json::from_str(raw.get()).map_err(unreadable)?;
            self.is_signed |= part.thought_signature.is_some();
            self.parts.extend([if self.parts.is_empty() { "" } else { "," }, raw.get()]);
            if let Some(call) = part.function_call {
                let arguments = call.args.as_deref().map_or("{}", RawValue::get);
                text(arguments);
                self.arguments.push(arguments.to_owned());
            } else if let Some(piece) = part.text.filter(|_| part.thought != Some(true)) {
                text(&piece);
                self.text.push_str(&piece);
            }
        }
        // A stream may give a reason twice, and a bad one stands.
        if let Some(reason) = candidate.finish_reason.filter(|_| matches!(self.finish, None | Some(Finish::Stop))) {
            self.finish = match reason.as_str() {
                "FINISH_REASON_UNSPECIFIED" | "" => None,
                "STOP" => Some(Finish::Stop),
                "MAX_TOKENS" | "CONTINUATION" => Some(Finish::Length),
                "SAFETY"
                | "RECITATION"
                | "LANGUAGE"
                | "BLOCKLIST"
                | "PROHIBITED_CONTENT"
                | "SPII"
                | "ESCALATION"
                | "PUP_LIMITED_DISABLED"
                | "MODEL_ARMOR" => Some(Finish::Refusal(reason)),
                _ if reason.starts_with("IMAGE_") => Some(Finish::Refusal(reason)),
                _ => Some(Finish::Faulty(reason)),
            };
        }
        Ok(())
    }

    fn finish(self, streamed: bool) -> Option<Reply> {
        let finish = self.finish.or((!streamed && !self.parts.is_empty()).then_some(Finish::Stop))?;
        let echo = (self.is_signed || !self.arguments.is_empty()).then(|| format!("[{}]", self.parts).into());
        Some(Reply {
            text: if self.arguments.is_empty() { self.text } else { self.arguments.join("\n") },
            finish,
            usage: self.usage,
            echo,
        })
    }

    /// Only the end of the connection ends a stream.
    fn is_done(&self) -> bool {
        false
    }
}
