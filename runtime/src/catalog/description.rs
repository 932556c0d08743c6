//! The five parts, as the author wrote them and as one reader gets them.

use serde::Serialize;

use super::links::{Linked, ToolId, Visible};

/// What stands before each item of `what`, `use_when`, `not_for`, `output` and `gotcha`.
const LABELS: [&str; 5] = ["", "Use when: ", "NOT for: ", "Output: ", "GOTCHA: "];

/// The five parts of a description, with links as wire names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Parts {
    /// The capability.
    pub what: String,
    /// What should trigger a call.
    pub use_when: Vec<String>,
    /// What belongs elsewhere.
    pub not_for: Vec<String>,
    /// What is produced, and the side effects.
    pub output: String,
    /// The likely mistakes.
    pub gotcha: Vec<String>,
}

/// A description whose links are not yet names.
pub(super) struct Template {
    parts: [Vec<Linked>; 5],
    compact: Option<Linked>,
}

/// A description for a reader who can see certain tools.
#[derive(Default)]
pub(super) struct Description {
    pub(super) parts: Parts,
    pub(super) full: String,
    /// The author's short text, or else `what`.
    pub(super) compact: String,
    /// What compact mode serves: that text, and the note.
    pub(super) short: String,
}

impl Template {
    /// `parse` finds the links of one text.
    pub(super) fn new(
        parts: [&[&str]; 5],
        compact: Option<&str>,
        parse: &mut dyn FnMut(&str) -> Linked,
    ) -> Self {
        Self {
            parts: parts.map(|items| items.iter().map(|item| parse(item)).collect()),
            compact: compact.map(parse),
        }
    }

    /// The tools that the five parts name.
    pub(super) fn links(&self) -> impl Iterator<Item = &ToolId> {
        self.parts.iter().flatten().flat_map(Linked::targets)
    }

    /// Whether every reader gets the same text.
    pub(super) fn is_constant(&self) -> bool {
        let mut texts = self.parts.iter().flatten().chain(&self.compact);
        texts.all(|text| text.targets().next().is_none())
    }

    /// `note` is a last line of ours, for what the model has to know about the tool's questions.
    pub(super) fn render(&self, visible: &Visible, note: Option<&str>) -> Description {
        let mut parts: [Vec<String>; 5] = Default::default();
        let mut full = String::new();
        for (index, items) in self.parts.iter().enumerate() {
            for item in items {
                let item = item.render(visible);
                if !full.is_empty() {
                    full.push('\n');
                }
                full.push_str(LABELS[index]);
                full.push_str(item.trim_end_matches(['\r', '\n']));
                parts[index].push(item);
            }
        }
        let [what, use_when, not_for, output, gotcha] = parts;
        let parts = Parts {
            what: what.concat(),
            use_when,
            not_for,
            output: output.concat(),
            gotcha,
        };
        let compact = match &self.compact {
            Some(text) => text.render(visible),
            None => parts.what.trim_end().into(),
        };
        let mut short = compact.clone();
        if let Some(note) = note {
            full = format!("{full}\n{note}");
            short = format!("{short}\n{note}");
        }
        Description {
            short,
            parts,
            full,
            compact,
        }
    }
}
