//! One name per concept across tools.

use std::collections::HashMap;

use super::Findings;
use crate::catalog::Tool;
use crate::schema::{Field, Kind};
use crate::table::Lint;
use crate::text::terms::words;

/// Names that mean the same for a number, without their separators.
const NUMBERS: &[&[&str]] = &[
    &["offset", "startindex", "skip", "startat"],
    &[
        "limit",
        "maxresults",
        "maxitems",
        "maxcount",
        "topk",
        "numresults",
    ],
    &["perpage", "pagesize"],
    &["page", "pagenumber", "pagenum"],
];
/// Likewise for any other type.
const OTHERS: &[&[&str]] = &[
    &["query", "q", "searchquery", "searchterm", "searchtext"],
    &[
        "cursor",
        "pagetoken",
        "nexttoken",
        "nextcursor",
        "continuationtoken",
    ],
    &["sort", "sortby", "orderby"],
];
/// These are about sorting only if their values are.
const SORTING: &[&str] = &["direction", "sortorder", "sortdirection", "order"];

/// One name for a concept, and the tools that use it.
struct Spelling<'a> {
    name: &'a str,
    users: Vec<&'a Tool>,
}

pub(super) fn check(tools: &[Tool], findings: &mut Findings) {
    let mut concepts: HashMap<String, Vec<Spelling<'_>>> = HashMap::new();
    for tool in tools {
        for field in arguments(tool) {
            add_use(
                concepts.entry(concept_of(field)).or_default(),
                &field.name,
                tool,
            );
        }
    }
    for tool in tools {
        let mut reported = Vec::new();
        for field in arguments(tool) {
            // Of two names that are used equally often, the first in the alphabet is the usual one.
            let spellings = concepts[&concept_of(field)].iter();
            let usual = spellings.min_by_key(|it| (usize::MAX - it.users.len(), it.name));
            // A tool that has both names means two things by them.
            if let Some(usual) =
                usual.filter(|usual| arguments(tool).all(|it| it.name != usual.name))
                && !reported.contains(&&field.name)
            {
                reported.push(&field.name);
                report(tool, &field.name, usual, findings);
            }
        }
    }
}

fn arguments(tool: &Tool) -> impl Iterator<Item = &Field> {
    tool.signature().schema.root.fields()
}

/// A key that synonyms share, as do names that differ only in letter case and separators.
fn concept_of(field: &Field) -> String {
    let letters = words(&field.name).concat();
    let mut values = field
        .shape
        .constants()
        .iter()
        .filter_map(|it| it.value.as_str());
    let is_sorting = values.any(|value| value.to_lowercase().starts_with("desc"));
    let lists = match field.shape.kind {
        Kind::Integer(_) | Kind::Number(_) => NUMBERS,
        _ => OTHERS,
    };
    let mut lists = lists.iter().copied().chain(is_sorting.then_some(SORTING));
    match lists.find(|names| names.contains(&letters.as_str())) {
        Some(names) => names.join(" "),
        None => letters,
    }
}

fn add_use<'a>(spellings: &mut Vec<Spelling<'a>>, name: &'a str, tool: &'a Tool) {
    match spellings.iter_mut().find(|spelling| spelling.name == name) {
        Some(known) if known.users.last().map(|last| last.name()) == Some(tool.name()) => {}
        Some(known) => known.users.push(tool),
        None => spellings.push(Spelling {
            name,
            users: vec![tool],
        }),
    }
}

fn report(tool: &Tool, name: &str, usual: &Spelling<'_>, findings: &mut Findings) {
    let users = match usual.users[..] {
        [only] => format!("`{}` calls", only.name()),
        _ => format!("{} other tools call", usual.users.len()),
    };
    let message = format!("`{name}` is what {users} `{}`", usual.name);
    let fix = format!("name it `{}`", usual.name);
    findings.add(Lint::synonym_arguments, tool, message, fix);
}
