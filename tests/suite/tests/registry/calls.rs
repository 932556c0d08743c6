//! The pipeline: injection, results, errors, limits and layers.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Context;
use serde_json::{Value, json};
use toolspec::{
    CallContext, Caller, ErrorKind, Extension, Registry, RegistryBuilder, State, ToolCall,
    ToolError, tool, tools, toolset,
};

use suite::answer;

struct Shop {
    name: &'static str,
}

type Me = State<Shop>;

#[toolset]
impl Shop {
    #[tool(what = "Name the shop.", use_when = "asked.", not_for = "[`opened`].", output = "a name.", gotcha = Self::GOTCHA)]
    async fn sign(
        &self,
        again: State<Self>,
        /** What follows. */
        suffix: String,
    ) -> String {
        format!("{} {}{suffix}", self.name, again.name)
    }

    #[tool(what = "Say when it opened.", use_when = "asked.", not_for = "[`Self::sign`].", output = "a year.", gotcha = Self::GOTCHA)]
    async fn opened() -> u16 {
        1999
    }

    #[cfg(any())]
    #[tool(
        what = "Not exist.",
        use_when = "never.",
        not_for = "anything.",
        output = "nothing.",
        gotcha = "it is off."
    )]
    async fn absent(&self) -> Missing {}

    const GOTCHA: &str = "it is a test.";
}

