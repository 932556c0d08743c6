//! Reads a model's turn out of each API's response: its tool calls, and why it stopped.

use serde_json::Value;

use super::Api;
use super::error::{ResponseKind, UnexpectedResponse};
use crate::text::JsonObject;

/// A call as the model wrote it.
pub(crate) struct RequestedCall<'a> {
    /// Gemini, and some servers that imitate OpenAI's Chat API, leave it out.
    pub(crate) id: Option<&'a str>,
    pub(crate) name: &'a str,
    /// An object, JSON text, or null.
    pub(crate) arguments: &'a Value,
    pub(crate) addressee: Addressee<'a>,
    /// How the turn ended, or this call if it ended worse.
    stop: Stop,
}

/// Whose tool a call is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Addressee<'a> {
    /// A plain function, as all of ours are.
    Function,
    /// One of OpenAI's custom tools, which take free text.
    CustomTool,
    /// A member of this namespace (OpenAI) or toolset (Anthropic).
    Family(&'a str),
}

/// The stop reasons of all APIs, by what they mean for the caller.
#[derive(Clone, Copy, PartialEq)]
enum Stop {
    Absent,
    Finished,
    ToolUse,
    Refused,
    Unfinished(ResponseKind),
}

impl Stop {
    /// No two APIs give a word different meanings, and gateways mix their words.
    fn of(reason: &str) -> Self {
        match reason.to_ascii_lowercase().as_str() {
            "" | "finish_reason_unspecified" => Self::Absent,
            "stop" | "end_turn" | "stop_sequence" | "completed" | "eos" | "eos_token" => {
                Self::Finished
            }
            "tool_use" | "tool_calls" | "tool_call" | "function_call" => Self::ToolUse,
            "refusal"
            | "content_filter"
            | "content_filtered"
            | "guardrail_intervened"
            | "safety"
            | "recitation"
            | "blocklist"
            | "prohibited_content"
            | "spii" => Self::Refused,
            "pause_turn" | "continuation" => Self::Unfinished(ResponseKind::Paused),
            "length"
            | "max_tokens"
            | "max_output_tokens"
            | "model_context_window_exceeded"
            | "incomplete" => Self::Unfinished(ResponseKind::CutOff),
            "malformed_function_call"
            | "malformed_tool_use"
            | "malformed_model_output"
            | "malformed_response"
            | "unexpected_tool_call"
            | "schema_enforcement_failed" => Self::Unfinished(ResponseKind::Malformed),
            "in_progress" | "queued" => Self::Unfinished(ResponseKind::Partial),
            _ => Self::Unfinished(ResponseKind::Failed),
        }
    }
}

impl RequestedCall<'_> {
    /// What the model is told if this call must not run.
    pub(crate) fn obstacle(&self) -> Option<&'static str> {
        match (self.stop, self.addressee) {
            // What is left of cut-off arguments may be valid, and lack the one that made the call
            // safe.
            (Stop::Unfinished(ResponseKind::CutOff), _) => Some(
                "The call did not run, as the turn was cut off by the output limit. Send it again, \
                 with fewer calls or shorter arguments.",
            ),
            (Stop::Refused, _) => {
                Some("The call did not run, as the turn was refused or filtered.")
            }
            (Stop::Unfinished(_), _) => Some(
                "The call did not run, as the turn did not end normally. Send it again if it is \
                 still needed.",
            ),
            (_, Addressee::CustomTool) => {
                Some("The call did not run: there is no such custom tool, only functions.")
            }
            (_, Addressee::Family(_)) => {
                Some("The call did not run: there is no such namespace or toolset.")
            }
            (_, Addressee::Function) => None,
        }
    }
}

/// The calls of the first choice or candidate, in order. None means that the model has had its
/// last word: a turn that has no calls and is not finished is an error.
pub(crate) fn calls(
    api: Api,
    response: &Value,
) -> Result<Vec<RequestedCall<'_>>, UnexpectedResponse> {
    let error = |kind, detail: &str| UnexpectedResponse::new(api, kind, detail);
    let items = items(api, response)?;
    let reason = stop_reason(api, response).as_str().unwrap_or_default();
    let stop = Stop::of(reason);
    if stop == Stop::Unfinished(ResponseKind::Partial) {
        return Err(error(ResponseKind::Partial, reason));
    }
    let mut calls = Vec::new();
    for item in items {
        calls.extend(call_in(api, item, stop)?);
    }
    if !calls.is_empty() {
        return Ok(calls);
    }
    // Gemini gives a reason in the last chunk of a stream only; Anthropic's first chunk is empty.
    let is_chunk = api == Api::Gemini || api == Api::Anthropic && items.is_empty();
    match stop {
        Stop::Absent if is_chunk => Err(error(ResponseKind::Partial, "no stop reason")),
        Stop::Absent | Stop::Finished | Stop::Refused => Ok(calls),
        Stop::ToolUse => Err(error(ResponseKind::Malformed, reason)),
        Stop::Unfinished(kind) => Err(error(kind, reason)),
    }
}

