//! MCP beyond plain calls, on stdio: questions, lists that change, and what a tool sees.

use serde_json::{Value, json};

use super::process::{finish, terminate};
use super::session::{Session, call, request, text};

const KEY: (&str, &str) = ("TOOLSPEC_STATE_KEY", "0123456789abcdef0123456789abcdef");

/// A request of revision 2026-07-28, from a client that can show forms.
fn new_request(method: &str, mut params: Value) -> String {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {"elicitation": {}},
        "io.modelcontextprotocol/clientInfo": {"name": "editor", "version": "1"},
        "traceparent": "00-1-2-01",
    });
    request(if method == "tools/call" { 1 } else { 2 }, method, params)
}

fn drop_table(table: &str, asked: Option<&Value>, action: &str) -> String {
    let arguments = json!({"table": table, "_password": "hunter2hunter2"});
    let mut params = json!({"name": "drop_table", "arguments": arguments});
    params["inputResponses"] = json!({"confirm": {"action": action}});
    if let Some(asked) = asked {
        params["requestState"] = asked["result"]["requestState"].clone();
    }
    new_request("tools/call", params)
}

fn question(reply: &Value) -> &Value {
    &reply["result"]["inputRequests"]["confirm"]["params"]["message"]
}

async fn old_client() -> Session {
    let mut session = Session::on_pipes();
    let client = json!({"name": "editor", "version": "1"});
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {"elicitation": {}}, "clientInfo": client});
    session.ask(request(0, "initialize", hello)).await;
    session
        .send("{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n")
        .await;
    session
}

#[tokio::test]
async fn an_answer_counts_only_for_its_own_question_and_arguments() {
    let mut session = Session::on_pipes();
    let asked = session.ask(drop_table("logs", None, "accept")).await;
    assert_eq!(question(&asked), "Drop logs, after 0 drops?");

    let other_table = session
        .ask(drop_table("users", Some(&asked), "accept"))
        .await;
    assert_eq!(question(&other_table), "Drop users, after 0 drops?");
    let no_answer = session
        .ask(drop_table("logs", Some(&asked), "perhaps"))
        .await;
    assert_eq!(question(&no_answer), question(&asked));
    let declined = session
        .ask(drop_table("logs", Some(&asked), "decline"))
        .await;
    assert!(text(&declined).contains("nothing was done"));

    let done = session
        .ask(drop_table("logs", Some(&asked), "accept"))
        .await;
    assert_eq!(text(&done), "dropped logs, drop 1");
    let changed = session
        .ask(drop_table("logs", Some(&asked), "accept"))
        .await;
    assert_eq!(question(&changed), "Drop logs, after 1 drops?");
    let done = session
        .ask(drop_table("logs", Some(&changed), "accept"))
        .await;
    assert_eq!(text(&done), "dropped logs, drop 2");
}

#[tokio::test]
async fn only_a_server_with_the_same_key_takes_the_state() {
    let asked = Session::start("serve", &[KEY])
        .ask(drop_table("logs", None, ""))
        .await;
    let answered = drop_table("logs", Some(&asked), "accept");
    let replica = Session::start("serve", &[KEY]).ask(&answered).await;
    assert_eq!(text(&replica), "dropped logs, drop 1");
    let stranger = Session::on_pipes().ask(&answered).await;
    assert!(
        stranger["error"]["message"]
            .as_str()
            .unwrap()
            .contains(KEY.0)
    );

    let (code, _, log) = finish(Session::start("serve", &[(KEY.0, "short")]).child).await;
    assert!(
        code == 1 && log.contains(KEY.0) && !log.contains("short"),
        "{log}"
    );
}

#[tokio::test]
async fn an_old_client_is_asked_and_one_without_forms_is_told_why_not() {
    let mut session = old_client().await;
    for (result, right) in [
        (json!({"action": "cancel"}), "The user dismissed"),
        (json!({"unexpected": true}), "The client gave no answer"),
        (
            json!({"action": "accept", "content": {}}),
            "dropped logs, drop 1",
        ),
    ] {
        let asked = session
            .ask(call(1, "drop_table", json!({"table": "logs"})))
            .await;
        assert_eq!(asked["params"]["message"], "Drop logs, after 0 drops?");
        let response = json!({"jsonrpc": "2.0", "id": asked["id"], "result": result});
        let reply = session.ask(format!("{response}\n")).await;
        assert!(text(&reply).starts_with(right), "{reply}");
    }
    let mut plain = Session::on_pipes().greeted().await;
    let refused = plain
        .ask(call(1, "drop_table", json!({"table": "logs"})))
        .await;
    assert!(text(&refused).contains("has not declared that it can show a form"));
}

#[tokio::test]
async fn a_wait_for_the_user_ends_with_the_server() {
    for by_signal in [true, false] {
        let mut session = old_client().await;
        session
            .ask(call(1, "drop_table", json!({"table": "logs"})))
            .await;
        if by_signal {
            terminate(&session.child).await;
        } else {
            session.input = None;
        }
        assert!(text(&session.next().await).contains("nothing was done"));
        assert_eq!(finish(session.child).await.0, 0);
    }
}

#[tokio::test]
async fn clients_of_both_revisions_hear_that_the_list_has_changed() {
    let mut new = Session::on_pipes();
    let wanted = json!({"notifications": {"toolsListChanged": true}});
    new.ask(new_request("subscriptions/listen", wanted)).await;
    let mut old = old_client().await;
    old.ask(request(9, "ping", json!({}))).await;
    for (mut session, hide) in [
        (new, new_request("tools/call", json!({"name": "hide_rows"}))),
        (old, call(1, "hide_rows", json!({}))),
    ] {
        let messages = [session.ask(hide).await, session.next().await];
        let is_the_news = |message: &Value| message["method"] == "notifications/tools/list_changed";
        assert!(messages.iter().any(is_the_news), "{messages:?}");
        session.input = None;
        assert_eq!(finish(session.child).await.0, 0);
    }
}

#[tokio::test]
async fn a_change_just_before_a_subscription_is_not_missed() {
    let mut session = Session::on_pipes();
    let hide = new_request("tools/call", json!({"name": "hide_rows"}));
    session.ask(hide).await;
    let wanted = json!({"notifications": {"toolsListChanged": true}});
    let listen = new_request("subscriptions/listen", wanted);
    session.ask(listen).await;
    let news = session.next().await;
    assert_eq!(news["method"], "notifications/tools/list_changed");
}

#[tokio::test]
async fn a_tool_sees_its_request() {
    let reply = Session::on_pipes()
        .ask(new_request("tools/call", json!({"name": "inspect"})))
        .await;
    assert_eq!(text(&reply), r#"Some("editor") Some("00-1-2-01") 1 None"#);
    let reply = old_client().await.ask(call(7, "inspect", json!({}))).await;
    assert_eq!(text(&reply), r#"Some("editor") None 7 None"#);
}

#[tokio::test]
async fn prompts_and_resources_are_empty_lists() {
    let mut session = Session::on_pipes().greeted().await;
    for (method, key) in [
        ("prompts/list", "prompts"),
        ("resources/list", "resources"),
        ("resources/templates/list", "resourceTemplates"),
    ] {
        assert_eq!(
            session.ask(request(1, method, json!({}))).await["result"][key],
            json!([])
        );
    }
}
