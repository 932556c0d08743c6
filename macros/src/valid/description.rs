//! The five parts say something, each its own thing, and fit. `expand` applies the same words and
//! messages to const text.

use crate::attr::{Part, ToolOptions};
use crate::errors::{Errors, error};
use crate::text::Text;

/// Where clients start to cut a description.
pub(crate) const MAX_CHARACTERS: usize = 2048;

/// The first stands for text that is blank or only punctuation, such as `...`.
pub(crate) const PLACEHOLDERS: &[&str] = &[
    "",
    "todo",
    "tbd",
    "tba",
    "fixme",
    "xxx",
    "n/a",
    "placeholder",
];

pub(super) fn check(options: &ToolOptions, errors: &mut Errors) {
    let mut earlier: Vec<(&Part, &str)> = Vec::new();
    for (part, item) in options.description() {
        let Some(text) = item.literal.as_deref().map(essence) else {
            continue;
        };
        let before_colon = text
            .split_once(':')
            .map(|(marker, _)| marker)
            .filter(|marker| !marker.is_empty());
        if PLACEHOLDERS
            .iter()
            .any(|word| word.eq_ignore_ascii_case(before_colon.unwrap_or(text)))
        {
            errors.push(error(item.span, says_nothing(part)));
        } else if let Some((original, _)) = earlier
            .iter()
            .find(|(_, other)| other.eq_ignore_ascii_case(text))
        {
            errors.push(error(item.span, repeats(part, original)));
        }
        earlier.push((part, text));
    }
    let length = known_length(options);
    if length > MAX_CHARACTERS && !allows_length(options) {
        let items = options.description().map(|(_, item)| item);
        let longest = items
            .max_by_key(|item| literal_length(item))
            .expect("a description this long has items");
        errors.push(error(
            longest.span,
            too_long(&format!("has {length} characters")),
        ));
    }
}

fn essence(text: &str) -> &str {
    text.trim_matches(|c: char| {
        c.is_whitespace() || c.is_ascii_punctuation() || matches!(c, '…' | '。' | '—')
    })
}

/// The rendered length of the labels and the literal items.
pub(crate) fn known_length(options: &ToolOptions) -> usize {
    options
        .description()
        .map(|(part, item)| part.label.len() + literal_length(item))
        .sum()
}

fn literal_length(item: &Text) -> usize {
    let markup = item
        .links()
        .map(|target| "[``]".len() + target.rfind([':', '@']).map_or(0, |at| at + 1));
    item.literal
        .as_ref()
        .map_or(0, |text| text.chars().count())
        .saturating_sub(markup.sum())
}

pub(crate) fn allows_length(options: &ToolOptions) -> bool {
    options.allow.iter().any(|lint| lint == "long_description")
}

pub(crate) fn says_nothing(part: &Part) -> String {
    format!(
        "`{}` is blank or a placeholder; write {}",
        part.name, part.purpose
    )
}

pub(crate) fn repeats(part: &Part, original: &Part) -> String {
    format!(
        "`{}` repeats a text of `{}`; write {}",
        part.name, original.name, part.purpose
    )
}

pub(crate) fn too_long(finding: &str) -> String {
    format!(
        "the description {finding}, and clients cut it at {MAX_CHARACTERS}; shorten it or add `allow(long_description)`"
    )
}
