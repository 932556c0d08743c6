use std::process::Command;

#[test]
fn the_tools_match_the_lock_file_and_have_no_lints() {
    let check = Command::new(env!("CARGO_BIN_EXE_hello"))
        .args(["check", "--lock", "tools.lock.json", "--deny-warnings"])
        .output()
        .unwrap();
    assert!(
        check.status.success(),
        "{}",
        String::from_utf8_lossy(&check.stdout)
    );
}
