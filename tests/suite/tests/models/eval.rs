//! Trials with a scripted model, through the library.

use std::collections::BTreeSet;
use std::sync::Mutex;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use toolspec::eval::{Case, Error, Eval, Mode, Report, Trial, Verdict};
use toolspec::providers::Api;
use toolspec::{State, tool, tools};

use suite::catalog;

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[expect(dead_code, reason = "no tool runs")]
enum Trigger {
    Once { delay_ms: u64 },
    Daily { hour: u8 },
}

/// Nobody provides it, as `eval` needs no state.
struct Database;

#[tool(
    what = "Set a reminder.",
    use_when = "the user wants a nudge later.",
    not_for = "plain notes: use [`note`].",
    output = "an id.",
    gotcha = "times are UTC.",
    examples = [
        ("Ping me about tea in five minutes", {"text": "Tea", "trigger": {"type": "once", "delay_ms": 300000}}),
        ("五分钟后提醒我喝茶", {"text": "Tea", "trigger": {"type": "once", "delay_ms": 300000}}),
        ("Wake me at seven every day", {"text": "Wake up", "trigger": {"type": "daily", "hour": 7}}),
    ],
)]
#[expect(unused_variables, reason = "no tool runs")]
async fn remind(
    /// What to say.
    text: String,
    /// When to say it.
    trigger: Trigger,
    /// How often to say it.
    #[arg(default = 1, max = 9)]
    times: u8,
    /// Who else hears it.
    others: Option<BTreeSet<u8>>,
    /// The pager's key.
    #[arg(secret)]
    key: Option<String>,
    database: State<Database>,
) {
    panic!("eval ran a tool");
}

#[tool(
    what = "Keep a note.",
    use_when = "the user dictates.",
    not_for = "reminders.",
    output = "nothing.",
    gotcha = "it is public."
)]
async fn note() {
    panic!("eval ran a tool");
}

const APIS: [Api; 5] = [
    Api::OpenAiChat,
    Api::OpenAiResponses,
    Api::Anthropic,
    Api::Gemini,
    Api::Bedrock,
];

/// A response with these calls, which used 100 tokens of input and 7 of output.
pub(crate) fn response(api: Api, calls: &[(&str, Value)]) -> Value {
    let each = |write: fn(&str, &Value) -> Value| -> Value {
        calls
            .iter()
            .map(|(name, input)| write(name, input))
            .collect()
    };
    match api {
        Api::OpenAiChat => json!({
            "usage": {"prompt_tokens": 100, "completion_tokens": 7},
            "choices": [{"message": {"role": "assistant", "tool_calls": each(|name, input| {
                json!({"id": "c", "function": {"name": name, "arguments": input.to_string()}})
            })}}],
        }),
        Api::OpenAiResponses => json!({
            "usage": {"input_tokens": 100, "output_tokens": 7},
            "output": each(|name, input| {
                json!({"type": "function_call", "call_id": "c", "name": name, "arguments": input.to_string()})
            }),
        }),
        Api::Anthropic => json!({
            "usage": {"input_tokens": 40, "cache_read_input_tokens": 60, "output_tokens": 7},
            "stop_reason": "end_turn",
            "content": each(|name, input| json!({"type": "tool_use", "id": "c", "name": name, "input": input})),
        }),
        Api::Gemini => json!({
            "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 7},
            "candidates": [{"finishReason": "STOP", "content": {"parts": each(|name, input| {
                json!({"functionCall": {"name": name, "args": input}})
            })}}],
        }),
        _ => json!({
            "usage": {"inputTokens": 100, "outputTokens": 7},
            "output": {"message": {"content": each(|name, input| {
                json!({"toolUse": {"toolUseId": "c", "name": name, "input": input}})
            })}},
        }),
    }
}

fn eval(api: Api) -> Eval {
    Eval::new(&catalog(tools!(self)), api).concurrency(1)
}

