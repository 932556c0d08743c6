//! The catalog as a reference page for people.

use std::fmt::{self, Write};

use super::ArgumentRow;
use crate::catalog::{Catalog, Tool};
use crate::text::{one_line, printable};

impl Catalog {
    /// A Markdown page with every tool, a table of its arguments, its examples, and a Mermaid
    /// graph of which tool sends the model to which.
    pub fn markdown(&self) -> String {
        let mut page = String::new();
        write_page(&mut page, self).expect("a string takes any text");
        page
    }
}

fn write_page(page: &mut String, catalog: &Catalog) -> fmt::Result {
    let (server, _version) = catalog.server();
    writeln!(page, "# {} tools", escape(server))?;
    write_routing_graph(page, catalog.tools())?;
    for section in catalog.sections() {
        let group = section.group.unwrap_or("Without a group");
        writeln!(page, "\n## {}", escape(group))?;
        if !section.rule.is_empty() {
            writeln!(page, "\n{}", escape(&section.rule))?;
        }
        for tool in section.tools {
            write_description(page, tool)?;
            write_table(page, "Argument", &tool.argument_rows())?;
            write_table(page, "Result field", &tool.result_rows())?;
            write_examples(page, tool)?;
        }
    }
    Ok(())
}

fn write_routing_graph(page: &mut String, tools: &[Tool]) -> fmt::Result {
    // Names such as `end` are Mermaid's keywords, so they stand only in labels.
    let node = |place: usize, tool: &Tool| format!("t{place}[\"{}\"]", tool.name());
    let mut edges = String::new();
    for (from, source) in tools.iter().enumerate() {
        for (to, target) in tools.iter().enumerate() {
            if from != to && source.links_to(target) {
                writeln!(edges, "    {} --> {}", node(from, source), node(to, target))?;
            }
        }
    }
    if edges.is_empty() {
        return Ok(());
    }
    writeln!(page, "\nWhich tool sends the model to which:\n")?;
    writeln!(page, "```mermaid\nflowchart LR\n{edges}```")
}

fn write_description(page: &mut String, tool: &Tool) -> fmt::Result {
    let parts = tool.parts();
    writeln!(page, "\n### `{}`\n\n{}\n", tool.name(), escape(&parts.what))?;
    let traits = tool.traits();
    let lists = [
        ("Use when", parts.use_when.as_slice()),
        ("Not for", &parts.not_for),
        ("Output", std::slice::from_ref(&parts.output)),
        ("Gotcha", &parts.gotcha),
        ("Settings", traits.as_slice()),
    ];
    let mut write_item =
        |label: &str, item: &str| writeln!(page, "- **{label}:** {}", escape(item));
    for (label, items) in lists {
        for item in items {
            write_item(label, item)?;
        }
    }
    for (label, note) in tool.notes_for_clients() {
        write_item(label, &note)?;
    }
    Ok(())
}

fn write_table(page: &mut String, heading: &str, rows: &[ArgumentRow]) -> fmt::Result {
    if rows.is_empty() {
        return Ok(());
    }
    writeln!(
        page,
        "\n| {heading} | Type | Required | Description |\n|---|---|---|---|"
    )?;
    for row in rows {
        let required = row.qualified(if row.required { "yes" } else { "no" });
        let cells = [&row.path, &row.kind, &required, &row.description];
        writeln!(page, "| {} |", cells.map(|cell| escape(cell)).join(" | "))?;
    }
    Ok(())
}

fn write_examples(page: &mut String, tool: &Tool) -> fmt::Result {
    if tool.examples().is_empty() {
        return Ok(());
    }
    writeln!(page, "\n| Example request | Arguments |\n|---|---|")?;
    for example in tool.examples() {
        let arguments = example.arguments.to_string();
        writeln!(
            page,
            "| {} | {} |",
            escape(&example.request),
            escape(&arguments)
        )?;
    }
    Ok(())
}

/// An author's text on one line, where nothing in it is markup.
fn escape(written: &str) -> String {
    let line = one_line(written);
    let mut escaped = String::new();
    let mut previous = ' ';
    for character in printable(&line).chars() {
        match character {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '*' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', character]),
            // Within a word, as in `max_rows`, an underscore starts no emphasis.
            '_' if !previous.is_alphanumeric() => escaped.extend(['\\', character]),
            '#' | '-' | '+' | '=' if escaped.is_empty() => escaped.extend(['\\', character]),
            '.' | ')' if escaped.parse::<u32>().is_ok() => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
        previous = character;
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_authors_text_is_never_markup() {
        assert_eq!(escape("# a|b\n<i>_c_d"), r"\# a\|b &lt;i&gt;\_c_d");
        assert_eq!(escape("1. One."), r"1\. One.");
    }
}
