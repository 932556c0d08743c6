//! MCP on the standard streams.

mod lines;
mod message;
mod outbox;
mod quick;
mod transport;

use std::time::Duration;
use std::{fmt, io};

use futures_util::future::BoxFuture;
use rmcp::service::ServerInitializeError;
use rmcp::{ServerHandler, ServiceExt};
use tokio::sync::oneshot;
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;

use self::transport::{LineTransport, Remains};
use super::Server;
use super::incoming::OpenTasks;
use crate::call::Caller;
use crate::registry::Registry;
use crate::serve::watchdog::Watchdog;
use crate::serve::{signals, streams};

/// How long the last responses get to go out, at least, even after the time for calls has ended.
const LAST_FLUSH_TIME: Duration = Duration::from_millis(500);

/// Serves `registry` on stdin and stdout, as the process's owner. See [`Stdio`].
///
/// ```no_run
/// # async fn serve() -> anyhow::Result<()> {
/// let registry = toolspec::Registry::builder(toolspec::tools!()).build()?;
/// toolspec::mcp::serve_stdio(registry).await?;
/// # Ok(()) }
/// ```
///
/// # Errors
/// As [`Stdio::claim`] and [`Stdio::serve`].
pub fn serve_stdio(registry: Registry) -> BoxFuture<'static, io::Result<()>> {
    Box::pin(async {
        let stdio = Stdio::claim()?;
        let server = Stdio::server_for(registry, Caller::owner()).await?;
        stdio.serve(server).await
    })
}

/// The process's stdin and stdout, taken over for the protocol.
///
/// Every request with an id is answered, whatever is wrong with its line. A message may have
/// 16 MiB. At the end of input, SIGTERM or Ctrl-C, calls and tasks get time to finish, and
/// serving ends within 30 seconds. In a `main` of your own, tokio then still waits for any
/// `spawn_blocking` that a tool left behind, until the next signal.
pub struct Stdio {
    input: streams::Input,
    output: streams::Output,
    stop_signal: BoxFuture<'static, ()>,
}

impl Stdio {
    /// From here on, `println!` and child processes write to stderr and read nothing, so call it
    /// before any set-up that may print. It needs a tokio runtime with I/O enabled.
    ///
    /// # Errors
    /// If a stream cannot be copied or a signal cannot be listened for.
    pub fn claim() -> io::Result<Self> {
        let (input, output) = streams::claim_standard_streams()?;
        Ok(Self {
            input,
            output,
            stop_signal: Box::pin(signals::stop_signal()?),
        })
    }

    /// Serves any rmcp handler until the input ends or the process is told to stop.
    ///
    /// # Errors
    /// If the handshake fails, or `TimedOut` if calls had to be stopped.
    pub async fn serve<H: ServerHandler>(self, handler: H) -> io::Result<()> {
        let _watchdog = Watchdog::start()?;
        let stop_service = CancellationToken::new();
        let (send_remains, remains) = oneshot::channel();
        let transport = LineTransport::new(self, stop_service.clone(), send_remains);
        let served = match handler.serve_with_ct(transport, stop_service).await {
            Ok(running) => running.waiting().await.map(drop).map_err(io::Error::other),
            // The input ended before the client said anything.
            Err(ServerInitializeError::ConnectionClosed(_) | ServerInitializeError::Cancelled) => {
                Ok(())
            }
            Err(error) => Err(io::Error::other(error)),
        };
        if let Ok(remains) = remains.await {
            finish(remains).await?;
        }
        served
    }

    /// The server for the process's own client, ready for its first request.
    pub(crate) async fn server_for(registry: Registry, caller: Caller) -> io::Result<Server> {
        // A client asks for the list next, so the schemas are written during the handshake. This
        // starts from the far end, so that the two share the work if they meet.
        let catalog = registry.current_catalog();
        let writing: BoxFuture<'static, ()> = Box::pin(async move {
            for tool in catalog.tools().iter().rev() {
                tool.input_schema();
                tool.output_schema();
            }
        });
        tokio::spawn(writing);
        let server = Server::new(registry).with_local_caller(caller);
        server.connect().await?;
        Ok(server)
    }
}

impl fmt::Debug for Stdio {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Stdio").finish_non_exhaustive()
    }
}

/// Writes the last responses, waits for tasks, and says whether calls had to be stopped.
async fn finish(mut remains: Remains) -> io::Result<()> {
    let soonest = Instant::now() + LAST_FLUSH_TIME;
    let deadline = remains.deadline.unwrap_or(soonest).max(soonest);
    let flush = std::future::poll_fn(|context| remains.outbox.poll_flush(context));
    // A client that has stopped reading does not hold up the exit.
    let _ = timeout_at(deadline, flush).await;
    let OpenTasks(tasks) = remains.tasks;
    tasks.close();
    let tasks_ended = timeout_at(deadline, tasks.wait()).await.is_ok();
    if remains.gave_up || !tasks_ended {
        let message = "calls were still running when the time to finish ran out, and were stopped";
        return Err(io::Error::new(io::ErrorKind::TimedOut, message));
    }
    Ok(())
}
