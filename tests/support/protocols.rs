//! The four wire protocols, from the server's side.

use serde_json::{Value, json};
use zodstructor::Client;
use zodstructor::providers::{Anthropic, Gemini, OpenAi, OpenAiResponses};

use super::server::Response;

pub const KEY: &str = "sk-test-0123456789abcdefghij";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Protocol {
    Chat,
    Responses,
    Messages,
    Gemini,
}

pub const PROTOCOLS: [Protocol; 4] = [Protocol::Chat, Protocol::Responses, Protocol::Messages, Protocol::Gemini];

impl Protocol {
    /// A client for a server about which nothing is known.
    pub fn client(self, url: &str) -> Client {
        self.build(url, false, 2)
    }

    /// A client that takes the server for the protocol's maker.
    pub fn maker(self, url: &str) -> Client {
        self.build(url, true, 2)
    }

    pub fn build(self, url: &str, is_maker: bool, retries: u32) -> Client {
        macro_rules! client {
            ($provider:ident) => {{
                let provider = $provider::new(KEY).base_url(url).transport_retries(retries);
                Client::new(if is_maker { provider.gateway() } else { provider }).model("m")
            }};
        }
        match self {
            Self::Chat => client!(OpenAi),
            Self::Responses => client!(OpenAiResponses),
            Self::Messages => client!(Anthropic),
            Self::Gemini => client!(Gemini),
        }
    }

    /// A text reply that costs 10 tokens in and 5 out.
    pub fn text(self, text: &str) -> Response {
        Response::json(200, self.body(text, false, false))
    }

    /// A tool call after signed reasoning.
    pub fn tool(self, arguments: &str) -> Response {
        Response::json(200, self.body(arguments, true, false))
    }

    pub fn truncated(self, text: &str) -> Response {
        Response::json(200, self.body(text, false, true))
    }

    fn body(self, text: &str, is_tool: bool, is_cut: bool) -> Value {
        let object = || serde_json::from_str::<Value>(text).unwrap();
        match self {
            Self::Chat => json!({
                "choices": [{
                    "message": if is_tool {
                        json!({"content": null, "reasoning_content": "SIGNED", "tool_calls": [{"id": "call_1", "type": "function", "function": {"name": "t", "arguments": text}}]})
                    } else {
                        json!({"content": text})
                    },
                    "finish_reason": if is_cut { "length" } else { "stop" },
                }],
                "usage": {"prompt_tokens": 10, "completion_tokens": 5},
            }),
            Self::Responses => json!({
                "status": if is_cut { "incomplete" } else { "completed" },
                "output": if is_tool {
                    json!([
                        {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "SIGNED"},
                        {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": "t", "arguments": text},
                    ])
                } else {
                    json!([{"type": "message", "content": [{"type": "output_text", "text": text}]}])
                },
                "usage": {"input_tokens": 10, "output_tokens": 5},
            }),
            Self::Messages => json!({
                "content": if is_tool {
                    json!([{"type": "thinking", "thinking": "Hm.", "signature": "SIGNED"}, {"type": "tool_use", "id": "call_1", "name": "t", "input": object()}])
                } else {
                    json!([{"type": "text", "text": text}])
                },
                "stop_reason": if is_cut { "max_tokens" } else { "end_turn" },
                "usage": {"input_tokens": 10, "output_tokens": 5},
            }),
            Self::Gemini => json!({
                "candidates": [{
                    "content": {"parts": [if is_tool {
                        json!({"functionCall": {"id": "call_1", "name": "t", "args": object()}, "thoughtSignature": "SIGNED"})
                    } else {
                        json!({"text": text})
                    }]},
                    "finishReason": if is_cut { "MAX_TOKENS" } else { "STOP" },
                }],
                "usageMetadata": {"promptTokenCount": 10, "candidatesTokenCount": 5},
            }),
        }
    }

    /// The events of a stream of `text` in pieces of three characters. The last one ends it.
    pub fn events(self, text: &str, is_tool: bool) -> Vec<String> {
        let chars: Vec<_> = text.chars().collect();
        let piece = |piece: String| match (self, is_tool) {
            (Self::Chat, false) => json!({"choices": [{"delta": {"content": piece}}]}),
            (Self::Chat, true) => {
                json!({"choices": [{"delta": {"tool_calls": [{"index": 0, "id": "call_1", "function": {"arguments": piece}}]}}]})
            }
            (Self::Responses, false) => json!({"type": "response.output_text.delta", "delta": piece}),
            (Self::Responses, true) => json!({"type": "response.function_call_arguments.delta", "delta": piece}),
            (Self::Messages, false) => json!({"type": "content_block_delta", "index": 0, "delta": {"text": piece}}),
            (Self::Messages, true) => {
                json!({"type": "content_block_delta", "index": 0, "delta": {"partial_json": piece}})
            }
            (Self::Gemini, false) => json!({"candidates": [{"content": {"parts": [{"text": piece}]}}]}),
            // Calls come whole.
            (Self::Gemini, true) => json!({}),
        };
        let block = if is_tool {
            json!({"type": "tool_use", "id": "call_1", "name": "t", "input": {}})
        } else {
            json!({"type": "text", "text": ""})
        };
        let start = (self == Self::Messages)
            .then(|| json!({"type": "content_block_start", "index": 0, "content_block": block}));
        let end = match self {
            Self::Chat => "[DONE]".to_owned(),
            Self::Responses => {
                json!({"type": "response.completed", "response": self.body(text, is_tool, false)}).to_string()
            }
            Self::Messages => json!({"type": "message_stop"}).to_string(),
            Self::Gemini => self.body(if is_tool { text } else { "" }, is_tool, false).to_string(),
        };
        start
            .into_iter()
            .chain(chars.chunks(3).map(|chunk| piece(chunk.iter().collect())))
            .map(|event| event.to_string())
            .chain([end])
            .collect()
    }

    /// The schema in a request, wherever its mode puts it.
    pub fn schema(body: &Value) -> Option<&Value> {
        const PLACES: [&str; 10] = [
            "/response_format/json_schema/schema",
            "/tools/0/function/parameters",
            "/text/format/schema",
            "/tools/0/parameters",
            "/output_config/format/schema",
            "/tools/0/input_schema",
            "/generationConfig/responseJsonSchema",
            "/generationConfig/responseSchema",
            "/tools/0/functionDeclarations/0/parametersJsonSchema",
            "/tools/0/functionDeclarations/0/parameters",
        ];
        PLACES.into_iter().find_map(|place| body.pointer(place))
    }
}
