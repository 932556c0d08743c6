//! A call as an adapter hands it to the registry, and what it gets back.

use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use super::{Answer, Answered, CallContext, Output, PausedCall, RunningTask, TaskGate, ToolError};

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
    pub(crate) answers: Vec<Answered>,
    /// How many answers have replaced an earlier one.
    pub(crate) repeated_questions: usize,
    pub(crate) allows_task: bool,
}

impl Call {
    /// A call by an anonymous caller. Null stands for no arguments.
    pub fn new(name: impl Into<String>, arguments: Value) -> Self {
        Self {
            name: name.into(),
            arguments,
            context: None,
            answers: Vec::new(),
            repeated_questions: 0,
            allows_task: false,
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

    /// Adds the user's answer to an earlier round's [`Question`](crate::Question), for an adapter
    /// that keeps answers between requests. It counts only if the question still reads `message`.
    /// The adapter has to make sure that it was given by this caller, for this tool and arguments.
    pub fn with_answer(mut self, name: String, message: String, answer: Answer) -> Self {
        // The answers that came after an earlier one were given with that one in mind.
        if let Some(place) = self.answers.iter().position(|earlier| earlier.name == name) {
            self.answers.truncate(place);
            self.repeated_questions += 1;
        }
        self.answers.push(Answered {
            name,
            message,
            answer,
        });
        self
    }

    /// Lets a call of a `#[tool(task)]` end its round as [`Outcome::Task`].
    pub fn allowing_task(self) -> Self {
        Self {
            allows_task: true,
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
    /// The user has to be asked before the tool can start.
    NeedsAnswer(PausedCall),
    /// The call [may be a task](Call::allowing_task), and its tool is ready to start.
    Task(RunningTask),
}

/// What the entry tells the pipeline about this round. It travels through the layers in the context.
pub(crate) struct Exchange {
    pub(crate) answers: Vec<Answered>,
    pub(crate) task_gate: Option<TaskGate>,
}

impl Exchange {
    /// None for a plain call, which then pays nothing.
    pub(crate) fn new(answers: Vec<Answered>, task_gate: Option<TaskGate>) -> Option<Arc<Self>> {
        let is_needed = !answers.is_empty() || task_gate.is_some();
        is_needed.then(|| Arc::new(Self { answers, task_gate }))
    }
}
