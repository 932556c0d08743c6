//! Search, describe and call.

use serde_json::json;
use toolspec::{Caller, ErrorKind, Registry, tool, tools};

use suite::{answer, registry};

#[tool(
    what = "Send an invoice to a customer.",
    use_when = "用户说“开发票”.",
    not_for = "refunds or 退款: use [`pay_back`].",
    output = "an id.",
    gotcha = "it is final.",
    group = "billing"
)]
async fn bill(
    /** The amount in cents. */
    cents: u32,
) -> u32 {
    cents
}

#[tool(what = "Refund an order.", use_when = "客户要求退款.", not_for = "invoices.", output = "nothing.", gotcha = "it is final.", group = "money", scopes = ["money"])]
async fn pay_back() {}

#[tool(
    what = "Delete a note.",
    use_when = "it is outdated.",
    not_for = "orders.",
    output = "nothing.",
    gotcha = "no undo."
)]
async fn delete_note() {}

fn on_demand() -> Registry {
    registry(tools!(self)).on_demand()
}

#[tokio::test]
async fn search_reads_english_and_chinese_but_never_not_for() {
    let registry = on_demand();
    for (query, name) in [
        ("refunding", "pay_back"),
        ("帮我退款", "pay_back"),
        ("发票", "bill"),
        ("cents", "bill"),
        ("erase it", "delete_note"),
        ("zebra", "No tool matches"),
    ] {
        let found = answer(&registry, "search_tools", json!({ "query": query })).await;
        assert!(
            found.starts_with(name) && found.lines().count() == 1,
            "{query}: {found}"
        );
    }
    assert_eq!(
        answer(
            &registry,
            "search_tools",
            json!({"query": "zebra", "group": "Billing"})
        )
        .await,
        "bill: Send an invoice to a customer."
    );
}

#[tokio::test]
async fn arguments_on_the_wrong_level_are_never_to_be_omitted() {
    let registry = on_demand();
    let beside = json!({"name": "bill", "cents": 5});
    assert_eq!(answer(&registry, "call_tool", beside).await, "5");
    let misnamed = json!({"name": "bill", "args": {"cents": 5}});
    let refusal = answer(&registry, "call_tool", misnamed).await;
    assert!(refusal.ends_with("Example: cents=5"), "{refusal}");
}

#[tokio::test]
async fn calls_go_through_the_same_pipeline() {
    let registry = on_demand();
    assert!(
        answer(&registry, "describe_tool", json!({"name": "bill"}))
            .await
            .contains(r#""required":["cents"]"#)
    );
    assert_eq!(
        answer(
            &registry,
            "call_tool",
            json!({"name": "bill", "arguments": "{\"cents\": \"5\"}"})
        )
        .await,
        "5"
    );
    assert_eq!(
        answer(&registry, "call_tool", json!({"name": "bill"})).await,
        "Missing cents. Expected an integer of at least 0. Example: cents=1"
    );
    assert_eq!(
        registry.call("bill", json!({})).await.unwrap_err().kind(),
        ErrorKind::UnknownTool
    );
    let broken = answer(
        &registry,
        "call_tool",
        json!({"name": "bill", "arguments": "{\"token\": \"hunter2\""}),
    )
    .await;
    assert!(
        broken.starts_with("Invalid arguments") && !broken.contains("hunter2"),
        "{broken}"
    );
    assert!(broken.contains("broken JSON"), "{broken}");
    let read_only: Vec<_> = registry
        .catalog()
        .tools()
        .iter()
        .map(|tool| (tool.name(), tool.hints().read_only))
        .collect();
    assert_eq!(
        read_only,
        [
            ("call_tool", None),
            ("describe_tool", Some(true)),
            ("search_tools", Some(true))
        ]
    );
}

#[tokio::test]
async fn a_hidden_tool_stays_hidden() {
    let (registry, stranger) = (on_demand(), Caller::anonymous());
    assert!(
        registry
            .prompt(&Caller::owner())
            .contains("### money\n1 tool.")
    );
    let mut seen = registry.instructions(&stranger);
    for (name, arguments) in [
        ("search_tools", json!({"query": "refund order"})),
        ("search_tools", json!({"query": "x", "group": "mony"})),
        ("describe_tool", json!({"name": "bill"})),
        ("describe_tool", json!({"name": "payback"})),
        ("call_tool", json!({"name": "payback"})),
    ] {
        seen += &registry
            .call_as(&stranger, name, arguments)
            .await
            .map_or_else(|error| error.to_string(), |output| output.text());
    }
    assert!(
        !seen.contains("pay_back") && !seen.contains("money"),
        "{seen}"
    );
    assert!(
        registry
            .call_as(&stranger, "call_tool", json!({"name": "pay_back"}))
            .await
            .is_err()
    );
}
