//! Writes to stderr from a thread of its own, so that a call neither pays for a system call nor
//! hangs on a client that never reads stderr.

use std::io::{self, Write};
use std::sync::{Condvar, Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;

/// Beyond this backlog, text is counted and dropped.
const MAX_BACKLOG_BYTES: usize = 8 << 20;
/// Under load, lines gather this long between writes.
const GATHERING_TIME: Duration = Duration::from_millis(10);
const FLUSH_TIME: Duration = Duration::from_secs(1);

static BACKLOG: Mutex<Backlog> = Mutex::new(Backlog::EMPTY);
static WRITER_CHANGED: Condvar = Condvar::new();

struct Backlog {
    text: Vec<u8>,
    dropped_bytes: usize,
    writer: Writer,
}

#[derive(Clone, Copy, PartialEq)]
enum Writer {
    Idle,
    Busy,
    /// A flush has waited for it in vain, so the next one need not.
    Stalled,
}

impl Backlog {
    const EMPTY: Self = Self {
        text: Vec::new(),
        dropped_bytes: 0,
        writer: Writer::Idle,
    };

    fn push(&mut self, text: &[u8]) {
        if self.text.len() < MAX_BACKLOG_BYTES {
            self.text.extend_from_slice(text);
        } else {
            self.dropped_bytes += text.len();
        }
    }

    fn take(&mut self) -> Vec<u8> {
        let mut text = std::mem::take(&mut self.text);
        let dropped = std::mem::take(&mut self.dropped_bytes);
        if dropped > 0 {
            let note = format!("\n{dropped} bytes were dropped, because stderr was not read\n");
            text.extend_from_slice(note.as_bytes());
        }
        text
    }
}

/// Queues `text` for stderr. It never waits for the reader.
pub(crate) fn write(text: &[u8]) {
    start_writer();
    let mut backlog = lock();
    backlog.push(text);
    if backlog.writer == Writer::Idle {
        backlog.writer = Writer::Busy;
        WRITER_CHANGED.notify_all();
    }
}

pub(super) fn start_writer() {
    static START_WRITER: Once = Once::new();
    START_WRITER.call_once(|| drop(std::thread::spawn(write_for_ever)));
}

/// Waits until what is queued has been written, for a second at most.
pub(crate) fn flush() {
    let (mut backlog, wait) = WRITER_CHANGED
        .wait_timeout_while(lock(), FLUSH_TIME, |backlog| backlog.writer == Writer::Busy)
        .unwrap_or_else(PoisonError::into_inner);
    if wait.timed_out() {
        backlog.writer = Writer::Stalled;
    }
}

/// The stderr that the process was started with, whatever descriptor 2 points at later.
#[cfg(unix)]
pub(super) fn original() -> io::Result<&'static std::fs::File> {
    use std::os::fd::AsFd;
    use std::sync::OnceLock;

    static ORIGINAL: OnceLock<std::fs::File> = OnceLock::new();
    if let Some(original) = ORIGINAL.get() {
        return Ok(original);
    }
    let copy = io::stderr().as_fd().try_clone_to_owned()?;
    Ok(ORIGINAL.get_or_init(|| copy.into()))
}

#[cfg(not(unix))]
fn original() -> io::Result<io::Stderr> {
    Ok(io::stderr())
}

fn lock() -> MutexGuard<'static, Backlog> {
    BACKLOG.lock().unwrap_or_else(PoisonError::into_inner)
}

fn write_for_ever() {
    loop {
        let text = next_text();
        // There is nowhere to report that stderr cannot be written.
        let _ = original().and_then(|mut stderr| stderr.write_all(&text));
        std::thread::sleep(GATHERING_TIME);
    }
}

fn next_text() -> Vec<u8> {
    let mut backlog = lock();
    while backlog.text.is_empty() {
        backlog.writer = Writer::Idle;
        WRITER_CHANGED.notify_all();
        backlog = WRITER_CHANGED
            .wait(backlog)
            .unwrap_or_else(PoisonError::into_inner);
    }
    backlog.writer = Writer::Busy;
    backlog.take()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_backlog_counts_what_it_drops() {
        let mut backlog = Backlog::EMPTY;
        backlog.push(&vec![b'.'; MAX_BACKLOG_BYTES]);
        backlog.push(b"lost");
        let text = String::from_utf8(backlog.take()).unwrap();
        assert_eq!(
            text.trim_start_matches('.'),
            "\n4 bytes were dropped, because stderr was not read\n"
        );
        backlog.push(b"kept");
        assert_eq!(backlog.take(), b"kept");
    }
}
