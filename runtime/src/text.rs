//! Small text helpers that several modules share.

use std::borrow::Cow;
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

/// At most `limit` characters of `text`, and `...` if there were more.
pub(crate) fn cut(text: &str, limit: usize) -> Cow<'_, str> {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}...", &text[..end]).into(),
        None => text.into(),
    }
}

pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Escapes what a terminal would obey or reorder. Line breaks and tabs stay.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    let is_active = |c: char| {
        c.is_control() && !matches!(c, '\n' | '\t')
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(is_active) {
        return text.into();
    }
    text.chars()
        .map(|c| {
            if is_active(c) {
                format!("\\u{:04x}", u32::from(c))
            } else {
                c.into()
            }
        })
        .collect()
}

/// The candidate that needs the fewest edits, whatever the letter case and separators.
pub(crate) fn nearest<'a>(
    written: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    ranked(written, candidates).map(|(_, candidate)| candidate)
}

/// [`nearest`], if it is near enough to be a slip: up to a third of the letters differ.
pub(crate) fn likely_meant<'a>(
    written: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let (edits, candidate) = ranked(written, candidates)?;
    (edits <= letters(candidate).len().max(letters(written).len()) / 3).then_some(candidate)
}

fn ranked<'a>(
    written: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<(usize, &'a str)> {
    let written: String = letters(written).into_iter().collect();
    let edits = |candidate| strsim::osa_distance(&written, &String::from_iter(letters(candidate)));
    candidates
        .into_iter()
        .map(|candidate| (edits(candidate), candidate))
        .min_by_key(|(edits, _)| *edits)
}

/// Bounded, since the edit distance is quadratic.
fn letters(name: &str) -> Vec<char> {
    name.chars()
        .take(96)
        .filter(|c| !matches!(c, '_' | '-' | ' '))
        .flat_map(char::to_lowercase)
        .collect()
}

/// Sixteen hex digits that differ between calls, processes and replicas.
pub(crate) fn unique_id() -> String {
    static KEYS: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    static COUNT: AtomicU64 = AtomicU64::new(0);
    format!(
        "{:016x}",
        KEYS.hash_one(COUNT.fetch_add(1, Ordering::Relaxed))
    )
}
