//! Takes a call through its rounds: one for a plain call, and one more for each question.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Either, select};

use super::Registry;
use super::asking::nothing_done;
use super::entry::panicked;
use crate::call::{
    Answer, Call, CallContext, Exchange, Outcome, Output, PausedCall, Question, RunningTask,
    TaskGate, ToolError,
};
use crate::catalog::Tool;

/// How often one call's questions are put again because they have changed.
const MAX_REPEATED_QUESTIONS: usize = 5;

/// The hook of [`ask_with`](super::RegistryBuilder::ask_with).
pub(super) type Asker =
    Arc<dyn Fn(Question, CallContext) -> BoxFuture<'static, Answer> + Send + Sync>;

// The futures here are boxed, so that they are compiled once and not in each crate that awaits them.
impl Registry {
    /// Makes a call, and gives its result. This is what most adapters use. Questions go to the hook
    /// of [`ask_with`](crate::RegistryBuilder::ask_with), and a task runs plainly. Dropping the
    /// future cancels the call.
    ///
    /// # Errors
    /// The error's text is for the model, whatever its [kind](ToolError::kind).
    pub fn run(&self, mut call: Call) -> BoxFuture<'static, Result<Output, ToolError>> {
        let registry = self.clone();
        Box::pin(async move {
            loop {
                call = match registry.dispatch(call).await {
                    Outcome::Finished(result) => return result,
                    Outcome::Task(task) => return task.await,
                    Outcome::NeedsAnswer(paused) => registry.ask_the_hook(paused).await?,
                };
            }
        })
    }

    /// Makes one round of a call, for an adapter that asks the user or keeps tasks by itself.
    ///
    /// ```
    /// use toolspec::{Answer, Call, Outcome, Output, Registry, ToolError};
    ///
    /// async fn say_yes(registry: &Registry, mut call: Call) -> Result<Output, ToolError> {
    ///     loop {
    ///         call = match registry.dispatch(call).await {
    ///             Outcome::Finished(result) => return result,
    ///             Outcome::NeedsAnswer(paused) => paused.resume(Answer::yes()),
    ///             _ => unreachable!("this call does not allow a task"),
    ///         };
    ///     }
    /// }
    /// ```
    pub fn dispatch(&self, mut call: Call) -> BoxFuture<'static, Outcome> {
        let registry = self.clone();
        Box::pin(async move {
            // Every round of a call has the same id.
            call.context.get_or_insert_default();
            let next_round = registry.may_ask(call.name()).then(|| call.clone());
            let (gate, arrival) = call.allows_task.then(TaskGate::new).unzip();
            let exchange = Exchange::new(std::mem::take(&mut call.answers), gate);
            // What a tool's own context holds must not reach a call that the tool makes.
            call.context.get_or_insert_default().exchange = exchange;

            let running = registry.enter(call);
            let result = match arrival {
                None => running.await,
                Some(arrival) => match select(running, arrival).await {
                    Either::Left((result, _)) => result,
                    Either::Right((Ok(arrival), running)) => {
                        let token = registry.0.calls.token();
                        return Outcome::Task(RunningTask::new(running, arrival, token));
                    }
                    Either::Right((Err(_), running)) => running.await,
                },
            };
            outcome(result, next_round)
        })
    }

    /// Waits for `answer`, and gives the call to dispatch next.
    ///
    /// # Errors
    /// If no answer comes within the [limit](crate::RegistryBuilder::answer_timeout), or the
    /// server [shuts down](Self::begin_shutdown) first. The tool has not run.
    pub fn wait_for_answer<'a>(
        &self,
        paused: PausedCall,
        answer: BoxFuture<'a, Result<Answer, ToolError>>,
    ) -> BoxFuture<'a, Result<Call, ToolError>> {
        let limit: Duration = self.behind().0.answer_timeout;
        let shutdown = self.behind().0.shutdown.clone();
        Box::pin(async move {
            let waiting = tokio::time::timeout(limit, answer);
            let advice = "Call again if they still want it.";
            match shutdown.run_until_cancelled(waiting).await {
                Some(Ok(answer)) => Ok(paused.resume(answer?)),
                Some(Err(_)) => Err(nothing_done("The user did not answer in time", advice)),
                None => Err(nothing_done(
                    "The server stopped before the user answered",
                    advice,
                )),
            }
        })
    }

    async fn ask_the_hook(&self, paused: PausedCall) -> Result<Call, ToolError> {
        let Some(asker) = &self.behind().0.asker else {
            return Err(paused.refuse("this server has no way to reach them here"));
        };
        let question = paused.question.clone();
        let context = paused.call.context.clone().unwrap_or_default();
        let asking = AssertUnwindSafe(async { asker(question, context).await }).catch_unwind();
        let answer = asking.map(|answer| answer.map_err(|panic| panicked(&*panic)));
        self.wait_for_answer(paused, Box::pin(answer)).await
    }

    /// Whether a call of the tool `name` can come to a question. An adapter that has to keep
    /// something for the next round need not do so otherwise.
    pub fn may_ask(&self, name: &str) -> bool {
        let catalog = self.current_catalog();
        self.0.front.is_some() || catalog.get(name).is_some_and(Tool::has_questions)
    }
}

/// Turns the error that carries a question through the layers back into that question.
fn outcome(result: Result<Output, ToolError>, next_round: Option<Call>) -> Outcome {
    let question = result.as_ref().err().and_then(ToolError::question).cloned();
    let Some(question) = question else {
        return Outcome::Finished(result);
    };
    match next_round {
        Some(call) if call.repeated_questions < MAX_REPEATED_QUESTIONS => {
            Outcome::NeedsAnswer(PausedCall { question, call })
        }
        _ => {
            let cause = "What the user was asked about keeps changing";
            Outcome::Finished(Err(nothing_done(cause, "Try again later.")))
        }
    }
}
