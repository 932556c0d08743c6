//! Keeps a server responsive while a tool blocks its thread.
//!
//! If the tokio worker that was watching sockets and timers runs into blocking code, the others
//! sleep on, and the whole server stalls. Waking any of them makes it take over.

use std::io;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::runtime::Handle;
use tokio_util::task::AbortOnDropHandle;

use super::sidecar;

const LONGEST_STALL: Duration = Duration::from_millis(100);

/// Runs until it is dropped.
pub(crate) struct Watchdog {
    _waking: AbortOnDropHandle<()>,
}

impl Watchdog {
    /// Watches the current runtime.
    pub(crate) fn start() -> io::Result<Self> {
        let watched = Handle::current();
        let waking = async move {
            loop {
                tokio::time::sleep(LONGEST_STALL).await;
                watched.spawn(async {}.boxed());
            }
        };
        let waking = sidecar::runtime()?.spawn(waking.boxed());
        Ok(Self {
            _waking: AbortOnDropHandle::new(waking),
        })
    }
}
