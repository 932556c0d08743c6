//! What a client sees of the server before and after.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

const BEFORE: &str = env!("CARGO_BIN_EXE_before");
const AFTER: &str = env!("CARGO_BIN_EXE_after");

/// The whole response to one request, which follows the handshake unless it is the handshake.
fn ask(binary: &str, method: &str, params: Value) -> Value {
    let mut server = Command::new(binary)
        .args(["--site", "north"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = server.stdin.take().unwrap();
    let mut send = |id: u32, method: &str, params: Value| {
        let request = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
        writeln!(input, "{request}").unwrap();
    };
    let client = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
    send(0, "initialize", hello);
    if method != "initialize" {
        send(1, method, params);
    }
    drop(input);
    let output = String::from_utf8(server.wait_with_output().unwrap().stdout).unwrap();
    serde_json::from_str(output.lines().last().unwrap()).unwrap()
}

fn call(binary: &str, name: &str, arguments: Value) -> Value {
    ask(
        binary,
        "tools/call",
        json!({"name": name, "arguments": arguments}),
    )
}

fn text(response: &Value) -> &str {
    response["result"]["content"][0]["text"].as_str().unwrap()
}

#[test]
fn moved_and_unmoved_tools_answer_as_before() {
    let calls = [
        ("site_name", json!({}), "north"),
        ("low_stock", json!({"threshold": 0}), "washer"),
        (
            "take_out",
            json!({"item": "nut", "pieces": 2}),
            "1 left. Booked as request 1.",
        ),
    ];
    for (name, arguments, expected) in calls {
        let after = call(AFTER, name, arguments.clone());
        assert_eq!(text(&after), expected);
        assert_eq!(after, call(BEFORE, name, arguments));
    }
}

#[test]
fn the_server_keeps_its_name_instructions_resources_and_tools() {
    let hello = &ask(AFTER, "initialize", json!({}))["result"];
    assert_eq!(hello["serverInfo"]["name"], "warehouse");
    assert!(hello["capabilities"]["resources"].is_object());
    let instructions = hello["instructions"].as_str().unwrap();
    assert!(
        instructions.starts_with("Item names are singular") && instructions.contains("take_out")
    );

    let resources = |binary| ask(binary, "resources/list", json!({}));
    assert_eq!(resources(AFTER), resources(BEFORE));

    let list = ask(AFTER, "tools/list", json!({}));
    let tools = list["result"]["tools"].as_array().unwrap();
    let names: Vec<_> = tools.iter().map(|tool| &tool["name"]).collect();
    assert_eq!(names, ["site_name", "low_stock", "take_out"]);
}

#[test]
fn a_typo_is_now_caught_and_a_quoted_number_repaired() {
    let typo = json!({"treshold": 0});
    assert_eq!(
        text(&call(BEFORE, "low_stock", typo.clone())),
        "nut, washer"
    );
    assert_eq!(
        text(&call(AFTER, "low_stock", typo)),
        "Unknown argument treshold. Did you mean threshold? Example: threshold=0"
    );
    let quoted = json!({"threshold": "0"});
    assert_eq!(text(&call(AFTER, "low_stock", quoted)), "washer");
}

#[test]
fn an_error_now_reaches_the_model_as_a_result() {
    let too_many = json!({"item": "nut", "pieces": 9});
    assert!(call(BEFORE, "take_out", too_many.clone())["error"].is_object());
    let after = call(AFTER, "take_out", too_many);
    assert_eq!(after["result"]["isError"], true);
    assert_eq!(text(&after), "There are not 9 pieces of nut.");
}
