//! MCP over HTTP, and how every server ends.
#![cfg(unix)]

mod access;
mod ending;
mod endpoint;
mod limits;
mod oauth;
#[path = "../common/process.rs"]
mod process;
mod requests;
mod subscriptions;
mod unruly;
