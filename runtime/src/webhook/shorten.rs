//! Fits a result into the platform's limit. The platform would cut it anywhere, and leave broken JSON.

use serde_json::{Value, json};

use crate::call::{Output, ToolError};
use crate::text::JsonObject;

const MAX_RESULT_BYTES: usize = 32_000;
/// A member that would get less room than this is left out, not shortened to nothing.
const MIN_USEFUL_BYTES: usize = 64;

pub(super) fn answer(outcome: Result<Output, ToolError>) -> Value {
    let (key, value) = match outcome {
        Ok(Output {
            structured: Some(value),
            ..
        }) => ("result", value),
        Ok(output) => ("result", output.text().into()),
        Err(error) => ("error", error.to_string().into()),
    };
    // Bare, a result with this key would tell the platform to wait for another.
    let is_bare = key == "result" && value.get("jlt_async").is_none();
    if size(&value)
        + if is_bare {
            0
        } else {
            size(&json!({ key: 0 })) - 1
        }
        <= MAX_RESULT_BYTES
    {
        return if is_bare {
            value
        } else {
            JsonObject::from_iter([(key.into(), value)]).into()
        };
    }
    let note = "This is only the first part: the whole was too large. Ask for less, with a narrower filter or a smaller page.";
    let mut answer = json!({ "truncated": true, "note": note, key: null });
    answer[key] = shorten(value, MAX_RESULT_BYTES - size(&answer)).unwrap_or_default();
    answer
}

/// Bytes of compact JSON.
pub(super) fn size(value: &impl serde::Serialize) -> usize {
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
fn shorten(value: Value, room: usize) -> Option<Value> {
    if size(&value) <= room {
        return Some(value);
    }
    let mut inside = room.checked_sub(2)?;
    let mut fits = |bytes: usize| {
        inside
            .checked_sub(bytes)
            .map(|left| inside = left)
            .is_some()
    };
    match value {
        Value::String(text) => Some(
            text.chars()
                .take_while(|c| fits(size(c) - 2))
                .collect::<String>()
                .into(),
        ),
        Value::Array(mut items) => {
            let whole = items.iter().take_while(|item| fits(size(item) + 1)).count();
            items.truncate(whole.max(1));
            Some(if whole > 0 {
                items.into()
            } else {
                items
                    .pop()
                    .and_then(|first| shorten(first, room - 2))
                    .into_iter()
                    .collect()
            })
        }
        Value::Object(entries) => Some(shorten_entries(entries, inside).into()),
        _ => None,
    }
}

/// Small members, such as a total or a cursor, stay whole. The large ones share what is left.
fn shorten_entries(entries: JsonObject, mut room: usize) -> JsonObject {
    let mut entries: Vec<_> = entries
        .into_iter()
        .map(|(key, value)| (size(&value), key, value))
        .collect();
    entries.sort_by_key(|(bytes, ..)| *bytes);
    let count = entries.len();
    let mut kept = JsonObject::new();
    for (index, (bytes, key, value)) in entries.into_iter().enumerate() {
        let Some(free) = room.checked_sub(size(&key) + 2) else {
            break;
        };
        let share = (free / (count - index)).max(free.min(16 * MIN_USEFUL_BYTES));
        if let Some(value) =
            shorten(value, share).filter(|_| bytes <= share || share >= MIN_USEFUL_BYTES)
        {
            room = free - size(&value);
            kept.insert(key, value);
        }
    }
    kept
}
