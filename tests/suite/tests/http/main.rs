//! MCP over HTTP.
#![cfg(unix)]

mod endpoint;
#[path = "../common/process.rs"]
mod process;
