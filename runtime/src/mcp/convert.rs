//! toolspec's definitions and results as rmcp's types.

use std::sync::Arc;

use rmcp::model::{CallToolResult, ContentBlock, ResourceContents, ToolAnnotations};

use crate::call::{Block, Output, ToolError};
use crate::catalog::{Hints, Tool};

pub(super) fn definition(tool: &Tool) -> rmcp::model::Tool {
    let mut definition = rmcp::model::Tool::new(
        tool.name().to_owned(),
        tool.description().to_owned(),
        Arc::clone(tool.input_schema()),
    );
    definition.title = tool.title().map(String::from);
    definition.output_schema = tool.output_schema().cloned();
    let hints = tool.hints();
    definition.annotations = (hints != Hints::default()).then(|| {
        ToolAnnotations::from_raw(
            None,
            hints.read_only,
            hints.destructive,
            hints.idempotent,
            hints.open_world,
        )
    });
    definition
}

pub(super) fn result(result: Result<Output, ToolError>) -> CallToolResult {
    match result {
        Ok(Output {
            content,
            structured,
        }) => {
            let mut result = CallToolResult::success(content.0.into_iter().map(block).collect());
            result.structured_content = structured;
            result
        }
        Err(error) => CallToolResult::error(vec![ContentBlock::text(error.to_string())]),
    }
}

fn block(block: Block) -> ContentBlock {
    match block {
        Block::Text(text) => ContentBlock::text(text),
        Block::Image(media) => ContentBlock::image(media.base64, media.mime_type),
        Block::Audio(media) => ContentBlock::audio(media.base64, media.mime_type),
        Block::Resource {
            uri,
            mime_type,
            text,
        } => ContentBlock::resource(ResourceContents::text(text, uri).with_mime_type(mime_type)),
        Block::Blob { uri, media } => ContentBlock::resource(
            ResourceContents::blob(media.base64, uri).with_mime_type(media.mime_type),
        ),
    }
}
