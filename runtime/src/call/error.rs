//! What goes wrong in a call, and how much of it a model may read.

use std::error::Error;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::wording::invalid_line;
use super::{Content, Output, Question, Secrets};
use crate::text::unique_id;

pub(crate) type BoxError = Box<dyn Error + Send + Sync>;

const PARTLY_DONE: &str = "It may have done part of its work, so check before you repeat the call.";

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
#[derive(Clone)]
pub struct ToolError(Box<Inner>);

#[derive(Clone)]
struct Inner {
    kind: ErrorKind,
    message: String,
    author: Author,
    /// The parts of a [`ToolError::invalid`], to write it again if its field is a secret.
    invalid: Option<Invalid>,
    cause: Option<Arc<dyn Error + Send + Sync>>,
    /// Whether the cause is in the log. From then on it is no `source`, which `{:#}` would print.
    is_logged: bool,
    question: Option<Question>,
    /// The whole of a result that a tool marked as an error. Its text is `message`.
    output: Option<Output>,
}

/// Who wrote an error's message.
#[derive(Clone, Copy, PartialEq)]
enum Author {
    Tool,
    /// From no secret. Hiding in it would only garble our own words, as when a password holds the
    /// word "password".
    Toolspec,
    /// We did, about a call that has ended. If it comes by again, a tool is passing it on.
    EarlierCall,
}

#[derive(Clone)]
struct Invalid {
    field: String,
    expected: String,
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
    /// The tool has to ask the user first, and the call will be made again with the answer. Only
    /// layers and hooks see this kind. A layer passes it on as it is.
    NeedsAnswer,
}

impl ToolError {
    /// An error that the model reads as written. Say what it can do next.
    pub fn new(message: impl Into<String>) -> Self {
        Self::written(ErrorKind::Failed, message.into())
    }

    /// Refuses an argument in the same three parts as the schema does. `field` is a path such as
    /// `trigger.ms`, and `expected` completes "Expected ...".
    pub fn invalid(
        field: impl AsRef<str>,
        got: impl Serialize,
        expected: impl AsRef<str>,
        example: impl Serialize,
    ) -> Self {
        let got = serde_json::to_value(got).unwrap_or_default();
        let example = serde_json::to_value(example).unwrap_or_default();
        Self::invalid_value(field.as_ref(), &got, expected.as_ref(), &example)
    }

    fn invalid_value(field: &str, got: &Value, expected: &str, example: &Value) -> Self {
        let line = invalid_line(field, Some(got), expected, example);
        let mut error = Self::written(ErrorKind::InvalidArguments, line);
        error.0.invalid = Some(Invalid {
            field: field.into(),
            expected: expected.into(),
        });
        error
    }

    /// An error that is logged whole. The model gets a short text with a reference to the log line.
    pub fn internal(error: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self::caused_by(error.into())
    }

    fn caused_by(cause: BoxError) -> Self {
        let message = format!(
            "The tool failed with an internal error (reference {}). \
             If it fails again, give the user that reference.",
            unique_id()
        );
        let mut error = Self::of(ErrorKind::Internal, message);
        error.0.cause = Some(cause.into());
        error
    }

    /// For a layer that stopped a call at a deadline of its own. The model reads `message`.
    pub fn timeout(message: impl Into<String>) -> Self {
        Self::written(ErrorKind::Timeout, message.into())
    }

    /// For a layer that did not let a call run because of the load. The model reads `message`.
    pub fn busy(message: impl Into<String>) -> Self {
        Self::written(ErrorKind::Busy, message.into())
    }

    /// An error that is more than text, for adapters that can send that. Others send its text.
    pub fn from_output(output: Output) -> Self {
        let mut error = Self::new(output.text());
        error.0.output = Some(output);
        error
    }

    /// What the model gets: the error's text, or all that [`Self::from_output`] was given.
    pub fn into_output(self) -> Output {
        let Inner {
            message, output, ..
        } = *self.0;
        output.unwrap_or_else(|| Content::text(message).into())
    }

