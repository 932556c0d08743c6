use std::process::Stdio;

use serde_json::Value;
use tokio::io::AsyncWriteExt;

use super::process::{finish, fixture, run};

#[tokio::test]
async fn reading_commands_open_no_state_and_repeat_byte_for_byte() {
    for command in [
        "list",
        "list --json",
        "show wait",
        "show wait --json",
        "prompt",
        "export --format markdown",
        "export --format gemini",
        "check --json",
    ] {
        let (first, second) = (run(command, &[]).await, run(command, &[]).await);
        assert!(
            first == second
                && first.0 == 0
                && first.1.contains("wait") != command.starts_with("check"),
            "{command}: {first:?}"
        );
        assert!(
            !first.1.contains(['\x1b', '\r']) && !first.1.contains("opening the counter"),
            "{command}"
        );
    }
}

#[tokio::test]
async fn filters_come_from_flags_and_the_environment() {
    let (_, list, _) = run(
        "export --format mcp --group hook --exclude wait,rows --compact",
        &[("TOOLSPEC_EXCLUDED_TOOLS", " wipe, ")],
    )
    .await;
    let tools: Vec<Value> = serde_json::from_str(&list).unwrap();
    assert_eq!(
        tools
            .iter()
            .map(|tool| &tool["description"])
            .collect::<Vec<_>>(),
        ["Exercise count.", "Exercise echo."]
    );
    assert_eq!(
        run("call wipe", &[("TOOLSPEC_EXCLUDED_TOOLS", "wipe")])
            .await
            .0,
        1
    );
    let (code, _, error) = run("list", &[("TOOLSPEC_EXCLUDED_TOOLS", "wpie")]).await;
    assert_eq!(
        (code, error.as_str()),
        (
            1,
            "error: no tool to exclude (TOOLSPEC_EXCLUDED_TOOLS) is named `wpie`; did you mean `wipe`?\n"
        )
    );
}

#[tokio::test]
async fn arguments_saved_on_windows_read_like_clean_ones() {
    let text = "\u{feff}{\r\n  \"text\": \"héllo\"\r\n}\r\n";
    let utf_16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, code, ending) in [
        (text.as_bytes(), 0, "\nhéllo\n"),
        (&utf_16, 0, "\nhéllo\n"),
        (b"{\"text\": \"h\xe9llo\"}", 1, "as UTF-8\n"),
        (b"{text 1}", 1, "double quotes. Example: {}\n"),
    ] {
        let mut child = fixture("call echo -", &[])
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(bytes).await.unwrap();
        let (status, stdout, stderr) = finish(child).await;
        assert!(
            status == code && (stdout + &stderr).ends_with(ending),
            "{}",
            bytes.escape_ascii()
        );
    }
}

#[tokio::test]
async fn an_internal_error_is_logged_under_its_reference_without_secrets() {
    for (panic, cause) in [
        (false, "SELECT failed for <secret>"),
        (true, "panic: bad token <secret>"),
    ] {
        let (code, answer, log) = run(
            &format!(r#"call leak {{"token":"hunter2","panic":{panic}}}"#),
            &[("RUST_LOG", "trace")],
        )
        .await;
        let reference = answer.split(['(', ')']).nth(1).unwrap();
        assert!(
            code == 1
                && log
                    .lines()
                    .any(|line| line.contains(reference) && line.contains(cause)),
            "{log}"
        );
        assert!(
            !log.contains("hunter2") && !answer.contains("<secret>"),
            "{log}"
        );
    }
}

#[tokio::test]
async fn check_fails_on_a_change_a_warning_or_the_budget() {
    let folder = tempfile::tempdir().unwrap();
    let check = async |flags: &str| {
        run(
            format!("check --lock {}/lock {flags}", folder.path().display()).trim(),
            &[],
        )
        .await
    };
    for (flags, code) in [
        ("", 1),
        ("--update", 0),
        ("", 0),
        ("--max-tokens 100000", 0),
        ("--max-tokens 10", 1),
        ("--exclude wipe", 1),
    ] {
        assert_eq!(check(flags).await.0, code, "{flags}");
    }
    assert!(
        check("--exclude wipe")
            .await
            .1
            .contains("breaking: wipe: the tool is gone")
    );
    assert_eq!(run("check --deny-warnings --exclude noise", &[]).await.0, 0);
    assert_eq!(run("check --deny-warnings", &[]).await.0, 1);
}
