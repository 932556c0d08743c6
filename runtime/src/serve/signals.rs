//! The signals that tell a server to stop.

use std::io;

/// How long calls in flight get to finish when a server is told to stop.
#[cfg(feature = "mcp")]
pub(crate) const DRAIN_TIME: std::time::Duration = std::time::Duration::from_secs(30);

/// Resolves at SIGTERM or Ctrl-C. It listens from this call on, not from the first poll.
pub(crate) fn stop_signal() -> io::Result<impl Future<Output = ()> + Send + 'static> {
    #[cfg(unix)]
    let (mut first, mut second) = {
        use tokio::signal::unix::{SignalKind, signal};
        (
            signal(SignalKind::terminate())?,
            signal(SignalKind::interrupt())?,
        )
    };
    #[cfg(windows)]
    let (mut first, mut second) = (
        tokio::signal::windows::ctrl_break()?,
        tokio::signal::windows::ctrl_c()?,
    );
    Ok(async move {
        tokio::select! {
            _ = first.recv() => {}
            _ = second.recv() => {}
        }
    })
}
