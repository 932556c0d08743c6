//! The catalog, the registry and MCP on stdio.
#![cfg(unix)]

mod asking;
mod calls;
mod catalog;
mod docs;
mod layers;
#[path = "../common/process.rs"]
mod process;
mod run_time;
mod stdio;
mod structure;
