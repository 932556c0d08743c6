//! The differences between two tool surfaces.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;
use serde_json::{Value, json};

use super::lock::Locked;
use super::schema_changes::{self, Side};
use crate::text::{cut, printable};

/// One difference from the lock file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// The tool's name.
    pub tool: String,
    /// Whether a call that worked, or code that read its result, may now fail.
    pub breaking: bool,
    /// Whether more callers can now reach the tool, or clients will ask less before running it.
    pub widens_access: bool,
    /// What changed.
    pub message: String,
}

impl Change {
    pub(crate) fn label(&self) -> &'static str {
        match (self.breaking, self.widens_access) {
            (true, _) => "breaking",
            (_, true) => "wider access",
            _ => "compatible",
        }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&printable(&format!(
            "{}: {}: {}",
            self.label(),
            self.tool,
            self.message
        )))
    }
}

pub(super) fn between(
    old: &BTreeMap<String, Locked>,
    new: &BTreeMap<String, Locked>,
) -> Vec<Change> {
    let mut changes = Vec::new();
    for name in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
        let mut add = |breaking, widens_access, message| {
            changes.push(Change {
                tool: name.clone(),
                breaking,
                widens_access,
                message,
            })
        };
        match (old.get(name), new.get(name)) {
            (Some(old), Some(new)) if old == new => {}
            (Some(old), Some(new)) => within_tool(old, new, &mut add),
            (Some(_), None) => add(true, false, "the tool is gone".into()),
            (None, _) => add(false, false, "the tool is new".into()),
        }
    }
    changes
}

fn within_tool(old: &Locked, new: &Locked, add: &mut dyn FnMut(bool, bool, String)) {
    for scope in new.scopes.difference(&old.scopes) {
        add(true, false, format!("it now needs the scope `{scope}`"));
    }
    for scope in old.scopes.difference(&new.scopes) {
        add(
            false,
            true,
            format!("the scope `{scope}` was dropped, so callers without it can now call the tool"),
        );
    }
    let is_harmless = |tool: &Locked| {
        tool.hints.get("read_only") == Some(&true) || tool.hints.get("destructive") == Some(&false)
    };
    let (before, after) = (json!(old), json!(new));
    for key in [
        "group",
        "hints",
        "timeout_secs",
        "history",
        "title",
        "what",
        "use_when",
        "not_for",
        "output",
        "gotcha",
        "compact",
    ] {
        if before[key] != after[key] {
            // A deployment that serves the old group loses the tool.
            add(
                key == "group",
                key == "hints" && is_harmless(new) && !is_harmless(old),
                reworded(&format!("`{key}`"), &before[key], &after[key]),
            );
        }
    }
    for (key, side) in [
        ("input_schema", Side::Arguments),
        ("output_schema", Side::Result),
    ] {
        let found = match (&before[key], &after[key]) {
            (old, new) if old == new => continue,
            (Value::Null, _) => vec![(false, "the result is now structured".into())],
            (_, Value::Null) => vec![(true, "the result is no longer structured".into())],
            (old, new) => schema_changes::between(old, new, side),
        };
        let reordered = found
            .is_empty()
            .then(|| (false, format!("`{key}` is written differently")));
        found
            .into_iter()
            .chain(reordered)
            .for_each(|(breaking, message)| add(breaking, false, message));
    }
}

pub(super) fn reworded(subject: &str, old: &Value, new: &Value) -> String {
    const SHOWN: usize = 160;
    let [old, new] = [old, new].map(|value| {
        if value.is_null() {
            "none".into()
        } else {
            value.to_string()
        }
    });
    if old.len() + new.len() <= SHOWN / 2 {
        return format!("{subject} changed from {old} to {new}");
    }
    // Long texts are shown from just before their first difference.
    let shared = old
        .chars()
        .zip(new.chars())
        .take_while(|(old, new)| old == new)
        .count();
    let skipped = if shared > SHOWN / 2 {
        shared - SHOWN / 4
    } else {
        0
    };
    let [old, new] = [old, new].map(|text| {
        format!(
            "{}{}",
            if skipped > 0 { "..." } else { "" },
            cut(&text.chars().skip(skipped).collect::<String>(), SHOWN)
        )
    });
    format!("{subject} changed\n    - {old}\n    + {new}")
}
