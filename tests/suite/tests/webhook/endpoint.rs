use std::time::{Duration, SystemTime, UNIX_EPOCH};

use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::future::join_all;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use toolspec::webhook::{Endpoint, Webhook};
use toolspec::{Json, Registry, tools};

use super::platform::{Fault, Platform, SECRET, TOKEN};
use super::process::{Gate, client, finish, listening, run, terminate};

fn now() -> u64 {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap()
        .as_secs()
}

fn sign(secret: &str, timestamp: u64, body: &str) -> Vec<u8> {
    Hmac::<sha2::Sha256>::new_from_slice(secret.as_bytes())
        .unwrap()
        .chain_update(format!("{timestamp}.{body}"))
        .finalize()
        .into_bytes()
        .to_vec()
}

async fn post(url: &str, timestamp: u64, signature: &str, body: &str) -> (u16, Value) {
    let request = client()
        .post(url)
        .header("x-jlt-timestamp", timestamp)
        .header("x-jlt-signature", signature);
    let response = request.body(body.to_owned()).send().await.unwrap();
    (
        response.status().as_u16(),
        response.json().await.unwrap_or_default(),
    )
}

pub async fn deliver(url: &str, body: impl ToString) -> (u16, Value) {
    let (timestamp, body) = (now(), body.to_string());
    post(
        url,
        timestamp,
        &hex::encode(sign(SECRET, timestamp, &body)),
        &body,
    )
    .await
}

pub fn call(id: &str, tool: &str, arguments: Value) -> Value {
    json!({"type": "tool_call", "call_id": id, "tool": tool, "user_id": "u_7", "arguments": arguments})
}

suite::tools_for_tests! {
    async fn mirror(/** Anything. */ value: Value) -> Json<Value> {
        Json(value)
    }
}

pub async fn mount(webhook: Webhook) -> (Endpoint, String) {
    let registry = Registry::builder(tools!(self, suite))
        .state(suite::Counter::default())
        .build()
        .unwrap();
    let (endpoint, listener) = (
        webhook.start(registry).await.unwrap(),
        tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap(),
    );
    let url = format!("http://{}/jlt/tools", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, endpoint.router()).into_future());
    (endpoint, url)
}

fn hasty(platform: &Platform) -> Webhook {
    Webhook::new(SECRET)
        .platform(toolspec::webhook::Platform::new(&platform.url, TOKEN).unwrap())
        .slow_after(Duration::from_millis(50))
}

#[tokio::test]
async fn only_a_fresh_and_right_signature_gets_in() {
    let (_, url) =
        mount(Webhook::new(SECRET).on_event(async |event| json!(event.kind).to_string())).await;
    let body = r#"{"type": "url_verification", "challenge": "挑战"}"#;
    for (secret, timestamp, status) in [
        (SECRET, now(), 200),
        (SECRET, now() * 1000, 200),
        (SECRET, now() - 200, 200),
        (SECRET, now() - 400, 401),
        (SECRET, now() + 400, 401),
        ("other", now(), 401),
    ] {
        let signature = sign(secret, timestamp, body);
        for encoded in [
            hex::encode(&signature),
            hex::encode_upper(&signature),
            BASE64_STANDARD.encode(&signature),
        ] {
            let (got, answer) = post(&url, timestamp, &encoded, body).await;
            assert_eq!(
                (got, answer["challenge"] == "挑战"),
                (status, status == 200)
            );
        }
    }
    assert_eq!(post(&url, now(), "", "not json").await.0, 401);
    assert_eq!(deliver(&url, "x".repeat((1 << 20) + 1)).await.0, 413);
    assert_eq!(
        deliver(&url, json!({"type": "member_joined"})).await,
        (200, json!("member_joined"))
    );
    let (code, _, error) = run("webhook serve --addr 127.0.0.1:0", &[]).await;
    assert!(code == 1 && error.contains("JLT_APP_SECRET"), "{error}");
}

