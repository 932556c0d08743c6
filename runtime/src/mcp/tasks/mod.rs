//! MCP's tasks extension: a call that goes on after its request, while the client polls.
//!
//! Everything that a poll needs is in the [store](crate::store), so any replica can answer it.

mod job;
mod snapshot;

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;
use std::{fmt, io};

use rmcp::ErrorData;
use rmcp::model::{CallToolResponse, CreateTaskResult, GetTaskResult};
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use self::job::Job;
use self::snapshot::Snapshot;
use super::convert;
use crate::call::{Caller, RunningTask, ToolError};
use crate::store::{
    self, Key, Limits, MAX_FINISHED_BYTES, Record, Reservation, Store, Unreachable, WhenFull,
};

/// No task is kept for longer, whatever its timeout.
const MAX_LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Where the calls of `#[tool(task)]` tools are kept, and their limits.
///
/// ```
/// use std::time::Duration;
///
/// use toolspec::mcp::{Server, Tasks};
///
/// # fn serve(registry: toolspec::Registry) {
/// let tasks = Tasks::new().max_tasks(500).keep_for(Duration::from_secs(24 * 60 * 60));
/// let server = Server::new(registry).with_tasks(tasks);
/// # }
/// ```
#[derive(Clone)]
#[must_use]
pub struct Tasks {
    redis_url: Option<String>,
    max_tasks: usize,
    max_result_bytes: usize,
    keep_for: Duration,
    requires_extension: bool,
}

impl Tasks {
    /// The default limits. Tasks are kept in memory, or in Redis if `TOOLSPEC_REDIS_URL` is set.
    pub fn new() -> Self {
        Self {
            redis_url: store::redis_url_from_env(),
            max_tasks: 10_000,
            max_result_bytes: 4 << 20,
            keep_for: Duration::from_secs(60 * 60),
            requires_extension: false,
        }
    }

    /// Keeps tasks in this Redis, so that any replica can answer a poll or a cancel.
    #[cfg(feature = "redis")]
    pub fn redis(mut self, url: impl Into<String>) -> Self {
        self.redis_url = Some(url.into());
        self
    }

    /// How many tasks are kept at once, running or ended; the default is 10,000. Beyond that, a
    /// call is refused and does not run.
    pub fn max_tasks(mut self, max_tasks: usize) -> Self {
        self.max_tasks = max_tasks;
        self
    }

    /// The largest result that is kept, as JSON; the default is 4 MiB. A larger one is replaced by
    /// an error which says that the tool did run.
    pub fn max_result_bytes(mut self, max_result_bytes: usize) -> Self {
        self.max_result_bytes = max_result_bytes;
        self
    }

    /// The least time that a client has to fetch a result; the default is one hour. A task lives
    /// from its creation for its tool's timeout plus this, and for at most 30 days.
    pub fn keep_for(mut self, keep_for: Duration) -> Self {
        self.keep_for = keep_for;
        self
    }

    /// Refuses a call of a task tool from a client without the tasks extension, where the default
    /// is to run it as a plain call. This is for servers behind a proxy that cuts long requests off.
    pub fn require_extension(mut self) -> Self {
        self.requires_extension = true;
        self
    }
}

impl Default for Tasks {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Tasks {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Tasks")
            .field("uses_redis", &self.redis_url.is_some())
            .field("max_tasks", &self.max_tasks)
            .field("max_result_bytes", &self.max_result_bytes)
            .field("keep_for", &self.keep_for)
            .field("requires_extension", &self.requires_extension)
            .finish()
    }
}

/// Starts tasks, and answers the `tasks/*` methods. Cloning is cheap.
#[derive(Clone)]
pub(super) struct TaskRunner(Arc<Inner>);

struct Inner {
    settings: Tasks,
    namespace: Key,
    store: OnceLock<Store>,
    /// The tasks that run in this process, so that a cancel here need not wait for a heartbeat.
    local_jobs: Mutex<Vec<(Key, CancellationToken)>>,
}

impl TaskRunner {
    /// Replicas share their tasks if they have the same `server_name`.
    pub(super) fn new(settings: Tasks, server_name: &str) -> Self {
        Self(Arc::new(Inner {
            settings,
            namespace: Key::of(&["tasks", server_name]),
            store: OnceLock::new(),
            local_jobs: Mutex::default(),
        }))
    }

    /// Opens the store now, which otherwise happens at its first use.
    pub(super) async fn connect(&self) -> io::Result<()> {
        self.open_store().await.map_err(io::Error::other)?;
        Ok(())
    }

