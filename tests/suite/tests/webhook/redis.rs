//! The record of calls in Redis, through the failures of a real server.

use std::os::unix::fs::symlink;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::net::TcpListener;
use toolspec::webhook::Webhook;

use super::endpoint::{assert_runs_once, call, deliver, mount};
use super::platform::SECRET;
use super::process::{listening, run};
use super::redis_server::RedisServer;

async fn replica(redis_url: &str) -> String {
    let (_endpoint, url) = mount(Webhook::new(SECRET).redis(redis_url)).await;
    url
}

async fn count(url: &str, call_id: &str) -> (u16, Value) {
    deliver(url, call(call_id, "count", json!({}))).await
}

/// The answer of the `number`th call of `count` that ran.
fn counted(number: u32) -> (u16, Value) {
    (200, json!(format!("{number} u_7 []")))
}

/// The standard error of a server that does not start.
async fn start_error(redis_url: &str) -> String {
    let environment = [
        ("JLT_APP_SECRET", SECRET),
        ("TOOLSPEC_REDIS_URL", redis_url),
    ];
    let (code, _, error) = run("webhook serve --addr 127.0.0.1:0", &environment).await;
    assert_eq!(code, 1, "{error}");
    error
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn replicas_share_the_record_and_refuse_without_it() {
    let mut redis = RedisServer::start("").await;
    let settings = || {
        Webhook::new(SECRET)
            .redis(redis.url())
            .max_recorded_calls(2)
    };
    let (_, first) = mount(settings()).await;
    let (_, second) = mount(settings()).await;
    assert_runs_once(&[&first, &second]).await;
    redis.process.kill().await.unwrap();
    assert_eq!(count(&first, "a").await.0, 503);
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_dropped_connection_costs_no_call() {
    let redis = RedisServer::start("").await;
    let url = replica(&redis.url()).await;
    for number in 1..=3 {
        let killed = redis.command(&["CLIENT", "KILL", "TYPE", "normal"]).await;
        assert_ne!(killed.trim(), "0");
        assert_eq!(count(&url, &number.to_string()).await, counted(number));
    }
}

#[tokio::test]
#[ignore = "needs redis-server, and waits out a timeout"]
async fn a_claim_whose_reply_timed_out_is_not_taken_for_a_copy() {
    let redis = RedisServer::start("").await;
    let url = replica(&redis.url()).await;
    redis.signal("STOP").await;
    let wake_after_the_first_timeout = async {
        tokio::time::sleep(Duration::from_millis(2500)).await;
        redis.signal("CONT").await;
    };
    let (answer, ()) = tokio::join!(count(&url, "a"), wake_after_the_first_timeout);
    assert_eq!(answer, counted(1));
}

#[tokio::test]
#[ignore = "needs redis-server, and waits out a timeout"]
async fn it_follows_a_failover_from_a_read_only_or_silent_server() {
    let demoted = RedisServer::start("").await;
    let silent = RedisServer::start("").await;
    let last = RedisServer::start("").await;
    // The link stands for a DNS name that a failover points at the new primary.
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("primary");
    let promote = |server: &RedisServer| {
        let _ = std::fs::remove_file(&link);
        symlink(server.socket(), &link).unwrap();
    };
    promote(&demoted);
    let url = replica(&format!("redis+unix://{}", link.display())).await;

    let its_new_primary = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = its_new_primary.local_addr().unwrap().port().to_string();
    demoted.command(&["REPLICAOF", "127.0.0.1", &port]).await;
    promote(&silent);
    assert_eq!(count(&url, "a").await, counted(1));

    silent.signal("STOP").await;
    promote(&last);
    assert_eq!(count(&url, "b").await, counted(2));
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_redis_that_cannot_be_used_stops_the_start() {
    let (port, bus_port) = (free_port(), free_port());
    let options =
        format!("--cluster-enabled yes --bind 127.0.0.1 --port {port} --cluster-port {bus_port}");
    let cluster = RedisServer::start(&options).await;
    assert!(
        start_error(&cluster.url())
            .await
            .contains("Redis Cluster is not supported")
    );

    let locked = RedisServer::start("--requirepass right").await;
    for url in [format!("{}?pass=hunter2", locked.url()), "hunter2".into()] {
        let error = start_error(&url).await;
        assert!(
            error.contains("TOOLSPEC_REDIS_URL") && !error.contains("hunter2"),
            "{error}"
        );
    }
}

#[tokio::test]
#[ignore = "needs redis-server and openssl"]
async fn rediss_checks_the_certificate() {
    let folder = tempfile::tempdir().unwrap();
    let [certificate, key] =
        ["certificate", "key"].map(|name| folder.path().join(name).display().to_string());
    let request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    let openssl = std::process::Command::new("openssl")
        .args(request.split(' '))
        .args(["-out", &certificate, "-keyout", &key])
        .output();
    assert!(openssl.unwrap().status.success());
    let port = free_port();
    let options = format!(
        "--bind 127.0.0.1 --tls-port {port} --tls-auth-clients no --tls-cert-file {certificate} --tls-key-file {key}"
    );
    let _redis = RedisServer::start(&options).await;
    let redis_url = format!("rediss://127.0.0.1:{port}");

    assert!(start_error(&redis_url).await.contains("certificate"));
    let trusting = [
        ("JLT_APP_SECRET", SECRET),
        ("TOOLSPEC_REDIS_URL", &redis_url),
        ("SSL_CERT_FILE", &certificate),
    ];
    let (_server, url) = listening("webhook serve --addr", &trusting).await;
    assert_eq!(count(&url, "a").await, counted(1));
}

fn free_port() -> String {
    let probe = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    probe.local_addr().unwrap().port().to_string()
}
