//! Finds the name that a misspelt one stands for.

/// The edit distance is quadratic, so only this many characters of a name are compared.
const MAX_COMPARED: usize = 96;

/// The candidate that needs the fewest edits, whatever the letter case and separators.
pub(crate) fn nearest<'a>(
    written: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let (_, candidate) = closest(written, &mut candidates.into_iter())?;
    Some(candidate)
}

/// [`nearest`], if it is near enough to be a slip: up to a third of the letters differ.
pub(crate) fn likely_meant<'a>(
    written: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let (edits, candidate) = closest(written, &mut candidates.into_iter())?;
    let length = letter_count(candidate).max(letter_count(written));
    (edits <= length / 3).then_some(candidate)
}

/// The tool that a model meant by an unknown name. `candidates` are names, each with whether the
/// tool is read-only.
///
/// A model calls whatever it is offered, so no suggestion is better than a wrong one. A tool that
/// changes something is named only for a plain typo: `functions.delete_custmer` gets
/// `delete_customer`, and `get_customer` does not.
pub(crate) fn suggest_tool<'a>(
    written: &str,
    candidates: impl IntoIterator<Item = (&'a str, bool)>,
) -> Option<&'a str> {
    best_tool(written, &mut candidates.into_iter())
}

fn best_tool<'a>(
    written: &str,
    candidates: &mut dyn Iterator<Item = (&'a str, bool)>,
) -> Option<&'a str> {
    let readings = undecorated(written);
    let mut best: Option<(usize, &str)> = None;
    let mut is_tied = false;
    for (name, is_read_only) in candidates {
        let slips = readings.iter().filter_map(|reading| {
            let edits = edits(reading, name);
            let is_near = is_read_only && edits <= letter_count(name) / 4;
            (is_near || is_typo(reading, name, edits)).then_some(edits)
        });
        let Some(edits) = slips.min() else {
            continue;
        };
        match best {
            Some((fewest, _)) if edits > fewest => {}
            Some((fewest, _)) if edits == fewest => is_tied = true,
            _ => {
                best = Some((edits, name));
                is_tied = false;
            }
        }
    }
    best.filter(|_| !is_tied).map(|(_, name)| name)
}

/// The name as written, and without what clients and chat templates put around it:
/// `functions.name`, `mcp__server__name`, `default_api:name`, `name<|channel|>commentary`.
fn undecorated(written: &str) -> Vec<&str> {
    let name = written.split(['<', '(']).next().unwrap_or_default().trim();
    let unqualified = name.rsplit(['.', ':', '/', '=']).next().unwrap_or(name);
    let without_server = unqualified.rsplit("__").next().unwrap_or(unqualified);
    let mut readings = vec![name, unqualified, without_server];
    readings.dedup();
    readings
}

/// Other letter case or separators, or one letter added, left out or swapped with the next. A
/// letter in place of another is a typo only inside a long word: `get` and `set` are both words.
fn is_typo(written: &str, name: &str, edits: usize) -> bool {
    if edits != 1 {
        return edits == 0;
    }
    let (written, meant) = (letters(written), letters(name));
    let pairs = written.chars().zip(meant.chars());
    let first_difference = pairs
        .clone()
        .take_while(|(left, right)| left == right)
        .count();
    let differences = pairs.filter(|(left, right)| left != right).count();
    let is_replaced = written.chars().count() == meant.chars().count() && differences == 1;
    let has_same_digits = written
        .matches(char::is_numeric)
        .eq(meant.matches(char::is_numeric));
    let is_in_long_word = first_difference > 0 && word_length_at(name, first_difference) > 5;
    has_same_digits && letter_count(name) > 3 && (!is_replaced || is_in_long_word)
}

/// The length of the word of `name` that has the letter at `index`, not counting separators.
fn word_length_at(name: &str, index: usize) -> usize {
    let mut end = 0;
    for word in name.split(['_', '-']) {
        let length = word.chars().count();
        end += length;
        if index < end {
            return length;
        }
    }
    0
}

fn closest<'a>(
    written: &str,
    candidates: &mut dyn Iterator<Item = &'a str>,
) -> Option<(usize, &'a str)> {
    candidates
        .map(|candidate| (edits(written, candidate), candidate))
        .min_by_key(|(edits, _)| *edits)
}

fn edits(left: &str, right: &str) -> usize {
    strsim::osa_distance(&letters(left), &letters(right))
}

fn letter_count(name: &str) -> usize {
    letters(name).chars().count()
}

fn letters(name: &str) -> String {
    name.chars()
        .take(MAX_COMPARED)
        .filter(|c| !matches!(c, '_' | '-' | ' '))
        .flat_map(char::to_lowercase)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::{likely_meant, suggest_tool};

    const TOOLS: [(&str, bool); 7] = [
        ("list_customers", true),
        ("delete_customer", false),
        ("close_page", false),
        ("set_owner", false),
        ("wipe_v2", false),
        ("read_row", true),
        ("read_raw", true),
    ];

    #[test]
    fn decorations_and_typos_are_seen_through() {
        for (written, meant) in [
            ("functions.list_customers", "list_customers"),
            ("mcp__desk_server__close_page", "close_page"),
            ("default_api:closePage", "close_page"),
            ("close_page<|channel|>commentary", "close_page"),
            ("functions.delete_custmer", "delete_customer"),
            ("delete_custemer", "delete_customer"),
            ("dleete_customer", "delete_customer"),
            ("list_costumer", "list_customers"),
        ] {
            assert_eq!(suggest_tool(written, TOOLS), Some(meant), "{written}");
        }
    }

    #[test]
    fn another_action_or_a_tie_gets_no_suggestion() {
        for written in [
            "get_customer",
            "undelete_customer",
            "functions.new_page",
            "clone_page",
            "get_owner",
            "wipe_v3",
            "read_rew",
            "",
        ] {
            assert_eq!(suggest_tool(written, TOOLS), None, "{written}");
        }
    }

    #[test]
    fn a_slip_is_up_to_a_third_of_the_letters() {
        assert_eq!(likely_meant("maxPage", ["max_pages"]), Some("max_pages"));
        assert_eq!(likely_meant("colour", ["format", "count"]), None);
    }
}
