//! Takes the standard streams over for a protocol.
#![expect(
    unsafe_code,
    reason = "the standard library cannot redirect the standard streams"
)]

use std::fs::File;
use std::io::{self, Read};

use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};

pub(crate) type Input = Box<dyn AsyncRead + Send + Unpin>;
pub(crate) type Output = Box<dyn AsyncWrite + Send + Unpin>;

/// Takes private copies of stdin and stdout, then points stdin at nothing and stdout at stderr.
#[cfg(unix)]
pub(crate) fn claim_standard_streams() -> io::Result<(Input, Output)> {
    use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
    use std::os::unix::fs::{FileTypeExt, MetadataExt};

    use tokio::net::unix::pipe;

    let copy = |stream: BorrowedFd| stream.try_clone_to_owned().map(File::from);
    let (input, output, log) = (
        copy(io::stdin().as_fd())?,
        copy(io::stdout().as_fd())?,
        copy(io::stderr().as_fd())?,
    );
    for (source, target) in [
        (&File::open("/dev/null")?, libc::STDIN_FILENO),
        (&log, libc::STDOUT_FILENO),
    ] {
        // SAFETY: `source` is open, and `dup2` leaves the standard descriptor open throughout.
        if unsafe { libc::dup2(source.as_raw_fd(), target) } < 0 {
            return Err(io::Error::last_os_error());
        }
    }

    // Pipes and sockets go on the reactor, which saves two thread switches a message. That makes
    // them non-blocking, which would break `eprintln!` if stderr were the same stream.
    let log = log.metadata()?;
    let pollable = |file: &File| {
        file.metadata()
            .ok()
            .filter(|own| (own.dev(), own.ino()) != (log.dev(), log.ino()))
            .map(|own| own.file_type())
    };
    let socket = |file: File| {
        let socket = std::os::unix::net::UnixStream::from(OwnedFd::from(file));
        socket
            .set_nonblocking(true)
            .and_then(|()| tokio::net::UnixStream::from_std(socket))
    };
    let input: Input = match pollable(&input) {
        Some(kind) if kind.is_fifo() => Box::new(pipe::Receiver::from_file(input)?),
        Some(kind) if kind.is_socket() => Box::new(socket(input)?),
        _ => read_on_a_thread(input),
    };
    let output: Output = match pollable(&output) {
        Some(kind) if kind.is_fifo() => Box::new(pipe::Sender::from_file(output)?),
        Some(kind) if kind.is_socket() => Box::new(socket(output)?),
        _ => Box::new(tokio::fs::File::from_std(output)),
    };
    Ok((input, output))
}

/// Takes private copies of stdin and stdout, then points stdin at nothing and stdout at stderr.
#[cfg(windows)]
pub(crate) fn claim_standard_streams() -> io::Result<(Input, Output)> {
    use std::os::windows::io::{AsHandle, AsRawHandle, BorrowedHandle, IntoRawHandle};

    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
    use windows_sys::Win32::System::Console::{STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle};

    let copy = |stream: BorrowedHandle| stream.try_clone_to_owned().map(File::from);
    let (input, output) = (
        copy(io::stdin().as_handle())?,
        copy(io::stdout().as_handle())?,
    );
    let swaps = [
        (
            STD_INPUT_HANDLE,
            io::stdin().as_raw_handle(),
            File::open("NUL")?,
        ),
        (
            STD_OUTPUT_HANDLE,
            io::stdout().as_raw_handle(),
            copy(io::stderr().as_handle())?,
        ),
    ];
    for (stream, original, replacement) in swaps {
        // SAFETY: both handles are open, and the replacement is never closed.
        let is_set = unsafe {
            SetHandleInformation(original, HANDLE_FLAG_INHERIT, 0);
            SetStdHandle(stream, replacement.into_raw_handle())
        };
        if is_set == 0 {
            return Err(io::Error::last_os_error());
        }
    }
    Ok((
        read_on_a_thread(input),
        Box::new(tokio::fs::File::from_std(output)),
    ))
}

/// A plain thread, because the runtime waits for its blocking pool when it shuts down, and this
/// read may never return.
fn read_on_a_thread(mut file: File) -> Input {
    const CHUNK: usize = 64 << 10;
    let (input, mut feed) = tokio::io::duplex(CHUNK);
    let runtime = tokio::runtime::Handle::current();
    std::thread::spawn(move || {
        let mut chunk = vec![0; CHUNK];
        while let Ok(length @ 1..) = file.read(&mut chunk) {
            if runtime.block_on(feed.write_all(&chunk[..length])).is_err() {
                break;
            }
        }
    });
    Box::new(input)
}
