//! Definitions, strict mode and dispatch for the model APIs.

use std::sync::Mutex;

use serde_json::{Value, json};
use toolspec::providers::Api;
use toolspec::{Caller, Json, Registry, State, tools};

use suite::catalog;

type Log = Mutex<Vec<String>>;

async fn step(log: &Log, label: &str) {
    log.lock().unwrap().push(format!("+{label}"));
    tokio::time::sleep(std::time::Duration::from_millis(1)).await;
    log.lock().unwrap().push(format!("-{label}"));
}

suite::tools_for_tests! {
    #[tool(read_only)]
    async fn read(/** A label. */ #[arg(max_len = 5)] label: String, /** A size. */ #[arg(default = 1)] _size: u8, log: State<Log>) -> String {
        step(&log, &label).await;
        label
    }

    async fn write(log: State<Log>) -> Json<Value> {
        step(&log, "w").await;
        Json(json!({"$ref": 1}))
    }

    async fn clear(/** An owner. */ #[arg(nullable)] _owner: Option<Option<u8>>) {}
}

/// The messages, and the order in which the tools started and ended.
async fn run(api: Api, response: Value) -> (Value, String) {
    let log = std::sync::Arc::new(Log::default());
    let registry = Registry::builder(tools!(self))
        .shared_state(log.clone())
        .build()
        .unwrap();
    let messages = api
        .run_calls(&registry, &Caller::anonymous(), &response)
        .await
        .unwrap();
    (json!(messages), log.lock().unwrap().concat())
}

fn chat(calls: &[(&str, &str)]) -> Value {
    let calls = calls.iter().zip(1..).map(
        |((name, arguments), id)| json!({"id": format!("c{id}"), "function": {"name": name, "arguments": arguments}}),
    );
    json!({"choices": [{"message": {"tool_calls": calls.collect::<Value>()}}]})
}

#[tokio::test(start_paused = true)]
async fn calls_overlap_only_if_all_are_read_only() {
    let (a, b) = (("read", r#"{"label": "a"}"#), ("read", r#"{"label": "b"}"#));
    assert!(
        run(Api::OpenAiChat, chat(&[a, b]))
            .await
            .1
            .starts_with("+a+b")
    );
    assert_eq!(
        run(Api::OpenAiChat, chat(&[a, b, ("write", "")])).await.1,
        "+a-a+b-b+w-w"
    );
}

#[tokio::test]
async fn each_call_gets_a_result_in_order_whatever_is_wrong_with_it() {
    let (messages, _) = run(
        Api::OpenAiChat,
        chat(&[
            ("read", "{\"label\": "),
            ("reed", "{}"),
            ("read", r#"{"label": "a", "_size": null}"#),
        ]),
    )
    .await;
    assert!(
        messages[0]["content"]
            .as_str()
            .unwrap()
            .starts_with("Error: Invalid arguments (not valid JSON: EOF")
    );
    assert_eq!(
        messages[1]["content"],
        "Error: Unknown tool \"reed\". Did you mean read?"
    );
    assert_eq!(
        messages[2],
        json!({"role": "tool", "tool_call_id": "c3", "content": "a"})
    );
}

#[tokio::test]
async fn each_api_has_its_own_shape_and_error_convention() {
    const MISSING: &str =
        "Missing label. Expected a string of at most 5 characters. Example: label=\"text\"";
    let cases = [
        (
            Api::OpenAiResponses,
            json!({"output": [{"type": "reasoning"}, {"type": "function_call", "id": "f", "call_id": "c", "name": "read", "arguments": "{\"label\": \"\"}"}]}),
            json!([{"type": "function_call_output", "call_id": "c", "output": "(empty)"}]),
        ),
        (
            Api::Anthropic,
            json!({"content": [{"type": "server_tool_use", "id": "s"}, {"type": "tool_use", "id": "t", "name": "read", "input": {}}]}),
            json!([{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t", "content": MISSING, "is_error": true}]}]),
        ),
        (
            Api::Gemini,
            json!({"candidates": [{"content": {"parts": [{"functionCall": {"name": "write"}}, {"functionCall": {"id": "g", "name": "read"}}]}}]}),
            json!([{"role": "user", "parts": [
                {"functionResponse": {"name": "write", "response": {"output": "{\"$ref\":1}"}}},
                {"functionResponse": {"id": "g", "name": "read", "response": {"error": MISSING}}},
            ]}]),
        ),
        (
            Api::Bedrock,
            json!({"output": {"message": {"content": [{"toolUse": {"toolUseId": "1", "name": "write"}}, {"toolUse": {"toolUseId": "2", "name": "read"}}]}}}),
            json!([{"role": "user", "content": [
                {"toolResult": {"toolUseId": "1", "content": [{"json": {"$ref": 1}}]}},
                {"toolResult": {"toolUseId": "2", "content": [{"text": MISSING}], "status": "error"}},
            ]}]),
        ),
        (
            Api::Anthropic,
            json!({"content": [{"type": "text", "text": "Hi."}]}),
            json!([]),
        ),
    ];
    for (api, response, right) in cases {
        assert_eq!(run(api, response).await.0, right);
    }
}

#[tokio::test]
async fn a_call_that_was_cut_off_and_an_error_response_run_nothing() {
    let (messages, log) = run(Api::Anthropic, json!({"stop_reason": "max_tokens", "content": [{"type": "tool_use", "id": "t", "name": "write", "input": {}}]})).await;
    assert_eq!(
        (&messages[0]["content"][0]["is_error"], log.as_str()),
        (&json!(true), "")
    );
    assert!(
        Api::Gemini
            .run_calls(
                &zoo::registry(),
                &Caller::owner(),
                &json!({"error": {"code": 429}})
            )
            .await
            .is_err()
    );
}

#[test]
fn strict_mode_is_a_rewrite_per_api() {
    let catalog = catalog(tools!(self));
    let openai = Api::OpenAiResponses.strict_definitions(&catalog);
    let size = json!({"anyOf": [{"type": "integer", "minimum": 0, "maximum": 255}, {"type": "null"}], "description": "A size. Default: 1."});
    assert_eq!(
        openai.definitions[1]["parameters"]["properties"]["_size"],
        size
    );
    assert_eq!(
        openai.definitions[1]["parameters"]["required"],
        json!(["_size", "label"])
    );
    assert_eq!(
        (
            &openai.definitions[0]["strict"],
            openai.fallbacks[0].tool.as_str(),
            openai.fallbacks.len()
        ),
        (&json!(false), "clear", 1)
    );

    let anthropic = Api::Anthropic.strict_definitions(&catalog);
    assert_eq!(
        anthropic.definitions[1]["input_schema"]["properties"]["label"],
        json!({"type": "string", "description": "A label. At most 5 characters."})
    );
    assert!(anthropic.fallbacks.is_empty());
}

#[test]
fn what_strict_mode_cannot_express_stays_as_it_is_with_a_reason() {
    let registry = zoo::registry();
    let strict = Api::Anthropic.strict_definitions(registry.catalog());
    let reason = |name: &str| {
        strict
            .fallbacks
            .iter()
            .find(|fallback| fallback.tool == name)
            .unwrap()
            .reason
            .as_str()
    };
    assert_eq!(
        [reason("anything"), reason("map")],
        ["`value` takes a free-form value", "`value` is a map"]
    );
    assert!(
        reason("tree").contains("recursive")
            && reason("wide").starts_with("it would pass the limit of 2")
    );
    let plain = Api::Anthropic.definitions(registry.catalog());
    let unchanged = strict
        .definitions
        .iter()
        .zip(&plain)
        .filter(|(strict, plain)| strict == plain)
        .count();
    assert!(unchanged == strict.fallbacks.len() && plain.len() - unchanged <= 20);
}
