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

mod definitions;
mod error;
mod results;
mod strict;
pub(crate) mod turn;

use futures_util::future::{self, BoxFuture};
use futures_util::{StreamExt, stream};
use serde_json::Value;

use self::definitions::definition;
pub use self::error::{ResponseKind, UnexpectedResponse};
use self::turn::RequestedCall;
use crate::call::{Call, CallContext, Caller, Output, ToolError};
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

impl Api {
    /// The array that this API takes as `tools` (Bedrock: `toolConfig.tools`).
    pub fn definitions(self, catalog: &Catalog) -> Vec<Value> {
        let define = |tool| definition(self, tool, None);
        definitions::list(self, catalog.tools().iter().map(define).collect())
    }

    /// As [`Self::definitions`], with each schema rewritten for the API's strict mode. Limits that
    /// the mode has no keyword for stay in the descriptions, and are still enforced on each call.
    pub fn strict_definitions(self, catalog: &Catalog) -> StrictDefinitions {
        let mut budget = strict::Budget::default();
        let mut defined = Vec::new();
        let mut fallbacks = Vec::new();
        for tool in catalog.tools() {
            match strict::rewrite(self, tool, &mut budget) {
                Ok(schema) => defined.push(definition(self, tool, Some(schema))),
                Err(reason) => {
                    defined.push(definition(self, tool, None));
                    let tool = tool.name().into();
                    fallbacks.push(Fallback { tool, reason });
                }
            }
        }
        StrictDefinitions {
            definitions: definitions::list(self, defined),
            fallbacks,
        }
    }

    /// Runs the tool calls in the API's `response` and gives what to append to the conversation,
    /// after the model's own turn: one result per call, in order. It is empty if the turn is the
    /// model's final answer. Calls run side by side only if all of them are `read_only`.
    ///
    /// A failed call, broken argument JSON and an unknown tool are results that the model can read.
    /// So is a call that must not run: one from a turn that was cut off, refused, filtered, failed
    /// or cancelled, or one for a custom tool or another namespace.
    ///
    /// # Errors
    /// If `response` has no calls and is no final answer, as when the turn is paused. The error's
    /// [kind](ResponseKind) says how to go on.
    pub fn run_calls<'a>(
        self,
        registry: &'a Registry,
        caller: &'a Caller,
        response: &'a Value,
    ) -> BoxFuture<'a, Result<Vec<Value>, UnexpectedResponse>> {
        Box::pin(async move {
            let calls = turn::calls(self, response)?;
            let catalog = registry.current_catalog();
            let only_reads =
                |call: &RequestedCall| catalog.get(call.name).is_none_or(Tool::is_read_only);
            let side_by_side = if calls.iter().all(only_reads) {
                MAX_SIDE_BY_SIDE
            } else {
                1
            };
            let runs: Vec<_> = calls
                .iter()
                .map(|call| run(registry, caller, call))
                .collect();
            let outcomes: Vec<_> = stream::iter(runs).buffered(side_by_side).collect().await;
            Ok(results::messages(self, &calls, &outcomes))
        })
    }

    fn is_openai(self) -> bool {
        matches!(self, Self::OpenAiChat | Self::OpenAiResponses)
    }
}

/// The call's future. Nothing starts until it is polled.
fn run(
    registry: &Registry,
    caller: &Caller,
    call: &RequestedCall,
) -> BoxFuture<'static, Result<Output, ToolError>> {
    if let Some(obstacle) = call.obstacle() {
        return Box::pin(future::ready(Err(ToolError::new(obstacle))));
    }
    let mut context = CallContext::new(caller.clone());
    if let Some(id) = call.id.filter(|id| !id.is_empty()) {
        context = context.with_call_id(id);
    }
    registry.run(Call::new(call.name, call.arguments.clone()).with_context(context))
}

/// Whether `value`, or any value inside it, passes `test`.
fn holds(value: &Value, test: fn(&Value) -> bool) -> bool {
    match value {
        _ if test(value) => true,
        Value::Object(entries) => entries.values().any(|inner| holds(inner, test)),
        Value::Array(items) => items.iter().any(|inner| holds(inner, test)),
        _ => false,
    }
}
