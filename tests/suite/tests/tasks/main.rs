//! Calls that outlast their request: MCP's tasks extension.
#![cfg(unix)]

mod client;
mod memory;
#[path = "../common/process.rs"]
mod process;
mod redis;
#[path = "../webhook/redis_server.rs"]
mod redis_server;
mod stopping;
