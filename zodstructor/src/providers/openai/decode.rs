//! Replies of Chat Completions, whole and streamed.

use std::borrow::Cow;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::call::{Finish, Reply, Usage};
use crate::error::ErrorKind;
use crate::providers::http::{Decoder, Failure, Signature, object};

/// A whole response, or one event of a stream.
#[derive(Deserialize)]
struct Chunk<'a> {
    #[serde(borrow)]
    choices: Option<Vec<Choice<'a>>>,
    usage: Option<Counts>,
    /// Only llama-server has these.
    timings: Option<IgnoredAny>,
    error: Option<Value>,
    x_groq: Option<Value>,
    #[serde(borrow)]
    system_fingerprint: Option<Borrowed<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Counts {
    prompt_tokens: Value,
    completion_tokens: Value,
    total_tokens: Value,
    prompt_tokens_details: Value,
    completion_tokens_details: Value,
}

/// `Option<Cow>` alone would always copy.
#[derive(Deserialize)]
struct Borrowed<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Deserialize)]
struct Choice<'a> {
    index: Option<u32>,
    delta: Option<Turn>,
    message: Option<Turn>,
    #[serde(borrow)]
    finish_reason: Option<Borrowed<'a>>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Turn {
    /// Text, or at Mistral a list of parts.
    content: Option<Value>,
    refusal: Option<String>,
    reasoning_content: Option<String>,
    reasoning_details: Option<Vec<Value>>,
    tool_calls: Option<Vec<CallDelta>>,
}

#[derive(Deserialize)]
struct CallDelta {
    index: Option<usize>,
    id: Option<String>,
    function: Option<FunctionDelta>,
    extra_content: Option<Value>,
}

#[derive(Deserialize)]
struct FunctionDelta {
    name: Option<String>,
    arguments: Option<Arguments>,
}

/// A string, though some servers send the object itself.
type Arguments = Box<serde_json::value::RawValue>;

#[derive(Default, Serialize)]
struct Call {
    #[serde(skip)]
    index: Option<usize>,
    id: String,
    r#type: &'static str,
    function: Function,
    /// Where Gemini's compatible API keeps a thought signature.
    #[serde(skip_serializing_if = "Option::is_none")]
    extra_content: Option<Value>,
}

#[derive(Default, Serialize)]
struct Function {
    name: String,
    arguments: String,
}

#[derive(Default)]
pub(super) struct Chat {
    has_choice: bool,
    content: String,
    refusal: String,
    reasoning: String,
    reasoning_details: Vec<Value>,
    calls: Vec<Call>,
    finish_reason: Option<String>,
    usage: Usage,
    is_done: bool,
    signature: Option<Signature>,
}

impl Chat {
    fn absorb_turn(&mut self, turn: Turn, text: &mut dyn FnMut(&str)) {
        let parts = turn
            .content
            .iter()
            .flat_map(|content| content.as_array().map_or(std::slice::from_ref(content), Vec::as_slice));
        for piece in parts.filter_map(|part| part.as_str().or_else(|| part["text"].as_str())) {
            self.content.push_str(piece);
            text(piece);
        }
        self.refusal.extend(turn.refusal);
        self.reasoning.extend(turn.reasoning_content);
        turn.reasoning_details.into_iter().flatten().for_each(|detail| self.absorb_reasoning(detail));

        for delta in turn.tool_calls.into_iter().flatten() {
            let id = delta.id.filter(|id| !id.is_empty());
            let position = self
                .calls
                .iter()
                .rposition(|call| call.index == delta.index && id.as_ref().is_none_or(|id| *id == call.id));
            let position = position.unwrap_or_else(|| {
                text(if self.calls.is_empty() { "" } else { "\n" });
                self.calls.push(Call {
                    index: delta.index,
                    id: id.unwrap_or_default(),
                    r#type: "function",
                    ..Call::default()
                });
                self.calls.len() - 1
            });
            let call = &mut self.calls[position];
            call.extra_content = delta.extra_content.or(call.extra_content.take());
            let Some(FunctionDelta { name, arguments }) = delta.function else { continue };
            call.function.name.extend(name.filter(|_| call.function.name.is_empty()));
            if let Some(arguments) = arguments {
                let piece =
                    serde_json::from_str::<String>(arguments.get()).unwrap_or_else(|_| arguments.get().to_owned());
                call.function.arguments.push_str(&piece);
                text(&piece);
            }
        }
    }

    /// A stream gives one block of reasoning in many pieces, and its signature is for the whole.
    fn absorb_reasoning(&mut self, detail: Value) {
        let is_same = |block: &&mut Value| {
            block["index"].is_number()
                && block["index"] == detail["index"]
                && block["type"] == detail["type"]
                && detail["data"].is_null()
        };
        let (Some(Value::Object(block)), Value::Object(pieces)) =
            (self.reasoning_details.last_mut().filter(is_same), &detail)
        else {
            return self.reasoning_details.push(detail);
        };
        for (key, piece) in pieces.iter().filter(|(_, piece)| !piece.is_null()) {
            match (key.as_str(), block.get_mut(key), piece) {
                ("text" | "summary", Some(Value::String(text)), Value::String(piece)) => text.push_str(piece),
                _ => drop(block.insert(key.clone(), piece.clone())),
            }
        }
    }

