//! Whether a model can tell, from the descriptions, which tool to call.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::Findings;
use crate::catalog::Tool;
use crate::table::{Lint, Table};
use crate::text::likely_meant;
use crate::text::terms::{terms, words};

/// The share of two tools' terms, weighted by rarity, from which they read alike.
const ALIKE_FROM: f64 = 0.8;
/// A term that more tools have does not make them candidates, which keeps the lint linear.
const MAX_TOOLS_PER_TERM: usize = 40;
const FILLER: &str = "tool use given specific specified";

pub(super) fn check(tools: &[Tool], findings: &mut Findings) {
    let names: HashSet<_> = inventory::iter::<Table>()
        .flat_map(|table| [table.name, table.function_name])
        .chain(tools.iter().map(Tool::name))
        .collect();
    let arguments: HashSet<_> = tools.iter().flat_map(vocabulary).collect();
    let filler = terms(FILLER);
    for tool in tools {
        let name = terms(tool.bare_name());
        if terms(&tool.parts().what)
            .iter()
            .all(|term| name.contains(term) || filler.contains(term))
        {
            findings.add(
                Lint::what_repeats_name,
                tool,
                "`what` says no more than the name".into(),
                "say what it acts on, and what the name leaves open",
            );
        }
        for unknown in mentions(tool)
            .filter(|name| !names.contains(name) && !arguments.contains(*name))
            .collect::<BTreeSet<_>>()
        {
            let near = likely_meant(unknown, tools.iter().map(Tool::name));
            let fix = near.map_or(
                "name a tool that exists, as a link that the compiler checks".into(),
                |near| format!("if it is `{near}`, write [`{near}`], which the compiler checks"),
            );
            findings.add(
                Lint::unknown_tool,
                tool,
                format!("it sends the model to `{unknown}`, which is no tool"),
                fix,
            );
        }
    }
    look_alikes(tools, findings);
}

/// The names of arguments and result fields, and enum values: also written in backticks.
fn vocabulary(tool: &Tool) -> Vec<String> {
    let results = tool.result_rows();
    let rows = tool.argument_rows().into_iter().chain(results);
    rows.flat_map(|row| {
        row.path
            .rsplit('.')
            .next()
            .map(String::from)
            .into_iter()
            .chain(row.choices)
    })
    .collect()
}

/// Quoted words that stand where a tool's name would: after "use" or "call", before "tool", or in `not_for`.
fn mentions(tool: &Tool) -> impl Iterator<Item = &str> {
    let parts = tool.parts();
    let texts = [&parts.what, &parts.output]
        .into_iter()
        .chain(&parts.use_when)
        .chain(&parts.gotcha)
        .map(|text| (text, false));
    texts
        .chain(parts.not_for.iter().map(|text| (text, true)))
        .flat_map(|(text, redirects)| {
            text.match_indices(['`', '\''])
                .filter_map(move |(at, quote)| {
                    let (name, after) = text[at + 1..].split_once(quote)?;
                    let is_name = name.starts_with(|c: char| c.is_ascii_lowercase())
                        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
                    let before = text[..at]
                        .trim_end()
                        .trim_end_matches(" the")
                        .to_lowercase();
                    let is_sent_to = ["use", "call", "see", "try", "with", "用"]
                        .iter()
                        .any(|verb| before.ends_with(verb));
                    let is_compound = name.contains('_') && quote == "`";
                    (is_name
                        && (after.starts_with(" tool")
                            || is_compound && (is_sent_to || redirects)
                            || redirects && is_sent_to && quote == "`"))
                        .then_some(name)
                })
        })
}

fn look_alikes(tools: &[Tool], findings: &mut Findings) {
    let read = |tool: &Tool| {
        terms(&format!(
            "{} {}",
            tool.parts().what,
            tool.parts().use_when.join(" ")
        ))
        .into_iter()
        .collect::<BTreeSet<_>>()
    };
    let texts: Vec<_> = tools.iter().map(read).collect();
    let mut holders: HashMap<&str, Vec<usize>> = HashMap::new();
    texts.iter().enumerate().for_each(|(index, text)| {
        text.iter()
            .for_each(|term| holders.entry(term).or_default().push(index))
    });
    let weight =
        |term: &String| (1.0 + tools.len() as f64 / holders[term.as_str()].len() as f64).ln();
    let totals: Vec<f64> = texts
        .iter()
        .map(|text| text.iter().map(weight).sum())
        .collect();
    for (index, tool) in tools.iter().enumerate() {
        let rare = texts[index]
            .iter()
            .map(|term| &holders[term.as_str()])
            .filter(|holders| holders.len() <= MAX_TOOLS_PER_TERM);
        let earlier: BTreeSet<_> = rare
            .flatten()
            .copied()
            .filter(|other| *other < index)
            .collect();
        let similarity = |other: usize| {
            2.0 * texts[index]
                .intersection(&texts[other])
                .map(weight)
                .sum::<f64>()
                / (totals[index] + totals[other])
        };
        let mut alike = earlier
            .into_iter()
            .filter(|other| similarity(*other) >= ALIKE_FROM)
            .map(|other| &tools[other]);
        if let Some(other) = alike.find(|other| {
            !names(tool, other)
                && !names(other, tool)
                && !other.allows(Lint::look_alike)
                && !differ_plainly(tool, other)
        }) {
            let fix = format!(
                "say in `not_for` or `gotcha` when to use [`{}`]",
                other.function_name()
            );
            findings.add(
                Lint::look_alike,
                tool,
                format!(
                    "it reads like `{}`, and neither names the other",
                    other.name()
                ),
                fix,
            );
        }
    }
}

fn names(tool: &Tool, other: &Tool) -> bool {
    let mut written = tool
        .full_description()
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-');
    tool.links_to(other) || written.any(|word| word == other.bare_name())
}

/// `lock` beside `unlock`, or `update_title` beside `update_body`, where each name has a word of its
/// own that the other's description does not use.
fn differ_plainly(left: &Tool, right: &Tool) -> bool {
    let has_own_word = |tool: &Tool, other: &Tool| {
        let (own, others) = (
            terms(&tool.parts().what),
            terms(&format!("{} {}", other.bare_name(), other.parts().what)),
        );
        words(tool.bare_name())
            .iter()
            .flat_map(|word| terms(word))
            .any(|term| own.contains(&term) && !others.contains(&term))
    };
    let undoes =
        |tool: &Tool, other: &Tool| tool.bare_name().strip_prefix("un") == Some(other.bare_name());
    has_own_word(left, right) && has_own_word(right, left)
        || undoes(left, right)
        || undoes(right, left)
}
