//! The filters of a selection, and the operator's list of tools that are switched off.

use std::sync::Arc;

use super::Tool;
use crate::table::Table;
use crate::text::{nearest, printable};

/// Names, separated by commas, of tools that an operator has switched off.
const EXCLUSION_VARIABLE: &str = "TOOLSPEC_EXCLUDED_TOOLS";

#[derive(Clone)]
pub(super) enum Filter {
    Groups(Vec<String>),
    Only(Vec<String>),
    Exclude(Vec<String>),
    Test(Arc<dyn Fn(&Tool) -> bool + Send + Sync>),
}

impl Filter {
    pub(super) fn keeps(&self, tool: &Tool) -> bool {
        match self {
            Self::Groups(groups) => groups.iter().any(|group| tool.group() == Some(group)),
            Self::Only(names) => names.iter().any(|name| tool.is_named(name)),
            Self::Exclude(names) => !names.iter().any(|name| tool.is_named(name)),
            Self::Test(test) => test(tool),
        }
    }

    /// Adds a fault for each name that matches none of `tools`.
    pub(super) fn check(&self, tools: &[Tool], faults: &mut Vec<String>) {
        match self {
            Self::Groups(wanted) => {
                let groups: Vec<_> = tools.iter().filter_map(Tool::group).collect();
                for name in wanted
                    .iter()
                    .filter(|name| !groups.contains(&name.as_str()))
                {
                    faults.push(unknown("group", name, &groups));
                }
            }
            Self::Only(wanted) | Self::Exclude(wanted) => {
                for name in wanted {
                    if !tools.iter().any(|tool| tool.is_named(name)) {
                        faults.push(unknown_tool("tool", name, tools));
                    }
                }
            }
            Self::Test(_) => {}
        }
    }

    /// Reads `TOOLSPEC_EXCLUDED_TOOLS`. The variable is the whole process's, which may serve
    /// several selections, so a name may be that of any tool among `all`.
    pub(super) fn from_environment(
        tools: &[Tool],
        all: &[&'static Table],
        prefix: &str,
        faults: &mut Vec<String>,
    ) -> Self {
        let variable = std::env::var_os(EXCLUSION_VARIABLE).unwrap_or_default();
        let excluded = names(variable.to_string_lossy().split(','));
        for name in &excluded {
            let is_named = |table: &&Table| {
                name == table.name || name.strip_prefix(prefix) == Some(table.name)
            };
            if !all.iter().any(is_named) {
                let what = format!("tool to exclude ({EXCLUSION_VARIABLE})");
                faults.push(unknown_tool(&what, name, tools));
            }
        }
        Self::Exclude(excluded)
    }
}

/// Trimmed, and without blank ones.
pub(super) fn names<S: AsRef<str>>(written: impl IntoIterator<Item = S>) -> Vec<String> {
    let trimmed = written
        .into_iter()
        .map(|name| name.as_ref().trim().to_owned());
    trimmed.filter(|name| !name.is_empty()).collect()
}

pub(super) fn unknown_tool(what: &str, name: &str, tools: &[Tool]) -> String {
    let known: Vec<_> = tools.iter().map(Tool::name).collect();
    unknown(what, name, &known)
}

fn unknown(what: &str, name: &str, known: &[&str]) -> String {
    let mut fault = format!("no {what} is named `{}`", printable(name));
    if let Some(near) = nearest(name, known.iter().copied()) {
        fault += &format!("; did you mean `{near}`?");
    }
    fault
}