#[tokio::test]
async fn the_user_and_the_history_reach_the_context_and_errors_reach_the_model() {
    let (_server, url) = listening("webhook serve --addr", &[("JLT_APP_SECRET", SECRET)]).await;
    let with_history = r#"{"type": "tool_call", "call_id": 1, "tool": "app_my__desk__count", "user_id": 7, "context": [{"role": "user", "content": "hi \ud83d"}]}"#;
    assert!(
        deliver(&url, with_history)
            .await
            .1
            .as_str()
            .unwrap()
            .starts_with("1 7 [\"hi \u{fffd}")
    );
    let refusal = "Missing total. Expected an integer of at least 0. Example: total=1";
    assert_eq!(
        deliver(&url, call("2", "rows", json!({}))).await,
        (200, json!({ "error": refusal }))
    );
    assert!(
        deliver(&url, call("3", "wipe", json!({}))).await.1["error"]
            .as_str()
            .unwrap()
            .starts_with("Unknown tool")
    );
    let mut by_boss = call("4", "wipe", json!({}));
    by_boss["user_id"] = "boss".into();
    assert_eq!(deliver(&url, by_boss).await.1, "Done.");
}

/// The endpoints share a record with room for two calls.
pub async fn assert_runs_once(urls: &[&str]) {
    let answers = join_all(
        urls.iter()
            .cycle()
            .take(16)
            .map(|url| deliver(url, call("a", "count", json!({})))),
    )
    .await;
    assert_eq!(answers, vec![(200, json!("1 u_7 []")); 16]);
    let gate = Gate::new();
    let slow = join_all(
        urls.iter()
            .cycle()
            .take(4)
            .map(|url| deliver(url, call("b", "wait", gate.arguments()))),
    );
    let (answers, ()) = tokio::join!(slow, async {
        gate.noted("started").await;
        gate.open();
    });
    assert_eq!(answers, vec![(200, json!("waited")); 4]);
    assert_eq!(deliver(urls[0], call("c", "count", json!({}))).await.0, 503);
    assert_eq!(
        deliver(urls[urls.len() - 1], call("a", "echo", json!({})))
            .await
            .1,
        "1 u_7 []"
    );
}

#[tokio::test]
async fn a_call_id_runs_once_and_a_full_record_refuses() {
    assert_runs_once(&[&mount(Webhook::new(SECRET).max_recorded_calls(2)).await.1]).await;
}

#[tokio::test]
async fn a_hidden_tool_is_answered_like_one_that_does_not_exist() {
    let (_, url) = mount(Webhook::new(SECRET)).await;
    for name in ["NAME", "app_desk__NAME", "app_my__desk__NAME"] {
        for arguments in [json!({}), json!("{broken"), json!([1])] {
            let answer_for = async |tool: &str| {
                let written = name.replace("NAME", tool);
                let id = format!("{written} {arguments}");
                let (status, answer) = deliver(&url, call(&id, &written, arguments.clone())).await;
                (status, answer.to_string().replace(tool, "NAME"))
            };
            assert_eq!(answer_for("wipe").await, answer_for("wipf").await);
        }
    }
}

#[tokio::test]
async fn the_wait_says_nothing_of_a_tool_before_the_caller_is_known() {
    let platform = Platform::start().await;
    let never_done = hasty(&platform).authorize(|_| std::future::pending());
    let (_, url) = mount(never_done).await;
    for tool in ["wipe", "wait", "no_such_tool"] {
        let (_, answer) = deliver(&url, call(tool, tool, json!({}))).await;
        assert_eq!(answer, json!({"jlt_async": true, "wait_sec": 300}));
    }
}

#[tokio::test]
async fn a_large_result_is_cut_at_item_and_character_boundaries() {
    let (_, url) = mount(Webhook::new(SECRET)).await;
    let cut = async |id, value: Value| {
        let (_, mut answer) = deliver(&url, call(id, "mirror", json!({ "value": value }))).await;
        assert!(
            (25_000..=32_000).contains(&answer.to_string().len()) && answer["truncated"] == true,
            "{id}: {}",
            answer.to_string().len()
        );
        answer["result"].take()
    };
    let page = cut(
        "page",
        json!({"rows": vec![json!({"id": 1, "name": "行\""}); 9000], "total": 9000}),
    )
    .await;
    assert!(
        page["total"] == 9000
            && page["rows"]
                .as_array()
                .unwrap()
                .iter()
                .all(|row| *row == json!({"id": 1, "name": "行\""}))
    );
    let text = "😀\n\u{1}".repeat(9000);
    assert!(
        text.starts_with(
            cut("text", json!([{ "text": text }, 2])).await[0]["text"]
                .as_str()
                .unwrap()
        )
    );
    cut(
        "keys",
        (0..9000)
            .map(|key| (format!("key{key}"), json!(key)))
            .collect(),
    )
    .await;
    assert_eq!(
        deliver(
            &url,
            call("fits", "mirror", json!({"value": "x".repeat(31_998)}))
        )
        .await
        .1
        .as_str()
        .map(str::len),
        Some(31_998)
    );
    assert_eq!(
        deliver(
            &url,
            call("mimic", "mirror", json!({"value": {"jlt_async": true}}))
        )
        .await
        .1,
        json!({"result": {"jlt_async": true}})
    );
}

