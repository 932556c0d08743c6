//! Tasks in Redis. `tests/outside/test_replicas.py` has whole processes behind nginx.

use serde_json::json;
use toolspec::mcp::Tasks;

use super::client::{Client, count, server, text_of};
use super::process::{run, until};
use super::redis_server::RedisServer;

#[tokio::test]
async fn a_server_that_cannot_reach_its_redis_does_not_start() {
    let folder = tempfile::tempdir().unwrap();
    let url = format!("redis+unix://{}/none", folder.path().display());
    for command in ["serve", "serve --http 127.0.0.1:0"] {
        let (code, _, error) = run(command, &[("TOOLSPEC_REDIS_URL", &url)]).await;
        assert!(code == 1 && error.contains("cannot use Redis"), "{error}");
    }
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn another_replica_cancels_and_redis_holds_no_argument() {
    let redis = RedisServer::start("").await;
    let (running, tally) = server(Tasks::new().redis(redis.url()));
    let (other, _) = server(Tasks::new().redis(redis.url()));
    let arguments = json!({"seconds": 600, "token": "hunter2hunter2", "note": "an argument"});
    let id = Client::of(&running).start(arguments).await;

    let mut client = Client::of(&other);
    client
        .poll_until(&id, |task| task["statusMessage"].is_string())
        .await;
    let key = redis.command(&["KEYS", "*:record:*"]).await;
    let stored = redis.command(&["HGETALL", key.trim()]).await + &key;
    assert!(stored.contains("/600"), "{stored}");
    for private in ["hunter2", "an argument", id.as_str().unwrap()] {
        assert!(!stored.contains(private), "{stored}");
    }

    client.about_task("tasks/cancel", &id).await;
    until(|| count(&tally.cancelled) == 1).await;
    assert_eq!(Client::of(&running).poll(&id).await["status"], "cancelled");
}

#[tokio::test]
#[ignore = "needs redis-server, and waits out a lease"]
async fn without_redis_no_task_starts_and_running_ones_stop() {
    let mut redis = RedisServer::start("").await;
    let (server, tally) = server(Tasks::new().redis(redis.url()));
    let mut client = Client::of(&server);
    let id = client.start(json!({"seconds": 600})).await;
    redis.process.kill().await.unwrap();

    let refusal = client.call("work", json!({"seconds": 0})).await;
    assert!(text_of(&refusal).contains("did not run"));
    assert_eq!(
        client.about_task("tasks/get", &id).await["error"]["code"],
        -32603
    );
    until(|| count(&tally.cancelled) == 1).await;
    assert_eq!(count(&tally.started), 1);
}

#[tokio::test]
#[ignore = "needs redis-server, and waits out timeouts"]
async fn a_result_waits_for_redis_to_come_back() {
    let redis = RedisServer::start("").await;
    let (server, _) = server(Tasks::new().redis(redis.url()));
    let mut client = Client::of(&server);
    let id = client.start(json!({"seconds": 1})).await;
    redis.signal("STOP").await;
    tokio::time::sleep(std::time::Duration::from_secs(7)).await;
    redis.signal("CONT").await;
    assert_eq!(text_of(&client.ended(&id).await["result"]), "x");
}

#[tokio::test]
#[ignore = "needs redis-server, and waits out a lease"]
async fn a_result_that_redis_has_no_room_for_still_ends_its_task() {
    let redis = RedisServer::start("--maxmemory 3mb").await;
    let (server, _) = server(Tasks::new().redis(redis.url()));
    let mut client = Client::of(&server);
    let id = client
        .start(json!({"seconds": 0, "bytes": 3_000_000}))
        .await;
    let ended = client.ended(&id).await;
    assert!(text_of(&ended["result"]).contains("could not be stored"));
}
