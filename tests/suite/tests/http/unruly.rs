//! The server whose tools misbehave, as a child process.

use std::process::{ExitStatus, Stdio};

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStderr, ChildStdout, Command};
use tokio::time::timeout;

use super::process::PATIENCE;
use super::requests::NEW;

pub struct Unruly {
    pub child: Child,
    /// Nobody reads it between calls of [`Self::logged`].
    pub stderr: Option<Lines<BufReader<ChildStderr>>>,
    stdout: Lines<BufReader<ChildStdout>>,
}

impl Unruly {
    /// `arguments` go through a shell. The server may have 128 descriptors, and leaves no core file.
    pub fn start(arguments: &str) -> Self {
        let mut child = Command::new("sh")
            .arg("-c")
            .arg(format!(
                r#"ulimit -n 128; ulimit -c 0; exec "$0" {arguments}"#
            ))
            .arg(env!("CARGO_BIN_EXE_unruly"))
            .env_remove("RUST_LOG")
            .env_remove("TOOLSPEC_BEARER_TOKEN")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .unwrap();
        Self {
            stderr: Some(BufReader::new(child.stderr.take().unwrap()).lines()),
            stdout: BufReader::new(child.stdout.take().unwrap()).lines(),
            child,
        }
    }

    /// The server and its URL.
    pub async fn on_http() -> (Self, String) {
        let mut server = Self::start("serve --http 127.0.0.1:0 1>&2");
        let line = server.logged("http://").await;
        let url = line.split(' ').find(|word| word.starts_with("http://"));
        (server, url.unwrap().to_owned())
    }

    /// Reads stderr up to the next line that holds `text`.
    pub async fn logged(&mut self, text: &str) -> String {
        let stderr = self.stderr.as_mut().unwrap();
        loop {
            let line = timeout(PATIENCE, stderr.next_line())
                .await
                .unwrap()
                .unwrap();
            let line = line.unwrap_or_else(|| panic!("stderr ended without `{text}`"));
            if line.contains(text) {
                return line;
            }
        }
    }

    pub async fn send_call(&mut self, tool: &str) {
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": NEW,
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let params = json!({"name": tool, "_meta": meta});
        let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        let stdin = self.child.stdin.as_mut().unwrap();
        stdin
            .write_all(format!("{call}\n").as_bytes())
            .await
            .unwrap();
    }

    /// The result of a call on stdio.
    pub async fn call(&mut self, tool: &str) -> Value {
        self.send_call(tool).await;
        let line = timeout(PATIENCE, self.stdout.next_line()).await.unwrap();
        let mut answer: Value = serde_json::from_str(&line.unwrap().unwrap()).unwrap();
        answer["result"].take()
    }

    /// Closes its input, and waits for it to end.
    pub async fn end(&mut self) -> ExitStatus {
        timeout(PATIENCE, self.child.wait()).await.unwrap().unwrap()
    }
}
