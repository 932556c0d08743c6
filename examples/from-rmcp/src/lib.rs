//! What the server has both before and after: its data, and a resource.

use rmcp::model::{ListResourcesResult, Resource, ServerCapabilities, ServerConfig};

/// Items and their quantities.
pub struct Stock(pub Vec<(&'static str, u32)>);

impl Stock {
    /// A few items.
    pub fn sample() -> Self {
        Self(vec![("bolt", 40), ("nut", 3), ("washer", 0)])
    }

    /// The items with at most `quantity` left.
    pub fn at_most(&self, quantity: u32) -> String {
        self.0
            .iter()
            .filter(|(_, left)| *left <= quantity)
            .map(|(item, _)| *item)
            .collect::<Vec<_>>()
            .join(", ")
    }
}

/// The server's capabilities.
pub fn info() -> ServerConfig {
    ServerConfig::new(
        ServerCapabilities::builder()
            .enable_tools()
            .enable_resources()
            .build(),
    )
}

/// The server's resources.
pub fn resources() -> ListResourcesResult {
    ListResourcesResult::with_all_items(vec![Resource::new(
        "https://example.com/floor-plan.png",
        "floor plan",
    )])
}