/// The list in which the API puts calls, among text and reasoning.
fn items(api: Api, response: &Value) -> Result<&[Value], UnexpectedResponse> {
    // A message with nothing in it may have no list.
    let (required, list) = match api {
        Api::OpenAiChat => ("/choices/0/message", "/choices/0/message/tool_calls"),
        Api::OpenAiResponses => ("/output", "/output"),
        Api::Anthropic => ("/content", "/content"),
        Api::Gemini => ("/candidates/0", "/candidates/0/content/parts"),
        Api::Bedrock => ("/output/message/content", "/output/message/content"),
    };
    let at = |pointer| response.pointer(pointer).unwrap_or(&Value::Null);
    // Gemini has no candidate at all for a prompt that it blocks.
    let block_reason = at("/promptFeedback/blockReason")
        .as_str()
        .unwrap_or_default();
    let (kind, detail) = match (at(required), at(list)) {
        (_, Value::Array(items)) => return Ok(items),
        (Value::Object(_), Value::Null) => return Ok(&[]),
        _ if is_stream_event(response) => (ResponseKind::Partial, "an event of a stream"),
        _ if !block_reason.is_empty() => (ResponseKind::Failed, block_reason),
        (Value::Object(_), _) => (ResponseKind::NotAResponse, list),
        _ => (ResponseKind::NotAResponse, required),
    };
    Err(UnexpectedResponse::new(api, kind, detail))
}

fn is_stream_event(response: &Value) -> bool {
    const TYPES: [&str; 3] = ["response.", "message_", "content_block_"];
    const BEDROCK_KEYS: [&str; 3] = ["messageStart", "messageStop", "contentBlock"];
    let starts_as = |starts: [&str; 3], word: &str| starts.iter().any(|it| word.starts_with(it));
    let mut keys = response.as_object().into_iter().flat_map(JsonObject::keys);
    response["object"] == "chat.completion.chunk"
        || !response["choices"][0]["delta"].is_null()
        || starts_as(TYPES, response["type"].as_str().unwrap_or_default())
        || keys.any(|key| starts_as(BEDROCK_KEYS, key))
}

fn stop_reason(api: Api, response: &Value) -> &Value {
    match api {
        Api::OpenAiChat => &response["choices"][0]["finish_reason"],
        Api::OpenAiResponses => match &response["incomplete_details"]["reason"] {
            Value::Null => &response["status"],
            reason => reason,
        },
        Api::Anthropic => &response["stop_reason"],
        Api::Gemini => &response["candidates"][0]["finishReason"],
        Api::Bedrock => &response["stopReason"],
    }
}

/// Text, reasoning, and tools that the API runs itself are no calls.
fn call_in(
    api: Api,
    item: &Value,
    turn_stop: Stop,
) -> Result<Option<RequestedCall<'_>>, UnexpectedResponse> {
    let kind = item["type"].as_str();
    // Where the call's name and arguments are, its id, and the key of its arguments.
    let (call, id, arguments) = match (api, kind) {
        (Api::OpenAiChat, None | Some("function")) => (&item["function"], &item["id"], "arguments"),
        (Api::OpenAiChat, Some(other)) => (&item[other], &item["id"], "input"),
        (Api::OpenAiResponses, Some("function_call")) => (item, &item["call_id"], "arguments"),
        (Api::OpenAiResponses, Some("custom_tool_call")) => (item, &item["call_id"], "input"),
        (Api::Anthropic, Some("tool_use")) => (item, &item["id"], "input"),
        (Api::Gemini, _) if item["functionCall"].is_object() => {
            (&item["functionCall"], &item["functionCall"]["id"], "args")
        }
        (Api::Bedrock, _) if is_bedrock_call(&item["toolUse"]) => {
            (&item["toolUse"], &item["toolUse"]["toolUseId"], "input")
        }
        _ => return Ok(None),
    };
    let error = |kind, detail| Err(UnexpectedResponse::new(api, kind, detail));
    if call["willContinue"] == true || call["partialArgs"].is_array() {
        return error(ResponseKind::Partial, "a call is still being written");
    }
    if !id.is_string() && !matches!(api, Api::OpenAiChat | Api::Gemini) {
        return error(ResponseKind::NotAResponse, "the id of a tool call");
    }
    let family = call["namespace"].as_str().or(call["toolset_name"].as_str());
    let addressee = match family {
        _ if api.is_openai() && arguments == "input" => Addressee::CustomTool,
        Some(family) if !family.is_empty() => Addressee::Family(family),
        _ => Addressee::Function,
    };
    let own_stop = Stop::of(item["status"].as_str().unwrap_or_default());
    let stop = match (turn_stop, own_stop) {
        (Stop::Absent | Stop::Finished | Stop::ToolUse, Stop::Unfinished(_)) => own_stop,
        _ => turn_stop,
    };
    Ok(Some(RequestedCall {
        id: id.as_str(),
        name: call["name"].as_str().unwrap_or_default(),
        arguments: &call[arguments],
        addressee,
        stop,
    }))
}

fn is_bedrock_call(tool_use: &Value) -> bool {
    tool_use.is_object() && tool_use["type"] != "server_tool_use"
}
