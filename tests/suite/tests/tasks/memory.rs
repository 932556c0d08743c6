//! Tasks in the default store. The clock is paused, so an hour takes no time.

use std::time::Duration;

use serde_json::json;
use tokio::time::sleep;
use toolspec::Caller;
use toolspec::mcp::Tasks;

use super::client::{Client, count, server, text_of};

const HOUR: Duration = Duration::from_secs(3600);

#[tokio::test(start_paused = true)]
async fn a_task_outlives_its_connection_and_reports_progress() {
    let (server, tally) = server(Tasks::new());
    let id = Client::of(&server).start(json!({"seconds": 600})).await;

    let mut client = Client::of(&server);
    let is_halfway = |task: &serde_json::Value| task["statusMessage"] == "Working (300/600)";
    client.poll_until(&id, is_halfway).await;
    let ended = client.ended(&id).await;
    assert_eq!(ended["status"], "completed");
    assert_eq!(ended["ttlMs"], 2 * 3600 * 1000);
    assert_eq!(text_of(&ended["result"]), "x");
    assert_eq!((count(&tally.started), count(&tally.cancelled)), (1, 0));

    client.about_task("tasks/cancel", &id).await;
    assert_eq!(client.poll(&id).await, ended);
}

#[tokio::test(start_paused = true)]
async fn a_cancel_stops_the_body_and_no_other() {
    let (server, tally) = server(Tasks::new());
    let mut client = Client::of(&server);
    let cancelled = client.start(json!({"seconds": 10})).await;
    let other = client.start(json!({"seconds": 10})).await;
    sleep(Duration::from_millis(9900)).await;
    client.about_task("tasks/cancel", &cancelled).await;
    assert_eq!(client.ended(&other).await["status"], "completed");
    assert_eq!(client.poll(&cancelled).await["status"], "cancelled");
    assert_eq!((count(&tally.finished), count(&tally.cancelled)), (1, 1));
}

#[tokio::test(start_paused = true)]
async fn to_another_caller_a_task_does_not_exist() {
    let (server, _) = server(Tasks::new());
    let client_for = |caller| Client::of(&server.clone().with_local_caller(caller));
    let mut starter = client_for(Caller::named("owner"));
    let id = starter.start(json!({"seconds": 5})).await;
    for other in [Caller::named("u_8"), Caller::owner(), Caller::anonymous()] {
        let mut other = client_for(other);
        for method in ["tasks/get", "tasks/update", "tasks/cancel"] {
            let response = other.about_task(method, &id).await;
            assert_eq!(response["error"]["code"], -32602);
            assert_eq!(response, other.about_task(method, &json!("none")).await);
        }
    }
    assert_eq!(starter.ended(&id).await["status"], "completed");
}

#[tokio::test(start_paused = true)]
async fn a_full_store_refuses_until_a_task_expires() {
    let (server, tally) = server(Tasks::new().max_tasks(1).keep_for(HOUR / 2));
    let mut client = Client::of(&server);
    let first = client.start(json!({"seconds": 0})).await;
    sleep(HOUR * 3 / 2 - Duration::from_secs(5)).await;
    let refusal = client.call("work", json!({"seconds": 0})).await;
    assert!(refusal["isError"] == true && text_of(&refusal).contains("did not run"));
    assert_eq!(count(&tally.started), 1);
    assert_eq!(client.poll(&first).await["status"], "completed");

    sleep(Duration::from_secs(10)).await;
    client.start(json!({"seconds": 0})).await;
    let expired = client.about_task("tasks/get", &first).await;
    assert_eq!(expired["error"]["code"], -32602);
}

#[tokio::test(start_paused = true)]
async fn errors_for_the_model_complete_a_task_and_a_crash_fails_it() {
    let (server, _) = server(Tasks::new().max_result_bytes(1000));
    let mut client = Client::of(&server);
    for (tool, arguments, words) in [
        ("fail", json!({"crash": false}), "No such shard."),
        (
            "work",
            json!({"seconds": 0, "bytes": 1000}),
            "ran to its end",
        ),
        ("work", json!({"seconds": 3601}), "3600"),
    ] {
        let handle = client.call(tool, arguments).await;
        let ended = client.ended(&handle["taskId"]).await;
        assert!(ended["status"] == "completed" && ended["result"]["isError"] == true);
        assert!(text_of(&ended["result"]).contains(words), "{ended}");
    }
    let handle = client.call("fail", json!({"crash": true})).await;
    let ended = client.ended(&handle["taskId"]).await;
    assert!(ended["status"] == "failed" && ended["error"]["code"] == -32603);
    assert!(!ended.to_string().contains("hunter2"));
}

#[tokio::test(start_paused = true)]
async fn refused_arguments_make_no_task() {
    let (server, _) = server(Tasks::new());
    let refusal = Client::of(&server)
        .call("work", json!({"seconds": "long"}))
        .await;
    assert!(text_of(&refusal).starts_with("Invalid seconds"));
}

#[tokio::test(start_paused = true)]
async fn without_the_extension_a_call_is_plain_unless_it_is_required() {
    let response_with = async |tasks| {
        let mut client = Client::of(&server(tasks).0);
        client.capabilities = json!({});
        let call = json!({"name": "work", "arguments": {"seconds": 600}});
        client.request("tools/call", call).await
    };
    assert_eq!(text_of(&response_with(Tasks::new()).await["result"]), "x");
    let refusal = response_with(Tasks::new().require_extension()).await;
    assert_eq!(refusal["error"]["code"], -32021);
}

#[tokio::test(start_paused = true)]
async fn a_required_extension_is_required_on_demand_too() {
    let (direct, tally) = server(Tasks::new());
    let server = toolspec::mcp::Server::new(direct.registry().clone().on_demand());
    let mut client = Client::of(&server.with_tasks(Tasks::new().require_extension()));
    client.capabilities = json!({});
    let work = json!({"name": "work", "arguments": {"seconds": 600}});
    let call = json!({"name": "call_tool", "arguments": work});
    let refusal = client.request("tools/call", call).await;
    assert_eq!(refusal["error"]["code"], -32021);
    assert_eq!(count(&tally.started), 0);
}
