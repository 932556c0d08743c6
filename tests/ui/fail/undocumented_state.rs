use toolspec::tool;

struct Pool;

#[tool(
    what = "Count the orders.",
    use_when = "the user asks how many.",
    not_for = "listing them.",
    output = "a number.",
    gotcha = "drafts count too.",
)]
async fn count(
    _pool: Pool,
) {
}

fn main() {}
