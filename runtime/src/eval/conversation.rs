//! A conversation with a model, in each API's shape.

use serde_json::{Value, json};

use super::Tokens;
use crate::providers::Api;

/// Anthropic requires a limit. A call needs far less, but a model may think first.
const MAX_TOKENS: u32 = 4096;

pub(super) struct Conversation {
    api: Api,
    system: String,
    tools: Vec<Value>,
    messages: Vec<Value>,
    /// What the responses so far have used.
    pub(super) tokens: Tokens,
}

impl Conversation {
    pub(super) fn new(api: Api, system: String, tools: Vec<Value>, request: &str) -> Self {
        let message = match api {
            Api::Gemini => json!({ "role": "user", "parts": [{ "text": request }] }),
            Api::Bedrock => json!({ "role": "user", "content": [{ "text": request }] }),
            _ => json!({ "role": "user", "content": request }),
        };
        Self {
            api,
            system,
            tools,
            messages: vec![message],
            tokens: Tokens::default(),
        }
    }

    /// The body of the next request, without the model's name.
    pub(super) fn request(&self) -> Value {
        let (system, tools, messages) = (&self.system, &self.tools, &self.messages);
        match self.api {
            Api::OpenAiChat => {
                let mut all = vec![json!({ "role": "system", "content": system })];
                all.extend_from_slice(messages);
                json!({ "messages": all, "tools": tools })
            }
            Api::OpenAiResponses => {
                json!({ "instructions": system, "input": messages, "tools": tools })
            }
            Api::Anthropic => json!({
                "system": system,
                "messages": messages,
                "tools": tools,
                "max_tokens": MAX_TOKENS,
            }),
            Api::Gemini => json!({
                "systemInstruction": { "parts": [{ "text": system }] },
                "contents": messages,
                "tools": tools,
            }),
            Api::Bedrock => json!({
                "system": [{ "text": system }],
                "messages": messages,
                "toolConfig": { "tools": tools },
            }),
        }
    }

    /// Appends the model's turn, unchanged, and the results of its calls.
    pub(super) fn append(&mut self, response: &Value, results: Vec<Value>) {
        let turn = match self.api {
            Api::OpenAiChat => response["choices"][0]["message"].clone(),
            Api::OpenAiResponses => response["output"].clone(),
            Api::Anthropic => json!({ "role": "assistant", "content": response["content"] }),
            Api::Gemini => response["candidates"][0]["content"].clone(),
            Api::Bedrock => response["output"]["message"].clone(),
        };
        match turn {
            Value::Array(items) => self.messages.extend(items),
            message => self.messages.push(message),
        }
        self.messages.extend(results);
    }

    /// Adds the response's tokens. Cached ones count, so that runs can be compared.
    pub(super) fn count(&mut self, response: &Value) {
        let (usage, input, output): (_, &[_], &[_]) = match self.api {
            Api::OpenAiChat => ("usage", &["prompt_tokens"], &["completion_tokens"]),
            Api::OpenAiResponses => ("usage", &["input_tokens"], &["output_tokens"]),
            Api::Anthropic => (
                "usage",
                &[
                    "input_tokens",
                    "cache_read_input_tokens",
                    "cache_creation_input_tokens",
                ],
                &["output_tokens"],
            ),
            Api::Gemini => (
                "usageMetadata",
                &["promptTokenCount"],
                &["candidatesTokenCount", "thoughtsTokenCount"],
            ),
            Api::Bedrock => (
                "usage",
                &[
                    "inputTokens",
                    "cacheReadInputTokens",
                    "cacheWriteInputTokens",
                ],
                &["outputTokens"],
            ),
        };
        let sum = |keys: &[&str]| {
            let counts = keys.iter().filter_map(|key| response[usage][key].as_u64());
            counts.fold(0, u64::saturating_add)
        };
        self.tokens.add(Tokens {
            input: sum(input),
            output: sum(output),
        });
    }
}
