//! The one way in: find the tool, authorize the caller, admit the call, and hand it to the layers.

use std::any::Any;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::sync::SemaphorePermit;
use tower::ServiceExt;
use tracing::Instrument;

use super::exit::Exit;
use super::{Registry, ToolCall, pipeline};
use crate::call::{Call, Caller, ErrorKind, Output, ToolError};
use crate::catalog::Tool;

impl Registry {
    /// Takes one round of a call from the entry to the exit. The context keeps the answers that it
    /// has, so that on-demand mode can pass a round on.
    pub(crate) fn enter(&self, call: Call) -> BoxFuture<'static, Result<Output, ToolError>> {
        let registry = self.clone();
        Box::pin(async move {
            let Call {
                name,
                mut arguments,
                context,
                ..
            } = call;
            let mut context = context.unwrap_or_default();
            context.spare_the_calling_tool();
            let mut exit = Exit::open(&registry, name, &context);
            let (tool, _slot) = match registry.admit(&mut exit, context.caller()) {
                Ok(admitted) => admitted,
                Err(refusal) => return exit.close(Err(refusal)),
            };

            // Layers get the arguments as JSON where they can. Broken text is refused inside the
            // layers, so that they see that call too.
            let _ = pipeline::parse(&tool, &mut arguments);
            if tool.signature().has_secrets() {
                context.secrets = context.secrets.for_new_call();
                context.secrets.add(tool.signature().secrets_in(&arguments));
                exit.set_secrets(context.secrets.clone());
            }
            if !tool.wants_history() {
                context.clear_history();
            }

            let call = ToolCall {
                tool,
                arguments,
                context,
                client_keys: registry.0.pipeline.client_keys.clone(),
            };
            let running = AssertUnwindSafe(registry.through_layers(call)).catch_unwind();
            let result = running.instrument(exit.span().clone()).await;
            exit.close(result.unwrap_or_else(|panic| Err(panicked(&*panic))))
        })
    }

    /// The tool, and the slot that its call holds until it ends.
    fn admit(
        &self,
        exit: &mut Exit,
        caller: &Caller,
    ) -> Result<(Tool, SemaphorePermit<'_>), ToolError> {
        let tool = self.current_catalog().find(caller, exit.name())?.clone();
        exit.set_tool(tool.clone());
        if let Err(needed) = caller.authorize(tool.scopes()) {
            let scopes = needed.join(", ");
            let message =
                format!("The tool did not run: the user has to grant the scopes {scopes}.");
            return Err(ToolError::of(ErrorKind::Failed, message));
        }
        // A front's own tools only pass the call on.
        if self.0.front.is_none() {
            caller.rule_out_step_up();
        }
        let Ok(slot) = self.0.slots.try_acquire() else {
            let message = "The server has too many calls in flight, so this one did not run. \
                           Try again in a moment.";
            return Err(ToolError::of(ErrorKind::Busy, message.into()));
        };
        Ok((tool, slot))
    }

    async fn through_layers(&self, call: ToolCall) -> Result<Output, ToolError> {
        match &self.0.layered {
            Some(layers) => layers.clone().oneshot(call).await,
            None => Arc::clone(&self.0.pipeline).run(call).await,
        }
    }
}

pub(super) fn panicked(panic: &(dyn Any + Send)) -> ToolError {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    let message = formatted.or(panic.downcast_ref::<&str>().copied());
    ToolError::internal(format!("panic: {}", message.unwrap_or("no message")))
}
