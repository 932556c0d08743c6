//! The catalog as a reference page for people.

use std::fmt::Write;

use super::ArgumentRow;
use crate::catalog::{Catalog, Tool};
use crate::text::{one_line, printable};

impl Catalog {
    /// A Markdown page with every tool, a table of its arguments, and a Mermaid graph of which
    /// tool sends the model to which.
    pub fn markdown(&self) -> String {
        let mut page = format!("# {} tools\n", text(self.server().0));
        page.push_str(&self.routing_graph());
        for section in self.sections() {
            let _ = writeln!(
                page,
                "\n## {}",
                text(section.group.unwrap_or("Without a group"))
            );
            if !section.rule.is_empty() {
                let _ = writeln!(page, "\n{}", text(&section.rule));
            }
            section
                .tools
                .iter()
                .for_each(|tool| write_tool(&mut page, tool));
        }
        page
    }

    fn routing_graph(&self) -> String {
        // Names such as `end` are Mermaid's keywords, so they stand only in labels.
        let node = |place: usize, tool: &Tool| format!("t{place}[\"{}\"]", tool.name());
        let mut lines = String::new();
        for (from, source) in self.tools().iter().enumerate() {
            for (to, target) in self.tools().iter().enumerate() {
                if from != to && source.links_to(target) {
                    let _ = writeln!(lines, "    {} --> {}", node(from, source), node(to, target));
                }
            }
        }
        if lines.is_empty() {
            lines
        } else {
            format!(
                "\nWhich tool sends the model to which:\n\n```mermaid\nflowchart LR\n{lines}```\n"
            )
        }
    }
}

fn write_tool(page: &mut String, tool: &Tool) {
    let parts = tool.parts();
    let _ = writeln!(page, "\n### `{}`\n\n{}\n", tool.name(), text(&parts.what));
    let lists = [
        ("Use when", &parts.use_when[..]),
        ("Not for", &parts.not_for),
        ("Output", std::slice::from_ref(&parts.output)),
        ("Gotcha", &parts.gotcha),
    ];
    let traits = tool.traits();
    for (label, item) in lists
        .into_iter()
        .flat_map(|(label, items)| items.iter().map(move |item| (label, item)))
        .chain(traits.iter().map(|traits| ("Settings", traits)))
    {
        let _ = writeln!(page, "- **{label}:** {}", text(item));
    }
    for (heading, rows) in [
        ("Argument", tool.argument_rows()),
        ("Result field", tool.result_rows()),
    ] {
        if !rows.is_empty() {
            let _ = writeln!(
                page,
                "\n| {heading} | Type | Required | Description |\n|---|---|---|---|"
            );
        }
        for ArgumentRow {
            path,
            kind,
            required,
            description,
            ..
        } in rows
        {
            let _ = writeln!(
                page,
                "| {} | {} | {} | {} |",
                text(&path),
                text(&kind),
                if required { "yes" } else { "no" },
                text(&description)
            );
        }
    }
}

/// An author's text on one line, where nothing in it is markup.
fn text(written: &str) -> String {
    let line = one_line(written);
    let mut escaped = String::new();
    let mut previous = ' ';
    for c in printable(&line).chars() {
        let is_markup = r"\`*[]|~$".contains(c)
            || c == '_' && !previous.is_alphanumeric()
            || escaped.is_empty() && "#-+=".contains(c);
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            _ => escaped.extend(is_markup.then_some('\\').into_iter().chain([c])),
        }
        previous = c;
    }
    escaped
}
