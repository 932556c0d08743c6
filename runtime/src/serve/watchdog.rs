//! Keeps a server responsive while a tool blocks its thread.
//!
//! If the tokio worker that was watching sockets and timers runs into blocking code, the others
//! sleep on, and the whole server stalls. Waking any of them makes it take over.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::task::AtomicWaker;

const LONGEST_STALL: Duration = Duration::from_millis(100);

/// Runs until it is dropped.
pub(crate) struct Watchdog(
    #[cfg_attr(
        not(feature = "mcp"),
        expect(dead_code, reason = "it keeps the thread going")
    )]
    Arc<AtomicWaker>,
);

impl Watchdog {
    pub(crate) fn start() -> Self {
        let (runtime, waiting) = (
            tokio::runtime::Handle::current(),
            Arc::<AtomicWaker>::default(),
        );
        let watched = Arc::downgrade(&waiting);
        std::thread::spawn(move || {
            loop {
                std::thread::sleep(LONGEST_STALL);
                let Some(waiting) = watched.upgrade() else {
                    return;
                };
                runtime.spawn(async move { waiting.wake() }.boxed());
            }
        });
        Self(waiting)
    }

    /// For a task that may be waiting on something behind a blocked tool.
    #[cfg(feature = "mcp")]
    pub(crate) fn wake_at_next_round(&self, context: &std::task::Context<'_>) {
        self.0.register(context.waker());
    }
}
