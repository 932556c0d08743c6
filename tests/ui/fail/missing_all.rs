use toolspec::tool;

#[tool]
async fn count() {}

fn main() {}
