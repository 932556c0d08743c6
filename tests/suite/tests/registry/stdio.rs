//! The line transport: framing, limits, and the end of the process.

use serde_json::json;

use super::process::{Gate, finish, fixture, terminate};
use super::session::{Session, call, hello, request, text};

#[tokio::test]
async fn a_new_client_needs_no_handshake_and_is_told_who_answers() {
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    let mut session = Session::on_pipes();
    session
        .send("{\"jsonrpc\":\"2.0\",\"id\":9,\"result\":{}}\n")
        .await;
    let discovered = session
        .ask(request(1, "server/discover", json!({ "_meta": meta })))
        .await;
    assert!(
        discovered["result"]["instructions"]
            .as_str()
            .unwrap()
            .contains("wipe")
    );
    let answer = session
        .ask(request(
            2,
            "tools/call",
            json!({"name": "rows", "arguments": {"total": 0}, "_meta": meta}),
        ))
        .await;
    assert_eq!(
        answer["result"]["structuredContent"],
        json!({"total": 0, "rows": []})
    );
    assert_eq!(
        answer["result"]["_meta"]["io.modelcontextprotocol/serverInfo"]["name"],
        "suite"
    );
    assert_eq!(
        session
            .ask(request(
                3,
                "tools/list",
                json!({"cursor": "x", "_meta": meta})
            ))
            .await["error"]["code"],
        -32602
    );
}

#[tokio::test]
async fn every_request_with_an_id_is_answered() {
    for session in [Session::on_pipes(), Session::on_a_socket()] {
        let mut session = session.greeted().await;
        let with_text = |id: &str, text: &str| {
            format!(
                r#"{{"jsonrpc":"2.0","method":"tools/call","params":{{"name":"echo","arguments":{{"text":{text}}}}},"id":{id}}}"#
            )
        };
        for (line, id, code) in [
            (with_text("1", "NaN"), json!(1), -32700),
            (
                with_text("\"a\"", &("[".repeat(500) + &"]".repeat(500))),
                json!("a"),
                -32700,
            ),
            (
                with_text("2", &format!("\"{}\"", "x".repeat(17 << 20))),
                json!(2),
                -32600,
            ),
            (with_text("1.5", "\"a\""), json!(1.5), -32600),
            (format!("[{}]", with_text("3", "\"a\"")), json!(3), -32600),
            (r#"{"id":4}"#.into(), json!(4), -32600),
            (
                r#"{"jsonrpc":"2.0","id":5,"method":"tools/call"}"#.into(),
                json!(5),
                -32602,
            ),
            (
                r#"{"jsonrpc":"2.0","id":6,"method":"nonsense"}"#.into(),
                json!(6),
                -32601,
            ),
            (call(7, "ecko", json!({})), json!(7), -32602),
        ] {
            let answer = session.ask(line + "\n").await;
            assert_eq!(
                (&answer["id"], &answer["error"]["code"]),
                (&id, &json!(code))
            );
        }
        let large = "é".repeat(4 << 20);
        for (arguments, right) in [
            (json!(null), ""),
            (json!(""), ""),
            (json!(r#"{"text": "a"}"#), "a"),
            (json!({ "text": large }), &large),
        ] {
            assert!(text(&session.ask(call(8, "echo", arguments)).await) == right);
        }
    }
}

#[tokio::test]
async fn files_work_as_streams_and_the_last_line_needs_no_ending() {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (folder.path().join("in"), folder.path().join("out"));
    std::fs::write(
        &input,
        hello() + call(1, "wait", json!({"ms": 50})).trim_end(),
    )
    .unwrap();
    let child = fixture("serve", &[])
        .stdin(std::fs::File::open(input).unwrap())
        .stdout(std::fs::File::create(&output).unwrap())
        .spawn()
        .unwrap();
    let (code, _, log) = finish(child).await;
    assert!(code == 0 && std::fs::read_to_string(output).unwrap().contains("waited"));
    assert!(
        [
            "tool=\"wait\"",
            "caller=\"owner\"",
            "outcome=\"ok\"",
            "duration_us="
        ]
        .iter()
        .all(|field| log.contains(field)),
        "{log}"
    );
    assert_eq!(finish(fixture("serve", &[]).spawn().unwrap()).await.0, 0);
}

#[tokio::test]
async fn stray_output_goes_to_the_log() {
    let mut session = Session::on_pipes().greeted().await;
    assert_eq!(
        text(&session.ask(call(1, "noise", json!({}))).await),
        "Done."
    );
    session.input = None;
    let (_, _, log) = finish(session.child).await;
    assert!(
        ["opening the counter", "a stray line", "a child"]
            .iter()
            .all(|line| log.contains(line)),
        "{log}"
    );
}

#[tokio::test]
async fn progress_only_rises() {
    let mut session = Session::on_pipes().greeted().await;
    session
        .send(request(
            1,
            "tools/call",
            json!({"name": "test_tool_with_progress", "_meta": {"progressToken": 7}}),
        ))
        .await;
    for done in [0.0, 50.0, 100.0] {
        assert_eq!(session.next().await["params"]["progress"], done);
    }
    assert_eq!(session.next().await["id"], 1);
}

#[tokio::test]
async fn a_cancelled_call_stops_and_a_second_use_of_its_id_is_refused() {
    let (mut session, gate) = (Session::on_pipes().greeted().await, Gate::new());
    session.send(call(1, "wait", gate.arguments())).await;
    gate.noted("started").await;
    assert_eq!(
        session.ask(call(1, "echo", json!({}))).await["error"]["code"],
        -32600
    );
    session
        .send(format!(
            "{}\n",
            json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}})
        ))
        .await;
    gate.noted("cancelled").await;
    assert_eq!(session.ask(call(2, "echo", json!({}))).await["id"], 2);
}

