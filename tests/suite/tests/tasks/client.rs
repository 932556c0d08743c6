//! A client of 2026-07-28 on an in-memory transport, and the tools that it calls.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};
use toolspec::mcp::rmcp::ServiceExt;
use toolspec::mcp::{Server, Tasks};
use toolspec::{CallContext, Registry, State, ToolError, tools};

/// How many calls of `work` have got how far.
#[derive(Default)]
pub struct Tally {
    pub started: AtomicU32,
    pub finished: AtomicU32,
    pub cancelled: AtomicU32,
}

suite::tools_for_tests! {
    #[tool(task)]
    async fn work(
        /** How long, in seconds. */ seconds: u32,
        /** How large the result is, in bytes. */ #[arg(default = 1)] bytes: u32,
        /** Repeated in the progress. */ #[arg(secret)] token: Option<String>,
        /** Never repeated. */ #[arg(rename = "note")] _note: Option<String>,
        tally: State<Tally>,
        context: CallContext,
    ) -> String {
        tally.started.fetch_add(1, Ordering::SeqCst);
        let (cancellation, watcher) = (context.cancellation_token().clone(), tally.clone());
        tokio::spawn(async move {
            cancellation.cancelled().await;
            watcher.cancelled.fetch_add(1, Ordering::SeqCst);
        });
        let message = token.unwrap_or("Working".into());
        for done in 0..seconds {
            context.progress(done.into(), Some(seconds.into()), &message).await;
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
        tally.finished.fetch_add(1, Ordering::SeqCst);
        "x".repeat(bytes as usize)
    }

    #[tool(task)]
    async fn fail(/** Panic, and do not return an error. */ crash: bool) -> Result<(), ToolError> {
        assert!(!crash, "hunter2");
        Err(ToolError::new("No such shard."))
    }
}

pub fn server(tasks: Tasks) -> (Server, State<Tally>) {
    let registry = Registry::builder(tools!(self)).state(Tally::default());
    let registry = registry.build().unwrap();
    let tally = registry.state().unwrap();
    (Server::new(registry).with_tasks(tasks), tally)
}

pub fn count(counter: &AtomicU32) -> u32 {
    counter.load(Ordering::SeqCst)
}

pub fn text_of(result: &Value) -> &str {
    result["content"][0]["text"].as_str().unwrap()
}

pub fn with_the_extension() -> Value {
    json!({"extensions": {"io.modelcontextprotocol/tasks": {}}})
}

pub fn request_line(method: &str, mut params: Value, capabilities: &Value) -> String {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": capabilities,
    });
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
    format!("{request}\n")
}

pub struct Client {
    stream: BufReader<DuplexStream>,
    pub capabilities: Value,
}

impl Client {
    /// A new connection, which declares the extension.
    pub fn of(server: &Server) -> Self {
        let (ours, theirs) = tokio::io::duplex(1 << 16);
        let server = server.clone();
        tokio::spawn(async move { server.serve(theirs).await.unwrap().waiting().await });
        Self {
            stream: BufReader::new(ours),
            capabilities: with_the_extension(),
        }
    }

    /// The whole response.
    pub async fn request(&mut self, method: &str, params: Value) -> Value {
        let mut line = request_line(method, params, &self.capabilities);
        self.stream.write_all(line.as_bytes()).await.unwrap();
        line.clear();
        self.stream.read_line(&mut line).await.unwrap();
        serde_json::from_str(&line).unwrap()
    }

    pub async fn call(&mut self, name: &str, arguments: Value) -> Value {
        let params = json!({"name": name, "arguments": arguments});
        self.request("tools/call", params).await["result"].take()
    }

    /// Calls `work`, and gives the task's id.
    pub async fn start(&mut self, arguments: Value) -> Value {
        let mut handle = self.call("work", arguments).await;
        assert_eq!(handle["resultType"], "task", "{handle}");
        handle["taskId"].take()
    }

    pub async fn about_task(&mut self, method: &str, id: &Value) -> Value {
        let params = json!({"taskId": id, "inputResponses": {}});
        self.request(method, params).await
    }

    pub async fn poll(&mut self, id: &Value) -> Value {
        self.about_task("tasks/get", id).await["result"].take()
    }

    pub async fn poll_until(&mut self, id: &Value, is_so: impl Fn(&Value) -> bool) -> Value {
        loop {
            let task = self.poll(id).await;
            if is_so(&task) {
                return task;
            }
            assert_eq!(task["status"], "working", "{task}");
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
    }

    pub async fn ended(&mut self, id: &Value) -> Value {
        self.poll_until(id, |task| task["status"] != "working")
            .await
    }
}
