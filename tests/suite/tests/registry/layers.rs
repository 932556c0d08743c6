//! What a layer sees of a call, and what it can do to it.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::json;
use suite::answer;
use tokio::sync::mpsc;
use toolspec::{
    Call, CallContext, CallService, ErrorKind, Extension, Registry, RegistryBuilder, State,
    ToolCall, ToolError, tools,
};
use tower::ServiceExt;
use tower::util::MapRequestLayer;

/// Gets a message when the token of `linger` fires.
type Alarm = mpsc::UnboundedSender<()>;

suite::tools_for_tests! {
    async fn page(/** Rows. */ #[arg(alias = "rows")] limit: u32, tenant: Extension<&'static str>) -> String {
        format!("{limit} {}", tenant.0)
    }

    async fn linger(alarm: State<Alarm>, context: CallContext) {
        tokio::spawn(async move {
            context.cancellation_token().cancelled().await;
            alarm.send(())
        });
        std::future::pending().await
    }

    async fn outlast(registry: State<Registry>, context: CallContext) -> bool {
        let inner = registry.call_with(context.clone(), "linger", json!({}));
        let _ = tokio::time::timeout(Duration::ZERO, inner).await;
        context.cancellation_token().is_cancelled()
    }

    async fn migrate(registry: State<Registry>) -> Result<toolspec::Output, ToolError> {
        registry.call("wipe", json!({})).await
    }

    async fn sign_in(/** A key. */ #[arg(secret)] key: Option<String>) -> Result<(), ToolError> {
        Err(ToolError::new(format!("No such key: {}.", key.unwrap_or_default())))
    }

    #[tool(scopes = ["admin"])]
    async fn wipe() {}
}

fn builder() -> (RegistryBuilder, mpsc::UnboundedReceiver<()>) {
    let (alarm, rings) = mpsc::unbounded_channel::<()>();
    (Registry::builder(tools!(self)).state(alarm), rings)
}

#[tokio::test]
async fn a_layer_changes_arguments_and_extensions() {
    let layer = MapRequestLayer::new(|mut call: ToolCall| {
        call.arguments_mut()["limit"] = "5".into();
        call.insert_extension("north");
        call
    });
    let registry = builder().0.layer(layer).build().unwrap();
    assert_eq!(
        answer(&registry, "page", json!({"limit": 500})).await,
        "5 north"
    );
}

#[test]
fn a_layer_can_read_a_value_as_the_tool_would() {
    let tool = suite::catalog(tools!(self)).get("page").unwrap().clone();
    for sent in [
        json!({"limit": "500"}),
        json!({"limit": 500.0}),
        json!({"rows": 500}),
        json!({"limit": "500", "_trace": 1}),
    ] {
        let mut call = ToolCall::new(tool.clone(), sent, CallContext::default());
        call.repair_arguments();
        assert_eq!(call.arguments(), &json!({"limit": 500}));
    }
}

#[tokio::test]
async fn a_secret_that_a_layer_adds_is_hidden_too() {
    let layer = MapRequestLayer::new(|mut call: ToolCall| {
        call.arguments_mut()["key"] = "from-the-vault".into();
        call
    });
    let registry = builder().0.layer(layer).build().unwrap();
    assert_eq!(
        answer(&registry, "sign_in", json!({})).await,
        "No such key: <secret>."
    );
}

#[tokio::test]
async fn a_layer_sees_text_as_json_and_sees_broken_text_too() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&seen);
    let layer = MapRequestLayer::new(move |call: ToolCall| {
        log.lock().unwrap().push(call.arguments().clone());
        call
    });
    let registry = builder().0.layer(layer).build().unwrap();
    let mut kinds = Vec::new();
    for text in ["\u{feff}{\"key\": \"a\"}", "", "{\"key\":"] {
        let error = registry
            .run(Call::from_text("sign_in", text))
            .await
            .unwrap_err();
        kinds.push(error.kind());
    }
    assert_eq!(
        *seen.lock().unwrap(),
        [json!({"key": "a"}), json!({}), json!("{\"key\":")]
    );
    assert_eq!(
        kinds,
        [
            ErrorKind::Failed,
            ErrorKind::Failed,
            ErrorKind::InvalidArguments
        ]
    );
}

#[tokio::test(start_paused = true)]
async fn the_token_fires_when_a_layer_drops_the_tool_whatever_it_answers() {
    for error in [
        ToolError::timeout("Late."),
        ToolError::busy("Full."),
        ToolError::new("No."),
    ] {
        let kind = error.kind();
        let deadline = tower::layer::layer_fn(move |inner: CallService| {
            let error = error.clone();
            tower::service_fn(move |call: ToolCall| {
                let running =
                    tokio::time::timeout(Duration::from_secs(1), inner.clone().oneshot(call));
                let error = error.clone();
                async move { running.await.unwrap_or(Err(error)) }
            })
        });
        let (builder, mut rings) = builder();
        let registry = builder.layer(deadline).build().unwrap();
        assert_eq!(
            registry.call("linger", json!({})).await.unwrap_err().kind(),
            kind
        );
        let rung = tokio::time::timeout(Duration::from_secs(1), rings.recv()).await;
        assert_eq!(rung, Ok(Some(())));
    }
}

#[tokio::test]
async fn an_inner_call_that_is_given_up_does_not_cancel_the_tool_that_made_it() {
    let (builder, mut alarms) = builder();
    let registry = builder.build().unwrap();
    assert_eq!(answer(&registry, "outlast", json!({})).await, "false");
    alarms.recv().await.unwrap();
}

#[tokio::test]
async fn a_call_is_anonymous_by_default_and_outlives_its_registry() {
    let registry = builder().0.build().unwrap();
    let calls = [
        registry.run(Call::new("wipe", json!({}))),
        registry.call_with(CallContext::default(), "wipe", json!({})),
    ];
    drop(registry);
    for call in calls {
        let error = tokio::spawn(call).await.unwrap().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::UnknownTool);
    }
}

#[tokio::test]
async fn an_inner_call_that_did_not_run_says_nothing_of_the_outer_one() {
    let registry = builder().0.max_in_flight(1).build().unwrap();
    let error = answer(&registry, "migrate", json!({})).await;
    assert!(error.contains("did not run"), "{error}");
    assert!(error.contains("part of its work"), "{error}");
}
