//! MCP over HTTP, and how every server ends.
#![cfg(unix)]

mod access;
mod endpoint;
mod limits;
#[path = "../common/process.rs"]
mod process;
mod requests;
mod unruly;
