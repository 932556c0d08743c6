//! From Rust types and `#[arg]` to what clients see.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolspec::{Json, tools};

use suite::{answer, catalog, registry};

#[derive(Debug, Deserialize, JsonSchema)]
struct Paging {
    /// Rows to skip.
    #[serde(default)]
    offset: u32,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "by", rename_all = "lowercase")]
enum Lookup {
    /// Exactly one.
    Id {
        /// Its number.
        id: u8,
    },
    /// Perhaps several.
    Name {
        /// Its start.
        name: String,
    },
}

#[derive(Serialize, JsonSchema)]
struct Report {
    owner: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<f32>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("enum" = [1, 2, 4]))]
struct Level(#[expect(dead_code, reason = "only its schema is read")] u8);

#[derive(Deserialize, JsonSchema)]
enum Side {
    #[serde(rename = "")]
    Neither,
    Left,
}

#[derive(Deserialize, JsonSchema)]
struct Nothing {}

const MOST: u32 = 200;

suite::tools_for_tests! {
    #[tool(rename_all = "camelCase")]
    async fn options(
        /** Most [pages](crate::Page) */ #[arg(min = 1, max = MOST, default = 50)] max_pages: u32,
        /** Labels. */ #[arg(max_len = 3, each(pattern = "^[a-z]+$", example = "bug"))] r#type: Option<Vec<String>>,
        /** Who has it. */ #[arg(nullable, rename = "title")] owner: Option<Option<String>>,
        /** Weights. */ #[arg(default = {"a": -1.5})] weights: Option<std::collections::BTreeMap<String, f64>>,
    ) -> String {
        format!("{max_pages} {type:?} {owner:?} {weights:?}")
    }

    async fn flattened(#[arg(flatten)] lookup: Lookup, /** Say more. */ verbose: Option<bool>, #[arg(flatten)] paging: Paging) -> String {
        format!("{lookup:?} {verbose:?} {}", paging.offset)
    }

    async fn awkward(
        /** Digits. */ #[arg(pattern = r"^\d+$", example = "1")] _code: String,
        /** A title. */ #[arg(pattern = r"\bPDF\b", example = "PDF")] _title: String,
        /** A level. */ _level: Level,
        /** A side. */ _side: Side,
    ) {}

    async fn bare(#[arg(flatten)] _nothing: Nothing) {}

    async fn report() -> Json<Report> {
        Json(Report { owner: None, warnings: vec![0.1] })
    }
}

fn input(name: &str) -> Value {
    json!(**catalog(tools!(self)).get(name).unwrap().input_schema())
}

fn zoo_value(name: &str) -> Value {
    zoo::registry().catalog().get(name).unwrap().input_schema()["properties"]["value"].clone()
}

#[test]
fn options_become_keywords_and_words() {
    let item = json!({"type": "string", "pattern": "^[a-z]+$", "description": "Matching ^[a-z]+$. Example: \"bug\"."});
    let properties = json!({
        "maxPages": {"type": "integer", "minimum": 1, "maximum": 200, "default": 50, "description": "Most pages. From 1 to 200. Default: 50."},
        "type": {"type": "array", "maxItems": 3, "items": item, "description": "Labels. At most 3 items."},
        "title": {"anyOf": [{"type": "string"}, {"type": "null"}], "description": "Who has it."},
        "weights": {"type": "object", "additionalProperties": {"type": "number"}, "default": {"a": -1.5}, "description": "Weights. Default: {\"a\":-1.5}."},
    });
    assert_eq!(
        input("options"),
        json!({"type": "object", "properties": properties, "required": [], "additionalProperties": false})
    );
}

#[tokio::test]
async fn null_is_absent_unless_it_is_nullable() {
    let registry = registry(tools!(self));
    let nulls = json!({"maxPages": null, "type": null, "title": null, "weights": null});
    assert_eq!(
        answer(&registry, "options", nulls).await,
        r#"50 None Some(None) Some({"a": -1.5})"#
    );
    assert_eq!(
        answer(&registry, "options", Value::Null).await,
        r#"50 None None Some({"a": -1.5})"#
    );
    assert!(
        answer(&registry, "options", json!({"type": ["?"]}))
            .await
            .ends_with(r#"Example: type[0]="bug""#)
    );
}

#[tokio::test]
async fn a_flattened_enum_is_one_object_outside_and_exact_inside() {
    let schema = input("flattened");
    assert_eq!(
        (&schema["required"], schema.get("anyOf")),
        (&json!(["by"]), None)
    );
    assert_eq!(
        schema["properties"]["by"],
        json!({"type": "string", "enum": ["id", "name"], "description": "- id: Exactly one.\n- name: Perhaps several."})
    );
    assert_eq!(
        schema["properties"]["id"]["description"],
        "Its number. Required, and only allowed, when by is id."
    );
    let registry = registry(tools!(self));
    assert_eq!(
        answer(
            &registry,
            "flattened",
            json!({"by": "id", "id": "7", "name": null, "offset": 2})
        )
        .await,
        "Id { id: 7 } None 2"
    );
    assert!(
        answer(
            &registry,
            "flattened",
            json!({"by": "id", "id": 7, "name": "a"})
        )
        .await
        .starts_with("Unknown argument name.")
    );
}

#[tokio::test]
async fn an_output_schema_keeps_null_and_does_not_require_skipped_fields() {
    let registry = registry(tools!(self));
    let properties = json!({"owner": {"anyOf": [{"type": "string"}, {"type": "null"}]}, "warnings": {"type": "array", "items": {"type": "number"}}});
    let schema = registry
        .catalog()
        .get("report")
        .unwrap()
        .output_schema()
        .unwrap();
    assert_eq!(
        json!(**schema),
        json!({"type": "object", "properties": properties, "required": ["owner"]})
    );
    assert_eq!(
        registry.call("report", json!({})).await.unwrap().structured,
        Some(json!({"owner": null, "warnings": [0.1]}))
    );
}

#[test]
fn awkward_shapes_are_said_in_words() {
    assert_eq!(
        zoo_value("colour")["description"],
        "The value.\n- red: Like blood."
    );
    assert_eq!(
        zoo_value("tuple")["description"],
        "The value. Exactly 2 items. In this order: an integer from 0 to 255; a string."
    );
    assert_eq!(
        zoo_value("integer_keys"),
        json!({"type": "object", "additionalProperties": {"type": "boolean"}, "description": "The value. Each key is an integer."})
    );
    assert_eq!(
        zoo_value("unsigned"),
        json!({"type": "integer", "minimum": 0, "description": "The value."})
    );
    assert_eq!(
        zoo_value("formats")["properties"]["id"],
        json!({"type": "string", "format": "uuid", "description": "A UUID."})
    );
    assert_eq!(zoo_value("flat")["anyOf"].as_array().unwrap().len(), 4);
    let cut_off = zoo_value("tree")
        .pointer(&"/properties/next".repeat(4))
        .cloned();
    assert_eq!(
        cut_off,
        Some(json!({"type": "object", "description": "Has the same form as the level above."}))
    );
}

#[tokio::test]
async fn what_some_api_refuses_is_said_in_words_and_still_enforced() {
    let properties = json!({
        "_code": {"type": "string", "pattern": "^[0-9]+$", "description": r#"Digits. Matching ^\d+$. Example: "1"."#},
        "_title": {"type": "string", "description": r#"A title. Matching \bPDF\b. Example: "PDF"."#},
        "_level": {"type": "integer", "minimum": 1, "maximum": 4, "description": "A level. One of: 1, 2, 4."},
        "_side": {"type": "string", "description": r#"A side. One of: "", "Left"."#},
    });
    assert_eq!(input("awkward")["properties"], properties);
    let arguments = json!({"_code": "1", "_title": "PDFs", "_level": 5, "_side": "Up"});
    let refusal = answer(&registry(tools!(self)), "awkward", arguments).await;
    assert_eq!(refusal.lines().count(), 3, "{refusal}");
    assert!(refusal.contains("Example: _level=4"), "{refusal}");
}

#[tokio::test]
async fn a_flattened_struct_without_fields_is_no_arguments() {
    assert_eq!(input("bare"), input("report"));
    assert_eq!(
        answer(&registry(tools!(self)), "bare", json!({})).await,
        "Done."
    );
}
