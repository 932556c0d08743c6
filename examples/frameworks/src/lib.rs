//! toolspec's tools in rig and in async-openai.

use async_openai::Client;
use async_openai::config::OpenAIConfig;
use rig_core::message::ToolName;
use rig_core::tool::{DynamicTool, ToolExecutionError, ToolOutput};
use serde_json::{from_value, json};
use toolspec::providers::Api;
use toolspec::{Caller, Registry};

/// The tools that `caller` sees, for `dynamic_tools` of rig's agent builder.
pub fn rig_tools(registry: &Registry, caller: &Caller) -> anyhow::Result<Vec<DynamicTool>> {
    let mut tools = Vec::new();
    for tool in registry.visible_to(caller).tools() {
        let (name, schema) = (ToolName::new(tool.name())?, json!(**tool.input_schema()));
        let (registry, caller, called) = (registry.clone(), caller.clone(), tool.clone());
        tools.push(DynamicTool::new(
            name,
            tool.description(),
            schema,
            move |arguments| {
                let result = registry.call_as(&caller, called.name(), arguments);
                Box::pin(async {
                    match result.await {
                        Ok(output) => Ok(ToolOutput::text(output.text())),
                        // rig shows the model this text, but not that of `from_error`.
                        Err(error) => Err(ToolExecutionError::other(error.to_string())),
                    }
                })
            },
        ));
    }
    Ok(tools)
}

/// The model's answer to `question`, after any calls that it makes.
pub async fn ask(
    client: &Client<OpenAIConfig>,
    model: &str,
    registry: &Registry,
    caller: &Caller,
    question: &str,
) -> anyhow::Result<String> {
    let tools = Api::OpenAiChat.definitions(&registry.visible_to(caller));
    let mut messages = vec![
        json!({"role": "system", "content": registry.prompt(caller)}),
        json!({"role": "user", "content": question}),
    ];
    for _ in 0..20 {
        let request = json!({"model": model, "messages": messages, "tools": tools});
        let response = json!(client.chat().create(from_value(request)?).await?);
        let results = Api::OpenAiChat
            .run_calls(registry, caller, &response)
            .await?;
        let turn = &response["choices"][0]["message"];
        if results.is_empty() {
            return Ok(turn["content"].as_str().unwrap_or_default().into());
        }
        messages.push(turn.clone());
        messages.extend(results);
    }
    anyhow::bail!("the model is still calling tools")
}
