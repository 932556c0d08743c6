//! Catalogs that differ from another by a few tools. A catalog itself never changes, so a call or a
//! listing that has one is not disturbed.

use std::collections::HashSet;
use std::sync::Arc;

use super::build::{check_names_differ, define_new_tools};
use super::definition::Workshop;
use super::filters::unknown_tool;
use super::links::Targets;
use super::{BuildError, Catalog, NewTool, Tool, retain};
use crate::schema::Generator;

impl Catalog {
    /// With `new_tools` too, apart from those that the selection's filters leave out.
    pub(crate) fn adding(&self, new_tools: Vec<NewTool>) -> Result<Self, BuildError> {
        let selection = self.selection();
        let mut targets = Targets::clone(&self.0.source.targets);
        for tool in self.tools() {
            targets.add(tool.bare_name(), tool.id().clone());
        }
        targets.add_new_tools(&new_tools);
        let mut workshop = Workshop {
            prefix: &selection.prefix,
            targets: &targets,
            generator: Generator::default(),
        };
        let mut faults = Vec::new();
        let mut tools = self.tools().to_vec();
        define_new_tools(new_tools, selection, &mut workshop, &mut tools, &mut faults);
        check_names_differ(&tools, &mut faults);
        BuildError::unless_empty(faults)?;

        let mut tools = super::describe(&tools);
        let mut hidden = self.0.hidden.to_vec();
        retain(&mut tools, &mut hidden, &|tool| selection.keeps(tool));
        hidden.sort_unstable();
        hidden.dedup();
        // A tool that was removed may have come again.
        let served: HashSet<_> = tools.iter().flat_map(Tool::names).collect();
        hidden.retain(|name| !served.contains(name.as_str()));
        Ok(Self::of(&tools, hidden.into(), Arc::clone(&self.0.source)))
    }

    /// Without the tools of these wire names, which may come again.
    pub(crate) fn removing(&self, names: &[String]) -> Self {
        let stays = |tool: &Tool| !names.iter().any(|name| name == tool.name());
        let mut tools = self.tools().to_vec();
        let mut hidden = self.0.hidden.to_vec();
        // A name that scopes kept from some callers is not to appear now. Tools that were added
        // later leave no such record, or it would grow for ever.
        retain(&mut tools, &mut hidden, &|tool| {
            stays(tool) || tool.scopes().next().is_none() || !self.was_built_with(tool.name())
        });
        tools.retain(stays);
        Self::of(&tools, hidden.into(), Arc::clone(&self.0.source))
    }

    /// Without the tools of these wire names, and without a mention of them.
    pub(crate) fn hiding(&self, names: &[String]) -> Self {
        if names.is_empty() {
            return self.clone();
        }
        self.keeping(&|tool| !names.iter().any(|name| name == tool.name()))
    }

    /// The wire names for `names`, which are written with or without the prefix.
    pub(crate) fn wire_names(&self, names: &[String]) -> Result<Vec<String>, BuildError> {
        let mut wire_names = Vec::new();
        let mut faults = Vec::new();
        for name in names {
            let prefixed = || self.get(&format!("{}{name}", self.selection().prefix));
            match self.get(name).or_else(prefixed) {
                Some(tool) => wire_names.push(tool.name().into()),
                None => faults.push(unknown_tool("tool", name, self.tools())),
            }
        }
        BuildError::unless_empty(faults)?;
        Ok(wire_names)
    }
}
