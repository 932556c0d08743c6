//! Other names for an argument, which are accepted and never published.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use suite::{answer, catalog, registry};
use toolspec::tools;

#[derive(Debug, Deserialize, JsonSchema)]
struct Search {
    /// The words.
    #[serde(alias = "q", alias = "text")]
    query: String,
    /// Where.
    #[serde(alias = "dirs")]
    folders: Option<Vec<Folder>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Folder {
    #[serde(alias = "zpath")]
    name: String,
    depth: Option<u8>,
}

suite::tools_for_tests! {
    async fn find(#[arg(flatten)] search: Search, /** Rows. */ #[arg(alias = "max", default = 5)] limit: u8) -> String {
        let folders = search.folders.iter().flatten();
        let folders: Vec<_> = folders.map(|folder| (&folder.name, folder.depth)).collect();
        format!("{} {folders:?} {limit}", search.query)
    }
}

#[tokio::test]
async fn an_alias_stands_for_its_name_at_any_depth() {
    let arguments = json!({"text": "a", "dirs": [{"zpath": "b", "depth": 1}], "max": "7"});
    let found = answer(&registry(tools!(self)), "find", arguments).await;
    assert_eq!(found, r#"a [("b", Some(1))] 7"#);
}

#[tokio::test]
async fn an_alias_beside_its_name_is_refused() {
    let arguments = json!({"query": "a", "limit": 1, "max": 2});
    assert_eq!(
        answer(&registry(tools!(self)), "find", arguments).await,
        "Invalid max. Expected only one of max and limit, which mean the same. Example: omit max"
    );
}

#[test]
fn no_alias_is_published() {
    let schema = json!(**catalog(tools!(self)).get("find").unwrap().input_schema()).to_string();
    for alias in [r#""q""#, "dirs", "zpath", r#""max""#] {
        assert!(!schema.contains(alias), "{schema}");
    }
}
