//! A call's outcome as the JSON that the platform takes.

use serde_json::{Value, json};

use crate::call::{Output, TRUNCATION_NOTE, ToolError, json_size, shorten};

/// Past this, the platform cuts an answer anywhere, and leaves broken JSON.
const MAX_ANSWER_BYTES: usize = 32_000;

/// | Outcome | Answer |
/// |---|---|
/// | a result | the result itself, such as `{"total": 3}` or `"Done."` |
/// | text beside structure | `{"text": "Found 3.", "data": {"total": 3}}` |
/// | an error | `{"error": "Unknown tool \"x\"."}` |
/// | any, too large | `{"truncated": true, "note": "..", "result": ..}`, or `"error": ..` |
pub(super) fn answer(outcome: Result<Output, ToolError>) -> Value {
    match outcome {
        Ok(output) => result_answer(output),
        Err(error) => wrapped("error", error.to_string().into()),
    }
}

fn result_answer(output: Output) -> Value {
    let text = output.text();
    let result = match output.structured {
        None => text.into(),
        Some(data) if serde_json::from_str::<Value>(&text).is_ok_and(|same| same == data) => data,
        Some(data) => json!({ "text": text, "data": data }),
    };
    // Unwrapped, a result with this key would tell the platform to wait for another.
    let mimics_a_slow_call = result.get("jlt_async").is_some();
    if mimics_a_slow_call || json_size(&result) > MAX_ANSWER_BYTES {
        return wrapped("result", result);
    }
    result
}

/// `{key: value}`, truncated if that is too large.
fn wrapped(key: &str, value: Value) -> Value {
    let mut whole = json!({});
    whole[key] = value;
    if json_size(&whole) <= MAX_ANSWER_BYTES {
        return whole;
    }
    let mut truncated = json!({ "truncated": true, "note": TRUNCATION_NOTE, key: null });
    let room = MAX_ANSWER_BYTES - json_size(&truncated);
    truncated[key] = shorten(whole[key].take(), room).unwrap_or_default();
    truncated
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::call::{IntoOutput, Json};

    #[test]
    fn text_is_sent_beside_structure_unless_it_only_repeats_it() {
        assert_eq!(answer(Json([3]).into_output()), json!([3]));
        let both = ("Found 3.".to_owned(), Json([3])).into_output();
        assert_eq!(answer(both), json!({ "text": "Found 3.", "data": [3] }));
    }

    #[test]
    fn an_error_is_cut_only_once_its_wrapping_does_not_fit() {
        let room = MAX_ANSWER_BYTES - r#"{"error":""}"#.len();
        let fitting = "x".repeat(room);
        let whole = answer(Err(ToolError::new(&fitting)));
        assert_eq!(whole, json!({ "error": fitting }));

        let cut = answer(Err(ToolError::new("x".repeat(room + 1))));
        assert_eq!(cut["truncated"], true);
        assert!(json_size(&cut) <= MAX_ANSWER_BYTES);
    }
}
