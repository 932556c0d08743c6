//! What the platform sends.

use std::fmt;

use http::HeaderMap;
use serde::Deserialize;
use serde::de::{Deserializer, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::call::Turn;

/// An event other than a tool call or the challenge. Its signature has been checked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Event {
    /// The body's `type`, or else the `X-Jlt-Event` header. Headers are not signed.
    pub kind: String,
    /// The `X-Jlt-Event-Id` header.
    pub id: Option<String>,
    /// The whole body.
    pub body: Value,
}

impl Event {
    /// None if the body is not JSON.
    pub(super) fn parse(headers: &HeaderMap, body: &[u8]) -> Option<Self> {
        let body: Value = serde_json::from_slice(body).ok()?;
        let header = |name| headers.get(name)?.to_str().ok();
        let kind = body["type"].as_str().or(header("x-jlt-event"));
        Some(Self {
            kind: kind.unwrap_or_default().into(),
            id: header("x-jlt-event-id").map(String::from),
            body,
        })
    }
}

/// The arguments and turns stay unparsed here, so that a fault in them is not the whole event's.
#[derive(Deserialize)]
pub(super) struct Envelope<'a> {
    #[serde(default, rename = "type")]
    pub(super) kind: Value,
    #[serde(default)]
    pub(super) challenge: Value,
    #[serde(default)]
    call_id: Value,
    #[serde(default)]
    tool: Value,
    #[serde(default)]
    user_id: Value,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
    #[serde(borrow)]
    context: Option<&'a RawValue>,
}

/// A `tool_call` event.
pub(super) struct WireCall {
    /// The `call_id` as sent, a string or a number, to be sent back with a late result.
    pub(super) wire_id: Value,
    pub(super) id: String,
    pub(super) tool: String,
    pub(super) user: Option<String>,
    /// The arguments as JSON text, which the registry parses.
    pub(super) arguments: String,
    pub(super) history: Vec<Turn>,
}

impl Envelope<'_> {
    /// None without a `call_id`.
    pub(super) fn into_call(self) -> Option<WireCall> {
        Some(WireCall {
            id: id_text(&self.call_id)?,
            wire_id: self.call_id,
            tool: id_text(&self.tool).unwrap_or_default(),
            user: id_text(&self.user_id),
            arguments: self.arguments.map_or("", RawValue::get).into(),
            history: self.context.map(read_history).unwrap_or_default(),
        })
    }
}

/// The history is only reference text, so a turn that cannot be read is left out.
fn read_history(context: &RawValue) -> Vec<Turn> {
    let turns: Vec<&RawValue> = serde_json::from_str(context.get()).unwrap_or_default();
    let mut history = Vec::new();
    for turn in turns {
        if let Ok(WireTurn { role, content }) = serde_json::from_str(turn.get()) {
            history.push(Turn { role, content });
        }
    }
    history
}

/// The text of an id, which may be a string or a number. An empty string is no id.
pub(super) fn id_text(id: &Value) -> Option<String> {
    match id {
        Value::String(text) if !text.is_empty() => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

#[derive(Deserialize)]
struct WireTurn {
    role: String,
    #[serde(deserialize_with = "shortened_text")]
    content: String,
}

/// The platform shortens turns, and may leave half an emoji, which is not valid as a string.
fn shortened_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    struct Lossy;

    impl Visitor<'_> for Lossy {
        type Value = String;

        fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            formatter.write_str("text")
        }

        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
            Ok(String::from_utf8_lossy(bytes).into())
        }
    }

    deserializer.deserialize_bytes(Lossy)
}
