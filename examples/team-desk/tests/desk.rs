use serde_json::{Value, json};
use team_desk::{Desk, MCP_TOOLS_SECTION};
use toolspec::{Block, Registry, check, tools};

struct Bench(Registry, Desk);

impl Bench {
    fn new() -> Self {
        let desk = Desk::open(":memory:").unwrap();
        Self(
            Registry::builder(tools!(team_desk))
                .state(desk.clone())
                .build()
                .unwrap(),
            desk,
        )
    }

    async fn json(&self, name: &str, arguments: Value) -> Value {
        self.0
            .call(name, arguments)
            .await
            .unwrap()
            .structured
            .unwrap()
    }

    async fn refusal(&self, name: &str, arguments: Value) -> String {
        self.0.call(name, arguments).await.unwrap_err().to_string()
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
    let desk = Bench::new();
    let post = json!({"content": "Done.", "idempotencyKey": "k"});
    assert_eq!(
        desk.json("post_message", post.clone()).await,
        json!({"messageId": 1, "alreadyPosted": false})
    );
    assert_eq!(
        desk.json("post_message", post).await,
        json!({"messageId": 1, "alreadyPosted": true})
    );
    assert!(
        desk.refusal(
            "post_message",
            json!({"content": "Other.", "idempotencyKey": "k"})
        )
        .await
        .starts_with("Invalid idempotencyKey \"k\"")
    );
    assert!(
        desk.refusal("post_message", json!({"content": "Re.", "replyTo": 9}))
            .await
            .ends_with("Example: replyTo=1")
    );
    assert_eq!(desk.thread().await, ["Done."]);
}

#[tokio::test]
async fn a_question_needs_evidence_or_a_reason() {
    let desk = Bench::new();
    let mut question = json!({"question": "Safe?", "agentIds": ["dba"]});
    assert!(
        desk.refusal("ask_agents", question.clone())
            .await
            .ends_with(r#"Example: evidenceRefs=["note 4"]"#)
    );
    question["evidenceRefs"] = json!(["note 4"]);
    desk.json("ask_agents", question).await;
    assert_eq!(desk.thread().await, ["Safe?\n\nEvidence: note 4"]);
}

#[tokio::test]
async fn a_block_becomes_a_message() {
    let desk = Bench::new();
    desk.json(
        "create_rich_block",
        json!({"title": "Ship", "block": {"kind": "checklist", "steps": ["Tag", "Tell"]}}),
    )
    .await;
    assert_eq!(desk.thread().await, ["### Ship\n\n- [ ] Tag\n- [ ] Tell\n"]);
    let script = json!({"title": "x", "block": {"kind": "audio", "url": "javascript:alert(1)"}});
    assert!(
        desk.refusal("create_rich_block", script)
            .await
            .starts_with("Invalid block.url")
    );
}

#[tokio::test]
async fn an_absent_owner_stays_and_a_null_one_goes() {
    let desk = Bench::new();
    desk.json(
        "create_task",
        json!({"title": "Rotate keys", "owner": "ops"}),
    )
    .await;
    assert_eq!(
        desk.json("update_task", json!({"taskId": 1, "status": "Doing"}))
            .await["owner"],
        "ops"
    );
    let task = desk
        .json("update_task", json!({"taskId": 1, "owner": null}))
        .await;
    assert_eq!(
        task,
        json!({"id": 1, "title": "Rotate keys", "status": "doing", "owner": null})
    );
    assert_eq!(
        desk.json("list_tasks", json!({"status": "doing"})).await,
        json!({"tasks": [task]})
    );
    assert_eq!(
        desk.json("list_tasks", json!({"status": "done"})).await,
        json!({"tasks": []})
    );
}

#[tokio::test]
async fn reminders_fire_unless_paused_or_removed() {
    const IN_2100: i64 = 4_102_444_800_000;
    let desk = Bench::new();
    let cron = json!({"type": "cron", "expression": "0 9 * * *", "timezone": "Asia/Shanghai"});
    let interval = json!({"type": "interval", "ms": 10_000});
    for (reminder, trigger) in [
        ("daily", cron),
        ("once", json!({"type": "once", "delayMs": 1000})),
        ("paused", interval.clone()),
        ("removed", interval),
    ] {
        desk.json(
            "create_schedule",
            json!({"reminder": reminder, "trigger": trigger}),
        )
        .await;
    }
    desk.json(
        "set_schedule_paused",
        json!({"scheduleId": 3, "paused": true}),
    )
    .await;
    desk.json("remove_schedule", json!({"scheduleId": 4})).await;
    desk.1.post_reminders_due_at(IN_2100).await.unwrap();
    desk.1.post_reminders_due_at(IN_2100).await.unwrap();
    assert_eq!(desk.thread().await, ["once", "daily"]);
    let schedules = &desk.json("list_schedules", json!({})).await["schedules"];
    assert_eq!(
        [&schedules[0]["nextRun"], &schedules[1]["nextRun"]],
        [&json!("2100-01-01T01:00:00Z"), &Value::Null]
    );

    let on_mars = json!({"reminder": "x", "trigger": {"type": "cron", "expression": "0 9 * * *", "timezone": "Mars"}});
    assert!(
        desk.refusal("create_schedule", on_mars)
            .await
            .starts_with("Invalid trigger.timezone \"Mars\"")
    );
}

#[tokio::test]
async fn notes_are_found_by_inflections_misspellings_and_chinese() {
    let desk = Bench::new();
    for (title, body) in [
        ("Deploys are frozen on Fridays", "No releases."),
        ("报销流程", "先填表再找财务。"),
    ] {
        desk.0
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
            desk.json("search_knowledge", json!({"query": query, "mode": mode}))
                .await["notes"][0]["id"],
            id,
            "{query}"
        );
    }
}

#[tokio::test]
async fn a_document_holds_no_script_and_overwrites_nothing() {
    let desk = Bench::new();
    let request = json!({"markdown": "# Q3\n<script>x</script>\n\n[a](javascript:x) [b](https://example.com)", "format": "html"});
    desk.0
        .call("generate_document", request.clone())
        .await
        .unwrap();
    let output = desk.0.call("generate_document", request).await.unwrap();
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
