//! The definitions of a selection of tools. It needs no state, and calls nothing.

mod error;
mod links;
mod prompt;
mod selection;
mod tool;

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

pub use self::error::BuildError;
use self::links::{Linked, Targets, Visible};
#[cfg(feature = "on-demand")]
pub(crate) use self::prompt::fit_instructions;
pub use self::selection::Selection;
use self::selection::crate_of;
pub use self::tool::{Hints, Parts, Tool};
use crate::call::{Caller, ErrorKind, ToolError};
use crate::schema::Generator;
use crate::table::{GroupTable, Origin, Table};
use crate::text::{cut, nearest};

/// How many combinations of scopes keep their view of a catalog.
const MAX_VIEWS: usize = 64;

/// Checked tool definitions, sorted by name. Cloning is cheap.
///
/// ```standalone_crate
/// use toolspec::{Catalog, tool, tools};
///
/// #[tool(what = "Answer pong.", use_when = "the link seems dead.", not_for = "real work.",
///        output = "one word.", gotcha = "it proves nothing about the database.")]
/// async fn ping() -> &'static str { "pong" }
///
/// let catalog = Catalog::new(tools!())?;
/// assert!(catalog.tools()[0].description().starts_with("Answer pong.\nUse when: the link"));
/// # Ok::<(), toolspec::BuildError>(())
/// ```
#[derive(Clone)]
pub struct Catalog(Arc<Inner>);

struct Inner {
    tools: Vec<Tool>,
    /// In the order of the prompt.
    groups: Vec<Group>,
    compact: bool,
    server: (String, String),
    /// Every scope that some tool needs.
    scopes: BTreeSet<&'static str>,
    /// By the scopes that the caller has.
    views: Mutex<HashMap<Vec<&'static str>, Catalog>>,
}

#[derive(Clone)]
struct Group {
    name: &'static str,
    rule: Linked,
}

impl Catalog {
    /// Collects, filters and checks the tools.
    ///
    /// # Errors
    /// With every fault: no tools, a duplicate name, a link to something that is no tool, a
    /// flattened field without a doc, an `#[arg]` option that does not suit the type, a default or
    /// example that its schema refuses, or a filter that matches nothing.
    pub fn new(selection: Selection) -> Result<Self, BuildError> {
        let mut faults = Vec::new();
        // The linker's order differs between builds.
        let mut all: Vec<&Table> = inventory::iter::<Table>().collect();
        all.sort_by_key(|table| (table.name, table.origin));
        let tables = selection.tables(&all, &mut faults);
        let targets = Targets::new(&all, &tables);
        let mut generator = Generator::default();
        let define = |table: &&'static Table| {
            let mut found = Vec::new();
            let tool = Tool::new(
                table,
                &selection.prefix,
                &mut generator,
                &targets,
                &mut found,
            );
            if !is_wire_name(tool.name()) {
                found.push("with the prefix, the name is not 1 to 64 ASCII letters, digits, `_` or `-`, starting with a letter or `_`".into());
            }
            faults.extend(
                found
                    .into_iter()
                    .map(|fault| format!("{}: tool `{}`: {fault}", tool.location(), tool.name())),
            );
            tool
        };
        let defined: Vec<_> = tables.iter().map(define).collect();
        let mut tools = describe(&defined, selection.compact);
        if !tools.is_empty() {
            selection.narrow(&mut tools, &all, &mut faults);
        }
        if tools.is_empty() && faults.is_empty() {
            faults.push("no tools are left after the filters".into());
        }
        for pair in tools
            .windows(2)
            .filter(|pair| pair[0].name() == pair[1].name())
        {
            let (name, first, second) = (pair[0].name(), pair[0].location(), pair[1].location());
            faults.push(format!(
                "{second}: the name `{name}` is already taken at {first}; give one of them `name = \"..\"`"
            ));
        }
        let groups = groups(&tools, selection.own_crate(), &targets, &mut faults);
        BuildError::unless_empty(faults)?;
        if tools.len() < defined.len() {
            tools = describe(&tools, selection.compact);
        }
        Ok(Self::of(tools, groups, selection.compact, selection.server))
    }

    fn of(tools: Vec<Tool>, groups: Vec<Group>, compact: bool, server: (String, String)) -> Self {
        let scopes = tools.iter().flat_map(Tool::scopes).collect();
        Self(Arc::new(Inner {
            tools,
            groups,
            compact,
            server,
            scopes,
            views: Mutex::default(),
        }))
    }

    /// All tools, sorted by name.
    pub fn tools(&self) -> &[Tool] {
        &self.0.tools
    }

    /// The tool with this wire name.
    pub fn get(&self, name: &str) -> Option<&Tool> {
        self.0
            .tools
            .binary_search_by(|tool| tool.name().cmp(name))
            .ok()
            .map(|index| &self.0.tools[index])
    }

    pub(crate) fn get_for(&self, caller: &Caller, name: &str) -> Option<&Tool> {
        self.get(name).filter(|tool| tool.is_visible_to(caller))
    }

    /// A tool whose scopes the caller lacks is as unknown as one that does not exist.
    pub(crate) fn find(&self, caller: &Caller, name: &str) -> Result<&Tool, ToolError> {
        self.get_for(caller, name).ok_or_else(|| {
            let hint = self
                .nearest(caller, name)
                .map(|near| format!(" Did you mean {near}?"));
            ToolError::of(
                ErrorKind::UnknownTool,
                format!(
                    "Unknown tool {:?}.{}",
                    cut(name, 80),
                    hint.unwrap_or_default()
                ),
            )
        })
    }

    pub(crate) fn nearest(&self, caller: &Caller, name: &str) -> Option<&str> {
        nearest(
            name,
            self.tools()
                .iter()
                .filter(|tool| tool.is_visible_to(caller))
                .map(Tool::name),
        )
    }

    /// The catalog as `caller` sees it: without the tools whose scopes they lack, in links too.
    pub fn visible_to(&self, caller: &Caller) -> Self {
        let held: Vec<_> = self
            .0
            .scopes
            .iter()
            .copied()
            .filter(|scope| caller.has_scope(scope))
            .collect();
        if held.len() == self.0.scopes.len() {
            return self.clone();
        }
        let mut views = self.0.views.lock().unwrap_or_else(PoisonError::into_inner);
        if views.len() == MAX_VIEWS && !views.contains_key(&held) {
            views.clear();
        }
        views
            .entry(held)
            .or_insert_with(|| self.keeping(|tool| tool.is_visible_to(caller)))
            .clone()
    }

    fn keeping(&self, test: impl Fn(&Tool) -> bool) -> Self {
        let kept: Vec<_> = self
            .tools()
            .iter()
            .filter(|tool| test(tool))
            .cloned()
            .collect();
        Self::of(
            describe(&kept, self.0.compact),
            self.0.groups.clone(),
            self.0.compact,
            self.0.server.clone(),
        )
    }

    /// The server's name and version.
    pub(crate) fn server(&self) -> (&str, &str) {
        (&self.0.server.0, &self.0.server.1)
    }

    /// Each group that has tools, with its rule and its tools; those without a group come last.
    pub(crate) fn sections(&self) -> Vec<Section<'_>> {
        let visible = visible(self.tools());
        let mut members: HashMap<_, Vec<_>> = HashMap::new();
        self.tools()
            .iter()
            .for_each(|tool| members.entry(tool.group()).or_default().push(tool));
        let groups = self
            .0
            .groups
            .iter()
            .map(|group| (Some(group.name), group.rule.render(&visible)))
            .chain([(None, String::new())]);
        groups
            .filter_map(|(group, rule)| {
                Some(Section {
                    group,
                    rule,
                    tools: members.remove(&group)?,
                })
            })
            .collect()
    }
}

