//! The lock file, and which changes break callers.

use std::fs;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use toolspec::check::{self, Change, compare_lock, update_lock};
use toolspec::{Json, Selection, tools};

use suite::catalog;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type")]
enum Few {
    A { size: u8 },
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type")]
enum More {
    A { size: u8 },
    B,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Row {
    id: u8,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct FullRow {
    id: u8,
    name: String,
}

/// One module per version of the tool `find`.
macro_rules! versions {
    ($($module:ident: $(#[tool $options:tt])? ($($parameters:tt)*) -> $output:ty;)*) => {$(
        mod $module {
            #[allow(unused_imports)]
            use super::*;
            suite::tools_for_tests! { $(#[tool $options])? async fn find($($parameters)*) -> $output { unreachable!() } }
        }
    )*};
}

versions! {
    nothing: () -> ();
    optional: (/** A. */ _a: Option<u32>) -> ();
    small: (/** A. */ _a: u32) -> ();
    large: (/** A. */ _a: u64) -> ();
    float: (/** A. */ _a: f64) -> ();
    bounded: (/** A. */ #[arg(max = 9)] _a: u32) -> ();
    reworded: (/** B. */ _a: u32) -> ();
    nullable: (/** A. */ #[arg(nullable)] _a: Option<Option<u32>>) -> ();
    text: (/** A. */ _a: Vec<String>) -> ();
    short_text: (/** A. */ #[arg(each(max_len = 3))] _a: Vec<String>) -> ();
    few: (/** A. */ _a: Few) -> ();
    more: (/** A. */ _a: More) -> ();
    pair: (/** A. */ _a: (u8, String)) -> ();
    swapped: (/** A. */ _a: (String, u8)) -> ();
    row: () -> Json<Row>;
    full_row: () -> Json<FullRow>;
    grouped: #[tool(group = "g")] () -> ();
    scoped: #[tool(scopes = ["s"])] () -> ();
    confirmed: #[tool(confirm = "Sure?")] () -> ();
    asking: (#[arg(ask = "Why?")] _a: String) -> ();
    asking_optionally: (#[arg(ask = "Why?")] _a: Option<String>) -> ();
    additive: #[tool(destructive = false)] () -> ();
    reading: #[tool(read_only)] () -> ();
    byte: () -> Json<u8>;
    word: () -> Json<u16>;
    secret: (/** A. */ #[arg(secret)] _a: u32) -> ();
    task: #[tool(task)] () -> ();
    aliased: (/** A. */ #[arg(alias = "b")] _a: u32) -> ();
    digits: (/** A. */ #[arg(pattern = r"^\d+$", example = "1")] _a: String) -> ();
    everything: #[tool(title = "Find", group = "g", scopes = ["s"], read_only, timeout_secs = 5, history, compact = "Find.")] (/** A. */ _a: More) -> Json<Row>;
}

fn changes(old: Selection, new: Selection) -> Vec<Change> {
    let folder = tempfile::tempdir().unwrap();
    let lock = folder.path().join("tools.lock.json");
    update_lock(&catalog(old), &lock).unwrap();
    compare_lock(&catalog(new), &lock).unwrap()
}

#[test]
fn a_change_breaks_callers_in_one_direction_or_both_or_neither() {
    let cases = [
        (
            tools!(optional),
            tools!(nothing),
            [true, false],
            "argument `_a` is gone",
        ),
        (
            tools!(optional),
            tools!(small),
            [true, false],
            "argument `_a` is now required",
        ),
        (
            tools!(nothing),
            tools!(small),
            [true, true],
            "argument `_a` is new, and required",
        ),
        (
            tools!(large),
            tools!(small),
            [true, false],
            "the maximum of argument `_a` changed from 18446744073709551615 to 4294967295",
        ),
        (
            tools!(float),
            tools!(small),
            [true, false],
            "the type of argument `_a` changed from \"number\" to \"integer\"",
        ),
        (
            tools!(small),
            tools!(bounded),
            [true, false],
            "the maximum of argument `_a` changed from 4294967295 to 9",
        ),
        (
            tools!(small),
            tools!(reworded),
            [false, false],
            "the description of argument `_a` changed from \"A.\" to \"B.\"",
        ),
        (
            tools!(nullable),
            tools!(optional),
            [true, false],
            "argument `_a` can no longer be of type null",
        ),
        (
            tools!(text),
            tools!(short_text),
            [true, false],
            "the maxLength of argument `_a[]` changed from none to 3",
        ),
        (
            tools!(more),
            tools!(few),
            [true, false],
            "argument `_a` can no longer be the variant with type \"B\"",
        ),
        (
            tools!(pair),
            tools!(swapped),
            [true, true],
            "the type of argument `_a[0]` changed from \"integer\" to \"string\"",
        ),
        (
            tools!(full_row),
            tools!(row),
            [true, false],
            "result field `name` is gone",
        ),
        (
            tools!(row),
            tools!(nothing),
            [true, false],
            "the result is no longer structured",
        ),
        (
            tools!(nothing),
            tools!(grouped),
            [true, true],
            "`group` changed from none to \"g\"",
        ),
        (
            tools!(nothing),
            tools!(scoped),
            [true, false],
            "it now needs the scope `s`",
        ),
        (
            tools!(nothing),
            tools!(confirmed),
            [true, false],
            "it now asks the user to confirm",
        ),
        (
            tools!(nothing),
            tools!(asking),
            [true, false],
            "it now asks the user for `_a`",
        ),
        (
            tools!(nothing),
            tools!(task),
            [false, false],
            "`task` changed from none to true",
        ),
        (
            tools!(aliased),
            tools!(small),
            [true, false],
            "argument `_a` can no longer be called \"b\"",
        ),
    ];
    for (old, new, breaks, message) in cases {
        let both_ways = [changes(old.clone(), new.clone()), changes(new, old)];
        assert_eq!(both_ways[0][0].message, message);
        assert_eq!(
            both_ways
                .each_ref()
                .map(|changes| changes.iter().any(|change| change.breaking)),
            breaks,
            "{both_ways:#?}"
        );
    }
}

#[test]
fn dropping_a_scope_or_a_question_is_wider_access() {
    for guarded in [tools!(scoped), tools!(confirmed), tools!(asking)] {
        assert!(changes(guarded, tools!(nothing))[0].widens_access);
    }
    assert!(changes(tools!(asking), tools!(asking_optionally))[0].widens_access);
    assert!(changes(tools!(asking_optionally), tools!(asking))[0].breaking);
}

#[test]
fn each_step_toward_read_only_is_wider_access() {
    assert!(changes(tools!(nothing), tools!(additive))[0].widens_access);
    assert!(changes(tools!(additive), tools!(reading))[0].widens_access);
    assert!(!changes(tools!(reading), tools!(additive))[0].widens_access);
}

#[test]
fn a_result_that_outgrows_its_bound_breaks_its_readers() {
    assert!(changes(tools!(byte), tools!(word))[0].breaking);
    assert!(!changes(tools!(word), tools!(byte))[0].breaking);
}

#[test]
fn a_secret_that_is_none_any_more_is_wider_access() {
    let changes = changes(tools!(secret), tools!(small));
    assert!(changes.iter().any(|change| change.widens_access));
}

#[test]
fn what_only_a_hand_written_schema_can_say_is_recorded() {
    let with = |field: serde_json::Value| {
        let schema =
            json!({"properties": {"a": {"description": "A.", "properties": {"b": field}}}});
        super::json_schemas::echo(schema)
    };
    let tuple = |tail| json!({"type": "array", "prefixItems": [{}], "items": {"type": tail}});
    for (old, new) in [
        (json!({}), json!(false)),
        (json!({"type": "integer"}), json!(false)),
        (
            json!({"items": {"type": "integer"}}),
            json!({"items": false}),
        ),
        (tuple("string"), tuple("integer")),
        (
            tuple("string"),
            json!({"type": "array", "prefixItems": [{}], "items": false}),
        ),
    ] {
        let changes = changes(with(old), with(new));
        assert!(changes.iter().any(|change| change.breaking), "{changes:?}");
    }
}

#[test]
fn a_secret_inside_what_becomes_any_value_is_exposed() {
    let with = |field| super::json_schemas::echo(json!({"properties": {"a": field}}));
    let keys = json!({"description": "A.", "items": {"type": "string", "writeOnly": true}});
    let changes = changes(with(keys), with(json!({"description": "A."})));
    assert!(changes.iter().any(|change| change.widens_access));
}

#[test]
fn an_update_leaves_a_file_that_can_be_read_or_fails() {
    let folder = tempfile::tempdir().unwrap();
    let lock = folder.path().join("tools.lock.json");
    let empty = catalog(Selection::empty("none", "1"));
    update_lock(&empty, &lock).unwrap();
    assert_eq!(compare_lock(&empty, &lock).unwrap(), []);

    let nest = |inner, _| json!({"description": "A.", "properties": {"a": inner}});
    let deep = catalog(super::json_schemas::echo((0..62).fold(json!({}), nest)));
    let error = update_lock(&deep, &lock).unwrap_err();
    assert!(error.to_string().contains("too deeply"), "{error}");
    assert_eq!(compare_lock(&empty, &lock).unwrap(), []);
}

fn written(selection: Selection) -> serde_json::Value {
    let folder = tempfile::tempdir().unwrap();
    let lock = folder.path().join("tools.lock.json");
    update_lock(&catalog(selection), &lock).unwrap();
    serde_json::from_slice(&fs::read(lock).unwrap()).unwrap()
}

#[test]
fn the_second_format_is_written_only_where_it_is_needed() {
    assert_eq!(written(tools!(everything))["format_version"], 1);
    for selection in [tools!(confirmed), tools!(asking), tools!(task)] {
        assert_eq!(written(selection)["format_version"], 2);
    }
}

#[test]
fn a_pattern_is_recorded_as_written_and_not_as_published() {
    let schema = &written(tools!(digits))["tools"]["find"]["input_schema"];
    assert_eq!(schema["properties"]["_a"]["pattern"], r"^\d+$");
}

/// Never regenerate `format-1.lock.json`: it stands for the files that users have stored.
#[test]
fn format_version_1_is_read_whole() {
    assert_eq!(
        compare_lock(
            &catalog(tools!(everything)),
            "tests/format-1.lock.json".as_ref()
        )
        .unwrap(),
        []
    );
}

#[test]
fn a_file_from_windows_is_read_and_a_bad_one_is_left_as_it_is() {
    let (folder, catalog) = (tempfile::tempdir().unwrap(), catalog(tools!(everything)));
    let lock = folder.path().join("tools.lock.json");
    assert!(
        compare_lock(&catalog, &lock)
            .unwrap_err()
            .to_string()
            .contains("no such lock file")
    );
    update_lock(&catalog, &lock).unwrap();
    let written = fs::read_to_string(&lock).unwrap();
    fs::write(&lock, format!("\u{feff}{}", written.replace('\n', "\r\n"))).unwrap();
    assert_eq!(compare_lock(&catalog, &lock).unwrap(), []);

    let newer = written.replace(
        "\"format_version\": 1",
        "\"format_version\": 99, \"more\": 0",
    );
    for (content, words) in [
        (&written[..200], "damaged"),
        ("", "damaged"),
        (
            r#"{"format_version": 1, "tools": {}, "tools": {}}"#,
            "twice",
        ),
        (r#"{"name": "a package.json"}"#, "damaged"),
        (&newer, "newer toolspec"),
    ] {
        fs::write(&lock, content).unwrap();
        assert!(
            update_lock(&catalog, &lock)
                .unwrap_err()
                .to_string()
                .contains(words)
        );
        assert_eq!(fs::read_to_string(&lock).unwrap(), content);
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
#[should_panic(expected = r#"missing tools: {"lost"}; unexpected tools: {"find"}"#)]
fn asserting_names_fails_both_ways() {
    check::assert_names(tools!(nothing), ["lost"]);
}
