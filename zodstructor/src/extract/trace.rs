//! `tracing` spans by the OpenTelemetry conventions for generative AI.

use serde_json::{Value, json};
use tracing::field::Empty;
use tracing::info_span;

use super::prompt;
use crate::call::{Finish, Message, Mode, Part, Reply, Request, Usage};
use crate::error::{Error, ErrorKind};
use crate::report::Report;
use crate::shape::Shape;

pub(super) struct Span(tracing::Span);

impl Span {
    pub fn extraction(shape: &Shape<'_>) -> Self {
        Self(info_span!(
            target: "zodstructor",
            "extract",
            otel.name = format!("extract {}", prompt::name(shape)),
            otel.status_code = Empty,
            "error.type" = Empty,
            zodstructor.attempts = Empty,
            zodstructor.total_tokens = Empty,
        ))
    }

    pub fn call(
        parent: Option<&Self>,
        provider: &str,
        request: &Request,
        is_stream: bool,
        content_filter: Option<impl Fn(&mut String)>,
    ) -> Self {
        let (name, operation, kind) = match provider {
            "gemini" => ("gcp.gemini", "generate_content", "client"),
            "azure" => ("azure.ai.openai", "chat", "client"),
            "mistral" => ("mistral_ai", "chat", "client"),
            "xai" => ("x_ai", "chat", "client"),
            "local" => ("local", "chat", "internal"),
            name => (name, "chat", "client"),
        };
        let model = request.model.as_deref();
        Self(info_span!(
            target: "zodstructor",
            parent: parent.and_then(|parent| parent.0.id()),
            "chat",
            otel.name = model.map_or_else(|| operation.to_owned(), |model| format!("{operation} {model}")),
            otel.kind = kind,
            otel.status_code = Empty,
            "error.type" = Empty,
            gen_ai.operation.name = operation,
            gen_ai.provider.name = name,
            gen_ai.request.model = model,
            gen_ai.request.temperature = request.temperature,
            gen_ai.request.max_tokens = request.max_tokens.map(i64::from),
            gen_ai.request.stream = is_stream.then_some(true),
            "gen_ai.output.type" = matches!(request.route.mode, Mode::JsonSchema | Mode::JsonObject).then_some("json"),
            gen_ai.response.finish_reasons = Empty,
            gen_ai.usage.input_tokens = Empty,
            gen_ai.usage.output_tokens = Empty,
            gen_ai.usage.cache_read.input_tokens = Empty,
            gen_ai.usage.reasoning.output_tokens = Empty,
            gen_ai.input.messages = content_filter.map(|filter| content(filter, request.messages.iter().map(message).collect())),
            gen_ai.output.messages = Empty,
        ))
    }

    pub fn within<R>(&self, work: impl FnOnce() -> R) -> R {
        self.0.in_scope(work)
    }

    pub fn end_call(self, outcome: Result<&Reply, &Error>, content_filter: Option<impl Fn(&mut String)>) {
        let reply = match outcome {
            _ if self.0.is_disabled() => return,
            Ok(reply) => reply,
            Err(error) => return self.fail(error.kind()),
        };
        let reason = match reply.finish {
            Finish::Stop => "stop",
            Finish::Length => "length",
            Finish::Refusal(_) => "content_filter",
            Finish::Faulty(_) => "error",
        };
        // A field cannot hold an array.
        self.0.record("gen_ai.response.finish_reasons", json!([reason]).to_string());
        let Usage { input_tokens, output_tokens, cached_tokens, reasoning_tokens } = reply.usage;
        self.count("gen_ai.usage.input_tokens", input_tokens);
        self.count("gen_ai.usage.output_tokens", output_tokens);
        self.count("gen_ai.usage.cache_read.input_tokens", cached_tokens);
        self.count("gen_ai.usage.reasoning.output_tokens", reasoning_tokens);
        if let Some(filter) = content_filter {
            let mut answer = message(&Message::assistant(&reply.text));
            answer["finish_reason"] = reason.into();
            self.0.record("gen_ai.output.messages", content(filter, json!([answer])));
        }
    }

    /// Closes the span, though the run may be kept for its report.
    pub fn end_extraction(&mut self, report: &Report, failure: Option<ErrorKind>) {
        self.count("zodstructor.attempts", report.attempts.len() as u64);
        self.count("zodstructor.total_tokens", report.usage.total_tokens());
        if let Some(kind) = failure {
            self.fail(kind);
        }
        self.0 = tracing::Span::none();
    }

    /// Only the kind is noted, because a message may quote the input or the reply.
    fn fail(&self, kind: ErrorKind) {
        let name = ErrorKind::NAMES.iter().find(|(_, known)| *known == kind).map(|(name, _)| name);
        self.0.record("otel.status_code", "error").record("error.type", name);
    }

    /// OpenTelemetry has no unsigned integers.
    fn count(&self, field: &str, count: u64) {
        self.0.record(field, i64::try_from(count).unwrap_or(i64::MAX));
    }
}

fn message(message: &Message) -> Value {
    let part = |part: &Part| match part {
        Part::Text(text) => json!({"type": "text", "content": text}),
        Part::Media(media) => json!({"type": "omitted", "mime_type": media.media_type}),
    };
    json!({"role": message.role.as_str(), "parts": message.parts.iter().map(part).collect::<Value>()})
}

fn content(filter: impl Fn(&mut String), messages: Value) -> String {
    let mut text = messages.to_string();
    filter(&mut text);
    text
}
