//! The differences between two tool surfaces.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use serde_json::{Value, json};

use super::lock::Locked;
use super::schema_changes::{self, Side};
use crate::text::{cut, printable};

/// The entries of a tool whose change does not affect a caller.
const HARMLESS: [&str; 10] = [
    "timeout_secs",
    "history",
    "task",
    "title",
    "what",
    "use_when",
    "not_for",
    "output",
    "gotcha",
    "compact",
];

/// One difference from the lock file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// The tool's name.
    pub tool: String,
    /// Whether a call that worked, or code that read its result, may now fail.
    pub breaking: bool,
    /// Whether more callers can now reach the tool, clients will ask less before running it, or an
    /// argument is no longer a secret.
    pub widens_access: bool,
    /// What changed.
    pub message: String,
}

impl Change {
    pub(crate) fn label(&self) -> &'static str {
        if self.breaking {
            "breaking"
        } else if self.widens_access {
            "wider access"
        } else {
            "compatible"
        }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = format!("{}: {}: {}", self.label(), self.tool, self.message);
        formatter.write_str(&printable(&line))
    }
}

/// A [`Change`] within one tool.
#[derive(PartialEq)]
pub(super) struct Difference {
    pub(super) impact: Impact,
    pub(super) message: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Impact {
    Breaking,
    WidensAccess,
    Compatible,
}

#[derive(Default)]
struct Differences(Vec<Difference>);

/// The changes, sorted by tool.
pub(super) fn between(
    old: &BTreeMap<String, Locked>,
    new: &BTreeMap<String, Locked>,
) -> Vec<Change> {
    let mut names: Vec<&str> = old.keys().chain(new.keys()).map(String::as_str).collect();
    names.sort_unstable();
    names.dedup();
    let mut changes = Vec::new();
    for name in names {
        let mut found = Differences::default();
        match (old.get(name), new.get(name)) {
            (Some(old), Some(new)) if old == new => {}
            (Some(old), Some(new)) => found.compare(old, new),
            (Some(_), None) => found.push(Impact::Breaking, "the tool is gone"),
            (None, _) => found.push(Impact::Compatible, "the tool is new"),
        }
        for Difference { impact, message } in found.0 {
            changes.push(Change {
                tool: name.into(),
                breaking: impact == Impact::Breaking,
                widens_access: impact == Impact::WidensAccess,
                message,
            });
        }
    }
    changes
}

impl Differences {
    fn push(&mut self, impact: Impact, message: impl Into<String>) {
        let message = message.into();
        self.0.push(Difference { impact, message });
    }

    fn compare(&mut self, old: &Locked, new: &Locked) {
        self.scopes(old, new);
        self.questions(old, new);
        let (before, after) = (json!(old), json!(new));
        let mut entry = |key: &str, impact| {
            if before[key] != after[key] {
                self.push(
                    impact,
                    reworded(&format!("`{key}`"), &before[key], &after[key]),
                );
            }
        };
        // A deployment that serves the old group loses the tool.
        entry("group", Impact::Breaking);
        if new.claimed_harmlessness() > old.claimed_harmlessness() {
            entry("hints", Impact::WidensAccess);
        } else {
            entry("hints", Impact::Compatible);
        }
        for key in HARMLESS {
            entry(key, Impact::Compatible);
        }
        for (key, side) in [
            ("input_schema", Side::Arguments),
            ("output_schema", Side::Result),
        ] {
            self.schema(key, &before[key], &after[key], side);
        }
    }

    fn scopes(&mut self, old: &Locked, new: &Locked) {
        for scope in new.scopes.difference(&old.scopes) {
            self.push(
                Impact::Breaking,
                format!("it now needs the scope `{scope}`"),
            );
        }
        for scope in old.scopes.difference(&new.scopes) {
            let message = format!(
                "the scope `{scope}` was dropped, so callers without it can now call the tool"
            );
            self.push(Impact::WidensAccess, message);
        }
    }

    /// A new question is breaking, since the tool no longer runs where nobody can be asked.
    fn questions(&mut self, old: &Locked, new: &Locked) {
        if new.confirm && !old.confirm {
            self.push(Impact::Breaking, "it now asks the user to confirm");
        }
        if old.confirm && !new.confirm {
            let message = "`confirm` was dropped, so it now runs without the user's consent";
            self.push(Impact::WidensAccess, message);
        }
        for name in new.ask.difference(&old.ask) {
            self.push(
                Impact::Breaking,
                format!("it now asks the user for `{name}`"),
            );
        }
        for name in old.ask.difference(&new.ask) {
            self.push(
                Impact::WidensAccess,
                format!("it no longer asks the user for `{name}`"),
            );
        }
        for name in old.ask.intersection(&new.ask) {
            let (impact, outcome) = match [old, new].map(|it| it.optional_ask.contains(name)) {
                [false, true] => (Impact::WidensAccess, "now runs"),
                [true, false] => (Impact::Breaking, "no longer runs"),
                _ => continue,
            };
            self.push(
                impact,
                format!("it {outcome} if the user declines `{name}`"),
            );
        }
    }

    fn schema(&mut self, key: &str, old: &Value, new: &Value, side: Side) {
        match (old, new) {
            _ if old == new => {}
            (Value::Null, _) => self.push(Impact::Compatible, "the result is now structured"),
            (_, Value::Null) => self.push(Impact::Breaking, "the result is no longer structured"),
            _ => {
                let found = schema_changes::between(old, new, side);
                if found.is_empty() {
                    self.push(
                        Impact::Compatible,
                        format!("`{key}` is written differently"),
                    );
                }
                self.0.extend(found);
            }
        }
    }
}

pub(super) fn reworded(subject: &str, old: &Value, new: &Value) -> String {
    const SHOWN: usize = 160;
    let text = |value: &Value| match value {
        Value::Null => "none".into(),
        _ => value.to_string(),
    };
    let (old, new) = (text(old), text(new));
    if old.len() + new.len() <= SHOWN / 2 {
        return format!("{subject} changed from {old} to {new}");
    }
    // Long texts are shown from just before their first difference.
    let pairs = old.chars().zip(new.chars());
    let shared = pairs.take_while(|(old, new)| old == new).count();
    let excerpt = |text: &str| {
        if shared <= SHOWN / 2 {
            return cut(text, SHOWN).into_owned();
        }
        let rest: String = text.chars().skip(shared - SHOWN / 4).collect();
        format!("...{}", cut(&rest, SHOWN))
    };
    format!(
        "{subject} changed\n    - {}\n    + {}",
        excerpt(&old),
        excerpt(&new)
    )
}
