//! Arguments that compile, and would run with other values than their author meant.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU32, Ordering};

use schemars::JsonSchema;
use serde::Deserialize;
use toolspec::{Catalog, Selection, tools};

#[derive(Deserialize, JsonSchema)]
#[schemars(rename_all = "camelCase")]
struct Options {
    /// Only pretend.
    dry_run: Option<bool>,
}

static NEXT_ID: AtomicU32 = AtomicU32::new(0);

suite::tools_for_tests! {
    async fn tag(/** Tags. */ #[arg(default = HashSet::<u8>::from_iter(0..20))] tags: HashSet<u8>) -> usize {
        tags.len()
    }

    async fn create(/** An id. */ #[arg(default = NEXT_ID.fetch_add(1, Ordering::SeqCst))] id: u32) -> u32 {
        id
    }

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

#[test]
fn a_default_that_changes_fails_the_start() {
    let faults = faults(tools!(self::create));
    assert!(faults.contains("take an `Option`"), "{faults}");
    assert!(Catalog::new(tools!(self::tag)).is_ok());
}
