//! What the endpoint answers, and what a team can serve beside it.

use axum::Router;
use axum::routing::get;
use serde_json::{Value, json};
use toolspec::http::Http;
use toolspec::{CallService, ToolCall};
use tower::ServiceExt;

use super::process::{Gate, client, finish, listening, terminate};
use super::requests::*;

#[tokio::test]
async fn old_and_new_clients_call_without_a_session_and_without_scopes() {
    let (_server, url) = listening("serve --http", &[]).await;
    for revision in [OLD, NEW] {
        for arguments in [Value::Null, json!(""), json!("{}")] {
            let answer = body(call(&url, revision, "count", arguments)).await;
            assert!(answer.contains("nobody"), "{answer}");
        }
        let hidden = body(call(&url, revision, "wipe", json!({}))).await;
        assert!(hidden.contains("-32602"), "{hidden}");
        let listed = body(post(&url, revision, "tools/list", json!({}))).await;
        assert!(listed.contains("echo") && !listed.contains("wipe"));
        let stream = body(call_with_progress(
            &url,
            revision,
            "test_tool_with_progress",
        ))
        .await;
        assert!(stream.contains("notifications/progress"), "{stream}");
    }
    let discovered = body(post(&url, NEW, "server/discover", json!({}))).await;
    assert!(discovered.contains("echo") && !discovered.contains("wipe"));
    assert!(discovered.contains(r#""cacheScope":"private""#));
}

mod guarded {
    suite::tools_for_tests! {
        #[tool(scopes = ["admin"], confirm = "Really?")]
        async fn erase() {}
    }
}

#[tokio::test]
async fn a_damaged_state_does_not_tell_a_hidden_tool_from_an_unknown_one() {
    let registry = toolspec::Registry::builder(toolspec::tools!(self::guarded));
    let service = Http::new().service(registry.build().unwrap()).unwrap();
    let url = serve(Router::new().fallback_service(service)).await;
    let params = json!({"name": "erase", "requestState": "damaged"});
    let answer = body(post(&url, NEW, "tools/call", params)).await;
    assert!(answer.contains("Unknown tool"), "{answer}");
}

#[tokio::test]
async fn a_client_that_expects_no_stream_gets_json() {
    let (_server, url) = listening("serve --http", &[]).await;
    for revision in [OLD, NEW] {
        for accept in ["*/*", "application/json", ""] {
            let request = call_with_progress(&url, revision, "test_tool_with_progress");
            let mut request = request.build().unwrap();
            request
                .headers_mut()
                .insert("accept", accept.parse().unwrap());
            let response = client().execute(request).await.unwrap();
            let answer: Value = response.json().await.unwrap();
            assert!(answer["result"]["content"].is_array(), "{answer}");
        }
    }
}

#[tokio::test]
async fn a_malformed_message_is_never_repeated() {
    const SECRET: &str = "hunter2hunter2";
    let (server, url) = listening("serve --http", &[("RUST_LOG", "trace,rmcp=trace")]).await;
    let broken = format!(r#"{{"token": "{SECRET}""#);
    let call_of = |params: Value| json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    let messages = [
        call_of(json!({"name": "leak", "arguments": broken})),
        call_of(json!({"name": "leak", "arguments": [SECRET]})),
        call_of(json!({"name": "leak", "inputResponses": SECRET})),
        call_of(json!({"name": "leak", "inputResponses": {"a": SECRET}, "requestState": 7})),
        call_of(json!({"name": "leak", "_meta": SECRET})),
        call_of(json!({"name": {"token": SECRET}})),
        call_of(json!({"arguments": {"token": SECRET}})),
        call_of(json!(broken)),
        call_of(json!([SECRET])),
        json!([call_of(
            json!({"name": "leak", "arguments": {"token": SECRET}})
        )]),
        json!(broken),
    ];
    let texts = messages
        .iter()
        .map(Value::to_string)
        .chain([broken.clone()]);
    for text in texts {
        let answer = body(post(&url, OLD, "tools/call", json!({})).body(text.clone())).await;
        assert!(answer.contains(r#""error""#), "{text} got {answer}");
        assert!(!answer.contains(SECRET), "{text} got {answer}");
    }
    terminate(&server).await;
    let (_, _, log) = finish(server).await;
    assert!(!log.contains(SECRET), "{log}");
}

#[tokio::test]
async fn a_layer_reports_progress_for_a_tool_that_has_none() {
    let report = tower::layer::layer_fn(|inner: CallService| {
        tower::service_fn(move |call: ToolCall| {
            let inner = inner.clone();
            async move {
                call.context().progress(1.0, None, "queued").await;
                inner.oneshot(call).await
            }
        })
    });
    let registry = suite_tools().layer(report).build().unwrap();
    let url = serve(Router::new().fallback_service(Http::new().service(registry).unwrap())).await;
    assert!(
        body(call_with_progress(&url, NEW, "echo"))
            .await
            .contains("queued")
    );
}

#[tokio::test]
async fn a_disconnect_cancels_the_call_and_logs_no_error() {
    let (server, url) = listening("serve --http", &[]).await;
    let gate = Gate::new();
    tokio::select! {
        _ = call(&url, NEW, "wait", gate.arguments()).send() => unreachable!(),
        () = gate.noted("started") => {}
    }
    gate.noted("cancelled").await;
    terminate(&server).await;
    let (code, _, log) = finish(server).await;
    assert_eq!(code, 0);
    assert!(
        log.contains(r#"outcome="cancelled""#) && !log.contains("ERROR"),
        "{log}"
    );
}

#[tokio::test]
async fn an_old_clients_disconnect_lets_the_call_finish_even_at_shutdown() {
    let (server, url) = listening("serve --http", &[]).await;
    let gate = Gate::new();
    let mut arguments = gate.arguments();
    arguments["ms"] = 1000.into();
    let request = call(&url, OLD, "wait", arguments).header("mcp-session-id", "stale");
    tokio::select! {
        _ = request.send() => unreachable!(),
        () = gate.noted("started") => {}
    }
    terminate(&server).await;
    gate.open();
    let (code, _, log) = finish(server).await;
    assert_eq!(code, 0);
    assert!(
        log.contains(r#"outcome="ok""#) && !log.contains("ERROR"),
        "{log}"
    );
}

#[tokio::test]
async fn routes_and_health_need_no_token() {
    let (listener, url) = free_port().await;
    let routes = Router::new().route("/version", get(async || "1.4"));
    let http = Http::new().bearer_token("sesame").routes(routes);
    tokio::spawn(http.serve(suite_tools().build().unwrap(), listener));

    let get = |path: &str, host: &str| client().get(format!("{url}{path}")).header("host", host);
    assert_eq!(body(get("/version", "localhost")).await, "1.4");
    assert_eq!(status(get("/version", "192.0.2.7:8080")).await, 200);
    assert_eq!(status(get("/version", "other.example")).await, 403);
    assert_eq!(status(get("/healthz", "other.example")).await, 200);
    assert_eq!(status(get("/missing", "localhost")).await, 404);
    assert_eq!(status(list(&format!("{url}/mcp"))).await, 401);
}
