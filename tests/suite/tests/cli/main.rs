//! The command line.
#![cfg(unix)]

mod backend;
mod commands;
#[path = "../common/process.rs"]
mod process;
