use std::sync::Arc;

use from_rmcp::Stock;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{ListResourcesResult, PaginatedRequestParams, ServerConfig};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

struct Warehouse {
    stock: Arc<Stock>,
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct LowStock {
    threshold: Option<u32>,
}

#[rmcp::tool_router]
impl Warehouse {
    #[rmcp::tool(description = "Find low stock")]
    async fn low_stock(&self, Parameters(request): Parameters<LowStock>) -> String {
        self.stock.at_most(request.threshold.unwrap_or(5))
    }

    #[rmcp::tool(description = "Count items")]
    async fn count_items(&self) -> String {
        self.stock.0.len().to_string()
    }
}

#[rmcp::tool_handler]
impl ServerHandler for Warehouse {
    fn get_info(&self) -> ServerConfig {
        from_rmcp::info()
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        Ok(from_rmcp::resources())
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    Warehouse {
        stock: Arc::new(Stock::sample()),
    }
    .serve(rmcp::transport::stdio())
    .await?
    .waiting()
    .await?;
    Ok(())
}
