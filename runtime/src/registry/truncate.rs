//! `max_output_bytes`: cuts a result that would flood the model's context.

use serde_json::{Value, json};

use crate::arguments::fits;
use crate::call::{
    Block, Content, ErrorKind, Output, TRUNCATION_NOTE, ToolError, json_size, shorten,
};
use crate::catalog::Tool;

const DID_RUN: &str = "The tool did run: ";

/// `result`, with at most `limit` bytes of content, and at most as many of structure.
pub(super) fn truncate(
    result: Result<Output, ToolError>,
    tool: &Tool,
    limit: usize,
) -> Result<Output, ToolError> {
    let mut output = match result {
        Ok(output) => output,
        // Our own errors are short, and a refusal is of no use without its examples.
        Err(error) if error.kind() != ErrorKind::Failed => return Err(error),
        Err(error) => {
            let mut output = error.into_output();
            output.structured.take_if(|value| json_size(value) > limit);
            return Err(ToolError::from_output(first_blocks(output, limit)));
        }
    };
    let Some(value) = output.structured.take_if(|value| json_size(value) > limit) else {
        return Ok(first_blocks(output, limit));
    };
    if is_only_the_text_of(&value, &output.content) {
        return first_members(value, tool, limit);
    }
    // The content says something of its own, so it is cut by itself.
    let mut output = first_blocks(output, limit);
    match first_members(value, tool, limit) {
        Ok(cut) => {
            output.structured = cut.structured;
            Ok(output)
        }
        Err(error) => {
            output.content.0.insert(0, Block::Text(error.to_string()));
            Err(ToolError::from_output(output))
        }
    }
}

fn is_only_the_text_of(value: &Value, content: &Content) -> bool {
    let [Block::Text(text)] = content.blocks() else {
        return false;
    };
    serde_json::from_str::<Value>(text).is_ok_and(|read| read == *value)
}

/// The start of the content, and the note. Binary blocks are whole or left out.
fn first_blocks(mut output: Output, limit: usize) -> Output {
    if output.content.blocks().iter().map(size).sum::<usize>() <= limit {
        return output;
    }
    // A line break stands between two blocks.
    let mut room = limit.saturating_sub(TRUNCATION_NOTE.len() + 1);
    let mut kept = Vec::new();
    for mut block in std::mem::take(&mut output.content.0) {
        if size(&block) < room {
            room -= size(&block) + 1;
            kept.push(block);
        } else if let Block::Text(text) | Block::Resource { text, .. } = &mut block {
            text.truncate(text.floor_char_boundary(room));
            kept.push(block);
            break;
        }
    }
    kept.push(Block::Text(TRUNCATION_NOTE.into()));
    output.content = Content(kept);
    output
}

/// The start of a structured result. Its text is `{"truncated": true, "note": .., "result": ..}`.
///
/// Clients check the structure against the tool's output schema, and some show the model nothing
/// else. So the structure has to fit the schema and hold the note. Where it cannot do both, as with
/// a list, the text goes out alone, and then only an error may lack the structure.
fn first_members(value: Value, tool: &Tool, limit: usize) -> Result<Output, ToolError> {
    let mut wrapper = json!({"truncated": true, "note": TRUNCATION_NOTE, "result": null});
    let room = limit.saturating_sub(json_size(&wrapper) + DID_RUN.len());
    wrapper["result"] = shorten(value, room).unwrap_or_default();
    let mut output = Output::from(Content::text(wrapper.to_string()));
    let Some(schema) = tool.result_schema() else {
        output.structured = Some(wrapper);
        return Ok(output);
    };
    let mut shortened = wrapper["result"].take();
    let is_struct = schema
        .root
        .object()
        .is_some_and(|object| object.rest.is_none());
    if !is_struct || !fits(schema, &shortened) || !shortened.is_object() {
        return Err(ToolError::new(format!("{DID_RUN}{}", output.text())));
    }
    shortened["_truncated"] = TRUNCATION_NOTE.into();
    output.structured = Some(shortened);
    Ok(output)
}

fn size(block: &Block) -> usize {
    match block {
        Block::Text(text) | Block::Resource { text, .. } => text.len(),
        Block::Image(media) | Block::Audio(media) | Block::Blob { media, .. } => media.base64.len(),
    }
}
