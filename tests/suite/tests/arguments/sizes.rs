//! Large arguments of ordinary types stay within the validator's budget.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use suite::{answer, registry};
use toolspec::tools;

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only the leaves are counted")]
enum Operand {
    Number(u8),
    Numbers(Vec<u8>),
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[expect(dead_code, reason = "only the leaves are counted")]
enum Filter {
    And(Vec<Filter>),
    Or(Vec<Filter>),
    Eq { field: String, value: Operand },
}

fn leaves(filter: &Filter) -> usize {
    match filter {
        Filter::And(parts) | Filter::Or(parts) => parts.iter().map(leaves).sum(),
        Filter::Eq { .. } => 1,
    }
}

suite::tools_for_tests! {
    async fn count(/** What to count. */ filter: Filter) -> usize {
        leaves(&filter)
    }
}

/// 5,000 leaves under 30 levels. The last has this field.
fn filter_ending_in(field: Value) -> Value {
    let mut leaves = vec![json!({"eq": {"field": "a", "value": 1}}); 5000];
    leaves[4999]["eq"]["field"] = field;
    let mut filter = json!({"or": leaves});
    for _ in 0..30 {
        filter = json!({"and": [filter]});
    }
    json!({"filter": filter})
}

#[tokio::test]
async fn a_deep_and_wide_tree_of_variants_is_read_repaired_and_explained() {
    let registry = registry(tools!(self));
    let answer_to = |field| answer(&registry, "count", filter_ending_in(field));
    assert_eq!(answer_to(json!("a")).await, "5000");
    assert_eq!(answer_to(json!(1)).await, "5000");
    let refusal = answer_to(json!([])).await;
    assert!(refusal.contains("Expected a string"), "{refusal}");
}
