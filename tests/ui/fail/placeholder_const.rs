use toolspec::tool;

#[tool(
    what = "Count the orders.",
    use_when = "the user asks how many.",
    not_for = "listing them.",
    output = "a number.",
    gotcha = concat!("n/", "a"),
)]
async fn count() {}

fn main() {}
