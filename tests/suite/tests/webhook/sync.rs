use axum::http::Method;
use serde_json::{Value, json};
use toolspec::tools;
use toolspec::webhook::ToolSync;

use super::platform::{Fault, Platform, TOKEN};
use super::process::run;

const CALLBACK: &str = "https://desk.example/jlt/tools";

/// The exit code, all output, and the changes that the platform saw.
async fn sync(platform: &Platform, flags: &str) -> (i32, String, Vec<Method>) {
    let (code, stdout, stderr) = run(
        format!("webhook sync --callback-url {CALLBACK} {flags}").trim(),
        &platform.environment(),
    )
    .await;
    (
        code,
        stdout + &stderr,
        std::mem::take(&mut platform.books().changes),
    )
}

fn foreign(id: u32, name: &str) -> Value {
    json!({"id": id, "name": name, "callback_url": "https://other.example", "enabled": true})
}

#[tokio::test]
async fn it_converges_through_faults_and_touches_only_its_own() {
    let platform = Platform::start().await;
    platform.books().tools.push(foreign(1, "theirs"));
    let (code, plan, changes) = sync(&platform, "--group hook --dry-run").await;
    assert!(
        code == 0 && plan.contains("- create count\n") && changes.is_empty(),
        "{plan}"
    );

    platform
        .books()
        .faults
        .extend([Fault::Refuse(429), Fault::LoseTheAnswer, Fault::Refuse(503)]);
    assert_eq!(
        sync(&platform, "--group hook").await.2,
        vec![Method::POST; 5]
    );
    let summary = |tool: &Value| {
        format!(
            "{} {} {}",
            tool["name"], tool["timeout_sec"], tool["wants_context"]
        )
    };
    assert_eq!(
        platform.books().tools[1..5]
            .iter()
            .map(summary)
            .collect::<Vec<_>>(),
        [
            "\"count\" 30 true",
            "\"echo\" 30 false",
            "\"rows\" 30 false",
            "\"wait\" 60 false"
        ]
    );

    for (flags, right) in [
        ("", &[][..]),
        ("--exclude wipe", &[Method::PUT]),
        ("--exclude wipe", &[]),
        ("", &[]),
        ("--enable", &[Method::PUT]),
        ("--enable", &[]),
        ("--exclude wipe --prune", &[Method::DELETE]),
    ] {
        let (code, output, changes) = sync(&platform, &format!("--group hook {flags}")).await;
        assert!(code == 0 && changes == right, "{flags}: {output}");
    }
    assert_eq!(platform.books().tools[0], foreign(1, "theirs"));
}

#[tokio::test]
async fn it_lists_what_is_served_after_the_start_hooks() {
    let platform = Platform::start().await;
    let mut environment = platform.environment().to_vec();
    environment.push(("FIXTURE_DISABLES_AT_START", "wipe"));
    let command = format!("webhook sync --callback-url {CALLBACK} --group hook --dry-run");
    let (_, plan, _) = run(&command, &environment).await;
    assert!(
        plan.contains("create echo") && !plan.contains("wipe"),
        "{plan}"
    );
}

#[tokio::test]
async fn an_error_with_the_status_200_is_no_success() {
    let platform = Platform::start().await;
    platform.books().faults.push_back(Fault::Refuse(200));
    let (code, output, _) = sync(&platform, "--group hook").await;
    assert!(
        code == 1 && output.contains("cannot create count: refused"),
        "{output}"
    );
}

#[tokio::test]
async fn it_can_be_run_again_after_a_refusal() {
    let platform = Platform::start().await;
    platform
        .books()
        .faults
        .extend([Fault::LoseTheAnswer, Fault::Refuse(400)]);
    let (code, output, changes) = sync(&platform, "--group hook").await;
    assert!(
        code == 1 && changes.len() == 1 && output.contains("cannot create echo: 400"),
        "{output}"
    );
    assert_eq!(sync(&platform, "--group hook").await.2.len(), 4);
}

