//! `call_tool`'s own arguments: a tool's name, and the arguments for that tool.

use serde_json::Value;

use crate::arguments::unwrap_arguments;
use crate::text::JsonObject;

/// Moves keys that stand beside `name` into `arguments`, where the tool itself judges them.
///
/// Models often leave that level out. Refused as unknown keys, they would be advised to omit them,
/// and the tool would then run without its `dry_run`.
pub(crate) fn gather_arguments(call: &mut Value) {
    let Some(outer) = call
        .as_object_mut()
        .filter(|outer| outer.contains_key("name"))
    else {
        return;
    };
    let is_stray = |key: &String| key != "name" && key != "arguments";
    if !outer.keys().any(is_stray) {
        return;
    }
    if let Some(inner) = outer.get_mut("arguments") {
        unwrap_arguments(inner);
    }
    let mut inner = match outer.remove("arguments") {
        None => JsonObject::new(),
        Some(Value::Object(inner)) => inner,
        Some(unreadable) => {
            outer.insert("arguments".into(), unreadable);
            return;
        }
    };
    for (key, value) in std::mem::take(outer) {
        // A key that stands on both levels has two readings, so it stays to be refused.
        if is_stray(&key) && !inner.contains_key(&key) {
            inner.insert(key, value);
        } else {
            outer.insert(key, value);
        }
    }
    outer.insert("arguments".into(), inner.into());
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn gathered(mut call: Value) -> Value {
        gather_arguments(&mut call);
        call
    }

    #[test]
    fn keys_beside_the_name_join_the_arguments() {
        let whole = json!({"name": "t", "arguments": {"a": 1, "b": 2}});
        for call in [
            json!({"name": "t", "a": 1, "b": 2}),
            json!({"name": "t", "a": 1, "arguments": {"b": 2}}),
            json!({"name": "t", "a": 1, "arguments": r#"{"b": 2}"#}),
        ] {
            assert_eq!(gathered(call), whole);
        }
    }

    #[test]
    fn what_has_no_single_reading_stays() {
        for call in [
            json!({"tool": "t", "a": 1}),
            json!({"name": "t", "a": 1, "arguments": {"a": 2}}),
            json!({"name": "t", "a": 1, "arguments": "{broken"}),
        ] {
            assert_eq!(gathered(call.clone()), call);
        }
    }
}
