//! Runs an axum router until the process is told to stop, and loses no request on the way out.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes, HttpBody};
use axum::serve::Listener;
use futures_util::StreamExt;
use http::StatusCode;
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;

use super::signals;
use super::watchdog::Watchdog;

/// Between closing the port and closing idle connections. A connection that was just accepted
/// looks idle until its request arrives, and a proxy does not repeat a POST that it has sent.
const ARRIVAL_TIME: Duration = Duration::from_millis(500);
const BODY_TIME: Duration = Duration::from_secs(30);
/// A client that is still sending would see a reset and not the 413, so the rest is skipped this long.
const SKIPPING_TIME: Duration = Duration::from_secs(1);

/// `give_up` is first polled at the stop signal. If it ends before the requests do, so does this.
pub(crate) async fn serve(
    listener: TcpListener,
    router: Router,
    give_up: impl Future<Output = ()>,
) -> io::Result<()> {
    let _watchdog = Watchdog::start();
    let (signal, stopping) = (signals::stop_signal()?, CancellationToken::new());
    let port = Port {
        address: listener.local_addr()?,
        listener: Some(listener),
        waiting: Vec::new(),
        stopping: stopping.clone(),
    };
    let stopped = stopping.clone();
    let serving = axum::serve(port, router).with_graceful_shutdown(async move {
        signal.await;
        tracing::info!("stopping: no new connections, and calls in flight are finished");
        stopping.cancel();
        tokio::time::sleep(ARRIVAL_TIME).await;
    });
    tokio::select! {
        served = serving => served,
        () = async { stopped.cancelled().await; give_up.await } => Err(io::Error::new(io::ErrorKind::TimedOut, "requests were still open at the end, and were dropped")),
    }
}

struct Port {
    listener: Option<TcpListener>,
    address: SocketAddr,
    /// What the kernel had accepted when the port was closed; closing would have reset them.
    waiting: Vec<(TcpStream, SocketAddr)>,
    stopping: CancellationToken,
}

impl Listener for Port {
    type Io = TcpStream;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (TcpStream, SocketAddr) {
        if let Some(listener) = &mut self.listener
            && let Some((stream, peer)) = self
                .stopping
                .run_until_cancelled(Listener::accept(listener))
                .await
        {
            // Progress is many small writes.
            let _ = stream.set_nodelay(true);
            return (stream, peer);
        }
        if let Some(Ok(listener)) = self.listener.take().map(TcpListener::into_std) {
            let accepted: Vec<_> = std::iter::from_fn(|| listener.accept().ok()).collect();
            drop(listener);
            let adopt = |(stream, peer): (std::net::TcpStream, _)| {
                Some((
                    stream
                        .set_nonblocking(true)
                        .and_then(|()| TcpStream::from_std(stream))
                        .ok()?,
                    peer,
                ))
            };
            self.waiting = accepted.into_iter().filter_map(adopt).collect();
        }
        match self.waiting.pop() {
            Some(connection) => connection,
            None => std::future::pending().await,
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        Ok(self.address)
    }
}

/// The whole body, or the status that refuses it.
pub(crate) async fn read_body(body: Body, max_bytes: usize) -> Result<Bytes, (StatusCode, String)> {
    let mut is_too_large = body.size_hint().lower() > max_bytes as u64;
    let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::new());
    let read = async {
        while !is_too_large && let Some(chunk) = chunks.next().await {
            bytes.extend_from_slice(
                &chunk
                    .map_err(|_| (StatusCode::BAD_REQUEST, "The body ended early.".to_owned()))?,
            );
            is_too_large = bytes.len() > max_bytes;
        }
        Ok(())
    };
    let too_slow = |_| {
        (
            StatusCode::REQUEST_TIMEOUT,
            "The body took over 30 seconds.".to_owned(),
        )
    };
    tokio::time::timeout(BODY_TIME, read)
        .await
        .map_err(too_slow)??;
    if is_too_large {
        let _ = tokio::time::timeout(SKIPPING_TIME, async {
            while let Some(Ok(_)) = chunks.next().await {}
        })
        .await;
        return Err((
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("The body is over the limit of {} MiB.", max_bytes >> 20),
        ));
    }
    Ok(bytes.into())
}
