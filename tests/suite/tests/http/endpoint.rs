use axum::http::StatusCode;
use reqwest::RequestBuilder;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use toolspec::http::Http;
use toolspec::{CallService, Caller, Registry, ToolCall, tools};
use tower::ServiceExt;

use super::process::{Gate, client, finish, listening, run, terminate};

const OLD: &str = "2025-11-25";
const NEW: &str = "2026-07-28";

fn post(url: &str, revision: &str, method: &str, mut params: Value) -> RequestBuilder {
    let mut request = client()
        .post(url)
        .header("accept", "application/json, text/event-stream")
        .header("mcp-protocol-version", revision);
    if revision == NEW {
        params["_meta"]["io.modelcontextprotocol/protocolVersion"] = NEW.into();
        params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
        request = params["name"]
            .as_str()
            .into_iter()
            .fold(request.header("mcp-method", method), |request, name| {
                request.header("mcp-name", name)
            });
    }
    request.json(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
}

fn call(url: &str, revision: &str, name: &str, arguments: Value) -> RequestBuilder {
    post(
        url,
        revision,
        "tools/call",
        json!({"name": name, "arguments": arguments}),
    )
}

async fn status(request: RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}

async fn body(request: RequestBuilder) -> String {
    request.send().await.unwrap().text().await.unwrap()
}

#[tokio::test]
async fn old_and_new_clients_call_without_a_session_and_without_scopes() {
    let (_server, url) = listening("serve --http", &[]).await;
    for revision in [OLD, NEW] {
        assert!(
            body(call(&url, revision, "count", Value::Null))
                .await
                .contains("nobody")
        );
        assert!(
            body(call(&url, revision, "wipe", json!({})))
                .await
                .contains("-32602")
        );
        assert!(
            !body(post(&url, revision, "tools/list", json!({})))
                .await
                .contains("wipe")
        );
        let stream = body(post(
            &url,
            revision,
            "tools/call",
            json!({"name": "test_tool_with_progress", "_meta": {"progressToken": 1}}),
        ))
        .await;
        assert_eq!(
            stream.matches("notifications/progress").count(),
            3,
            "{stream}"
        );
        assert_eq!(
            status(call(
                &url,
                revision,
                "echo",
                json!({"text": "x".repeat(4 << 20)})
            ))
            .await,
            413
        );
    }
    let discovered = body(post(&url, NEW, "server/discover", json!({}))).await;
    assert!(
        discovered.contains("echo")
            && !discovered.contains("wipe")
            && discovered.contains(r#""cacheScope":"private""#),
        "{discovered}"
    );
}

#[tokio::test]
async fn a_body_that_is_only_announced_as_too_large_is_refused() {
    let (_server, url) = listening("serve --http", &[]).await;
    let mut connection = tokio::net::TcpStream::connect(url.split('/').nth(2).unwrap())
        .await
        .unwrap();
    connection
        .write_all(b"POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999999999\r\n\r\n")
        .await
        .unwrap();
    let mut start = [0; 12];
    connection.read_exact(&mut start).await.unwrap();
    assert_eq!(&start, b"HTTP/1.1 413");
}

#[tokio::test]
async fn host_origin_and_token_are_checked() {
    let flags = "serve --allow-host desk.example --allow-origin https://app.example --http";
    let (_server, url) = listening(flags, &[("TOOLSPEC_BEARER_TOKEN", "sesame\n")]).await;
    let echo = || call(&url, NEW, "echo", json!({}));
    for (header, value, right) in [
        ("host", "desk.example", 200),
        ("host", "other.example", 403),
        ("origin", "https://app.example", 200),
        ("origin", "https://app.example:8443", 403),
        ("origin", "null", 403),
    ] {
        assert_eq!(
            status(echo().bearer_auth("sesame").header(header, value)).await,
            right,
            "{value}"
        );
    }
    for (value, right) in [
        ("bearer sesame", 200),
        ("Bearer sesam", 401),
        ("Basic sesame", 401),
        ("", 401),
    ] {
        assert_eq!(
            status(echo().header("authorization", value)).await,
            right,
            "{value}"
        );
    }
}

#[tokio::test]
async fn an_open_door_has_to_be_asked_for() {
    let (code, _, error) = run("serve --http 0.0.0.0:0", &[]).await;
    assert!(
        code == 1 && error.contains("--allow-unauthenticated"),
        "{error}"
    );
    let (code, _, error) = run("serve --http 127.0.0.1:0", &[("TOOLSPEC_BEARER_TOKEN", "")]).await;
    assert!(code == 1 && error.contains("set but empty"), "{error}");
}

#[tokio::test]
async fn a_hook_makes_the_caller() {
    let http = Http::new().authenticate(|request| {
        let is_boss = request.headers.contains_key("x-boss");
        async move {
            is_boss
                .then(|| Caller::named("boss").with_scopes(["admin"]))
                .ok_or(StatusCode::FORBIDDEN)
        }
    });
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/api/mcp", listener.local_addr().unwrap());
    let registry = Registry::builder(tools!(suite))
        .state(suite::Counter::default())
        .build()
        .unwrap();
    tokio::spawn(
        axum::serve(
            listener,
            axum::Router::new().nest_service("/api/mcp", http.service(registry).unwrap()),
        )
        .into_future(),
    );
    assert_eq!(status(call(&url, OLD, "wipe", json!({}))).await, 403);
    assert!(
        body(call(&url, OLD, "wipe", json!({})).header("x-boss", ""))
            .await
            .contains("Done.")
    );
    for answer in ["1 boss", "2 boss"] {
        assert!(
            body(call(&url, NEW, "count", json!({})).header("x-boss", ""))
                .await
                .contains(answer)
        );
        assert_eq!(status(call(&url, NEW, "count", json!({}))).await, 403);
    }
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
    let registry = Registry::builder(tools!(suite))
        .state(suite::Counter::default())
        .layer(report)
        .build()
        .unwrap();
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    let router = axum::Router::new().nest_service("/mcp", Http::new().service(registry).unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());
    for token in 0..2 {
        let params = json!({"name": "echo", "arguments": {}, "_meta": {"progressToken": token}});
        assert!(
            body(post(&url, NEW, "tools/call", params))
                .await
                .contains("queued")
        );
    }
}

#[tokio::test]
async fn a_disconnect_cancels_and_sigterm_drains() {
    let (server, url) = listening("serve --http", &[]).await;
    for revision in [OLD, OLD, NEW, NEW] {
        let gate = Gate::new();
        tokio::select! {
            _ = call(&url, revision, "wait", gate.arguments()).send() => unreachable!(),
            () = gate.noted("started") => {}
        }
        gate.noted("cancelled").await;
    }
    let gate = Gate::new();
    let answer = tokio::spawn(body(call(&url, NEW, "wait", gate.arguments())));
    gate.noted("started").await;
    terminate(&server).await;
    while client().get(&url).send().await.is_ok() {}
    gate.open();
    assert!(answer.await.unwrap().contains("waited"));
    assert_eq!(finish(server).await.0, 0);
}
