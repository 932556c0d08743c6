//! Search by meaning, with a model that knows two subjects.

use std::process::Stdio;
use std::sync::{Arc, Mutex};

use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use toolspec::{Caller, Embeddings, Registry, tools};

use crate::server::Server;
use suite::{answer, registry};

suite::tools_for_tests! {
    #[tool(examples = [("Will it rain in Oslo?", {})])]
    async fn forecast() {}

    async fn invoice() {}

    #[tool(scopes = ["admin"])]
    async fn umbrella() {}
}

/// How much the text is about weather, money, and anything else.
fn vector(text: &str) -> Vec<f32> {
    let about = |words: [&str; 3]| f32::from(words.iter().any(|word| text.contains(word)));
    let weather = about(["rain", "umbrella", "drizzle"]);
    vec![weather, about(["invoice", "owe", "forecast"]) * 0.5, 0.1]
}

type Vectors = Result<Vec<Vec<f32>>, &'static str>;

fn with_model(answer: fn(&[String]) -> Vectors) -> Registry {
    let embeddings = Embeddings::new(move |texts| async move { answer(&texts) });
    registry(tools!(self)).on_demand_with(embeddings)
}

async fn first(registry: &Registry, query: &str) -> String {
    let found = answer(registry, "search_tools", json!({ "query": query })).await;
    found.split(':').next().unwrap().into()
}

#[tokio::test]
async fn meaning_finds_what_keywords_miss_and_an_exact_name_still_comes_first() {
    let registry = with_model(|texts| Ok(texts.iter().map(|text| vector(text)).collect()));
    assert_eq!(first(&registry, "what do I owe").await, "invoice");
    assert_eq!(first(&registry, "drizzle").await, "umbrella");
    assert_eq!(first(&registry, "forecast").await, "forecast");

    let arguments = json!({"query": "drizzle"});
    let found = registry.call_as(&Caller::anonymous(), "search_tools", arguments);
    let found = found.await.unwrap().text();
    assert!(found.starts_with("forecast") && !found.contains("umbrella"));
}

#[tokio::test]
async fn each_tool_is_embedded_once_even_by_searches_that_start_together() {
    let embedded = Arc::new(Mutex::new(Vec::new()));
    let seen = Arc::clone(&embedded);
    let embeddings = Embeddings::new(move |texts: Vec<String>| {
        seen.lock().unwrap().extend(texts.clone());
        async move {
            tokio::task::yield_now().await;
            anyhow::Ok(texts.iter().map(|text| vector(text)).collect())
        }
    });
    let registry = registry(tools!(self)).on_demand_with(embeddings);
    tokio::join!(first(&registry, "a"), first(&registry, "b"));
    // Three tools, one example and two queries.
    assert_eq!(embedded.lock().unwrap().len(), 6);
}

#[tokio::test(start_paused = true)]
async fn searches_do_not_queue_to_repeat_a_batch_that_fails() {
    const FAILING_TIME: std::time::Duration = std::time::Duration::from_secs(3);
    let embeddings = Embeddings::new(|texts: Vec<String>| async move {
        if texts.len() == 1 {
            return Ok(vec![vec![1.0]]);
        }
        tokio::time::sleep(FAILING_TIME).await;
        Err("down")
    });
    let registry = registry(tools!(self)).on_demand_with(embeddings);
    let started = tokio::time::Instant::now();
    tokio::join!(
        first(&registry, "a"),
        first(&registry, "b"),
        first(&registry, "c")
    );
    assert_eq!(started.elapsed(), FAILING_TIME);
}

#[tokio::test(start_paused = true)]
async fn keywords_answer_if_the_model_fails() {
    let silent = Embeddings::new(|_| std::future::pending::<anyhow::Result<_>>());
    for registry in [
        with_model(|_| Err("down")),
        with_model(|_| Ok(Vec::new())),
        with_model(|texts| Ok(vec![vec![f32::NAN]; texts.len()])),
        with_model(|texts| Ok(vec![vec![1.0; texts.len()]; texts.len()])),
        registry(tools!(self)).on_demand_with(silent),
    ] {
        assert_eq!(first(&registry, "Oslo").await, "forecast");
        assert!(first(&registry, "drizzle").await.starts_with("No tool"));
    }
}

#[tokio::test]
async fn an_endpoint_is_read_in_openais_format() {
    let server = Server::start(|body, _| {
        let texts = body["input"].as_array().unwrap().iter().enumerate();
        let entry = |(index, text): (usize, &Value)| json!({"index": index, "embedding": vector(text.as_str().unwrap())});
        let data: Value = texts.rev().map(entry).collect();
        json!({ "data": data }).to_string().into_response()
    });
    let server = server.await;
    for url in [server.url.clone(), format!("{}/embeddings", server.url)] {
        let embeddings = Embeddings::endpoint(&url, "mini", Some("k")).unwrap();
        let registry = registry(tools!(self)).on_demand_with(embeddings);
        assert_eq!(first(&registry, "what do I owe").await, "invoice");
    }
    for request in server.requests() {
        assert_eq!(request.path, "/v1/embeddings");
        assert_eq!(request.headers["authorization"], "Bearer k");
        assert_eq!(request.body["model"], "mini");
    }
}

#[tokio::test]
async fn a_server_whose_endpoint_fails_answers_by_keywords_and_logs_why() {
    let failing = (StatusCode::UNAUTHORIZED, "bad key sk-0123456789");
    let server = Server::start(move |_, _| failing.into_response()).await;
    let mut command = tokio::process::Command::new(env!("CARGO_BIN_EXE_fixture"));
    command.args(["serve", "--on-demand", "--embeddings-model", "mini"]);
    command.args(["--embeddings-url", &server.url]);
    command.env("TOOLSPEC_EMBEDDINGS_API_KEY", "sk-0123456789");
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();

    let client = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
    let search = json!({"name": "search_tools", "arguments": {"query": "some rows"}});
    let lines = format!(
        "{}\n{}\n{}\n",
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": search}),
    );
    let stdin = child.stdin.as_mut().unwrap();
    stdin.write_all(lines.as_bytes()).await.unwrap();

    let output = child.wait_with_output().await.unwrap();
    let log = String::from_utf8(output.stderr).unwrap();
    assert!(
        String::from_utf8(output.stdout)
            .unwrap()
            .contains("rows: Exercise")
    );
    assert!(
        log.contains("by keywords alone") && log.contains("bad key <secret>"),
        "{log}"
    );
}
