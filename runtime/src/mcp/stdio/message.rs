//! Turns a line into a message for rmcp, or into the errors that the client gets instead.

use rmcp::model::{ClientJsonRpcMessage, ErrorCode};
use serde::Deserialize;
use serde_json::{Value, json};

use super::lines::{IdScanner, Line, MAX_MESSAGE_BYTES, is_id};
use super::quick;
use crate::mcp::{fault_in_params, mend_arguments};

/// The most requests of a batch that are answered one by one.
const MAX_BATCH: usize = 1024;

/// What becomes of a line.
#[expect(clippy::large_enum_variant, reason = "the large one is the usual one")]
pub(super) enum Screened {
    Passed(ClientJsonRpcMessage),
    /// With an error for each request on the line. A notification gets none.
    Refused(Vec<Value>),
}

impl Screened {
    pub(super) fn error(id: Option<Value>, code: ErrorCode, message: &str) -> Self {
        Self::Refused(vec![error(id, code, message)])
    }
}

pub(super) fn screen(line: Line) -> Screened {
    let line = match line {
        Line::Whole(line) => line,
        Line::TooLong { id } => {
            let limit = MAX_MESSAGE_BYTES >> 20;
            let message =
                format!("The message is over the limit of {limit} MiB. Send less in one call.");
            return Screened::error(id, ErrorCode::INVALID_REQUEST, &message);
        }
    };
    if let Some(call) = quick::read_call(line) {
        return Screened::Passed(call);
    }
    match serde_json::from_slice(line) {
        Ok(Value::Array(batch)) => refuse_batch(&batch),
        Ok(message) => screen_json(message),
        Err(fault) => {
            let mut scanner = IdScanner::default();
            scanner.feed(line);
            let message = format!("The message cannot be read as JSON: {fault}.");
            Screened::error(scanner.id(), ErrorCode::PARSE_ERROR, &message)
        }
    }
}

fn screen_json(mut message: Value) -> Screened {
    mend_arguments(&mut message);
    if let Some(fault) = fault_in_params(&message)
        && let Some(id) = id_of(&message)
    {
        return Screened::error(Some(id), ErrorCode::INVALID_PARAMS, fault);
    }
    if let Ok(message) = ClientJsonRpcMessage::deserialize(&message) {
        return Screened::Passed(message);
    }
    let has = |key: &str| message.get(key).is_some();
    let is_notification = message["method"].is_string() && !has("id");
    let is_response = !has("method") && (has("result") || has("error"));
    if is_notification || is_response {
        return Screened::Refused(Vec::new());
    }
    // The parser's own error may repeat the message, secrets and all.
    let form =
        r#"Expected a request such as {"jsonrpc":"2.0","id":1,"method":"tools/list","params":{}}."#;
    Screened::error(id_of(&message), ErrorCode::INVALID_REQUEST, form)
}

fn refuse_batch(batch: &[Value]) -> Screened {
    let message = "Batches are not supported. Send one message a line.";
    let mut errors = Vec::new();
    for id in batch.iter().filter_map(id_of).take(MAX_BATCH) {
        errors.push(error(Some(id), ErrorCode::INVALID_REQUEST, message));
    }
    if errors.is_empty() {
        return Screened::error(None, ErrorCode::INVALID_REQUEST, message);
    }
    Screened::Refused(errors)
}

fn id_of(message: &Value) -> Option<Value> {
    message.get("id").filter(|id| is_id(id)).cloned()
}

fn error(id: Option<Value>, code: ErrorCode, message: &str) -> Value {
    let mut answer = json!({ "jsonrpc": "2.0", "error": { "code": code.0, "message": message } });
    if let Some(id) = id {
        answer["id"] = id;
    }
    answer
}

#[cfg(test)]
mod tests {
    use super::super::lines::Lines;
    use super::*;

    /// For each line, the message that rmcp gets or the errors that the client gets.
    fn screen_all<'a>(chunks: impl Iterator<Item = &'a [u8]>, max_bytes: usize) -> Vec<Value> {
        let mut lines = Lines::new(max_bytes);
        let mut messages = Vec::new();
        for chunk in chunks {
            lines.buffer().extend_from_slice(chunk);
            while let Some(line) = lines.next() {
                match screen(line) {
                    Screened::Passed(message) => messages.push(json!(message)),
                    Screened::Refused(errors) => messages.extend(errors),
                }
            }
        }
        messages
    }

    #[test]
    fn a_request_is_answered_or_passed_on_however_it_is_damaged_and_cut() {
        let damage: [&[u8]; 8] = [
            b"1",
            b"NaN",
            b"1e999",
            br#""\ud83d""#,
            b"\"\xff\"",
            br#"{"id":0}"#,
            br#""},\"id\":0""#,
            &[b'7'; 300],
        ];
        for seed in 0..500 {
            let mut random = fastrand::Rng::with_seed(seed);
            let value = *random.choice(&damage).unwrap();
            let params = [br#""params":{"name":"a","arguments":{"x":"#, value, b"}}"].concat();
            let id = format!(r#" "id" : {seed} "#);
            let mut members = [
                &params,
                id.as_bytes(),
                br#""jsonrpc":"2.0""#,
                br#""method":"tools/call""#,
            ];
            random.shuffle(&mut members);
            let line = [&b"\r\n{"[..], &members.join(&b','), b"}\r\n"].concat();
            let messages = screen_all(line.chunks(random.usize(1..200)), 200);
            let ids: Vec<_> = messages.iter().map(|message| &message["id"]).collect();
            assert_eq!(ids, [seed], "{}", line.escape_ascii());
        }
    }

    #[test]
    fn broken_json_in_a_string_is_not_repeated() {
        let params = json!({"name": "login", "arguments": r#"{"key": "hunter2""#});
        let line = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        let messages = screen_all([format!("{line}\n").as_bytes()].into_iter(), 200);
        assert_eq!(messages[0]["error"]["code"], -32602);
        assert!(!messages[0].to_string().contains("hunter2"));
    }
}
