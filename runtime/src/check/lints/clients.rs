//! The limits at which clients drop, cut or refuse a tool.

use serde_json::json;

use super::Findings;
use crate::catalog::{Catalog, Tool};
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
        name_length(server, tool, findings);
        schema_size(tool, findings);
        argument_names(tool, findings);
    }
    tool_count(catalog.tools(), findings);
}

fn name_length(server: &str, tool: &Tool, findings: &mut Findings) {
    let length = server.chars().count() + tool.name().len();
    if length > MAX_SERVER_AND_NAME {
        let message = format!(
            "with the server's name `{server}`, its name has {length} characters; \
             past {MAX_SERVER_AND_NAME}, clients shorten it or drop the tool"
        );
        let fix = "shorten the tool's name or the server's";
        findings.add(Lint::long_name, tool, message, fix);
    }
}

fn schema_size(tool: &Tool, findings: &mut Findings) {
    let bytes = json!(**tool.input_schema()).to_string().len();
    if bytes > MAX_SCHEMA_BYTES {
        let message = format!(
            "its schema has {bytes} bytes; past {MAX_SCHEMA_BYTES}, Codex drops the arguments' descriptions"
        );
        let fix = "split the tool, or move long rules into a tool that returns them";
        findings.add(Lint::large_schema, tool, message, fix);
    }
}

fn argument_names(tool: &Tool, findings: &mut Findings) {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
    let properties = tool.input_schema()["properties"].as_object();
    for (name, _) in properties.into_iter().flatten() {
        if name.len() > 64 || !name.chars().all(is_allowed) {
            let message = format!(
                "Anthropic's API refuses the argument name `{name}`, and Claude Code drops the tool"
            );
            let fix = "rename it to at most 64 ASCII letters, digits, `_`, `.` or `-`";
            findings.add(Lint::argument_name, tool, message, fix);
        }
    }
}

fn tool_count(tools: &[Tool], findings: &mut Findings) {
    if let Some(first_over) = tools.get(MAX_TOOLS)
        && !tools.iter().any(|tool| tool.allows(Lint::too_many_tools))
    {
        let count = tools.len();
        let message = format!("there are {count} tools, and OpenAI and VS Code take {MAX_TOOLS}");
        let fix = "serve them with --group or --on-demand";
        findings.add(Lint::too_many_tools, first_over, message, fix);
    }
}
