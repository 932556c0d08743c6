//! Makes the requests of real clients fit rmcp, which is stricter than it need be.

use std::sync::LazyLock;

use axum::body::Bytes;
use axum::response::{IntoResponse, Response};
use http::request::Parts;
use http::{HeaderMap, HeaderValue, Request, header};
use http_body_util::Full;
use memchr::memmem::Finder;
use rmcp::ErrorData;
use rmcp::model::{RequestId, ServerJsonRpcMessage};
use serde::Deserialize;
use serde_json::Value;

use crate::mcp::{fault_in_params, mend_arguments};

/// The only `Accept` that rmcp takes.
const JSON_OR_STREAM: &str = "application/json, text/event-stream";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Accepted {
    JsonOrStream,
    /// Also `*/*`, or no `Accept` at all: such a client does not expect a stream.
    Json,
    NoJson,
}

/// A request that rmcp would refuse with a quote of its parameters, secrets and all.
#[derive(Debug)]
pub(super) struct InvalidParams {
    id: Option<RequestId>,
    text: &'static str,
}

/// The request for rmcp. A usual body is only skimmed, and passed on as it came.
pub(super) fn prepare(
    mut parts: Parts,
    body: Bytes,
) -> Result<Request<Full<Bytes>>, InvalidParams> {
    // This service has no sessions. A client that still holds one of an earlier server's would pass
    // for connected, and its disconnect for a cancellation.
    parts.headers.remove("mcp-session-id");
    let accepted = accepted(&parts.headers);
    if accepted != Accepted::NoJson {
        let accept = HeaderValue::from_static(JSON_OR_STREAM);
        parts.headers.insert(header::ACCEPT, accept);
    }
    if accepted != Accepted::Json && has_usual_params(&body) {
        return Ok(Request::from_parts(parts, body.into()));
    }
    // rmcp's answer to broken JSON gives only a position.
    let Ok(mut message) = serde_json::from_slice::<Value>(&body) else {
        return Ok(Request::from_parts(parts, body.into()));
    };

    let mut is_changed = mend_arguments(&mut message);
    if let Some(text) = fault_in_params(&message) {
        let id = RequestId::deserialize(&message["id"]).ok();
        return Err(InvalidParams { id, text });
    }
    // Progress is what would turn the answer into a stream.
    if accepted == Accepted::Json
        && let Some(Value::Object(meta)) = message.pointer_mut("/params/_meta")
    {
        is_changed |= meta.remove("progressToken").is_some();
    }
    if !is_changed {
        return Ok(Request::from_parts(parts, body.into()));
    }
    parts.headers.remove(header::CONTENT_LENGTH);
    Ok(Request::from_parts(parts, message.to_string().into()))
}

fn accepted(headers: &HeaderMap) -> Accepted {
    let values = headers.get_all(header::ACCEPT);
    if values.iter().eq([JSON_OR_STREAM]) {
        return Accepted::JsonOrStream;
    }
    let ranges: Vec<_> = values
        .iter()
        .flat_map(|value| value.to_str().unwrap_or_default().split(','))
        .filter(|range| !range.trim().is_empty())
        .collect();
    let names = |media_type| ranges.iter().any(|range| is_wanted(range, media_type));
    let takes_json =
        ranges.is_empty() || names("application/json") || names("application/*") || names("*/*");
    if !takes_json {
        Accepted::NoJson
    } else if names("text/event-stream") {
        Accepted::JsonOrStream
    } else {
        Accepted::Json
    }
}

/// Whether a range such as `application/json;q=0.9` is `media_type`, with a weight above zero.
fn is_wanted(range: &str, media_type: &str) -> bool {
    let mut pieces = range.split(';').map(str::trim);
    let is_named = pieces
        .next()
        .is_some_and(|name| name.eq_ignore_ascii_case(media_type));
    let weight = pieces.find_map(|piece| piece.strip_prefix("q=")?.parse::<f32>().ok());
    is_named && weight != Some(0.0)
}

/// Whether `params`, its `arguments` and its `inputResponses` are surely each an object or absent.
///
/// It searches the text, which costs a fraction of a parse. So it also doubts a tool's own argument
/// that is named `params`, and a letter written as `\u0061`, which could disguise one of the keys.
fn has_usual_params(body: &[u8]) -> bool {
    static KEYS: LazyLock<[Finder; 3]> =
        LazyLock::new(|| [r#""params""#, r#""arguments""#, r#""inputResponses""#].map(Finder::new));
    static ESCAPE: LazyLock<Finder> = LazyLock::new(|| Finder::new(r"\u00"));

    let what_follows = |finder: &'static Finder| {
        let starts = finder.find_iter(body);
        starts.map(|start| &body[start + finder.needle().len()..])
    };
    let is_an_object = |after_key: &[u8]| {
        let value = after_key.trim_ascii_start().strip_prefix(b":");
        value.is_some_and(|value| value.trim_ascii_start().starts_with(b"{"))
    };
    let is_a_letter = |hex_digits: &[u8]| matches!(hex_digits.first(), Some(b'4'..=b'7'));
    KEYS.iter().flat_map(what_follows).all(is_an_object) && !what_follows(&ESCAPE).any(is_a_letter)
}

impl IntoResponse for InvalidParams {
    fn into_response(self) -> Response {
        let error =
            ServerJsonRpcMessage::error(ErrorData::invalid_params(self.text, None), self.id);
        let body = serde_json::to_string(&error).unwrap_or_default();
        ([(header::CONTENT_TYPE, "application/json")], body).into_response()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_client_that_names_the_stream_gets_one() {
        assert_eq!(accepted(&HeaderMap::new()), Accepted::Json);
        for (accept, expected) in [
            ("", Accepted::Json),
            ("*/*", Accepted::Json),
            ("Application/JSON", Accepted::Json),
            ("application/json, text/plain, */*", Accepted::Json),
            ("application/json, text/event-stream; q=0", Accepted::Json),
            (JSON_OR_STREAM, Accepted::JsonOrStream),
            ("text/event-stream,*/*;q=0.1", Accepted::JsonOrStream),
            ("text/html", Accepted::NoJson),
            ("application/json;q=0.0", Accepted::NoJson),
        ] {
            let headers = HeaderMap::from_iter([(header::ACCEPT, accept.parse().unwrap())]);
            assert_eq!(accepted(&headers), expected, "{accept}");
        }
    }

    #[test]
    fn the_skim_passes_only_arguments_that_need_no_mending() {
        for usual in [
            r#"{"method":"tools/list"}"#,
            r#"{"params":{"name":"a"}}"#,
            r#"{"params" : {"arguments": {"text":"\"arguments\": caf\u00e9"}}}"#,
        ] {
            assert!(has_usual_params(usual.as_bytes()), "{usual}");
        }
        for unusual in [
            r#"{"params":{"arguments":null}}"#,
            r#"{"params":{"\u0061rguments":"{}"}}"#,
            r#"{"params":{"arguments":{},"arguments":"{}"}}"#,
            r#"{"params":"{}"}"#,
            r#"{"params":{"inputResponses":"a"}}"#,
            r#"{"params":"#,
        ] {
            assert!(!has_usual_params(unusual.as_bytes()), "{unusual}");
        }
    }
}
