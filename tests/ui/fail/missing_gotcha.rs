use toolspec::tool;

#[tool(
    what = "Count the orders.",
    use_when = "the user asks how many.",
    not_for = "listing them.",
    output = "a number.",
)]
async fn count(
    /// Only this year's.
    year: u32,
) -> u32 {
    year
}

async fn _caller() -> u32 {
    count(2030).await
}

fn main() {}
