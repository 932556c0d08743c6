//! A call that goes on after its request has been answered.
//!
//! The whole call, layers included, is one future. When a `task` tool has its arguments and
//! answers, that future stops at a gate. The adapter then gets it as a [`RunningTask`], records the
//! task, and opens the gate by polling it again.

use std::fmt;
use std::pin::Pin;
use std::sync::{Mutex, PoisonError};
use std::task::{Context, Poll};
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::sync::{oneshot, watch};
use tokio_util::task::task_tracker::{TaskTracker, TaskTrackerToken};

use super::{CallContext, Output, Progress, ToolError};

/// The rest of a call of a `#[tool(task)]`. The tool's body starts when this is first polled, and
/// dropping it cancels the call.
#[must_use = "the tool runs only while this is polled"]
pub struct RunningTask {
    call: BoxFuture<'static, Result<Output, ToolError>>,
    arrival: Arrival,
    /// Keeps a server from ending while the adapter still stores the result.
    running: Vec<TaskTrackerToken>,
}

/// What a call tells the adapter when it reaches the gate.
pub(crate) struct Arrival {
    timeout: Duration,
    progress: watch::Receiver<Option<Progress>>,
    open_gate: Option<oneshot::Sender<()>>,
}

/// Where a call that may become a task stops before the tool's body. It can be passed once.
pub(crate) struct TaskGate(Mutex<Option<oneshot::Sender<Arrival>>>);

impl TaskGate {
    pub(crate) fn new() -> (Self, oneshot::Receiver<Arrival>) {
        let (arrive, arrival) = oneshot::channel();
        (Self(Mutex::new(Some(arrive))), arrival)
    }

    /// Waits until the adapter has recorded the task, and gives the context that the body gets.
    pub(crate) async fn pass(
        &self,
        context: CallContext,
        timeout: Duration,
    ) -> Result<CallContext, ToolError> {
        let arrive = self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
        let Some(arrive) = arrive else {
            // A layer is trying again, inside the task.
            return Ok(context);
        };
        let (report, progress) = watch::channel(None);
        let (open_gate, opened) = oneshot::channel();
        // If nobody listens, `opened` fails too.
        let _ = arrive.send(Arrival {
            timeout,
            progress,
            open_gate: Some(open_gate),
        });
        if opened.await.is_err() {
            return Err(ToolError::new("The task was dropped before it started."));
        }
        Ok(context.with_progress(move |progress| {
            report.send_replace(Some(progress));
            std::future::ready(())
        }))
    }
}

impl RunningTask {
    pub(crate) fn new(
        call: BoxFuture<'static, Result<Output, ToolError>>,
        arrival: Arrival,
        running: TaskTrackerToken,
    ) -> Self {
        Self {
            call,
            arrival,
            running: vec![running],
        }
    }

    /// Has `tracker` count this task as running until it is dropped.
    #[allow(dead_code, reason = "only the MCP adapter has tasks")]
    pub(crate) fn tracked_by(mut self, tracker: &TaskTracker) -> Self {
        self.running.push(tracker.token());
        self
    }

    /// How long the tool may run.
    pub fn timeout(&self) -> Duration {
        self.arrival.timeout
    }

    /// The tool's latest report.
    pub fn progress(&self) -> watch::Receiver<Option<Progress>> {
        self.arrival.progress.clone()
    }
}

impl Future for RunningTask {
    type Output = Result<Output, ToolError>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        if let Some(gate) = self.arrival.open_gate.take() {
            // A layer may have given up on the call meanwhile, and then says so below.
            let _ = gate.send(());
        }
        self.call.as_mut().poll(context)
    }
}

impl fmt::Debug for RunningTask {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("RunningTask")
            .field("timeout", &self.timeout())
            .finish_non_exhaustive()
    }
}
