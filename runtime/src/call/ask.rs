//! A question for the user, their answer, and the call that waits for it.

use std::sync::Arc;

use serde_json::Value;

use super::{Call, ErrorKind, ToolError};
use crate::text::{JsonObject, object_of};

/// What a tool's `confirm` or `ask` wants to know from the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Question {
    pub(crate) name: String,
    pub(crate) message: String,
    pub(crate) form: Arc<JsonObject>,
    pub(crate) kind: QuestionKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum QuestionKind {
    Confirmation,
    /// A form with one field, named as the argument is.
    Field,
    /// A form with a struct's fields.
    Struct,
}

impl Question {
    /// The name of the `ask` argument, or `confirm`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text for the user. It may hold the model's text, so escape it where you show it.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The JSON Schema of a flat form, as MCP's elicitation has it. A confirmation's has no fields.
    pub fn form(&self) -> &JsonObject {
        &self.form
    }

    /// Whether this is the tool's `confirm`.
    pub fn is_confirmation(&self) -> bool {
        self.kind == QuestionKind::Confirmation
    }

    /// The answer that gives the `ask` argument this value. For a confirmation, it is yes.
    pub fn accept(&self, value: impl Into<Value>) -> Answer {
        match (self.kind, value.into()) {
            (QuestionKind::Confirmation, _) => Answer::yes(),
            (QuestionKind::Struct, Value::Object(fields)) => Answer::Accept(fields),
            (_, value) => Answer::Accept(object_of([(self.name.clone(), value)])),
        }
    }
}

/// What the user says to a [`Question`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Yes, with the form's fields. They are repaired and validated like arguments.
    Accept(JsonObject),
    /// No. The tool does not run, unless the argument is an `Option`, which is then `None`.
    Decline,
    /// The user dismissed the question. The tool does not run.
    Cancel,
}

impl Answer {
    /// Accepts a confirmation.
    pub fn yes() -> Self {
        Self::Accept(JsonObject::new())
    }
}

/// An answer, and the question exactly as the user read it.
#[derive(Clone)]
pub(crate) struct Answered {
    pub(crate) name: String,
    pub(crate) message: String,
    pub(crate) answer: Answer,
}

/// A call whose tool has not started, because the user has to be asked first. It holds no slot,
/// and nothing is lost by dropping it.
#[derive(Debug)]
#[must_use]
pub struct PausedCall {
    pub(crate) question: Question,
    pub(crate) call: Call,
}

impl PausedCall {
    /// What to ask.
    pub fn question(&self) -> &Question {
        &self.question
    }

    /// The call to dispatch next. It may come to another question.
    pub fn resume(self, answer: Answer) -> Call {
        let Question { name, message, .. } = self.question;
        self.call.with_answer(name, message, answer)
    }

    /// The error for a call where nobody can be asked. `reason` completes "..., and".
    pub fn refuse(self, reason: &str) -> ToolError {
        let message = format!(
            "The tool did not run: it has to ask the user first, and {reason}. \
             Tell the user; other arguments make no difference."
        );
        ToolError::of(ErrorKind::Failed, message)
    }
}
