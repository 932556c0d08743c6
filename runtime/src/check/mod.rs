//! What the compiler cannot check: that the tools are the ones that were reviewed, and lints.
//!
//! The `assert_` functions are for `cargo test`, and ignore `TOOLSPEC_EXCLUDED_TOOLS`.
//!
//! ```standalone_crate
//! # #[toolspec::tool(what = "Answer pong.", use_when = "the link seems dead.", not_for = "real work.",
//! #        output = "one word.", gotcha = "it proves nothing about the database.", group = "health")]
//! # async fn ping() -> &'static str { "pong" }
//! use toolspec::{check, tools};
//!
//! check::assert_names(tools!(), ["ping"]);
//! check::assert_names(tools!().groups(["health"]), ["ping"]);
//! check::assert_no_lints(tools!());
//! ```

mod changes;
mod lints;
mod lock;
mod schema_changes;

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::Path;

pub use self::changes::Change;
pub use self::lints::{Finding, lints};
pub use self::lock::{LockError, compare_lock, update_lock};
use crate::catalog::{Catalog, Selection, Tool};

/// Fails unless the tools are exactly those in the lock file. With `TOOLSPEC_UPDATE_LOCK=1` in the
/// environment, it writes the file instead.
///
/// ```no_run
/// toolspec::check::assert_locked(toolspec::tools!(), "tools.lock.json");
/// ```
///
/// # Panics
/// With each difference, and whether it breaks callers.
#[track_caller]
pub fn assert_locked(selection: Selection, lock: impl AsRef<Path>) {
    let catalog = catalog(selection);
    let lock = lock.as_ref();
    let outcome = if std::env::var_os("TOOLSPEC_UPDATE_LOCK").is_some_and(|value| value == "1") {
        update_lock(&catalog, lock).map(|_| Vec::new())
    } else {
        compare_lock(&catalog, lock)
    };
    let changes = match outcome {
        Ok(changes) => changes,
        Err(error) => panic!("{error}"),
    };
    let remedy = "if that is meant, run `check --lock FILE --update`, or this test with TOOLSPEC_UPDATE_LOCK=1";
    assert!(
        changes.is_empty(),
        "the tools differ from {}:\n{}\n{remedy}",
        lock.display(),
        lines(&changes)
    );
}

/// Fails unless the tools have exactly these names, in any order.
///
/// # Panics
/// With the missing names and the unexpected ones.
#[track_caller]
pub fn assert_names<'a>(selection: Selection, expected: impl IntoIterator<Item = &'a str>) {
    let catalog = catalog(selection);
    let expected: BTreeSet<_> = expected.into_iter().collect();
    let found: BTreeSet<_> = catalog.tools().iter().map(Tool::name).collect();
    assert!(
        expected == found,
        "missing tools: {:?}; unexpected tools: {:?}",
        &expected - &found,
        &found - &expected
    );
}

/// Fails if [`lints`] finds anything.
///
/// # Panics
/// With each finding.
#[track_caller]
pub fn assert_no_lints(selection: Selection) {
    let findings = lints(&catalog(selection));
    assert!(findings.is_empty(), "{}", lines(&findings));
}

#[track_caller]
fn catalog(selection: Selection) -> Catalog {
    match Catalog::new(selection.ignoring_environment()) {
        Ok(catalog) => catalog,
        Err(faults) => panic!("{faults}"),
    }
}

fn lines(items: &[impl Display]) -> String {
    items
        .iter()
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join("\n")
}
