//! A call as an adapter hands it to the registry, and what it gets back.

use std::fmt;

use serde_json::Value;

use super::{CallContext, Output, ToolError};

/// One call of a tool, not yet checked in any way. It owns all its data.
///
/// ```
/// use toolspec::{Call, CallContext, Caller};
///
/// let call = Call::from_text("greet", r#"{"name": "Ada"}"#)
///     .with_context(CallContext::new(Caller::named("u_7")));
/// assert_eq!(call.name(), "greet");
/// ```
#[derive(Clone)]
#[must_use]
pub struct Call {
    pub(crate) name: String,
    pub(crate) arguments: Value,
    /// None is an anonymous caller's. It is made late, since most calls bring their own.
    pub(crate) context: Option<CallContext>,
}

impl Call {
    /// A call by an anonymous caller. Null stands for no arguments.
    pub fn new(name: impl Into<String>, arguments: Value) -> Self {
        Self {
            name: name.into(),
            arguments,
            context: None,
        }
    }

    /// As [`Self::new`], with the arguments as JSON text. If that is broken, the call is refused
    /// like any other with bad arguments.
    pub fn from_text(name: impl Into<String>, arguments: impl Into<String>) -> Self {
        Self::new(name, Value::String(arguments.into()))
    }

    /// Says who is calling, and under what circumstances.
    pub fn with_context(self, context: CallContext) -> Self {
        Self {
            context: Some(context),
            ..self
        }
    }

    /// The tool's name, as the caller wrote it.
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// Without the arguments, which may hold secrets.
impl fmt::Debug for Call {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Call")
            .field("name", &self.name)
            .field("context", &self.context)
            .finish_non_exhaustive()
    }
}

/// How [`Registry::dispatch`](crate::Registry::dispatch) leaves a call.
#[derive(Debug)]
#[non_exhaustive]
pub enum Outcome {
    /// The call is over. An error's text is for the model.
    Finished(Result<Output, ToolError>),
}
