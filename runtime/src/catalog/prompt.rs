//! The catalog as a block of a system prompt.

use super::{Catalog, Section, Tool};
use crate::text::{cut, one_line};

/// Clients cut a server's instructions here. They count UTF-16 units.
const MAX_INSTRUCTIONS: usize = 2048;
/// No tool's line is shorter, so with many tools the lines are not worth rendering first.
const SHORTEST_LINE: usize = 12;

/// How much the prompt says of each tool, from most to least.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Detail {
    Triggers,
    Capabilities,
    Names,
    Groups,
}

impl Catalog {
    /// Markdown for a system prompt: the [instructions](crate::Selection::instructions), each group
    /// with its routing rule, then a line per tool with its name, `what` and `use_when`.
    pub fn prompt(&self) -> String {
        self.render(self.finest_detail(), None)
    }

    /// The fullest version of [`Self::prompt`] that fits MCP's `instructions`: 2,048 characters.
    pub fn instructions(&self) -> String {
        let finest = if self.tools().len() > MAX_INSTRUCTIONS / SHORTEST_LINE {
            Detail::Names
        } else {
            self.finest_detail()
        };
        for detail in [Detail::Triggers, Detail::Capabilities, Detail::Names] {
            if detail >= finest {
                let text = self.render(detail, None);
                if fits(&text) {
                    return text;
                }
            }
        }
        self.fit(&self.group_index(None))
    }

    /// The groups and their rules, without the tools.
    pub(crate) fn group_index(&self, introduction: Option<&str>) -> String {
        self.render(Detail::Groups, introduction)
    }

    /// Cuts a prompt of this catalog to what clients keep of `instructions`.
    pub(crate) fn fit(&self, prompt: &str) -> String {
        if fits(prompt) {
            return prompt.into();
        }
        let mut units = 0;
        let kept = prompt.chars().take_while(|c| {
            units += c.len_utf16();
            units <= MAX_INSTRUCTIONS - "...".len()
        });
        let own = &self.selection().instructions;
        match kept.count() {
            kept if kept <= own.chars().count() => own.clone(),
            kept => cut(prompt, kept).into(),
        }
    }

    fn finest_detail(&self) -> Detail {
        if self.is_compact() {
            Detail::Capabilities
        } else {
            Detail::Triggers
        }
    }

    fn render(&self, detail: Detail, introduction: Option<&str>) -> String {
        let mut lines = Vec::new();
        let own = &self.selection().instructions;
        if !own.is_empty() {
            lines.push(format!("{own}\n"));
        }
        lines.push("## Tools".into());
        if let Some(introduction) = introduction {
            lines.push(format!("\n{introduction}"));
        }
        let sections = self.sections();
        for Section { group, rule, tools } in &sections {
            lines.push(String::new());
            if let Some(group) = group {
                lines.push(format!("### {}", one_line(group)));
            } else if sections.len() > 1 {
                lines.push("### Other tools".into());
            }
            if !rule.is_empty() {
                lines.push(rule.trim().into());
            }
            match detail {
                Detail::Groups if tools.len() == 1 => lines.push("1 tool.".into()),
                Detail::Groups => lines.push(format!("{} tools.", tools.len())),
                Detail::Names => {
                    let names: Vec<_> = tools.iter().map(|tool| tool.name()).collect();
                    lines.push(names.join(", "));
                }
                _ => lines.extend(tools.iter().map(|tool| line(tool, detail))),
            }
        }
        lines.join("\n") + "\n"
    }
}

fn line(tool: &Tool, detail: Detail) -> String {
    let mut summary = tool.compact_description().to_owned();
    if detail == Detail::Triggers {
        summary.clone_from(&tool.parts().what);
        for trigger in &tool.parts().use_when {
            summary += " Use when: ";
            summary += trigger;
        }
    }
    format!("- `{}`: {}", tool.name(), one_line(&summary))
}

fn fits(text: &str) -> bool {
    text.encode_utf16().nth(MAX_INSTRUCTIONS).is_none()
}
