//! Turns a line into a message for rmcp, or into the answers that it gets instead.

use rmcp::model::{ClientJsonRpcMessage, ClientRequest, ErrorCode};
use serde::Deserialize;
use serde_json::{Value, json};

use super::lines::{IdScanner, Line, MAX_MESSAGE_BYTES, is_id};
use crate::mcp::{mend_arguments, plain};

/// The most requests of a batch that are answered one by one.
const MAX_BATCH: usize = 1024;

pub(super) fn screen(line: Line) -> Result<ClientJsonRpcMessage, Vec<Value>> {
    let line = match line {
        Line::Whole(line) => line,
        Line::TooLong(id) => {
            let message = format!(
                "The message is over the limit of {} MiB. Send less in one call.",
                MAX_MESSAGE_BYTES >> 20
            );
            return Err(vec![error(id, ErrorCode::INVALID_REQUEST, &message)]);
        }
    };
    if let Some(call) = plain::read(line) {
        return Ok(ClientJsonRpcMessage::request(
            ClientRequest::CallToolRequest(call.request),
            call.id,
        ));
    }
    let mut message: Value = serde_json::from_slice(line).map_err(|fault| {
        let mut scanner = IdScanner::default();
        scanner.feed(line);
        vec![error(
            scanner.id(),
            ErrorCode::PARSE_ERROR,
            &format!("The message cannot be read as JSON: {fault}."),
        )]
    })?;
    if let Value::Array(batch) = &message {
        let refuse = |id| {
            error(
                id,
                ErrorCode::INVALID_REQUEST,
                "Batches are not supported. Send one message a line.",
            )
        };
        let answers: Vec<_> = batch
            .iter()
            .filter_map(id_of)
            .take(MAX_BATCH)
            .map(Some)
            .map(refuse)
            .collect();
        return Err(if answers.is_empty() {
            vec![refuse(None)]
        } else {
            answers
        });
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
