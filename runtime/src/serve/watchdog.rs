//! Keeps a server responsive while a tool blocks its thread.
//!
//! If the tokio worker that was watching sockets and timers runs into blocking code, the others
//! sleep on, and the whole server stalls. Waking any of them makes it take over.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use futures_util::FutureExt;

use super::{exit, stderr};

const LONGEST_STALL: Duration = Duration::from_millis(100);

/// Runs until it is dropped.
pub(crate) struct Watchdog {
    _running: mpsc::Sender<()>,
}

impl Watchdog {
    pub(crate) fn start() -> Self {
        let runtime = tokio::runtime::Handle::current();
        let (_running, dropped) = mpsc::channel();
        std::thread::spawn(move || {
            // From this thread, the log's writer delays neither the handshake nor the first call.
            if exit::is_process_owned() {
                stderr::start_writer();
            }
            while dropped.recv_timeout(LONGEST_STALL) == Err(RecvTimeoutError::Timeout) {
                runtime.spawn(async {}.boxed());
            }
        });
        Self { _running }
    }
}
