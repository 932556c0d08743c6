//! `list` and `show`.

use std::fmt::{self, Write};

use serde_json::{Value, json};

use super::args::Layout;
use super::terminal::{FAINT, HEADING, NAME, print_json, print_styled};
use crate::catalog::{Catalog, Tool};
use crate::report::Cost;
use crate::text::{cut, one_line, printable};

/// How much of `what` a line of `list` shows.
const SUMMARY_CHARACTERS: usize = 60;

pub(super) fn list(catalog: &Catalog, layout: Layout) -> anyhow::Result<()> {
    if layout.json {
        let tools: Value = catalog.tools().iter().map(to_json).collect();
        return Ok(print_json(&tools)?);
    }
    let mut text = String::new();
    write_list(&mut text, catalog)?;
    Ok(print_styled(&text)?)
}

fn write_list(text: &mut String, catalog: &Catalog) -> fmt::Result {
    let names = catalog.tools().iter().map(Tool::name);
    let width = names.chain(["Total"]).map(str::len).max().unwrap_or(0);
    let indent = " ".repeat(width + 2);
    writeln!(text, "{FAINT}{indent} {:>14} {:>16}", "full", "compact")?;
    writeln!(text, "{indent}   bytes tokens     bytes tokens{FAINT:#}")?;
    let mut all_full = Cost::default();
    let mut all_compact = Cost::default();
    for section in catalog.sections() {
        let group = printable(section.group.unwrap_or("(no group)"));
        writeln!(text, "{HEADING}{group}{HEADING:#}")?;
        for tool in section.tools {
            let full = tool.full_cost();
            let compact = tool.compact_cost();
            all_full = all_full + full;
            all_compact = all_compact + compact;
            let name = tool.name();
            let costs = cost_columns(full, compact);
            let what = one_line(&tool.parts().what);
            let summary = cut(&what, SUMMARY_CHARACTERS);
            writeln!(
                text,
                "  {NAME}{name:width$}{NAME:#} {costs}  {}",
                printable(&summary)
            )?;
        }
    }
    let costs = cost_columns(all_full, all_compact);
    let count = catalog.tools().len();
    writeln!(
        text,
        "{HEADING}{:width$}   {costs}{HEADING:#}  {count} tools",
        "Total"
    )?;
    let sizes = "Sizes are of name, description and input schema as JSON.";
    writeln!(text, "{FAINT}{sizes} {}{FAINT:#}", Cost::METHOD)
}

fn cost_columns(full: Cost, compact: Cost) -> String {
    format!(
        "{:>7} {:>6} {:>9} {:>6}",
        full.bytes, full.tokens, compact.bytes, compact.tokens
    )
}

pub(super) fn show(tool: &Tool, layout: Layout) -> anyhow::Result<()> {
    if layout.json {
        return Ok(print_json(&to_json(tool))?);
    }
    let mut text = String::new();
    write_summary(&mut text, tool)?;
    write_arguments(&mut text, tool)?;
    write_examples(&mut text, tool)?;
    Ok(print_styled(&text)?)
}

fn write_summary(text: &mut String, tool: &Tool) -> fmt::Result {
    let name = tool.name();
    let location = tool.location();
    writeln!(
        text,
        "{NAME}{name}{NAME:#}  {FAINT}{}{FAINT:#}",
        printable(&location)
    )?;
    if let Some(traits) = tool.traits() {
        writeln!(text, "{FAINT}{}{FAINT:#}", printable(&traits))?;
    }
    for (label, value) in tool.notes_for_clients() {
        writeln!(text, "{FAINT}{label}: {}{FAINT:#}", printable(&value))?;
    }
    writeln!(text, "\n{}", printable(tool.description()))
}

fn write_arguments(text: &mut String, tool: &Tool) -> fmt::Result {
    writeln!(text, "\n{HEADING}Arguments{HEADING:#}")?;
    let rows = tool.argument_rows();
    for row in &rows {
        let presence = if row.required { "required" } else { "optional" };
        let facts = format!("{}, {}", row.kind, row.qualified(presence));
        let path = printable(&row.path);
        writeln!(
            text,
            "  {NAME}{path}{NAME:#}  {FAINT}{}{FAINT:#}",
            printable(&facts)
        )?;
        for line in printable(&row.description).lines() {
            writeln!(text, "      {line}")?;
        }
    }
    if rows.is_empty() {
        writeln!(text, "  none")?;
    }
    Ok(())
}

/// The author's examples, or else one that is made from the schema.
fn write_examples(text: &mut String, tool: &Tool) -> fmt::Result {
    if tool.examples().is_empty() {
        writeln!(text, "\n{HEADING}Example{HEADING:#}")?;
        return write_call(text, tool, &tool.example_arguments());
    }
    writeln!(text, "\n{HEADING}Examples{HEADING:#}")?;
    for example in tool.examples() {
        let request = one_line(&example.request);
        writeln!(text, "  {FAINT}# {}{FAINT:#}", printable(&request))?;
        write_call(text, tool, &example.arguments)?;
    }
    Ok(())
}

/// A command to paste into a shell.
fn write_call(text: &mut String, tool: &Tool, arguments: &Value) -> fmt::Result {
    let quoted = printable(&arguments.to_string()).replace('\'', r"'\''");
    writeln!(text, "  call {} '{quoted}'", tool.name())
}

/// The tool as MCP lists it, and what MCP has no place for.
fn to_json(tool: &Tool) -> Value {
    let mut definition = tool.mcp_definition();
    definition["group"] = json!(tool.group());
    definition["scopes"] = tool.scopes().collect();
    definition["location"] = tool.location().into();
    definition["cost"] = json!({ "full": tool.full_cost(), "compact": tool.compact_cost() });
    let examples = tool.examples().iter();
    definition["examples"] = examples
        .map(|example| json!({ "request": example.request, "arguments": example.arguments }))
        .collect();
    definition
}
