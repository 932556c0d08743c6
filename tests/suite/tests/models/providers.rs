//! Definitions, strict mode and dispatch for the model APIs.

use std::sync::Mutex;

use serde_json::{Value, json};
use toolspec::providers::{Api, ResponseKind};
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

    #[tool(examples = [("Nobody owns it", {"_owner": null})])]
    async fn clear(/** An owner. */ #[arg(nullable)] _owner: Option<Option<u8>>) {}

    #[tool(examples = [("Note a", {"text": "a"}), ("记下 a", {"text": "a"}), ("Note b", {"text": "b"})])]
    async fn write_note(/** A note. */ text: String) -> String {
        text
    }

    async fn write_up() -> (String, Json<Value>) {
        ("Two rows.".into(), Json(json!({"rows": 2})))
    }

    async fn write_wide() -> Json<Value> {
        Json(json!({"id": u64::MAX}))
    }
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

/// A response in which the model calls `write` and stops for `reason`.
fn calling_write(api: Api, reason: Value) -> Value {
    let call = json!({"type": "tool_use", "id": "c", "toolUseId": "c", "name": "write"});
    match api {
        Api::OpenAiChat => {
            let mut response = chat(&[("write", "")]);
            response["choices"][0]["finish_reason"] = reason;
            response
        }
        Api::OpenAiResponses => {
            let call = json!({"type": "function_call", "call_id": "c", "name": "write"});
            json!({"status": reason, "output": [call]})
        }
        Api::Anthropic => json!({"stop_reason": reason, "content": [call]}),
        Api::Gemini => {
            let content = json!({"parts": [{"functionCall": call}]});
            json!({"candidates": [{"finishReason": reason, "content": content}]})
        }
        _ => json!({"stopReason": reason, "output": {"message": {"content": [{"toolUse": call}]}}}),
    }
}

async fn assert_answered_but_not_run(api: Api, response: Value) -> Value {
    let (messages, log) = run(api, response.clone()).await;
    assert_eq!(log, "", "{response}");
    assert!(messages.to_string().contains("did not run"), "{response}");
    messages
}

#[tokio::test(start_paused = true)]
async fn calls_run_only_after_a_normal_or_absent_stop_reason() {
    for (api, normal, others) in [
        (
            Api::OpenAiChat,
            "tool_calls stop",
            "length content_filter error",
        ),
        (
            Api::OpenAiResponses,
            "completed",
            "failed cancelled incomplete",
        ),
        (
            Api::Anthropic,
            "tool_use end_turn",
            "refusal pause_turn max_tokens server_timeout",
        ),
        (
            Api::Gemini,
            "STOP",
            "MAX_TOKENS SAFETY MALFORMED_FUNCTION_CALL OTHER",
        ),
        (
            Api::Bedrock,
            "tool_use",
            "malformed_tool_use guardrail_intervened content_filtered",
        ),
    ] {
        for reason in normal.split(' ').map(Value::from).chain([Value::Null]) {
            assert_eq!(run(api, calling_write(api, reason)).await.1, "+w-w");
        }
        for reason in others.split(' ') {
            assert_answered_but_not_run(api, calling_write(api, reason.into())).await;
        }
    }
}

#[tokio::test]
async fn a_call_for_another_tool_of_the_same_name_does_not_run() {
    let custom = json!({"id": "c", "type": "custom", "custom": {"name": "write", "input": ""}});
    let response = json!({"choices": [{"message": {"tool_calls": [custom]}}]});
    assert_answered_but_not_run(Api::OpenAiChat, response).await;

    for (key, value, answer) in [
        ("type", "custom_tool_call", "custom_tool_call_output"),
        ("namespace", "crm", "function_call_output"),
        ("status", "in_progress", "function_call_output"),
    ] {
        let mut response = calling_write(Api::OpenAiResponses, "completed".into());
        response["output"][0][key] = value.into();
        let messages = assert_answered_but_not_run(Api::OpenAiResponses, response).await;
        assert_eq!(messages[0]["type"], answer);
    }

    let mut response = calling_write(Api::Anthropic, "tool_use".into());
    response["content"][0]["toolset_name"] = "browser".into();
    let messages = assert_answered_but_not_run(Api::Anthropic, response).await;
    assert_eq!(messages[0]["content"][0]["toolset_name"], "browser");
}

#[tokio::test]
async fn a_chat_call_without_an_id_runs() {
    let call = json!({"function": {"name": "write", "arguments": "{}"}});
    let response = json!({"choices": [{"message": {"tool_calls": [call]}}]});
    assert_eq!(run(Api::OpenAiChat, response).await.1, "+w-w");
}

#[tokio::test]
async fn only_a_finished_turn_looks_like_a_final_answer() {
    use Api::{Anthropic, Gemini, OpenAiChat, OpenAiResponses};
    use ResponseKind::{CutOff, Failed, Malformed, NotAResponse, Partial, Paused};

    let anthropic = |reason: &str| json!({"stop_reason": reason, "content": []});
    let gemini = |candidate: Value| json!({"candidates": [candidate]});
    let half_a_call = json!({"functionCall": {"name": "write", "willContinue": true}});
    for (api, response, kind) in [
        (Anthropic, anthropic("end_turn"), None),
        (Anthropic, anthropic("refusal"), None),
        (Anthropic, anthropic("pause_turn"), Some(Paused)),
        (Anthropic, anthropic("max_tokens"), Some(CutOff)),
        (Anthropic, anthropic("tool_use"), Some(Malformed)),
        (Anthropic, json!({"content": []}), Some(Partial)),
        (
            Gemini,
            gemini(json!({"finishReason": "MALFORMED_FUNCTION_CALL"})),
            Some(Malformed),
        ),
        (
            Gemini,
            gemini(json!({"content": {"parts": [{"text": "Le"}]}})),
            Some(Partial),
        ),
        (
            Gemini,
            gemini(json!({"content": {"parts": [half_a_call]}})),
            Some(Partial),
        ),
        (Gemini, json!({"error": {"code": 429}}), Some(NotAResponse)),
        (
            OpenAiChat,
            json!({"choices": [{"delta": {}, "finish_reason": "stop"}]}),
            Some(Partial),
        ),
        (OpenAiChat, json!({"choices": []}), Some(NotAResponse)),
        (
            OpenAiChat,
            json!({"object": "chat.completion.chunk", "choices": []}),
            Some(Partial),
        ),
        (
            OpenAiResponses,
            json!({"type": "response.output_text.delta"}),
            Some(Partial),
        ),
        (
            Anthropic,
            json!({"type": "content_block_delta"}),
            Some(Partial),
        ),
        (
            Api::Bedrock,
            json!({"contentBlockDelta": {}}),
            Some(Partial),
        ),
        (
            Gemini,
            json!({"promptFeedback": {"blockReason": "SAFETY"}}),
            Some(Failed),
        ),
        (
            OpenAiResponses,
            calling_write(OpenAiResponses, "in_progress".into()),
            Some(Partial),
        ),
        (
            OpenAiResponses,
            json!({"status": "failed", "output": []}),
            Some(Failed),
        ),
    ] {
        let (registry, caller) = (zoo::registry(), Caller::owner());
        let outcome = api.run_calls(&registry, &caller, &response).await;
        let expected = kind.map_or(Ok(Vec::new()), Err);
        assert_eq!(
            outcome.map_err(|error| error.kind()),
            expected,
            "{response}"
        );
    }
}

#[tokio::test]
async fn json_stands_in_for_the_text_only_if_nothing_is_lost() {
    for (name, expected) in [
        ("write_up", "Two rows."),
        ("write_wide", "18446744073709551615"),
    ] {
        let content = json!({"parts": [{"functionCall": {"name": name}}]});
        let (messages, _) = run(Api::Gemini, json!({"candidates": [{"content": content}]})).await;
        let output = &messages[0]["parts"][0]["functionResponse"]["response"]["output"];
        assert!(output.as_str().unwrap().contains(expected), "{output}");
    }
}

#[test]
fn anthropic_gets_the_examples_that_fit_the_published_schema() {
    let definitions = Api::Anthropic.definitions(&catalog(tools!(self)));
    assert_eq!(definitions[0].get("input_examples"), None);
    assert_eq!(
        definitions[3]["input_examples"],
        json!([{"text": "a"}, {"text": "b"}])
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
