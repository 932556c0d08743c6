//! Answers the model API response on standard input, for the checks against the official SDKs.

use toolspec::providers::Api;
use toolspec::{Caller, Registry, tools};

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let api = match std::env::args().nth(1).as_deref() {
        Some("openai") => Api::OpenAiChat,
        Some("openai-responses") => Api::OpenAiResponses,
        Some("anthropic") => Api::Anthropic,
        Some("gemini") => Api::Gemini,
        Some("bedrock") => Api::Bedrock,
        other => anyhow::bail!("unknown API {other:?}"),
    };
    let registry = Registry::builder(tools!(suite))
        .state(suite::Counter::default())
        .build()?;
    let response = serde_json::from_reader(std::io::stdin())?;
    let messages = api
        .run_calls(&registry, &Caller::owner(), &response)
        .await?;
    Ok(serde_json::to_writer(std::io::stdout(), &messages)?)
}
