//! The Jilingtu platform's webhook.
#![cfg(unix)]

mod endpoint;
mod platform;
#[path = "../common/process.rs"]
mod process;
mod redis;
mod redis_server;
mod sync;
