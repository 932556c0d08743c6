//! rmcp's result and error types as what a tool returns, so that a body written for rmcp's macros
//! stays as it is.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use rmcp::ErrorData;
use rmcp::handler::server::wrapper;
use rmcp::model::{CallToolResult, ContentBlock, MetaObject, ResourceContents};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;

use crate::call::{Block, Content, IntoOutput, Json, Output, ToolError};

/// What a `CallToolResult` has and an [`Output`] has no place for. An original goes out again
/// only in place of a block that no layer or limit has changed, so nothing that was taken out comes
/// back.
pub(super) struct Details {
    pub(super) meta: Option<MetaObject>,
    /// Blocks with annotations or `_meta`, and links, each beside the block that stands for it.
    pub(super) originals: Vec<(Block, ContentBlock)>,
}

#[diagnostic::do_not_recommend]
impl IntoOutput for CallToolResult {
    fn into_output(self) -> Result<Output, ToolError> {
        let mut details = Details {
            meta: self.meta,
            originals: Vec::new(),
        };
        let mut blocks = Vec::new();
        for original in self.content {
            for block in content_of(&original).0 {
                if adds_to(&original, &block) {
                    details.originals.push((block.clone(), original.clone()));
                }
                blocks.push(block);
            }
        }
        // A model that gets only the content would otherwise get nothing.
        if let (true, Some(structured)) = (blocks.is_empty(), &self.structured_content) {
            blocks.push(Block::Text(structured.to_string()));
        }
        let mut output = Output::from(Content(blocks)).with_details(details);
        output.structured = self.structured_content;
        match self.is_error {
            Some(true) => Err(ToolError::from_output(output)),
            _ => Ok(output),
        }
    }
}

#[diagnostic::do_not_recommend]
impl<T: Serialize + JsonSchema + 'static> IntoOutput for wrapper::Json<T> {
    fn into_output(self) -> Result<Output, ToolError> {
        Json(self.0).into_output()
    }

    fn schema(generator: &mut SchemaGenerator) -> Option<Schema> {
        Json::<T>::schema(generator)
    }
}

/// The message reaches the model, as a result with `isError`. The code and the data do not.
impl From<ErrorData> for ToolError {
    fn from(error: ErrorData) -> Self {
        Self::new(error.message)
    }
}

/// The block as toolspec's own. `Content`'s constructors mend what a model API would refuse.
fn content_of(original: &ContentBlock) -> Content {
    match original {
        ContentBlock::Text(text) => Content::text(&text.text),
        ContentBlock::Image(image) => Content::image(bytes(&image.data), &image.mime_type),
        ContentBlock::Audio(audio) => Content::audio(bytes(&audio.data), &audio.mime_type),
        ContentBlock::ResourceLink(link) => Content::text(format!("{}: {}", link.name, link.uri)),
        ContentBlock::Resource(embedded) => match &embedded.resource {
            ResourceContents::TextResourceContents {
                uri,
                mime_type,
                text,
                ..
            } => Content::resource(uri, text, mime_type.as_deref().unwrap_or("text/plain")),
            ResourceContents::BlobResourceContents {
                uri,
                mime_type,
                blob,
                ..
            } => {
                let mime_type = mime_type.as_deref().unwrap_or("application/octet-stream");
                Content::blob(uri, bytes(blob), mime_type)
            }
            _ => as_json(original),
        },
        _ => as_json(original),
    }
}

/// Base64 may come without its padding, or in lines. What is none gives no bytes, and so a note.
fn bytes(base64: &str) -> Vec<u8> {
    let joined = base64.replace(['\r', '\n'], "");
    STANDARD_PAD_INDIFFERENT.decode(joined).unwrap_or_default()
}

/// For a kind of block that a later rmcp adds.
fn as_json(original: &ContentBlock) -> Content {
    Content::text(serde_json::to_string(original).unwrap_or_default())
}

/// Whether `original` says more than `block`, and did not have to be mended to become it.
fn adds_to(original: &ContentBlock, block: &Block) -> bool {
    match (original, block) {
        (ContentBlock::Text(text), _) => text.meta.is_some() || text.annotations.is_some(),
        (ContentBlock::Image(image), Block::Image(media)) => {
            image.mime_type == media.mime_type
                && (image.meta.is_some() || image.annotations.is_some())
        }
        (ContentBlock::Audio(audio), Block::Audio(_)) => {
            audio.meta.is_some() || audio.annotations.is_some()
        }
        (ContentBlock::Resource(_), Block::Resource { .. } | Block::Blob { .. }) => true,
        (ContentBlock::Image(_) | ContentBlock::Audio(_) | ContentBlock::Resource(_), _) => false,
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::super::convert;
    use super::*;

    fn rich_result(is_error: bool) -> Value {
        json!({
            "resultType": "complete",
            "content": [
                {"type": "text", "text": "a", "annotations": {"priority": 0.5}},
                {"type": "text", "text": "a"},
                {"type": "resource_link", "uri": "file:///a", "name": "a"},
                {"type": "resource", "resource": {"uri": "file:///b", "text": "b"}},
            ],
            "structuredContent": {"rows": 1},
            "isError": is_error,
            "_meta": {"com.example/key": 1},
        })
    }

    fn output(result: Value) -> Result<Output, ToolError> {
        serde_json::from_value::<CallToolResult>(result)
            .unwrap()
            .into_output()
    }

    #[test]
    fn a_result_reaches_the_client_as_the_tool_wrote_it() {
        for is_error in [false, true] {
            let sent = convert::result(output(rich_result(is_error)));
            assert_eq!(json!(sent), rich_result(is_error));
        }
    }

    #[test]
    fn base64_is_read_as_other_encoders_write_it() {
        assert_eq!([bytes("aGVsbG8"), bytes("aGVs\r\nbG8=")], [b"hello"; 2]);
    }

    #[test]
    fn what_a_layer_takes_out_stays_out() {
        let mut output = output(rich_result(false)).unwrap();
        output.content = Content::text("redacted");
        let sent = json!(convert::result(Ok(output)));
        assert_eq!(
            sent["content"],
            json!([{"type": "text", "text": "redacted"}])
        );
    }
}