#[tokio::test]
async fn a_tool_that_blocks_its_thread_holds_up_no_other() {
    let mut session = Session::on_pipes().greeted().await;
    for _ in 0..10 {
        let gate = Gate::new();
        assert_eq!(
            session
                .ask(call(1, "block", gate.arguments()) + &call(2, "echo", json!({})))
                .await["id"],
            2
        );
        gate.noted("started").await;
        assert_eq!(session.ask(call(3, "echo", json!({}))).await["id"], 3);
        gate.open();
        assert_eq!(session.next().await["id"], 1);
    }
}

#[tokio::test]
async fn calls_in_flight_are_finished_after_sigterm_or_the_end_of_input() {
    for by_signal in [true, false] {
        let (mut session, gate) = (Session::on_a_socket().greeted().await, Gate::new());
        let mut arguments = gate.arguments();
        // Longer than rmcp would wait by itself.
        arguments["ms"] = 5500.into();
        session.send(call(1, "wait", arguments)).await;
        gate.noted("started").await;
        if by_signal {
            terminate(&session.child).await
        } else {
            session.input = None
        }
        gate.open();
        assert_eq!(text(&session.next().await), "waited");
        assert_eq!(finish(session.child).await.0, 0);
    }
}

#[tokio::test]
#[ignore = "waits out the 30 seconds"]
async fn a_call_that_outlasts_the_drain_is_stopped_and_answered() {
    let mut session = Session::on_pipes().greeted().await;
    session.send(call(1, "wait", json!({"ms": 50_000}))).await;
    session.input = None;
    assert!(
        session
            .next()
            .await
            .to_string()
            .contains("The call was stopped")
    );
    assert_eq!(finish(session.child).await.0, 1);
}

#[tokio::test]
async fn calls_past_the_limit_are_refused_at_once() {
    let mut session = Session::on_pipes().greeted().await;
    session
        .send(
            (1..=1025)
                .map(|id| call(id, "wait", json!({"ms": 50_000})))
                .collect::<String>(),
        )
        .await;
    assert!(text(&session.next().await).contains("too many calls in flight"));
}

#[tokio::test]
async fn progress_to_a_client_that_does_not_read_is_dropped() {
    let (mut session, gate) = (Session::on_pipes().greeted().await, Gate::new());
    let flood = json!({"name": "flood", "arguments": {"reports": 400, "folder": gate.arguments()["folder"]}, "_meta": {"progressToken": 1}});
    session.send(request(1, "tools/call", flood)).await;
    gate.noted("flooded").await;
    let mut reports = 0;
    while session.next().await["id"] != 1 {
        reports += 1;
    }
    assert!((1..40).contains(&reports), "{reports}");
}
