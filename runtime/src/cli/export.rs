//! `export`.

use super::args::{Export, Format};
use super::terminal::{print_json, print_text, print_warning};
use crate::catalog::{Catalog, Tool};
use crate::providers::Api;
use crate::text::printable;

pub(super) fn run(catalog: &Catalog, Export { format, strict }: Export) -> anyhow::Result<()> {
    let api = match format {
        Format::Mcp | Format::Markdown if strict => anyhow::bail!(
            "--strict is for a model API's format; MCP and Markdown have no strict mode"
        ),
        Format::Mcp => {
            let definitions: serde_json::Value =
                catalog.tools().iter().map(Tool::mcp_definition).collect();
            return Ok(print_json(&definitions)?);
        }
        Format::Markdown => return Ok(print_text(&catalog.markdown())?),
        Format::Openai => Api::OpenAiChat,
        Format::OpenaiResponses => Api::OpenAiResponses,
        Format::Anthropic => Api::Anthropic,
        Format::Gemini => Api::Gemini,
        Format::Bedrock => Api::Bedrock,
    };
    if !strict {
        return Ok(print_json(&api.definitions(catalog))?);
    }
    let rewritten = api.strict_definitions(catalog);
    for fallback in &rewritten.fallbacks {
        let warning = format!("`{}` is not strict: {}", fallback.tool, fallback.reason);
        print_warning(&printable(&warning));
    }
    Ok(print_json(&rewritten.definitions)?)
}
