//! The fixture server as a child process. Tests wait for events, with a limit only against hanging.
#![allow(dead_code, reason = "each test program uses its own part of this")]

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

pub const PATIENCE: Duration = Duration::from_secs(60);

pub fn fixture(arguments: &str, environment: &[(&str, &str)]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fixture"));
    command
        .args(arguments.split(' '))
        .env_clear()
        .env("PATH", env!("PATH"))
        .envs(environment.iter().copied())
        .kill_on_drop(true);
    command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

/// The exit code, stdout and stderr.
pub async fn finish(child: Child) -> (i32, String, String) {
    let output = tokio::time::timeout(PATIENCE, child.wait_with_output())
        .await
        .unwrap()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

pub async fn run(arguments: &str, environment: &[(&str, &str)]) -> (i32, String, String) {
    finish(fixture(arguments, environment).spawn().unwrap()).await
}

/// Starts a server on a free loopback port, and reads its URL from the log.
pub async fn listening(arguments: &str, environment: &[(&str, &str)]) -> (Child, String) {
    let mut child = fixture(&format!("{arguments} 127.0.0.1:0"), environment)
        .spawn()
        .unwrap();
    let mut log = BufReader::new(child.stderr.as_mut().unwrap()).lines();
    loop {
        let line = log.next_line().await.unwrap().expect("the server ended");
        if let Some(url) = line.split(' ').find(|word| word.starts_with("http://")) {
            return (child, url.into());
        }
    }
}

pub async fn terminate(child: &Child) {
    let status = Command::new("sh")
        .arg("-c")
        .arg(format!("kill -TERM {}", child.id().unwrap()))
        .status();
    assert!(status.await.unwrap().success());
}

pub async fn until(mut is_so: impl FnMut() -> bool) {
    let waiting = async {
        while !is_so() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::time::timeout(PATIENCE, waiting).await.unwrap();
}

/// The folder through which a test steers the tools `wait` and `block`.
pub struct Gate(tempfile::TempDir);

impl Gate {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn arguments(&self) -> serde_json::Value {
        serde_json::json!({ "folder": self.0.path() })
    }

    pub fn has(&self, note: impl AsRef<Path>) -> bool {
        self.0.path().join(note).exists()
    }

    pub async fn noted(&self, note: &str) {
        until(|| self.has(note)).await;
    }

    pub fn open(&self) {
        std::fs::write(self.0.path().join("go"), "").unwrap();
    }
}

pub fn client() -> reqwest::Client {
    reqwest::Client::builder()
        .no_proxy()
        .timeout(PATIENCE)
        .build()
        .unwrap()
}
