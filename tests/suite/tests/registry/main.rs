//! The catalog, the registry and MCP on stdio.
#![cfg(unix)]

mod asking;
mod calls;
mod catalog;
mod docs;
mod layers;
mod operations;
#[path = "../common/process.rs"]
mod process;
mod protocol;
mod run_time;
mod secrets;
mod session;
mod stdio;
mod structure;
