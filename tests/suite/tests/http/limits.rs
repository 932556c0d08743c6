//! Clients that send too much, or nothing, or do not read.

use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::process::listening;
use super::requests::*;
use super::unruly::Unruly;

#[tokio::test]
async fn a_body_that_is_too_large_is_refused_even_if_it_is_only_announced() {
    let (_server, url) = listening("serve --http", &[]).await;
    let large = json!({"text": "x".repeat(4 << 20)});
    assert_eq!(status(call(&url, NEW, "echo", large)).await, 413);

    let mut connection = TcpStream::connect(address(&url)).await.unwrap();
    let head = b"POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999999999\r\n\r\n";
    connection.write_all(head).await.unwrap();
    let mut start = [0; 12];
    connection.read_exact(&mut start).await.unwrap();
    assert_eq!(&start, b"HTTP/1.1 413");
}

#[tokio::test]
async fn more_idle_connections_than_descriptors_do_not_lock_a_caller_out() {
    for sent in ["", "POST /mcp HT", "GET /healthz HTTP/1.1\r\n\r\n"] {
        let (mut server, url) = Unruly::on_http().await;
        let mut held = Vec::new();
        for _ in 0..140 {
            let mut connection = TcpStream::connect(address(&url)).await.unwrap();
            connection.write_all(sent.as_bytes()).await.unwrap();
            held.push(connection);
        }
        assert_eq!(status(list(&url)).await, 200);
        server.logged("all 96 connections are in use").await;
    }
}

#[tokio::test]
#[ignore = "waits out the 30 seconds that a client may leave a response unread"]
async fn a_client_that_does_not_read_its_progress_is_dropped_or_spared_it() {
    let (mut server, url) = Unruly::on_http().await;
    let _unread = call_with_progress(&url, NEW, "flood").send().await.unwrap();
    server.logged("finished").await;

    // The tool reports a gigabyte.
    #[cfg(target_os = "linux")]
    {
        let status = format!("/proc/{}/status", server.child.id().unwrap());
        let status = std::fs::read_to_string(status).unwrap();
        let mut words = status
            .split_whitespace()
            .skip_while(|word| *word != "VmHWM:");
        let peak_kilobytes: u32 = words.nth(1).unwrap().parse().unwrap();
        assert!(peak_kilobytes < 100_000, "{peak_kilobytes}");
    }
}
