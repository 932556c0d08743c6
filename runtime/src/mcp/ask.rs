//! Puts a tool's question to an MCP client, in the way that its revision has for that.

use rmcp::RoleServer;
use rmcp::model::{
    ClientResult, ElicitRequest, ElicitRequestParams, ElicitationSchema, InputRequest,
    InputRequests, InputRequiredResult, ProtocolVersion, ServerRequest,
};
use rmcp::service::{PeerRequestOptions, RequestContext};
use serde_json::json;

use super::state::read_answer;
use crate::call::{Call, PausedCall, Question, ToolError};
use crate::registry::Registry;

/// Why the client of `request` cannot be asked `question`, to complete "..., and".
pub(super) fn obstacle(
    request: &RequestContext<RoleServer>,
    question: &Question,
) -> Option<&'static str> {
    let revision = request
        .protocol_version()
        .unwrap_or(ProtocolVersion::V_2025_03_26);
    // Without a session, the answer would come in a request that nothing ties to this one.
    if revision.has_initialize() && request.extensions.get::<http::request::Parts>().is_some() {
        return Some("over HTTP that needs a client of MCP revision 2026-07-28 or later");
    }
    let elicitation = request
        .client_capabilities()
        .and_then(|client| client.elicitation);
    // A client that names no mode means forms.
    if !elicitation.is_some_and(|modes| modes.form.is_some() || modes.url.is_none()) {
        return Some("this client has not declared that it can show a form (MCP elicitation)");
    }
    let mut fields = question.form()["properties"]
        .as_object()
        .into_iter()
        .flatten();
    let has_a_list = fields.any(|(_, field)| field["type"] == "array");
    if has_a_list && revision.as_str() < ProtocolVersion::V_2025_11_25.as_str() {
        return Some(
            "its form has a list, which needs a client of MCP revision 2025-11-25 or later",
        );
    }
    None
}

/// For a client of 2026-07-28: ends the request with the question. The client repeats the call.
pub(super) fn input_required(
    question: &Question,
    state: String,
) -> Result<InputRequiredResult, ToolError> {
    let mut requests = InputRequests::new();
    requests.insert(
        question.name().into(),
        InputRequest::Elicitation(elicitation(question)?),
    );
    Ok(InputRequiredResult::new(Some(requests), Some(state)))
}

/// For an earlier client: sends it the question, and waits.
pub(super) async fn ask_and_wait(
    registry: &Registry,
    request: &RequestContext<RoleServer>,
    paused: PausedCall,
) -> Result<Call, ToolError> {
    let unanswered =
        || ToolError::new("The client gave no answer from the user, so nothing was done.");
    let question = ServerRequest::ElicitRequest(elicitation(paused.question())?);
    let sending = request
        .peer
        .send_cancellable_request(question, PeerRequestOptions::no_options());
    let mut sent = sending.await.map_err(|_| unanswered())?;

    let mut has_responded = false;
    let answer = async {
        let response = request.ct.run_until_cancelled(&mut sent.rx).await;
        has_responded = response.is_some();
        match response {
            Some(Ok(Ok(ClientResult::ElicitResult(result)))) => {
                read_answer(&json!(result)).ok_or_else(unanswered)
            }
            _ => Err(unanswered()),
        }
    };
    let resumed = registry.wait_for_answer(paused, Box::pin(answer)).await;
    if !has_responded {
        // This closes the form. A client that has left needs no word.
        let _ = sent.cancel(Some("The call has ended.".into())).await;
    }
    resumed
}

fn elicitation(question: &Question) -> Result<ElicitRequest, ToolError> {
    Ok(ElicitRequest::new(
        ElicitRequestParams::FormElicitationParams {
            meta: None,
            message: question.message().into(),
            requested_schema: ElicitationSchema::from_json_schema(question.form().clone())?,
        },
    ))
}