/// Runs `eval` against a model that gives these responses in turn. Also gives the requests.
async fn play(eval: Eval, script: &[Value]) -> (Result<Report, Error>, Vec<Value>) {
    let requests = Mutex::new(Vec::new());
    let send = |request| {
        let mut requests = requests.lock().unwrap();
        let response = script.get(requests.len()).cloned();
        requests.push(request);
        async { response.ok_or("the line is dead") }
    };
    (eval.run(send).await, requests.into_inner().unwrap())
}

async fn trial(case: Case, calls: &[(&str, Value)]) -> Trial {
    let script = [response(Api::OpenAiChat, calls)];
    let (report, _) = play(eval(Api::OpenAiChat).cases([case]), &script).await;
    report.unwrap().cases.remove(0)
}

/// Arguments for `remind`, with `changes`.
fn tea(changes: Value) -> Value {
    let mut arguments = json!({"text": "Tea", "trigger": {"type": "once", "delay_ms": 5}});
    for (key, value) in changes.as_object().unwrap() {
        arguments[key] = value.clone();
    }
    arguments
}

#[tokio::test]
async fn arguments_are_compared_by_what_the_tool_would_get() {
    let once = |delay: Value| json!({"trigger": {"type": "once", "delay_ms": delay}});
    for (expected, sent, difference) in [
        (json!({}), json!({"text": "Drink some tea"}), ""),
        (json!({}), once(json!("5")), ""),
        (
            json!({}),
            json!({"times": 1, "others": null, "key": "hunter2"}),
            "",
        ),
        (json!({"others": [1, 2]}), json!({"others": [2, 1]}), ""),
        (
            json!({}),
            once(json!(6)),
            "trigger.delay_ms: expected 5, got 6",
        ),
        (json!({}), json!({"times": 2}), "times: expected 1, got 2"),
        (
            json!({"others": [1]}),
            json!({}),
            "others: expected [1], got nothing",
        ),
        (
            json!({"text": "T-42"}),
            json!({"text": "T-24"}),
            r#"text: expected "T-42", got "T-24""#,
        ),
        (
            json!({}),
            json!({"trigger": {"type": "daily", "hour": 5}}),
            "trigger: expected {",
        ),
    ] {
        let case = Case::new("Remind me of T-42", "remind").with_arguments(tea(expected));
        let trial = trial(case, &[("remind", tea(sent))]).await;
        assert_eq!(trial.passed, difference.is_empty(), "{trial:?}");
        assert!(trial.details.concat().starts_with(difference), "{trial:?}");
        assert!(!format!("{trial:?}").contains("hunter2"));
    }
}

#[tokio::test]
async fn each_kind_of_miss_has_its_verdict() {
    let some_call = Case::new("Tea soon", "remind");
    let partial = some_call.clone().with_arguments(json!({"times": 2}));
    let no_call = Case::without_tool("Thanks");
    let remind = ("remind", tea(json!({})));
    let twice = ("remind", tea(json!({"times": 2})));
    let note = ("note", json!({}));
    for (case, calls, verdict) in [
        (&some_call, vec![remind.clone()], Verdict::Passed),
        (&some_call, vec![], Verdict::NoCall),
        (
            &some_call,
            vec![remind.clone(), note.clone()],
            Verdict::WrongTool,
        ),
        (&some_call, vec![("alarm", json!({}))], Verdict::WrongTool),
        (&some_call, vec![("remind", json!({}))], Verdict::Refused),
        (&partial, vec![remind.clone()], Verdict::WrongArguments),
        (
            &some_call,
            vec![remind.clone(), ("remind", json!({}))],
            Verdict::Refused,
        ),
        (&partial, vec![remind, twice], Verdict::Passed),
        (&no_call, vec![], Verdict::Passed),
        (&no_call, vec![note], Verdict::WrongTool),
    ] {
        assert_eq!(
            trial(case.clone(), &calls).await.verdict,
            verdict,
            "{calls:?}"
        );
    }
}

#[tokio::test]
async fn the_model_is_not_shown_the_answer() {
    let script = vec![response(Api::Anthropic, &[]); 3];
    let (_, requests) = play(eval(Api::Anthropic), &script).await;
    let first = requests[0].to_string();
    assert_eq!(first.matches("Ping me about tea").count(), 1);
    assert!(
        !first.contains("300000") && first.contains("Wake up"),
        "{first}"
    );
    assert!(requests[2].to_string().contains("300000"));
}

