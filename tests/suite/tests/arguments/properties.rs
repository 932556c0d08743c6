//! Seeded properties over the zoo of types.

use arbitrary::Unstructured;
use serde_json::{Value, json};
use toolspec::Registry;
use zoo::{ANIMALS, Animal, Temper, as_sent, call, check_call, spoil};

const SEEDS: u64 = 150;

/// Gives `test` each animal's serialized value, and randomness to go on with.
pub(super) fn for_each_sample(mut test: impl FnMut(&Registry, &Animal, &str, &mut Unstructured)) {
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

pub(super) fn compile(schema: Value, draft: boon::Draft) -> impl Fn(&Value) -> bool {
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
        if animal.temper == Temper::Treacherous {
            return;
        }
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
    for animal in ANIMALS {
        check_call(&registry, animal.name, &json!({}));
    }
}

/// Whether all of `sent` is in `arrived`, which may have defaults and nulls besides.
fn is_kept(sent: &Value, arrived: &Value) -> bool {
    match (sent, arrived) {
        (Value::Object(sent), Value::Object(_)) => sent
            .iter()
            .all(|(key, value)| is_kept(value, &arrived[key])),
        (Value::Array(sent), Value::Array(arrived)) => {
            // A set has an order of its own.
            let has = |item| arrived.iter().any(|other| is_kept(item, other));
            sent.len() == arrived.len() && sent.iter().all(has)
        }
        _ if arrived.is_f64() => {
            sent.as_f64().map(|it| it as f32) == arrived.as_f64().map(|it| it as f32)
        }
        _ => sent == arrived,
    }
}

fn repaired(registry: &Registry, name: &str, arguments: &Value) -> Option<Value> {
    let tool = registry.catalog().get(name).unwrap();
    registry.resolve(tool, arguments.clone()).ok()
}

#[test]
fn whatever_is_accepted_serializes_back_to_what_was_sent_after_repair() {
    let mut accepted = 0;
    for_each_sample(|registry, animal, json, u| {
        for value in [as_sent(json), spoilt(json, u)] {
            let arguments = json!({ "value": value });
            let Ok(arrived) = call(registry, animal.name, &arguments) else {
                continue;
            };
            accepted += 1;
            let sent = &repaired(registry, animal.name, &arguments).unwrap()["value"];
            // These types write a value in their own spelling.
            let is_respelt = animal.name == "formats";
            assert!(
                is_respelt || is_kept(sent, &as_sent(&arrived)),
                "{}: {sent} as {arrived}",
                animal.name
            );
        }
    });
    assert!(accepted > 8000, "only {accepted} cases were tried");
}

#[test]
fn a_union_at_the_root_keeps_what_was_sent_or_is_mended() {
    let registry = zoo::registry();
    for seed in 0..10 * SEEDS {
        let mut bytes = [0; 64];
        fastrand::Rng::with_seed(seed).fill(&mut bytes);
        let (for_value, for_damage) = bytes.split_at(12);
        let mut arguments = zoo::root_union_sample(&mut Unstructured::new(for_value)).unwrap();
        let original = arguments.clone();
        assert!(
            call(&registry, "root_union", &original).is_ok(),
            "{original}"
        );
        spoil(&mut Unstructured::new(for_damage), &mut arguments).unwrap();
        if !arguments.is_object() {
            continue;
        }
        if let Err(refusal) = call(&registry, "root_union", &arguments) {
            zoo::mend(&mut arguments, &refusal.to_string());
        }
        let arrived = call(&registry, "root_union", &arguments).unwrap();
        let sent = repaired(&registry, "root_union", &arguments).unwrap();
        assert!(is_kept(&sent, &as_sent(&arrived)), "{sent} as {arrived}");
    }
}

#[test]
fn what_reaches_a_tool_is_valid_for_the_raw_schema() {
    // The oracle has no lookahead, reads URLs more strictly than browsers, and knows no integers
    // that travel as strings.
    let beyond_the_oracle = ["exacting", "formats", "wide", "wide_signed"];
    let oracles: Vec<_> = ANIMALS
        .iter()
        .map(|animal| {
            let is_known = !beyond_the_oracle.contains(&animal.name);
            is_known.then(|| compile((animal.raw_schema)().into(), boon::Draft::V2020_12))
        })
        .collect();
    for_each_sample(|registry, animal, json, u| {
        let index = ANIMALS
            .iter()
            .position(|it| it.name == animal.name)
            .unwrap();
        let arguments = json!({ "value": spoilt(json, u) });
        if let Some(is_valid) = &oracles[index]
            && let Some(repaired) = repaired(registry, animal.name, &arguments)
        {
            assert!(is_valid(&repaired["value"]), "{}: {repaired}", animal.name);
        }
    });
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
        .filter(|animal| animal.temper == Temper::Exact && animal.name != "exacting");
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
