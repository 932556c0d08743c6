//! `check`.

use std::fmt::{self, Write};

use serde_json::json;

use super::args::Check;
use super::terminal::{ERROR, HEADING, WARNING, print_json, print_styled};
use crate::catalog::Catalog;
use crate::check::{Change, Finding, compare_lock, lints, update_lock};
use crate::text::printable;

/// What `check` found.
struct Report {
    changes: Vec<Change>,
    findings: Vec<Finding>,
    tools: usize,
    tokens: usize,
}

pub(super) fn run(catalog: &Catalog, options: &Check) -> anyhow::Result<()> {
    let changes = match &options.lock {
        Some(lock) if options.update => update_lock(catalog, lock)?,
        Some(lock) => compare_lock(catalog, lock)?,
        None => Vec::new(),
    };
    let report = Report {
        changes,
        findings: lints(catalog),
        tools: catalog.tools().len(),
        tokens: catalog.cost().tokens,
    };
    let printed = if options.layout.json {
        print_json(&json!({
            "changes": report.changes,
            "lints": report.findings,
            "tokens": report.tokens,
        }))
    } else {
        print_styled(&report.text(options)?)
    };
    // The verdict comes first: a closed pipe alone counts as success.
    let failures = report.failures(options);
    anyhow::ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(printed?)
}

impl Report {
    fn failures(&self, options: &Check) -> Vec<String> {
        let mut failures = Vec::new();
        if !self.changes.is_empty() && !options.update {
            let changes = self.changes.len();
            let breaking = self.changes.iter().filter(|change| change.breaking).count();
            failures.push(format!(
                "changes from the lock file: {changes}, breaking: {breaking}; \
                 if they are meant, run again with --update"
            ));
        }
        if options.deny_warnings && !self.findings.is_empty() {
            let warnings = self.findings.len();
            failures.push(format!("warnings: {warnings}, with --deny-warnings"));
        }
        if let Some(budget) = options.max_tokens
            && self.tokens > budget
        {
            let tokens = self.tokens;
            failures.push(format!(
                "the tools take about {tokens} tokens, over the budget of {budget}; \
                 `list` shows where they go"
            ));
        }
        failures
    }

    fn text(&self, options: &Check) -> Result<String, fmt::Error> {
        let mut text = String::new();
        for finding in &self.findings {
            let lint = &finding.lint;
            writeln!(text, "{WARNING}warning[{lint}]{WARNING:#}: {finding}\n")?;
        }
        for change in &self.changes {
            let is_grave = change.breaking || change.widens_access;
            let style = if is_grave { ERROR } else { HEADING };
            let label = change.label();
            let tool = printable(&change.tool);
            let message = printable(&change.message);
            writeln!(text, "{style}{label}{style:#}: {tool}: {message}")?;
        }
        let lock = match options.lock {
            Some(_) if self.changes.is_empty() => "; the lock file matches",
            Some(_) if options.update => "; the lock file is updated",
            _ => "",
        };
        let Self { tools, tokens, .. } = self;
        let warnings = self.findings.len();
        writeln!(
            text,
            "Tools: {tools}, about {tokens} tokens; warnings: {warnings}{lock}."
        )?;
        Ok(text)
    }
}