    /// What kind of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What lies behind an internal error, for a test or a log of your own; never show it to a
    /// model. If it held a secret of the call, this is its text with the secret hidden.
    ///
    /// ```
    /// let error = toolspec::ToolError::from(std::io::Error::other("disk full"));
    /// assert!(error.cause().unwrap().is::<std::io::Error>());
    /// ```
    pub fn cause(&self) -> Option<&(dyn Error + Send + Sync + 'static)> {
        self.0.cause.as_deref()
    }

    /// An error in our own words, which hold no secret.
    pub(crate) fn of(kind: ErrorKind, message: String) -> Self {
        let mut error = Self::written(kind, message);
        error.0.author = Author::Toolspec;
        error
    }

    /// Carries a question out through the layers, which know only results and errors.
    pub(crate) fn needs_answer(question: Question) -> Self {
        let message = "The tool did not run: it has to ask the user first.";
        let mut error = Self::of(ErrorKind::NeedsAnswer, message.into());
        error.0.question = Some(question);
        error
    }

    pub(crate) fn question(&self) -> Option<&Question> {
        self.0.question.as_ref()
    }

    fn written(kind: ErrorKind, message: String) -> Self {
        Self(Box::new(Inner {
            kind,
            message,
            author: Author::Tool,
            invalid: None,
            cause: None,
            is_logged: false,
            question: None,
            output: None,
        }))
    }

    /// Warns the model that a tool which changes things was cut short.
    pub(crate) fn after_some_work(mut self) -> Self {
        if !self.0.message.ends_with(PARTLY_DONE) {
            self.0.message += " ";
            self.0.message += PARTLY_DONE;
        }
        self
    }

    /// For the error of a tool that changes things. If it is our word on a call which that tool made,
    /// such as "this one did not run", it is untrue of the tool's earlier steps.
    pub(crate) fn after_earlier_steps(mut self) -> Self {
        // A refusal has to end in its example.
        let needs_warning = self.0.author == Author::EarlierCall
            && self.0.kind != ErrorKind::InvalidArguments
            && !self.0.message.ends_with(PARTLY_DONE);
        if !needs_warning {
            return self;
        }
        self.0.message += " That is about another tool, which this one called midway.";
        self.after_some_work()
    }

    /// Hides `secrets`. `secret_example` gives an example for a field that is a secret.
    pub(crate) fn redact(
        &mut self,
        secrets: &Secrets,
        secret_example: &dyn Fn(&str) -> Option<Value>,
    ) {
        let error = &mut *self.0;
        if !secrets.is_empty() {
            // Only text can be searched for them.
            error.output = None;
        }
        if let Some(Invalid { field, expected }) = error.invalid.take()
            && let Some(example) = secret_example(&field)
        {
            error.message = invalid_line(&field, None, &secrets.hide(expected), &example);
            error.author = Author::Toolspec;
        }
        if error.author == Author::Toolspec {
            // If a tool passes this error on, that tool's secrets may be in it.
            error.author = Author::EarlierCall;
        } else if let Some(hidden) = secrets.hidden_in(&error.message) {
            error.message = hidden;
        }
        let causes = error.cause.as_deref().map(|cause| describe_chain(cause));
        if let Some(hidden) = causes.and_then(|causes| secrets.hidden_in(&causes)) {
            error.cause = Some(BoxError::from(hidden).into());
        }
    }

    /// The causes of an internal error, outermost first. They are given only once.
    pub(crate) fn causes_to_log(&mut self) -> Option<String> {
        let causes = self.source().map(describe_chain);
        self.0.is_logged = true;
        causes
    }

    fn inside(error: &(dyn Error + 'static)) -> Option<Self> {
        let mut chain = anyhow::Chain::new(error);
        chain.find_map(|link| link.downcast_ref::<Self>()).cloned()
    }
}

impl fmt::Debug for ToolError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("ToolError")
            .field("kind", &self.0.kind)
            .field("message", &self.0.message)
            .field("source", &self.source())
            .finish()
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
        if self.0.is_logged {
            return None;
        }
        Some(self.0.cause.as_deref()?)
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
