//! What only toolspec has, each beside its own plain case.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::client::{Session, listen, posts_a_second};
use crate::issuer::{Issuer, RESOURCE};
use crate::project::{Peer, Project};
use crate::report::{Better, compare, heading, median};
use crate::{builds, servers, source, tools};

/// Few enough for the default store of tasks, with large results too.
const MAX_REPEATS: usize = 1000;

pub fn all(rounds: usize) -> Result<()> {
    let source = source::program(Peer::Toolspec, &tools::generate(10));
    let source = source + include_str!("../templates/features.rs");
    let project = with_all_features("features".into(), source)?;
    let binary = project.release()?;
    calls(&binary)?;
    tokens(&binary, &project.target, rounds)?;
    examples(rounds)
}

/// Runs the program of `templates/library.rs`, which times itself.
pub fn library(tools: &[Value]) -> Result<()> {
    let source = source::tools(Peer::Toolspec, &tools::with_examples(tools));
    let source = source + include_str!("../templates/library.rs");
    let binary = with_all_features(format!("library{}", tools.len()), source)?.release()?;
    heading(&format!("The library, {} tools", tools.len()), &["median"]);
    let status = Command::new(binary).status()?;
    ensure!(status.success(), "the library's benchmark failed");
    Ok(())
}

fn with_all_features(name: String, source: String) -> Result<Project> {
    let tables = Peer::Toolspec.dependency() + &Peer::Toolspec.http();
    Project::new(name, &tables, source)
}

/// Prepares a session and a call, and gives the step to time.
type Case = fn(&mut Session, Value) -> Result<Step>;
type Step = Box<dyn Fn(&mut Session) -> Result<Value>>;

fn calls(binary: &Path) -> Result<()> {
    let cases: [(&str, &str, Case); 5] = [
        ("an `async fn`", "echo", plain),
        ("a plain `fn`", "echo_plain", plain),
        ("a confirmed call, both rounds", "echo_confirmed", confirmed),
        ("a task, from the call to its result", "echo_task", task),
        ("one poll of a finished task", "echo_task", poll),
    ];
    heading("stdio, one at a time (µs)", &["2 items", "10,000 items"]);
    for (label, tool, case) in cases {
        let small = microseconds(binary, case, call(tool, 2))?;
        let large = microseconds(binary, case, call(tool, 10_000))?;
        println!("| {label} | {small:.0} | {large:.0} |");
    }
    Ok(())
}

fn microseconds(binary: &Path, case: Case, call: Value) -> Result<f64> {
    let mut session = Session::start(binary, false)?;
    let step = case(&mut session, call)?;
    let (mut samples, begun) = (Vec::new(), Instant::now());
    while samples.len() < MAX_REPEATS && begun.elapsed() < Duration::from_secs(1) {
        let started = Instant::now();
        let result = step(&mut session)?;
        samples.push(started.elapsed().as_secs_f64() * 1e6);
        let text = result["content"][0]["text"].as_str().unwrap_or_default();
        ensure!(text.contains("label-0"), "a wrong result: {result}");
    }
    Ok(median(samples))
}

/// A call of revision 2026-07-28, from a client that takes questions and tasks.
fn call(tool: &str, labels: usize) -> Value {
    let labels = tools::call(labels)["arguments"]["labels"].take();
    let extensions = json!({"io.modelcontextprotocol/tasks": {}});
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {"elicitation": {}, "extensions": extensions},
    });
    json!({"name": tool, "arguments": {"labels": labels}, "_meta": meta})
}

fn plain(_: &mut Session, call: Value) -> Result<Step> {
    Ok(Box::new(move |session| session.result("tools/call", &call)))
}

fn confirmed(_: &mut Session, call: Value) -> Result<Step> {
    Ok(Box::new(move |session| {
        let mut question = session.result("tools/call", &call)?;
        let mut answered = call.clone();
        answered["requestState"] = question["requestState"].take();
        answered["inputResponses"] = json!({"confirm": {"action": "accept"}});
        session.result("tools/call", &answered)
    }))
}

fn task(_: &mut Session, call: Value) -> Result<Step> {
    Ok(Box::new(move |session| {
        let task = start_task(session, &call)?;
        await_task(session, &task)
    }))
}

fn poll(session: &mut Session, call: Value) -> Result<Step> {
    let task = start_task(session, &call)?;
    Ok(Box::new(move |session| await_task(session, &task)))
}

/// Gives the parameters of a poll.
fn start_task(session: &mut Session, call: &Value) -> Result<Value> {
    let task = session.result("tools/call", call)?;
    Ok(json!({"taskId": task["taskId"], "_meta": call["_meta"]}))
}

fn await_task(session: &mut Session, task: &Value) -> Result<Value> {
    loop {
        let mut state = session.result("tasks/get", task)?;
        if state["status"] != "working" {
            return Ok(state["result"].take());
        }
    }
}

fn tokens(binary: &Path, folder: &Path, rounds: usize) -> Result<()> {
    let issuer = Issuer::start(folder)?;
    let oauth = ["--oauth-issuer", &issuer.url, "--oauth-resource", RESOURCE];
    let bearer = format!("Authorization: Bearer {}\r\n", issuer.token);
    let servers = [(&oauth[..], bearer.as_str()), (&[], "")];
    let columns = ["an RS256 token", "no token", "ratio"];
    heading("HTTP (calls a second)", &columns);
    for (connections, labels) in [(32, 2), (1, 2), (1, 10_000)] {
        let measure = |(flags, header): &(&[&str], &str), _| {
            let (_server, address) = listen(binary, &[&["serve"], *flags, &["--http"]].concat())?;
            let request = servers::http_call("2026-07-28", tools::call(labels), header);
            posts_a_second(&address, "/mcp", connections, request)
        };
        let label = format!("{connections} in flight, {labels} items");
        compare(&label, Better::Higher, &servers, rounds, measure)?;
    }
    Ok(())
}

fn examples(rounds: usize) -> Result<()> {
    let without = tools::generate(120);
    let project = |name: &str, tools: &[Value]| {
        let source = source::program(Peer::Toolspec, tools);
        Project::new(name.into(), &Peer::Toolspec.dependency(), source)
    };
    let projects = [
        project("with-examples", &tools::with_examples(&without))?,
        project("start120-toolspec", &without)?,
    ];
    heading("120 tools", &["three examples each", "none", "ratio"]);
    builds::edits(&projects, &["build"], rounds)?;
    let binaries = [projects[0].release()?, projects[1].release()?];
    servers::start_of(&binaries, rounds)
}
