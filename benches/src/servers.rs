//! Running servers.

use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use anyhow::Result;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};

use crate::client::{Session, WEBHOOK_SECRET, listen, posts_a_second};
use crate::project::{Peer, Project};
use crate::report::{Better, PEERS, compare, heading};
use crate::tools;

fn binaries(projects: &[Project]) -> Result<Vec<PathBuf>> {
    projects.iter().map(Project::release).collect()
}

/// The programs with their default features.
fn on_stdio(tools: &[Value]) -> Result<Vec<PathBuf>> {
    binaries(&Project::for_each_peer("start", tools, |_| String::new())?)
}

fn progress_cases() -> [(&'static str, Value); 2] {
    [
        ("a progress token", tools::call_with_progress_token(0)),
        (
            "a progress token for a tool with a `CallContext`",
            tools::call_with_progress_token(tools::REPORTING_TOOL),
        ),
    ]
}

pub fn stdio(rounds: usize) -> Result<()> {
    let binaries = on_stdio(&tools::generate(120))?;
    heading("stdio, 120 tools (a second)", PEERS);
    for (streams, on_sockets) in [("socket pair", true), ("pipes", false)] {
        for (label, labels, in_flight) in [
            ("calls, 32 in flight", 2, 32),
            ("calls, one at a time", 2, 1),
            ("calls of 10,000 items", 10_000, 1),
        ] {
            let measure = |binary: &PathBuf, _| {
                Session::open(binary, on_sockets)?.calls_a_second(&tools::call(labels), in_flight)
            };
            compare(
                &format!("{label}, {streams}"),
                Better::Higher,
                &binaries,
                rounds,
                measure,
            )?;
        }
    }
    for (label, call) in progress_cases() {
        let measure = |binary: &PathBuf, _| Session::open(binary, true)?.calls_a_second(&call, 1);
        compare(
            &format!("{label}, one at a time, socket pair"),
            Better::Higher,
            &binaries,
            rounds,
            measure,
        )?;
    }
    let lists = |binary: &PathBuf, _| {
        Session::open(binary, false)?.rate(
            "tools/list",
            &json!({}),
            1,
            Duration::from_secs(1),
            "inputSchema",
        )
    };
    compare(
        "`tools/list`, pipes",
        Better::Higher,
        &binaries,
        rounds,
        lists,
    )
}

pub fn http(rounds: usize) -> Result<()> {
    let projects = Project::for_each_peer("serve", &tools::generate(120), Peer::http)?;
    let binaries = binaries(&projects)?;
    heading("HTTP, 120 tools (calls a second)", PEERS);
    let plain = [
        ("2025-11-25", 32, 2),
        ("2026-07-28", 32, 2),
        ("2026-07-28", 1, 2),
        ("2026-07-28", 1, 10_000),
    ]
    .map(|(revision, connections, labels)| {
        (
            revision,
            connections,
            format!("{labels} items"),
            tools::call(labels),
        )
    });
    let with_progress =
        progress_cases().map(|(label, call)| ("2026-07-28", 32, label.into(), call));
    for (revision, connections, label, call) in plain.into_iter().chain(with_progress) {
        let request = http_call(revision, call, "");
        let measure = |binary: &PathBuf, _| {
            listen(binary, &["serve", "--http"]).and_then(|(_server, address)| {
                posts_a_second(&address, "/mcp", connections, &request)
            })
        };
        compare(
            &format!("{revision}, {connections} in flight, {label}"),
            Better::Higher,
            &binaries,
            rounds,
            measure,
        )?;
    }
    heading("Webhook (calls a second)", &PEERS[..1]);
    for (connections, labels) in [(32, 2), (1, 2), (1, 10_000)] {
        let call = tools::call(labels);
        let (tool, arguments) = (call["name"].to_string(), call["arguments"].to_string());
        let request = |id| {
            signed(format!(
                r#"{{"type":"tool_call","call_id":"{id}","user_id":"u","tool":{tool},"arguments":{arguments}}}"#
            ))
        };
        let measure = |binary: &PathBuf, _| {
            listen(binary, &["webhook", "serve", "--addr"]).and_then(|(_server, address)| {
                posts_a_second(&address, "/jlt/tools", connections, request)
            })
        };
        compare(
            &format!("{connections} in flight, {labels} items"),
            Better::Higher,
            &binaries[..1],
            rounds,
            measure,
        )?;
    }
    Ok(())
}

/// The headers and the body of `call`, for each request id.
pub fn http_call(
    revision: &str,
    mut call: Value,
    more_headers: &str,
) -> impl Fn(usize) -> (String, String) + use<> {
    let mut headers = format!("MCP-Protocol-Version: {revision}\r\n{more_headers}");
    headers += "Accept: application/json, text/event-stream\r\n";
    if revision == "2026-07-28" {
        let name = call["name"].as_str().unwrap_or_default();
        headers += &format!("Mcp-Method: tools/call\r\nMcp-Name: {name}\r\n");
        call["_meta"]["io.modelcontextprotocol/protocolVersion"] = revision.into();
        call["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
    }
    let call = call.to_string();
    move |id| {
        let body =
            format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"tools/call","params":{call}}}"#);
        (headers.clone(), body)
    }
}

fn signed(body: String) -> (String, String) {
    let now = SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default()
        .as_secs();
    let mac =
        Hmac::<sha2::Sha256>::new_from_slice(WEBHOOK_SECRET.as_bytes()).expect("any key will do");
    let signature = hex::encode(
        mac.chain_update(format!("{now}."))
            .chain_update(&body)
            .finalize()
            .into_bytes(),
    );
    (
        format!("X-Jlt-Timestamp: {now}\r\nX-Jlt-Signature: {signature}\r\n"),
        body,
    )
}

pub fn start(tools: &[Value], rounds: usize) -> Result<()> {
    let binaries = on_stdio(tools)?;
    heading(&format!("Start, {} tools", tools.len()), PEERS);
    start_of(&binaries, rounds)
}

/// Prints the rows for the start of these programs.
pub fn start_of(binaries: &[PathBuf], rounds: usize) -> Result<()> {
    let listed = |binary: &PathBuf| {
        let mut session = Session::open(binary, false)?;
        session.rate("tools/list", &json!({}), 1, Duration::ZERO, "inputSchema")?;
        anyhow::Ok(session)
    };
    let to_list = |binary: &PathBuf, _| {
        let started = Instant::now();
        let _session = listed(binary)?;
        Ok(started.elapsed().as_secs_f64() * 1e3)
    };
    let first_call = |binary: &PathBuf, _| {
        let mut session = listed(binary)?;
        let call = tools::call(2);
        let rate = session.rate("tools/call", &call, 1, Duration::ZERO, "late delivery")?;
        Ok(1e3 / rate)
    };
    let memory = |binary: &PathBuf, _| listed(binary)?.resident_megabytes();
    let many = 20 * rounds;
    compare(
        "to the first list (ms)",
        Better::Lower,
        binaries,
        many,
        to_list,
    )?;
    compare(
        "the first call (ms)",
        Better::Lower,
        binaries,
        many,
        first_call,
    )?;
    compare(
        "resident memory (MB)",
        Better::Lower,
        binaries,
        rounds,
        memory,
    )
}
