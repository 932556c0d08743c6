//! toolspec's definitions and results as rmcp's types.

use std::sync::Arc;

use rmcp::model::{
    CallToolResult, ContentBlock, Icon, MetaObject, ResourceContents, ToolAnnotations,
};

use super::returns::Details;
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
    definition.meta = tool.meta().cloned().map(MetaObject);
    definition.icons = tool.icon().map(|url| vec![Icon::new(url)]);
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
        Ok(output) => success(output),
        Err(error) => {
            let mut result = success(error.into_output());
            result.is_error = Some(true);
            result
        }
    }
}

fn success(mut output: Output) -> CallToolResult {
    let blocks = std::mem::take(&mut output.content.0);
    let details = output.details::<Details>();
    let mut originals = details
        .into_iter()
        .flat_map(|details| &details.originals)
        .peekable();
    let mut content = Vec::with_capacity(blocks.len());
    for own in blocks {
        content.push(
            match originals.next_if(|(unchanged, _)| *unchanged == own) {
                Some((_, original)) => original.clone(),
                None => block(own),
            },
        );
    }
    let mut result = CallToolResult::success(content);
    result.meta = details.and_then(|details| details.meta.clone());
    result.structured_content = output.structured;
    result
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
