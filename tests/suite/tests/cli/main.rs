//! The command line.
#![cfg(unix)]

mod commands;
#[path = "../common/process.rs"]
mod process;
