use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

/// The results of one conversation, in the order of its requests.
fn converse(binary: &str) -> Vec<Value> {
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let requests = [
        ("initialize", hello),
        ("resources/list", json!({})),
        ("tools/call", json!({"name": "count_items"})),
        (
            "tools/call",
            json!({"name": "low_stock", "arguments": {"threshold": 0}}),
        ),
        (
            "tools/call",
            json!({"name": "low_stock", "arguments": {"treshold": 0}}),
        ),
        ("tools/list", json!({})),
    ];
    let mut server = Command::new(binary)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    for (id, (method, params)) in requests.into_iter().enumerate() {
        writeln!(
            server.stdin.as_ref().unwrap(),
            "{}",
            json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
        )
        .unwrap();
    }
    drop(server.stdin.take());
    let output = server.wait_with_output().unwrap().stdout;
    let mut answers: Vec<Value> = serde_json::Deserializer::from_slice(&output)
        .into_iter()
        .map(Result::unwrap)
        .collect();
    answers.sort_by_key(|answer| answer["id"].as_u64());
    answers
        .into_iter()
        .map(|mut answer| answer["result"].take())
        .collect()
}

#[test]
fn clients_see_the_same_server_except_that_a_typo_is_now_caught() {
    let (before, after) = (
        converse(env!("CARGO_BIN_EXE_before")),
        converse(env!("CARGO_BIN_EXE_after")),
    );
    assert_eq!(before[..4], after[..4]);
    assert_eq!(before[4]["content"][0]["text"], "nut, washer");
    assert_eq!(
        after[4]["content"][0]["text"],
        "Unknown argument treshold. Did you mean threshold? Example: threshold=0"
    );
    for list in [&before[5], &after[5]] {
        assert_eq!(
            [&list["tools"][0]["name"], &list["tools"][1]["name"]],
            ["count_items", "low_stock"]
        );
    }
}
