//! Turns a selection into a catalog, or into the list of all that is wrong with it.

use std::sync::Arc;

use super::definition::{Definition, Workshop};
use super::filters::Filter;
use super::links::Targets;
use super::{
    BuildError, Catalog, NewTool, Selection, Source, Tool, describe, groups, paths, retain,
};
use crate::schema::Generator;
use crate::table::{Setting, Table};

impl Catalog {
    /// Collects, filters and checks the tools.
    ///
    /// # Errors
    /// With every fault: no tools, a duplicate name, a link to something that is no tool, a
    /// flattened field without a doc, an `#[arg]` option that does not suit the type, a default or
    /// example that its schema refuses, or a filter that matches nothing.
    pub fn new(mut selection: Selection) -> Result<Self, BuildError> {
        let mut faults = Vec::new();
        let all = linked_tables();
        let tables = paths::select(selection.site, selection.paths, &all, &mut faults);
        let new_tools = std::mem::take(&mut selection.new_tools);
        let mut targets = Targets::new(&all, &tables);
        targets.add_new_tools(&new_tools);
        let mut workshop = Workshop {
            prefix: &selection.prefix,
            targets: &targets,
            generator: Generator::default(),
        };
        let mut tools = Vec::with_capacity(tables.len());
        for table in tables {
            let mut found = Vec::new();
            let definition = Definition::from_table(table, &mut workshop, &mut found);
            tools.push(finish(definition, &selection, found, &mut faults));
        }
        define_new_tools(
            new_tools,
            &selection,
            &mut workshop,
            &mut tools,
            &mut faults,
        );
        let mut in_use: Vec<_> = all.iter().filter_map(|table| group_of(table)).collect();
        in_use.extend(tools.iter().filter_map(Tool::group));

        // A filter of the user's may read descriptions.
        let mut kept = describe(&tools);
        // A path that selects nothing would make every filter a fault too.
        if !tools.is_empty() || faults.is_empty() {
            for filter in &selection.filters {
                filter.check(&tools, &mut faults);
            }
            if selection.reads_environment {
                let excluded =
                    Filter::from_environment(&tools, &all, &selection.prefix, &mut faults);
                selection.filters.push(excluded);
            }
        }
        let mut hidden = Vec::new();
        retain(&mut kept, &mut hidden, &|tool| selection.keeps(tool));
        if kept.is_empty() && !tools.is_empty() && faults.is_empty() {
            faults.push("no tools are left after the filters".into());
        }
        check_names_differ(&kept, &mut faults);

        let own_crate = paths::crate_of(selection.site);
        let groups = groups::declared(&kept, own_crate, &in_use, &targets, &mut faults);
        BuildError::unless_empty(faults)?;
        Ok(Self::of(
            &kept,
            hidden.into(),
            Arc::new(Source {
                selection,
                names: tools.iter().map(|tool| tool.name().into()).collect(),
                groups,
                targets,
            }),
        ))
    }
}

/// Every `#[tool]` of the program, sorted: the linker's order differs between builds.
fn linked_tables() -> Vec<&'static Table> {
    let mut all: Vec<&Table> = inventory::iter::<Table>().collect();
    all.sort_unstable_by_key(|table| (table.name, table.origin));
    all
}

fn group_of(table: &Table) -> Option<&'static str> {
    table.settings.iter().find_map(|setting| match setting {
        Setting::Group(group) => Some(*group),
        _ => None,
    })
}

/// Defines `new_tools`, and puts each in its place among `tools`, which are sorted by name.
pub(super) fn define_new_tools(
    new_tools: Vec<NewTool>,
    selection: &Selection,
    workshop: &mut Workshop,
    tools: &mut Vec<Tool>,
    faults: &mut Vec<String>,
) {
    for new_tool in new_tools {
        let mut found = Vec::new();
        let definition = Definition::from_new_tool(new_tool, workshop, &mut found);
        let tool = finish(definition, selection, found, faults);
        let place = tools.partition_point(|other| other.name() <= tool.name());
        tools.insert(place, tool);
    }
}

/// Makes the tool, and adds to `faults` what was `found` wrong with it, under its name and place.
fn finish(
    definition: Definition,
    selection: &Selection,
    mut found: Vec<String>,
    faults: &mut Vec<String>,
) -> Tool {
    let tool = Tool::new(definition, selection.compact);
    if !is_wire_name(tool.name()) {
        let rule = "its name, with any prefix, is not 1 to 64 ASCII letters, digits, `_` or `-`, \
                    starting with a letter or `_`";
        found.push(rule.into());
    }
    for fault in found {
        faults.push(tool.fault(&fault));
    }
    tool
}

/// `tools` are sorted by name.
pub(super) fn check_names_differ(tools: &[Tool], faults: &mut Vec<String>) {
    for (first, second) in tools.iter().zip(tools.iter().skip(1)) {
        if first.name() == second.name() {
            faults.push(format!(
                "{}: the name `{}` is already taken at {}; give one of them `name = \"..\"`",
                second.location(),
                second.name(),
                first.location(),
            ));
        }
    }
}

fn is_wire_name(name: &str) -> bool {
    name.len() <= 64
        && name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
}
