//! Tool calling through model APIs, without MCP. Bring your own HTTP client: this module writes
//! the definitions for a request, and answers the calls in a response.
//!
//! ```standalone_crate
//! use serde_json::json;
//! use toolspec::providers::Api;
//! use toolspec::{Caller, Registry, tool, tools};
//!
//! #[tool(what = "Answer pong.", use_when = "the link seems dead.", not_for = "real work.",
//!        output = "one word.", gotcha = "it proves nothing about the database.")]
//! async fn ping() -> &'static str { "pong" }
//!
//! # #[tokio::main] async fn main() -> anyhow::Result<()> {
//! let (registry, caller) = (Registry::builder(tools!()).build()?, Caller::named("u_7"));
//! let tools = Api::Anthropic.definitions(&registry.visible_to(&caller));
//! assert_eq!(tools[0]["name"], "ping");
//!
//! let response = json!({"content": [{"type": "tool_use", "id": "t1", "name": "ping", "input": {}}]});
//! let messages = Api::Anthropic.run_calls(&registry, &caller, &response).await?;
//! assert_eq!(messages[0]["content"][0]["content"], "pong");
//! # Ok(()) }
//! ```

mod calls;
mod results;
mod strict;

use std::fmt;

use futures_util::future::BoxFuture;
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use self::calls::Call;
use crate::call::{CallContext, Caller, Output, ToolError};
use crate::catalog::{Catalog, Tool};
use crate::registry::Registry;

/// How many read-only calls of one response run at once.
const MAX_SIDE_BY_SIDE: usize = 32;

/// A model API's dialect of tool calling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Api {
    /// OpenAI Chat Completions.
    OpenAiChat,
    /// OpenAI Responses.
    OpenAiResponses,
    /// Anthropic Messages.
    Anthropic,
    /// Gemini `generateContent`.
    Gemini,
    /// Amazon Bedrock Converse.
    Bedrock,
}

/// The result of [`Api::strict_definitions`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StrictDefinitions {
    /// Every tool, strict where possible.
    pub definitions: Vec<Value>,
    /// The tools that stay non-strict.
    pub fallbacks: Vec<Fallback>,
}

/// A tool that strict mode cannot express.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fallback {
    /// Its name.
    pub tool: String,
    /// Why.
    pub reason: String,
}

/// The JSON is not a response of this API; it may be the API's error. No tool has run.
#[derive(Clone, Debug)]
pub struct UnexpectedResponse {
    api: Api,
    lacks: &'static str,
}

impl Api {
    /// The array that this API takes as `tools` (Bedrock: `toolConfig.tools`).
    pub fn definitions(self, catalog: &Catalog) -> Vec<Value> {
        self.wrap(
            catalog
                .tools()
                .iter()
                .map(|tool| self.definition(tool, None))
                .collect(),
        )
    }

    /// As [`Self::definitions`], with each schema rewritten for the API's strict mode. Limits that
    /// the mode has no keyword for stay in the descriptions, and are still enforced on each call.
    pub fn strict_definitions(self, catalog: &Catalog) -> StrictDefinitions {
        let (mut budget, mut fallbacks) = (strict::Budget::default(), Vec::new());
        let define = |tool: &Tool| {
            let schema = strict::rewrite(self, tool, &mut budget).map_err(|reason| {
                fallbacks.push(Fallback {
                    tool: tool.name().into(),
                    reason,
                })
            });
            self.definition(tool, schema.ok())
        };
        StrictDefinitions {
            definitions: self.wrap(catalog.tools().iter().map(define).collect()),
            fallbacks,
        }
    }

    /// Runs the tool calls in the API's `response` and gives what to append to the conversation,
    /// after the model's own turn: one result per call, in order. It is empty if the model called
    /// nothing. Calls run side by side only if all of them are `read_only`.
    ///
    /// A failed call, broken argument JSON and an unknown tool are results that the model can read.
    ///
    /// # Errors
    /// If `response` does not have this API's shape.
    pub fn run_calls<'a>(
        self,
        registry: &'a Registry,
        caller: &'a Caller,
        response: &'a Value,
    ) -> BoxFuture<'a, Result<Vec<Value>, UnexpectedResponse>> {
        Box::pin(async move {
            let calls = calls::read(self, response)
                .map_err(|lacks| UnexpectedResponse { api: self, lacks })?;
            let only_reads = calls.iter().all(|call| {
                registry
                    .catalog()
                    .get(call.name)
                    .is_none_or(Tool::is_read_only)
            });
            let runs: Vec<_> = calls
                .iter()
                .map(|call| run(registry, caller, call))
                .collect();
            let outcomes: Vec<_> = stream::iter(runs)
                .buffered(if only_reads { MAX_SIDE_BY_SIDE } else { 1 })
                .collect()
                .await;
            Ok(results::messages(self, calls.iter().zip(outcomes)))
        })
    }

    fn definition(self, tool: &Tool, strict_schema: Option<Value>) -> Value {
        let (name, description, strict) =
            (tool.name(), tool.description(), strict_schema.is_some());
        let (mut definition, key) = match self {
            // Left out, `strict` is turned on by the Responses API, which makes optional fields required.
            Self::OpenAiChat | Self::OpenAiResponses => (json!({ "strict": strict }), "parameters"),
            Self::Anthropic | Self::Bedrock if strict => {
                (json!({ "strict": true }), "input_schema")
            }
            Self::Anthropic | Self::Bedrock => (json!({}), "input_schema"),
            Self::Gemini => (json!({}), "parametersJsonSchema"),
        };
        let schema =
            strict_schema.unwrap_or_else(|| Value::Object((**tool.input_schema()).clone()));
        (definition["name"], definition["description"]) = (name.into(), description.into());
        match self {
            Self::Bedrock => definition["inputSchema"]["json"] = schema,
            _ => definition[key] = schema,
        }
        match self {
            Self::OpenAiChat => return json!({ "type": "function", "function": definition }),
            Self::Bedrock => return json!({ "toolSpec": definition }),
            Self::OpenAiResponses => definition["type"] = "function".into(),
            Self::Anthropic | Self::Gemini => {}
        }
        definition
    }

    fn wrap(self, definitions: Vec<Value>) -> Vec<Value> {
        if self == Self::Gemini && !definitions.is_empty() {
            vec![json!({ "functionDeclarations": definitions })]
        } else {
            definitions
        }
    }
}

async fn run(registry: &Registry, caller: &Caller, call: &Call<'_>) -> Result<Output, ToolError> {
    let tool = registry.catalog().find(caller, call.name)?;
    let context = CallContext::new(caller.clone());
    let context = call.id.into_iter().fold(context, CallContext::with_call_id);
    registry
        .call_with(context, call.name, call.arguments(tool)?)
        .await
}

impl fmt::Display for UnexpectedResponse {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "this is no {:?} response: it lacks `{}`",
            self.api, self.lacks
        )
    }
}

impl std::error::Error for UnexpectedResponse {}
