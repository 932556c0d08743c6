//! Reads the usual message, a plain tool call, in one pass. rmcp's own parser buffers a message and
//! tries each kind in turn, which takes longer than most calls do.

use rmcp::model::{
    CallToolRequest, CallToolRequestMethod, CallToolRequestParams, ClientJsonRpcMessage,
    ClientRequest, JsonRpcVersion2_0, RequestId, RequestMetaObject,
};
use serde::Deserialize;

use crate::text::JsonObject;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Message {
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

/// The same message as rmcp's parser would give. None for a line with anything unusual about it.
pub(super) fn read_call(line: &[u8]) -> Option<ClientJsonRpcMessage> {
    // serde would also read a struct from an array, which is a batch.
    if !line.starts_with(b"{") {
        return None;
    }
    let text = std::str::from_utf8(line).ok()?;
    let Message { id, params, .. } = serde_json::from_str(text).ok()?;
    let mut request = CallToolRequest::new(CallToolRequestParams::new(params.name));
    request.params.arguments = params.arguments;
    if let Some(meta) = params.meta {
        request.extensions.insert(RequestMetaObject::from(meta));
    }
    Some(ClientJsonRpcMessage::request(
        ClientRequest::CallToolRequest(request),
        id,
    ))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_call_reads_as_it_does_in_rmcp() {
        let params = json!({"name": "a", "arguments": {"b": [1]}, "_meta": {"progressToken": 2}});
        let line = json!({"jsonrpc": "2.0", "id": "x", "method": "tools/call", "params": params});
        let quick = read_call(line.to_string().as_bytes()).unwrap();
        let usual = ClientJsonRpcMessage::deserialize(&line).unwrap();
        assert_eq!(json!(quick), json!(usual));
    }

    #[test]
    fn anything_else_is_left_to_rmcp() {
        for line in [
            r#"{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"name":"a"}}"#,
            r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a","requestState":""}}"#,
            r#"["2.0","tools/call",1,{"name":"a"}]"#,
        ] {
            assert!(read_call(line.as_bytes()).is_none(), "{line}");
        }
    }
}