#[tokio::test]
async fn on_demand_the_model_searches_without_the_example_in_every_api() {
    for api in APIS {
        let search = |query| response(api, &[("search_tools", json!({"query": query}))]);
        let call = json!({"name": "remind", "arguments": tea(json!({}))});
        let script = [
            search("ping"),
            search("wake"),
            response(api, &[("call_tool", call)]),
        ];
        let case = Case::new("Ping me about tea in five minutes", "remind");
        let (report, requests) =
            play(eval(api).cases([case]).compare([Mode::OnDemand]), &script).await;
        let (second, third) = (requests[1].to_string(), requests[2].to_string());
        assert!(second.contains("No tool matches") && !second.contains("Set a reminder"));
        assert!(third.contains("remind: Set a reminder"));
        assert_eq!(
            report.unwrap().to_string(),
            "on-demand: 1 of 1 passed (100%); 300 tokens in, 21 out"
        );
    }
}

#[tokio::test]
async fn the_report_says_what_to_fix() {
    let api = Api::OpenAiChat;
    let script = [
        response(api, &[("remind", tea(json!({})))]),
        response(api, &[("note", json!({}))]),
        response(api, &[("remind", tea(json!({"times": 10})))]),
        response(api, &[("remind", tea(json!({"times": 11})))]),
    ];
    let eval = eval(api).cases([Case::new("Tea\u{1b}[2J", "remind")]);
    let (report, requests) =
        play(eval.repeat(2).compare([Mode::Full, Mode::Compact]), &script).await;
    let shows_parts = |request: &Value| request.to_string().contains("times are UTC");
    assert!(shows_parts(&requests[0]) && !shows_parts(&requests[2]));

    let report = report.unwrap();
    assert_eq!(
        (report.total, report.passed, report.pass_rate()),
        (4, 1, 0.0)
    );
    let text = report.to_string();
    let at = |name| catalog(tools!(self)).get(name).unwrap().location();
    for expected in [
        "expected remind, called note",
        &format!("note    {}: not_for does not name remind", at("note")),
        &format!("remind  {}: not_for names note", at("remind")),
        "remind: Invalid times (2 times)",
        r#""Tea\u001b[2J" [full] passed 1 of 2"#,
        "full: 1 of 2 passed (50%); 200 tokens in, 14 out\ncompact: 0 of 2",
    ] {
        assert!(text.contains(expected), "{expected} is not in {text}");
    }
}

#[tokio::test]
async fn a_failed_request_is_an_error_and_no_miss() {
    for (script, fault) in [
        (vec![], "the line is dead"),
        (vec![json!({"error": "overloaded"})], "it lacks `/content`"),
    ] {
        let (report, _) = play(eval(Api::Anthropic), &script).await;
        assert!(report.unwrap_err().to_string().ends_with(fault));
    }
}

#[tokio::test]
async fn a_case_that_no_model_could_pass_is_named_before_any_request() {
    for (line, fault) in [
        (
            r#"{"request": "a", "tool": "remnd"}"#,
            "Did you mean remind?",
        ),
        (
            r#"{"request": "a", "tool": "remind", "arguments": {"times": 10}}"#,
            "Invalid times",
        ),
        (
            r#"{"request": "a", "tool": null, "arguments": {"times": 1}}"#,
            "no tool",
        ),
        (r#"{"request": " ", "tool": null}"#, "blank"),
    ] {
        let cases = Case::parse_lines(&format!("\n{line}")).unwrap();
        let (report, requests) = play(eval(Api::Gemini).cases(cases), &[]).await;
        let error = report.unwrap_err().to_string();
        assert!(
            error.starts_with("line 2") && error.contains(fault),
            "{error}"
        );
        assert!(requests.is_empty());
    }
    assert!(play(eval(Api::Gemini).cases([]), &[]).await.0.is_err());
}
