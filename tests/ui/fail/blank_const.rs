use toolspec::tool;

const NOTE: &str = " ";

#[tool(
    what = "Count the orders.",
    use_when = "the user asks how many.",
    not_for = "listing them.",
    output = "a number.",
    gotcha = NOTE,
)]
async fn count() {}

fn main() {}
