//! `App` inside a team's own program: `src/bin/backend.rs`.

use std::process::Stdio;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::Command;

use super::process::{client, finish};

struct Ended {
    code: i32,
    stdout: String,
    stderr: String,
}

fn backend(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_backend"));
    command.args(arguments.split_whitespace());
    command.env_clear().kill_on_drop(true);
    command.stdin(Stdio::piped());
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

async fn run_with_input(arguments: &str, input: &str) -> Ended {
    let mut child = backend(arguments).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(input.as_bytes()).await.unwrap();
    drop(stdin);
    let (code, stdout, stderr) = finish(child).await;
    Ended {
        code,
        stdout,
        stderr,
    }
}

async fn run(arguments: &str) -> Ended {
    run_with_input(arguments, "").await
}

/// A request of 2026-07-28, which needs no handshake.
fn request(method: &str, mut params: Value) -> Value {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

/// The result of one request to the default command.
async fn on_stdio(method: &str, params: Value) -> Value {
    let served = run_with_input("--group north", &format!("{}\n", request(method, params))).await;
    let mut response: Value = serde_json::from_str(&served.stdout).unwrap();
    assert!(response.get("result").is_some(), "{response}");
    response["result"].take()
}

#[tokio::test]
async fn the_teams_flags_and_commands_stand_beside_ours() {
    assert_eq!(run("migrate").await.stdout, "migrated\n");
    assert_eq!(run("nested call tenant --compact").await.stdout, "acme\n");
    let help = run("--help").await.stdout;
    assert!(help.starts_with("Runs the back end"), "{help}");
    assert!(help.contains("Bring the database") && help.contains("Serve MCP"));

    assert_eq!(run("--name south call tenant").await.stdout, "south\n");
    // Each `--group` keeps its own meaning.
    let call = run("--group north call tenant --group reading").await;
    assert_eq!(call.stdout, "north\n");
    let list = run("--group north list --group reading").await.stdout;
    assert!(list.contains("tenant") && !list.contains("purge"), "{list}");
}

#[tokio::test]
async fn no_flag_hands_a_moved_tool_back_to_the_teams_handler() {
    let call = request("tools/call", json!({"name": "purge"}));
    for flags in ["--exclude purge", "--group reading", "--on-demand"] {
        let served = run_with_input(&format!("serve {flags}"), &format!("{call}\n")).await;
        assert!(
            served.stdout.contains("Unknown tool"),
            "{flags}: {}",
            served.stdout
        );
    }
}

#[tokio::test]
async fn filters_may_stand_before_or_after_the_command() {
    for arguments in ["--exclude wipe list", "list --exclude wipe"] {
        let (_, list, _) = super::process::run(arguments, &[]).await;
        assert!(list.contains("wait") && !list.contains("wipe"), "{list}");
    }
}

#[tokio::test]
async fn an_alias_is_accepted_and_never_published() {
    assert_eq!(run(r#"call tenant {"shout":true}"#).await.stdout, "ACME\n");
    assert!(!run("export --format mcp").await.stdout.contains("shout"));
}

#[tokio::test]
async fn the_default_command_serves_the_teams_handler_as_the_local_caller() {
    let called = on_stdio("tools/call", json!({"name": "tenant"})).await;
    assert_eq!(called["content"][0]["text"], "north");
    let resources = on_stdio("resources/list", json!({})).await;
    assert_eq!(resources["resources"][0]["name"], "handbook");
    assert_eq!(
        on_stdio("prompts/list", json!({})).await["prompts"],
        json!([])
    );
    let server = on_stdio("server/discover", json!({})).await;
    let capabilities = &server["capabilities"];
    assert!(capabilities["resources"].is_object() && capabilities["tools"].is_object());
}

#[tokio::test]
async fn a_client_of_the_teams_handler_hears_when_our_tools_change() {
    let mut server = backend("").spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    let mut output = BufReader::new(server.stdout.take().unwrap()).lines();
    let wanted = json!({"notifications": {"toolsListChanged": true}});
    let mut message = request("subscriptions/listen", wanted);
    // Each answer is followed by another change, since the first may precede the subscription.
    for id in 2..1000 {
        input
            .write_all(format!("{message}\n").as_bytes())
            .await
            .unwrap();
        let line = output.next_line().await.unwrap().unwrap();
        if line.contains("notifications/tools/list_changed") {
            return;
        }
        message = request("tools/call", json!({"name": "retire_count"}));
        message["id"] = id.into();
    }
    panic!("no change was announced");
}

#[tokio::test]
async fn export_prints_what_a_client_lists() {
    let exported: Value = serde_json::from_str(&run("export --format mcp").await.stdout).unwrap();
    assert_eq!(exported, on_stdio("tools/list", json!({})).await["tools"]);
    assert_eq!(
        exported[3]["_meta"],
        json!({"example.com/team": ["ops", 1]})
    );
    assert_eq!(
        exported[3]["icons"][0]["src"],
        "https://example.com/tenant.png"
    );
}

#[tokio::test]
async fn pages_show_examples_notes_questions_and_variants() {
    let expected = [
        (
            "show tenant",
            "  # Who am I, *loudly*?\n  call tenant '{\"isLoud\":true}'\n",
        ),
        ("show tenant", "Icon: https://example.com/tenant.png\n"),
        (
            "show purge",
            "asks the user for reason, asks the user to confirm",
        ),
        ("show count", "range  one of 2 forms, required\n"),
        (
            "show count",
            "range.rows  integer, required with range.type=\"first\"\n",
        ),
        (
            "export --format markdown",
            r#"| Who am I, \*loudly\*? | {"isLoud":true} |"#,
        ),
        (
            "export --format markdown",
            r#"- **Meta:** {"example.com/team":"#,
        ),
    ];
    for (command, line) in expected {
        let page = run(command).await.stdout;
        assert!(page.contains(line), "{command} lacks {line}:\n{page}");
    }
}

#[tokio::test]
async fn a_declared_output_schema_needs_a_structured_result() {
    let all = run(r#"call count {"range":{"type":"all"}}"#).await;
    assert_eq!(all.stdout, "{\"rows\":312}\n");
    let first = run(r#"call count {"range":{"type":"first","rows":1}}"#).await;
    assert_eq!(first.code, 1);
    assert!(
        first.stderr.contains("no structured result"),
        "{}",
        first.stderr
    );
}

#[tokio::test]
async fn call_takes_its_answers_from_flags_and_shows_progress() {
    let done = run("call purge --answer reason=stale --yes").await;
    assert_eq!(done.stdout, "312 stale rows are gone.\n");
    let shown = "? Why?\n? Delete 312 rows, as they are stale?\n[1/2] half";
    assert!(done.stderr.starts_with(shown), "{}", done.stderr);
    assert!(!done.stderr.contains('\x1b'));
    let done = run("call purge --answer reason=1.10 --yes").await;
    assert_eq!(done.stdout, "312 1.10 rows are gone.\n");
}

#[tokio::test]
async fn a_failed_call_exits_1_even_if_nobody_reads_why() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let status = backend("call purge")
        .stdout(writer)
        .spawn()
        .unwrap()
        .wait()
        .await
        .unwrap();
    assert_eq!(status.code(), Some(1));
}

#[tokio::test]
async fn a_panics_message_cannot_steer_the_terminal() {
    let log = run("--group \x1b[2J call tenant").await.stderr;
    assert!(
        log.contains("no tenant is called") && !log.contains('\x1b'),
        "{log:?}"
    );
}

#[tokio::test]
async fn without_a_terminal_or_a_flag_call_runs_nothing() {
    let refusals = [
        ("call purge --answer reason=stale", "--yes"),
        ("call purge --yes", "--answer reason=JSON"),
        (
            "call purge --yes --answer raeson=stale",
            "asks for reason, and not for raeson",
        ),
        (
            "call purge --yes --answer stale",
            "write --answer NAME=JSON",
        ),
    ];
    for (command, advice) in refusals {
        let Ended {
            code,
            stdout,
            stderr,
        } = run(command).await;
        let said = stdout + &stderr;
        assert!(code == 1 && said.contains(advice), "{command}: {said}");
        assert!(!said.contains("rows are gone"), "{command}");
    }
}

#[tokio::test]
async fn over_http_hooks_reach_the_opened_state_and_the_local_caller_is_nobody() {
    let mut server = backend("serve --http 127.0.0.1:0").spawn().unwrap();
    let mut log = BufReader::new(server.stderr.take().unwrap()).lines();
    let url = loop {
        let line = log.next_line().await.unwrap().expect("the server ended");
        if let Some(url) = line.split(' ').find(|word| word.starts_with("http://")) {
            break url.to_owned();
        }
    };
    let post = async |key: &str, method: &str, params: Value| {
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        let request = client().post(&url).header("x-key", key).json(&message);
        let request = request.header("accept", "application/json, text/event-stream");
        request.send().await.unwrap()
    };
    let text = async |method, params| post("sesame", method, params).await.text().await.unwrap();

    assert_eq!(post("wrong", "tools/list", json!({})).await.status(), 401);
    assert!(
        text("tools/call", json!({"name": "tenant"}))
            .await
            .contains("remote")
    );
    assert!(text("resources/list", json!({})).await.contains("handbook"));
    let tools = text("tools/list", json!({})).await;
    assert!(
        tools.contains("tenant") && !tools.contains("purge"),
        "{tools}"
    );
    let version = client()
        .get(url.replace("/mcp", "/version"))
        .header("x-key", "sesame");
    assert_eq!(version.send().await.unwrap().text().await.unwrap(), "7");
}

#[tokio::test]
async fn a_hook_without_its_state_stops_the_start() {
    let ended = run("--without-keys serve --http 127.0.0.1:0").await;
    assert_eq!(ended.code, 1);
    assert!(
        ended.stderr.contains("`State<backend::Key>`"),
        "{}",
        ended.stderr
    );
}
