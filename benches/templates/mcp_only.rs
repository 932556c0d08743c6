#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    Ok(toolspec::mcp::serve_stdio(toolspec::Registry::builder(toolspec::tools!()).build()?).await?)
}