pub(crate) struct Section<'a> {
    pub(crate) group: Option<&'static str>,
    pub(crate) rule: String,
    pub(crate) tools: Vec<&'a Tool>,
}

impl fmt::Debug for Catalog {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.tools()).finish()
    }
}

fn visible(tools: &[Tool]) -> Visible<'_> {
    tools
        .iter()
        .map(|tool| (tool.table().function_id, tool.name()))
        .collect()
}

fn describe(tools: &[Tool], compact: bool) -> Vec<Tool> {
    let visible = visible(tools);
    tools
        .iter()
        .map(|tool| tool.described(&visible, compact))
        .collect()
}

/// A declaration counts if it stands in a crate that the selection draws on.
fn groups(
    tools: &[Tool],
    own_crate: &str,
    targets: &Targets,
    faults: &mut Vec<String>,
) -> Vec<Group> {
    let crates: BTreeSet<_> = tools
        .iter()
        .map(|tool| crate_of(tool.table().origin.module))
        .chain([own_crate])
        .collect();
    let mut declared: Vec<_> = inventory::iter::<GroupTable>()
        .filter(|group| crates.contains(crate_of(group.origin.module)))
        .collect();
    declared.sort_by_key(|group| group.origin);
    let mut groups = Vec::new();
    for name in tools
        .iter()
        .filter_map(Tool::group)
        .collect::<BTreeSet<_>>()
    {
        let mut declarations = declared.iter().filter(|group| group.name == name);
        let Some(first) = declarations.next() else {
            groups.push((
                i32::MAX,
                Group {
                    name,
                    rule: Linked::default(),
                },
            ));
            continue;
        };
        let mut found = Vec::new();
        groups.push((
            first.order,
            Group {
                name,
                rule: targets.parse(first.rule, &[], &mut found),
            },
        ));
        found.extend(declarations.map(|again| {
            format!(
                "it is declared again at {}; keep one",
                location(again.origin)
            )
        }));
        faults.extend(
            found
                .into_iter()
                .map(|fault| format!("{}: group `{name}`: {fault}", location(first.origin))),
        );
    }
    groups.sort_by_key(|(order, _)| *order);
    groups.into_iter().map(|(_, group)| group).collect()
}

fn location(Origin { file, line, .. }: Origin) -> String {
    format!("{file}:{line}")
}

fn is_wire_name(name: &str) -> bool {
    name.len() <= 64
        && !name.starts_with(|first: char| first.is_ascii_digit() || first == '-')
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
}
