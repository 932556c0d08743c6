//! `export`.

use super::args::Format;
use super::terminal::{print_json, print_text, print_warning};
use crate::catalog::{Catalog, Tool};
use crate::providers::Api;
use crate::text::printable;

pub(super) fn run(catalog: &Catalog, format: Format, strict: bool) -> anyhow::Result<()> {
    let api = match format {
        Format::Mcp | Format::Markdown if strict => {
            anyhow::bail!(
                "--strict is for a model API's format; MCP and Markdown have no strict mode"
            )
        }
        Format::Mcp => {
            return Ok(print_json(
                &catalog
                    .tools()
                    .iter()
                    .map(Tool::mcp_definition)
                    .collect::<Vec<_>>(),
            )?);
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
    let strict = api.strict_definitions(catalog);
    for fallback in &strict.fallbacks {
        print_warning(&printable(&format!(
            "`{}` is not strict: {}",
            fallback.tool, fallback.reason
        )));
    }
    Ok(print_json(&strict.definitions)?)
}
