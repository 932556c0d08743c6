//! Results in each API's shape, with its own way to say that a call failed.

use serde_json::{Value, json};

use super::{Api, Call};
use crate::call::{Block, Media, Output, ToolError};

type Outcome = Result<Output, ToolError>;

pub(super) fn messages<'a>(
    api: Api,
    outcomes: impl Iterator<Item = (&'a Call<'a>, Outcome)>,
) -> Vec<Value> {
    let results: Vec<_> = outcomes
        .map(|(call, outcome)| result(api, call, &outcome))
        .collect();
    match api {
        Api::OpenAiChat | Api::OpenAiResponses => results,
        _ if results.is_empty() => results,
        Api::Gemini => vec![json!({ "role": "user", "parts": results })],
        Api::Anthropic | Api::Bedrock => vec![json!({ "role": "user", "content": results })],
    }
}

fn result(api: Api, call: &Call, outcome: &Outcome) -> Value {
    let text = || match outcome {
        Ok(output) => not_blank(output.text()),
        // OpenAI has no error flag.
        Err(error) if matches!(api, Api::OpenAiChat | Api::OpenAiResponses) => {
            format!("Error: {error}")
        }
        Err(error) => not_blank(error.to_string()),
    };
    let output = outcome.as_ref().ok();
    let structured = output.and_then(|output| output.structured.as_ref());
    let parts = output.filter(|output| {
        output
            .content
            .blocks()
            .iter()
            .any(|block| image(block).is_some())
    });
    let parts = parts.map(|output| {
        output
            .content
            .blocks()
            .iter()
            .map(|block| part(api, block))
            .collect::<Value>()
    });
    match api {
        Api::OpenAiChat => json!({ "role": "tool", "tool_call_id": call.id, "content": text() }),
        Api::OpenAiResponses => {
            json!({ "type": "function_call_output", "call_id": call.id, "output": parts.unwrap_or_else(|| text().into()) })
        }
        Api::Anthropic => {
            json!({ "type": "tool_result", "tool_use_id": call.id, "content": parts.unwrap_or_else(|| text().into()), "is_error": outcome.is_err() })
        }
        Api::Gemini => {
            let value = structured
                .filter(|value| !has_ref(value))
                .cloned()
                .unwrap_or_else(|| text().into());
            let mut response = json!({ "name": call.name, "response": { (if outcome.is_ok() { "output" } else { "error" }): value } });
            if let Some(id) = call.id {
                response["id"] = id.into();
            }
            json!({ "functionResponse": response })
        }
        Api::Bedrock => {
            let object = structured
                .filter(|value| value.is_object())
                .map(|object| json!([{ "json": object }]));
            let mut result = json!({ "toolUseId": call.id, "content": object.or(parts).unwrap_or_else(|| json!([{ "text": text() }])) });
            // Only some models know `status`, so it is sent only where it says something.
            if outcome.is_err() {
                result["status"] = "error".into();
            }
            json!({ "toolResult": result })
        }
    }
}

/// An image of a type that the APIs take, and that type's short name.
fn image(block: &Block) -> Option<(&Media, &str)> {
    let Block::Image(media) = block else {
        return None;
    };
    media
        .mime_type
        .strip_prefix("image/")
        .filter(|format| ["png", "jpeg", "gif", "webp"].contains(format))
        .map(|format| (media, format))
}

fn part(api: Api, block: &Block) -> Value {
    let Some((Media { base64, mime_type }, format)) = image(block) else {
        let text = not_blank(block.to_text());
        return match api {
            Api::OpenAiResponses => json!({ "type": "input_text", "text": text }),
            Api::Bedrock => json!({ "text": text }),
            _ => json!({ "type": "text", "text": text }),
        };
    };
    match api {
        Api::OpenAiResponses => {
            json!({ "type": "input_image", "image_url": format!("data:{mime_type};base64,{base64}") })
        }
        Api::Bedrock => json!({ "image": { "format": format, "source": { "bytes": base64 } } }),
        _ => {
            json!({ "type": "image", "source": { "type": "base64", "media_type": mime_type, "data": base64 } })
        }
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

/// Gemini reads a `$ref` key as a pointer to a media part, and fails the request.
fn has_ref(value: &Value) -> bool {
    match value {
        Value::Object(entries) => entries.contains_key("$ref") || entries.values().any(has_ref),
        Value::Array(items) => items.iter().any(has_ref),
        _ => false,
    }
}
