//! Takes the standard streams over for a protocol.

use std::fs::File;
use std::io::{self, Read};

use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};

pub(crate) type Input = Box<dyn AsyncRead + Send + Unpin>;
pub(crate) type Output = Box<dyn AsyncWrite + Send + Unpin>;

/// Takes private copies of stdin and stdout, then points stdin at nothing and stdout at stderr.
#[cfg(unix)]
pub(crate) fn claim_standard_streams() -> io::Result<(Input, Output)> {
    use std::os::fd::AsFd;

    use tokio::net::unix::pipe;

    use super::relay;

    let input = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let output = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    relay::start()?;
    relay::redirect(libc::STDIN_FILENO, File::open("/dev/null")?.as_fd())?;
    relay::redirect(libc::STDOUT_FILENO, io::stderr().as_fd())?;

    let input: Input = match Kind::of(&input)? {
        Kind::Pipe => Box::new(pipe::Receiver::from_file(input)?),
        Kind::Socket => Box::new(socket(input)?),
        Kind::Blocking => read_on_a_thread(input),
    };
    let output: Output = match Kind::of(&output)? {
        Kind::Pipe => Box::new(pipe::Sender::from_file(output)?),
        Kind::Socket => Box::new(socket(output)?),
        Kind::Blocking => Box::new(tokio::fs::File::from_std(output)),
    };
    Ok((input, output))
}

/// Pipes and sockets go on the reactor, which saves two thread switches a message.
#[cfg(unix)]
enum Kind {
    Pipe,
    Socket,
    Blocking,
}

#[cfg(unix)]
impl Kind {
    fn of(stream: &File) -> io::Result<Self> {
        use std::os::fd::AsFd;
        use std::os::unix::fs::FileTypeExt;

        // The reactor makes a stream non-blocking, and writes to stderr would then fail.
        let stderr = super::stderr::original()?;
        if super::relay::is_same_stream(stream.as_fd(), stderr.as_fd())? {
            return Ok(Self::Blocking);
        }
        Ok(match stream.metadata()?.file_type() {
            kind if kind.is_fifo() => Self::Pipe,
            kind if kind.is_socket() => Self::Socket,
            _ => Self::Blocking,
        })
    }
}

#[cfg(unix)]
fn socket(stream: File) -> io::Result<tokio::net::UnixStream> {
    let socket = std::os::unix::net::UnixStream::from(std::os::fd::OwnedFd::from(stream));
    socket.set_nonblocking(true)?;
    tokio::net::UnixStream::from_std(socket)
}

/// Takes private copies of stdin and stdout, then points stdin at nothing and stdout at stderr.
#[cfg(windows)]
#[expect(
    unsafe_code,
    reason = "the standard library cannot redirect the standard streams"
)]
pub(crate) fn claim_standard_streams() -> io::Result<(Input, Output)> {
    use std::os::windows::io::{AsHandle, AsRawHandle, BorrowedHandle, IntoRawHandle};

    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
    use windows_sys::Win32::System::Console::{STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle};

    let copy = |stream: BorrowedHandle| stream.try_clone_to_owned().map(File::from);
    let input = copy(io::stdin().as_handle())?;
    let output = copy(io::stdout().as_handle())?;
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
