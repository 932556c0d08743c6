//! Every JSON Schema keyword is enforced, or fails the catalog by name.

use std::cell::RefCell;

use fastrand::Rng;
use serde_json::{Value, json};
use toolspec::{Catalog, Registry, tools};

use crate::properties::compile;

thread_local! {
    static SCHEMA: RefCell<Value> = RefCell::default();
}

/// Any JSON, with the hand-written schema in [`SCHEMA`].
#[derive(serde::Deserialize)]
struct Given(Value);

impl schemars::JsonSchema for Given {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Given".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        SCHEMA.with_borrow(Value::clone).try_into().unwrap()
    }
}

suite::tools_for_tests! {
    async fn echo(/** Anything that fits. */ value: Given) -> String {
        value.0.to_string()
    }
}

fn registry_for(schema: &Value) -> Registry {
    SCHEMA.set(schema.clone());
    suite::registry(tools!(self))
}

const KEYS: [&str; 3] = ["a", "b", "ab"];

fn random_value(random: &mut Rng, depth: usize) -> Value {
    let scalars = json!([null, true, 0, 1, 2, 6, 1.0, 1.5, "", "a", "ab", "1"]);
    match random.u8(..if depth == 0 { 1 } else { 4 }) {
        0 | 1 => random.choice(scalars.as_array().unwrap()).unwrap().clone(),
        2 => (0..random.u8(..4))
            .map(|_| random_value(random, depth - 1))
            .collect(),
        _ => (0..random.u8(..4))
            .map(|_| {
                (
                    random.choice(KEYS).unwrap(),
                    random_value(random, depth - 1),
                )
            })
            .collect(),
    }
}

fn random_schema(random: &mut Rng, depth: usize) -> Value {
    if random.u8(..10) == 0 {
        return random.bool().into();
    }
    let mut schema = json!({});
    for _ in 0..random.u8(1..4) {
        let (keyword, value) = if depth > 0 && random.u8(..3) > 0 {
            random_applicator(random, depth - 1)
        } else {
            random_assertion(random)
        };
        schema[keyword] = value;
    }
    schema
}

fn random_assertion(random: &mut Rng) -> (&'static str, Value) {
    let types = [
        "null", "boolean", "integer", "number", "string", "array", "object",
    ];
    let counts = [
        "minimum",
        "maximum",
        "exclusiveMinimum",
        "exclusiveMaximum",
        "multipleOf",
        "minLength",
        "maxLength",
        "minItems",
        "maxItems",
        "minProperties",
        "maxProperties",
        "minContains",
        "maxContains",
    ];
    let few = random.usize(1..3);
    match random.u8(..10) {
        0 | 1 => ("type", json!(random.choose_multiple(types, few))),
        2 => ("const", random_value(random, 1)),
        3 => ("enum", json!([random_value(random, 1), "other"])),
        4 => ("required", json!(random.choose_multiple(KEYS, few))),
        5 => ("pattern", json!(random.choice(["^a", "b$"]))),
        6 => ("uniqueItems", json!(true)),
        7 => ("dependentRequired", json!({"a": ["b"]})),
        _ => (random.choice(counts).unwrap(), json!(few)),
    }
}

fn random_applicator(random: &mut Rng, depth: usize) -> (&'static str, Value) {
    let single = [
        "not",
        "if",
        "then",
        "else",
        "items",
        "contains",
        "propertyNames",
        "additionalProperties",
        "unevaluatedProperties",
    ];
    let (one, other) = (random_schema(random, depth), random_schema(random, depth));
    match random.u8(..8) {
        0..3 => (random.choice(single).unwrap(), one),
        3..6 => (
            random
                .choice(["allOf", "anyOf", "oneOf", "prefixItems"])
                .unwrap(),
            json!([one, other]),
        ),
        _ => {
            let keyword = random.choice([
                "properties",
                "properties",
                "patternProperties",
                "dependentSchemas",
            ]);
            (keyword.unwrap(), json!({"a": one, "b": other}))
        }
    }
}

