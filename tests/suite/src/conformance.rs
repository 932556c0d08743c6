//! The tools that the conformance suite asks for by name.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use toolspec::{CallContext, Content, Registry, State, ToolError};

#[derive(Deserialize, JsonSchema)]
struct Person {
    /// What to call you.
    name: String,
}

#[derive(Deserialize, JsonSchema)]
struct Taste {
    /// Your favourite colour.
    color: String,
}

#[derive(Deserialize, JsonSchema)]
struct Consent {
    /// Whether to go on.
    ok: bool,
}

crate::tools_for_tests! {
    async fn test_simple_text() -> &'static str {
        "This is a simple text response for testing."
    }

    async fn test_image_content() -> Content {
        Content::image(b"\x89PNG\r\n\x1a\n", "image/png")
    }

    async fn test_audio_content() -> Content {
        Content::audio(b"RIFF", "audio/wav")
    }

    async fn test_embedded_resource() -> Content {
        Content::resource("test://embedded-resource", "A resource.", "text/plain")
    }

    async fn test_multiple_content_types() -> Vec<Content> {
        vec![Content::text("Several."), test_image_content().await, test_embedded_resource().await]
    }

    async fn test_error_handling() -> Result<(), ToolError> {
        Err(ToolError::new("This tool always fails."))
    }

    async fn test_tool_with_progress(context: CallContext) {
        for done in [0.0, 50.0, 50.0, 20.0, f64::NAN, 100.0] {
            context.progress(done, Some(100.0), "working").await;
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }

    // The suite checks that a question never travels as a request on the response's stream.
    async fn test_streaming_elicitation(#[arg(ask = "Who is there?")] name: String, context: CallContext) -> String {
        context.progress(1.0, Some(1.0), "greeting").await;
        format!("Hello, {name}!")
    }

    // An internal error is logged. The suite checks that no log line reaches the client unasked.
    async fn test_logging_tool() -> anyhow::Result<()> {
        anyhow::bail!("a line for the server's log")
    }

    async fn test_input_required_result_elicitation(#[arg(ask = "What is your name?")] user_name: Person) -> String {
        format!("Hello, {}!", user_name.name)
    }

    async fn test_input_required_result_request_state(#[arg(ask = "Please confirm.")] confirm: Consent) -> String {
        format!("state-ok, and the answer is {}", confirm.ok)
    }

    async fn test_input_required_result_multi_round(
        #[arg(ask = "What is your name?")] step1: Person,
        #[arg(ask = format!("What is your favourite colour, {}?", step1.name))] step2: Taste,
    ) -> String {
        format!("{} likes {}.", step1.name, step2.color)
    }

    #[tool(confirm = "Go on?")]
    async fn test_input_required_result_tampered_state() -> &'static str {
        "Went on."
    }

    async fn test_trigger_tool_change(registry: State<Registry>) -> anyhow::Result<()> {
        match registry.current_catalog().get("comes_and_goes") {
            Some(_) => registry.disable_tools(["comes_and_goes"])?,
            None => registry.enable_tools(["comes_and_goes"])?,
        }
        Ok(())
    }

    async fn comes_and_goes() -> &'static str {
        "Here, for now."
    }

    async fn greet(/** Whom to greet. */ name: String) -> String {
        format!("Hello, {name}!")
    }

    #[tool(task)]
    async fn slow_compute(
        /** How long to take, in seconds. */ seconds: u32,
        /** Repeated in the result. */ #[arg(default = "")] label: String,
        context: CallContext,
    ) -> String {
        for done in 0..seconds {
            context.progress(done.into(), Some(seconds.into()), "Computing").await;
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
        format!("Computed {label}.")
    }

    #[tool(task)]
    async fn failing_job() -> Result<(), ToolError> {
        Err(ToolError::new("This job always fails."))
    }

    #[tool(task)]
    async fn protocol_error_job() {
        panic!("this job always crashes");
    }

    #[tool(task, confirm = "Delete {filename}?")]
    async fn confirm_delete(/** The file, which is only named. */ filename: String) -> String {
        format!("Deleting {filename} was confirmed.")
    }

    #[tool(task)]
    async fn test_tool_with_task(#[arg(ask = "What is your name?")] user_name: Person) -> String {
        format!("Hello, {}!", user_name.name)
    }
}
