use toolspec::tool;

#[tool(
    what = "Count the orders.",
    use_when = "the user asks how many.",
    not_for = "listing them.",
    output = "a number.",
    gotcha = "drafts count too.",
)]
async fn count() -> u32 {
    let total = ;
    0
}

async fn _caller() -> u32 {
    count().await
}

fn main() {}
