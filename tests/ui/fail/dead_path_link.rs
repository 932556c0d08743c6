use toolspec::tool;

mod files {}

#[tool(
    what = "Count the orders.",
    use_when = "the user asks how many.",
    not_for = "files: use [`crate::files::send`].",
    output = "a number.",
    gotcha = "drafts count too.",
)]
async fn count() {}

fn main() {}
