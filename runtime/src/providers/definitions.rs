//! Tool definitions in each API's shape.

use serde_json::{Value, json};

use super::Api;
use crate::catalog::{Example, Tool};

/// One tool's definition. With a `strict_schema`, it asks for the API's strict mode.
pub(super) fn definition(api: Api, tool: &Tool, strict_schema: Option<Value>) -> Value {
    let is_strict = strict_schema.is_some();
    let schema = strict_schema.unwrap_or_else(|| Value::Object((**tool.input_schema()).clone()));
    let mut definition = json!({ "name": tool.name(), "description": tool.description() });
    // Left out, `strict` is turned on by the Responses API, which makes optional fields required.
    if is_strict || api.is_openai() {
        definition["strict"] = is_strict.into();
    }
    match api {
        Api::OpenAiChat => {
            definition["parameters"] = schema;
            json!({ "type": "function", "function": definition })
        }
        Api::OpenAiResponses => {
            definition["type"] = "function".into();
            definition["parameters"] = schema;
            definition
        }
        Api::Anthropic => {
            definition["input_schema"] = schema;
            let examples = input_examples(tool);
            if !examples.is_empty() {
                definition["input_examples"] = examples.into();
            }
            definition
        }
        Api::Gemini => {
            definition["parametersJsonSchema"] = schema;
            definition
        }
        Api::Bedrock => {
            definition["inputSchema"]["json"] = schema;
            json!({ "toolSpec": definition })
        }
    }
}

/// The arguments of the tool's examples. Anthropic refuses the whole request if one fails the
/// published schema, as a null for an optional field or the placeholder for a secret may.
fn input_examples(tool: &Tool) -> Vec<Value> {
    let mut examples = Vec::new();
    for Example { arguments, .. } in tool.examples() {
        let is_safe = !super::holds(arguments, Value::is_null)
            && tool.signature().secrets_in(arguments).is_empty();
        if is_safe && !examples.contains(arguments) {
            examples.push(arguments.clone());
        }
    }
    examples
}

/// The request's `tools`. Gemini wants all functions in one entry.
pub(super) fn list(api: Api, definitions: Vec<Value>) -> Vec<Value> {
    if api == Api::Gemini && !definitions.is_empty() {
        vec![json!({ "functionDeclarations": definitions })]
    } else {
        definitions
    }
}
