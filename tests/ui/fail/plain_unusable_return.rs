use toolspec::tool;

#[tool(
    what = "Empty a table.",
    use_when = "the user wants to start over.",
    not_for = "single rows.",
    output = "nothing.",
    gotcha = "there is no undo.",
)]
fn purge() -> char {
    'a'
}

fn main() {}
