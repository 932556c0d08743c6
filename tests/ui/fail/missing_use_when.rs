use toolspec::tool;

#[tool(
    what = "Count the orders.",
    not_for = "listing them.",
    output = "a number.",
    gotcha = "drafts count too.",
)]
async fn count() {}

fn main() {}