#[tokio::test]
async fn a_slow_result_is_posted_once_through_faults() {
    let (platform, gate) = (Platform::start().await, Gate::new());
    platform
        .books()
        .faults
        .extend([404, 429, 503].map(Fault::Refuse));
    let (endpoint, url) = mount(hasty(&platform)).await;
    for _ in 0..2 {
        assert_eq!(
            deliver(&url, call("a", "wait", gate.arguments())).await.1,
            json!({"jlt_async": true, "wait_sec": 75})
        );
    }
    gate.open();
    endpoint.drain().await;
    assert_eq!(
        platform.books().results,
        [json!({"call_id": "a", "result": "waited"})]
    );
}

#[tokio::test]
async fn a_dropped_connection_cancels_nothing() {
    let ((_, url), gate) = (mount(Webhook::new(SECRET)).await, Gate::new());
    tokio::select! {
        _ = deliver(&url, call("a", "wait", gate.arguments())) => unreachable!(),
        () = gate.noted("started") => {}
    }
    deliver(&url, call("b", "wait", json!({"ms": 100}))).await;
    gate.open();
    assert_eq!(
        deliver(&url, call("a", "wait", json!({}))).await.1,
        "waited"
    );
    assert!(!gate.has("cancelled"));
}

#[tokio::test]
async fn sigterm_waits_for_results_and_giving_up_is_logged() {
    let (platform, gate) = (Platform::start().await, Gate::new());
    platform.books().faults.push_back(Fault::Refuse(403));
    let (server, url) = listening("webhook serve --addr", &platform.environment()).await;
    let answers =
        join_all(["first", "second"].map(|id| deliver(&url, call(id, "wait", gate.arguments()))))
            .await;
    assert!(
        answers
            .iter()
            .all(|(_, answer)| answer["jlt_async"] == true)
    );
    terminate(&server).await;
    while client().get(&url).send().await.is_ok() {}
    gate.open();
    let (code, _, log) = finish(server).await;
    let delivered: Vec<_> = platform
        .books()
        .results
        .iter()
        .map(|result| result["call_id"].clone())
        .collect();
    let lost = if delivered == ["first"] {
        "second"
    } else {
        "first"
    };
    assert!(
        code == 0
            && delivered.len() == 1
            && log
                .lines()
                .any(|line| line.contains("gave up") && line.contains(lost)),
        "{log}"
    );
}

#[tokio::test]
#[ignore = "waits out the time for stopping"]
async fn the_platform_learns_of_a_call_that_the_shutdown_stopped() {
    let (platform, gate) = (Platform::start().await, Gate::new());
    let (server, url) = listening("webhook serve --addr", &platform.environment()).await;
    deliver(&url, call("a", "wait", gate.arguments())).await;
    terminate(&server).await;
    let (code, _, _) = finish(server).await;
    let error = platform.books().results[0]["result"]["error"].to_string();
    assert!(code == 1 && error.contains("shutting down"), "{error}");
}

#[tokio::test]
async fn a_call_does_not_run_if_authorize_panics() {
    let webhook = Webhook::new(SECRET).authorize(async |user| {
        assert_ne!(user, "u_7", "hunter2");
        toolspec::Caller::named(user)
    });
    let (_, url) = mount(webhook).await;
    let (_, answer) = deliver(&url, call("a", "count", json!({}))).await;
    assert!(answer["error"].is_string() && !answer.to_string().contains("hunter2"));
    let mut by_another = call("b", "count", json!({}));
    by_another["user_id"] = "u_8".into();
    assert_eq!(deliver(&url, by_another).await.1, "1 u_8 []");
}
