//! The process ends, whatever its tools do and whatever becomes of its stderr.

use std::time::Duration;

use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::process::{Gate, client, finish, listening, terminate};
use super::requests::*;
use super::unruly::Unruly;

/// Sends signals, too far apart to count as one, until the server has ended.
async fn insist(server: &mut Unruly) {
    while server.child.try_wait().unwrap().is_none() {
        terminate(&server.child).await;
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
}

#[tokio::test]
async fn a_signal_closes_the_port_and_lets_calls_finish() {
    let (server, url) = listening("serve --http", &[]).await;
    let gate = Gate::new();
    let answer = tokio::spawn(body(call(&url, NEW, "wait", gate.arguments())));
    gate.noted("started").await;
    let mut probe = TcpStream::connect(address(&url)).await.unwrap();

    terminate(&server).await;
    while client().get(&url).send().await.is_ok() {}
    // The probe's connection is closed half a second after the signal, which is a failure too.
    let _ = probe.write_all(b"GET /healthz HTTP/1.1\r\n\r\n").await;
    let mut health = String::new();
    let _ = probe.read_to_string(&mut health).await;
    assert!(
        health.is_empty() || health.starts_with("HTTP/1.1 503"),
        "{health}"
    );

    gate.open();
    assert!(answer.await.unwrap().contains("waited"));
    assert_eq!(finish(server).await.0, 0);
}

#[tokio::test]
async fn an_abandoned_thread_does_not_outlive_stdio() {
    let mut server = Unruly::start("serve");
    assert_eq!(server.call("abandon_thread").await["isError"], true);
    assert!(server.end().await.success());
}

#[tokio::test]
async fn an_abandoned_thread_does_not_outlive_http() {
    let (mut server, url) = Unruly::on_http().await;
    let answer = body(call(&url, NEW, "abandon_thread", json!({}))).await;
    assert!(answer.contains(r#""isError":true"#), "{answer}");
    terminate(&server.child).await;
    assert!(server.end().await.success());
}

#[tokio::test]
async fn an_abandoned_thread_does_not_outlive_call() {
    let mut command = Unruly::start("call abandon_thread");
    assert_eq!(command.end().await.code(), Some(1));
}

#[tokio::test]
async fn a_main_without_app_stays_open_to_signals() {
    let mut server = Unruly::start("without-app");
    server.call("abandon_thread").await;
    drop(server.child.stdin.take());
    server.logged("served").await;
    insist(&mut server).await;
    server.logged("after the server had ended").await;
}

#[tokio::test]
async fn a_second_signal_ends_a_server_whose_workers_are_all_blocked() {
    let mut server = Unruly::start("serve");
    server.send_call("block_worker").await;
    server.logged("blocking").await;
    insist(&mut server).await;
    server.logged("a second signal").await;
}

#[tokio::test]
#[ignore = "waits out the 30 seconds after a signal"]
async fn one_signal_ends_a_server_whose_workers_are_all_blocked() {
    let (mut server, url) = Unruly::on_http().await;
    let _call = tokio::spawn(call(&url, NEW, "block_worker", json!({})).send());
    server.logged("blocking").await;
    terminate(&server.child).await;
    assert_eq!(server.end().await.code(), Some(1));
}

#[tokio::test]
async fn tools_print_and_panic_while_stderr_is_unread_or_closed() {
    for arguments in ["serve", "without-app"] {
        let unread = Unruly::start(arguments);
        let mut closed = Unruly::start(arguments);
        closed.stderr = None;
        for mut server in [unread, closed] {
            for _ in 0..12 {
                assert_ne!(server.call("chatter").await["isError"], true);
                assert_eq!(server.call("crash").await["isError"], true);
            }
            assert!(server.end().await.success());
        }
    }
    let (_unread, url) = Unruly::on_http().await;
    assert!(
        body(call(&url, NEW, "chatter", json!({})))
            .await
            .contains("Done.")
    );
}

#[tokio::test]
async fn the_last_words_before_an_abort_reach_stderr() {
    let mut server = Unruly::start("serve");
    server.send_call("abort").await;
    server.logged("last words").await;
    assert_eq!(server.end().await.code(), None);
}
