//! What goes wrong in a call, and how much of it a model may read.

use std::error::Error;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::wording::{PLACEHOLDER_FOR_SECRET, invalid_line};
use crate::text::unique_id;

pub(crate) type BoxError = Box<dyn Error + Send + Sync>;

/// Why a call failed. Its `Display` is the text for the model, and never holds an internal error.
///
/// ```
/// use toolspec::ToolError;
///
/// let error = ToolError::invalid("due", "2020-01-01", "a date in the future", "2030-01-01");
/// assert_eq!(
///     error.to_string(),
///     r#"Invalid due "2020-01-01". Expected a date in the future. Example: due="2030-01-01""#,
/// );
///
/// let error = ToolError::internal(std::io::Error::other("password=hunter2"));
/// assert!(!error.to_string().contains("hunter2"));
/// ```
#[derive(Clone, Debug)]
pub struct ToolError(Box<Inner>);

#[derive(Clone, Debug)]
struct Inner {
    kind: ErrorKind,
    message: String,
    /// The field of [`ToolError::invalid`], and what it expects.
    field: Option<(String, String)>,
    cause: Option<Arc<dyn Error + Send + Sync>>,
}

/// The kind of a [`ToolError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// No tool has this name, or the caller may not see it.
    UnknownTool,
    /// The arguments were refused, with examples that mend them.
    InvalidArguments,
    /// The tool or a layer refused, with a message for the model.
    Failed,
    /// An error or a panic that went to the log only.
    Internal,
    /// The tool ran past its timeout and was stopped.
    Timeout,
    /// Too many calls are in flight; the tool did not run.
    Busy,
}

impl ToolError {
    /// An error that the model reads as written. Say what it can do next.
    pub fn new(message: impl Into<String>) -> Self {
        Self::of(ErrorKind::Failed, message.into())
    }

    /// Refuses an argument in the same three parts as the schema does. `field` is a path such as
    /// `trigger.ms`, and `expected` completes "Expected ...".
    pub fn invalid(
        field: impl AsRef<str>,
        got: impl Serialize,
        expected: impl AsRef<str>,
        example: impl Serialize,
    ) -> Self {
        let [got, example] = [serde_json::to_value(got), serde_json::to_value(example)]
            .map(Result::unwrap_or_default);
        Self::invalid_value(field.as_ref(), Some(&got), expected.as_ref(), &example)
    }

    fn invalid_value(field: &str, got: Option<&Value>, expected: &str, example: &Value) -> Self {
        let mut error = Self::of(
            ErrorKind::InvalidArguments,
            invalid_line(field, got, expected, example),
        );
        error.0.field = Some((field.into(), expected.into()));
        error
    }

    /// An error that is logged whole. The model gets a short text with a reference to the log line.
    pub fn internal(error: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        let message = format!(
            "The tool failed with an internal error (reference {}). It may have done part of its work. \
             Other arguments will not help; tell the user.",
            unique_id()
        );
        let mut internal = Self::of(ErrorKind::Internal, message);
        internal.0.cause = Some(error.into().into());
        internal
    }

    /// What kind of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    pub(crate) fn of(kind: ErrorKind, message: String) -> Self {
        Self(Box::new(Inner {
            kind,
            message,
            field: None,
            cause: None,
        }))
    }

    pub(crate) fn invalid_field(&self) -> Option<&str> {
        self.0.field.as_ref().map(|(field, _)| field.as_str())
    }

    /// The same refusal for a secret: without its value, and with `placeholder` as the example.
    pub(crate) fn without_value(
        self,
        placeholder: Option<Value>,
        hide: impl FnOnce(String) -> String,
    ) -> Self {
        let Some((field, expected)) = &self.0.field else {
            return self;
        };
        Self::invalid_value(
            field,
            None,
            &hide(expected.clone()),
            &placeholder.unwrap_or_else(|| PLACEHOLDER_FOR_SECRET.into()),
        )
    }

    pub(crate) fn map_message(mut self, change: impl FnOnce(String) -> String) -> Self {
        self.0.message = change(std::mem::take(&mut self.0.message));
        self
    }

    /// The causes of an internal error, outermost first. They are logged once, and go no further.
    pub(crate) fn take_causes(&mut self) -> Option<String> {
        self.0.cause.take().map(|cause| describe_chain(&*cause))
    }

    fn inside(error: &(dyn Error + 'static)) -> Option<Self> {
        anyhow::Chain::new(error)
            .find_map(|link| link.downcast_ref::<Self>())
            .cloned()
    }
}

pub(crate) fn describe_chain(error: &(dyn Error + 'static)) -> String {
    anyhow::Chain::new(error)
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join(": ")
}

impl fmt::Display for ToolError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.message)
    }
}

impl Error for ToolError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.0.cause.as_deref().map(|cause| cause as _)
    }
}

/// A `ToolError` inside, also one given as context, reaches the model. Anything else is internal.
impl From<anyhow::Error> for ToolError {
    fn from(error: anyhow::Error) -> Self {
        let inner = error
            .downcast_ref::<Self>()
            .cloned()
            .or_else(|| Self::inside(error.as_ref()));
        inner.unwrap_or_else(|| Self::internal(error))
    }
}

/// A `ToolError` inside reaches the model. Anything else is internal.
impl From<BoxError> for ToolError {
    fn from(error: BoxError) -> Self {
        Self::inside(&*error).unwrap_or_else(|| Self::internal(error))
    }
}

/// A `ToolError` inside reaches the model. Anything else is internal.
impl From<Box<dyn Error>> for ToolError {
    fn from(error: Box<dyn Error>) -> Self {
        Self::inside(&*error).unwrap_or_else(|| Self::internal(describe_chain(&*error)))
    }
}

impl From<std::io::Error> for ToolError {
    fn from(error: std::io::Error) -> Self {
        Self::internal(error)
    }
}

impl From<serde_json::Error> for ToolError {
    fn from(error: serde_json::Error) -> Self {
        Self::internal(error)
    }
}

impl From<std::convert::Infallible> for ToolError {
    fn from(never: std::convert::Infallible) -> Self {
        match never {}
    }
}
