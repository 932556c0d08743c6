//! The one way out: here errors are redacted, long results are cut, and every call is logged.

use std::time::Instant;

use tokio_util::task::task_tracker::TaskTrackerToken;
use tracing::{Span, field};

use super::Registry;
use super::truncate::truncate;
use crate::call::{CallContext, ErrorKind, Output, ToolError};
use crate::catalog::Tool;
use crate::text::{MAX_ECHO, cut, printable};

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum CallStatus {
    Ok,
    Failed(ErrorKind),
    Cancelled,
}

impl CallStatus {
    /// The word for it in the log.
    fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Cancelled => "cancelled",
            Self::Failed(ErrorKind::UnknownTool) => "unknown_tool",
            Self::Failed(ErrorKind::InvalidArguments) => "refused",
            Self::Failed(ErrorKind::Failed) => "failed",
            Self::Failed(ErrorKind::Internal) => "internal_error",
            Self::Failed(ErrorKind::Timeout) => "timeout",
            Self::Failed(ErrorKind::Busy) => "busy",
            Self::Failed(ErrorKind::NeedsAnswer) => "needs_answer",
        }
    }
}

/// Opened as a call comes in. The call is logged when this is dropped, so a cancelled one is too.
pub(super) struct Exit {
    registry: Registry,
    name: String,
    /// None until the call is admitted.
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
            tool = &*printable(&cut(&name, MAX_ECHO)),
            caller = context.caller().label(),
            call_id = context.call_id(),
            outcome = field::Empty,
            duration_us = field::Empty,
        );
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

    /// Notes the tool, and the secrets that `context` has by now.
    pub(super) fn admitted(&mut self, tool: &Tool, context: &CallContext) {
        self.tool = Some(tool.clone());
        self.context.secrets = context.secrets.clone();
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
    }
}
