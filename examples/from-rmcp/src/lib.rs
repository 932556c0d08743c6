//! What the server has both before and after: its data, its request types and a resource.

use std::collections::BTreeMap;
use std::sync::Mutex;

use rmcp::ErrorData;
use rmcp::model::{
    CallToolResult, ContentBlock, Implementation, ListResourcesResult, Resource,
    ServerCapabilities, ServerConfig,
};

/// Items and their quantities.
pub struct Stock(Mutex<BTreeMap<&'static str, u32>>);

impl Stock {
    /// A few items.
    pub fn sample() -> Self {
        Self(Mutex::new([("bolt", 40), ("nut", 3), ("washer", 0)].into()))
    }

    /// The items with at most `quantity` left.
    pub fn at_most(&self, quantity: u32) -> Vec<&'static str> {
        let mut items = self.0.lock().unwrap().clone();
        items.retain(|_, left| *left <= quantity);
        items.into_keys().collect()
    }

    /// Takes pieces off the shelf, and gives how many are left.
    pub fn take(&self, item: &str, pieces: u32) -> Result<u32, ErrorData> {
        let mut items = self.0.lock().unwrap();
        let Some(left) = items.get_mut(item).filter(|left| **left >= pieces) else {
            let message = format!("There are not {pieces} pieces of {item}.");
            return Err(ErrorData::invalid_params(message, None));
        };
        *left -= pieces;
        Ok(*left)
    }
}

/// The arguments of `low_stock`.
#[derive(serde::Deserialize, schemars::JsonSchema)]
pub struct LowStock {
    /// The most pieces that still count as low; 5 if left out.
    pub threshold: Option<u32>,
}

/// The arguments of `take_out`.
#[derive(serde::Deserialize, schemars::JsonSchema)]
pub struct TakeOut {
    /// The item's name.
    pub item: String,
    /// How many pieces to take.
    pub pieces: u32,
}

/// A result of one text.
pub fn text(text: String) -> Result<CallToolResult, ErrorData> {
    Ok(CallToolResult::success(vec![ContentBlock::text(text)]))
}

/// The server's name, capabilities and instructions.
pub fn info() -> ServerConfig {
    let capabilities = ServerCapabilities::builder()
        .enable_tools()
        .enable_resources();
    ServerConfig::new(capabilities.build())
        .with_server_info(Implementation::new("warehouse", "1.0.0"))
        .with_instructions("Item names are singular, in lower case.")
}

/// The server's resources.
pub fn resources() -> ListResourcesResult {
    let plan = Resource::new("https://example.com/floor-plan.png", "floor plan");
    ListResourcesResult::with_all_items(vec![plan])
}
