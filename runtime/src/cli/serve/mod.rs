//! The commands that serve, and the settings of [`App`](super::App) that only they read.

#[cfg(feature = "http")]
mod http;
#[cfg(feature = "mcp")]
pub(super) mod mcp;
#[cfg(any(feature = "http", feature = "webhook"))]
mod network;
#[cfg(feature = "webhook")]
pub(super) mod webhook;

#[derive(Default)]
pub(super) struct Servers {
    #[cfg(feature = "mcp")]
    handler: Option<Box<dyn mcp::TeamHandler>>,
    #[cfg(feature = "http")]
    http: crate::mcp::http::Http,
    #[cfg(feature = "http")]
    http_steps: network::Steps<crate::mcp::http::Http>,
    #[cfg(feature = "webhook")]
    webhook_steps: network::Steps<crate::webhook::Webhook>,
}
