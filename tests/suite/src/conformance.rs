//! The tools that the conformance suite asks for by name.

use std::time::Duration;

use toolspec::{CallContext, Content, ToolError};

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

    async fn test_streaming_elicitation() {}

    async fn test_logging_tool() {}
}
