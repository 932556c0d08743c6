use serde_json::{Value, json};
use team_desk::{Desk, MCP_TOOLS_SECTION};
use toolspec::{Answer, Block, CallContext, Question, Registry, check, tools};

struct Bench {
    registry: Registry,
    desk: Desk,
}

/// The user of these tests. They are attached to the reminder "paused", and agree to anything else.
async fn user(question: Question, _: CallContext) -> Answer {
    match question.name() {
        "report" => question.accept(json!({"done": "The import", "next": "Tests"})),
        _ if question.message().contains("\"paused\"") => Answer::Decline,
        _ => Answer::yes(),
    }
}

impl Bench {
    fn new() -> Self {
        let desk = Desk::open(":memory:").unwrap();
        let builder = Registry::builder(tools!(team_desk)).state(desk.clone());
        let registry = builder.ask_with(user).build().unwrap();
        Self { registry, desk }
    }

    async fn json(&self, name: &str, arguments: Value) -> Value {
        self.registry
            .call(name, arguments)
            .await
            .unwrap()
            .structured
            .unwrap()
    }

    async fn refusal(&self, name: &str, arguments: Value) -> String {
        self.registry
            .call(name, arguments)
            .await
            .unwrap_err()
            .to_string()
    }

    async fn thread(&self) -> Vec<Value> {
        let thread = self.json("list_messages", json!({})).await;
        thread["messages"]
            .as_array()
            .unwrap()
            .iter()
            .map(|message| message["content"].clone())
            .collect()
    }
}

#[test]
fn the_tools_are_the_reviewed_ones() {
    check::assert_locked(tools!(team_desk), "tools.lock.json");
    check::assert_names(
        tools!(team_desk).groups(["tasks"]),
        ["create_task", "list_tasks", "update_task"],
    );
    check::assert_no_lints(tools!(team_desk));
    assert!(
        MCP_TOOLS_SECTION
            .starts_with("## Tools\n\n### knowledge\nCall search_knowledge before you ask")
    );
}

#[tokio::test]
async fn a_key_posts_once_and_is_not_reused_for_another_message() {
    let bench = Bench::new();
    let post = json!({"content": "Done.", "idempotencyKey": "k"});
    assert_eq!(
        bench.json("post_message", post.clone()).await,
        json!({"messageId": 1, "alreadyPosted": false})
    );
    assert_eq!(
        bench.json("post_message", post).await,
        json!({"messageId": 1, "alreadyPosted": true})
    );
    assert!(
        bench
            .refusal(
                "post_message",
                json!({"content": "Other.", "idempotencyKey": "k"})
            )
            .await
            .starts_with("Invalid idempotencyKey \"k\"")
    );
    assert!(
        bench
            .refusal("post_message", json!({"content": "Re.", "replyTo": 9}))
            .await
            .ends_with("Example: replyTo=1")
    );
    assert_eq!(bench.thread().await, ["Done."]);
}

