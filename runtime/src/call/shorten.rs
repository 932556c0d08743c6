//! Cuts a JSON value to a size, between items and characters, so that it is still JSON.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use serde_json::Value;

use crate::text::JsonObject;

/// What a model is told about a result that was cut.
pub(crate) const TRUNCATION_NOTE: &str = "This is only the first part: the whole was too large. \
                                          Ask for less, with a narrower filter or a smaller page.";

/// A member that would get less room than this is left out, not shortened to nothing.
const MIN_USEFUL_BYTES: usize = 64;

/// Bytes of compact JSON.
pub(crate) fn json_size(value: &impl serde::Serialize) -> usize {
    struct Counter(usize);

    impl std::io::Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0 += bytes.len();
            Ok(bytes.len())
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }

    let mut counter = Counter(0);
    serde_json::to_writer(&mut counter, value).map_or(usize::MAX, |()| counter.0)
}

/// As much of `value` as fits `room`. A number is whole or absent.
pub(crate) fn shorten(value: Value, room: usize) -> Option<Value> {
    if json_size(&value) <= room {
        return Some(value);
    }
    // Quotes, brackets or braces.
    let inside = room.checked_sub(2)?;
    match value {
        Value::String(text) => Some(shorten_text(&text, inside).into()),
        Value::Array(items) => Some(shorten_items(items, inside).into()),
        Value::Object(entries) => Some(shorten_entries(entries, inside).into()),
        _ => None,
    }
}

fn shorten_text(text: &str, mut room: usize) -> &str {
    for (start, c) in text.char_indices() {
        match room.checked_sub(json_size(&c) - 2) {
            Some(left) => room = left,
            None => return &text[..start],
        }
    }
    text
}

/// The first items, whole. Only if not even one fits is that one shortened.
fn shorten_items(items: Vec<Value>, mut room: usize) -> Vec<Value> {
    let mut kept = Vec::new();
    for item in items {
        let Some(left) = room.checked_sub(json_size(&item) + 1) else {
            if kept.is_empty() {
                kept.extend(shorten(item, room));
            }
            break;
        };
        room = left;
        kept.push(item);
    }
    kept
}

/// Small members, such as a total or a cursor, stay whole. The large ones share what is left.
fn shorten_entries(mut entries: JsonObject, mut room: usize) -> JsonObject {
    let sized = |(key, value): (&String, &Value)| Reverse((json_size(value), key.clone()));
    let mut smallest_first: BinaryHeap<_> = entries.iter().map(sized).collect();
    let mut kept = JsonObject::new();
    while let Some(Reverse((bytes, key))) = smallest_first.pop() {
        // A colon and a comma.
        let Some(free) = room.checked_sub(json_size(&key) + 2) else {
            break;
        };
        let even_share = free / (smallest_first.len() + 1);
        let share = even_share.max(free.min(16 * MIN_USEFUL_BYTES));
        if bytes > share && share < MIN_USEFUL_BYTES {
            continue;
        }
        if let Some(value) = shorten(entries[&key].take(), share) {
            room = free - json_size(&value);
            kept.insert(key, value);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn small_members_stay_whole_beside_a_long_list() {
        let page = json!({"rows": vec!["row"; 1000], "next": "cursor", "total": 1000});
        let right = json!({"rows": vec!["row"; 20], "next": "cursor", "total": 1000});
        assert_eq!(shorten(page, 163), Some(right));
    }

    #[test]
    fn a_shortened_value_fits_any_room() {
        let value = json!({"a": ["行\"\n".repeat(40), {"b": vec![1.5; 40]}], "c": "x".repeat(300)});
        for room in 2..json_size(&value) + 2 {
            let shortened = shorten(value.clone(), room).unwrap();
            assert!(json_size(&shortened) <= room, "{room}: {shortened}");
        }
    }
}
