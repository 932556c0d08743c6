//! `confirm`, `ask` and `task`, as a library caller and an adapter see them.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::Duration;

use serde_json::{Value, json};
use suite::answer;
use toolspec::{
    Answer, Call, CallContext, Caller, Catalog, ErrorKind, Outcome, PausedCall, Registry,
    RegistryBuilder, State, tools,
};

#[derive(Default)]
struct Db {
    rows: AtomicU32,
    runs: AtomicU32,
}

#[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Reason {
    Stale,
    Leaked,
}

#[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
#[expect(dead_code, reason = "read through `Debug`")]
struct Receipt {
    copies: u8,
    topics: Option<Vec<Reason>>,
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Lock {
    key: toolspec::Secret<String>,
}

mod usable {
    use super::*;

    suite::tools_for_tests! {
        #[tool(scopes = ["admin"], timeout_secs = 1, confirm = format!("Delete {} rows of {table}, as {reason:?}?", db.rows.load(SeqCst)))]
        async fn purge(/** The table. */ table: String, #[arg(ask = "Why {table}?")] reason: Reason, db: State<Db>) -> String {
            db.runs.fetch_add(1, SeqCst);
            format!("{table} {reason:?}")
        }

        async fn print(#[arg(ask = "A receipt?")] receipt: Option<Receipt>) -> String {
            format!("{receipt:?}")
        }

        #[tool(task, confirm = "Rebuild?")]
        async fn rebuild(/** Steps. */ steps: u8, db: State<Db>, context: CallContext) -> u8 {
            db.runs.fetch_add(1, SeqCst);
            context.progress(1.0, None, "half way").await;
            tokio::time::sleep(Duration::from_secs(1000)).await;
            steps
        }

        #[tool(confirm = "Drop {name}?")]
        async fn drop_database(/** A name. */ name: String, /** A password. */ #[arg(secret)] _password: String) -> String {
            name
        }

        // Hands its own context, and so its own answers, to a tool that asks.
        #[tool(confirm = "Rebuild?")]
        async fn relay(registry: State<Registry>, context: CallContext) -> Result<toolspec::Output, toolspec::ToolError> {
            registry.call_with(context, "rebuild", json!({"steps": 1})).await
        }
    }
}

mod unusable {
    suite::tools_for_tests! {
        async fn tag(#[arg(ask = "Which?")] tags: Vec<String>) -> usize { tags.len() }
        async fn unlock(#[arg(ask = "Which?")] lock: super::Lock) -> usize { lock.key.len() }
    }
}

fn builder() -> (RegistryBuilder, Arc<Db>) {
    let db = Arc::new(Db::default());
    (
        Registry::builder(tools!(usable)).shared_state(Arc::clone(&db)),
        db,
    )
}

fn as_owner(name: &str, arguments: Value) -> Call {
    Call::new(name, arguments).with_context(CallContext::new(Caller::owner()))
}

async fn paused(registry: &Registry, call: Call) -> PausedCall {
    match registry.dispatch(call).await {
        Outcome::NeedsAnswer(paused) => paused,
        other => panic!("{other:?}"),
    }
}

async fn text(registry: &Registry, call: Call) -> String {
    registry
        .run(call)
        .await
        .map_or_else(|error| error.to_string(), |output| output.text())
}

#[tokio::test]
async fn the_user_is_warned_if_a_secret_blanks_out_part_of_the_question() {
    let registry = builder().0.build().unwrap();
    let arguments = json!({"name": "postgres", "_password": "postgres"});
    let paused = paused(&registry, as_owner("drop_database", arguments)).await;
    let message = paused.question().message();
    assert!(
        message.starts_with("Drop <secret>? (Careful: "),
        "{message}"
    );
}

#[tokio::test]
async fn each_ask_comes_before_the_confirmation_and_the_body_runs_once() {
    let (builder, db) = builder();
    let registry = builder.build().unwrap();
    let purge = json!({"table": "logs"});
    let through_the_front = as_owner("call_tool", json!({"name": "purge", "arguments": purge}));
    for (registry, call) in [
        (registry.clone(), as_owner("purge", purge)),
        (registry.on_demand(), through_the_front),
    ] {
        db.rows.store(312, SeqCst);
        let why = paused(&registry, call).await;
        assert_eq!(why.question().message(), "Why logs?");
        let choice = json!({"type": "string", "enum": ["stale", "leaked"]});
        assert_eq!(
            why.question().form()["properties"],
            json!({ "reason": choice })
        );
        let reason = why.question().accept("STALE");
        let sure = paused(&registry, why.resume(reason)).await;
        assert_eq!(
            sure.question().message(),
            "Delete 312 rows of logs, as Stale?"
        );

        db.rows.store(400, SeqCst);
        let again = paused(&registry, sure.resume(Answer::yes())).await;
        assert_eq!(
            again.question().message(),
            "Delete 400 rows of logs, as Stale?"
        );
        assert_eq!(db.runs.load(SeqCst), 0);
        assert_eq!(
            text(&registry, again.resume(Answer::yes())).await,
            "logs Stale"
        );
        assert_eq!(db.runs.swap(0, SeqCst), 1);
    }
}

#[tokio::test]
async fn nothing_runs_without_a_valid_yes() {
    let (builder, db) = builder();
    let registry = builder.build().unwrap();
    let wrong = Answer::Accept(json!({"reason": "bored"}).as_object().unwrap().clone());
    for (answer, words) in [
        (Answer::Decline, "The user declined, so nothing was done."),
        (
            Answer::Cancel,
            "The user dismissed the question, so nothing was done.",
        ),
        (
            Answer::yes(),
            "The user's answer is not valid, so nothing was done. Missing reason.",
        ),
        (
            wrong,
            "The user's answer is not valid, so nothing was done. Invalid reason",
        ),
    ] {
        let why = paused(&registry, as_owner("purge", json!({"table": "a"}))).await;
        let said = text(&registry, why.resume(answer)).await;
        assert!(
            said.starts_with(words) && !said.contains("Example"),
            "{said}"
        );
    }
    let unasked = answer(&registry, "purge", json!({"table": "a"})).await;
    assert!(unasked.starts_with("The tool did not run: it has to ask the user first"));
    let by_the_model = answer(&registry, "purge", json!({"table": "a", "reason": "stale"})).await;
    assert!(
        by_the_model.starts_with("Unknown argument reason."),
        "{by_the_model}"
    );
    assert_eq!(db.runs.load(SeqCst), 0);
}

#[tokio::test]
async fn scopes_are_checked_in_every_round() {
    let registry = builder().0.build().unwrap();
    let why = paused(&registry, as_owner("purge", json!({"table": "a"}))).await;
    let reason = why.question().accept("stale");
    let call = why
        .resume(reason)
        .with_context(CallContext::new(Caller::named("u")));
    assert_eq!(
        registry.run(call).await.unwrap_err().kind(),
        ErrorKind::UnknownTool
    );
}

#[tokio::test]
async fn a_struct_is_a_form_and_a_declined_option_is_none() {
    let registry = builder().0.build().unwrap();
    let form = paused(&registry, as_owner("print", json!({}))).await;
    assert_eq!(form.question().form()["required"], json!(["copies"]));
    let filled = form
        .question()
        .accept(json!({"copies": "2", "topics": ["leaked"]}));
    let printed = text(&registry, form.resume(filled)).await;
    assert_eq!(
        printed,
        "Some(Receipt { copies: 2, topics: Some([Leaked]) })"
    );
    let form = paused(&registry, as_owner("print", json!({}))).await;
    assert_eq!(text(&registry, form.resume(Answer::Decline)).await, "None");
}

#[test]
fn what_no_form_can_hold_fails_at_start() {
    let faults = Catalog::new(tools!(unusable)).unwrap_err();
    assert!(
        faults.faults()[0].contains("no form can hold `tags`"),
        "{faults}"
    );
    assert!(
        faults.faults()[1].contains("asking for a secret"),
        "{faults}"
    );
}

#[test]
fn the_model_is_told_that_the_tool_asks_and_is_not_offered_the_argument() {
    for is_compact in [false, true] {
        let catalog = suite::catalog(tools!(usable).compact(is_compact));
        let purge = catalog.get("purge").unwrap();
        let note =
            "\nThe tool itself asks the user for reason, and to confirm; do not ask them first.";
        assert!(purge.description().ends_with(note));
        assert!(purge.input_schema()["properties"].get("reason").is_none());
    }
}

#[tokio::test(start_paused = true)]
async fn waiting_takes_no_slot_and_none_of_the_tools_time_but_has_its_own_limit() {
    for (minutes, right) in [(9, "a Stale"), (11, "The user did not answer in time")] {
        let builder = builder()
            .0
            .max_in_flight(1)
            .ask_with(move |question, _| async move {
                tokio::time::sleep(Duration::from_secs(minutes * 60)).await;
                question.accept("stale")
            });
        let registry = builder.build().unwrap();
        let call = || answer(&registry, "purge", json!({"table": "a"}));
        let (first, second) = tokio::join!(call(), call());
        assert!(
            first.starts_with(right) && second.starts_with(right),
            "{first} {second}"
        );
    }
}

#[tokio::test]
async fn waiting_ends_at_shutdown() {
    let registry = builder()
        .0
        .ask_with(|_, _| std::future::pending())
        .build()
        .unwrap();
    let waiting = answer(&registry, "purge", json!({"table": "a"}));
    let (said, ()) = tokio::join!(waiting, async { registry.begin_shutdown() });
    assert!(
        said.starts_with("The server stopped before the user answered"),
        "{said}"
    );
}

#[tokio::test]
async fn a_question_that_never_settles_ends_the_call() {
    let (builder, db) = builder();
    let growing = Arc::clone(&db);
    let builder = builder.ask_with(move |question, _| {
        growing.rows.fetch_add(1, SeqCst);
        async move { question.accept("stale") }
    });
    let said = answer(&builder.build().unwrap(), "purge", json!({"table": "a"})).await;
    assert!(said.contains("keeps changing"), "{said}");
    assert_eq!(db.runs.load(SeqCst), 0);
}

#[tokio::test]
async fn an_answer_does_not_count_for_a_call_that_the_tool_makes() {
    let (builder, db) = builder();
    let registry = builder.build().unwrap();
    let sure = paused(&registry, as_owner("relay", json!({}))).await;
    assert!(
        text(&registry, sure.resume(Answer::yes()))
            .await
            .contains("did not run")
    );
    assert_eq!(db.runs.load(SeqCst), 0);
}

#[tokio::test(start_paused = true)]
async fn a_task_exists_after_its_questions_and_starts_when_it_is_polled() {
    let (builder, db) = builder();
    let registry = builder.build().unwrap();
    let refused = registry
        .dispatch(as_owner("rebuild", json!({})).allowing_task())
        .await;
    assert!(matches!(refused, Outcome::Finished(Err(_))));

    let sure = paused(
        &registry,
        as_owner("rebuild", json!({"steps": 3})).allowing_task(),
    )
    .await;
    let Outcome::Task(task) = registry.dispatch(sure.resume(Answer::yes())).await else {
        panic!("no task");
    };
    assert_eq!((task.timeout().as_secs(), db.runs.load(SeqCst)), (3600, 0));
    let progress = task.progress();
    assert_eq!(task.await.unwrap().text(), "3");
    assert_eq!(progress.borrow().as_ref().unwrap().message, "half way");
}
