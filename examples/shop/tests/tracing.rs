//! With OpenTelemetry, a call's span continues the trace of its client.

use std::collections::HashMap;

use axum::body::Body;
use axum::http::Request;
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::{SpanId, TracerProvider};
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::{InMemorySpanExporter, SdkTracerProvider, SpanData};
use serde_json::{Value, json};
use shop_billing::{Ledger, Tenant};
use toolspec::http::Http;
use toolspec::{CallContext, Registry, tools};
use tower::ServiceExt;
use tracing::Span;
use tracing_opentelemetry::OpenTelemetrySpanExt;
use tracing_subscriber::layer::SubscriberExt;

const IN_HEADER: &str = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
const IN_META: &str = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";

/// The hook for `RegistryBuilder::on_span`.
fn continue_trace(span: &Span, context: &CallContext) {
    if let Some(traceparent) = context.traceparent() {
        let carrier = HashMap::from([("traceparent".to_owned(), traceparent.to_owned())]);
        let _ = span.set_parent(TraceContextPropagator::new().extract(&carrier));
    }
}

/// Calls a tool over HTTP, and gives the span that OpenTelemetry exports for the call.
async fn exported_span(header: &str, meta: Value) -> SpanData {
    let exporter = InMemorySpanExporter::default();
    let provider = SdkTracerProvider::builder()
        .with_simple_exporter(exporter.clone())
        .build();
    let layer = tracing_opentelemetry::layer().with_tracer(provider.tracer("shop"));
    let _subscriber = tracing::subscriber::set_default(tracing_subscriber::registry().with(layer));

    let registry = Registry::builder(tools!(shop, shop_billing))
        .state(Ledger::new([]))
        .on_span(continue_trace)
        .build()
        .unwrap();
    let params = json!({"name": "list_orders", "_meta": meta});
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    let request = Request::post("/mcp")
        .header("host", "localhost")
        .header("content-type", "application/json")
        .header("traceparent", header)
        .extension(Tenant("north"))
        .body(Body::from(call.to_string()))
        .unwrap();
    let service = Http::new().service(registry).unwrap();
    service.oneshot(request).await.unwrap();

    let spans = exporter.get_finished_spans().unwrap();
    let span = spans.into_iter().find(|span| span.name == "tool_call");
    span.expect("the call's span has ended")
}

fn traceparent_of(span: &SpanData) -> String {
    format!(
        "00-{}-{}-01",
        span.span_context.trace_id(),
        span.parent_span_id
    )
}

#[tokio::test]
async fn a_call_continues_the_trace_of_its_meta_or_else_its_header() {
    let span = exported_span(IN_HEADER, json!({})).await;
    assert_eq!(traceparent_of(&span), IN_HEADER);
    let has_outcome = |attribute: &opentelemetry::KeyValue| {
        attribute.key.as_str() == "outcome" && attribute.value.as_str() == "ok"
    };
    assert!(span.attributes.iter().any(has_outcome), "{span:?}");

    let span = exported_span(IN_HEADER, json!({"traceparent": IN_META})).await;
    assert_eq!(traceparent_of(&span), IN_META);

    let span = exported_span("not a trace", json!({})).await;
    assert_ne!(span.span_context.span_id(), SpanId::INVALID);
    assert!(!span.parent_span_is_remote);
}
