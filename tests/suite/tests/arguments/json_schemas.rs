//! Tools made from a JSON Schema get the same repair, rules and lints.

use serde_json::{Value, json};
use suite::{answer, catalog, registry};
use toolspec::{Catalog, NewTool, Selection, check};

pub(super) fn echo(schema: Value) -> Selection {
    let tool = NewTool::new("echo", schema, |arguments, _| async move {
        arguments.to_string()
    })
    .what("Repeat the arguments.")
    .use_when("testing.")
    .not_for("real work.")
    .output("their JSON.")
    .gotcha("it is a fake.");
    Selection::empty("test", "1").with_tool(tool)
}

#[tokio::test]
async fn the_closure_gets_repaired_arguments_with_their_defaults() {
    let registry = registry(echo(json!({
        "type": "object",
        "properties": {
            "rows": {"description": "Rows.", "type": ["integer", "null"], "default": 5},
            "sort": {"description": "The order.", "$ref": "#/$defs/sort"},
        },
        "$defs": {"sort": {"properties": {"by": {"type": "string"}, "up": {"type": "boolean", "default": true}}}},
    })));
    for (arguments, right) in [
        (json!({"rows": "7"}), r#"{"rows":7}"#),
        (
            json!({"rows": null, "sort": "{'by': 1}"}),
            r#"{"rows":null,"sort":{"by":"1","up":true}}"#,
        ),
        (
            json!({"row": 7}),
            "Unknown argument row. Did you mean rows? Example: rows=7",
        ),
    ] {
        assert_eq!(answer(&registry, "echo", arguments).await, right);
    }
}

#[tokio::test]
async fn a_default_that_the_schema_forbids_beside_another_key_is_left_out() {
    let either = json!([{"required": ["page"]}, {"required": ["cursor"]}]);
    for (keyword, rule) in [
        ("not", json!({"required": ["page", "cursor"]})),
        ("oneOf", either),
    ] {
        let registry = registry(echo(json!({
            "properties": {
                "page": {"description": "A page.", "type": "integer", "default": 1},
                "cursor": {"description": "A cursor.", "type": "string"},
                "rows": {"description": "Rows.", "type": "integer", "default": 5},
            },
            keyword: rule,
        })));
        let got = answer(&registry, "echo", json!({"cursor": "x"})).await;
        assert_eq!(got, r#"{"cursor":"x","rows":5}"#, "{keyword}");
    }
}

#[tokio::test]
async fn many_defaults_beside_conditions_use_none_of_the_callers_steps() {
    let field = |index| {
        (
            format!("f{index}"),
            json!({"type": "integer", "default": 1}),
        )
    };
    let rule = json!({"if": {"required": ["f0"]}, "then": {"required": ["f0"]}});
    let item = json!({"properties": (0..20).map(field).collect::<Value>(), "allOf": vec![rule; 5]});
    let rows = json!({"description": "Rows.", "type": "array", "items": item});
    let registry = registry(echo(json!({"properties": {"rows": rows}})));
    let echoed = answer(&registry, "echo", json!({"rows": vec![json!({}); 2000]})).await;
    assert_eq!(echoed.matches("f19").count(), 2000);
}

#[tokio::test]
async fn a_forbidden_default_does_not_cost_the_members_theirs() {
    let job = json!({"properties": {"dry_run": {"type": "boolean", "default": true}}});
    let registry = registry(echo(json!({
        "properties": {
            "page": {"description": "A page.", "type": "integer", "default": 1},
            "cursor": {"description": "A cursor.", "type": "string"},
            "jobs": {"description": "Jobs.", "items": job, "uniqueItems": true},
        },
        "not": {"required": ["page", "cursor"]},
    })));
    let sent = json!({"cursor": "x", "jobs": [{}, {"dry_run": true}]});
    assert_eq!(
        answer(&registry, "echo", sent).await,
        r#"{"cursor":"x","jobs":[{"dry_run":true},{"dry_run":true}]}"#
    );
}

#[tokio::test]
async fn a_condition_on_the_root_never_repeats_a_secret() {
    let registry = registry(echo(json!({
        "properties": {"key": {"description": "A key.", "type": "string", "writeOnly": true}},
        "required": ["key"],
        "not": {"properties": {"key": {"pattern": "^test"}}},
    })));
    let refusal = answer(&registry, "echo", json!({"key": "test-Zq9X"})).await;
    assert!(
        refusal.starts_with("Invalid arguments.") && !refusal.contains("Zq9X"),
        "{refusal}"
    );
}

#[tokio::test]
async fn a_text_that_a_pattern_cannot_decide_is_refused_wherever_the_pattern_stands() {
    let pattern = r"^(a+)+\1$";
    let registry = registry(echo(json!({"properties": {
        "code": {"description": "A code.", "type": "string", "pattern": pattern, "examples": ["aa"]},
        "other": {"description": "No code.", "type": "string", "not": {"pattern": pattern}},
        "sizes": {"description": "By code.", "patternProperties": {pattern: {"type": "integer"}}, "additionalProperties": true},
    }})));
    let costly = "a".repeat(60) + "!";
    for arguments in [
        json!({"code": costly}),
        json!({"other": costly}),
        json!({"sizes": {costly: "no number"}}),
    ] {
        let refusal = answer(&registry, "echo", arguments).await;
        assert!(refusal.contains("takes too long to check"), "{refusal}");
    }
    let cheap = json!({"code": "aaa", "other": "aa!"});
    let echoed = answer(&registry, "echo", cheap.clone()).await;
    assert_eq!(echoed, cheap.to_string());
}

#[test]
fn a_null_that_the_closure_can_see_rules_out_openais_strict_mode() {
    let nullable = json!({"description": "Null clears it.", "type": ["string", "null"]});
    let nested = json!({"description": "A patch.", "properties": {"note": nullable}});
    let defaulted = json!({"description": "A note.", "type": ["string", "null"], "default": "-"});
    let plain = json!({"description": "A note.", "type": "string"});
    for (field, fallbacks) in [(nullable, 1), (nested, 1), (defaulted, 1), (plain, 0)] {
        let catalog = catalog(echo(json!({"properties": {"note": field}})));
        let strict = toolspec::providers::Api::OpenAiChat.strict_definitions(&catalog);
        assert_eq!(strict.fallbacks.len(), fallbacks, "{field}");
    }
}

#[test]
fn zods_branch_for_an_absent_value_is_not_published_as_any_value() {
    let note = json!({"description": "A note.", "anyOf": [{"not": {}}, {"type": "string"}]});
    let catalog = catalog(echo(json!({"properties": {"note": note}})));
    let published = &catalog.tools()[0].input_schema()["properties"]["note"];
    assert_eq!(
        published,
        &json!({"description": "A note.", "type": "string"})
    );
}

#[tokio::test]
async fn an_argument_that_takes_no_value_is_to_be_omitted() {
    let old = json!({"description": "Gone.", "not": {}});
    let registry = registry(echo(json!({"properties": {"old": old}})));
    let refusal = answer(&registry, "echo", json!({"old": 1})).await;
    assert!(refusal.ends_with("Example: omit old"), "{refusal}");
}

#[test]
fn types_that_all_refer_to_each_other_are_not_unrolled() {
    let names = ["a", "b", "c", "d", "e"];
    let reference = |name| json!({"$ref": format!("#/$defs/{name}"), "description": "A node."});
    let members: serde_json::Map<_, _> = names
        .map(|name| (name.into(), reference(name)))
        .into_iter()
        .collect();
    let types: serde_json::Map<_, _> = names
        .map(|name| (name.into(), json!({"properties": members})))
        .into_iter()
        .collect();
    let catalog = catalog(echo(
        json!({"properties": {"a": reference("a")}, "$defs": types}),
    ));
    let published = json!(**catalog.tools()[0].input_schema());
    assert!(published.to_string().len() < 50_000);

    let folder = tempfile::tempdir().unwrap();
    let lock = folder.path().join("tools.lock.json");
    check::update_lock(&catalog, &lock).unwrap();
    assert!(lock.metadata().unwrap().len() < 200_000);
}

#[test]
fn a_schema_that_breaks_a_rule_fails_the_catalog() {
    for (schema, words) in [
        (json!({"type": "array"}), "has to describe an object"),
        (
            json!({"properties": {"a": {"type": "string"}}}),
            "`a`: give it a `description`",
        ),
        (
            json!({"properties": {"a": {"description": "A.", "type": "string", "default": 1}}}),
            "refuses the default 1",
        ),
    ] {
        let fault = Catalog::new(echo(schema)).unwrap_err().to_string();
        assert!(fault.contains(words), "{fault}");
    }
}

#[test]
fn lints_give_advice_in_the_terms_of_a_schema() {
    let findings = check::lints(&catalog(echo(json!({"properties": {
        "filter": {"description": "A filter.", "properties": {"label": {"type": "string"}}},
        "timeout": {"description": "How long to wait.", "type": "integer"},
    }}))));
    let found: Vec<_> = findings.iter().map(|it| [&it.lint, &it.fix]).collect();
    assert_eq!(
        found,
        [
            ["undocumented_field", "give the property a `description`"],
            ["missing_unit", "name the unit, such as milliseconds"],
        ]
    );
}
