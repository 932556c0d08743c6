//! Each recipe runs a tool: through rig's own call, and against a scripted OpenAI server.

use async_openai::Client;
use async_openai::config::OpenAIConfig;
use axum::{Json, Router};
use serde_json::{Value, json};
use toolspec::{Caller, Registry, tool, tools};

#[tool(
    what = "Double a number.",
    use_when = "the user wants twice as much.",
    not_for = "halving.",
    output = "the product.",
    gotcha = "it takes whole numbers."
)]
async fn double(
    /// The number to double.
    number: u8,
) -> u16 {
    2 * u16::from(number)
}

fn registry() -> Registry {
    Registry::builder(tools!()).build().unwrap()
}

#[tokio::test]
async fn rig_gets_results_and_refusals() {
    let tools = frameworks::rig_tools(&registry(), &Caller::anonymous()).unwrap();
    assert_eq!(tools[0].definition().parameters["required"][0], "number");

    let output = tools[0].execute(json!({"number": "21"})).await.unwrap();
    assert_eq!(output.as_text(), Some("42"));

    let error = tools[0].execute(json!({})).await.unwrap_err();
    assert!(
        error
            .model_feedback()
            .unwrap()
            .starts_with("Missing number")
    );
}

/// A model that calls the first tool, and then repeats its result.
async fn model(Json(request): Json<Value>) -> Json<Value> {
    let last = request["messages"].as_array().unwrap().last().unwrap();
    let (message, reason) = if last["role"] == "tool" {
        (
            json!({"role": "assistant", "content": last["content"]}),
            "stop",
        )
    } else {
        let name = &request["tools"][0]["function"]["name"];
        let function = json!({"name": name, "arguments": r#"{"number": 21}"#});
        let call = json!({"id": "c", "type": "function", "function": function});
        (
            json!({"role": "assistant", "tool_calls": [call]}),
            "tool_calls",
        )
    };
    let choices = json!([{"index": 0, "message": message, "finish_reason": reason}]);
    Json(
        json!({"id": "r", "object": "chat.completion", "created": 0, "model": "m", "choices": choices}),
    )
}

#[tokio::test]
async fn async_openai_holds_a_conversation() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let base = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async { axum::serve(listener, Router::new().fallback(model)).await });

    let client = Client::with_config(OpenAIConfig::new().with_api_base(base).with_api_key("none"));
    let (registry, caller) = (registry(), Caller::anonymous());
    let answer = frameworks::ask(&client, "m", &registry, &caller, "Twice 21?").await;
    assert_eq!(answer.unwrap(), "42");
}
