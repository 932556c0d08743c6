//! The default log: one line on stderr for each `tracing` event, in tracing-subscriber's format.
//!
//! That crate would add four crates to every build, and its layers cost more than a small call.
//! A program that wants more than lines sets a subscriber of its own.

mod filter;
mod subscriber;

use self::filter::Filter;
use self::subscriber::Lines;
use crate::serve::stderr;

/// Writes what is left of the log when it is dropped.
pub(super) struct Log;

/// Logs what `RUST_LOG` asks for, or else `default_filter`. `None` if the program has its own
/// subscriber.
pub(super) fn start(default_filter: &str) -> Option<Log> {
    let wanted = std::env::var("RUST_LOG").unwrap_or_default();
    let filter = Filter::parse(&wanted).or_else(|| Filter::parse(default_filter))?;
    tracing::subscriber::set_global_default(Lines::new(filter, stderr::write)).ok()?;
    Some(Log)
}

impl Drop for Log {
    fn drop(&mut self) {
        stderr::flush();
    }
}
