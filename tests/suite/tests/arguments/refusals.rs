//! What is repaired, and the exact words of what is refused.

use serde_json::{Value, json};

/// Each case is a zoo tool, its `value` as JSON, and what arrives or the refusal.
pub(super) fn assert_cases(cases: &[(&str, &str, &str)]) {
    let registry = zoo::registry();
    let outcome = |name, value| {
        zoo::call(
            &registry,
            name,
            &json!({"value": serde_json::from_str::<Value>(value).unwrap()}),
        )
        .unwrap_or_else(|error| error.to_string())
    };
    let wrong: Vec<_> = cases
        .iter()
        .filter(|(name, value, right)| outcome(name, value) != *right)
        .map(|(name, value, _)| format!("{name} {value}: {}", outcome(name, value)))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn what_has_one_meaning_is_repaired() {
    assert_cases(&[
        ("byte", r#"" -7 ""#, "-7"),
        ("byte", "7.0", "7"),
        ("byte", r#""1e2""#, "100"),
        (
            "unsigned",
            r#""18446744073709551615""#,
            "18446744073709551615",
        ),
        (
            "wide",
            r#""340282366920938463463374607431768211455""#,
            "340282366920938463463374607431768211455",
        ),
        ("float", r#""0.25""#, "0.25"),
        ("flag", r#""False""#, "false"),
        ("text", "42", r#""42""#),
        ("colour", r#""RED""#, r#""red""#),
        ("colour", r#"" red ""#, r#""red""#),
        ("limit", r#""7""#, "7"),
        ("limit", r#""Blue""#, r#""blue""#),
        (
            "strict",
            r#"{"count": null, "any key": "true"}"#,
            r#"{"count":0,"any key":true}"#,
        ),
        (
            "holes",
            r#"" [\"{\\\"x\\\": \\\"1\\\"}\"] ""#,
            r#"[{"x":1,"y":null}]"#,
        ),
        (
            "internal",
            r#"{"kind": "struct", "count": "3", "x": null}"#,
            r#"{"kind":"Struct","count":3,"note":null}"#,
        ),
        ("untagged", "7.0", "7"),
        (
            "map",
            r#""{'a': [1, '2'], \"b's\": []}""#,
            r#"{"a":[1,2],"b's":[]}"#,
        ),
        (
            "holes",
            r#""[None, {'x': 1}]""#,
            r#"[null,{"x":1,"y":null}]"#,
        ),
    ]);
}

#[test]
fn what_the_tool_takes_as_sent_is_not_touched() {
    assert_cases(&[
        ("untagged", r#""7""#, r#""7""#),
        ("untagged", r#""[1]""#, r#""[1]""#),
        ("anything", r#""{}""#, r#""{}""#),
        ("text", r#""""#, r#""""#),
        ("twins", r#""MB""#, r#""MB""#),
    ]);
}

#[test]
fn what_is_ambiguous_or_lossy_is_refused() {
    let registry = zoo::registry();
    let cases = json!([
        ["twins", "Mb"], ["lists", [1, "2"]], ["untagged", 300], ["unsigned", 9007199254740993.0], ["unsigned", "7.00000000000000001"], ["unsigned", "1e-999"],
        ["unsigned", "007"], ["unsigned", "1,000"], ["wide", 1e30], ["float", "9007199254740993"], ["float", "NaN"], ["text", 1.5], ["text", true],
        ["text", 9_007_199_254_740_992_u64], ["unsigned", 4_503_599_627_370_497.5], ["wide_keys", {"1": true, "01": true}], ["flag", 1], ["optional", ""], ["optional", "null"], ["set", 1], ["set", [1, "1"]], ["integer_keys", {"01": true}], ["empty", {"x": 1}],
        ["exacting", {"huge": 9_007_199_254_740_993_u64, "step": 0.3, "ahead": "Passw0rd"}],
    ]);
    for case in cases.as_array().unwrap() {
        assert!(
            zoo::call(
                &registry,
                case[0].as_str().unwrap(),
                &json!({"value": case[1]})
            )
            .is_err(),
            "{case}"
        );
    }
}

#[test]
fn a_refusal_has_the_field_the_expectation_and_an_example() {
    assert_cases(&[
        (
            "byte",
            "300",
            "Invalid value 300. Expected an integer from -128 to 127. Example: value=127",
        ),
        (
            "unsigned",
            r#""many""#,
            r#"Invalid value "many". Expected an integer of at least 0. Example: value=1"#,
        ),
        (
            "not_zero",
            "0",
            "Invalid value 0. Expected an integer from -128 to 127, other than 0. Example: value=1",
        ),
        (
            "character",
            r#""ab""#,
            r#"Invalid value "ab". Expected a string of exactly 1 character. Example: value="a""#,
        ),
        (
            "colour",
            r#""gren""#,
            r#"Invalid value "gren". Expected one of: green, blue, red. Example: value="green""#,
        ),
        (
            "array",
            "[1]",
            "Invalid value [1]. Expected a list of exactly 3 items, each item being an integer from 0 to 255. Example: value=[1,1,1]",
        ),
        (
            "strict",
            "{}",
            r#"Missing value["any key"]. Expected true or false. Example: value["any key"]=true"#,
        ),
        (
            "strict",
            r#"{"anyKey": "false"}"#,
            r#"Unknown argument value.anyKey. Did you mean value["any key"]? Example: value["any key"]=false"#,
        ),
        (
            "point",
            r#"{"x": 1, "depth": 2}"#,
            "Unknown argument value.depth. Expected only: x, y. Example: omit value.depth",
        ),
        (
            "integer_keys",
            r#"{"a": true}"#,
            "Unknown argument value.a. Expected a key that is an integer. Example: omit value.a",
        ),
        (
            "filter",
            r#"{"op": "Xor", "field": "a"}"#,
            r#"Invalid value.op "Xor". Expected one of: Is, Not, And, Or. Example: value.op="Is""#,
        ),
        (
            "even",
            "[2, 3]",
            "Invalid value[1] 3 (it must be even). Expected an integer from 0 to 255. Example: value[1]=2",
        ),
        (
            "route",
            r#"{"via": "Direct", "label": "a", "address": "home"}"#,
            r#"Invalid value.address "home" (invalid IPv4 socket address syntax). Expected a string. Example: value.address="192.0.2.1:8080""#,
        ),
    ]);
}

#[test]
fn hostile_sizes_get_a_short_answer() {
    let nest = |levels, leaf: Value, wrap: fn(Value) -> Value| {
        (0..levels).fold(leaf, |inner, _| wrap(inner))
    };
    let registry = zoo::registry();
    let cases = [
        (
            "point",
            (0..10_000)
                .map(|key| (format!("key{key}"), json!(1)))
                .collect(),
            "More faults follow",
        ),
        ("byte", json!("9".repeat(10 << 20)), "999..."),
        ("point", json!({"k".repeat(1 << 20): 1}), "kkk..."),
        ("holes", json!(vec![true; 100_000]), "value[9]"),
        (
            "filter",
            nest(60, json!(0), |inner| json!({"op": "Or", "all": [inner]})),
            "all[0] 0",
        ),
        (
            "filter",
            nest(200, json!(0), |inner| json!({"op": "Not", "of": inner})),
            "at most 128 levels",
        ),
        (
            "overlap",
            nest(
                60,
                json!(true),
                |inner| json!({"inner": inner, "right": true}),
            ),
            "too many ways",
        ),
        (
            "overlap",
            nest(60, json!(0), |inner| json!({"inner": inner})),
            "too many ways",
        ),
        ("holes", json!("[".repeat(100_000)), "Expected a list"),
        (
            "tree",
            nest(12, json!(0), |inner| {
                json!(json!({"name": "a", "next": inner}).to_string())
            }),
            "next.next 0",
        ),
    ];
    for (name, value, words) in cases {
        let refusal = zoo::call(&registry, name, &json!({ "value": value }))
            .unwrap_err()
            .to_string();
        assert!(
            refusal.len() < 2500 && refusal.contains(words),
            "{name}: {refusal:.3000}"
        );
    }
    let deep = nest(
        60,
        json!({"op": "Is", "field": "a"}),
        |inner| json!({"op": "Or", "all": [inner]}),
    );
    assert!(zoo::call(&registry, "filter", &json!({ "value": deep })).is_ok());
}
