//! Groups of tools, their routing rules, and their order in the prompt.

use std::collections::HashMap;

use super::filters::unknown;
use super::links::{Linked, Targets};
use super::paths::crate_of;
use super::{Catalog, Tool, location, visible};
use crate::table::GroupTable;

/// What a `group!` says.
pub(super) struct Group {
    name: &'static str,
    order: i32,
    rule: Linked,
}

/// One group with its tools, as a reader gets it.
pub(crate) struct Section<'a> {
    pub(crate) group: Option<&'a str>,
    pub(crate) rule: String,
    pub(crate) tools: Vec<&'a Tool>,
}

/// The `group!` declarations that stand in `own_crate`, or in a crate that `tools` come from.
/// `in_use` has the group of every tool in the program.
pub(super) fn declared(
    tools: &[Tool],
    own_crate: &str,
    in_use: &[&str],
    targets: &Targets,
    faults: &mut Vec<String>,
) -> Vec<Group> {
    let is_drawn_on = |module: &str| {
        let name = crate_of(module);
        let mut modules = tools.iter().map(|tool| tool.definition.origin.module);
        name == own_crate || modules.any(|module| crate_of(module) == name)
    };
    let mut declarations: Vec<&GroupTable> = Vec::new();
    for declaration in inventory::iter::<GroupTable> {
        if is_drawn_on(declaration.origin.module) {
            // The linker's order differs between builds.
            let place = declarations.partition_point(|other| other.origin < declaration.origin);
            declarations.insert(place, declaration);
        }
    }
    let mut groups = Vec::new();
    for (index, declaration) in declarations.iter().enumerate() {
        let name = declaration.name;
        if declarations[..index].iter().any(|other| other.name == name) {
            continue;
        }
        let mut found = Vec::new();
        let rule = targets.parse(declaration.rule, &[], &mut found);
        for again in declarations[index + 1..]
            .iter()
            .filter(|other| other.name == name)
        {
            let place = location(again.origin);
            found.push(format!("it is declared again at {place}; keep one"));
        }
        // What is wrong with a group is no concern of a catalog that does not use it.
        if tools.iter().any(|tool| tool.group() == Some(name)) {
            let place = location(declaration.origin);
            faults.extend(
                found
                    .iter()
                    .map(|fault| format!("{place}: group `{name}`: {fault}")),
            );
        }
        // Otherwise a misspelt name would silently lose its rule.
        if !in_use.contains(&name) {
            let place = location(declaration.origin);
            faults.push(format!(
                "{place}: `group!`: {}",
                unknown("tool's group", name, in_use)
            ));
        }
        groups.push(Group {
            name,
            order: declaration.order,
            rule,
        });
    }
    groups
}

impl Catalog {
    /// Each group that has tools, by `order` and then by name. The tools without a group come last.
    pub(crate) fn sections(&self) -> Vec<Section<'_>> {
        let visible = visible(self.tools());
        let mut members: HashMap<Option<&str>, Vec<&Tool>> = HashMap::new();
        for tool in self.tools() {
            members.entry(tool.group()).or_default().push(tool);
        }
        let declaration = |name: Option<&str>| {
            let mut groups = self.0.source.groups.iter();
            groups.find(|group| Some(group.name) == name)
        };
        let rank = |name| {
            let order = declaration(name).map_or(i32::MAX, |group| group.order);
            (name.is_none(), order, name)
        };
        let mut sections: Vec<Section> = Vec::new();
        for (group, tools) in members {
            let rule = declaration(group).map(|group| group.rule.render(&visible));
            let own_rank = rank(group);
            let place = sections.partition_point(|other| rank(other.group) < own_rank);
            sections.insert(
                place,
                Section {
                    group,
                    rule: rule.unwrap_or_default(),
                    tools,
                },
            );
        }
        sections
    }
}
