//! What becomes of a running task when the server stops.

use std::process::Stdio;

use serde_json::json;
use tokio::io::AsyncWriteExt;

use super::client::{request_line, with_the_extension};
use super::process::{finish, fixture};

#[tokio::test]
async fn the_end_of_input_lets_a_task_finish() {
    let mut server = fixture("serve", &[]).stdin(Stdio::piped()).spawn().unwrap();
    let call = json!({"name": "slow_compute", "arguments": {"seconds": 1}});
    let line = request_line("tools/call", call, &with_the_extension());
    let mut input = server.stdin.take().unwrap();
    input.write_all(line.as_bytes()).await.unwrap();
    drop(input);
    let (code, response, log) = finish(server).await;
    assert!(response.contains("taskId"), "{response}");
    assert!(code == 0 && log.contains(r#"outcome="ok""#), "{log}");
}
