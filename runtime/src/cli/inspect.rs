//! `list` and `show`.

use std::fmt::Write;

use serde_json::{Value, json};

use super::terminal::{FAINT, HEADING, NAME, print_json, print_styled};
use crate::catalog::{Catalog, Tool};
use crate::report::{ArgumentRow, Cost};
use crate::text::{cut, one_line, printable};

/// How much of `what` a line of `list` shows.
const SUMMARY_CHARACTERS: usize = 60;

pub(super) fn list(catalog: &Catalog, json: bool) -> anyhow::Result<()> {
    if json {
        return Ok(print_json(
            &catalog.tools().iter().map(to_json).collect::<Vec<_>>(),
        )?);
    }
    let width = catalog
        .tools()
        .iter()
        .map(|tool| tool.name().len())
        .max()
        .unwrap_or(0)
        .max("Total".len());
    let costs = |full: Cost, compact: Cost| {
        format!(
            "{:>7} {:>6} {:>9} {:>6}",
            full.bytes, full.tokens, compact.bytes, compact.tokens
        )
    };
    let mut text = format!(
        "{FAINT}  {:width$} {:>14} {:>16}\n  {:width$}   bytes tokens     bytes tokens{FAINT:#}\n",
        "", "full", "compact", ""
    );
    let (mut full, mut compact) = (Cost::default(), Cost::default());
    for section in catalog.sections() {
        writeln!(
            text,
            "{HEADING}{}{HEADING:#}",
            printable(section.group.unwrap_or("(no group)"))
        )?;
        for tool in section.tools {
            let (own_full, own_compact) = (tool.full_cost(), tool.compact_cost());
            (full, compact) = (full + own_full, compact + own_compact);
            let what = one_line(&tool.parts().what);
            writeln!(
                text,
                "  {NAME}{:width$}{NAME:#} {}  {}",
                tool.name(),
                costs(own_full, own_compact),
                printable(&cut(&what, SUMMARY_CHARACTERS))
            )?;
        }
    }
    writeln!(
        text,
        "{HEADING}{:width$}   {}{HEADING:#}  {} tools",
        "Total",
        costs(full, compact),
        catalog.tools().len()
    )?;
    writeln!(
        text,
        "{FAINT}Sizes are of name, description and input schema as JSON. {}{FAINT:#}",
        Cost::METHOD
    )?;
    Ok(print_styled(&text)?)
}

pub(super) fn show(tool: &Tool, json: bool) -> anyhow::Result<()> {
    if json {
        return Ok(print_json(&to_json(tool))?);
    }
    let mut text = format!(
        "{NAME}{}{NAME:#}  {FAINT}{}{FAINT:#}\n",
        tool.name(),
        printable(&tool.location())
    );
    if let Some(traits) = tool.traits() {
        writeln!(text, "{FAINT}{}{FAINT:#}", printable(&traits))?;
    }
    writeln!(
        text,
        "\n{}\n\n{HEADING}Arguments{HEADING:#}",
        printable(tool.description())
    )?;
    let rows = tool.argument_rows();
    for ArgumentRow {
        path,
        kind,
        required,
        description,
        ..
    } in &rows
    {
        writeln!(
            text,
            "  {NAME}{}{NAME:#}  {FAINT}{}, {}{FAINT:#}",
            printable(path),
            printable(kind),
            if *required { "required" } else { "optional" }
        )?;
        printable(description)
            .lines()
            .try_for_each(|line| writeln!(text, "      {line}"))?;
    }
    if rows.is_empty() {
        text.push_str("  none\n");
    }
    let example = printable(&tool.example_arguments().to_string()).replace('\'', r"'\''");
    writeln!(
        text,
        "\n{HEADING}Example{HEADING:#}\n  call {} '{example}'",
        tool.name()
    )?;
    Ok(print_styled(&text)?)
}

/// The tool as MCP lists it, and what MCP has no place for.
fn to_json(tool: &Tool) -> Value {
    let mut definition = tool.mcp_definition();
    definition["group"] = json!(tool.group());
    definition["scopes"] = tool.scopes().collect();
    definition["location"] = tool.location().into();
    definition["cost"] = json!({ "full": tool.full_cost(), "compact": tool.compact_cost() });
    definition
}
