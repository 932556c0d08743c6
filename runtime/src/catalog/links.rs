//! Text that names other tools, and reads differently for those who cannot see them.

use std::any::TypeId;
use std::collections::HashMap;

use crate::table::{Setting, Table};
use crate::text::nearest;

const UNAVAILABLE: &str = "a tool that is not available here";

/// A text, cut at its links.
#[derive(Clone, Default)]
pub(super) struct Linked(Vec<Piece>);

#[derive(Clone, Copy)]
enum Piece {
    Text(&'static str),
    /// The function of a tool.
    Link(TypeId),
}

/// The wire names of the tools that a reader can see, by their functions.
pub(super) type Visible<'a> = HashMap<TypeId, &'a str>;

impl Linked {
    pub(super) fn render(&self, visible: &Visible) -> String {
        let text = |piece: &Piece| match piece {
            Piece::Text(text) => *text,
            Piece::Link(function) => visible.get(function).copied().unwrap_or(UNAVAILABLE),
        };
        // A checkout on Windows changes the line endings of `include_str!`.
        self.0
            .iter()
            .map(text)
            .collect::<String>()
            .replace("\r\n", "\n")
    }

    pub(super) fn targets(&self) -> impl Iterator<Item = TypeId> {
        self.0.iter().filter_map(|piece| {
            if let Piece::Link(function) = piece {
                Some(*function)
            } else {
                None
            }
        })
    }
}

/// Every tool in the program, since a link may lead out of the selection.
pub(super) struct Targets {
    by_function: HashMap<TypeId, &'static Table>,
    by_name: HashMap<&'static str, TypeId>,
}

impl Targets {
    /// Where names clash, a selected tool wins, and a wire name wins over a function's name.
    pub(super) fn new(all: &[&'static Table], selected: &[&'static Table]) -> Self {
        let tables = || all.iter().chain(selected);
        let by_function_name = tables().map(|table| (table.function_name, table.function_id));
        let by_name = by_function_name
            .chain(tables().map(|table| (table.name, table.function_id)))
            .collect();
        Self {
            by_function: all
                .iter()
                .map(|table| (table.function_id, *table))
                .collect(),
            by_name,
        }
    }

    /// `settings` hold what the compiler resolved.
    pub(super) fn parse(
        &self,
        text: &'static str,
        settings: &[Setting],
        faults: &mut Vec<String>,
    ) -> Linked {
        let mut pieces = Vec::new();
        let (mut plain_from, mut search_from) = (0, 0);
        while let Some(start) = text[search_from..].find("[`").map(|at| search_from + at) {
            search_from = start + 2;
            let Some((target, after)) = text[search_from..].split_once("`]") else {
                break;
            };
            if after.starts_with('(') {
                continue;
            }
            match self.resolve(target, settings) {
                Some(Ok(function)) => {
                    pieces.extend([Piece::Text(&text[plain_from..start]), Piece::Link(function)]);
                    plain_from = text.len() - after.len();
                }
                Some(Err(fault)) => faults.push(fault),
                None => {}
            }
        }
        pieces.push(Piece::Text(&text[plain_from..]));
        Linked(pieces)
    }

    /// None if the brackets hold no path, and so are only text.
    fn resolve(&self, target: &str, settings: &[Setting]) -> Option<Result<TypeId, String>> {
        let compiled = settings.iter().find_map(|setting| match setting {
            Setting::Link(written, function) if *written == target => Some(*function),
            _ => None,
        });
        if let Some(function) = compiled {
            let fault = || {
                format!(
                    "the link [`{target}`] names something that is no tool; if it is not meant as a link, drop the brackets"
                )
            };
            return Some(
                self.by_function
                    .contains_key(&function)
                    .then_some(function)
                    .ok_or_else(fault),
            );
        }
        let name = match target.strip_prefix("tool@") {
            Some(name) => name,
            None => target
                .trim_end_matches("()")
                .rsplit("::")
                .next()
                .filter(|name| is_identifier(name))?,
        };
        Some(self.by_name.get(name).copied().ok_or_else(|| {
            let mut names: Vec<_> = self.by_function.values().map(|table| table.name).collect();
            names.sort_unstable();
            format!(
                "the link [`{target}`] names no tool in this program; did you mean `{}`?",
                nearest(name, names).unwrap_or_default()
            )
        }))
    }
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || c == '_')
}
