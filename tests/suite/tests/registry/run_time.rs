//! Tools that are made, removed and switched while the registry serves.

use std::sync::Arc;

use serde_json::{Value, json};
use suite::answer;
use tokio::sync::Notify;
use toolspec::{
    Answer, Caller, Catalog, ErrorKind, NewTool, Registry, Selection, State, check, tools,
};

suite::tools_for_tests! {
    async fn hold(release: State<Notify>) -> &'static str {
        release.notified().await;
        "released"
    }
}

fn schema() -> Value {
    let days = json!({"type": "integer", "maximum": 7, "default": 1, "description": "Days ahead."});
    json!({"type": "object", "properties": {"days": days}})
}

fn described(name: &str, schema: Value) -> NewTool {
    NewTool::new(
        name,
        schema,
        |arguments, _| async move { arguments.to_string() },
    )
    .what("Give the weather forecast.")
    .use_when("the user asks about rain.")
    .not_for("the past weather.")
    .output("the arguments, as JSON.")
    .gotcha("it is only a fake.")
}

fn served(selection: Selection) -> (Registry, Arc<Notify>) {
    let release = Arc::new(Notify::new());
    let builder = Registry::builder(selection).shared_state(Arc::clone(&release));
    (
        builder
            .ask_with(|_, _| async { Answer::Decline })
            .build()
            .unwrap(),
        release,
    )
}

#[tokio::test]
async fn a_new_tool_gets_repair_refusals_scopes_and_the_prefix() {
    let (registry, _) = served(tools!(self).prefix("my_"));
    let forecast = described("forecast", schema())
        .scopes(["weather"])
        .not_for("[`hold`]ing.");
    let wipe = described("wipe", schema()).confirm(|arguments| format!("Wipe {arguments}?"));
    registry.add_tools([forecast, wipe]).unwrap();

    assert_eq!(
        answer(&registry, "my_forecast", json!({"days": "3"})).await,
        r#"{"days":3}"#
    );
    assert_eq!(
        answer(&registry, "my_forecast", json!({})).await,
        r#"{"days":1}"#
    );
    assert!(
        answer(&registry, "my_forecast", json!({"days": 8}))
            .await
            .ends_with("Example: days=7")
    );
    assert!(
        answer(&registry, "my_wipe", json!({}))
            .await
            .starts_with("The user declined")
    );
    let catalog = registry.current_catalog();
    assert_eq!(
        catalog.get("my_forecast").unwrap().parts().not_for[1],
        "my_holding."
    );
    assert!(registry.prompt(&Caller::owner()).contains("my_forecast"));
    assert!(
        !registry
            .prompt(&Caller::anonymous())
            .contains("my_forecast")
    );
}

#[test]
fn a_new_tool_is_held_to_the_rules_and_a_failed_change_changes_nothing() {
    let (registry, _) = served(tools!(self));
    let undocumented = json!({"type": "object", "properties": {"days": {"type": "integer"}}});
    let remote =
        json!({"type": "object", "properties": {"a": {"description": "A.", "$ref": "a.json"}}});
    let good = || described("bad", schema());
    for (tool, words) in [
        (
            NewTool::new("bad", schema(), |_, _| async {}),
            "lacks `gotcha`",
        ),
        (good().gotcha("TODO"), "`gotcha` is blank or a placeholder"),
        (
            good().gotcha("The past weather"),
            "`gotcha` repeats a text of `not_for`",
        ),
        (good().gotcha("word ".repeat(500)), "clients cut it at 2048"),
        (good().gotcha("see [`hlod`]."), "did you mean `hold`?"),
        (
            good().read_only(true).destructive(true),
            "cannot be destructive",
        ),
        (
            good().example("Next month?", json!({"days": 30})),
            "example 1",
        ),
        (described("bad.name", schema()), "ASCII letters"),
        (described("hold", schema()), "is already taken"),
        (described("bad", undocumented), "days"),
        (described("bad", remote), "$ref"),
    ] {
        let faults = registry
            .add_tools([described("good", schema()), tool])
            .unwrap_err();
        let faults = faults.to_string();
        assert!(
            faults.contains(words) && faults.contains("run_time.rs:"),
            "{faults}"
        );
        assert_eq!(registry.current_catalog().tools().len(), 1);
    }
    assert!(registry.disable_tools(["hold", "hlod"]).is_err());
    assert_eq!(registry.current_catalog().tools().len(), 1);
}

