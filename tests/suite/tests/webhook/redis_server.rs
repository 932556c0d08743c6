//! A `redis-server` of the test's own, on a Unix socket.
#![allow(dead_code, reason = "each test program uses its own part of this")]

use std::path::PathBuf;
use std::process::Stdio;

use tokio::process::{Child, Command};

use super::process::until;

pub struct RedisServer {
    pub process: Child,
    folder: tempfile::TempDir,
}

impl RedisServer {
    pub async fn start(options: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let process = Command::new("redis-server")
            .args(["--port", "0", "--save", "", "--unixsocket"])
            .arg(folder.path().join("socket"))
            .args(options.split_whitespace())
            .current_dir(&folder)
            .stdout(Stdio::null())
            .kill_on_drop(true)
            .spawn()
            .unwrap();
        let server = Self { process, folder };
        until(|| server.socket().exists()).await;
        server
    }

    pub fn socket(&self) -> PathBuf {
        self.folder.path().join("socket")
    }

    pub fn url(&self) -> String {
        format!("redis+unix://{}", self.socket().display())
    }

    /// What `redis-cli` prints.
    pub async fn command(&self, words: &[&str]) -> String {
        let mut cli = Command::new("redis-cli");
        let output = cli.arg("-s").arg(self.socket()).args(words).output();
        String::from_utf8(output.await.unwrap().stdout).unwrap()
    }

    /// `STOP` makes the server fall silent with its connections open, and `CONT` wakes it.
    pub async fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.process.id().unwrap());
        let status = Command::new("sh").args(["-c", &kill]).status();
        assert!(status.await.unwrap().success());
    }
}
