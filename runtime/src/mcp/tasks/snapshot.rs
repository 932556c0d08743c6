//! A task's state, as the store keeps it and a poll reports it.

use std::time::Duration;

use jiff::Timestamp;
use rmcp::ErrorData;
use rmcp::model::{DetailedTask, ErrorCode, Task, TaskPayload, TaskStatus};
use serde_json::{Value, json};

use crate::call::Progress;
use crate::text::cut;

const POLL_INTERVAL_MS: u64 = 1000;
const MAX_STATUS_CHARACTERS: usize = 500;

/// The JSON of `tasks/get`, without the task's id. It holds nothing of the call's arguments.
///
/// ```json
/// {"status": "working", "statusMessage": "Reading (2/5)", "ttlMs": 7200000,
///  "createdAt": "2030-01-15T09:00:00.000Z", "lastUpdatedAt": "2030-01-15T09:00:04.250Z"}
/// ```
///
/// It is a `Value` and not a derived struct, which keeps serde's code out of the default build.
#[derive(Clone)]
pub(super) struct Snapshot(Value);

impl Snapshot {
    pub(super) fn working(lifetime: Duration) -> Self {
        let mut snapshot = Self(json!({ "ttlMs": lifetime.as_millis() as u64 }));
        snapshot.set_status("working", None);
        snapshot.0["createdAt"] = snapshot.0["lastUpdatedAt"].clone();
        snapshot
    }

    pub(super) fn report(&mut self, progress: &Progress) {
        let message = status_message(&progress.message, progress.done, progress.total);
        self.set_status("working", Some(&message));
    }

    /// `result` is a `CallToolResult`, which may itself be an error for the model.
    pub(super) fn completed(mut self, result: Value) -> Self {
        self.set_status("completed", None);
        self.0["result"] = result;
        self
    }

    pub(super) fn failed(mut self, message: &str) -> Self {
        self.0["status"] = "failed".into();
        self.0["statusMessage"] = message.into();
        self.0["error"] = json!({ "code": ErrorCode::INTERNAL_ERROR.0, "message": message });
        self
    }

    pub(super) fn cancelled(mut self) -> Self {
        let message = "Cancelled. The tool may have done part of its work.";
        self.set_status("cancelled", Some(message));
        self
    }

    /// Sets `lastUpdatedAt` to now.
    pub(super) fn touch(&mut self) {
        self.0["lastUpdatedAt"] = format!("{:.3}", Timestamp::now()).into();
    }

    fn set_status(&mut self, status: &str, message: Option<&str>) {
        self.0["status"] = status.into();
        self.0["statusMessage"] = message.into();
        self.touch();
    }

    pub(super) fn to_text(&self) -> String {
        self.0.to_string()
    }

    pub(super) fn from_text(text: &str) -> Result<Self, ErrorData> {
        match serde_json::from_str(text) {
            Ok(fields @ Value::Object(_)) => Ok(Self(fields)),
            _ => Err(ErrorData::internal_error(
                "The task's record cannot be read.",
                None,
            )),
        }
    }

    /// The fields that every status has. The status is `working` until a payload says otherwise.
    pub(super) fn to_task(&self, id: &str) -> Task {
        let text = |key: &str| self.0[key].as_str().unwrap_or_default();
        let mut task = Task::new(
            id,
            TaskStatus::Working,
            text("createdAt"),
            text("lastUpdatedAt"),
        );
        task.status_message = self.0["statusMessage"].as_str().map(String::from);
        task.ttl_ms = self.0["ttlMs"].as_u64();
        task.poll_interval_ms = Some(POLL_INTERVAL_MS);
        task
    }

    pub(super) fn into_detailed_task(mut self, id: &str) -> DetailedTask {
        let task = self.to_task(id);
        let (result, error) = (self.0["result"].take(), self.0["error"].take());
        let payload = match (self.0["status"].as_str(), result, error) {
            (Some("completed"), Value::Object(result), _) => TaskPayload::Completed { result },
            (Some("failed"), _, Value::Object(error)) => TaskPayload::Failed { error },
            (Some("cancelled"), ..) => TaskPayload::Cancelled,
            _ => TaskPayload::Working,
        };
        DetailedTask::new(task, payload)
    }
}

/// A task has no progress of its own, so the numbers go into its message: `Reading (2/5)`.
fn status_message(message: &str, done: f64, total: Option<f64>) -> String {
    let count = match total {
        Some(total) => format!("{done}/{total}"),
        None => done.to_string(),
    };
    if message.is_empty() {
        return count;
    }
    format!("{} ({count})", cut(message, MAX_STATUS_CHARACTERS))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_status_message_has_the_words_and_the_numbers() {
        assert_eq!(status_message("Reading", 2.0, Some(5.0)), "Reading (2/5)");
        assert_eq!(status_message("", 0.5, None), "0.5");
        assert!(
            status_message(&"长".repeat(9000), 1.0, None)
                .chars()
                .count()
                < 520
        );
    }

    #[test]
    fn each_status_survives_the_store() {
        let working = Snapshot::working(Duration::from_secs(2));
        for (snapshot, status) in [
            (working.clone(), TaskStatus::Working),
            (
                working.clone().completed(json!({ "content": [] })),
                TaskStatus::Completed,
            ),
            (working.clone().failed("Gone."), TaskStatus::Failed),
            (working.clone().cancelled(), TaskStatus::Cancelled),
        ] {
            let stored = Snapshot::from_text(&snapshot.to_text()).unwrap();
            let task = stored.into_detailed_task("t").task;
            assert_eq!((task.status, task.ttl_ms), (status, Some(2000)));
            assert_eq!(task.created_at, working.to_task("t").created_at);
        }
    }
}
