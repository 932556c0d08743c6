//! Mends a `tools/call` that rmcp would refuse before any handler sees it.

use serde_json::Value;

use crate::arguments::unwrap_arguments;

const NOT_AN_OBJECT: &str = "The tool did not run: `arguments` must be one whole JSON \
                                        object, with keys and text in double quotes.";

/// Turns `arguments` that are null, blank or inside a string into an object. Returns whether
/// `message` has changed.
pub(crate) fn mend_arguments(message: &mut Value) -> bool {
    if !has_unusable_arguments(message) {
        return false;
    }
    let arguments = &mut message["params"]["arguments"];
    if arguments
        .as_str()
        .is_some_and(|text| text.trim().is_empty())
    {
        *arguments = Value::Null;
    }
    unwrap_arguments(arguments);
    arguments.is_object()
}

/// Whether `message` is a `tools/call` whose `arguments` are there, and are no object.
fn has_unusable_arguments(message: &Value) -> bool {
    let arguments = message["params"].get("arguments");
    message["method"] == "tools/call" && arguments.is_some_and(|arguments| !arguments.is_object())
}

/// Why `message` has to be refused before rmcp sees it, if it has. rmcp's own error would repeat the
/// value at fault, secrets and all.
pub(crate) fn fault_in_params(message: &Value) -> Option<&'static str> {
    if has_unusable_arguments(message) {
        return Some(NOT_AN_OBJECT);
    }
    let params = &message["params"];
    let objects = [params, &params["arguments"], &params["inputResponses"]];
    let has_a_scalar = objects
        .iter()
        .any(|value| value.is_string() || value.is_number());
    has_a_scalar
        .then_some("`params`, its `arguments` and its `inputResponses` must be JSON objects.")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn arguments_become_an_object_where_there_is_one_reading() {
        for (sent, right) in [
            (json!(null), json!({})),
            (json!(""), json!({})),
            (json!(" \n"), json!({})),
            (json!(r#"{"a": 1}"#), json!({"a": 1})),
            (json!(r#"{"a": 1"#), json!(r#"{"a": 1"#)),
            (json!([1]), json!([1])),
        ] {
            let mut message = json!({"method": "tools/call", "params": {"arguments": sent}});
            assert_eq!(mend_arguments(&mut message), right.is_object());
            assert_eq!(has_unusable_arguments(&message), !right.is_object());
            assert_eq!(message["params"]["arguments"], right);
        }
    }
}
