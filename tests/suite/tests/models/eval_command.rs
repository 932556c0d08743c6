//! `eval` on the command line, against a scripted server.

use std::process::Output;

use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde_json::{Value, json};
use toolspec::providers::Api;

use crate::eval::response;
use crate::server::Server;

const KEY: &str = "sk-0123456789";
const ROWS: &str = r#"{"request": "Two rows", "tool": "rows", "arguments": {"total": 2}}"#;

async fn eval(url: &str, cases: impl AsRef<[u8]>, flags: &[&str]) -> Output {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, cases).unwrap();
    let mut command = tokio::process::Command::new(env!("CARGO_BIN_EXE_fixture"));
    command.args(["eval", "--url", url, "--model", "m", "--cases"]);
    command.arg(file.path()).args(flags);
    let output = command.env("TOOLSPEC_EVAL_API_KEY", KEY).output().await;
    let output = output.unwrap();
    assert!(!format!("{output:?}").contains(KEY), "{output:?}");
    output
}

fn stderr(output: &Output) -> &str {
    str::from_utf8(&output.stderr).unwrap()
}

async fn calling(api: Api, name: &'static str) -> Server {
    let body = response(api, &[(name, json!({"total": 2}))]).to_string();
    Server::start(move |_, _| body.clone().into_response()).await
}

#[tokio::test]
async fn it_speaks_both_apis() {
    for (api, name, path, header, value) in [
        (
            Api::OpenAiChat,
            "openai",
            "/v1/chat/completions",
            "authorization",
            format!("Bearer {KEY}"),
        ),
        (
            Api::Anthropic,
            "anthropic",
            "/v1/messages",
            "x-api-key",
            KEY.into(),
        ),
    ] {
        let server = calling(api, "rows").await;
        let flags = ["--api", name, "--extra-body", r#"{"temperature": 0}"#];
        let output = eval(&server.url, ROWS, &flags).await;
        assert!(output.status.success(), "{output:?}");
        let request = &server.requests()[0];
        assert_eq!(request.path, path);
        assert_eq!(request.headers[header], value);
        assert_eq!(request.body["model"], "m");
        assert_eq!(request.body["temperature"], 0);
    }
}

#[tokio::test]
async fn the_exit_code_follows_min_pass() {
    let server = calling(Api::OpenAiChat, "rows").await;
    let cases = format!(
        "\u{feff}{ROWS}\r\n\r\n{}",
        r#"{"request": "Hi", "tool": null}"#
    );
    let utf_16: Vec<u8> = cases.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(
        eval(&server.url, utf_16, &["--min-pass", "0.5"])
            .await
            .status
            .success()
    );

    let output = eval(&server.url, cases, &["--json"]).await;
    assert_eq!(output.status.code(), Some(1));
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!([&report["total"], &report["passed"]], [2, 1]);
    let miss = ["request", "expected", "called", "passed"].map(|key| &report["cases"][1][key]);
    assert_eq!(json!(miss), json!(["Hi", null, "rows", false]));
}

#[tokio::test]
async fn a_busy_server_is_asked_again() {
    let body = response(Api::OpenAiChat, &[("rows", json!({"total": 2}))]).to_string();
    let server = Server::start(move |_, earlier| match earlier {
        0 => StatusCode::TOO_MANY_REQUESTS.into_response(),
        1 => StatusCode::BAD_GATEWAY.into_response(),
        _ => body.clone().into_response(),
    });
    assert!(eval(&server.await.url, ROWS, &[]).await.status.success());
}

#[tokio::test]
async fn a_request_that_waiting_cannot_mend_ends_the_run_without_a_report() {
    for status in [
        StatusCode::UNAUTHORIZED,
        StatusCode::TOO_MANY_REQUESTS,
        StatusCode::OK,
    ] {
        let refusal = (status, [("retry-after", "86400")], format!("bad key {KEY}"));
        let server = Server::start(move |_, _| refusal.clone().into_response()).await;
        let output = eval(&server.url, ROWS, &["--min-pass", "0"]).await;
        assert!(!output.status.success() && output.stdout.is_empty());
        assert!(stderr(&output).contains("bad key <secret>"), "{output:?}");
        assert_eq!(server.requests().len(), 1);
    }
}

#[tokio::test]
async fn a_key_in_the_models_answer_is_hidden() {
    let server = calling(Api::OpenAiChat, KEY).await;
    let output = eval(&server.url, ROWS, &[]).await;
    assert!(String::from_utf8_lossy(&output.stdout).contains("called <secret>"));
}

#[tokio::test]
async fn a_bad_line_is_named() {
    let server = calling(Api::OpenAiChat, "rows").await;
    for bad in [&b"{"[..], b"\xff"] {
        let output = eval(&server.url, [ROWS.as_bytes(), b"\n", bad].concat(), &[]).await;
        assert!(stderr(&output).contains(": line 2"), "{output:?}");
    }
    assert!(server.requests().is_empty());
}
