use toolspec::tool;

#[tool(
    what = "Count the orders.",
    use_when = "the user asks how many.",
    not_for = "listing them.",
    output = "a number.",
    gotcha = "drafts count too.",
)]
async fn count(
    /// A value.
    #[arg(minimum = 1)]
    _rows: u32,
) {
}

fn main() {}
