//! Spans, as an OpenTelemetry exporter gets them.

use std::assert_matches;
use std::collections::HashMap;

use opentelemetry::Value;
use opentelemetry::trace::{SpanKind, Status, TracerProvider};
use opentelemetry_sdk::trace::{InMemorySpanExporter, SdkTracerProvider, SpanData};
use tracing::instrument::WithSubscriber;
use tracing_subscriber::prelude::*;
use zodstructor::{Extract, Structured};

use crate::support::parse;
use crate::support::protocols::{KEY, Protocol};
use crate::support::server::Server;
use crate::support::types::{ADA, User};

async fn spans(extraction: Extract<User>) -> Vec<SpanData> {
    let exporter = InMemorySpanExporter::default();
    let provider = SdkTracerProvider::builder().with_simple_exporter(exporter.clone()).build();
    let layer = tracing_opentelemetry::layer().with_tracer(provider.tracer("test"));
    // With one subscriber only, a test on another thread could have a span disabled for all.
    let _second = tracing::Dispatch::new(tracing_subscriber::registry());
    drop(extraction.with_subscriber(tracing_subscriber::registry().with(layer)).await);
    exporter.get_finished_spans().unwrap()
}

fn attributes(span: &SpanData) -> HashMap<&str, Value> {
    span.attributes.iter().map(|pair| (pair.key.as_str(), pair.value.clone())).collect()
}

#[tokio::test]
async fn each_call_is_a_span_inside_the_extraction_with_no_content() {
    let server = Server::script([Protocol::Gemini.text(&ADA.replace("@", " at "))]).await;
    let spans = spans(User::extract(&Protocol::Gemini.maker(&server.url), "Ada").max_retries(1).max_tokens(50)).await;
    let [first, second, whole] = &spans[..] else { panic!("{spans:?}") };

    assert_eq!((&*whole.name, &attributes(whole)["error.type"]), ("extract User", &"invalid".into()));
    assert_matches!(whole.status, Status::Error { .. });
    for call in [first, second] {
        assert_eq!((&*call.name, &call.span_kind), ("generate_content m", &SpanKind::Client));
        assert_eq!(call.parent_span_id, whole.span_context.span_id());
        for (name, value) in [
            ("gen_ai.provider.name", Value::from("gcp.gemini")),
            ("gen_ai.operation.name", "generate_content".into()),
            ("gen_ai.request.model", "m".into()),
            ("gen_ai.request.max_tokens", 50.into()),
            ("gen_ai.output.type", "json".into()),
            ("gen_ai.usage.input_tokens", 10.into()),
            ("gen_ai.usage.output_tokens", 5.into()),
        ] {
            assert_eq!(attributes(call)[name], value);
        }
    }
    assert!(!format!("{spans:?}").contains("Ada") && !format!("{spans:?}").contains("example.com"));
}

#[tokio::test]
async fn content_is_traced_on_request_and_without_the_key() {
    let server = Server::script([Protocol::Chat.text(&format!("{KEY} {ADA}"))]).await;
    let spans = spans(User::extract(&Protocol::Chat.maker(&server.url), "Ada").trace_content(true)).await;
    let content = |name| parse(&attributes(&spans[0])[name].as_str());
    assert_eq!(
        content("gen_ai.input.messages"),
        serde_json::json!([{"role": "user", "parts": [{"type": "text", "content": "Ada"}]}])
    );
    assert_eq!(content("gen_ai.output.messages")[0]["parts"][0]["content"], format!("[redacted] {ADA}"));
    assert!(spans.iter().all(|span| span.status == Status::Unset));
}
