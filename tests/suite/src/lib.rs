//! Tools that behave, and misbehave, on request.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use toolspec::{CallContext, Content, Json, State, ToolError};

/// `#[tool]`, with filler for the parts that a test does not care about.
#[macro_export]
macro_rules! tools_for_tests {
    ($($(#[tool($($options:tt)*)])? $visibility:vis async fn $name:ident $parameters:tt $(-> $output:ty)? $body:block)*) => {$(
        #[toolspec::tool(
            what = concat!("Exercise ", stringify!($name), "."),
            use_when = "testing.",
            not_for = "real work.",
            output = "what the test needs.",
            gotcha = "it is a fake.",
            $($($options)*)?
        )]
        $visibility async fn $name $parameters $(-> $output)? $body
    )*};
}

/// Counts calls.
pub type Counter = AtomicU32;

/// A structured result.
#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct Rows {
    /// All of them.
    total: u32,
    /// One word each.
    rows: Vec<String>,
}

tools_for_tests! {
    #[tool(read_only, group = "hook")]
    async fn echo(/** Any text. */ #[arg(default = "")] text: String) -> String {
        text
    }

    #[tool(group = "hook", history)]
    async fn count(counter: State<Counter>, context: CallContext) -> String {
        let turns: Vec<_> = context.history().iter().map(|turn| turn.content.as_str()).collect();
        format!("{} {} {turns:?}", counter.fetch_add(1, Ordering::SeqCst) + 1, context.user().unwrap_or("nobody"))
    }

    #[tool(group = "hook", timeout_secs = 60)]
    async fn wait(
        /** In milliseconds. */ #[arg(default = 0)] ms: u64,
        /** A folder in which to note `started` and `cancelled`, and to wait for `go`. */ folder: Option<PathBuf>,
        context: CallContext,
    ) -> std::io::Result<&'static str> {
        if let Some(folder) = folder {
            let (token, note) = (context.cancellation_token().clone(), folder.join("cancelled"));
            tokio::spawn(async move {
                token.cancelled().await;
                std::fs::write(note, "")
            });
            std::fs::write(folder.join("started"), "")?;
            while !folder.join("go").exists() {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        }
        tokio::time::sleep(Duration::from_millis(ms)).await;
        Ok("waited")
    }

    async fn block(/** A folder in which to note `started`, and to wait for `go`. */ folder: PathBuf) -> std::io::Result<()> {
        std::fs::write(folder.join("started"), "")?;
        while !folder.join("go").exists() {
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(())
    }

    #[tool(read_only, group = "hook")]
    async fn rows(/** How many. */ total: u32) -> Json<Rows> {
        Json(Rows { total, rows: vec!["行\"".into(); total as usize] })
    }

    async fn leak(/** A token. */ #[arg(secret)] token: String, /** Panic, and do not return. */ panic: bool) -> anyhow::Result<()> {
        assert!(!panic, "bad token {token}");
        anyhow::bail!("SELECT failed for {token}")
    }

    async fn noise(/** Ignored, and short of a unit for the lint to find. */ _timeout: Option<u8>) -> std::io::Result<()> {
        println!("a stray line");
        std::process::Command::new("sh").args(["-c", "echo a child; cat"]).status().map(drop)
    }

    #[tool(scopes = ["admin"], group = "hook", destructive)]
    async fn wipe() {}

    // The conformance suite asks for these by name.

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

    async fn test_streaming_elicitation() {}

    async fn test_logging_tool() {}
}

/// Compiles the Rust snippets of the manual. `tests/all/docs.rs` checks that no page is missing here.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../../README.md")]
    mod readme {}
    #[doc = include_str!("../../../docs/catalog.md")]
    mod catalog {}
    #[doc = include_str!("../../../docs/checks.md")]
    mod checks {}
    #[doc = include_str!("../../../docs/errors.md")]
    mod errors {}
    #[doc = include_str!("../../../docs/mcp.md")]
    mod mcp {}
    #[doc = include_str!("../../../docs/model-apis.md")]
    mod model_apis {}
    #[doc = include_str!("../../../docs/tools.md")]
    mod tools {}
    #[doc = include_str!("../../../docs/webhook.md")]
    mod webhook {}
}
