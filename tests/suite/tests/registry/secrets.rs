//! On every adapter, no answer and no log line holds eight consecutive bytes of a secret.

use std::io::Write;
use std::sync::{Arc, Mutex};
use std::time::{SystemTime, UNIX_EPOCH};

use axum::body::Body;
use axum::http::Request;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use toolspec::http::Http;
use toolspec::providers::Api;
use toolspec::webhook::Webhook;
use toolspec::{CallContext, Caller, Registry, Secret, ToolError, tools};
use tower::ServiceExt;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::layer::SubscriberExt;

use super::process::{finish, run};
use super::session::{Session, call};

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Account {
    /// The keys.
    keys: Vec<Secret<String>>,
}

/// How many ways `sign_in` has to give its secret away.
const BLUNDERS: u8 = 9;

suite::tools_for_tests! {
    async fn sign_in(/** Which blunder. */ how: u8, /** Whose. */ account: Account, context: CallContext) -> Result<(), ToolError> {
        let key = account.keys[0].expose();
        context.progress(1.0, None, key).await;
        Err(match how {
            0 => ToolError::new(format!("Refused {key}.")),
            1 => ToolError::new(format!("Refused {:?}.", key.trim())),
            2 => ToolError::new(key.chars().skip(3).take(20).collect::<String>()),
            3 => ToolError::invalid("account.keys[0]", key, "a live key", key),
            4 => ToolError::invalid("account", json!({ "keys": [key] }), "a live one", 1),
            5 => ToolError::invalid("how", key.repeat(9), key, 1),
            6 => ToolError::internal(format!("GET {}", json!({ "key": key }))),
            7 => anyhow::anyhow!("{key:?}").context(key.clone()).into(),
            _ => std::panic::resume_unwind(Box::new(key.clone())),
        })
    }
}

fn secret(random: &mut fastrand::Rng) -> String {
    let odd = [' ', '"', '\\', '\n', '键', '/', '%'];
    let length = random.usize(8..120);
    let mut character = || match random.u8(..8) {
        0 => random.choice(odd).unwrap(),
        _ => random.alphanumeric(),
    };
    (0..length).map(|_| character()).collect()
}

/// Arguments that hold `key`: valid, or wrong in one of the ways that models get them wrong.
fn arguments(random: &mut fastrand::Rng, key: &str) -> Value {
    let how = random.u8(..BLUNDERS);
    let valid = json!({"how": how, "account": {"keys": [key]}});
    match random.u8(..14) {
        0 => json!({"how": how, "account": {"keys": key}}),
        1 => json!({"how": how, "account": {"kyes": [key]}}),
        2 => json!({"how": how, "acount": {"keys": [key]}}),
        3 => json!({"how": how, "account": key}),
        4 => json!({"how": how, "account": [{"keys": [key]}]}),
        5 => json!({"how": how, "account": valid["account"].to_string()}),
        6 => json!({ "arguments": valid }),
        7 => json!({"account": {"keys": [{ "key": key }]}}),
        8 => valid.to_string().trim_end_matches('}').into(),
        9 => json!([valid]),
        _ => valid,
    }
}

fn assert_absent(secret: &str, said: &str) {
    let quoted = Value::from(secret).to_string();
    for spelling in [secret.trim(), &quoted[1..quoted.len() - 1]] {
        for run in spelling.as_bytes().windows(8) {
            let is_there = said.as_bytes().windows(8).any(|other| other == run);
            assert!(!is_there, "{secret:?} is in {said}");
        }
    }
}

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<u8>>>);

