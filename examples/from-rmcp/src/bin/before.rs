//! The server on rmcp's macros alone.

use std::sync::Arc;

use clap::Parser;
use from_rmcp::{LowStock, Stock, TakeOut, text};
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{CallToolResult, ListResourcesResult, PaginatedRequestParams, ServerConfig};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt, tool, tool_handler, tool_router};

#[derive(Parser)]
struct Cli {
    /// The warehouse's name
    #[arg(long, default_value = "main")]
    site: String,
}

#[derive(Clone)]
struct Warehouse {
    site: String,
    stock: Arc<Stock>,
}

#[tool_router]
impl Warehouse {
    #[tool(description = "Find low stock", annotations(read_only_hint = true))]
    async fn low_stock(
        &self,
        Parameters(request): Parameters<LowStock>,
    ) -> Result<CallToolResult, ErrorData> {
        let items = self.stock.at_most(request.threshold.unwrap_or(5));
        text(items.join(", "))
    }

    #[tool(description = "Take stock out")]
    fn take_out(
        &self,
        Parameters(TakeOut { item, pieces }): Parameters<TakeOut>,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResult, ErrorData> {
        let left = self.stock.take(&item, pieces)?;
        text(format!("{left} left. Booked as request {}.", context.id))
    }

    #[tool(description = "Name this warehouse")]
    async fn site_name(&self) -> String {
        self.site.clone()
    }
}

#[tool_handler]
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
    let cli = Cli::parse();
    let warehouse = Warehouse {
        site: cli.site,
        stock: Arc::new(Stock::sample()),
    };
    let running = warehouse.serve(rmcp::transport::stdio()).await?;
    running.waiting().await?;
    Ok(())
}
