//! Each lint finds its fault, and leaves the near miss beside it alone.

use schemars::JsonSchema;
use serde::Deserialize;
use toolspec::{Json, check, tool, tools};

use suite::catalog;

#[derive(Deserialize, JsonSchema)]
#[expect(dead_code, reason = "only its schema is read")]
struct Nested {
    bare: u8,
    /// A code.
    #[schemars(regex(pattern = "^a$"))]
    code: String,
    /// Another.
    #[schemars(regex(pattern = "^a$"), example = &"a")]
    shown: String,
}

#[tool(
    what = "List orders.",
    use_when = "asked.",
    not_for = "refunds: use `refund_order`, with `_start_index`.",
    output = "rows.",
    gotcha = "slow."
)]
async fn list_orders(
    /** One of open, closed or all. */
    _which: String,
    /** Order status: new, paid, sent. */
    _status: String,
    /** The owner (user or organization). */
    _owner: String,
    /** A label, such as 'bug' or 'chore'. */
    _label: String,
    /** How long to wait. */
    _timeout: u32,
    /** How long to wait. */
    _delay_ms: u32,
    /** The earliest time. */
    _since: String,
    /** The latest time, in RFC 3339. */
    _until: String,
    /** Rows a page. */
    _page_size: u32,
    /** Rows to skip. */
    _start_index: u32,
    /** More. */
    _nested: Nested,
) {
}

#[tool(
    what = "Stop a running job at once.",
    use_when = "a job hangs.",
    not_for = "queues.",
    output = "nothing.",
    gotcha = "final."
)]
async fn kill(
    /** Rows to skip. */
    _offset: u32,
    /** Odd. */
    #[arg(rename = "$top")]
    _top: u8,
) {
}

#[tool(
    what = "Stop a running job.",
    use_when = "a job hangs.",
    not_for = "queues.",
    output = "nothing.",
    gotcha = "final."
)]
async fn pause(
    /** Rows to skip. */
    _offset: u32,
) {
}

#[tool(
    what = "Stop a running job.",
    use_when = "a job hangs.",
    not_for = "[`kill`] and [`pause`].",
    output = "nothing.",
    gotcha = "final.",
    allow(missing_unit)
)]
async fn suspend_until_somebody_or_something_decides_otherwise_again(
    /** How long. */
    _duration: u32,
) {
}

#[derive(serde::Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
enum Target {
    Table {
        /** A name. */
        table: String,
    },
    Rows {
        /** A name. */
        table: String,
        /** A condition. */
        filter: String,
    },
}

#[derive(serde::Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
enum Ordered {
    Rows {
        /** A name. */
        table: String,
        /** A condition. */
        filter: String,
    },
    Table {
        /** A name. */
        table: String,
    },
    Small(u8),
    Large(u32),
}

#[derive(serde::Serialize, JsonSchema)]
struct Wiped {
    row_ids: Vec<i64>,
    count: u64,
}

#[tool(
    what = "Empty a table for good.",
    use_when = "a.",
    not_for = "views.",
    output = "what went.",
    gotcha = "final."
)]
async fn wipe(
    /** Which. */
    _target: Target,
    /** Which else. */
    _ordered: Ordered,
    /** Whose. */
    _tenant_id: u64,
    /** By whom. */
    #[arg(max = 1_000_000)]
    _user_id: u64,
) -> Json<Wiped> {
    unreachable!()
}

#[test]
fn findings_name_the_lint_the_tool_and_the_place() {
    let findings = check::lints(&catalog(tools!(self)));
    let right = [
        ("argument_name", "kill", "`$top`"),
        ("closed_set", "list_orders", "open, closed, all"),
        ("closed_set", "list_orders", "new, paid, sent"),
        ("missing_unit", "list_orders", "`_timeout`"),
        ("missing_unit", "list_orders", "`_since`"),
        ("undocumented_field", "list_orders", "`_nested.bare`"),
        ("pattern_without_example", "list_orders", "`_nested.code`"),
        (
            "synonym_arguments",
            "list_orders",
            "`_start_index` is what 2 other tools call `_offset`",
        ),
        ("what_repeats_name", "list_orders", "no more than the name"),
        ("unknown_tool", "list_orders", "`refund_order`"),
        ("look_alike", "pause", "`kill`"),
        ("long_name", "suspend", "`suite`"),
        (
            "unreachable_variant",
            "wipe",
            "`_target` as an object with table, filter",
        ),
        ("large_id", "wipe", "the argument `_tenant_id`"),
        ("large_id", "wipe", "the result's field `row_ids`"),
        ("thin_part", "wipe", "`use_when`"),
    ];
    assert_eq!(findings.len(), right.len(), "{findings:#?}");
    for (finding, (lint, tool, words)) in findings.iter().zip(right) {
        assert!(
            finding.lint == lint
                && finding.tool.starts_with(tool)
                && finding.message.contains(words)
                && finding.location.starts_with(file!()),
            "{finding:?}"
        );
    }
}
