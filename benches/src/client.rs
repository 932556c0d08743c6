//! Clients that cost little, since they share the cores with the server.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

pub const WEBHOOK_SECRET: &str = "benchmark";
const RUN_TIME: Duration = Duration::from_secs(1);

pub struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

fn command(binary: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(binary);
    command
        .args(arguments)
        .env("JLT_APP_SECRET", WEBHOOK_SECRET)
        .stderr(Stdio::null());
    command
}

pub struct Session {
    process: Process,
    requests: Box<dyn Write + Send>,
    answers: BufReader<Box<dyn Read + Send>>,
    sent: usize,
}

impl Session {
    /// Starts a server, and shakes hands as revision 2025-11-25 does.
    pub fn open(binary: &Path, on_sockets: bool) -> Result<Self> {
        let mut session = Self::start(binary, on_sockets)?;
        let client = json!({"name": "bench", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
        session.rate("initialize", &hello, 1, Duration::ZERO, "serverInfo")?;
        let ready = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
        session
            .requests
            .write_all(format!("{ready}\n").as_bytes())?;
        Ok(session)
    }

    pub fn start(binary: &Path, on_sockets: bool) -> Result<Self> {
        let (requests, stdin, answers, stdout): (
            Box<dyn Write + Send>,
            OwnedFd,
            Box<dyn Read + Send>,
            OwnedFd,
        ) = if on_sockets {
            let ((requests, stdin), (answers, stdout)) = (UnixStream::pair()?, UnixStream::pair()?);
            (
                Box::new(requests),
                stdin.into(),
                Box::new(answers),
                stdout.into(),
            )
        } else {
            let ((stdin, requests), (answers, stdout)) = (std::io::pipe()?, std::io::pipe()?);
            (
                Box::new(requests),
                stdin.into(),
                Box::new(answers),
                stdout.into(),
            )
        };
        let process = Process(
            command(binary, &["serve"])
                .stdin(stdin)
                .stdout(stdout)
                .spawn()?,
        );
        Ok(Self {
            process,
            requests,
            answers: BufReader::with_capacity(1 << 20, answers),
            sent: 0,
        })
    }

    /// Sends one request, and gives its result.
    pub fn result(&mut self, method: &str, params: &Value) -> Result<Value> {
        self.sent += 1;
        let id = self.sent;
        let request =
            format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"{method}","params":{params}}}"#);
        self.requests.write_all((request + "\n").as_bytes())?;
        let mut line = String::new();
        self.answers.read_line(&mut line)?;
        let mut answer: Value = serde_json::from_str(&line)?;
        ensure!(answer["result"].is_object(), "a wrong answer: {line:.300}");
        Ok(answer["result"].take())
    }

    pub fn calls_a_second(&mut self, call: &Value, in_flight: usize) -> Result<f64> {
        self.rate("tools/call", call, in_flight, RUN_TIME, "late delivery")
    }

    /// Keeps `in_flight` requests open for `time`, and at least once. Each answer must hold `proof`.
    pub fn rate(
        &mut self,
        method: &str,
        params: &Value,
        in_flight: usize,
        time: Duration,
        proof: &str,
    ) -> Result<f64> {
        let (params, started, first) = (params.to_string(), Instant::now(), self.sent);
        let (mut open, mut batch, mut line) = (0, Vec::new(), String::new());
        loop {
            while open < in_flight && (self.sent == first || started.elapsed() < time) {
                (self.sent, open) = (self.sent + 1, open + 1);
                writeln!(
                    batch,
                    r#"{{"jsonrpc":"2.0","id":{},"method":"{method}","params":{params}}}"#,
                    self.sent
                )?;
            }
            self.requests.write_all(&batch)?;
            batch.clear();
            if open == 0 {
                return Ok((self.sent - first) as f64 / started.elapsed().as_secs_f64());
            }
            // Every answer that has arrived makes room for a request.
            while open > 0 {
                line.clear();
                self.answers.read_line(&mut line)?;
                ensure!(line.contains(proof), "a wrong answer: {line:.300}");
                open -= 1;
                if self.answers.buffer().is_empty() {
                    break;
                }
            }
        }
    }

    pub fn resident_megabytes(&self) -> Result<f64> {
        let output = Command::new("ps")
            .args(["-o", "rss=", "-p", &self.process.0.id().to_string()])
            .output()?;
        Ok(String::from_utf8(output.stdout)?.trim().parse::<f64>()? * 1024.0 / 1e6)
    }
}

/// Starts a server with a loopback address as its last argument.
pub fn listen(binary: &Path, arguments: &[&str]) -> Result<(Process, String)> {
    let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?.to_string();
    let process = Process(command(binary, arguments).arg(&address).spawn()?);
    for _ in 0..500 {
        if TcpStream::connect(&address).is_ok() {
            return Ok((process, address));
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    bail!("{} does not listen", binary.display())
}

/// Posts on `connections` kept-alive connections. `request` gives the headers and the body of each.
pub fn posts_a_second(
    address: &str,
    path: &str,
    connections: usize,
    request: impl Fn(usize) -> (String, String),
) -> Result<f64> {
    let connect = |_| {
        TcpStream::connect(address)
            .and_then(|stream| stream.set_nodelay(true).map(|()| BufReader::new(stream)))
    };
    let mut streams = (0..connections)
        .map(connect)
        .collect::<Result<Vec<_>, _>>()?;
    let (started, mut sent) = (Instant::now(), 0);
    while started.elapsed() < RUN_TIME {
        for stream in &mut streams {
            sent += 1;
            let (headers, body) = request(sent);
            let head = format!(
                "POST {path} HTTP/1.1\r\nHost: {address}\r\nContent-Type: application/json\r\nContent-Length: {}\r\n{headers}\r\n",
                body.len()
            );
            stream.get_mut().write_all((head + &body).as_bytes())?;
        }
        streams.iter_mut().try_for_each(read_response)?;
    }
    Ok(sent as f64 / started.elapsed().as_secs_f64())
}

fn read_response(stream: &mut BufReader<TcpStream>) -> Result<()> {
    let mut head = String::new();
    while stream.read_line(&mut head)? > 2 {}
    let length = head
        .lines()
        .find_map(|line| line.strip_prefix("content-length: "))
        .with_context(|| format!("no length in {head}"))?;
    let mut body = String::new();
    stream.take(length.parse()?).read_to_string(&mut body)?;
    ensure!(
        body.contains("label-0"),
        "a wrong answer: {head}{body:.300}"
    );
    Ok(())
}
