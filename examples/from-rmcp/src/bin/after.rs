use std::sync::Arc;

use from_rmcp::Stock;
use rmcp::handler::server::tool::ToolCallContext;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ListResourcesResult, ListToolsResult,
    PaginatedRequestParams, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use toolspec::mcp::{Server, Stdio};
use toolspec::{Caller, Registry, State, tools};

#[toolspec::tool(
    what = "Name the items that are running out.",
    use_when = "the user asks what to reorder.",
    not_for = "how many kinds of item there are.",
    output = "item names, separated by commas.",
    gotcha = "items that are sold out are included.",
    read_only
)]
async fn low_stock(
    /// The most pieces that still count as low.
    #[arg(default = 5)]
    threshold: u32,
    stock: State<Stock>,
) -> String {
    stock.at_most(threshold)
}

struct Warehouse {
    stock: Arc<Stock>,
    moved: Server,
}

#[rmcp::tool_router]
impl Warehouse {
    #[rmcp::tool(description = "Count items")]
    async fn count_items(&self) -> String {
        self.stock.0.len().to_string()
    }
}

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

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(
            [Self::tool_router().list_all(), self.moved.tools(&context)].concat(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if self.moved.has_tool(&request.name, &context) {
            return self.moved.call_tool(request, context).await;
        }
        Self::tool_router()
            .call(ToolCallContext::new(self, request, context))
            .await
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let stock = Arc::new(Stock::sample());
    let registry = Registry::builder(tools!())
        .shared_state(Arc::clone(&stock))
        .build()?;
    let moved = Server::new(registry).with_local_caller(Caller::owner());
    Ok(Stdio::claim()?.serve(Warehouse { stock, moved }).await?)
}

#[test]
fn the_tools_are_the_reviewed_ones() {
    toolspec::check::assert_locked(tools!(), "tools.lock.json");
    toolspec::check::assert_no_lints(tools!());
}
