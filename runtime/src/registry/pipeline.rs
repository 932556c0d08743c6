//! The steps of a call that lie inside the layers: parse, bind, and run.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{BoxFuture, poll_immediate};
use serde_json::Value;
use tokio::time::Instant;

use super::ToolCall;
use crate::arguments::{ClientKeys, unwrap_arguments};
use crate::call::{CallContext, ErrorKind, Output, ToolError};
use crate::catalog::{Catalog, Tool};
use crate::table::{Arguments, Source};

/// Each `State<T>`, by its `T`.
pub(super) type States = HashMap<TypeId, Box<dyn Any + Send + Sync>>;

pub(super) struct Pipeline {
    pub(super) states: States,
    pub(super) client_keys: ClientKeys,
    /// For tools that have none of their own.
    pub(super) timeout: Duration,
}

impl Pipeline {
    pub(super) fn timeout_of(&self, tool: &Tool) -> Duration {
        tool.timeout().unwrap_or(self.timeout)
    }

    /// A fault for each state that a tool takes and nobody gave.
    pub(super) fn missing_states(&self, catalog: &Catalog) -> Vec<String> {
        let mut faults = Vec::new();
        for tool in catalog.tools() {
            for parameter in tool.function().parameters {
                let Source::State { id, name, .. } = parameter.source else {
                    continue;
                };
                if !self.states.contains_key(id) {
                    faults.push(format!(
                        "{}: tool `{}` takes the state `{}`; give it with `.state(..)`",
                        tool.location(),
                        tool.name(),
                        name()
                    ));
                }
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
            } = call;
            parse(&tool, &mut arguments)?;
            // A layer may have put in a secret of its own.
            context.secrets.add(tool.signature().secrets_in(&arguments));

            // This run's own token fires whoever drops the run, and leaves a layer free to try again.
            context.branch_cancellation();
            let body = {
                let mut values = self.bind(&tool, &mut arguments, &context)?;
                (tool.function().body)(&mut values)
            };
            drop(arguments);
            let abandoned = context.cancellation_token().clone().drop_guard();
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

    /// The value of each parameter: the model's after repair, and the injected ones.
    fn bind(
        &self,
        tool: &Tool,
        arguments: &mut Value,
        context: &CallContext,
    ) -> Result<Arguments, ToolError> {
        let mut values = tool.signature().bind(arguments, &self.client_keys)?;
        for (index, parameter) in tool.function().parameters.iter().enumerate() {
            let value = match parameter.source {
                Source::Model { .. } => continue,
                Source::State { id, wrap, .. } => wrap(&*self.states[id]),
                Source::Extension(take) => take(context)?,
                Source::Context => Box::new(context.clone()),
            };
            values.insert(index, value);
        }
        Ok(Arguments(values.into_iter()))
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
async fn within<T>(timeout: Duration, mut work: BoxFuture<'static, T>) -> Option<T> {
    let started = Instant::now();
    // A tool that never waits is done here. It costs no timer, and needs no tokio runtime.
    if let Some(result) = poll_immediate(&mut work).await {
        return Some(result);
    }
    let left = timeout.saturating_sub(started.elapsed());
    tokio::time::timeout(left, work).await.ok()
}
