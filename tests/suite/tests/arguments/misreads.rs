//! A tool gets what was sent, or does not run.

use std::collections::BTreeMap;
use std::net::Ipv6Addr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use suite::{answer, registry};
use toolspec::tools;

use crate::refusals::assert_cases;

#[test]
fn a_value_that_serde_would_read_as_another_variant_is_refused() {
    assert_cases(&[
        (
            "shadowed",
            r#"[{"row": {"id": 1}}, {"row": {"id": 1, "force": true}}]"#,
            "Unknown argument value[1].row.force. Expected only: id. Example: omit value[1].row.force",
        ),
        (
            "one_or_many",
            "[7]",
            "Invalid value [7]. Expected an object with id (optional). Example: value={}",
        ),
        (
            "size",
            r#"{"n": 200}"#,
            "Invalid value.n 200. Expected an integer from 0 to 5. Example: value.n=5",
        ),
    ]);
}

#[test]
fn a_later_variant_is_reached_where_serde_really_passes_the_earlier() {
    assert_cases(&[
        ("one_or_many", "[7, 8]", "[7,8]"),
        (
            "references",
            r#"["ab", [1], [1, 2, 3]]"#,
            r#"["ab",[1],[1,2,3]]"#,
        ),
    ]);
}

#[test]
fn a_flattened_option_does_not_swallow_its_error() {
    assert_cases(&[
        (
            "queries",
            r#"[{"live": true}, {"after": 1, "step": 2}, {"live": true, "step": 7}]"#,
            "Missing value[2].after. Expected an integer from 0 to 255. Example: value[2].after=1",
        ),
        (
            "queries",
            r#"[{"even": 2}, {"even": 3, "note": "a"}]"#,
            "Invalid value[1].even 3 (it must be even). Expected an integer from 0 to 255. Example: value[1].even=2",
        ),
    ]);
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
enum Address {
    Socket(std::net::SocketAddrV4),
    Alias(#[schemars(length(max = 3))] String),
}

#[derive(Deserialize, JsonSchema)]
struct Paging {
    /// Rows to skip.
    offset: Option<u32>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "read through `Debug`")]
enum Hits {
    Total(u8),
    ByAddress(BTreeMap<Ipv6Addr, u8>),
}

suite::tools_for_tests! {
    async fn dial(/** Whom. */ address: Address) -> String {
        json!(address).to_string()
    }

    async fn count(/** Hits. */ hits: BTreeMap<Ipv6Addr, u8>, /** Notes. */ notes: Option<BTreeMap<String, u8>>) -> String {
        format!("{} {}", hits.len(), notes.unwrap_or_default().len())
    }

    async fn tally(/** Hits. */ hits: Hits) -> String {
        format!("{hits:?}")
    }

    async fn remove(/** Which. */ id: Option<u32>, /** Only pretend. */ dry_run: Option<bool>, /** Which, as text. */ key: Option<String>) -> String {
        format!("{id:?} {dry_run:?} {key:?}")
    }

    async fn page(#[arg(flatten)] paging: Option<Paging>, /** Rows. */ #[arg(default = 5)] limit: u32) -> String {
        format!("{:?} {limit}", paging.and_then(|paging| paging.offset))
    }
}

#[tokio::test]
async fn a_stricter_type_does_not_hand_its_value_to_a_variant_that_forbids_it() {
    let registry = registry(tools!(self));
    assert_eq!(
        answer(&registry, "dial", json!({"address": "bob"})).await,
        r#""bob""#
    );
    let refusal = answer(&registry, "dial", json!({"address": "nowhere"})).await;
    assert!(refusal.contains("at most 3 characters"), "{refusal}");
}

#[tokio::test]
async fn two_spellings_of_one_key_are_refused_unless_keys_are_text() {
    let registry = registry(tools!(self));
    let twice = json!({"::1": 1, "0::1": 2});
    let refusal = answer(&registry, "count", json!({"hits": twice})).await;
    assert!(refusal.contains("another key means the same"), "{refusal}");
    assert_eq!(
        answer(&registry, "count", json!({"hits": {}, "notes": twice})).await,
        "0 2"
    );
    let refusal = answer(&registry, "tally", json!({"hits": twice})).await;
    assert!(refusal.contains("another key means the same"), "{refusal}");
}

#[tokio::test]
async fn a_client_key_that_looks_like_an_argument_is_refused() {
    let registry = registry(tools!(self));
    for (arguments, right) in [
        (
            json!({"id": 5, "_sessionID": "s", "_meta": {"id": 1}}),
            "Some(5) None None",
        ),
        (
            json!({"_id": 5}),
            "Unknown argument _id. Did you mean id? Example: id=5",
        ),
        (
            json!({"id": 5, "_dryRun": true}),
            "Unknown argument _dryRun. Did you mean dry_run? Example: dry_run=true",
        ),
        (
            json!({"_args": {"id": 5}, "toolCallId": "c1"}),
            "Unknown argument _args. Expected its keys one level up. Example: id=5",
        ),
        (
            json!({"_args": {"id": 5}}),
            "Unknown argument _args. Expected its keys one level up. Example: id=5",
        ),
    ] {
        assert_eq!(answer(&registry, "remove", arguments).await, right);
    }
}

#[tokio::test]
async fn digits_that_may_be_rounded_are_not_offered() {
    let arguments = json!({"key": 812_345_678_901_234_600_u64});
    let refusal = answer(&registry(tools!(self)), "remove", arguments).await;
    assert!(
        refusal.contains("in quotes") && !refusal.contains("8123"),
        "{refusal}"
    );
}

#[tokio::test]
async fn nulls_beside_an_optional_flattened_struct_are_absent() {
    let arguments = json!({"offset": null, "limit": null});
    assert_eq!(
        answer(&registry(tools!(self)), "page", arguments).await,
        "None 5"
    );
}
