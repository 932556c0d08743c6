//! A refusal's examples keep what the caller meant.

use std::collections::BTreeMap;

use fastrand::Rng;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use suite::{answer, registry};
use toolspec::tools;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Diet {
    Vegan,
    NutFree,
    DairyFree,
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[expect(dead_code, reason = "only refusals are read")]
enum Act {
    Delete { id: u8 },
    Archive { id: u8 },
}

suite::tools_for_tests! {
    async fn order(
        /** What to buy. */ items: Vec<String>,
        /** Diets. */ diets: Vec<Diet>,
        /** Shelves. */ shelves: Vec<u16>,
        /** Where. */ town: String,
        /** The main diet. */ diet: Diet,
        /** How many. */ #[arg(min = 2, max = 9)] guests: u8,
        /** Marks by shop. */ marks: BTreeMap<String, u8>,
    ) -> String {
        json!({"items": items, "diets": diets, "shelves": shelves, "town": town, "diet": diet, "guests": guests, "marks": marks}).to_string()
    }

    async fn tidy(/** What to do. */ _act: Act) {}

    #[tool(examples = [("Go to Graz", {"town": "Graz", "stops": ["Wien"]})])]
    async fn travel(/** Where. */ town: String, /** On the way. */ stops: Option<Vec<String>>) -> String {
        format!("{town} {stops:?}")
    }
}

const WORDS: [&str; 6] = ["pears", "baker's yeast", "豆腐", "a=b", "Example: c", "7"];
const DIETS: [&str; 3] = ["vegan", "nut-free", "dairy-free"];
const LISTS: [&str; 3] = ["items", "diets", "shelves"];

fn valid_call(random: &mut Rng) -> Value {
    let length = random.usize(1..4);
    let shelves: Vec<_> = (0..length).map(|_| random.u16(..)).collect();
    json!({
        "items": random.choose_multiple(WORDS, length),
        "diets": random.choose_multiple(DIETS, length),
        "shelves": shelves,
        "town": random.choice(WORDS),
        "diet": random.choice(DIETS),
        "guests": random.choice([2, 9]),
        "marks": {random.choice(WORDS).unwrap(): random.u8(..)},
    })
}

/// Damages `call` in one of the ways that models do.
fn damage(call: &mut Value, random: &mut Rng) {
    let wrapper = random
        .choice(["arguments", "input", "order_details"])
        .unwrap();
    match random.u8(..7) {
        // For a list of one, this is one value in place of a list.
        0 => {
            let list = &mut call[random.choice(LISTS).unwrap()];
            let bare = |item: &Value| item.as_str().map_or(item.to_string(), String::from);
            let items: Vec<_> = list.as_array().unwrap().iter().map(bare).collect();
            *list = items.join(", ").into();
        }
        1 => {
            let value = &mut call[random.choice(["town", "diet", "guests", "marks"]).unwrap()];
            *value = if value.is_object() || random.bool() {
                json!([value])
            } else {
                json!({ "value": value })
            };
        }
        2 => *call = json!({ wrapper: call }),
        3 => *call = json!({ wrapper: call.to_string() }),
        4 => {
            let entries = call.as_object_mut().unwrap();
            let name = random.choice(entries.keys()).unwrap().clone();
            let value = entries.remove(&name).unwrap();
            entries.insert("unheard_of".into(), value);
        }
        5 => {
            call["diet"] =
                format!("{} Diet", call["diet"].as_str().unwrap().replace('-', " ")).into()
        }
        _ => call["guests"] = json!(if call["guests"] == 2 { -1 } else { 4000 }),
    }
}

#[tokio::test]
async fn applying_the_examples_to_a_damaged_call_gives_the_original_back() {
    let registry = registry(tools!(self));
    for seed in 0..700 {
        let mut random = Rng::with_seed(seed);
        let original = valid_call(&mut random);
        let mut call = original.clone();
        damage(&mut call, &mut random);
        let refusal = registry
            .call("order", call.clone())
            .await
            .unwrap_err()
            .to_string();
        zoo::mend(&mut call, &refusal);
        assert_eq!(
            answer(&registry, "order", call).await,
            original.to_string(),
            "{refusal}"
        );
    }
}

#[tokio::test]
async fn a_refusal_says_what_its_example_leaves_out_and_falls_back_on_the_authors() {
    let registry = registry(tools!(self));
    for (arguments, right) in [
        (
            json!({"town": ["Linz", "Wels"]}),
            r#"Invalid town ["Linz","Wels"]. Expected a string. It takes one value: call the tool once for each. Example: town="Linz""#,
        ),
        (
            json!({"city": "x".repeat(3000)}),
            r#"Unknown argument city. Did you mean town? Your own value is not repeated here: send it in place of the example's. Example: town="Graz""#,
        ),
        (
            json!({"town": vec!["Linz"; 3000]}),
            r#"Invalid town ["Linz","Linz","Linz","Linz","Linz","Linz","Linz","Linz","Linz","Linz","Linz","L.... Expected a string. Your own value is too large to repeat here: send it in the example's form. Example: town="Graz""#,
        ),
        (
            json!({}),
            r#"Missing town. Expected a string. Example: town="Graz""#,
        ),
        (
            json!({"town": "Linz", "stops": ["Wels", null]}),
            r#"Invalid stops[1] null. Expected a string. Example: stops[1]="Wien""#,
        ),
    ] {
        assert_eq!(answer(&registry, "travel", arguments).await, right);
    }
}

#[tokio::test]
async fn text_with_a_key_twice_runs_nothing() {
    let call = toolspec::Call::from_text("travel", r#"{"town": "Linz", "town": "Wels"}"#);
    let refusal = registry(tools!(self)).run(call).await.unwrap_err();
    assert!(refusal.to_string().contains("a key twice"), "{refusal}");
}

#[test]
fn a_variant_without_its_name_or_with_empty_content_keeps_its_meaning() {
    let registry = zoo::registry();
    for (sent, example) in [
        (json!({"flag": true}), r#"value={"Struct":{"flag":true}}"#),
        (json!({"Unit": {}}), r#"value="Unit""#),
    ] {
        let refusal = zoo::call(&registry, "external", &json!({"value": sent})).unwrap_err();
        assert!(refusal.to_string().ends_with(example), "{refusal}");
    }
}

#[tokio::test]
async fn the_callers_id_is_not_offered_to_the_first_of_two_variants() {
    let refusal = answer(&registry(tools!(self)), "tidy", json!({"_act": {"id": 57}})).await;
    assert!(!refusal.contains(r#"{"id":57}"#), "{refusal}");
}
