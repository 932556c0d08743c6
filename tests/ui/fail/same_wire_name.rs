use toolspec::tool;

#[tool(
    what = "Count the orders.",
    use_when = "the user asks how many.",
    not_for = "listing them.",
    output = "a number.",
    gotcha = "drafts count too.",
    rename_all = "camelCase",
)]
async fn count(
    /// A value.
    max_rows: u32,
    /// Another.
    #[arg(rename = "maxRows")]
    _limit: u32,
) {
    let _ = max_rows;
}

fn main() {}
