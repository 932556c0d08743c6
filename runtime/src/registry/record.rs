//! What the log and the user's hooks learn of a call.

use std::sync::Arc;
use std::time::Duration;

use tracing::Span;

use crate::call::{CallContext, ErrorKind};
use crate::catalog::Tool;

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CallStatus {
    /// The tool gave a result.
    Ok,
    /// The caller got an error of this kind.
    Failed(ErrorKind),
    /// The caller gave up on the call.
    Cancelled,
}

impl CallStatus {
    /// Its word in the log, which also suits a metric's label.
    pub fn as_str(self) -> &'static str {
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

/// A call that has ended, for the hook of [`on_call`](crate::RegistryBuilder::on_call).
#[derive(Debug)]
#[non_exhaustive]
pub struct CallRecord<'a> {
    /// The name as the caller wrote it, cut at 80 characters. It may be anything, so a metric's
    /// label should come from [`Self::tool`].
    pub name: &'a str,
    /// None if the caller sees no tool of that name.
    pub tool: Option<&'a Tool>,
    /// The caller, and the call's id.
    pub context: &'a CallContext,
    /// How it ended.
    pub status: CallStatus,
    /// From the registry's entry to its exit.
    pub duration: Duration,
}

type OnCall = Arc<dyn Fn(&CallRecord) + Send + Sync>;
type OnSpan = Arc<dyn Fn(&Span, &CallContext) + Send + Sync>;

/// The hooks that watch every call.
#[derive(Clone, Default)]
pub(super) struct Observers {
    pub(super) on_call: Vec<OnCall>,
    pub(super) on_span: Vec<OnSpan>,
}
