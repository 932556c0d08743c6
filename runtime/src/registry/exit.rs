//! The one way out: here errors are redacted, long results are cut, and every call is logged.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use tokio_util::task::task_tracker::TaskTrackerToken;
use tracing::{Span, field};

use super::Registry;
use super::record::{CallRecord, CallStatus};
use super::truncate::truncate;
use crate::call::{CallContext, ErrorKind, Output, Secrets, ToolError};
use crate::catalog::Tool;
use crate::text::{printable, tool_name};

/// Opened as a call comes in. The call is logged when this is dropped, so a cancelled one is too.
pub(super) struct Exit {
    registry: Registry,
    name: String,
    /// None until the tool is found.
    tool: Option<Tool>,
    context: CallContext,
    span: Span,
    started: Instant,
    status: CallStatus,
    _running: TaskTrackerToken,
}

impl Exit {
    pub(super) fn open(registry: &Registry, name: String, context: &CallContext) -> Self {
        let span = tracing::info_span!(
            "tool_call",
            tool = &*printable(&tool_name(&name)),
            caller = context.caller().label(),
            call_id = context.call_id(),
            outcome = field::Empty,
            duration_us = field::Empty,
        );
        for on_span in &registry.0.observers.on_span {
            observe(&|| on_span(&span, context));
        }
        Self {
            registry: registry.clone(),
            name,
            tool: None,
            context: context.clone(),
            span,
            started: Instant::now(),
            status: CallStatus::Cancelled,
            _running: registry.0.calls.token(),
        }
    }

    /// The tool's name, as the caller wrote it.
    pub(super) fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn span(&self) -> &Span {
        &self.span
    }

    pub(super) fn set_tool(&mut self, tool: Tool) {
        self.tool = Some(tool);
    }

    pub(super) fn set_secrets(&mut self, secrets: Secrets) {
        self.context.secrets = secrets;
    }

    /// The result as the caller may have it.
    pub(super) fn close(mut self, result: Result<Output, ToolError>) -> Result<Output, ToolError> {
        let mut result = result.map_err(|error| self.outgoing(error));
        if let Some(tool) = &self.tool
            && let Some(limit) = tool.max_output_bytes().or(self.registry.0.max_output_bytes)
        {
            result = truncate(result, tool, limit);
        }
        self.status = match &result {
            Ok(_) => CallStatus::Ok,
            Err(error) => CallStatus::Failed(error.kind()),
        };
        result
    }

    fn outgoing(&self, mut error: ToolError) -> ToolError {
        let Some(tool) = &self.tool else {
            return error;
        };
        // A front's own tools only pass the call on.
        if !tool.is_read_only() && self.registry.0.front.is_none() {
            error = error.after_earlier_steps();
        }
        error.redact(&self.context.secrets, &|field| {
            tool.signature().secret_example(field)
        });
        if let Some(causes) = error.causes_to_log() {
            if !tool.is_read_only() {
                error = error.after_some_work();
            }
            tracing::error!(parent: &self.span, error = ?causes, "{error}");
        }
        error
    }
}

impl Drop for Exit {
    fn drop(&mut self) {
        if let CallStatus::Cancelled | CallStatus::Failed(ErrorKind::Timeout) = self.status {
            self.context.cancellation_token().cancel();
        }
        let duration = self.started.elapsed();
        tracing::record_all!(
            self.span,
            outcome = self.status.as_str(),
            duration_us = duration.as_micros() as u64
        );
        tracing::info!(parent: &self.span, "finished");
        for on_call in &self.registry.0.observers.on_call {
            let name = tool_name(&self.name);
            let record = CallRecord {
                name: &printable(&name),
                tool: self.tool.as_ref(),
                context: &self.context,
                status: self.status,
                duration,
            };
            observe(&|| on_call(&record));
        }
    }
}

/// A hook that panics must not cost the caller a result: the tool may have done its work.
fn observe(hook: &dyn Fn()) {
    if catch_unwind(AssertUnwindSafe(hook)).is_err() {
        tracing::error!("an `on_call` or `on_span` hook panicked");
    }
}