#[tokio::test]
async fn a_question_needs_evidence_or_a_reason() {
    let bench = Bench::new();
    let mut question = json!({"question": "Safe?", "agentIds": ["dba"]});
    assert!(
        bench
            .refusal("ask_agents", question.clone())
            .await
            .ends_with(r#"Example: evidenceRefs=["note 4"]"#)
    );
    question["evidenceRefs"] = json!(["note 4"]);
    bench.json("ask_agents", question).await;
    assert_eq!(bench.thread().await, ["Safe?\n\nEvidence: note 4"]);
}

#[tokio::test]
async fn a_block_becomes_a_message() {
    let bench = Bench::new();
    bench
        .json(
            "create_rich_block",
            json!({"title": "Ship", "block": {"kind": "checklist", "steps": ["Tag", "Tell"]}}),
        )
        .await;
    assert_eq!(
        bench.thread().await,
        ["### Ship\n\n- [ ] Tag\n- [ ] Tell\n"]
    );
    let script = json!({"title": "x", "block": {"kind": "audio", "url": "javascript:alert(1)"}});
    assert!(
        bench
            .refusal("create_rich_block", script)
            .await
            .starts_with("Invalid block.url")
    );
}

#[tokio::test]
async fn an_absent_owner_stays_and_a_null_one_goes() {
    let bench = Bench::new();
    bench
        .json(
            "create_task",
            json!({"title": "Rotate keys", "owner": "ops"}),
        )
        .await;
    assert_eq!(
        bench
            .json("update_task", json!({"taskId": 1, "status": "Doing"}))
            .await["owner"],
        "ops"
    );
    let task = bench
        .json("update_task", json!({"taskId": 1, "owner": null}))
        .await;
    assert_eq!(
        task,
        json!({"id": 1, "title": "Rotate keys", "status": "doing", "owner": null})
    );
    assert_eq!(
        bench.json("list_tasks", json!({"status": "doing"})).await,
        json!({"tasks": [task]})
    );
    assert_eq!(
        bench.json("list_tasks", json!({"status": "done"})).await,
        json!({"tasks": []})
    );
}

#[tokio::test]
async fn reminders_fire_unless_paused_or_removed() {
    const IN_2100: i64 = 4_102_444_800_000;
    let bench = Bench::new();
    let cron = json!({"type": "cron", "expression": "0 9 * * *", "timezone": "Asia/Shanghai"});
    let interval = json!({"type": "interval", "ms": 10_000});
    for (reminder, trigger) in [
        ("daily", cron),
        ("once", json!({"type": "once", "delayMs": 1000})),
        ("paused", interval.clone()),
        ("removed", interval),
    ] {
        bench
            .json(
                "create_schedule",
                json!({"reminder": reminder, "trigger": trigger}),
            )
            .await;
    }
    bench
        .json(
            "set_schedule_paused",
            json!({"scheduleId": 3, "paused": true}),
        )
        .await;
    bench
        .json("remove_schedule", json!({"scheduleId": 4}))
        .await;
    bench
        .refusal("remove_schedule", json!({"scheduleId": 3}))
        .await;
    let gone = bench
        .refusal("remove_schedule", json!({"scheduleId": 4}))
        .await;
    assert!(gone.starts_with("There is no schedule 4"), "{gone}");
    bench.desk.post_reminders_due_at(IN_2100).await.unwrap();
    bench.desk.post_reminders_due_at(IN_2100).await.unwrap();
    assert_eq!(bench.thread().await, ["once", "daily"]);
    let schedules = &bench.json("list_schedules", json!({})).await["schedules"];
    assert_eq!(
        [&schedules[0]["nextRun"], &schedules[1]["nextRun"]],
        [&json!("2100-01-01T01:00:00Z"), &Value::Null]
    );

    assert_eq!(schedules[2]["reminder"], "paused");

    let on_mars = json!({"reminder": "x", "trigger": {"type": "cron", "expression": "0 9 * * *", "timezone": "Mars"}});
    assert!(
        bench
            .refusal("create_schedule", on_mars)
            .await
            .starts_with("Invalid trigger.timezone \"Mars\"")
    );
}

#[tokio::test]
async fn notes_are_found_by_inflections_misspellings_and_chinese() {
    let bench = Bench::new();
    for (title, body) in [
        ("Deploys are frozen on Fridays", "No releases."),
        ("报销流程", "先填表再找财务。"),
    ] {
        bench
            .registry
            .call("save_note", json!({"title": title, "body": body}))
            .await
            .unwrap();
    }
    for (query, mode, id) in [
        ("deploy \"AND", "lexical", json!(1)),
        ("fridys", "lexical", Value::Null),
        ("fridys", "fuzzy", json!(1)),
        ("财务", "hybrid", json!(2)),
    ] {
        assert_eq!(
            bench
                .json("search_knowledge", json!({"query": query, "mode": mode}))
                .await["notes"][0]["id"],
            id,
            "{query}"
        );
    }
}

#[tokio::test]
async fn a_document_holds_no_script_and_overwrites_nothing() {
    let bench = Bench::new();
    let request = json!({"markdown": "# Q3\n<script>x</script>\n\n[a](javascript:x) [b](https://example.com)", "format": "html"});
    bench
        .registry
        .call("generate_document", request.clone())
        .await
        .unwrap();
    let output = bench
        .registry
        .call("generate_document", request)
        .await
        .unwrap();
    let Block::Resource { uri, text, .. } = &output.content.blocks()[1] else {
        panic!("no document in {output:?}")
    };
    assert_eq!(uri, "desk://documents/document-2.html");
    assert!(
        text.contains("<h1>Q3</h1>")
            && text.contains("&lt;script&gt;")
            && text.contains("href=\"https://example.com\"")
    );
    assert!(!text.contains("<script") && !text.contains("javascript:"));
}

#[tokio::test]
async fn a_stand_up_is_in_the_users_words_and_never_the_models() {
    let bench = Bench::new();
    let ghostwritten = json!({"project": "billing", "report": {"done": "All", "next": "Rest"}});
    bench.refusal("collect_stand_up", ghostwritten).await;
    bench
        .json("collect_stand_up", json!({"project": "billing"}))
        .await;
    let report = "Stand-up for billing\n\n- Done: The import\n- Next: Tests";
    assert_eq!(bench.thread().await, [report]);
}

#[tokio::test]
async fn only_notes_that_nearly_repeat_each_other_are_paired() {
    let bench = Bench::new();
    for (title, body) in [
        ("Freeze", "Nobody deploys anything on a Friday."),
        ("报销流程", "先填表再找财务。"),
        ("Freezes", "Nobody deploys anything on a friday."),
    ] {
        let note = json!({"title": title, "body": body});
        bench.registry.call("save_note", note).await.unwrap();
    }
    let pair = json!({"olderTitle": "Freeze", "newerTitle": "Freezes", "overlapPercent": 88});
    assert_eq!(
        bench.json("find_duplicate_notes", json!({})).await,
        json!({"pairs": [pair]})
    );
}

#[test]
fn every_tool_has_three_examples_and_one_is_in_chinese() {
    for tool in Bench::new().registry.catalog().tools() {
        let examples = tool.examples();
        let in_chinese = examples
            .iter()
            .filter(|example| !example.request.is_ascii());
        assert_eq!(
            (examples.len(), in_chinese.count()),
            (3, 1),
            "{}",
            tool.name()
        );
    }
}
