//! Turns a line into a message for rmcp, or into the answers that it gets instead.

use rmcp::model::{
    CallToolRequest, CallToolRequestMethod, CallToolRequestParams, ClientJsonRpcMessage, ClientRequest, ErrorCode,
    JsonRpcVersion2_0, RequestId, RequestMetaObject,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::lines::{IdScanner, Line, MAX_MESSAGE_BYTES, is_id};
use crate::JsonObject;
use crate::mcp::{mend_arguments, unreadable};

/// The most requests of a batch that are answered one by one.
const MAX_BATCH: usize = 1024;

pub(super) fn screen(line: Line) -> Result<ClientJsonRpcMessage, Vec<Value>> {
    let line = match line {
        Line::Whole(line) => line,
        Line::TooLong(id) => {
            let message =
                format!("The message is over the limit of {} MiB. Send less in one call.", MAX_MESSAGE_BYTES >> 20);
            return Err(vec![error(id, ErrorCode::INVALID_REQUEST, &message)]);
        }
    };
    if let Some(call) = plain_call(line) {
        return Ok(call);
    }
    let mut message: Value = serde_json::from_slice(line).map_err(|fault| {
        let mut scanner = IdScanner::default();
        scanner.feed(line);
        vec![error(scanner.id(), ErrorCode::PARSE_ERROR, &unreadable(&fault))]
    })?;
    if let Value::Array(batch) = &message {
        let refuse = |id| error(id, ErrorCode::INVALID_REQUEST, "Batches are not supported. Send one message a line.");
        let answers: Vec<_> = batch.iter().filter_map(id_of).take(MAX_BATCH).map(Some).map(refuse).collect();
        return Err(if answers.is_empty() { vec![refuse(None)] } else { answers });
    }
    mend_arguments(&mut message);
    // The parser's own text may repeat the message, secrets and all.
    ClientJsonRpcMessage::deserialize(&message).map_err(|_| match (message.get("method"), message.get("id")) {
        (Some(Value::String(_)), None) => Vec::new(),
        (None, _) if message.get("result").or(message.get("error")).is_some() => Vec::new(),
        _ => {
            let form = r#"Expected a request such as {"jsonrpc":"2.0","id":1,"method":"tools/list","params":{}}."#;
            vec![error(id_of(&message), ErrorCode::INVALID_REQUEST, form)]
        }
    })
}

fn id_of(message: &Value) -> Option<Value> {
    message.get("id").filter(|id| is_id(id)).cloned()
}

pub(super) fn error(id: Option<Value>, code: ErrorCode, message: &str) -> Value {
    let mut answer = json!({ "jsonrpc": "2.0", "error": { "code": code.0, "message": message } });
    if let Some(id) = id {
        answer["id"] = id;
    }
    answer
}

/// Reads the usual message in one pass. rmcp's own reader buffers it, then tries each kind of
/// message in turn, which costs more than the rest of a call. Anything unusual is left to that one.
fn plain_call(line: &[u8]) -> Option<ClientJsonRpcMessage> {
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

    let text = std::str::from_utf8(line).ok().filter(|text| text.starts_with('{'))?;
    let Call { id, params: Params { name, arguments, meta }, .. } = serde_json::from_str(text).ok()?;
    let mut request = CallToolRequest::new(CallToolRequestParams::new(name));
    request.params.arguments = arguments;
    if let Some(meta) = meta {
        request.extensions.insert(RequestMetaObject::from(meta));
    }
    Some(ClientJsonRpcMessage::request(ClientRequest::CallToolRequest(request), id))
}
