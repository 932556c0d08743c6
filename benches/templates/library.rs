use std::time::{Duration, Instant};

use serde_json::{Value, json};
use toolspec::eval::{Case, Eval};
use toolspec::providers::Api;
use toolspec::{Caller, Catalog, NewTool, Registry, check, tools};

/// Runs `work` for a third of a second, at least three times, on a fresh copy of `input`.
async fn time<T>(label: &str, input: &Value, work: impl AsyncFn(Value) -> T) {
    let (mut times, begun) = (Vec::new(), Instant::now());
    while times.len() < 3 || begun.elapsed() < Duration::from_millis(300) {
        let input = input.clone();
        let started = Instant::now();
        std::hint::black_box(work(input).await);
        times.push(started.elapsed());
    }
    times.sort();
    println!("| {label} | {:.1?} |", times[times.len() / 2]);
}

#[tokio::main]
async fn main() {
    const TOOL: &str = "list_store_order";
    let registry = Registry::builder(tools!()).build().unwrap();
    let (owner, none) = (Caller::owner(), Value::Null);
    let with = |key: &str, value: Value| json!({"owner": "north", "query": "late", "limit": 20, "filter": "open", key: value});
    let accepted = async |arguments| registry.call(TOOL, arguments).await.unwrap();
    let refused = async |arguments| registry.call(TOOL, arguments).await.unwrap_err();
    time("a call", &with("labels", json!(["a"])), accepted).await;
    time("a call with repair", &with("limit", json!("20")), accepted).await;
    time("a refusal", &with("filter", json!("opne")), refused).await;
    for items in [1_000, 100_000] {
        time(&format!("a call, {items} items"), &with("labels", json!(vec!["label"; items])), accepted).await;
        time(&format!("repair of {items} items inside a string"), &with("labels", json!(json!(vec![7; items]).to_string())), accepted).await;
        time(&format!("a refusal, {items} bad items"), &with("labels", json!(vec![true; items])), refused).await;
    }
    time("a refusal, 10000 unknown keys", &(0..10_000).map(|key| (format!("key{key}"), json!(1))).collect(), refused).await;
    time("a refusal, a 10 MB string", &with("limit", json!("x".repeat(10 << 20))), refused).await;
    for calls in [1, 100] {
        let call = json!({"id": "c", "function": {"name": TOOL, "arguments": with("limit", json!(5)).to_string()}});
        let response = json!({"choices": [{"message": {"tool_calls": vec![call; calls]}}]});
        time(&format!("an OpenAI response, {calls} calls"), &none, async |_| Api::OpenAiChat.run_calls(&registry, &owner, &response).await.unwrap()).await;
    }
    time("building the catalog", &none, async |_| Catalog::new(tools!()).unwrap()).await;
    time("strict definitions", &none, async |_| Api::OpenAiChat.strict_definitions(registry.catalog())).await;
    time("lints", &none, async |_| check::lints(registry.catalog())).await;
    let lock = std::env::current_exe().unwrap().with_extension("lock");
    check::update_lock(registry.catalog(), &lock).unwrap();
    time("comparing the lock file", &none, async |_| check::compare_lock(registry.catalog(), &lock).unwrap()).await;
    let schema = json!({"type": "object", "properties": {"year": {"type": "integer", "description": "The year."}}});
    let report = || {
        NewTool::new("run_report", schema.clone(), |_, _| async { "No rows." })
            .what("Run the saved report.")
            .use_when("the user asks for figures.")
            .not_for("other figures.")
            .output("the rows, as text.")
            .gotcha("the figures are last night's.")
    };
    let changing = Registry::builder(tools!().with_tool(report())).build().unwrap();
    time("replacing one tool", &none, async |_| changing.replace_tools(["run_report"], [report()]).unwrap()).await;
    let choice = json!({"type": "tool_use", "id": "c", "name": TOOL, "input": {"owner": "north", "query": "late"}});
    let reply = json!({"stop_reason": "tool_use", "content": [choice]});
    let instant_model = |_request| std::future::ready(Ok::<_, std::io::Error>(reply.clone()));
    let cases = Case::examples_of(registry.catalog());
    let trials = || Eval::new(registry.catalog(), Api::Anthropic).cases(cases[..30].to_vec());
    time("`eval` of 30 cases, with a model that answers at once", &none, async |_| trials().run(instant_model).await.unwrap()).await;
    let query = json!({"query": "show the orders of a store"});
    time("the first search", &query, async |query| registry.clone().on_demand().call("search_tools", query).await.unwrap()).await;
    let on_demand = registry.clone().on_demand();
    time("a later search", &query, async |query| on_demand.call("search_tools", query).await.unwrap()).await;
}
