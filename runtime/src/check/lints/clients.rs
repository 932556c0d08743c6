//! The limits at which clients drop, cut or refuse a tool.

use serde_json::json;

use super::Findings;
use crate::catalog::Catalog;
use crate::table::Lint;

/// Gemini CLI shortens `mcp_<server>_<tool>` past 63 characters, and Cursor drops a tool whose
/// name and server's name reach 60.
const MAX_SERVER_AND_NAME: usize = 58;
/// Codex sheds descriptions, then structure, from a larger schema.
const MAX_SCHEMA_BYTES: usize = 5000;
/// OpenAI Chat and VS Code refuse a request with more.
const MAX_TOOLS: usize = 128;

pub(super) fn check(catalog: &Catalog, findings: &mut Findings) {
    let (server, _) = catalog.server();
    for tool in catalog.tools() {
        let length = server.chars().count() + tool.name().len();
        if length > MAX_SERVER_AND_NAME {
            let message = format!(
                "with the server's name `{server}`, its name has {length} characters; past {MAX_SERVER_AND_NAME}, clients shorten it or drop the tool"
            );
            findings.add(
                Lint::long_name,
                tool,
                message,
                "shorten the tool's name or the server's",
            );
        }
        let bytes = json!(**tool.input_schema()).to_string().len();
        if bytes > MAX_SCHEMA_BYTES {
            let message = format!(
                "its schema has {bytes} bytes; past {MAX_SCHEMA_BYTES}, Codex drops the arguments' descriptions"
            );
            findings.add(
                Lint::large_schema,
                tool,
                message,
                "split the tool, or move long rules into a tool that returns them",
            );
        }
        let is_portable = |name: &str| {
            name.len() <= 64
                && name
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
        };
        for name in tool.input_schema()["properties"]
            .as_object()
            .into_iter()
            .flat_map(|properties| properties.keys())
            .filter(|name| !is_portable(name))
        {
            let message = format!(
                "Anthropic's API refuses the argument name `{name}`, and Claude Code drops the tool"
            );
            findings.add(
                Lint::argument_name,
                tool,
                message,
                "rename it to at most 64 ASCII letters, digits, `_`, `.` or `-`",
            );
        }
    }
    if let Some(first_over) = catalog.tools().get(MAX_TOOLS).filter(|_| {
        !catalog
            .tools()
            .iter()
            .any(|tool| tool.allows(Lint::too_many_tools))
    }) {
        let message = format!(
            "there are {} tools, and OpenAI and VS Code take {MAX_TOOLS}",
            catalog.tools().len()
        );
        findings.add(
            Lint::too_many_tools,
            first_over,
            message,
            "serve them with --group or --on-demand",
        );
    }
}
