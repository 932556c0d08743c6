//! Results in each API's shape, with its own way to say that a call failed.

use serde_json::{Value, json};

use super::Api;
use super::turn::{Addressee, RequestedCall};
use crate::call::{Block, Media, Output, ToolError};

/// The largest integer that is sure to survive as a double.
const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

type Outcome = Result<Output, ToolError>;

/// The messages that answer `calls`, whose `outcomes` are in the same order.
pub(super) fn messages(api: Api, calls: &[RequestedCall], outcomes: &[Outcome]) -> Vec<Value> {
    let answer = match api {
        Api::OpenAiChat => chat,
        Api::OpenAiResponses => responses,
        Api::Anthropic => anthropic,
        Api::Gemini => gemini,
        Api::Bedrock => bedrock,
    };
    let pairs = calls.iter().zip(outcomes);
    let results: Vec<_> = pairs.map(|(call, outcome)| answer(call, outcome)).collect();
    match api {
        _ if results.is_empty() => results,
        Api::OpenAiChat | Api::OpenAiResponses => results,
        Api::Gemini => vec![json!({ "role": "user", "parts": results })],
        Api::Anthropic | Api::Bedrock => vec![json!({ "role": "user", "content": results })],
    }
}

fn chat(call: &RequestedCall, outcome: &Outcome) -> Value {
    let id = call.id.unwrap_or_default();
    json!({ "role": "tool", "tool_call_id": id, "content": flagged_text(outcome) })
}

fn responses(call: &RequestedCall, outcome: &Outcome) -> Value {
    let kind = match call.addressee {
        Addressee::CustomTool => "custom_tool_call_output",
        Addressee::Function | Addressee::Family(_) => "function_call_output",
    };
    let output = parts_with_images(outcome, |part| match part {
        Part::Text(text) => json!({ "type": "input_text", "text": text }),
        Part::Image(Media { base64, mime_type }) => {
            let url = format!("data:{mime_type};base64,{base64}");
            json!({ "type": "input_image", "image_url": url })
        }
    });
    let output = output.unwrap_or_else(|| flagged_text(outcome).into());
    json!({ "type": kind, "call_id": call.id, "output": output })
}

fn anthropic(call: &RequestedCall, outcome: &Outcome) -> Value {
    let content = parts_with_images(outcome, |part| match part {
        Part::Text(text) => json!({ "type": "text", "text": text }),
        Part::Image(Media { base64, mime_type }) => {
            let source = json!({ "type": "base64", "media_type": mime_type, "data": base64 });
            json!({ "type": "image", "source": source })
        }
    });
    let mut result = json!({
        "type": "tool_result",
        "tool_use_id": call.id,
        "is_error": outcome.is_err(),
    });
    result["content"] = content.unwrap_or_else(|| text(outcome).into());
    if let Addressee::Family(toolset) = call.addressee {
        result["toolset_name"] = toolset.into();
    }
    result
}

fn gemini(call: &RequestedCall, outcome: &Outcome) -> Value {
    let key = if outcome.is_ok() { "output" } else { "error" };
    let mut result = json!({ "name": call.name });
    result["response"][key] = match structured(outcome) {
        Some(value) if !has_ref(value) => value.clone(),
        _ => text(outcome).into(),
    };
    if let Some(id) = call.id {
        result["id"] = id.into();
    }
    json!({ "functionResponse": result })
}

fn bedrock(call: &RequestedCall, outcome: &Outcome) -> Value {
    let parts = parts_with_images(outcome, |part| match part {
        Part::Text(text) => json!({ "text": text }),
        Part::Image(Media { base64, mime_type }) => {
            let format = mime_type.trim_start_matches("image/");
            json!({ "image": { "format": format, "source": { "bytes": base64 } } })
        }
    });
    let mut result = json!({ "toolUseId": call.id });
    result["content"] = match (parts, structured(outcome)) {
        (Some(parts), _) => parts,
        (None, Some(object @ Value::Object(_))) => json!([{ "json": object }]),
        (None, _) => json!([{ "text": text(outcome) }]),
    };
    // Only some models know `status`, so it is sent only where it says something.
    if outcome.is_err() {
        result["status"] = "error".into();
    }
    json!({ "toolResult": result })
}

fn text(outcome: &Outcome) -> String {
    match outcome {
        Ok(output) => not_blank(output.text()),
        Err(error) => not_blank(error.to_string()),
    }
}

/// The text for OpenAI, which has no error flag.
fn flagged_text(outcome: &Outcome) -> String {
    match outcome {
        Ok(_) => text(outcome),
        Err(error) => format!("Error: {error}"),
    }
}

/// Anthropic and Bedrock refuse blank text.
fn not_blank(text: String) -> String {
    if text.trim().is_empty() {
        "(empty)".into()
    } else {
        text
    }
}

enum Part<'a> {
    Text(String),
    Image(&'a Media),
}

/// The result as a list of parts, if it has an image of a type that the APIs take.
fn parts_with_images(outcome: &Outcome, write: fn(Part) -> Value) -> Option<Value> {
    let blocks = outcome.as_ref().ok()?.content.blocks();
    blocks.iter().find_map(image)?;
    let part = |block| match image(block) {
        Some(media) => Part::Image(media),
        None => Part::Text(not_blank(block.to_text())),
    };
    Some(blocks.iter().map(part).map(write).collect())
}

fn image(block: &Block) -> Option<&Media> {
    const TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
    match block {
        Block::Image(media) if TYPES.contains(&media.mime_type.as_str()) => Some(media),
        _ => None,
    }
}

/// The result as JSON, if the model loses nothing by getting that in place of the text.
fn structured(outcome: &Outcome) -> Option<&Value> {
    let output = outcome.as_ref().ok()?;
    let value = output.structured.as_ref()?;
    let [Block::Text(text)] = output.content.blocks() else {
        return None;
    };
    let says_the_same = serde_json::from_str::<Value>(text).is_ok_and(|read| read == *value);
    (says_the_same && !has_wide_integer(value)).then_some(value)
}

/// Gemini reads a `$ref` key as a pointer to a media part, and fails the request.
fn has_ref(value: &Value) -> bool {
    super::holds(value, |inner| inner.get("$ref").is_some())
}

/// Gemini reads each number as a double, which would change the digits of a 64-bit id.
fn has_wide_integer(value: &Value) -> bool {
    super::holds(value, |inner| {
        !inner.is_f64() && inner.as_f64().is_some_and(|n| n.abs() > MAX_SAFE_INTEGER)
    })
}
