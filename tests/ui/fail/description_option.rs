use toolspec::tool;

#[tool(description = "Count the orders.")]
async fn count() {}

fn main() {}
