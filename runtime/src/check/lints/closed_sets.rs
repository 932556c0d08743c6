//! Finds the doc of a free text that lists all its values, and so describes an enum.

use crate::text::terms::words;

const OPENS_A_CLOSED_SET: &[&str] = &[
    "one of",
    "possible values",
    "valid values",
    "allowed values",
    "accepted values",
    "supported values",
    "options are",
    "options:",
    "must be",
    "either",
    "can be",
    "可选值",
    "取值",
];
const KINDS: &[&str] = &[
    "status",
    "state",
    "mode",
    "type",
    "kind",
    "format",
    "level",
    "priority",
    "severity",
    "order",
    "direction",
    "sort",
    "action",
    "method",
    "role",
    "visibility",
    "color",
    "colour",
    "unit",
    "category",
];
const SIGNS_OF_AN_OPEN_SET: &[&str] = &[
    "e.g",
    "example",
    "such as",
    "etc",
    "like ",
    "...",
    "including",
    "other",
    "例如",
    "比如",
    "等",
];

const QUOTES: [char; 3] = ['"', '\'', '`'];

/// The values, if the doc's first sentence that lists any claims to list them all.
pub(super) fn listed_values(name: &str, doc: &str) -> Option<Vec<String>> {
    let lower = doc.to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
    let bullets: Vec<_> = doc.lines().filter_map(bulleted_value).collect();
    if bullets.len() > 1 && says(OPENS_A_CLOSED_SET) {
        return Some(bullets);
    }
    if says(SIGNS_OF_AN_OPEN_SET) {
        return None;
    }
    // "Owner (user or organization)" names kinds of value, and "Five fields: minute, hour, .." the
    // parts of one. So a list counts only with quotes, a telling name or a clear announcement.
    let names_a_kind = words(name)
        .last()
        .is_some_and(|it| KINDS.contains(&it.as_str()));
    let is_announcement_clear = !says(&["either", "can be"]);
    for opening in OPENS_A_CLOSED_SET {
        if let Some((_, rest)) = lower.split_once(opening)
            && let Some(list) = List::at_start_of(rest)
            && (names_a_kind || list.is_quoted || is_announcement_clear)
        {
            return Some(list.values);
        }
    }
    let introduced = lower
        .split([':', '(', '：'])
        .skip(1)
        .chain([lower.as_str()]);
    let mut lists = introduced.filter_map(List::at_start_of);
    Some(lists.find(|list| names_a_kind || list.is_quoted)?.values)
}

/// Two or more single words, up to the end of a sentence.
struct List {
    values: Vec<String>,
    is_quoted: bool,
}

impl List {
    fn at_start_of(text: &str) -> Option<Self> {
        let sentence = text.split(". ").next()?.split([')', '。']).next()?;
        let list = sentence
            .trim_start_matches([':', '：', ' '])
            .trim_start_matches("are")
            .trim_end_matches('.');
        let separated = list
            .replace(", or ", ",")
            .replace(" or ", ",")
            .replace(['|', '、', '，', '或'], ",");
        let values = separated
            .split(',')
            .map(|it| it.trim().trim_matches(QUOTES));
        let values: Vec<_> = values.map(String::from).collect();
        let is_word = |value: &String| {
            !value.is_empty()
                && value
                    .chars()
                    .all(|c| c.is_alphanumeric() || "_-+".contains(c))
        };
        let is_quoted = list.contains(QUOTES);
        (values.len() > 1 && values.iter().all(is_word)).then_some(Self { values, is_quoted })
    }
}

/// The value of a line such as `- 'add' - adds it`.
fn bulleted_value(line: &str) -> Option<String> {
    let item = line.trim_start().strip_prefix(['-', '*'])?.trim_start();
    let (value, _) = item.strip_prefix(QUOTES)?.split_once(QUOTES)?;
    Some(value.into())
}

#[cfg(test)]
mod tests {
    use super::listed_values;

    #[test]
    fn only_a_list_of_all_the_values_counts() {
        for doc in [
            "One of a, b.",
            "Either 'a' or 'b'.",
            "Must be:\n- `a` first\n- `b` second",
        ] {
            assert_eq!(listed_values("which", doc).unwrap(), ["a", "b"], "{doc}");
        }
        for doc in [
            "One of a, b, etc.",
            "The owner (user or team).",
            "Can be long or short.",
        ] {
            assert_eq!(listed_values("which", doc), None, "{doc}");
        }
    }
}
