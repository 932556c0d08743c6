use toolspec::tool;

#[tool(
    use_when = "the user asks how many.",
    not_for = "listing them.",
    output = "a number.",
    gotcha = "drafts count too.",
)]
async fn count() {}

fn main() {}