    fn echo(&self) -> Option<String> {
        // Servers refuse a history with a call that has no id or whose arguments are not JSON.
        let is_sound =
            |call: &Call| !call.id.is_empty() && serde_json::from_str::<IgnoredAny>(&call.function.arguments).is_ok();
        if self.calls.is_empty() && self.reasoning.is_empty() || !self.calls.iter().all(is_sound) {
            return None;
        }
        let turn = object! {
            "role": "assistant",
            "content": (!self.content.is_empty() || self.calls.is_empty()).then_some(&self.content),
            "tool_calls": (!self.calls.is_empty()).then(|| json!(self.calls)),
            "reasoning_content": (!self.reasoning.is_empty()).then_some(&self.reasoning),
            "reasoning_details": (!self.reasoning_details.is_empty()).then(|| json!(self.reasoning_details)),
        };
        serde_json::to_string(&turn).ok()
    }
}

impl Decoder for Chat {
    fn absorb(&mut self, json: &str, text: &mut dyn FnMut(&str)) -> Result<(), Failure> {
        if json == "[DONE]" {
            self.is_done = true;
            return Ok(());
        }
        let chunk: Chunk<'_> = serde_json::from_str(json).map_err(|error| Failure::unreadable(&error, json))?;
        let groq = |key| chunk.x_groq.as_ref().and_then(|groq| groq.get(key)).filter(|value| !value.is_null());
        if let Some(error) = chunk.error.as_ref().or(groq("error")) {
            return Err(Failure::within_success(error));
        }
        if let Some(usage) = chunk.usage.or_else(|| Counts::deserialize(groq("usage")?).ok()) {
            self.usage = read_usage(&usage);
        }
        let ollama = chunk.system_fingerprint.filter(|print| print.0 == "fp_ollama").map(|_| Signature::Ollama);
        self.signature = self.signature.or(ollama).or(chunk.timings.map(|_| Signature::LlamaServer));

        for choice in chunk.choices.into_iter().flatten().filter(|choice| choice.index.unwrap_or(0) == 0) {
            self.has_choice = true;
            // Some servers send the message so far beside each delta, and some an empty delta beside the message.
            let delta = choice.delta.filter(|delta| {
                choice.message.is_none()
                    || !self.content.is_empty()
                    || delta.content.as_ref().is_some_and(|content| content != "")
            });
            if let Some(turn) = delta.or(choice.message) {
                self.absorb_turn(turn, text);
            }
            match (choice.error, choice.finish_reason.as_ref().map(|reason| &*reason.0)) {
                (Some(error), _) => return Err(Failure::within_success(&error)),
                (_, Some(reason @ ("error" | "insufficient_system_resource" | "abort"))) => {
                    return Err(Failure::new(ErrorKind::Status, format!("the reply ended with `{reason}`"), true));
                }
                (_, None | Some("")) => {}
                (_, Some(reason)) => self.finish_reason = Some(reason.to_owned()),
            }
        }
        Ok(())
    }

    fn finish(self, streamed: bool) -> Option<Reply> {
        if !self.has_choice || (streamed && !self.is_done) {
            return None;
        }
        let echo = self.echo().map(Into::into);
        let finish = match self.finish_reason.as_deref() {
            _ if !self.refusal.is_empty() => Finish::Refusal(self.refusal),
            Some("length" | "model_length") => Finish::Length,
            Some("content_filter") => Finish::Refusal("content_filter".to_owned()),
            _ => Finish::Stop,
        };
        let arguments: Vec<_> = self.calls.into_iter().map(|call| call.function.arguments).collect();
        Some(Reply {
            text: if arguments.is_empty() { self.content } else { arguments.join("\n") },
            finish,
            usage: self.usage,
            echo,
        })
    }

    fn is_done(&self) -> bool {
        self.is_done
    }

    fn signature(&self) -> Option<Signature> {
        self.signature
    }
}

fn read_usage(usage: &Counts) -> Usage {
    let count = |value: &Value| value.as_u64().unwrap_or(0);
    let (input_tokens, completion) = (count(&usage.prompt_tokens), count(&usage.completion_tokens));
    Usage {
        input_tokens,
        // xAI leaves reasoning out of the completion, but not out of the total.
        output_tokens: completion.max(count(&usage.total_tokens).saturating_sub(input_tokens)),
        cached_tokens: count(&usage.prompt_tokens_details["cached_tokens"]),
        reasoning_tokens: count(&usage.completion_tokens_details["reasoning_tokens"]),
    }
}
