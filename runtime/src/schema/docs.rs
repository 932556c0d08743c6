//! Doc comments as prose for a model.

/// A doc comment without its indentation, a block comment's stars, or rustdoc's links. Links to
/// the web stay, since a model may pass them on.
pub(crate) fn plain_doc(doc: &str) -> String {
    if !doc.contains(['\n', '[']) {
        return doc.trim().into();
    }
    let mut lines: Vec<&str> = doc.lines().map(str::trim_end).collect();
    let is_starred = lines
        .iter()
        .skip(1)
        .filter(|line| !line.is_empty())
        .all(|line| line.trim_start().starts_with('*'));
    if is_starred && lines.first().is_some_and(|first| first.is_empty()) {
        for line in &mut lines {
            *line = line.trim_start().strip_prefix('*').unwrap_or(line);
        }
    }
    let labels: Vec<&str> = lines
        .iter()
        .filter_map(|line| link_definition(line))
        .collect();
    lines.retain(|line| link_definition(line).is_none());
    let indents = lines
        .iter()
        .filter(|line| !line.is_empty())
        .map(|line| line.len() - line.trim_start_matches([' ', '\t']).len());
    let indent = indents.min().unwrap_or(0);
    let text = lines
        .iter()
        .map(|line| line.get(indent..).unwrap_or_default())
        .collect::<Vec<_>>()
        .join("\n");
    without_links(text.trim(), &labels)
}

/// The label of `[label]: crate::Item`.
fn link_definition(line: &str) -> Option<&str> {
    let (label, target) = line.trim_start().strip_prefix('[')?.split_once("]: ")?;
    is_item_path(target.trim()).then_some(label)
}

fn without_links(doc: &str, labels: &[&str]) -> String {
    let mut plain = String::with_capacity(doc.len());
    let mut rest = doc;
    while let Some(at) = rest.find(['[', '`']) {
        plain.push_str(&rest[..at]);
        rest = &rest[at..];
        let (text, length) = if let Some(code) = rest.strip_prefix('`') {
            let length = code.find('`').map_or(1, |end| end + 2);
            (&rest[..length], length)
        } else {
            link(rest, &plain, labels).unwrap_or(("[", 1))
        };
        plain.push_str(text);
        rest = &rest[length..];
    }
    plain + rest
}

/// The text and the length of the link that `rest` starts with.
fn link<'a>(rest: &'a str, before: &str, labels: &[&str]) -> Option<(&'a str, usize)> {
    let (text, after) = rest[1..].split_once(']')?;
    let length = text.len() + 2;
    for (open, close) in [('(', ')'), ('[', ']')] {
        if let Some((target, after)) = after
            .strip_prefix(open)
            .and_then(|inside| inside.split_once(close))
        {
            // The target of `[text](run())` ends in its own parentheses.
            let is_call = target.ends_with('(') && after.starts_with(')');
            let is_link = is_item_path(target.trim_end_matches('('))
                && (open == '(' || target.contains(['`', ':']))
                || labels.contains(&target);
            return is_link.then_some((text, length + target.len() + 2 + usize::from(is_call)));
        }
    }
    // Brackets are also plain prose, as in "[Beta] Searches.." and "rows[i]".
    let is_type_name = text.starts_with(char::is_uppercase) && before.ends_with([' ', '(']);
    let is_link = is_item_path(text)
        && (text.starts_with('`') || text.contains("::") || is_type_name)
        || labels.contains(&text);
    is_link.then_some((text, length))
}

fn is_item_path(target: &str) -> bool {
    let path = target
        .trim_matches('`')
        .trim_end_matches("()")
        .trim_end_matches('!');
    let path = path.split_once('@').map_or(path, |(_, path)| path);
    let path = path.split_once(['<', '#']).map_or(path, |(path, _)| path);
    path.split("::").all(|name| {
        name.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_alphanumeric() || c == '_')
    })
}

#[cfg(test)]
mod tests {
    use super::plain_doc;

    #[test]
    fn links_to_items_become_their_text() {
        for (doc, plain) in [
            (
                " At most [LIMIT](crate::Limit) rows.",
                "At most LIMIT rows.",
            ),
            (
                "See [`Format`], [Kind] and [a::b].",
                "See `Format`, Kind and a::b.",
            ),
            (
                "Call [it](Self::run()) or [that][`Job`].",
                "Call it or that.",
            ),
            (" A [filter].\n\n [filter]: crate::Filter", "A filter."),
            ("A [`Vec<T>`] of 键.", "A `Vec<T>` of 键."),
        ] {
            assert_eq!(plain_doc(doc), plain);
        }
    }

    #[test]
    fn other_brackets_stay() {
        for doc in [
            "[Beta] Rows [0, 1] of rows[i][j].",
            "See [the docs](https://example.com/a).",
            "Such as `[Name]` or [a-z].",
            "A lone [ or `.",
        ] {
            assert_eq!(plain_doc(doc), doc);
        }
    }

    #[test]
    fn indentation_and_stars_go() {
        assert_eq!(plain_doc(" Modes:\n - a\n   more\n"), "Modes:\n- a\n  more");
        assert_eq!(plain_doc("\n     * One.\n     * Two.\n     "), "One.\nTwo.");
    }
}
