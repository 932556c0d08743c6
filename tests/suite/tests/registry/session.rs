//! An MCP client on the fixture's standard streams.

use std::os::fd::OwnedFd;
use std::process::Stdio;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::process::Child;

use super::process::{PATIENCE, fixture};

pub struct Session {
    pub child: Child,
    pub input: Option<Box<dyn AsyncWrite + Unpin>>,
    output: BufReader<Box<dyn AsyncRead + Unpin>>,
}

pub fn request(id: u32, method: &str, params: Value) -> String {
    format!(
        "{}\n",
        json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
    )
}

pub fn call(id: u32, name: &str, arguments: Value) -> String {
    request(
        id,
        "tools/call",
        json!({"name": name, "arguments": arguments}),
    )
}

pub fn hello() -> String {
    request(
        0,
        "initialize",
        json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}),
    )
}

pub fn text(answer: &Value) -> &str {
    answer["result"]["content"][0]["text"]
        .as_str()
        .unwrap_or_else(|| panic!("no text in {answer}"))
}

impl Session {
    pub fn on_pipes() -> Self {
        Self::start("serve", &[])
    }

    pub fn start(arguments: &str, environment: &[(&str, &str)]) -> Self {
        let mut child = fixture(arguments, environment)
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        Self {
            input: Some(Box::new(child.stdin.take().unwrap())),
            output: BufReader::new(Box::new(child.stdout.take().unwrap())),
            child,
        }
    }

    /// One socket for both streams, which share their flags.
    pub fn on_a_socket() -> Self {
        let (ours, theirs) = std::os::unix::net::UnixStream::pair().unwrap();
        let child = fixture("serve", &[])
            .stdin(OwnedFd::from(theirs.try_clone().unwrap()))
            .stdout(OwnedFd::from(theirs))
            .spawn()
            .unwrap();
        ours.set_nonblocking(true).unwrap();
        let (output, input) = tokio::net::UnixStream::from_std(ours).unwrap().into_split();
        Self {
            child,
            input: Some(Box::new(input)),
            output: BufReader::new(Box::new(output)),
        }
    }

    pub async fn greeted(mut self) -> Self {
        assert_eq!(
            self.ask(hello()).await["result"]["serverInfo"]["name"],
            "suite"
        );
        self
    }

    pub async fn send(&mut self, bytes: impl AsRef<[u8]>) {
        self.input
            .as_mut()
            .unwrap()
            .write_all(bytes.as_ref())
            .await
            .unwrap();
    }

    pub async fn next(&mut self) -> Value {
        let mut line = String::new();
        tokio::time::timeout(PATIENCE, self.output.read_line(&mut line))
            .await
            .unwrap()
            .unwrap();
        serde_json::from_str(&line).unwrap_or_else(|_| panic!("not a message: {line:?}"))
    }

    pub async fn ask(&mut self, bytes: impl AsRef<[u8]>) -> Value {
        self.send(bytes).await;
        self.next().await
    }
}
