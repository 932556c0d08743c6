//! Keeps `println!`, panics and child processes from hanging on a stderr that nobody reads, and
//! from failing on one that is closed.
//!
//! Descriptor 2 is pointed at a pipe of our own, and a thread moves what arrives there into the
//! bounded queue of [`stderr`].
#![expect(
    unsafe_code,
    reason = "the standard library can neither redirect a stream nor run code at exit"
)]

use std::fs::File;
use std::io::{self, PipeReader, Read};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, RawFd};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::Duration;

use super::stderr;

/// How long the last words of a process get to pass through the relay.
const PASSING_TIME: Duration = Duration::from_millis(100);

/// Disconnects when the relay has read its pipe to the end.
static EMPTIED: Mutex<Option<mpsc::Receiver<()>>> = Mutex::new(None);

/// Starts the relay, once, if stderr is a pipe or a socket. Terminals and files are left alone.
#[allow(
    dead_code,
    reason = "the webhook alone leaves the streams to its program"
)]
pub(super) fn start() -> io::Result<()> {
    static IS_STARTED: AtomicBool = AtomicBool::new(false);

    let kind = stderr::original()?.metadata()?.file_type();
    let can_stall = kind.is_fifo() || kind.is_socket();
    if !can_stall || IS_STARTED.swap(true, Ordering::Relaxed) {
        return Ok(());
    }
    let (reader, writer) = io::pipe()?;
    let (emptying, emptied) = mpsc::channel();
    *EMPTIED.lock().unwrap_or_else(PoisonError::into_inner) = Some(emptied);
    std::thread::spawn(move || {
        pass_on(reader);
        drop(emptying);
    });
    redirect(libc::STDERR_FILENO, writer.as_fd())?;

    let on_abort = delay_abort as extern "C" fn(libc::c_int) as libc::sighandler_t;
    // SAFETY: neither function unwinds, and `delay_abort` is async-signal-safe.
    unsafe {
        libc::atexit(finish);
        let previous = libc::signal(libc::SIGABRT, on_abort);
        if previous != libc::SIG_DFL {
            libc::signal(libc::SIGABRT, previous);
        }
    }
    Ok(())
}

/// Sends stdout through the relay too, if both streams were one, as after `2>&1`. This is for a
/// server whose protocol is not on stdout.
#[cfg(any(feature = "http", feature = "webhook"))]
pub(super) fn include_stdout() -> io::Result<()> {
    if is_same_stream(io::stdout().as_fd(), stderr::original()?.as_fd())? {
        redirect(libc::STDOUT_FILENO, io::stderr().as_fd())?;
    }
    Ok(())
}

/// Points the standard descriptor `stream` at what `target` refers to.
pub(super) fn redirect(stream: RawFd, target: BorrowedFd) -> io::Result<()> {
    // SAFETY: `target` is open, and `dup2` leaves the standard descriptor open throughout.
    if unsafe { libc::dup2(target.as_raw_fd(), stream) } < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(())
}

/// Whether both descriptors lead to one pipe, socket or file.
pub(super) fn is_same_stream(first: BorrowedFd, second: BorrowedFd) -> io::Result<bool> {
    let first = File::from(first.try_clone_to_owned()?).metadata()?;
    let second = File::from(second.try_clone_to_owned()?).metadata()?;
    Ok(first.dev() == second.dev() && first.ino() == second.ino())
}

fn pass_on(mut reader: PipeReader) {
    let mut chunk = vec![0; 64 << 10];
    loop {
        match reader.read(&mut chunk) {
            Ok(length @ 1..) => stderr::write(&chunk[..length]),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Ok(0) | Err(_) => return,
        }
    }
}

/// Runs at exit, and delivers what is still in the pipe.
extern "C" fn finish() {
    let emptied = EMPTIED.lock().unwrap_or_else(PoisonError::into_inner);
    if close_pipe().is_ok()
        && let Some(emptied) = &*emptied
    {
        // A child process that is still running keeps the pipe open.
        let _ = emptied.recv_timeout(PASSING_TIME);
    }
    stderr::flush();
}

fn close_pipe() -> io::Result<()> {
    // SAFETY: a null stream stands for all of C's streams, which `exit` would flush too late.
    unsafe { libc::fflush(std::ptr::null_mut()) };
    let nothing = File::create("/dev/null")?;
    if is_same_stream(io::stdout().as_fd(), io::stderr().as_fd())? {
        redirect(libc::STDOUT_FILENO, nothing.as_fd())?;
    }
    redirect(libc::STDERR_FILENO, nothing.as_fd())
}

/// A stack overflow or a failed allocation prints its message just before it aborts.
extern "C" fn delay_abort(signal: libc::c_int) {
    std::thread::sleep(PASSING_TIME);
    // SAFETY: both functions are async-signal-safe.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}
