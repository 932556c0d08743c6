//! Keeps a server responsive while a tool blocks its thread.
//!
//! If the tokio worker that was watching sockets and timers runs into blocking code, the others
//! sleep on, and the whole server stalls. Waking any of them makes it take over.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

const LONGEST_STALL: Duration = Duration::from_millis(100);

/// Runs until it is dropped.
pub(crate) struct Watchdog {
    _alive: mpsc::Sender<()>,
}

impl Watchdog {
    pub(crate) fn start() -> Self {
        let (runtime, (alive, dropped)) = (tokio::runtime::Handle::current(), mpsc::channel());
        std::thread::spawn(move || {
            while dropped.recv_timeout(LONGEST_STALL) == Err(RecvTimeoutError::Timeout) {
                runtime.spawn(async {});
            }
        });
        Self { _alive: alive }
    }
}
