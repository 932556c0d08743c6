//! Hooks that watch calls, and the limit on a result's size.

use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use serde_json::{Value, json};
use toolspec::{Caller, Content, Json, Registry, ToolError, tools};

#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
struct Page {
    rows: Vec<u32>,
    next: String,
}

suite::tools_for_tests! {
    async fn hang() {
        std::future::pending().await
    }

    async fn page(/** How many. */ rows: u32) -> Json<Page> {
        Json(Page { rows: (0..rows).collect(), next: "cursor".into() })
    }

    async fn list(/** How many. */ rows: u32) -> Json<Vec<u32>> {
        Json((0..rows).collect())
    }

    async fn digest() -> (String, Json<Page>) {
        ("Many rows.".into(), page(1000).await)
    }

    async fn summary() -> (String, Json<Vec<u32>>) {
        ("Two rows.".into(), Json(vec![1, 2]))
    }

    #[tool(max_output_bytes = 300, icon = "https://example.com/a.png", meta = {"ui": {"height": 2}})]
    async fn prose(/** Whether to fail. */ fail: bool) -> Result<Content, ToolError> {
        let text = "行".repeat(500);
        if fail {
            return Err(ToolError::new(text));
        }
        Ok(Content::audio([0; 900], "audio/wav").and(Content::text(text)))
    }
}

#[tokio::test]
async fn the_hook_gets_every_call_even_if_another_hook_panics() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&seen);
    let builder = Registry::builder(tools!(self)).max_in_flight(1);
    let builder = builder
        .on_call(|_| std::panic::resume_unwind(Box::new(())))
        .on_call(move |call| {
            let (tool, user) = (call.tool.map(|tool| tool.name()), call.context.user());
            log.lock()
                .unwrap()
                .push(format!("{tool:?} {user:?} {}", call.status.as_str()));
        });
    let registry = builder.build().unwrap();
    let call = |name, arguments| registry.call_as(&Caller::named("u"), name, arguments);

    assert!(call("page", json!({"rows": 1})).await.is_ok());
    assert!(call("page", json!({})).await.is_err());
    assert!(call("absent", json!({})).await.is_err());
    let mut hanging = call("hang", json!({}));
    assert!((&mut hanging).now_or_never().is_none());
    assert!(call("page", json!({"rows": 1})).await.is_err());
    assert!(registry.idle().now_or_never().is_none());
    drop(hanging);
    registry.idle().await;
    assert_eq!(
        *seen.lock().unwrap(),
        [
            r#"Some("page") Some("u") ok"#,
            r#"Some("page") Some("u") refused"#,
            r#"None Some("u") unknown_tool"#,
            r#"Some("page") Some("u") busy"#,
            r#"Some("hang") Some("u") cancelled"#,
        ]
    );
}

#[tokio::test]
async fn arguments_that_were_written_into_the_name_are_not_repeated() {
    let (seen, names) = std::sync::mpsc::channel();
    let builder = Registry::builder(tools!(self));
    let builder = builder.on_call(move |call| seen.send(call.name.to_owned()).unwrap());
    let call = builder
        .build()
        .unwrap()
        .call(r#"login({"password": "hunter2"})"#, json!({}));
    assert_eq!(
        call.await.unwrap_err().to_string(),
        r#"Unknown tool "login..."."#
    );
    assert_eq!(names.recv().unwrap(), "login...");
}

fn limited() -> Registry {
    Registry::builder(tools!(self))
        .max_output_bytes(1000)
        .build()
        .unwrap()
}

#[tokio::test]
async fn a_cut_structure_still_fits_its_schema_and_says_that_it_is_cut() {
    let whole = limited().call("page", json!({"rows": 3})).await.unwrap();
    assert_eq!(whole.parse::<Page>().unwrap().rows, [0, 1, 2]);

    let cut = limited().call("page", json!({"rows": 5000})).await.unwrap();
    let text: Value = serde_json::from_str(&cut.text()).unwrap();
    assert!(cut.text().len() <= 1000 && text["truncated"] == true);
    assert_eq!(cut.parse::<Page>().unwrap().next, "cursor");
    assert_eq!(cut.structured.unwrap()["_truncated"], text["note"]);
}

#[tokio::test]
async fn a_cut_list_has_no_place_for_the_note_and_goes_out_as_text() {
    let said = limited()
        .call("list", json!({"rows": 5000}))
        .await
        .unwrap_err()
        .to_string();
    assert!(
        said.starts_with("The tool did run: ") && said.contains("[0,1,2,") && said.len() <= 1000
    );
}

#[tokio::test]
async fn a_tools_own_limit_cuts_text_and_errors_between_characters() {
    for fail in [false, true] {
        let said = suite::answer(&limited(), "prose", json!({ "fail": fail })).await;
        assert!(said.starts_with("行行") && said.len() <= 300, "{said}");
        assert!(said.ends_with("or a smaller page."));
    }
}

#[tokio::test]
async fn text_can_stand_beside_structure() {
    let output = limited().call("summary", json!({})).await.unwrap();
    assert_eq!(
        (output.text(), output.structured),
        ("Two rows.".into(), Some(json!([1, 2])))
    );
    assert!(
        limited()
            .catalog()
            .get("summary")
            .unwrap()
            .output_schema()
            .is_some()
    );
}

#[tokio::test]
async fn text_beside_a_structure_that_is_cut_stays() {
    let output = limited().call("digest", json!({})).await.unwrap();
    assert_eq!(output.text(), "Many rows.");
    assert!(output.structured.unwrap()["_truncated"].is_string());
}
