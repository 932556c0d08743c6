//! The steps of a call that lie inside the layers: parse, bind, ask and run.

use std::any::{Any, TypeId, type_name};
use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures_util::future::{BoxFuture, poll_immediate};
use serde_json::Value;
use tokio::time::Instant;

use super::asking::Reply;
use super::{Inner, Registry, ToolCall};
use crate::arguments::{ClientKeys, unwrap_arguments};
use crate::call::{CallContext, ErrorKind, Output, State, ToolError};
use crate::catalog::{Catalog, Tool, question_of};
use crate::table::{Arguments, Source};

const DEFAULT_TASK_TIMEOUT: Duration = Duration::from_secs(3600);

/// By the `T` of each `State<T>`.
pub(super) type States = HashMap<TypeId, StoredState>;

pub(super) struct StoredState {
    /// Of `T`.
    pub(super) type_name: &'static str,
    /// The `State<T>`.
    pub(super) value: Box<dyn Any + Send + Sync>,
}

pub(super) struct Pipeline {
    pub(super) states: States,
    /// For tools that take `State<Registry>`. The registry owns this pipeline, so the link is weak.
    pub(super) registry: Weak<Inner>,
    pub(super) client_keys: ClientKeys,
    /// For tools that have none of their own.
    pub(super) timeout: Duration,
}

impl Pipeline {
    pub(super) fn timeout_of(&self, tool: &Tool) -> Duration {
        let default = if tool.is_task() {
            DEFAULT_TASK_TIMEOUT
        } else {
            self.timeout
        };
        tool.timeout().unwrap_or(default)
    }

    /// A fault for each state that a tool takes and nobody gave.
    pub(super) fn missing_states(&self, catalog: &Catalog) -> Vec<String> {
        let mut faults = Vec::new();
        for tool in catalog.tools() {
            for parameter in tool.function().parameters {
                let Source::State { id, name, .. } = parameter.source else {
                    continue;
                };
                if self.states.contains_key(id) || *id == TypeId::of::<Registry>() {
                    continue;
                }
                let in_an_arc = type_name::<Arc<()>>().replace("()", name());
                let advice = if self
                    .states
                    .values()
                    .any(|state| state.type_name == in_an_arc)
                {
                    "`.state(..)` was given an `Arc` of it; call `.shared_state(..)` in its place"
                } else {
                    "give it with `.state(..)`"
                };
                let (place, tool, state) = (tool.location(), tool.name(), name());
                faults.push(format!(
                    "{place}: tool `{tool}` takes the state `{state}`; {advice}"
                ));
            }
        }
        faults
    }

    pub(super) fn run(
        self: Arc<Self>,
        call: ToolCall,
    ) -> BoxFuture<'static, Result<Output, ToolError>> {
        Box::pin(async move {
            let ToolCall {
                tool,
                mut arguments,
                mut context,
                ..
            } = call;
            parse(&tool, &mut arguments)?;
            // A layer may have put in a secret of its own.
            context.secrets.add(tool.signature().secrets_in(&arguments));

            // This run's own token fires whoever drops the run, and leaves a layer free to try again.
            context.branch_cancellation();
            let abandoned = context.cancellation_token().clone().drop_guard();
            let replies = self.ask(&tool, &mut arguments, &context).await?;
            let exchange = context.exchange.clone().filter(|_| tool.is_task());
            if let Some(gate) = exchange
                .as_ref()
                .and_then(|exchange| exchange.task_gate.as_ref())
            {
                // Bad arguments are refused before there is a task.
                self.bind(&tool, &mut arguments, &context, &replies)?;
                context = gate.pass(context, self.timeout_of(&tool)).await?;
            }
            let body = {
                let mut values = self.bind(&tool, &mut arguments, &context, &replies)?;
                (tool.function().body)(&mut values)
            };
            drop(arguments);
            let Some(result) = within(self.timeout_of(&tool), body).await else {
                return Err(self.timed_out(&tool));
            };
            abandoned.disarm();
            result.map_err(|error| match error.kind() {
                // The tool called another that is unknown. This one exists, and has failed.
                ErrorKind::UnknownTool => ToolError::new(error.to_string()),
                _ => error,
            })
        })
    }

    /// The value of each parameter: the model's after repair, the user's, and the injected ones.
    /// An `ask` parameter past the `replies` is left out.
    pub(super) fn bind(
        &self,
        tool: &Tool,
        arguments: &mut Value,
        context: &CallContext,
        replies: &[Reply],
    ) -> Result<Arguments, ToolError> {
        let function = tool.function();
        let mut supplied = tool
            .signature()
            .bind(arguments, &self.client_keys)?
            .into_iter();
        // Repair may have spelt a secret anew, as `4711` for `4711.0`.
        context.secrets.add(tool.signature().secrets_in(arguments));
        let forms = function
            .questions
            .iter()
            .filter_map(|asked| asked.form.as_ref());
        let mut answered = forms.zip(replies);
        let mut values = Vec::with_capacity(function.parameters.len());
        for parameter in function.parameters {
            match parameter.source {
                Source::Model { .. } if question_of(parameter).is_some() => {
                    if let Some((form, reply)) = answered.next() {
                        values.push(self.read_reply(form, reply)?);
                    }
                }
                Source::Model { .. } => values.extend(supplied.next()),
                Source::State { id, wrap, name } => values.push(match self.states.get(id) {
                    Some(state) => wrap(&*state.value),
                    None if *id == TypeId::of::<Registry>() => wrap(&State::new(self.registry()?)),
                    None => return Err(ToolError::internal(format!("no state `{}`", name()))),
                }),
                Source::Extension(take) => values.push(take(context)?),
                Source::Context => values.push(Box::new(context.clone())),
            }
        }
        Ok(Arguments(values.into_iter()))
    }

    fn registry(&self) -> Result<Registry, ToolError> {
        let registry = self.registry.upgrade().map(Registry);
        registry
            .ok_or_else(|| ToolError::internal("a layer ran a call after its registry was dropped"))
    }

    fn timed_out(&self, tool: &Tool) -> ToolError {
        let seconds = self.timeout_of(tool).as_secs_f64();
        let message = format!("The tool was stopped after {seconds} seconds. Ask for less.");
        let error = ToolError::of(ErrorKind::Timeout, message);
        if tool.is_read_only() {
            error
        } else {
            error.after_some_work()
        }
    }
}

/// Reads arguments that came as text, and takes null for none.
pub(super) fn parse(tool: &Tool, arguments: &mut Value) -> Result<(), ToolError> {
    if let Value::String(text) = arguments {
        *arguments = tool.signature().parse(text)?;
    }
    unwrap_arguments(arguments);
    Ok(())
}

/// What `work` gives, unless `timeout` passes first.
pub(super) async fn within<T>(timeout: Duration, mut work: BoxFuture<'static, T>) -> Option<T> {
    let started = Instant::now();
    // A tool that never waits is done here. It costs no timer, and needs no tokio runtime.
    if let Some(result) = poll_immediate(&mut work).await {
        return Some(result);
    }
    let left = timeout.saturating_sub(started.elapsed());
    tokio::time::timeout(left, work).await.ok()
}
