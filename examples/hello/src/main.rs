use toolspec::{App, tool, tools};

#[tool(
    what = "Write a one-line greeting for a person.",
    use_when = "the user asks to greet or welcome someone.",
    not_for = "letters or longer messages.",
    output = "the greeting, as text; nothing is sent.",
    gotcha = "pass the name alone, without a title."
)]
async fn greet(
    /// The person's first name.
    #[arg(min_len = 1, example = "Ada")]
    name: String,
) -> String {
    format!("Hello, {name}!")
}

#[tokio::main]
async fn main() -> std::process::ExitCode {
    App::new(tools!()).run().await
}