    /// Whether a task tool is refused to a client that has not declared the extension.
    pub(super) fn requires_extension(&self) -> bool {
        self.0.settings.requires_extension
    }

    /// Records the task and then starts its body, so a task that cannot be recorded never runs.
    pub(super) async fn start(&self, caller: &Caller, task: RunningTask) -> CallToolResponse {
        let id = Uuid::new_v4().to_string();
        let key = key_of(caller, &id);
        let lifetime = task.timeout().saturating_add(self.0.settings.keep_for);
        let lifetime = lifetime.min(MAX_LIFETIME);
        let snapshot = Snapshot::working(lifetime);
        let reservation = match self.store().await {
            Ok(store) => store.reserve(key, &snapshot.to_text(), lifetime).await,
            Err(unreachable) => Err(unreachable),
        };
        let reason = match reservation {
            Ok(Reservation::New) => {
                let handle = CreateTaskResult::new(snapshot.to_task(&id));
                Job::new(self.clone(), key, snapshot).spawn(task);
                return CallToolResponse::Task(handle);
            }
            Ok(Reservation::StoreFull | Reservation::Duplicate) => "is full",
            Err(Unreachable) => "cannot be reached",
        };
        tracing::warn!("a call was refused, as the store of tasks {reason}");
        let refusal = ToolError::new(format!(
            "The server's store of tasks {reason}, so this call did not run. Try again later."
        ));
        convert::result(Err(refusal)).into()
    }

    pub(super) async fn get(&self, caller: &Caller, id: &str) -> Result<GetTaskResult, ErrorData> {
        let snapshot = self.read(key_of(caller, id)).await?;
        Ok(GetTaskResult::new(snapshot.into_detailed_task(id)))
    }

    /// A task asks its questions before it exists, so there is never an answer to take.
    pub(super) async fn update(&self, caller: &Caller, id: &str) -> Result<(), ErrorData> {
        self.read(key_of(caller, id)).await?;
        Ok(())
    }

    /// A task that has ended stays as it is.
    pub(super) async fn cancel(&self, caller: &Caller, id: &str) -> Result<(), ErrorData> {
        let key = key_of(caller, id);
        let cancelled = self.read(key).await?.cancelled();
        let store = self.store().await?;
        store.finish(key, &cancelled.to_text()).await?;
        for (running, stop) in self.local_jobs().iter() {
            if *running == key {
                stop.cancel();
            }
        }
        Ok(())
    }

    async fn read(&self, key: Key) -> Result<Snapshot, ErrorData> {
        match self.store().await?.read(key).await? {
            Some(Record::Running(text) | Record::Finished(text)) => Snapshot::from_text(&text),
            Some(Record::Abandoned(text)) => Ok(Snapshot::from_text(&text)?.failed(
                "The server that ran this task stopped before it ended. It may have done part of its work, and will not be run again.",
            )),
            Some(Record::Discarded) | None => Err(ErrorData::invalid_params(
                "Unknown task. It has expired, or this caller did not start it.",
                None,
            )),
        }
    }

    async fn store(&self) -> Result<&Store, Unreachable> {
        self.open_store().await.map_err(|reason| {
            tracing::error!("{reason}");
            Unreachable
        })
    }

    async fn open_store(&self) -> Result<&Store, String> {
        let inner = &*self.0;
        if let Some(store) = inner.store.get() {
            return Ok(store);
        }
        let limits = Limits {
            max_records: inner.settings.max_tasks,
            max_finished_bytes: MAX_FINISHED_BYTES,
            when_full: WhenFull::Refuse,
        };
        // Two first calls may both open a store. One is kept, and the other is dropped unused.
        let store =
            Store::open(inner.settings.redis_url.as_deref(), inner.namespace, limits).await?;
        Ok(inner.store.get_or_init(|| store))
    }

    fn local_jobs(&self) -> MutexGuard<'_, Vec<(Key, CancellationToken)>> {
        let jobs = self.0.local_jobs.lock();
        jobs.unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for TaskRunner {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.settings.fmt(formatter)
    }
}

/// The owner is a part of the key, so to anyone else a task is the same as one that never existed.
fn key_of(caller: &Caller, id: &str) -> Key {
    Key::of(&[&caller.identity(), id])
}

impl From<Unreachable> for ErrorData {
    fn from(_: Unreachable) -> Self {
        Self::internal_error(
            "The store of tasks cannot be reached. Try again in a moment.",
            None,
        )
    }
}
