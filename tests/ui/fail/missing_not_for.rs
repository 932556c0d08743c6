use toolspec::tool;

#[tool(
    what = "Count the orders.",
    use_when = "the user asks how many.",
    output = "a number.",
    gotcha = "drafts count too.",
)]
async fn count() {}

fn main() {}
