//! Warnings about tools that compile and will still be used badly. Each prefers silence to noise.

mod clients;
mod closed_sets;
mod fields;
mod look_alikes;
mod routing;
mod synonyms;
mod units;
mod variants;

use std::fmt;

use serde::Serialize;

use crate::catalog::{Catalog, Tool};
use crate::table::Lint;
use crate::text::printable;

/// One warning of [`lints`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The lint's name, which `allow(..)` on the tool takes.
    pub lint: String,
    /// The tool's name.
    pub tool: String,
    /// Where the tool is declared, as `file:line`.
    pub location: String,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub fix: String,
}

#[derive(Default)]
struct Findings(Vec<Finding>);

impl Findings {
    fn add(&mut self, lint: Lint, tool: &Tool, message: String, fix: impl Into<String>) {
        if !tool.allows(lint) {
            self.0.push(Finding {
                lint: format!("{lint:?}"),
                tool: tool.name().into(),
                location: tool.location(),
                message,
                fix: fix.into(),
            });
        }
    }
}

/// Every finding that no `allow(..)` covers, sorted by tool.
pub fn lints(catalog: &Catalog) -> Vec<Finding> {
    let mut findings = Findings::default();
    for tool in catalog.tools() {
        fields::check(tool, &mut findings);
    }
    synonyms::check(catalog.tools(), &mut findings);
    routing::check(catalog.tools(), &mut findings);
    look_alikes::check(catalog.tools(), &mut findings);
    clients::check(catalog, &mut findings);
    findings.0.sort_by(|left, right| left.tool.cmp(&right.tool));
    findings.0
}

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            lint,
            tool,
            location,
            message,
            fix,
        } = self;
        let fix = format!("fix: {fix}, or add `allow({lint})`");
        formatter.write_str(&printable(&format!(
            "{tool}: {message}\n  --> {location}\n  {fix}"
        )))
    }
}
