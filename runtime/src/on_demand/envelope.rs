//! `call_tool`'s own arguments: a tool's name, and the arguments for that tool.

use serde_json::Value;

use crate::arguments::unwrap_arguments;

/// Moves keys that stand beside `name` into `arguments`, where the tool itself judges them.
///
/// Models often leave that level out. Refused as unknown keys, they would be advised to omit them,
/// and the tool would then run without its `dry_run`. So where the call is going to be refused for
/// its `name` or its `arguments`, they are taken out, and the refusal says nothing of them.
pub(crate) fn gather_arguments(call: &mut Value) {
    let Value::Object(outer) = call else {
        return;
    };
    if !outer.contains_key("name") {
        let may_be_the_name = |key: &str| key.contains("tool") || key.contains("name");
        return outer.retain(|key, _| key == "arguments" || may_be_the_name(key));
    }
    let mut strays = std::mem::take(outer);
    outer.extend(strays.remove_entry("name"));
    let arguments = strays.remove("arguments").unwrap_or_default();
    let arguments = outer.entry("arguments").or_insert(arguments);
    unwrap_arguments(arguments);
    let Value::Object(inner) = arguments else {
        return;
    };
    // A key with one value on each level has two readings, so it stays to be refused.
    strays.retain(|key, value| inner.entry(key).or_insert_with(|| value.clone()) != value);
    outer.extend(strays);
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
            json!({"name": "t", "a": 1, "arguments": {"a": 1, "b": 2}}),
            json!({"name": "t", "a": 1, "arguments": r#"{"b": 2}"#}),
        ] {
            assert_eq!(gathered(call), whole);
        }
    }

    #[test]
    fn a_key_with_two_values_stays() {
        let call = json!({"name": "t", "a": 1, "arguments": {"a": 2}});
        assert_eq!(gathered(call.clone()), call);
    }

    #[test]
    fn a_call_that_is_refused_anyway_is_refused_for_that_alone() {
        assert_eq!(gathered(json!({"tool": "t", "a": 1})), json!({"tool": "t"}));
        let unreadable = json!({"name": "t", "a": 1, "arguments": []});
        assert_eq!(gathered(unreadable), json!({"name": "t", "arguments": []}));
    }
}
