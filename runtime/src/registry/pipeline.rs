//! The steps of a call that lie inside the layers: repair, validate, inject, run, render.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::Value;
use tokio::time::Instant;

use super::ToolCall;
use crate::arguments::ClientKeys;
use crate::call::{CallContext, ErrorKind, Output, ToolError};
use crate::catalog::Tool;
use crate::table::{Arguments, Parameter, Source};

pub(super) struct Pipeline {
    pub(super) states: HashMap<TypeId, Box<dyn Any + Send + Sync>>,
    pub(super) client_keys: ClientKeys,
    pub(super) timeout: Duration,
}

impl Pipeline {
    pub(super) fn timeout_of(&self, tool: &Tool) -> Duration {
        tool.timeout().unwrap_or(self.timeout)
    }

    pub(super) async fn run(
        &self,
        ToolCall {
            tool,
            mut arguments,
            context,
            secrets,
        }: ToolCall,
    ) -> Result<Output, ToolError> {
        let (started, timeout) = (Instant::now(), self.timeout_of(&tool));
        let mut running =
            secrets.quieting_panics(|| self.start(&tool, &mut arguments, &context))?;
        drop(arguments);
        let mut running =
            std::future::poll_fn(|waker| secrets.quieting_panics(|| running.as_mut().poll(waker)));
        // Most tools that never wait are done here, without the cost of a timer.
        let result = match futures_util::future::poll_immediate(&mut running).await {
            Some(result) => result,
            None => {
                tokio::time::timeout(timeout.saturating_sub(started.elapsed()), running)
                    .map(|result| result.unwrap_or_else(|_| Err(timed_out(timeout))))
                    .await
            }
        };
        result.map_err(|error| match error.kind() {
            // From a registry that the tool called. This tool exists, and the model may read why it failed.
            ErrorKind::UnknownTool => ToolError::new(error.to_string()),
            _ => secrets.hide_in(&tool, error),
        })
    }

    fn start(
        &self,
        tool: &Tool,
        arguments: &mut Value,
        context: &CallContext,
    ) -> Result<BoxFuture<'static, Result<Output, ToolError>>, ToolError> {
        let table = tool.table();
        let mut values = tool.signature().bind(arguments, &self.client_keys)?;
        for (index, Parameter { source, .. }) in table.parameters.iter().enumerate() {
            match source {
                Source::Model { .. } => {}
                Source::State { id, wrap, .. } => values.insert(index, wrap(&*self.states[id])),
                Source::Extension(take) => values.insert(index, take(context)?),
                Source::Context => values.insert(index, Box::new(context.clone())),
            }
        }
        Ok(table.handler.start(&mut Arguments(values.into_iter())))
    }
}

fn timed_out(timeout: Duration) -> ToolError {
    let message = format!(
        "The tool was stopped after {} seconds, and may have done part of its work. Check before you repeat the call, or ask for less.",
        timeout.as_secs_f64()
    );
    ToolError::of(ErrorKind::Timeout, message)
}
