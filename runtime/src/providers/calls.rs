//! Finds the tool calls in each API's response.

use serde_json::Value;

use super::Api;
use crate::call::ToolError;
use crate::catalog::Tool;

pub(super) struct Call<'a> {
    /// Only Gemini may leave it out.
    pub(super) id: Option<&'a str>,
    pub(super) name: &'a str,
    arguments: &'a Value,
    is_cut_off: bool,
}

impl<'a> Call<'a> {
    fn new(id: &'a Value, name: &'a Value, arguments: &'a Value) -> Self {
        Self {
            id: id.as_str(),
            name: name.as_str().unwrap_or_default(),
            arguments,
            is_cut_off: false,
        }
    }

    pub(super) fn arguments(&self, tool: &Tool) -> Result<Value, ToolError> {
        // What is left of cut-off arguments may be valid, and lack the one that made the call safe.
        if self.is_cut_off {
            return Err(ToolError::new(
                "The call was cut off by the output limit, and did not run. Send it again, with shorter arguments.",
            ));
        }
        self.arguments.as_str().map_or_else(
            || Ok(self.arguments.clone()),
            |json| tool.signature().parse(json),
        )
    }
}

/// The calls of the first choice, in order, or else the key that the response lacks.
pub(super) fn read(api: Api, response: &Value) -> Result<Vec<Call<'_>>, &'static str> {
    let list = |pointer: &'static str| {
        response
            .pointer(pointer)
            .and_then(Value::as_array)
            .ok_or(pointer)
    };
    let first = |pointer| list(pointer).map(|choices| choices.first().unwrap_or(&Value::Null));
    let (items, hit_the_limit) = match api {
        Api::OpenAiChat => first("/choices").map(|choice| {
            (
                choice["message"]["tool_calls"].as_array(),
                choice["finish_reason"] == "length",
            )
        })?,
        Api::OpenAiResponses => (Some(list("/output")?), response["status"] == "incomplete"),
        Api::Anthropic => (
            Some(list("/content")?),
            is_token_limit(&response["stop_reason"]),
        ),
        Api::Gemini => (first("/candidates")?["content"]["parts"].as_array(), false),
        Api::Bedrock => (
            Some(list("/output/message/content")?),
            is_token_limit(&response["stopReason"]),
        ),
    };
    let items = items.map_or(&[][..], Vec::as_slice);
    let mut calls = Vec::new();
    for (index, item) in items.iter().enumerate() {
        let Some(mut call) = call_in(api, item) else {
            continue;
        };
        if call.id.is_none() && api != Api::Gemini {
            return Err("the id of a tool call");
        }
        call.is_cut_off =
            hit_the_limit && index + 1 == items.len() && item["status"] != "completed";
        calls.push(call);
    }
    Ok(calls)
}

fn is_token_limit(reason: &Value) -> bool {
    reason == "max_tokens" || reason == "model_context_window_exceeded"
}

/// Text, reasoning, and tools that the API runs itself are no calls.
fn call_in(api: Api, item: &Value) -> Option<Call<'_>> {
    match api {
        Api::OpenAiChat => Some(Call::new(
            &item["id"],
            &item.get("function").unwrap_or(&item["custom"])["name"],
            &item["function"]["arguments"],
        )),
        Api::OpenAiResponses => (item["type"] == "function_call")
            .then(|| Call::new(&item["call_id"], &item["name"], &item["arguments"])),
        Api::Anthropic => (item["type"] == "tool_use")
            .then(|| Call::new(&item["id"], &item["name"], &item["input"])),
        Api::Gemini => item
            .get("functionCall")
            .filter(|call| call.is_object())
            .map(|call| Call::new(&call["id"], &call["name"], &call["args"])),
        Api::Bedrock => {
            let call = item
                .get("toolUse")
                .filter(|call| call.is_object() && call["type"] != "server_tool_use")?;
            Some(Call::new(&call["toolUseId"], &call["name"], &call["input"]))
        }
    }
}
