//! Accepts connections until the process is told to stop, and loses no request on the way out.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::response::IntoResponse;
use futures_util::FutureExt;
use http::StatusCode;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tower::ServiceExt;

#[cfg(feature = "http")]
pub(crate) use super::body::BODY_TIME;
pub(crate) use super::body::read_body;
use super::connection::{self, Handler};
use super::port;
use super::signals::{DRAIN_TIME, Signals};
use super::watchdog::Watchdog;

const HEALTH_PATH: &str = "/healthz";
/// How long a full listener waits for a connection to end before it asks again.
const ROOM_TIME: Duration = Duration::from_secs(1);

/// As [`serve_handler`], for an axum router.
#[cfg(feature = "webhook")]
pub(crate) async fn serve_router(
    listener: TcpListener,
    router: Router,
    pending_work: impl Future<Output = ()>,
) -> io::Result<()> {
    serve_handler(listener, handler_of(router), || (), pending_work).await
}

pub(crate) fn handler_of(router: Router) -> Handler {
    // `with_state` builds the routes now, and not again for each request.
    let router: Router = router.with_state(());
    Arc::new(move |request| {
        let response = router.clone().oneshot(request);
        response.map(IntoResponse::into_response).boxed()
    })
}

/// Serves `handler` and `/healthz`. At a stop signal it closes the port, calls `on_stop`, and
/// waits for the open requests and then for `pending_work`.
///
/// # Errors
/// `TimedOut` if [`DRAIN_TIME`] or a second signal cut that wait short.
pub(crate) async fn serve_handler(
    listener: TcpListener,
    handler: Handler,
    on_stop: impl FnOnce(),
    pending_work: impl Future<Output = ()>,
) -> io::Result<()> {
    let _watchdog = Watchdog::start()?;
    let mut signals = Signals::listen()?;
    #[cfg(unix)]
    if super::exit::is_process_owned() {
        super::relay::include_stdout()?;
    }
    let stopping = CancellationToken::new();
    let mut connections = Connections {
        handler: with_health(handler, stopping.clone()),
        open: JoinSet::new(),
        close: watch::Sender::new(()),
    };
    tokio::select! {
        () = connections.accept_for_ever(&listener) => {}
        () = signals.next() => {}
    }

    tracing::info!("stopping: no new connections, and calls in flight are finished");
    stopping.cancel();
    on_stop();
    for stream in port::close(listener).await? {
        connections.spawn(stream);
    }
    let drained = async {
        connections.finish().await;
        pending_work.await;
    };
    tokio::select! {
        () = drained => return Ok(()),
        () = sleep(DRAIN_TIME) => {}
        () = signals.second() => {}
    }
    let message = "calls were still running at the end, and were stopped";
    Err(io::Error::new(io::ErrorKind::TimedOut, message))
}

fn with_health(handler: Handler, stopping: CancellationToken) -> Handler {
    Arc::new(move |request| {
        if request.uri().path() != HEALTH_PATH {
            return handler(request);
        }
        let health = if stopping.is_cancelled() {
            (StatusCode::SERVICE_UNAVAILABLE, "stopping\n")
        } else {
            (StatusCode::OK, "ok\n")
        };
        std::future::ready(health.into_response()).boxed()
    })
}

/// The open connections. Dropping this drops them.
struct Connections {
    handler: Handler,
    open: JoinSet<()>,
    /// A change asks each open connection to close once it has no request in flight.
    close: watch::Sender<()>,
}

impl Connections {
    async fn accept_for_ever(&mut self, listener: &TcpListener) {
        let limit = connection::max_connections();
        loop {
            while self.open.try_join_next().is_some() {}
            if self.open.len() >= limit {
                self.make_room(format!("all {limit} connections are in use"))
                    .await;
                continue;
            }
            match listener.accept().await {
                Ok((stream, _)) => self.spawn(stream),
                Err(error) if is_one_clients_fault(&error) => {}
                Err(error) => self.make_room(format!("cannot accept: {error}")).await,
            }
        }
    }

    /// Closes silent and idle connections, so that they cannot lock out a caller.
    async fn make_room(&mut self, reason: String) {
        tracing::warn!("{reason}; closing the idle connections");
        self.close.send_replace(());
        if self.open.is_empty() {
            sleep(ROOM_TIME).await;
        } else {
            let _ = timeout(ROOM_TIME, self.open.join_next()).await;
        }
    }

    fn spawn(&mut self, stream: TcpStream) {
        // Progress is many small writes.
        let _ = stream.set_nodelay(true);
        let handler = Arc::clone(&self.handler);
        let close = self.close.subscribe();
        self.open.spawn(connection::serve(stream, handler, close));
    }

    async fn finish(&mut self) {
        self.close.send_replace(());
        while self.open.join_next().await.is_some() {}
    }
}

fn is_one_clients_fault(error: &io::Error) -> bool {
    use io::ErrorKind::{ConnectionAborted, ConnectionRefused, ConnectionReset};
    matches!(
        error.kind(),
        ConnectionAborted | ConnectionRefused | ConnectionReset
    )
}
