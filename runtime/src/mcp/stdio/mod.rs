//! MCP on the standard streams.

mod batch;
mod direct;
mod lines;
mod message;
mod outbox;
mod transport;

use std::any::Any;
use std::io;
use std::time::Duration;

use futures_util::future::BoxFuture;
use rmcp::service::ServerInitializeError;
use rmcp::{ServerHandler, ServiceExt};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use self::outbox::Outbox;
use self::transport::LineTransport;
use super::Server;
use crate::call::Caller;
use crate::catalog::Tool;
use crate::registry::Registry;
use crate::serve::{signals, streams};

/// How long a client that has stopped reading may hold up the exit.
const LAST_FLUSH_TIME: Duration = Duration::from_secs(30);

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
    Box::pin(async { Stdio::claim()?.serve_registry(registry).await })
}

/// The process's stdin and stdout, taken over for the protocol.
///
/// Every request with an id is answered, whatever is wrong with its line. A message may have
/// 16 MiB. At the end of input, SIGTERM or Ctrl-C, calls in flight get 30 seconds to finish.
pub struct Stdio {
    input: streams::Input,
    output: streams::Output,
    stop: BoxFuture<'static, ()>,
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
            stop: Box::pin(signals::stop_signal()?),
        })
    }

    /// Serves any rmcp handler until the input ends or the process is told to stop.
    ///
    /// # Errors
    /// If the handshake fails, or `TimedOut` if calls had to be stopped.
    pub async fn serve<H: ServerHandler>(self, handler: H) -> io::Result<()> {
        let (give_up, (return_outbox, outbox)) = (
            CancellationToken::new(),
            oneshot::channel::<(Outbox, bool)>(),
        );
        let (ours, target) = (
            (&handler as &dyn Any).downcast_ref::<Server>().cloned(),
            direct::Target::default(),
        );
        let transport = LineTransport::new(self, target.clone(), give_up.clone(), return_outbox);
        let served = match handler.serve_with_ct(transport, give_up).await {
            Ok(running) => {
                ours.map(|server| target.set((server, running.peer().clone())));
                running.waiting().await.map(drop).map_err(io::Error::other)
            }
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(io::Error::other(error)),
        };
        let Ok((mut outbox, gave_up)) = outbox.await else {
            return served;
        };
        let flush_time = if gave_up {
            Duration::from_secs(1)
        } else {
            LAST_FLUSH_TIME
        };
        let _ = tokio::time::timeout(
            flush_time,
            std::future::poll_fn(|context| outbox.poll_flush(context)),
        )
        .await;
        if gave_up {
            Err(io::Error::new(
                io::ErrorKind::TimedOut,
                "calls were still running 30 seconds after the end, and were stopped",
            ))
        } else {
            served
        }
    }

    pub(crate) async fn serve_registry(self, registry: Registry) -> io::Result<()> {
        // A client asks for the list next. From the far end, so that the two share the work if they meet.
        let catalog = registry.catalog().clone();
        std::thread::spawn(move || catalog.tools().iter().rev().for_each(Tool::prepare_schemas));
        self.serve(Server::new(registry).with_local_caller(Caller::owner()))
            .await
    }
}

/// For the fuzzer and the tests: feeds `chunks` through the line filter. For each line that is not
/// blank, gives the message that rmcp would get, or the answers that the client gets instead.
// Generic, so that it is compiled only where it is used.
pub fn screen_lines<'a>(
    chunks: impl IntoIterator<Item = &'a [u8]>,
    max_bytes: usize,
) -> Vec<Result<serde_json::Value, Vec<serde_json::Value>>> {
    let mut lines = lines::Lines::new(max_bytes);
    let mut screened = Vec::new();
    for chunk in chunks.into_iter().chain([&b"\n"[..]]) {
        lines.buffer().extend_from_slice(chunk);
        while let Some(line) = lines.next() {
            screened.push(message::screen(line).map(|message| serde_json::json!(message)));
        }
    }
    screened
}
