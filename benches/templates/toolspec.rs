#[tokio::main]
async fn main() -> std::process::ExitCode {
    toolspec::App::new(toolspec::tools!()).run().await
}
