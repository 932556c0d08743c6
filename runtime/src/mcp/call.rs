//! `tools/call`: from rmcp's request to the registry, and from the outcome to rmcp's response.

use rmcp::model::{CallToolRequestParams, CallToolResponse, ClientCapabilities};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};
use serde_json::Value;

use super::incoming::{OpenTasks, Request};
use super::server::{has_a_connection, is_without_handshake};
use super::state::{self, Rounds};
use super::{Server, ask, convert};
use crate::call::{Call, ErrorKind, Outcome, Output, ToolError};
use crate::catalog::Tool;

impl Server {
    pub(super) async fn call(
        &self,
        params: CallToolRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let is_new = is_without_handshake(&request);
        let caller = self.caller(&request);
        let request = Request::new(request);
        // Nothing before the registry's refusal may tell a hidden tool from an unknown one.
        let catalog = self.0.registry.current_catalog();
        let tool = catalog
            .get(&params.name)
            .filter(|tool| tool.is_visible_to(&caller));
        let arguments = Value::Object(params.arguments.unwrap_or_default());

        let mut rounds = None;
        if is_new && tool.is_some() && self.0.registry.may_ask(&params.name) {
            let codec = state::codec().map_err(|fault| ErrorData::internal_error(fault, None))?;
            rounds = Some(Rounds::new(
                codec,
                catalog.server().0,
                &caller,
                &params.name,
                &arguments,
            ));
        }
        let context = request.call_context(caller.clone());
        let mut call = Call::new(params.name, arguments).with_context(context);
        if let (Some(rounds), Some(state)) = (&mut rounds, &params.request_state) {
            let responses = params.input_responses.unwrap_or_default();
            call = rounds.resume(call, state, &|name| responses.get(name).cloned())?;
        }
        let takes_tasks = self.0.has_tasks && is_new && declares_tasks(&request.context);
        let refuses_tasks = self.0.has_tasks && !takes_tasks && self.0.tasks.requires_extension();
        // Before any question, where the tool is known here. Behind `call_tool` it is not.
        if refuses_tasks && tool.is_some_and(Tool::is_task) {
            return Err(extension_required());
        }
        if takes_tasks || refuses_tasks {
            call = call.allowing_task();
        }

        let result = loop {
            let paused = match self.dispatch(call, tool, &request).await {
                Outcome::Finished(result) => break result,
                Outcome::Task(_) if refuses_tasks => return Err(extension_required()),
                Outcome::Task(mut task) => {
                    if let Some(OpenTasks(tracker)) = request.context.extensions.get() {
                        task = task.tracked_by(tracker);
                    }
                    return Ok(self.0.tasks.start(&caller, task).await);
                }
                Outcome::NeedsAnswer(paused) => paused,
            };
            if let Some(obstacle) = ask::obstacle(&request.context, paused.question()) {
                break Err(paused.refuse(obstacle));
            }
            if let Some(rounds) = rounds {
                match ask::input_required(paused.question(), rounds.seal(paused.question())) {
                    Ok(question) => return Ok(question.into()),
                    Err(error) => break Err(error),
                }
            }
            match Box::pin(ask::ask_and_wait(
                &self.0.registry,
                &request.context,
                paused,
            ))
            .await
            {
                Ok(resumed) => call = resumed,
                Err(error) => break Err(error),
            }
        };
        self.respond(result, is_new)
    }

    /// One round of the call. rmcp only sets a token; dropping the call is what stops the tool.
    async fn dispatch(&self, call: Call, tool: Option<&Tool>, request: &Request) -> Outcome {
        let running = self.0.registry.dispatch(call);
        let changes_things = tool.is_some_and(|tool| tool.hints().read_only != Some(true));
        if changes_things && token_means_a_disconnect(request) {
            return running.await;
        }
        request
            .context
            .ct
            .run_until_cancelled(running)
            .await
            .unwrap_or_else(|| {
                let mut message = String::from("The call was stopped before it ended.");
                if changes_things {
                    message += " It may have done part of its work.";
                }
                Outcome::Finished(Err(ToolError::new(message)))
            })
    }

    fn respond(
        &self,
        result: Result<Output, ToolError>,
        is_new: bool,
    ) -> Result<CallToolResponse, ErrorData> {
        if let Err(error) = &result
            && error.kind() == ErrorKind::UnknownTool
        {
            return Err(ErrorData::invalid_params(error.to_string(), None));
        }
        let mut result = convert::result(result);
        if is_new {
            result
                .meta
                .get_or_insert_default()
                .extend(self.0.identity.clone());
        }
        Ok(result.into())
    }
}

fn declares_tasks(request: &RequestContext<RoleServer>) -> bool {
    let capabilities = request.client_capabilities();
    capabilities.is_some_and(|client| client.supports_tasks())
}

fn extension_required() -> ErrorData {
    let required = ClientCapabilities::builder().enable_tasks().build();
    ErrorData::missing_required_client_capability(required)
}

/// Whether rmcp's token can only mean that the connection dropped, for a client whose revision says
/// that this is no cancellation. With a session, it may be the client's notification.
fn token_means_a_disconnect(request: &Request) -> bool {
    !has_a_connection(request.http()) && !is_without_handshake(&request.context)
}
