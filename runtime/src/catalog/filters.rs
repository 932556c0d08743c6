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
        let mut known: Vec<_> = all.iter().map(|table| table.name).collect();
        known.extend(tools.iter().map(Tool::bare_name));
        let mut excluded = Vec::new();
        for name in names(variable.to_string_lossy().split(',')) {
            match without_prefix(&name, prefix, &known) {
                Some(bare_name) => excluded.push(bare_name.into()),
                // A server that starts empty may get the tool later.
                None if tools.is_empty() => excluded.push(name),
                None => {
                    let what = format!("tool to exclude ({EXCLUSION_VARIABLE})");
                    faults.push(unknown_tool(&what, &name, tools));
                }
            }
        }
        Self::Exclude(excluded)
    }
}

/// Which of the `known` names `name` is, bare or under some selection's prefix.
///
/// This selection cannot know another's prefix, so `desk_wipe` is `wipe` here too. But
/// `blk_delete` is not `delete` if there is a `bulk_delete`: that typo would leave it exposed.
fn without_prefix<'a>(name: &str, own_prefix: &str, known: &[&'a str]) -> Option<&'a str> {
    let known = || known.iter().copied();
    let under_own_prefix = || known().find(|known| name.strip_prefix(own_prefix) == Some(known));
    if let Some(exact) = known()
        .find(|known| *known == name)
        .or_else(under_own_prefix)
    {
        return Some(exact);
    }
    let is_ending = |known: &&str| {
        name.strip_suffix(known)
            .is_some_and(|prefix| prefix.ends_with(['_', '-']))
    };
    let ending = known().filter(is_ending).max_by_key(|known| known.len())?;
    let mut longer = known().filter(|other| other.len() > ending.len() && other.ends_with(ending));
    let is_typo = longer.any(|other| {
        let mut tails = name.char_indices().map(|(start, _)| &name[start..]);
        tails.any(|tail| strsim::osa_distance(tail, other) <= 1)
    });
    (!is_typo).then_some(ending)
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

pub(super) fn unknown(what: &str, name: &str, known: &[&str]) -> String {
    let mut fault = format!("no {what} is named `{}`", printable(name));
    if let Some(near) = nearest(name, known.iter().copied()) {
        fault += &format!("; did you mean `{near}`?");
    }
    fault
}

#[cfg(test)]
mod tests {
    use super::without_prefix;

    #[test]
    fn an_excluded_name_may_have_any_prefix_but_no_typo() {
        let known = ["delete", "bulk_delete", "wipe"];
        for (name, right) in [
            ("bulk_delete", Some("bulk_delete")),
            ("mywipe", Some("wipe")),
            ("desk_wipe", Some("wipe")),
            ("desk_delete", Some("delete")),
            ("desk_bulk_delete", Some("bulk_delete")),
            ("blk_delete", None),
            ("desk_blk_delete", None),
            ("swipe", None),
            ("desk_wip", None),
        ] {
            assert_eq!(without_prefix(name, "my", &known), right, "{name}");
        }
    }
}
