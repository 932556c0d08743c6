//! `check`.

use std::fmt::Write;

use serde_json::json;

use super::args::Check;
use super::terminal::{ERROR, HEADING, WARNING, print_json, print_styled};
use crate::catalog::Catalog;
use crate::check::{compare_lock, lints, update_lock};
use crate::text::printable;

pub(super) fn run(catalog: &Catalog, options: &Check) -> anyhow::Result<()> {
    let changes = match &options.lock {
        Some(lock) if options.update => update_lock(catalog, lock)?,
        Some(lock) => compare_lock(catalog, lock)?,
        None => Vec::new(),
    };
    let (findings, tokens) = (lints(catalog), catalog.cost().tokens);
    let mut failures = Vec::new();
    if !changes.is_empty() && !options.update {
        let breaking = changes.iter().filter(|change| change.breaking).count();
        failures.push(format!(
            "changes from the lock file: {}, breaking: {breaking}; if they are meant, run again with --update",
            changes.len()
        ));
    }
    if options.deny_warnings && !findings.is_empty() {
        failures.push(format!(
            "warnings: {}, with --deny-warnings",
            findings.len()
        ));
    }
    if let Some(budget) = options.max_tokens.filter(|budget| tokens > *budget) {
        failures.push(format!(
            "the tools take about {tokens} tokens, over the budget of {budget}; `list` shows where they go"
        ));
    }

    let printed = if options.json {
        print_json(&json!({ "changes": changes, "lints": findings, "tokens": tokens }))
    } else {
        let mut text = String::new();
        for finding in &findings {
            writeln!(
                text,
                "{WARNING}warning[{}]{WARNING:#}: {finding}\n",
                finding.lint
            )?;
        }
        for change in &changes {
            let style = if change.breaking || change.widens_access {
                ERROR
            } else {
                HEADING
            };
            writeln!(
                text,
                "{style}{}{style:#}: {}: {}",
                change.label(),
                printable(&change.tool),
                printable(&change.message)
            )?;
        }
        let lock = match options.lock {
            Some(_) if changes.is_empty() => "; the lock file matches",
            Some(_) if options.update => "; the lock file is updated",
            _ => "",
        };
        writeln!(
            text,
            "Tools: {}, about {tokens} tokens; warnings: {}{lock}.",
            catalog.tools().len(),
            findings.len()
        )?;
        print_styled(&text)
    };
    // The verdict comes first: a closed pipe alone counts as success.
    anyhow::ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(printed?)
}
