//! Finds two tools that a model could not tell apart by their descriptions.

use std::collections::HashMap;

use super::Findings;
use crate::catalog::Tool;
use crate::table::Lint;
use crate::text::terms::{terms, words};

/// The share of two tools' terms, weighted by rarity, from which they read alike.
const ALIKE_FROM: f64 = 0.8;
/// A term that more tools have does not make them candidates, which keeps the lint linear.
const MAX_TOOLS_PER_TERM: usize = 40;

pub(super) fn check(tools: &[Tool], findings: &mut Findings) {
    let index = Index::of(tools);
    for (at, tool) in tools.iter().enumerate() {
        let is_confusable = |earlier: &usize| {
            let other = &tools[*earlier];
            index.similarity(at, *earlier) >= ALIKE_FROM
                && !names(tool, other)
                && !names(other, tool)
                && !other.allows(Lint::look_alike)
                && !differ_plainly(tool, other)
        };
        let Some(other) = index
            .earlier_neighbours(at)
            .into_iter()
            .filter(is_confusable)
            .min()
        else {
            continue;
        };
        let other = &tools[other];
        let message = format!(
            "it reads like `{}`, and neither names the other",
            other.name()
        );
        let link = if tool.signature().is_typed() && other.signature().is_typed() {
            format!("[`{}`]", other.function_name())
        } else {
            format!("`{}`", other.name())
        };
        let fix = format!("say in `not_for` or `gotcha` when to use {link}");
        findings.add(Lint::look_alike, tool, message, fix);
    }
}

/// The terms of `what` and `use_when`. Tools are known by their place in the catalog.
#[derive(Default)]
struct Index {
    terms_by_tool: Vec<Vec<String>>,
    tools_by_term: HashMap<String, Vec<usize>>,
}

impl Index {
    fn of(tools: &[Tool]) -> Self {
        let mut index = Self::default();
        for (at, tool) in tools.iter().enumerate() {
            let parts = tool.parts();
            let mut own = Vec::new();
            for term in terms(&format!("{} {}", parts.what, parts.use_when.join(" "))) {
                if !own.contains(&term) {
                    index
                        .tools_by_term
                        .entry(term.clone())
                        .or_default()
                        .push(at);
                    own.push(term);
                }
            }
            index.terms_by_tool.push(own);
        }
        index
    }

    /// The tools before `tool` that share a rare term with it.
    fn earlier_neighbours(&self, tool: usize) -> Vec<usize> {
        let mut neighbours = Vec::new();
        for term in &self.terms_by_tool[tool] {
            let holders = &self.tools_by_term[term];
            if holders.len() > MAX_TOOLS_PER_TERM {
                continue;
            }
            for holder in holders.iter().filter(|holder| **holder < tool) {
                if !neighbours.contains(holder) {
                    neighbours.push(*holder);
                }
            }
        }
        neighbours
    }

    fn similarity(&self, left: usize, right: usize) -> f64 {
        let (left, right) = (&self.terms_by_tool[left], &self.terms_by_tool[right]);
        let weight = |term: &String| {
            let rarity = self.terms_by_tool.len() as f64 / self.tools_by_term[term].len() as f64;
            rarity.ln_1p()
        };
        let shared: f64 = left
            .iter()
            .filter(|it| right.contains(it))
            .map(weight)
            .sum();
        let total: f64 = left.iter().chain(right).map(weight).sum();
        2.0 * shared / total
    }
}

fn names(tool: &Tool, other: &Tool) -> bool {
    let is_separator = |c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-';
    let mut written = tool.full_description().split(is_separator);
    tool.links_to(other) || written.any(|word| word == other.bare_name())
}

/// `lock` beside `unlock`, or `update_title` beside `update_body`, where each name has a word of its
/// own that the other's description does not use.
fn differ_plainly(left: &Tool, right: &Tool) -> bool {
    let undoes =
        |tool: &Tool, other: &Tool| tool.bare_name().strip_prefix("un") == Some(other.bare_name());
    has_own_word(left, right) && has_own_word(right, left)
        || undoes(left, right)
        || undoes(right, left)
}

fn has_own_word(tool: &Tool, other: &Tool) -> bool {
    let own = terms(&tool.parts().what);
    let others = terms(&format!("{} {}", other.bare_name(), other.parts().what));
    let name = terms(&words(tool.bare_name()).join(" "));
    name.iter()
        .any(|term| own.contains(term) && !others.contains(term))
}