/// Under `not`, a schema is read exactly as the specification has it. Elsewhere objects are closed,
/// so there only one direction holds.
#[test]
fn the_validator_agrees_with_the_oracle_on_generated_schemas() {
    let mut accepted = 0;
    for seed in 0..200 {
        let mut random = Rng::with_seed(seed);
        let schema = json!({ "allOf": [random_schema(&mut random, 2)] });
        let is_valid = compile(schema.clone(), boon::Draft::V2020_12);
        SCHEMA.set(schema.clone());
        let closed = match Registry::builder(tools!(self)).build() {
            Err(fault) if fault.to_string().contains("minimum is above") => continue,
            built => built.unwrap(),
        };
        let negated = registry_for(&json!({ "not": schema }));
        for _ in 0..25 {
            let value = random_value(&mut random, 2);
            let arguments = json!({ "value": value });
            let is_refused = zoo::call(&negated, "echo", &arguments).is_err();
            assert_eq!(is_refused, is_valid(&value), "{schema} on {value}");
            if let Ok(arrived) = zoo::call(&closed, "echo", &arguments) {
                accepted += 1;
                assert!(
                    is_valid(&arrived.parse().unwrap()),
                    "{schema} took {arrived}"
                );
            }
        }
    }
    assert!(accepted > 1000, "only {accepted} values were accepted");
}

#[test]
fn what_cannot_be_enforced_fails_the_catalog_by_name() {
    for (schema, words) in [
        (json!({"$dynamicRef": "#a"}), "`$dynamicRef`"),
        (
            json!({"allOf": [{}], "unevaluatedItems": false}),
            "`unevaluatedItems`",
        ),
        (json!({"$ref": "https://example.com/a"}), "`$ref`"),
        (json!({"anyOf": [{"$ref": "#"}]}), "leads back to itself"),
        (json!({"items": {"minimum": "5"}}), "`minimum` is \"5\""),
        (json!({"type": "float"}), "`type`"),
        (
            json!({"if": {}, "then": {"properties": {"a": {"writeOnly": true}}}}),
            "`writeOnly`",
        ),
        (json!({"not": {"pattern": "("}}), "the pattern `(`"),
    ] {
        SCHEMA.set(schema);
        let fault = Catalog::new(tools!(self)).unwrap_err().to_string();
        assert!(fault.contains(words), "{fault}");
    }
}

#[test]
fn a_refusal_traces_a_condition_to_its_keys() {
    let properties =
        json!({"card": {"type": "string"}, "cvc": {"type": "integer", "minimum": 100}});
    for (mut schema, value, right) in [
        (
            json!({"dependencies": {"card": ["cvc"]}}),
            json!({"card": "1"}),
            "Missing value.cvc. Expected an integer of at least 100. Example: value.cvc=100",
        ),
        (
            json!({"oneOf": [{"required": ["card"]}, {"required": ["cvc"]}]}),
            json!({"card": "1", "cvc": 100}),
            "Invalid value.cvc. Expected it to be left out beside the other keys. Example: omit value.cvc",
        ),
    ] {
        schema["properties"] = properties.clone();
        let refusal = zoo::call(&registry_for(&schema), "echo", &json!({ "value": value }));
        assert_eq!(refusal.unwrap_err().to_string(), right);
    }
}

#[test]
fn references_and_the_tuples_of_draft_7_are_followed() {
    let registry = registry_for(&json!({
        "$ref": "#/definitions/tree",
        "definitions": {"tree": {"items": [{"type": "integer"}], "additionalItems": {"$ref": "#/definitions/tree"}}},
    }));
    let takes = |value: Value| zoo::call(&registry, "echo", &json!({ "value": value })).is_ok();
    assert!(takes(json!([1, [2, [3]], [4]])));
    assert!(!takes(json!([1, [2, [true]]])));
}
