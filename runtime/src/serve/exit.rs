//! Ends a process that tokio would keep alive.
//!
//! A runtime that is dropped waits for its blocking threads, however long they take. So a tool
//! that timed out in `spawn_blocking` keeps `#[tokio::main]` from ever returning.

use std::sync::atomic::{AtomicBool, Ordering};

use futures_util::FutureExt;

use super::stderr;

static IS_OWNED: AtomicBool = AtomicBool::new(false);

/// Declares that the process exists to run the server that is about to start. A second signal
/// then ends it at once, and so does the deadline after the first.
#[cfg(feature = "cli")]
#[allow(dead_code, reason = "a build may have no server")]
pub(crate) fn own_process() {
    IS_OWNED.store(true, Ordering::Relaxed);
    // Started from there, the log's writer delays neither the handshake nor the first call.
    if let Ok(sidecar) = super::sidecar::runtime() {
        sidecar.spawn(async { stderr::start_writer() }.boxed());
    }
    #[cfg(unix)]
    if let Err(error) = super::relay::start() {
        tracing::warn!("a tool that prints may hang if stderr is not read: {error}");
    }
}

#[cfg(any(feature = "mcp", feature = "webhook"))]
pub(super) fn is_process_owned() -> bool {
    IS_OWNED.load(Ordering::Relaxed)
}

/// Exits with `code` if the process is still there two seconds after the current runtime began to
/// shut down. Until then, the rest of `main` runs undisturbed.
#[cfg(feature = "cli")]
pub(crate) fn when_stuck(code: std::process::ExitCode) {
    const SHUTDOWN_TIME: std::time::Duration = std::time::Duration::from_secs(2);

    let (running, shutting_down) = std::sync::mpsc::channel::<()>();
    drop_with_runtime(running);
    std::thread::spawn(move || {
        let _ = shutting_down.recv();
        std::thread::sleep(SHUTDOWN_TIME);
        let has_failed = code != std::process::ExitCode::SUCCESS;
        now(has_failed.into(), "a blocking thread is still running");
    });
}

/// Keeps `value` until the current runtime begins to shut down.
pub(super) fn drop_with_runtime(value: impl Send + 'static) {
    let keeping = async move {
        let _kept = value;
        std::future::pending::<()>().await;
    };
    tokio::spawn(keeping.boxed());
}

pub(super) fn now(code: i32, reason: &str) -> ! {
    stderr::write(format!("exiting now: {reason}\n").as_bytes());
    stderr::flush();
    std::process::exit(code)
}
