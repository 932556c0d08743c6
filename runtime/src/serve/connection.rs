//! One HTTP connection, and the limits that keep a silent or slow client from holding it.

use std::convert::Infallible;
use std::io::{self, IoSlice};
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::body::Body;
use axum::extract::Request;
use axum::response::Response;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::sync::watch;
use tokio::time::{Sleep, sleep};

/// From accepting a connection to the end of its first request's headers.
const FIRST_REQUEST_TIME: Duration = Duration::from_secs(10);
/// From a response to the end of the next request's headers. Load balancers keep idle connections
/// for 60 seconds, and a request is lost if the server closes one first.
const IDLE_TIME: Duration = Duration::from_secs(75);
/// How long a client may take none of a response.
const WRITE_TIME: Duration = Duration::from_secs(30);
/// Between being asked to close and closing. A connection that was just accepted looks idle until
/// its request arrives, and a proxy does not repeat a POST that it has sent.
const ARRIVAL_TIME: Duration = Duration::from_millis(500);
const MAX_HEADER_BYTES: usize = 64 << 10;
const MAX_CONNECTIONS: usize = 4096;

/// Answers one request.
pub(crate) type Handler = Arc<dyn Fn(Request) -> BoxFuture<'static, Response> + Send + Sync>;

/// How many connections a listener holds. A quarter of the descriptors stays free for the tools.
pub(crate) fn max_connections() -> usize {
    let share = descriptor_limit().map_or(usize::MAX, |limit| limit / 4 * 3);
    share.clamp(1, MAX_CONNECTIONS)
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "the standard library cannot read a limit")]
fn descriptor_limit() -> Option<usize> {
    // SAFETY: `sysconf` only reads a setting.
    usize::try_from(unsafe { libc::sysconf(libc::_SC_OPEN_MAX) }).ok()
}

#[cfg(not(unix))]
fn descriptor_limit() -> Option<usize> {
    None
}

/// Serves `stream` until the client leaves or oversteps a limit. After a change of `close`, the
/// connection ends as soon as it has no request in flight.
pub(super) async fn serve(
    stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    handler: Handler,
    mut close: watch::Receiver<()>,
) {
    let has_request = AtomicBool::new(false);
    let service = hyper::service::service_fn(|request: Request<hyper::body::Incoming>| {
        has_request.store(true, Ordering::Relaxed);
        handler(request.map(Body::new)).map(Ok::<_, Infallible>)
    });
    let stream = WriteTimeout {
        stream,
        deadline: None,
    };
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(IDLE_TIME)
        .max_header_size(MAX_HEADER_BYTES)
        .max_buf_size(MAX_HEADER_BYTES)
        .serve_connection(TokioIo::new(stream), service)
        .with_upgrades();
    let mut connection = pin!(connection);

    let stayed_silent = async {
        sleep(FIRST_REQUEST_TIME).await;
        if has_request.load(Ordering::Relaxed) {
            std::future::pending::<()>().await;
        }
    };
    let asked_to_close = async {
        let _ = close.changed().await;
        sleep(ARRIVAL_TIME).await;
    };
    // A connection's errors are its client's, and are not worth a log line.
    tokio::select! {
        biased;
        _ = &mut connection => return,
        () = stayed_silent => return,
        () = asked_to_close => {}
    }
    if has_request.load(Ordering::Relaxed) {
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
    }
}

/// Fails a write that has made no progress for [`WRITE_TIME`]. hyper has no such limit.
struct WriteTimeout<S> {
    stream: S,
    deadline: Option<Pin<Box<Sleep>>>,
}

impl<S> WriteTimeout<S> {
    fn limit(
        &mut self,
        written: Poll<io::Result<usize>>,
        context: &mut Context<'_>,
    ) -> Poll<io::Result<usize>> {
        if written.is_ready() {
            self.deadline = None;
            return written;
        }
        let deadline = self
            .deadline
            .get_or_insert_with(|| Box::pin(sleep(WRITE_TIME)));
        ready!(deadline.as_mut().poll(context));
        Poll::Ready(Err(io::ErrorKind::TimedOut.into()))
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for WriteTimeout<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for WriteTimeout<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write(context, bytes);
        self.limit(written, context)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write_vectored(context, slices);
        self.limit(written, context)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}

/// The clock is tokio's paused one, so these tests do not wait.
#[cfg(test)]
mod tests {
    use axum::response::IntoResponse;
    use tokio::io::AsyncWriteExt;
    use tokio::time::Instant;

    use super::*;

    const CALL_TIME: Duration = Duration::from_secs(100);

    /// How long a connection lives whose client sends `sent`, and then neither sends nor reads.
    async fn lifetime(sent: &str, close: watch::Receiver<()>) -> Duration {
        let handler: Handler = Arc::new(|request| {
            Box::pin(async move {
                match request.uri().path() {
                    "/large" => return vec![0; 1 << 20].into_response(),
                    "/slow" => sleep(CALL_TIME).await,
                    _ => {}
                }
                ().into_response()
            })
        });
        let (mut client, server) = tokio::io::duplex(256 << 10);
        client.write_all(sent.as_bytes()).await.unwrap();
        let started = Instant::now();
        serve(server, handler, close).await;
        started.elapsed()
    }

    #[tokio::test(start_paused = true)]
    async fn every_way_to_stall_has_its_limit() {
        let endless_header = format!("GET / HTTP/1.1\r\nA: {}", "a".repeat(MAX_HEADER_BYTES));
        let (_keep_open, close) = watch::channel(());
        for (sent, limit) in [
            ("", FIRST_REQUEST_TIME),
            ("GET / HT", FIRST_REQUEST_TIME),
            ("GET / HTTP/1.1\r\n\r\n", IDLE_TIME),
            ("GET / HTTP/1.1\r\n\r\nGET / HT", IDLE_TIME),
            ("GET /slow HTTP/1.1\r\n\r\n", CALL_TIME + IDLE_TIME),
            ("GET /large HTTP/1.1\r\n\r\n", WRITE_TIME),
            (&endless_header, Duration::ZERO),
        ] {
            assert_eq!(lifetime(sent, close.clone()).await, limit, "{sent:.40}");
        }
    }

    #[tokio::test(start_paused = true)]
    async fn closing_waits_only_for_a_request_in_flight() {
        let (ask, close) = watch::channel(());
        ask.send_replace(());
        for (sent, limit) in [
            ("", ARRIVAL_TIME),
            ("GET / HT", ARRIVAL_TIME),
            ("GET / HTTP/1.1\r\n\r\nGET / HT", ARRIVAL_TIME),
            ("GET /slow HTTP/1.1\r\n\r\n", CALL_TIME),
        ] {
            assert_eq!(lifetime(sent, close.clone()).await, limit, "{sent}");
        }
    }
}
