//! The default log. Lines go to stderr from a thread of their own, so that a call neither pays for
//! a system call nor hangs on a client that never reads stderr.

use std::io::{self, Write};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;

/// Beyond this backlog, lines are counted and dropped.
const MAX_BACKLOG_BYTES: usize = 8 << 20;
/// Under load, lines gather this long between writes.
const GATHERING_TIME: Duration = Duration::from_millis(10);
const LAST_FLUSH_TIME: Duration = Duration::from_secs(1);

/// Writes what is left when it is dropped.
pub(super) struct Log {
    queue: Arc<Queue>,
    ended: mpsc::Receiver<()>,
}

#[derive(Default)]
struct Queue {
    backlog: Mutex<Backlog>,
    changed: Condvar,
}

#[derive(Default)]
struct Backlog {
    lines: Vec<u8>,
    dropped: usize,
    is_closed: bool,
    is_awaited: bool,
}

/// None if the program has its own subscriber.
pub(super) fn start(default_filter: &str) -> Option<Log> {
    let wanted = std::env::var("RUST_LOG")
        .ok()
        .filter(|filter| !filter.is_empty());
    let filter: Targets = wanted
        .and_then(|filter| filter.parse().ok())
        .or_else(|| format!("{default_filter},rmcp=error").parse().ok())?;
    // At `trace`, rmcp logs whole messages, secrets included.
    let no_payloads = Targets::new()
        .with_default(LevelFilter::TRACE)
        .with_target("rmcp", LevelFilter::INFO);
    let queue = Arc::<Queue>::default();
    let lines = tracing_subscriber::fmt::layer()
        .with_target(false)
        .with_writer(Arc::clone(&queue));
    tracing::subscriber::set_global_default(
        tracing_subscriber::registry()
            .with(lines)
            .with(filter)
            .with(no_payloads),
    )
    .ok()?;
    let ((ending, ended), writer) = (mpsc::channel(), Arc::clone(&queue));
    std::thread::spawn(move || {
        writer.write_until_closed();
        drop(ending);
    });
    Some(Log { queue, ended })
}

impl Queue {
    fn lock(&self) -> MutexGuard<'_, Backlog> {
        self.backlog.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn write_until_closed(&self) {
        loop {
            let mut backlog = self.lock();
            backlog.is_awaited = true;
            backlog = self
                .changed
                .wait_while(backlog, |backlog| {
                    backlog.lines.is_empty() && !backlog.is_closed
                })
                .unwrap_or_else(PoisonError::into_inner);
            let is_closed = backlog.is_closed;
            let Backlog {
                mut lines, dropped, ..
            } = std::mem::replace(
                &mut *backlog,
                Backlog {
                    is_closed,
                    ..Backlog::default()
                },
            );
            drop(backlog);
            if dropped > 0 {
                lines.extend(
                    format!("{dropped} log lines were dropped, because stderr is not being read\n")
                        .bytes(),
                );
            }
            // There is nowhere to report that the log cannot be written.
            let _ = io::stderr().write_all(&lines);
            if is_closed {
                return;
            }
            drop(
                self.changed
                    .wait_timeout_while(self.lock(), GATHERING_TIME, |backlog| !backlog.is_closed),
            );
        }
    }
}

impl Write for &Queue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut backlog = self.lock();
        if backlog.lines.len() < MAX_BACKLOG_BYTES {
            backlog.lines.extend_from_slice(line);
        } else {
            backlog.dropped += 1;
        }
        if std::mem::take(&mut backlog.is_awaited) {
            self.changed.notify_one();
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        self.queue.lock().is_closed = true;
        self.queue.changed.notify_one();
        let _ = self.ended.recv_timeout(LAST_FLUSH_TIME);
    }
}
