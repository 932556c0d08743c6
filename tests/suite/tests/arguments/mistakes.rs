//! Arguments that compile, and would run with other values than their author meant.

use schemars::JsonSchema;
use serde::Deserialize;
use toolspec::{Catalog, Selection, tools};

#[derive(Deserialize, JsonSchema)]
#[schemars(rename_all = "camelCase")]
struct Options {
    /// Only pretend.
    dry_run: Option<bool>,
}

suite::tools_for_tests! {
    async fn purge(/** How. */ options: Vec<Options>) -> bool {
        options[0].dry_run.is_some()
    }
}

fn faults(selection: Selection) -> String {
    Catalog::new(selection).unwrap_err().to_string()
}

#[test]
fn a_published_field_that_serde_does_not_read_fails_the_start() {
    let faults = faults(tools!(self::purge));
    assert!(
        faults.contains("`dryRun` that serde does not read"),
        "{faults}"
    );
}
