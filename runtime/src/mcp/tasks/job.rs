//! The replica's side of a running task: its body, and the heartbeat beside it.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use serde_json::json;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::TaskRunner;
use super::snapshot::Snapshot;
use crate::call::{ErrorKind, Output, Progress, RunningTask, ToolError, json_size};
use crate::mcp::convert;
use crate::store::{Key, LEASE, Unreachable, Write};

/// How soon a task learns that another replica has cancelled it.
const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(1);
/// Progress is written no more often than this, however often the tool reports it.
const MIN_WRITE_INTERVAL: Duration = Duration::from_millis(100);

pub(super) struct Job {
    runner: TaskRunner,
    key: Key,
    /// The task as it was created.
    snapshot: Snapshot,
    /// Ends both the body and the heartbeat. Whichever of them ends first cancels it.
    stop: CancellationToken,
}

impl Job {
    pub(super) fn new(runner: TaskRunner, key: Key, snapshot: Snapshot) -> Self {
        let stop = CancellationToken::new();
        runner.local_jobs().push((key, stop.clone()));
        Self {
            runner,
            key,
            snapshot,
            stop,
        }
    }

    /// The heartbeat has its own tokio task, so a body that blocks its thread is not taken for dead.
    pub(super) fn spawn(self, task: RunningTask) {
        let stop = self.stop.clone();
        let job = Arc::new(self);
        let heartbeat = Arc::clone(&job).heartbeat(task.progress());
        spawn_until(stop.clone(), Box::pin(heartbeat));
        spawn_until(stop, Box::pin(job.run(task)));
    }

    async fn run(self: Arc<Self>, mut task: RunningTask) {
        // Only borrowed: a server that is stopping waits for its drop, and so for the stored result.
        let outcome = (&mut task).await;
        let text = self.ended(outcome).to_text();
        if self.try_to_finish(&text).await {
            return;
        }
        // A Redis that is nearly full refuses the result, and still takes the heartbeat.
        let lost = ToolError::new("The tool ran to its end, but its result could not be stored.");
        self.try_to_finish(&self.ended(Err(lost)).to_text()).await;
    }

    /// Whether the store has answered within a lease.
    async fn try_to_finish(&self, text: &str) -> bool {
        let started = Instant::now();
        while self.finish(text).await.is_err() {
            if started.elapsed() >= LEASE {
                return false;
            }
            sleep(HEARTBEAT_INTERVAL).await;
        }
        true
    }

    /// A crash fails the task. Any other error completes it, with a result for the model to read.
    fn ended(&self, outcome: Result<Output, ToolError>) -> Snapshot {
        let mut snapshot = self.snapshot.clone();
        if let Err(error) = &outcome
            && error.kind() == ErrorKind::Internal
        {
            snapshot.touch();
            return snapshot.failed(&error.to_string());
        }
        let result = json!(convert::result(outcome));
        let bytes = json_size(&result);
        let limit = self.runner.0.settings.max_result_bytes;
        if bytes <= limit {
            return snapshot.completed(result);
        }
        let too_large = ToolError::new(format!(
            "The tool ran to its end, but its result has {bytes} bytes, and the server keeps at most {limit}. If it is safe to run again, ask for less."
        ));
        snapshot.completed(json!(convert::result(Err(too_large))))
    }

    /// Writes the latest progress and renews the lease. Returns once the task has to stop.
    async fn heartbeat(self: Arc<Self>, mut progress: watch::Receiver<Option<Progress>>) {
        let mut snapshot = self.snapshot.clone();
        let mut last_renewal = Instant::now();
        loop {
            match timeout(HEARTBEAT_INTERVAL, progress.changed()).await {
                Ok(Ok(())) => {
                    if let Some(latest) = &*progress.borrow_and_update() {
                        snapshot.report(latest);
                    }
                }
                Ok(Err(_no_more_reports)) => sleep(HEARTBEAT_INTERVAL).await,
                Err(_no_news) => {}
            }
            match self.renew(&snapshot.to_text()).await {
                Ok(Write::Stored) => last_renewal = Instant::now(),
                // Cancelled, finished, expired, or given up for dead.
                Ok(Write::NotRunning) => return,
                // The other replicas now report it as failed, so its caller may be starting it anew.
                Err(Unreachable) if last_renewal.elapsed() >= LEASE => {
                    tracing::error!("a task is given up, as the store of tasks cannot be reached");
                    return;
                }
                Err(Unreachable) => {}
            }
            sleep(MIN_WRITE_INTERVAL).await;
        }
    }

    async fn renew(&self, text: &str) -> Result<Write, Unreachable> {
        self.runner.store().await?.renew(self.key, text).await
    }

    async fn finish(&self, text: &str) -> Result<Write, Unreachable> {
        self.runner.store().await?.finish(self.key, text).await
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.runner.local_jobs().retain(|(key, _)| *key != self.key);
    }
}

/// Runs `work` until it ends or `stop` is cancelled, and then cancels `stop`.
fn spawn_until(stop: CancellationToken, work: BoxFuture<'static, ()>) {
    tokio::spawn(async move {
        let _cancel_at_the_end = stop.clone().drop_guard();
        stop.run_until_cancelled(work).await;
    });
}
