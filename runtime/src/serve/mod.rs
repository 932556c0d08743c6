//! What the servers share: signals, the standard streams, the listener and its limits.

#[cfg(any(feature = "http", feature = "webhook"))]
pub(crate) mod listen;
pub(crate) mod signals;
#[cfg(feature = "mcp")]
pub(crate) mod streams;
pub(crate) mod watchdog;
