use tower_mcp::{CallToolResult, McpRouter, StdioPipes, StdioTransport};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let constructors: &[fn() -> tower_mcp::Tool] = &[CONSTRUCTORS];
    let router = constructors.iter().fold(McpRouter::new().server_info("bench", "1"), |router, tool| router.tool(tool()));
    #[cfg(feature = "http")]
    if let Some(address) = std::env::args().nth(3) {
        let listener = tokio::net::TcpListener::bind(address).await?;
        return Ok(axum::serve(listener, tower_mcp::HttpTransport::new(router).into_router_at("/mcp")).await?);
    }
    // Not its default, which is slower on sockets.
    Ok(StdioTransport::new(router).pipes(StdioPipes::Shared).run().await?)
}
