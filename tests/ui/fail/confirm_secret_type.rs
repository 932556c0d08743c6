use toolspec::tool;

type Key = toolspec::Secret<String>;

#[tool(
    what = "Empty a table.",
    use_when = "the user wants to start over.",
    not_for = "single rows.",
    output = "nothing.",
    gotcha = "there is no undo.",
    confirm = format!("Use {}?", _key.expose()),
)]
async fn purge(
    /// Some words.
    _key: Key,
) {}

fn main() {}
