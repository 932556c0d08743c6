//! Cutting and escaping text, suggestions, and search terms.

mod json;
mod suggest;
pub(crate) mod terms;

use std::borrow::Cow;
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

pub use self::json::JsonObject;
pub(crate) use self::json::{MAX_ECHO, echo, object_of, to_json};
pub(crate) use self::suggest::{likely_meant, nearest, suggest_tool};

/// The most values or keys that one sentence lists.
const MAX_LISTED: usize = 40;

/// At most `limit` characters of `text`, and `...` if there were more.
pub(crate) fn cut(text: &str, limit: usize) -> Cow<'_, str> {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}...", &text[..end]).into(),
        None => text.into(),
    }
}

/// A tool's name as a caller wrote it, for an error or the log. A model may write a whole call
/// there, as in `login(password="..")`, so the name ends where arguments could begin.
pub(crate) fn tool_name(written: &str) -> Cow<'_, str> {
    match written.split_once(['(', '{', '[', '<', '=', '"', '\n']) {
        Some((name, _)) => format!("{}...", cut(name, MAX_ECHO)).into(),
        None => cut(written, MAX_ECHO),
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

/// The items with commas between them, and a count in place of those past [`MAX_LISTED`].
pub(crate) fn listed(mut items: impl Iterator<Item = String>) -> String {
    let shown = items
        .by_ref()
        .take(MAX_LISTED)
        .collect::<Vec<_>>()
        .join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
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
