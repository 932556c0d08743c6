//! Text that names other tools, and reads differently for those who cannot see them.

use std::any::TypeId;
use std::collections::{HashMap, HashSet};

use super::NewTool;
use crate::table::{Setting, Table};
use crate::text::nearest;

/// Stands for the name of a tool that the reader cannot see.
pub(super) const UNAVAILABLE: &str = "a tool that is not available here";

/// What a link points at. It stays the same under any prefix.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum ToolId {
    /// The function of a `#[tool]`.
    Function(TypeId),
    /// The name, without the prefix, of a tool that was made at run time.
    Name(String),
}

/// A text, cut at its links.
#[derive(Clone, Default)]
pub(super) struct Linked(Vec<Piece>);

#[derive(Clone)]
enum Piece {
    Text(String),
    Link(ToolId),
}

/// The wire names of the tools that a reader can see.
pub(super) type Visible<'a> = HashMap<&'a ToolId, &'a str>;

impl Linked {
    pub(super) fn render(&self, visible: &Visible) -> String {
        let mut rendered = String::new();
        for piece in &self.0 {
            rendered.push_str(match piece {
                Piece::Text(text) => text,
                Piece::Link(target) => visible.get(target).unwrap_or(&UNAVAILABLE),
            });
        }
        rendered
    }

    pub(super) fn targets(&self) -> impl Iterator<Item = &ToolId> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Link(target) => Some(target),
            Piece::Text(_) => None,
        })
    }

    fn push_text(&mut self, text: &str) {
        // A checkout on Windows changes the line endings of `include_str!`.
        self.0.push(Piece::Text(text.replace("\r\n", "\n")));
    }
}

/// Every tool in the program, since a link may lead out of the selection.
#[derive(Clone, Default)]
pub(super) struct Targets {
    /// By wire name and by function name.
    by_name: HashMap<String, ToolId>,
    functions: HashSet<TypeId>,
}

impl Targets {
    /// Where names clash, a selected tool wins, and a wire name wins over a function's name.
    pub(super) fn new(all: &[&'static Table], selected: &[&'static Table]) -> Self {
        let mut targets = Self::default();
        for table in all.iter().chain(selected) {
            targets.functions.insert(table.function_id);
            targets.add(table.function_name, ToolId::Function(table.function_id));
        }
        for table in all.iter().chain(selected) {
            targets.add(table.name, ToolId::Function(table.function_id));
        }
        targets
    }

    pub(super) fn add_new_tools(&mut self, tools: &[NewTool]) {
        for tool in tools {
            self.add(&tool.name, ToolId::Name(tool.name.clone()));
        }
    }

    pub(super) fn add(&mut self, name: &str, tool: ToolId) {
        self.by_name.insert(name.into(), tool);
    }

    /// Cuts `text` at its links. `settings` hold those that the compiler resolved.
    pub(super) fn parse(
        &self,
        text: &str,
        settings: &[Setting],
        faults: &mut Vec<String>,
    ) -> Linked {
        let mut linked = Linked::default();
        let mut plain_from = 0;
        for (start, opening) in text.match_indices("[`") {
            let Some((target, after)) = text[start + opening.len()..].split_once("`]") else {
                break;
            };
            let is_web_link = after.starts_with('(');
            if is_web_link {
                continue;
            }
            match self.resolve(target, settings) {
                Ok(Some(tool)) => {
                    linked.push_text(&text[plain_from..start]);
                    linked.0.push(Piece::Link(tool));
                    plain_from = text.len() - after.len();
                }
                Ok(None) => {}
                Err(fault) => faults.push(fault),
            }
        }
        linked.push_text(&text[plain_from..]);
        linked
    }

    /// The tool that a link names. None if the brackets hold no path, and so are only text.
    fn resolve(&self, target: &str, settings: &[Setting]) -> Result<Option<ToolId>, String> {
        let compiled = settings.iter().find_map(|setting| match setting {
            Setting::Link(written, function) if *written == target => Some(*function),
            _ => None,
        });
        if let Some(function) = compiled {
            if !self.functions.contains(&function) {
                return Err(format!(
                    "the link [`{target}`] names something that is no tool; \
                     if it is not meant as a link, drop the brackets"
                ));
            }
            return Ok(Some(ToolId::Function(function)));
        }
        let Some(name) = linked_name(target) else {
            return Ok(None);
        };
        if let Some(tool) = self.by_name.get(name) {
            return Ok(Some(tool.clone()));
        }
        let mut known: Vec<_> = self.by_name.keys().map(String::as_str).collect();
        known.sort_unstable();
        let near = nearest(name, known).unwrap_or_default();
        Err(format!(
            "the link [`{target}`] names no tool in this program; did you mean `{near}`?"
        ))
    }
}

/// The `send_file` of `tool@send_file`, `crate::files::send_file` or `send_file()`.
pub(super) fn linked_name(target: &str) -> Option<&str> {
    if target.contains('`') {
        return None;
    }
    if let Some(wire_name) = target.strip_prefix("tool@") {
        return Some(wire_name);
    }
    let name = target.trim_end_matches("()").rsplit("::").next()?;
    let is_identifier = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    is_identifier.then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(text: &str, is_visible: bool) -> (String, Vec<String>) {
        let tool = ToolId::Function(TypeId::of::<u8>());
        let mut targets = Targets::default();
        targets.add("send", tool.clone());
        let mut visible = Visible::new();
        if is_visible {
            visible.insert(&tool, "desk_send");
        }
        let mut faults = Vec::new();
        let linked = targets.parse(text, &[], &mut faults);
        (linked.render(&visible), faults)
    }

    #[test]
    fn a_link_is_the_wire_name_only_for_those_who_see_the_tool() {
        let text = "[`send`], [`a::send()`] or [`tool@send`].";
        assert_eq!(render(text, true).0, "desk_send, desk_send or desk_send.");
        assert!(!render(text, false).0.contains("send"));
    }

    #[test]
    fn other_brackets_are_text() {
        for text in [
            "[`1 + 1`]",
            "[`send`](https://example.com)",
            "[`open",
            "[`a [`b c`]",
        ] {
            assert_eq!(render(text, true), (text.into(), Vec::new()));
        }
    }

    #[test]
    fn a_link_to_nothing_is_a_fault() {
        assert!(render("[`sned`]", true).1[0].ends_with("did you mean `send`?"));
    }
}
