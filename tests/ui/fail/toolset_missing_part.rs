use toolspec::{tool, toolset};

struct Desk;

#[toolset]
impl Desk {
    #[tool(
        what = "Count the orders.",
        use_when = "the user asks how many.",
        not_for = "listing them.",
        output = "a number.",
    )]
    async fn count(&self) {}
}

fn main() {}
