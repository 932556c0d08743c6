use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::Request;
use serde_json::{Value, json};
use shop::Account;
use shop_billing::{Ledger, Tenant, refund_order};
use toolspec::http::Http;
use toolspec::{Caller, Extension, State, check, tools};
use tower::ServiceExt;

fn app() -> Router {
    let account = |key: &str, scopes: &[&str], tenant| Account {
        key: key.into(),
        caller: Caller::named(key).with_scopes(scopes.iter().copied()),
        tenant,
    };
    let accounts = vec![
        account("manager", &["billing"], Tenant("north")),
        account("clerk", &[], Tenant("south")),
    ];
    let ledger = Ledger::new([(Tenant("north"), 1, 4200), (Tenant("south"), 2, 900)]);
    let registry = shop::registry(ledger, 3.try_into().unwrap()).unwrap();
    shop::app(accounts, Http::new().service(registry).unwrap())
}

/// The JSON-RPC answer, or else the status.
async fn send(app: &Router, key: &str, method: &str, params: Value) -> Value {
    let request = Request::post("/mcp")
        .header("host", "localhost")
        .header("content-type", "application/json")
        .header("x-api-key", key);
    let body = Body::from(
        json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string(),
    );
    let (parts, body) = app
        .clone()
        .oneshot(request.body(body).unwrap())
        .await
        .unwrap()
        .into_parts();
    serde_json::from_slice(&to_bytes(body, usize::MAX).await.unwrap())
        .unwrap_or(parts.status.as_u16().into())
}

async fn call(app: &Router, key: &str, name: &str, arguments: Value) -> Value {
    send(
        app,
        key,
        "tools/call",
        json!({"name": name, "arguments": arguments}),
    )
    .await["result"]["content"][0]["text"]
        .take()
}

#[test]
fn the_tools_are_the_reviewed_ones() {
    check::assert_locked(tools!(shop, shop_billing), "tools.lock.json");
    check::assert_no_lints(tools!(shop, shop_billing));
}

#[tokio::test]
async fn a_tool_is_an_ordinary_function() {
    let ledger = State::new(Ledger::new([(Tenant("north"), 1, 100)]));
    assert_eq!(
        refund_order(1, 30, Extension::new(Tenant("north")), ledger)
            .await
            .unwrap(),
        70
    );
}

#[tokio::test]
async fn each_account_sees_its_own_tenant_and_tools() {
    let app = app();
    assert_eq!(send(&app, "stranger", "tools/list", json!({})).await, 401);
    assert_eq!(
        call(&app, "clerk", "list_orders", Value::Null).await,
        "order 2: 900 cents\n"
    );
    assert!(
        !send(&app, "clerk", "tools/list", json!({}))
            .await
            .to_string()
            .contains("refund_order")
    );
    assert_eq!(
        call(
            &app,
            "manager",
            "refund_order",
            json!({"order": 1, "cents": 200})
        )
        .await,
        "4000"
    );
    assert_eq!(
        call(
            &app,
            "manager",
            "refund_order",
            json!({"order": 2, "cents": 1})
        )
        .await,
        "There is no order 2. Ask the user for the number."
    );
}

#[tokio::test]
async fn the_rate_limit_is_per_caller() {
    let app = app();
    for _ in 0..3 {
        assert_eq!(
            call(&app, "clerk", "list_orders", json!({})).await,
            "order 2: 900 cents\n"
        );
    }
    assert_eq!(
        call(&app, "clerk", "list_orders", json!({})).await,
        "Too many calls. Wait a minute, then try again."
    );
    assert_eq!(
        call(&app, "manager", "list_orders", json!({})).await,
        "order 1: 4200 cents\n"
    );
}
