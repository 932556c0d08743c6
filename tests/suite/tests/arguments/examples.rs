//! An author's example is checked at start, since models copy it.

use toolspec::{Catalog, Secret, tools};

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[expect(dead_code, reason = "it is never called")]
struct Account {
    password: Secret<String>,
}

suite::tools_for_tests! {
    #[tool(examples = [("Sign me in", {"_token": "ASK-THE-USER"})])]
    async fn placeholder(/** A token. */ _token: Secret<String>) {}

    #[tool(examples = [("Sign me in", {"_account": {"password": "hunter2"}})])]
    async fn real(/** An account. */ _account: Account) {}

    #[tool(examples = [("Count", {"_rows": "7"})])]
    async fn sloppy(/** Rows. */ _rows: u8) {}
}

#[test]
fn an_example_is_valid_as_written_and_has_no_real_secret() {
    let faults = Catalog::new(tools!(self)).unwrap_err().to_string();
    assert!(
        faults.contains("a value for a secret") && faults.contains("Invalid _rows"),
        "{faults}"
    );
    assert!(
        !faults.contains("hunter2") && !faults.contains("`placeholder`"),
        "{faults}"
    );
}
