//! What the servers share: signals, the standard streams, the listener and its limits, and the
//! end of the process.

#[cfg(any(feature = "http", feature = "webhook"))]
mod body;
#[cfg(any(feature = "http", feature = "webhook"))]
pub(crate) mod connection;
pub(crate) mod exit;
#[cfg(any(feature = "http", feature = "webhook"))]
pub(crate) mod listen;
#[cfg(any(feature = "http", feature = "webhook"))]
mod port;
#[cfg(unix)]
mod relay;
mod sidecar;
#[cfg(any(feature = "mcp", feature = "webhook"))]
pub(crate) mod signals;
pub(crate) mod stderr;
#[cfg(feature = "mcp")]
pub(crate) mod streams;
#[cfg(any(feature = "mcp", feature = "webhook"))]
pub(crate) mod watchdog;
