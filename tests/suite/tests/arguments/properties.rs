//! Seeded properties over the zoo of types.

use arbitrary::Unstructured;
use serde_json::{Value, json};
use toolspec::Registry;
use zoo::{ANIMALS, Animal, as_sent, call, check_call, spoil};

const SEEDS: u64 = 150;

/// Gives `test` each animal's serialized value, and randomness to go on with.
fn for_each_sample(mut test: impl FnMut(&Registry, &Animal, &str, &mut Unstructured)) {
    let registry = zoo::registry();
    for (animal, seed) in ANIMALS
        .iter()
        .flat_map(|animal| (0..SEEDS).map(move |seed| (animal, seed)))
    {
        let mut bytes = [0; 256];
        fastrand::Rng::with_seed(seed).fill(&mut bytes);
        let (for_value, rest) = bytes.split_at(seed as usize % 96);
        test(
            &registry,
            animal,
            &(animal.sample)(&mut Unstructured::new(for_value)).unwrap(),
            &mut Unstructured::new(rest),
        );
    }
}

fn spoilt(json: &str, u: &mut Unstructured) -> Value {
    let mut value = as_sent(json);
    for _ in 0..u.int_in_range(1..=3).unwrap() {
        spoil(u, &mut value).unwrap();
    }
    value
}

fn compile(schema: Value, draft: boon::Draft) -> impl Fn(&Value) -> bool {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.set_default_draft(draft);
    compiler.enable_format_assertions();
    compiler.add_resource("urn:test", schema).unwrap();
    let index = compiler.compile("urn:test", &mut schemas).unwrap();
    move |value| schemas.validate(value, index).is_ok()
}

#[test]
fn a_serialized_value_arrives_unchanged_also_when_another_argument_is_repaired() {
    for_each_sample(|registry, animal, json, _| {
        for extra in [json!(1), json!("1")] {
            let arrived = call(
                registry,
                animal.name,
                &json!({"value": as_sent(json), "_extra": extra}),
            );
            assert_eq!(
                arrived.map_err(|error| error.to_string()).as_deref(),
                Ok(json),
                "{}",
                animal.name
            );
        }
    });
}

#[test]
fn a_refusal_mends_the_call_and_a_repair_is_final() {
    for_each_sample(|registry, animal, json, u| {
        check_call(registry, animal.name, &json!({"value": spoilt(json, u)}))
    });
    let registry = zoo::registry();
    ANIMALS
        .iter()
        .for_each(|animal| check_call(&registry, animal.name, &json!({})));
}

#[test]
fn the_validator_and_the_path_through_repair_agree() {
    for_each_sample(|registry, animal, json, u| {
        let value = spoilt(json, u);
        let [direct, repaired] = [json!(1), json!("1")].map(|extra| {
            call(
                registry,
                animal.name,
                &json!({"value": value, "_extra": extra}),
            )
            .ok()
        });
        assert_eq!(direct, repaired, "{}: {value}", animal.name);
    });
}

#[test]
fn what_the_published_schema_allows_is_accepted() {
    let registry = zoo::registry();
    // The test's validator has no lookahead.
    let exact = ANIMALS
        .iter()
        .filter(|animal| !animal.is_loosened && animal.name != "exacting");
    let schema = |name| json!(**registry.catalog().get(name).unwrap().input_schema());
    let published: std::collections::HashMap<_, _> = exact
        .map(|animal| {
            (
                animal.name,
                compile(schema(animal.name), boon::Draft::V2020_12),
            )
        })
        .collect();
    let mut allowed = 0;
    for_each_sample(|registry, animal, json, u| {
        let arguments = json!({"value": spoilt(json, u)});
        // The ranges of wide integer types are not published.
        let is_huge = ["e+30", "18446744073709551615"]
            .iter()
            .any(|huge| arguments.to_string().contains(huge));
        if !is_huge
            && published
                .get(animal.name)
                .is_some_and(|allows| allows(&arguments))
        {
            allowed += 1;
            assert!(
                call(registry, animal.name, &arguments).is_ok(),
                "{}: {arguments}",
                animal.name
            );
        }
    });
    assert!(allowed > 300, "only {allowed} cases were tried");
}

#[test]
fn every_published_schema_is_portable() {
    fn assert_portable(schema: &Value) {
        let keywords = schema.as_object().unwrap();
        let banned = [
            "$schema",
            "title",
            "$ref",
            "$defs",
            "oneOf",
            "allOf",
            "const",
            "not",
            "prefixItems",
            "patternProperties",
        ];
        assert!(
            banned.iter().all(|key| !keywords.contains_key(*key)),
            "{schema}"
        );
        assert!(
            !schema["type"].is_array() && schema["type"] != "null",
            "{schema}"
        );
        assert!(
            schema["type"] != "array" || keywords.contains_key("items"),
            "{schema}"
        );
        assert!(
            schema["type"] == "string" || !keywords.contains_key("format"),
            "{schema}"
        );
        let members = schema["properties"]
            .as_object()
            .into_iter()
            .flat_map(|properties| properties.values());
        let rest = keywords
            .get("additionalProperties")
            .filter(|rest| **rest != false);
        members
            .chain(schema["anyOf"].as_array().into_iter().flatten())
            .chain(keywords.get("items"))
            .chain(rest)
            .for_each(assert_portable);
    }
    let registry = zoo::registry();
    for tool in registry.catalog().tools() {
        let schema = json!(**tool.input_schema());
        assert_portable(&schema);
        if !["exacting", "unit"].contains(&tool.name()) {
            for draft in [boon::Draft::V7, boon::Draft::V2020_12] {
                assert!(
                    compile(schema.clone(), draft)(&tool.example_arguments()),
                    "{}: {}",
                    tool.name(),
                    tool.example_arguments()
                );
            }
        }
    }
}
