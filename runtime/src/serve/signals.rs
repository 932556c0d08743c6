//! The signals that tell a server to stop: SIGTERM and Ctrl-C.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};
#[cfg(windows)]
use tokio::signal::windows::{CtrlBreak, CtrlC, ctrl_break, ctrl_c};

use super::{exit, sidecar};

/// How long calls in flight get to finish when a server is told to stop.
pub(crate) const DRAIN_TIME: Duration = Duration::from_secs(30);
/// After [`DRAIN_TIME`], how long a server has to say that its calls were stopped.
const LAST_ANSWER_TIME: Duration = Duration::from_secs(3);
/// Wrappers such as `timeout` signal both a process and its group. That counts as one signal.
const ECHO_TIME: Duration = Duration::from_millis(50);

/// Each runtime that has run a server holds a clone, until it begins to shut down.
static RUNTIMES: LazyLock<Arc<()>> = LazyLock::new(Arc::default);

/// Resolves at the first signal. It listens from this call on, not from the first poll.
#[cfg(feature = "mcp")]
pub(crate) fn stop_signal() -> io::Result<impl Future<Output = ()> + Send + 'static> {
    let mut signals = Signals::listen()?;
    Ok(async move { signals.next().await })
}

pub(crate) struct Signals {
    #[cfg(unix)]
    terminate: Signal,
    #[cfg(unix)]
    interrupt: Signal,
    #[cfg(windows)]
    terminate: CtrlBreak,
    #[cfg(windows)]
    interrupt: CtrlC,
}

impl Signals {
    /// Listens on behalf of a server on the current runtime.
    pub(crate) fn listen() -> io::Result<Self> {
        let signals = Self::register()?;
        exit::drop_with_runtime(Arc::clone(&RUNTIMES));
        start_backstop()?;
        Ok(signals)
    }

    pub(crate) async fn next(&mut self) {
        tokio::select! {
            _ = self.terminate.recv() => {}
            _ = self.interrupt.recv() => {}
        }
    }

    /// Resolves at a signal that is no echo of the one just received.
    pub(crate) async fn second(&mut self) {
        tokio::time::sleep(ECHO_TIME).await;
        while self.next().now_or_never().is_some() {}
        self.next().await;
    }

    #[cfg(unix)]
    fn register() -> io::Result<Self> {
        Ok(Self {
            terminate: signal(SignalKind::terminate())?,
            interrupt: signal(SignalKind::interrupt())?,
        })
    }

    #[cfg(windows)]
    fn register() -> io::Result<Self> {
        Ok(Self {
            terminate: ctrl_break()?,
            interrupt: ctrl_c()?,
        })
    }
}

/// Listening takes a signal's default action away for good. So the sidecar, which no tool can
/// block, makes sure that signals can still end the process.
fn start_backstop() -> io::Result<()> {
    static IS_STARTED: AtomicBool = AtomicBool::new(false);
    if IS_STARTED.swap(true, Ordering::Relaxed) {
        return Ok(());
    }
    let runtime = sidecar::runtime()?;
    let _entered = runtime.enter();
    let signals = Signals::register()?;
    let backstop: BoxFuture<()> = Box::pin(async { exit::now(1, reason_to_exit(signals).await) });
    runtime.spawn(backstop);
    Ok(())
}

async fn reason_to_exit(mut signals: Signals) -> &'static str {
    loop {
        signals.next().await;
        if exit::is_process_owned() {
            return tokio::select! {
                () = signals.second() => "a second signal arrived",
                () = tokio::time::sleep(DRAIN_TIME + LAST_ANSWER_TIME) => "the time to stop is over",
            };
        }
        // The process is someone else's. It is ended only if no server's runtime can react.
        if Arc::strong_count(&RUNTIMES) == 1 {
            // This very signal may have ended the server, and `main` may be about to return.
            tokio::time::sleep(Duration::from_secs(1)).await;
            return "a signal arrived after the server had ended";
        }
    }
}
