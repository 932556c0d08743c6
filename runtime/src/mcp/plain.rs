//! The usual message, a plain tool call, read and answered without rmcp's message loop. The loop
//! buffers a message, tries each kind in turn, and spends several tasks on it, which together cost
//! more than the call. rmcp's request handling still checks the request and shapes the result.

use rmcp::model::{
    CallToolRequest, CallToolRequestMethod, CallToolRequestParams, ClientRequest, JsonRpcRequest,
    JsonRpcVersion2_0, RequestId, RequestMetaObject, ServerJsonRpcMessage,
};
use rmcp::service::RequestContext;
use rmcp::{Peer, RoleServer, Service};
use serde::Deserialize;

use super::Server;
use crate::text::JsonObject;

/// A `tools/call` with nothing unusual about it.
pub(crate) fn read(message: &[u8]) -> Option<JsonRpcRequest<CallToolRequest>> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Call {
        #[serde(rename = "jsonrpc")]
        _version: JsonRpcVersion2_0,
        #[serde(rename = "method")]
        _method: CallToolRequestMethod,
        id: RequestId,
        params: Params,
    }

    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Params {
        name: String,
        arguments: Option<JsonObject>,
        #[serde(rename = "_meta")]
        meta: Option<JsonObject>,
    }

    let text = std::str::from_utf8(message)
        .ok()
        .filter(|text| text.starts_with('{'))?;
    let Call {
        id,
        params: Params {
            name,
            arguments,
            meta,
        },
        ..
    } = serde_json::from_str(text).ok()?;
    let mut request = CallToolRequest::new(CallToolRequestParams::new(name));
    request.params.arguments = arguments;
    if let Some(meta) = meta {
        request.extensions.insert(RequestMetaObject::from(meta));
    }
    Some(JsonRpcRequest::new(id, request))
}

/// Progress has to go through the loop, which orders it with the answer. Some clients ask for it on
/// every call, and most tools have none to give.
pub(crate) fn needs_the_loop(server: &Server, call: &CallToolRequest) -> bool {
    call.extensions
        .get::<RequestMetaObject>()
        .is_some_and(|meta| meta.get_progress_token().is_some())
        && server.registry.may_report_progress(&call.params.name)
}

pub(crate) fn context(
    id: RequestId,
    call: &mut CallToolRequest,
    peer: Peer<RoleServer>,
) -> RequestContext<RoleServer> {
    let mut context = RequestContext::new(id, peer);
    context.meta = call.extensions.remove().unwrap_or_default();
    context
}

/// The answer's JSON.
pub(crate) async fn answer(
    server: &Server,
    call: CallToolRequest,
    context: RequestContext<RoleServer>,
) -> Vec<u8> {
    let id = context.id.clone();
    // Boxed late: it is large, and many calls may be waiting.
    let answer = match Box::pin(
        server.handle_request(ClientRequest::CallToolRequest(call), context),
    )
    .await
    {
        Ok(result) => ServerJsonRpcMessage::response(result, id),
        Err(error) => ServerJsonRpcMessage::error(error, Some(id)),
    };
    serde_json::to_vec(&answer).unwrap_or_default()
}
