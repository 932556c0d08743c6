//! The same server, with two of its three tools moved to toolspec. No tool's body has changed.

use std::process::ExitCode;
use std::sync::Arc;

use clap::Parser;
use from_rmcp::{LowStock, Stock, TakeOut, text};
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{CallToolResult, ListResourcesResult, PaginatedRequestParams, ServerConfig};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, tool, tool_handler, tool_router};
use toolspec::{App, Extension, tools};

#[derive(Parser)]
struct Cli {
    /// The warehouse's name
    #[arg(long, default_value = "main")]
    site: String,
    #[command(subcommand)]
    command: Option<toolspec::Command>,
}

#[derive(Clone)]
struct Warehouse {
    site: String,
    stock: Arc<Stock>,
}

#[toolspec::toolset]
#[tool_router]
impl Warehouse {
    #[toolspec::tool(
        what = "Name the items that are running out.",
        use_when = "the user asks what to reorder.",
        not_for = "changing the stock: use [`take_out`].",
        output = "item names, separated by commas.",
        gotcha = "items that are sold out are included.",
        read_only
    )]
    async fn low_stock(
        &self,
        #[arg(flatten)] Parameters(request): Parameters<LowStock>,
    ) -> Result<CallToolResult, ErrorData> {
        let items = self.stock.at_most(request.threshold.unwrap_or(5));
        text(items.join(", "))
    }

    #[toolspec::tool(
        what = "Book pieces of one item as taken off the shelf.",
        use_when = "the user has picked, shipped or used up something.",
        not_for = "finding out what is left: use [`low_stock`].",
        output = "how many pieces are left; the stock goes down.",
        gotcha = "each call books again, so do not repeat one."
    )]
    fn take_out(
        &self,
        #[arg(flatten)] Parameters(TakeOut { item, pieces }): Parameters<TakeOut>,
        Extension(context): Extension<RequestContext<RoleServer>>,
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
async fn main() -> ExitCode {
    let cli = Cli::parse();
    let warehouse = Warehouse {
        site: cli.site,
        stock: Arc::new(Stock::sample()),
    };
    App::new(tools!())
        .state(warehouse.clone())
        .handler(|tools| tools.beside(warehouse))
        .run_command(cli.command.unwrap_or_default())
        .await
}

#[test]
fn the_tools_are_the_reviewed_ones() {
    toolspec::check::assert_locked(tools!(), "tools.lock.json");
    toolspec::check::assert_no_lints(tools!());
}
