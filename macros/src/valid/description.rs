//! The five parts say something, each its own thing, and fit. `expand` applies the same words and
//! messages to const text.

use crate::attr::{Text, ToolOptions};
use crate::errors::{Errors, error};
use crate::parts::Part;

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
        let original = earlier
            .iter()
            .find(|(_, other)| other.eq_ignore_ascii_case(text));
        if is_placeholder(text) {
            errors.push(error(item.span, says_nothing(part)));
        } else if let Some((original, _)) = original {
            errors.push(error(item.span, repeats(part, original)));
        }
        earlier.push((part, text));
    }
    errors.handle(check_length(options));
}

/// Whether `text`, or what precedes its first colon, is one of [`PLACEHOLDERS`].
fn is_placeholder(text: &str) -> bool {
    let marker = text.split_once(':').map_or(text, |(marker, _)| marker);
    PLACEHOLDERS
        .iter()
        .any(|word| word.eq_ignore_ascii_case(marker))
}

/// Without the spaces and punctuation at either end.
fn essence(text: &str) -> &str {
    text.trim_matches(|c: char| {
        c.is_whitespace() || c.is_ascii_punctuation() || matches!(c, '…' | '。' | '—')
    })
}

fn check_length(options: &ToolOptions) -> syn::Result<()> {
    let length = known_length(options);
    if length <= MAX_CHARACTERS || allows_length(options) {
        return Ok(());
    }
    let items = options.parts().into_iter().flatten();
    let longest = items
        .max_by_key(|item| literal_length(item))
        .expect("a description this long has items");
    let message = too_long(&format!("has {length} characters"));
    Err(error(longest.span, message))
}

/// The rendered length of the labels and the literal items.
pub(crate) fn known_length(options: &ToolOptions) -> usize {
    let items = options.description().into_iter();
    items
        .map(|(part, item)| part.label.len() + literal_length(item))
        .sum()
}

/// The characters that a model reads: of ``[`files::send`]``, only `send` is left.
fn literal_length(item: &Text) -> usize {
    let Some(text) = &item.literal else {
        return 0;
    };
    let mut length = text.chars().count();
    for target in item.links() {
        let path = target.rfind([':', '@']).map_or(0, |at| at + 1);
        length = length.saturating_sub("[``]".len() + path);
    }
    length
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parts::{PARTS, lines_to_paste};

    #[test]
    fn placeholders_are_known_whatever_surrounds_them() {
        for text in ["", " … ", "TODO", "(n/a).", "todo: think"] {
            assert!(is_placeholder(essence(text)), "{text}");
        }
        for text in ["todo lists.", "Note: paging starts at 0.", "：冒号"] {
            assert!(!is_placeholder(essence(text)), "{text}");
        }
    }

    #[test]
    fn the_lines_that_an_error_offers_do_not_build_unchanged() {
        for part in &PARTS {
            let advice = lines_to_paste(&[part]);
            let (_, pasted) = advice.split_once('=').unwrap();
            assert!(is_placeholder(essence(pasted)), "{advice}");
        }
    }
}