impl Write for Log {
    fn write(&mut self, line: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(line)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

async fn post(router: &axum::Router, request: axum::http::request::Builder, body: &str) -> String {
    let request = request
        .method("POST")
        .header("content-type", "application/json");
    let response = router
        .clone()
        .oneshot(request.body(Body::from(body.to_owned())).unwrap());
    let body = axum::body::to_bytes(response.await.unwrap().into_body(), usize::MAX);
    String::from_utf8(body.await.unwrap().into()).unwrap()
}

async fn over_mcp(router: &axum::Router, name: &str, arguments: &Value) -> String {
    let params = json!({"name": name, "arguments": arguments, "_meta": {"progressToken": 1}});
    let body = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    let request = Request::builder().uri("/mcp").header("host", "localhost");
    post(
        router,
        request.header("accept", "application/json, text/event-stream"),
        &body.to_string(),
    )
    .await
}

async fn over_the_webhook(router: &axum::Router, id: u64, arguments: &Value) -> String {
    let body =
        json!({"type": "tool_call", "call_id": id, "tool": "sign_in", "arguments": arguments});
    let now = SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap()
        .as_secs();
    let mac = Hmac::<sha2::Sha256>::new_from_slice(b"app").unwrap();
    let signature = hex::encode(
        mac.chain_update(format!("{now}.{body}"))
            .finalize()
            .into_bytes(),
    );
    let request = Request::builder()
        .uri("/jlt/tools")
        .header("x-jlt-timestamp", now);
    post(
        router,
        request.header("x-jlt-signature", signature),
        &body.to_string(),
    )
    .await
}

#[tokio::test]
async fn no_adapter_gives_a_secret_away() {
    let log = Log::default();
    let writer = log.clone();
    let lines = tracing_subscriber::fmt::layer().with_writer(move || writer.clone());
    let levels = Targets::new().with_default(LevelFilter::DEBUG);
    let _log =
        tracing::subscriber::set_default(tracing_subscriber::registry().with(lines).with(levels));

    let registry = suite::registry(tools!(self));
    let mcp = |registry: Registry| {
        axum::Router::new().route_service("/mcp", Http::new().service(registry).unwrap())
    };
    let (direct, on_demand) = (mcp(registry.clone()), mcp(registry.clone().on_demand()));
    let webhook = Webhook::new("app")
        .start(registry.clone())
        .await
        .unwrap()
        .router();
    let mut hidden = 0;
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let key = secret(&mut random);
        let arguments = arguments(&mut random, &key);
        let tool_use =
            json!({"type": "tool_use", "id": "t", "name": "sign_in", "input": arguments});
        let response = json!({ "content": [tool_use] });
        let key_for_them = random
            .choice(["arguments", "arguments", "argumnets", "input"])
            .unwrap();
        let error = registry
            .call("sign_in", arguments.clone())
            .await
            .unwrap_err();
        let said = [
            format!("{error} {error:?} {:?}", error.cause()),
            format!(
                "{:?}",
                Api::Anthropic
                    .run_calls(&registry, &Caller::owner(), &response)
                    .await
            ),
            over_mcp(&direct, "sign_in", &arguments).await,
            over_mcp(
                &on_demand,
                "call_tool",
                &json!({"name": "sign_in", key_for_them: arguments}),
            )
            .await,
            over_mcp(&on_demand, "call_tool", &json!({ "key": key })).await,
            over_the_webhook(&webhook, seed, &arguments).await,
            String::from_utf8(std::mem::take(&mut log.0.lock().unwrap())).unwrap(),
        ]
        .join("\n");
        assert_absent(&key, &said);
        hidden += usize::from(said.contains("<secret>"));
    }
    assert!(hidden > 50, "the tool ran only {hidden} times");
}

#[tokio::test]
async fn a_panic_on_another_thread_does_not_print_the_secret() {
    const TOKEN: &str = "Zq9X\"token-1234";
    let arguments = json!({ "token": TOKEN });
    let mut session = Session::on_pipes().greeted().await;
    let reply = session
        .ask(call(1, "leak_on_a_thread", arguments.clone()))
        .await;
    session.input = None;
    let (_, _, served_log) = finish(session.child).await;
    let (_, printed, log) = run(&format!("call leak_on_a_thread {arguments}"), &[]).await;
    assert_absent(TOKEN, &format!("{reply}{served_log}{printed}{log}"));
    assert!(
        served_log.contains("bad token \"<secret>\"") && log.contains("bad token"),
        "{log}"
    );
}