suite::tools_for_tests! {
    async fn mixed(/** First. */ a: u8, me: Me, /** Second. */ b: u8, Extension(tenant): Extension<u32>, context: CallContext) -> String {
        format!("{a} {} {b} {tenant} {:?} {:?}", me.name, context.user(), context.extension::<bool>())
    }

    async fn fail(/** How. */ how: u8) -> anyhow::Result<()> {
        let sql = || Err::<(), _>(std::io::Error::other("SELECT secret"));
        match how {
            0 => Err(ToolError::new("Sold out.")).context("while SELECTing"),
            1 => sql().context(ToolError::new("Sold out.")),
            2 => Ok(sql()?),
            _ => panic!("SELECT secret"),
        }
    }

    async fn boxed(/** Whether the model may read it. */ public: bool) -> Result<(), Box<dyn std::error::Error>> {
        Err(if public { ToolError::new("Sold out.").into() } else { "SELECT secret".into() })
    }

    async fn ratio(/** The divisor. */ of: f64) -> toolspec::Json<[Option<f64>; 2]> {
        toolspec::Json([None, Some(1.0 / of)])
    }

    #[tool(read_only)]
    async fn read() -> std::io::Result<String> {
        std::fs::read_to_string("no such file")
    }

    #[tool(timeout_secs = 2)]
    async fn sleep(/** How long. */ seconds: u64) {
        tokio::time::sleep(Duration::from_secs(seconds)).await;
    }

    #[tool(scopes = ["admin"])]
    async fn login(/** A token. */ #[arg(secret)] _token: String, /** A name. */ _user: String) {}
}

fn builder() -> RegistryBuilder {
    Registry::builder(tools!(self))
        .state(Shop { name: "Acme" })
        .state(7_u32)
        .shared_state::<dyn std::fmt::Display + Send + Sync>(Arc::new("seven"))
}

#[tokio::test]
async fn values_are_injected_by_type() {
    let registry = builder().build().unwrap();
    assert_eq!(
        answer(&registry, "sign", json!({"suffix": "!"})).await,
        "Acme Acme!"
    );
    assert_eq!(answer(&registry, "opened", Value::Null).await, "1999");
    assert_eq!(
        registry.catalog().get("sign").unwrap().parts().not_for,
        ["opened."]
    );
    let caller = Caller::named("u").with_extension(7_u32);
    assert_eq!(
        registry
            .call_as(&caller, "mixed", json!({"a": 1, "b": 2}))
            .await
            .unwrap()
            .text(),
        "1 Acme 2 7 Some(\"u\") None"
    );
    assert_eq!(
        registry
            .call("mixed", json!({"a": 1, "b": 2}))
            .await
            .unwrap_err()
            .kind(),
        ErrorKind::Internal
    );
}

mod behind_a_trait {
    use std::fmt::Display;

    use super::*;

    suite::tools_for_tests! {
        async fn show(State(number): State<u32>, shown: State<dyn Display + Send + Sync>) -> String {
            format!("{number} {}", &*shown)
        }
    }
}

#[test]
fn a_state_does_not_hide_the_fields_of_a_tuple_struct() {
    struct Rate(u8);
    assert_eq!(toolspec::State::new(Rate(7)).0, 7);
}

#[tokio::test]
async fn state_can_be_unpacked_and_can_be_a_trait_object() {
    let registry = builder().build().unwrap();
    assert_eq!(answer(&registry, "show", json!({})).await, "7 seven");
}

#[tokio::test]
async fn a_result_is_exact_or_an_error() {
    let registry = builder().build().unwrap();
    assert_eq!(
        answer(&registry, "ratio", json!({"of": 2})).await,
        "[null,0.5]"
    );
    assert_eq!(
        answer(&registry, "ratio", json!({"of": 0})).await,
        "The tool did run, but its result cannot be sent: [1] is inf, for which JSON has no number."
    );
}

#[test]
fn state_in_an_arc_is_told_about_shared_state() {
    let builder = Registry::builder(tools!(self).only(["sign"])).state(Arc::new(Shop { name: "" }));
    let faults = builder.build().unwrap_err().to_string();
    assert!(
        faults.ends_with("call `.shared_state(..)` in its place"),
        "{faults}"
    );
}

#[tokio::test]
async fn only_a_tool_error_reaches_the_model() {
    let registry = builder().build().unwrap();
    for (name, arguments) in [
        ("fail", json!({"how": 0})),
        ("fail", json!({"how": 1})),
        ("boxed", json!({"public": true})),
    ] {
        assert_eq!(answer(&registry, name, arguments).await, "Sold out.");
    }
    for (name, arguments) in [
        ("fail", json!({"how": 2})),
        ("fail", json!({"how": 3})),
        ("boxed", json!({"public": false})),
    ] {
        let error = registry.call(name, arguments).await.unwrap_err();
        assert!(
            error.to_string().contains("internal error (reference ")
                && !format!("{error:?}").contains("SELECT"),
            "{error:?}"
        );
    }
}

#[tokio::test]
async fn a_hidden_tool_is_unknown_and_is_not_suggested() {
    let registry = builder().build().unwrap();
    assert_eq!(
        answer(&registry, "logn", json!({})).await,
        "Unknown tool \"logn\". Did you mean login?"
    );
    for name in ["login", "logn"] {
        let error = registry
            .call_as(&Caller::anonymous(), name, json!({}))
            .await
            .unwrap_err();
        assert_eq!(error.kind(), ErrorKind::UnknownTool);
        assert_eq!(error.to_string(), format!("Unknown tool \"{name}\"."));
    }
}

#[tokio::test]
async fn only_a_tool_that_changes_things_may_have_done_part_of_its_work() {
    let registry = builder().build().unwrap();
    let reading = registry.call("read", json!({})).await.unwrap_err();
    assert!(!reading.to_string().contains("part"), "{reading}");
    assert!(reading.cause().unwrap().is::<std::io::Error>());
    assert!(std::error::Error::source(&reading).is_none());
    assert!(
        answer(&registry, "fail", json!({"how": 2}))
            .await
            .contains("part of its work")
    );
}

#[tokio::test(start_paused = true)]
async fn the_token_is_cancelled_by_a_timeout_or_a_drop_and_not_by_an_answer() {
    let registry = builder().build().unwrap();
    for (seconds, patience, outcome, is_cancelled) in [
        (1, 9, Some(None), false),
        (3, 9, Some(Some(ErrorKind::Timeout)), true),
        (3, 1, None, true),
    ] {
        let context = CallContext::default();
        let call = registry.call_with(context.clone(), "sleep", json!({ "seconds": seconds }));
        let ended = tokio::time::timeout(Duration::from_secs(patience), call)
            .await
            .ok()
            .map(|result| result.err().map(|error| error.kind()));
        assert_eq!(
            (ended, context.cancellation_token().is_cancelled()),
            (outcome, is_cancelled)
        );
    }
}

#[tokio::test(start_paused = true)]
async fn calls_past_the_limit_are_refused_until_there_is_room() {
    let registry = builder().build().unwrap();
    let results = futures_util::future::join_all(
        (0..1030).map(|_| registry.call("sleep", json!({"seconds": 1}))),
    )
    .await;
    assert_eq!(
        results
            .iter()
            .filter(|result| result
                .as_ref()
                .is_err_and(|error| error.kind() == ErrorKind::Busy))
            .count(),
        6
    );
    assert_eq!(
        answer(&registry, "sleep", json!({"seconds": 1})).await,
        "Done."
    );
}

#[tokio::test]
async fn the_keys_that_clients_add_are_a_setting() {
    let extras = json!({"wait_for_previous": true, "toolCallId": "t", "_meta": {}});
    assert_eq!(
        answer(&builder().build().unwrap(), "opened", extras).await,
        "1999"
    );
    let registry = builder().client_keys(["x-*"]).build().unwrap();
    assert_eq!(
        answer(&registry, "opened", json!({"x-a": 1, "_meta": {}})).await,
        "Unknown argument _meta. Expected no arguments. Example: omit _meta"
    );
}

#[tokio::test]
async fn layers_run_outermost_first_and_can_log_without_secrets() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let audit = |label: &'static str| {
        let seen = Arc::clone(&seen);
        tower::util::MapRequestLayer::new(move |call: ToolCall| {
            seen.lock()
                .unwrap()
                .push(format!("{label} {}", call.arguments_without_secrets()));
            call
        })
    };
    let registry = builder()
        .layer(audit("outer"))
        .layer(audit("inner"))
        .build()
        .unwrap();
    registry
        .call("login", json!({"_token": "hunter2", "_user": "a"}))
        .await
        .unwrap();
    assert_eq!(
        *seen.lock().unwrap(),
        ["outer", "inner"].map(|label| format!(r#"{label} {{"_token":"<hidden>","_user":"a"}}"#))
    );
}