#[test]
fn filters_and_lints_hold_for_new_tools() {
    let (registry, _) = served(tools!(self).filter(|tool| tool.hints().destructive.is_none()));
    registry
        .add_tools([described("wipe", schema()).destructive(true)])
        .unwrap();
    assert!(registry.current_catalog().get("wipe").is_none());

    let timeout = json!({"type": "integer", "description": "When to give up."});
    let waiting = || {
        described(
            "wait",
            json!({"type": "object", "properties": {"timeout": timeout}}),
        )
    };
    let lints = |tool| {
        let catalog = Catalog::new(Selection::empty("weather", "1").with_tool(tool)).unwrap();
        check::lints(&catalog)
            .into_iter()
            .map(|finding| finding.lint)
            .collect::<Vec<_>>()
    };
    assert_eq!(lints(waiting()), ["missing_unit"]);
    assert!(lints(waiting().allow("missing_unit")).is_empty());
}

#[test]
fn a_tool_that_was_added_is_claimed_until_it_is_removed() {
    let (registry, _) = served(tools!(self));
    registry.add_tools([described("later", schema())]).unwrap();
    registry.disable_tools(["later"]).unwrap();
    assert!(registry.claims("later"));
    registry.remove_tools(["later"]).unwrap();
    assert!(!registry.claims("later"));
}

#[test]
fn removing_a_tool_with_scopes_does_not_reveal_its_name() {
    let pointing = json!({"properties": {"a": {"type": "string", "description": "See `wipe`."}}});
    let wipe = || described("wipe", schema()).scopes(["admin"]);
    let (registry, _) = served(
        tools!(self)
            .with_tool(described("near", pointing))
            .with_tool(wipe()),
    );
    let is_named_to = |caller: Caller| {
        let visible = registry.visible_to(&caller);
        json!(**visible.get("near").unwrap().input_schema())
            .to_string()
            .contains("wipe")
    };
    registry.remove_tools(["wipe"]).unwrap();
    assert!(!is_named_to(Caller::anonymous()));
    registry.add_tools([wipe()]).unwrap();
    assert!(is_named_to(Caller::owner()) && !is_named_to(Caller::anonymous()));
}

#[test]
fn a_registry_claims_its_wire_names_whatever_the_filters() {
    let both = || {
        tools!(self)
            .prefix("d_")
            .with_tool(described("rain", schema()))
    };
    for selection in [both(), both().exclude(["hold"])] {
        let (registry, _) = served(selection);
        assert!(registry.claims("d_hold") && !registry.claims("hold"));
    }
}

#[tokio::test]
async fn a_call_in_flight_finishes_after_its_tool_is_gone() {
    let (registry, release) = served(tools!(self));
    let removal = async {
        registry.remove_tools(["hold"]).unwrap();
        release.notify_one();
    };
    let (said, ()) = tokio::join!(biased; answer(&registry, "hold", json!({})), removal);
    assert_eq!(said, "released");
    let error = registry.call("hold", json!({})).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::UnknownTool);
}

#[tokio::test]
async fn search_and_watchers_follow_every_change() {
    let (registry, _) = served(tools!(self));
    let front = registry.clone().on_demand();
    let finds_it = async || {
        let found = answer(&front, "search_tools", json!({"query": "rain"})).await;
        found.contains("forecast")
    };
    let mut changes = registry.changes();
    assert!(!finds_it().await);
    front.add_tools([described("forecast", schema())]).unwrap();
    assert!(finds_it().await);
    assert_eq!(changes.changed().await.unwrap().tools().len(), 2);

    registry.disable_tools(["forecast"]).unwrap();
    registry
        .replace_tools(["forecast"], [described("forecast", schema())])
        .unwrap();
    assert!(!finds_it().await);
    registry.enable_tools(["forecast"]).unwrap();
    assert!(finds_it().await);
}
