//! The catalog as a block of a system prompt.

use std::fmt::Write;

use super::{Catalog, Section, Tool};
use crate::text::{cut, one_line};

/// Clients cut a server's instructions here. They count UTF-16 units.
const MAX_INSTRUCTIONS: usize = 2048;

#[derive(Clone, Copy, PartialEq)]
enum Detail {
    Triggers,
    Capabilities,
    Names,
    Groups,
}

impl Catalog {
    /// Markdown for a system prompt: each group with its routing rule, then a line per tool with
    /// its name, `what` and `use_when`.
    pub fn prompt(&self) -> String {
        self.render(if self.0.compact {
            Detail::Capabilities
        } else {
            Detail::Triggers
        })
    }

    /// The fullest version of [`Self::prompt`] that fits MCP's `instructions`: 2,048 characters.
    pub fn instructions(&self) -> String {
        // Far more tools than fit are not worth rendering in detail first.
        let too_fine = if self.tools().len() > MAX_INSTRUCTIONS / 12 {
            2
        } else {
            usize::from(self.0.compact)
        };
        let versions = [Detail::Triggers, Detail::Capabilities, Detail::Names]
            .into_iter()
            .skip(too_fine);
        versions
            .map(|detail| self.render(detail))
            .find(|text| fits(text))
            .unwrap_or_else(|| fit_instructions(&self.group_index()))
    }

    /// The groups and their rules, without the tools.
    pub(crate) fn group_index(&self) -> String {
        self.render(Detail::Groups)
    }

    fn render(&self, detail: Detail) -> String {
        let mut text = String::from("## Tools\n");
        let sections = self.sections();
        for Section { group, rule, tools } in &sections {
            text.push('\n');
            if let Some(heading) = group.or((sections.len() > 1).then_some("Other tools")) {
                let _ = writeln!(text, "### {}", one_line(heading));
            }
            if !rule.is_empty() {
                let _ = writeln!(text, "{}", rule.trim());
            }
            let _ = match detail {
                Detail::Groups => {
                    writeln!(
                        text,
                        "{} {}.",
                        tools.len(),
                        if tools.len() == 1 { "tool" } else { "tools" }
                    )
                }
                Detail::Names => {
                    writeln!(
                        text,
                        "{}",
                        tools
                            .iter()
                            .map(|tool| tool.name())
                            .collect::<Vec<_>>()
                            .join(", ")
                    )
                }
                _ => tools.iter().try_for_each(|tool| {
                    writeln!(
                        text,
                        "- `{}`: {}",
                        tool.name(),
                        one_line(&summary(tool, detail))
                    )
                }),
            };
        }
        text
    }
}

fn summary(tool: &Tool, detail: Detail) -> String {
    if detail == Detail::Capabilities {
        return tool.compact_description().into();
    }
    let parts = tool.parts();
    parts
        .use_when
        .iter()
        .fold(parts.what.clone(), |text, trigger| {
            format!("{text} Use when: {trigger}")
        })
}

fn fits(text: &str) -> bool {
    text.encode_utf16().nth(MAX_INSTRUCTIONS).is_none()
}

pub(crate) fn fit_instructions(text: &str) -> String {
    if fits(text) {
        return text.into();
    }
    let mut units = 0;
    let characters = text.chars().take_while(|c| {
        units += c.len_utf16();
        units <= MAX_INSTRUCTIONS - "...".len()
    });
    cut(text, characters.count()).into()
}
