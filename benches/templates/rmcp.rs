use rmcp::ServiceExt;
use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::handler::server::wrapper::Parameters;

#[derive(Clone)]
struct Server {
    router: std::sync::Arc<ToolRouter<Self>>,
}

#[rmcp::tool_handler(router = self.router)]
impl rmcp::ServerHandler for Server {}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let server = Server { router: Server::tool_router().into() };
    #[cfg(feature = "http")]
    if let Some(address) = std::env::args().nth(3) {
        use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
        use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

        let config = StreamableHttpServerConfig::default().with_legacy_session_mode(false).with_json_response(true);
        let service = StreamableHttpService::new(move || Ok(server.clone()), NeverSessionManager::default().into(), config);
        let listener = tokio::net::TcpListener::bind(address).await?;
        return Ok(axum::serve(listener, axum::Router::new().nest_service("/mcp", service)).await?);
    }
    server.serve(rmcp::transport::io::stdio_pipes()).await?.waiting().await?;
    Ok(())
}
