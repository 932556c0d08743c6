use toolspec::tool;

#[tool(
    what = "Empty a table.",
    use_when = "the user wants to start over.",
    not_for = "single rows.",
    output = "nothing.",
    gotcha = "there is no undo.",
)]
async fn purge(
    /// The table.
    _table: String,
    /// Some words.
    #[arg(alias = "name", alias = "_table")]
    _view: String,
) {}

fn main() {}
