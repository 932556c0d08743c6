//! What the platform sends.

use std::fmt;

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

pub(super) struct Call {
    /// As sent, to be sent back with a late result.
    pub(super) wire_id: Value,
    pub(super) id: String,
    pub(super) tool: String,
    pub(super) user: Option<String>,
    /// As JSON text.
    pub(super) arguments: String,
    pub(super) history: Vec<Turn>,
}

impl Envelope<'_> {
    /// None without a `call_id`.
    pub(super) fn into_call(self) -> Option<Call> {
        let turns: Vec<&RawValue> = self
            .context
            .and_then(|turns| serde_json::from_str(turns.get()).ok())
            .unwrap_or_default();
        let turn = |turn: &RawValue| {
            serde_json::from_str(turn.get())
                .ok()
                .map(|WireTurn { role, content }| Turn { role, content })
        };
        Some(Call {
            id: id_text(&self.call_id)?,
            wire_id: self.call_id,
            tool: id_text(&self.tool).unwrap_or_default(),
            user: id_text(&self.user_id),
            arguments: self.arguments.map_or("", RawValue::get).into(),
            history: turns.into_iter().filter_map(turn).collect(),
        })
    }
}

/// An id may be a string or a number.
pub(super) fn id_text(id: &Value) -> Option<String> {
    id.as_str()
        .map(String::from)
        .or_else(|| id.as_number().map(ToString::to_string))
        .filter(|id| !id.is_empty())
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