suite::tools_for_tests! {
    #[tool(name = "Upper")]
    async fn upper() {}
    async fn app_own() {}
    #[tool(timeout_secs = 3600, group = "timed")]
    async fn slow() {}
    #[tool(timeout_secs = 1, group = "timed")]
    async fn quick() {}
    async fn large(/** Padding. */ #[arg(example = "x".repeat(8000))] _text: String) {}
    async fn taken() {}
}

#[tokio::test]
async fn every_broken_rule_is_listed_before_any_change() {
    let platform = Platform::start().await;
    platform
        .books()
        .tools
        .extend((1..8).map(|id| foreign(id, if id == 1 { "taken" } else { "other" })));
    let sync = ToolSync::new(
        toolspec::webhook::Platform::new(&platform.url, TOKEN).unwrap(),
        CALLBACK,
    );
    let faults = sync
        .run(&suite::catalog(tools!(self)), &mut |_| {})
        .await
        .unwrap_err()
        .to_string();
    let words = [
        "lower-case",
        "`app_`",
        "8 KB",
        "another callback URL",
        "--group",
    ];
    assert!(
        faults.lines().count() == words.len()
            && faults
                .lines()
                .zip(words)
                .all(|(fault, words)| fault.contains(words)),
        "{faults}"
    );
    assert!(platform.books().changes.is_empty());
}

#[tokio::test]
async fn an_unknown_list_stops_it() {
    let platform = Platform::start().await;
    for list in [json!({"items": []}), json!([{"name": "no id"}])] {
        platform.books().list = Some(list);
        let (code, output, changes) = sync(&platform, "--group hook").await;
        assert!(
            code == 1 && changes.is_empty() && output.contains("tool list is not"),
            "{output}"
        );
    }
}

#[tokio::test]
async fn the_token_is_neither_printed_nor_sent_in_the_clear() {
    let platform = Platform::start().await;
    let (code, _, error) = run(
        &format!("webhook sync --callback-url {CALLBACK}"),
        &[
            ("JLT_APP_TOKEN", "wrong-one"),
            ("JLT_BASE_URL", &platform.url),
        ],
    )
    .await;
    assert!(
        code == 1
            && error.contains("401")
            && error.contains("Bearer <secret>")
            && !error.contains("wrong-one"),
        "{error}"
    );
    // Only constructed: nothing is sent.
    for token in [TOKEN, ""] {
        assert!(toolspec::webhook::Platform::new("http://platform.invalid", token).is_err());
    }
}

#[tokio::test]
async fn a_tool_that_was_switched_off_is_updated_and_stays_off() {
    let platform = Platform::start().await;
    let stale = json!({"id": 1, "name": "wipe", "callback_url": CALLBACK, "enabled": false});
    platform.books().tools.push(stale);
    let (code, output, _) = sync(&platform, "--group hook").await;
    assert!(
        code == 0 && output.contains("`wipe` is switched off"),
        "{output}"
    );
    let wipe = platform.books().tools[0].clone();
    assert!(wipe["enabled"] == false && wipe["description"].is_string());
}

#[tokio::test]
async fn a_list_of_ids_and_names_is_enough() {
    let platform = Platform::start().await;
    let tools = [
        json!({"id": 1, "name": "echo"}),
        json!({"id": 2, "name": "whose"}),
    ];
    platform.books().tools.extend(tools.clone());
    platform.books().list = Some(json!(tools));
    let (code, output, changes) = sync(&platform, "--group hook --prune").await;
    assert!(
        code == 0 && output.contains("`whose` is left alone"),
        "{output}"
    );
    assert_eq!(changes.len(), 5);
    let books = platform.books();
    assert_eq!(books.tools[0]["callback_url"], CALLBACK);
    assert_eq!(books.tools[0].get("enabled"), None);
    assert_eq!(books.tools[1], tools[1]);
}

#[tokio::test]
async fn a_timeout_is_registered_within_the_platforms_range() {
    let platform = Platform::start().await;
    let api = toolspec::webhook::Platform::new(&platform.url, TOKEN).unwrap();
    let catalog = suite::catalog(tools!(self).groups(["timed"]));
    ToolSync::new(api, CALLBACK)
        .run(&catalog, &mut |_| {})
        .await
        .unwrap();
    let tools = &platform.books().tools;
    assert_eq!(
        [&tools[0]["timeout_sec"], &tools[1]["timeout_sec"]],
        [5, 120]
    );
}
