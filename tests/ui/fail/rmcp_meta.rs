use toolspec::tool;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct RequestMetaObject;

#[tool(
    what = "Empty a table.",
    use_when = "the user wants to start over.",
    not_for = "single rows.",
    output = "nothing.",
    gotcha = "there is no undo.",
)]
async fn purge(_meta: RequestMetaObject) {}

fn main() {}
