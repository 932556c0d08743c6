//! Requests as clients of either revision send them, and servers inside the test's own process.

use axum::Router;
use reqwest::RequestBuilder;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use toolspec::{Registry, RegistryBuilder, tools};

use super::process::client;

pub const OLD: &str = "2025-11-25";
pub const NEW: &str = "2026-07-28";

pub fn post(url: &str, revision: &str, method: &str, mut params: Value) -> RequestBuilder {
    let mut request = client()
        .post(url)
        .header("accept", "application/json, text/event-stream")
        .header("mcp-protocol-version", revision);
    if revision == NEW {
        params["_meta"]["io.modelcontextprotocol/protocolVersion"] = NEW.into();
        params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
        request = request.header("mcp-method", method);
        if let Some(name) = params["name"].as_str() {
            request = request.header("mcp-name", name);
        }
    }
    request.json(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
}

pub fn call(url: &str, revision: &str, name: &str, arguments: Value) -> RequestBuilder {
    let params = json!({"name": name, "arguments": arguments});
    post(url, revision, "tools/call", params)
}

pub fn call_with_progress(url: &str, revision: &str, name: &str) -> RequestBuilder {
    let params = json!({"name": name, "_meta": {"progressToken": 1}});
    post(url, revision, "tools/call", params)
}

pub fn list(url: &str) -> RequestBuilder {
    post(url, NEW, "tools/list", json!({}))
}

pub async fn status(request: RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}

pub async fn body(request: RequestBuilder) -> String {
    request.send().await.unwrap().text().await.unwrap()
}

/// `HOST:PORT` of a URL.
pub fn address(url: &str) -> &str {
    url.split('/').nth(2).unwrap()
}

pub fn suite_tools() -> RegistryBuilder {
    Registry::builder(tools!(suite)).state(suite::Counter::default())
}

/// A listener on a free port, and its URL without a path.
pub async fn free_port() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    (listener, url)
}

/// Serves `router` until the test ends, and gives its URL without a path.
pub async fn serve(router: Router) -> String {
    let (listener, url) = free_port().await;
    tokio::spawn(axum::serve(listener, router).into_future());
    url
}
