//! Whether a tool's own description tells a model when to call it, and where to go otherwise.

use std::collections::HashSet;

use super::Findings;
use crate::catalog::Tool;
use crate::schema::Shape;
use crate::table::{Lint, Table};
use crate::text::likely_meant;
use crate::text::terms::terms;

/// Words that add nothing to a tool's name.
const FILLER: &str = "tool use given specific specified";
/// What may stand before the name of a tool that the model is sent to.
const SENDS_TO: [&str; 6] = ["use", "call", "see", "try", "with", "用"];

pub(super) fn check(tools: &[Tool], findings: &mut Findings) {
    let known = known_names(tools);
    for tool in tools {
        thin_parts(tool, findings);
        what_repeats_name(tool, findings);
        let mut reported = Vec::new();
        for name in mentions(tool) {
            if !known.contains(name) && !reported.contains(&name) {
                reported.push(name);
                unknown_tool(tool, name, tools, findings);
            }
        }
    }
}

/// The five parts' texts, each with its part's name.
fn parts(tool: &Tool) -> impl Iterator<Item = (&'static str, &str)> {
    let parts = tool.parts();
    let all = [
        ("what", std::slice::from_ref(&parts.what)),
        ("use_when", &parts.use_when),
        ("not_for", &parts.not_for),
        ("output", std::slice::from_ref(&parts.output)),
        ("gotcha", &parts.gotcha),
    ];
    all.into_iter()
        .flat_map(|(part, texts)| texts.iter().map(move |text| (part, text.as_str())))
}

fn thin_parts(tool: &Tool, findings: &mut Findings) {
    for (part, text) in parts(tool) {
        if !has_a_word(text) {
            let message = format!("`{part}` is {text:?}, which tells a model nothing");
            findings.add(Lint::thin_part, tool, message, "write it as a sentence");
        }
    }
}

/// A word has three bytes or more, which one Chinese character has, and is not one letter repeated.
fn has_a_word(text: &str) -> bool {
    text.split(|c: char| !c.is_alphabetic()).any(|word| {
        let is_one_letter = word
            .bytes()
            .all(|byte| word.as_bytes()[0].eq_ignore_ascii_case(&byte));
        word.len() >= 3 && !is_one_letter
    })
}

fn what_repeats_name(tool: &Tool, findings: &mut Findings) {
    let known = terms(&format!("{} {FILLER}", tool.bare_name()));
    if terms(&tool.parts().what)
        .iter()
        .all(|term| known.contains(term))
    {
        let message = "`what` says no more than the name".into();
        let fix = "say what it acts on, and what the name leaves open";
        findings.add(Lint::what_repeats_name, tool, message, fix);
    }
}

fn unknown_tool(tool: &Tool, name: &str, tools: &[Tool], findings: &mut Findings) {
    let near = likely_meant(name, tools.iter().map(Tool::name));
    let fix = match (near, tool.signature().is_typed()) {
        (Some(near), true) => {
            format!("if it is `{near}`, write [`{near}`], which the compiler checks")
        }
        (Some(near), false) => format!("if it is `{near}`, write that"),
        (None, true) => "name a tool that exists, as a link that the compiler checks".into(),
        (None, false) => "name a tool that exists".into(),
    };
    let message = format!("it sends the model to `{name}`, which is no tool");
    findings.add(Lint::unknown_tool, tool, message, fix);
}

/// What may rightly stand in backticks: any tool of the program, a field, or an enum's value.
fn known_names(tools: &[Tool]) -> HashSet<String> {
    let mut names = HashSet::new();
    for table in inventory::iter::<Table>() {
        names.insert(table.name.into());
        names.insert(table.function_name.into());
    }
    for tool in tools {
        names.insert(tool.name().into());
        let mut add_vocabulary = |shape: &Shape| {
            let values = shape.constants().iter().filter_map(|it| it.value.as_str());
            for name in values.chain(shape.fields().map(|field| field.name.as_str())) {
                names.insert(name.into());
            }
            false
        };
        tool.signature().schema.any(&mut add_vocabulary);
        if let Some(result) = tool.result_schema() {
            result.any(&mut add_vocabulary);
        }
    }
    names
}

/// Quoted words that stand where a tool's name would: after "use" or "call", before "tool", or in
/// `not_for`.
fn mentions(tool: &Tool) -> Vec<&str> {
    let mut names = Vec::new();
    for (part, text) in parts(tool) {
        for (at, quote) in text.match_indices(['`', '\'']) {
            let Some((name, after)) = text[at + 1..].split_once(quote) else {
                continue;
            };
            let is_name = name.starts_with(|c: char| c.is_ascii_lowercase())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            let before = text[..at]
                .trim_end()
                .trim_end_matches(" the")
                .to_lowercase();
            let signs = [
                name.contains('_'),
                part == "not_for",
                SENDS_TO.iter().any(|verb| before.ends_with(verb)),
            ];
            let has_two_signs = signs.iter().filter(|sign| **sign).count() >= 2;
            if is_name && (after.starts_with(" tool") || quote == "`" && has_two_signs) {
                names.push(name);
            }
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::has_a_word;

    #[test]
    fn a_part_needs_a_word_in_any_script() {
        assert!(["slow.", "慢", "an id, in hex"].into_iter().all(has_a_word));
        assert!(
            !["a.", "n/a", "-", "xxx", "a b c", "123"]
                .into_iter()
                .any(has_a_word)
        );
    }
}
