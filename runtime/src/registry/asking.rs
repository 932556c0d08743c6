//! Puts a tool's questions, before its body starts.
//!
//! Nothing waits here. A call that lacks an answer ends its round with the question, and is made
//! again from the top with the answer. So the scopes are checked and each question is worded anew
//! in every round, and the wait takes neither a slot nor the tool's time.

use std::sync::Arc;

use serde_json::Value;

use super::pipeline::{Pipeline, within};
use crate::call::{Answer, Answered, CallContext, ErrorKind, Question, QuestionKind, ToolError};
use crate::catalog::{Asked, Form, Tool};
use crate::table::Erased;
use crate::text::JsonObject;

/// Nobody reads a longer question, and what is cut off might be what matters.
const MAX_QUESTION_BYTES: usize = 16 << 10;

/// The model chooses the secrets, and so could blank out the name of what is to be deleted.
const PARTLY_HIDDEN: &str = " (Careful: part of this question is hidden, since it is the same as a \
                             secret that the model sent.)";

/// An answer that lets the call go on.
pub(super) enum Reply {
    Filled(JsonObject),
    /// The argument is an `Option`, and the user declined.
    Skipped,
}

impl Pipeline {
    /// The replies to all of the tool's `ask`s, once its `confirm` is accepted too.
    ///
    /// For a tool with `#[arg(ask = "Why?")] reason` and `confirm = "Delete 312 rows?"`, the first
    /// round ends here with "Why?". The second has that answer, and ends with the confirmation. In
    /// the third the confirmation is worded again: if it now says 400 rows, that is a new question.
    pub(super) async fn ask(
        &self,
        tool: &Tool,
        arguments: &mut Value,
        context: &CallContext,
    ) -> Result<Vec<Reply>, ToolError> {
        let mut replies = Vec::new();
        for asked in &tool.function().questions {
            let wording = {
                let mut values = self.bind(tool, arguments, context, &replies)?;
                Box::into_pin((asked.wording)(&mut values))
            };
            let Some(message) = within(self.timeout_of(tool), wording).await else {
                let message = "The tool timed out before it could ask the user, and did not run.";
                return Err(ToolError::of(ErrorKind::Timeout, message.into()));
            };
            let message = message?;
            if message.len() > MAX_QUESTION_BYTES {
                return Err(nothing_done(
                    "With these arguments the question is too long to show the user",
                    "Send less.",
                ));
            }
            let message = match context.secrets.hidden_in(&message) {
                Some(hidden) => hidden + PARTLY_HIDDEN,
                None => message,
            };
            let earlier = context
                .answers()
                .iter()
                .find(|earlier| earlier.name == asked.name);
            let reply = match earlier {
                Some(earlier) => reply(asked, earlier, &message)?,
                None => None,
            };
            match reply {
                Some(reply) => replies.push(reply),
                None => return Err(ToolError::needs_answer(question(asked, message))),
            }
        }
        Ok(replies)
    }

    /// The value of an `ask` argument.
    pub(super) fn read_reply(&self, form: &Form, reply: &Reply) -> Result<Erased, ToolError> {
        let fields = match reply {
            Reply::Filled(fields) => fields,
            Reply::Skipped => return form.declined().ok_or_else(declined),
        };
        form.read(fields, &self.client_keys).map_err(|refusal| {
            // The examples would read as arguments for the model to send.
            let refusal = refusal.to_string();
            let faults: Vec<_> = refusal
                .lines()
                .filter_map(|line| line.split(" Example: ").next())
                .collect();
            let advice = format!(
                "{} Call again, and the user is asked again.",
                faults.join(" ")
            );
            nothing_done("The user's answer is not valid", &advice)
        })
    }
}

/// What an earlier answer comes to, now that the question reads `message`. None means: ask again.
fn reply(asked: &Asked, earlier: &Answered, message: &str) -> Result<Option<Reply>, ToolError> {
    let is_optional = || {
        asked
            .form
            .as_ref()
            .is_some_and(|form| form.declined().is_some())
    };
    match &earlier.answer {
        // A no stands, however the question has changed.
        Answer::Cancel => Err(nothing_done(
            "The user dismissed the question",
            DO_NOT_REPEAT,
        )),
        Answer::Decline if !is_optional() => Err(declined()),
        _ if earlier.message != message => Ok(None),
        Answer::Decline => Ok(Some(Reply::Skipped)),
        Answer::Accept(fields) => Ok(Some(Reply::Filled(fields.clone()))),
    }
}

fn question(asked: &Asked, message: String) -> Question {
    let (form, kind) = match &asked.form {
        Some(form) => (Arc::clone(&form.schema), form.kind),
        None => (Arc::new(Form::without_fields()), QuestionKind::Confirmation),
    };
    Question {
        name: asked.name.into(),
        message,
        form,
        kind,
    }
}

const DO_NOT_REPEAT: &str = "Do not repeat the call unless they ask for it.";

fn declined() -> ToolError {
    nothing_done("The user declined", DO_NOT_REPEAT)
}

pub(super) fn nothing_done(cause: &str, advice: &str) -> ToolError {
    ToolError::of(
        ErrorKind::Failed,
        format!("{cause}, so nothing was done. {advice}"),
    )
}
