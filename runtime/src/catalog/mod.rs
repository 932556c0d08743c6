//! The definitions of a selection of tools. It needs no state, and calls nothing.

mod build;
mod changes;
mod definition;
mod description;
mod error;
mod example;
mod filters;
mod form;
mod groups;
mod links;
mod mentions;
mod new_tool;
mod paths;
mod prompt;
mod run_time;
mod selection;
mod settings;
mod tool;
mod variants;

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

pub(crate) use self::definition::{Asked, question_of};
pub use self::description::Parts;
pub use self::error::BuildError;
pub use self::example::Example;
pub(crate) use self::form::Form;
use self::groups::Group;
pub(crate) use self::groups::Section;
use self::links::{Targets, Visible};
pub use self::new_tool::NewTool;
pub use self::selection::Selection;
pub use self::settings::Hints;
pub use self::tool::Tool;
use crate::call::{Caller, ErrorKind, ToolError};
use crate::table::Origin;
use crate::text::{suggest_tool, tool_name};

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
    source: Arc<Source>,
    /// The names of the selection's tools that filters or scopes keep from the reader.
    hidden: Arc<[String]>,
    /// Every scope that some tool needs.
    scopes: Vec<String>,
    /// The catalog for callers who lack scopes, by which of `scopes` they see.
    views: Mutex<HashMap<Vec<bool>, Catalog>>,
}

/// What a catalog shares with every view of it.
struct Source {
    selection: Selection,
    /// The wire names of its tools, before any filter.
    names: Vec<String>,
    groups: Vec<Group>,
    /// For the links of tools that are added later.
    targets: Targets,
}

impl Catalog {
    /// `tools` are sorted by name. Their links are rendered here, for a reader who sees just these,
    /// and must not learn of the `hidden` names.
    fn of(tools: &[Tool], hidden: Arc<[String]>, source: Arc<Source>) -> Self {
        let mut described = describe(tools);
        for tool in &mut described {
            tool.hide(&hidden);
        }
        let mut scopes: Vec<_> = tools.iter().flat_map(Tool::scopes).collect();
        scopes.sort_unstable();
        scopes.dedup();
        Self(Arc::new(Inner {
            tools: described,
            source,
            hidden,
            scopes: scopes.into_iter().map(String::from).collect(),
            views: Mutex::default(),
        }))
    }

    /// All tools, sorted by name.
    pub fn tools(&self) -> &[Tool] {
        &self.0.tools
    }

    /// The tool with this wire name.
    pub fn get(&self, name: &str) -> Option<&Tool> {
        let index = self.tools().binary_search_by(|tool| tool.name().cmp(name));
        Some(&self.tools()[index.ok()?])
    }

    /// The tool with this wire name, or the error that a model gets for it. A tool whose scopes
    /// `caller` lacks is as unknown as one that does not exist.
    ///
    /// # Errors
    /// Of the kind [`ErrorKind::UnknownTool`].
    pub fn find(&self, caller: &Caller, name: &str) -> Result<&Tool, ToolError> {
        if let Some(tool) = self.get(name).filter(|tool| tool.is_visible_to(caller)) {
            return Ok(tool);
        }
        let mut message = format!("Unknown tool {:?}.", tool_name(name));
        let visible = self
            .tools()
            .iter()
            .filter(|tool| tool.is_visible_to(caller));
        let candidates = visible.map(|tool| (tool.name(), tool.is_read_only()));
        if let Some(meant) = suggest_tool(name, candidates) {
            message += &format!(" Did you mean {meant}?");
        }
        Err(ToolError::of(ErrorKind::UnknownTool, message))
    }

    /// The catalog as `caller` sees it: without the tools whose scopes they lack, in links too.
    pub fn visible_to(&self, caller: &Caller) -> Self {
        let seen: Vec<_> = self
            .0
            .scopes
            .iter()
            .map(|scope| caller.sees(scope))
            .collect();
        if !seen.contains(&false) {
            return self.clone();
        }
        let mut views = self.0.views.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(view) = views.get(&seen) {
            return view.clone();
        }
        if views.len() == MAX_VIEWS {
            views.clear();
        }
        let view = self.keeping(&|tool| tool.is_visible_to(caller));
        views.insert(seen, view.clone());
        view
    }

    /// The server's name and version.
    pub fn server(&self) -> (&str, &str) {
        let (name, version) = &self.selection().server;
        (name, version)
    }

    /// Whether the selection had a tool of this wire name, before any filter.
    pub(crate) fn was_built_with(&self, name: &str) -> bool {
        self.0.source.names.iter().any(|own| own == name)
    }

    /// Whether a tool of this wire name was filtered out or switched off.
    pub(crate) fn withholds(&self, name: &str) -> bool {
        name.starts_with(&self.selection().prefix) && self.0.hidden.iter().any(|own| own == name)
    }

    pub(crate) fn scopes(&self) -> &[String] {
        &self.0.scopes
    }

    /// Whether each tool is described in one sentence.
    pub(crate) fn is_compact(&self) -> bool {
        self.tools().iter().any(|tool| tool.is_compact)
    }

    fn keeping(&self, test: &dyn Fn(&Tool) -> bool) -> Self {
        let mut kept = self.tools().to_vec();
        let mut hidden = self.0.hidden.to_vec();
        retain(&mut kept, &mut hidden, test);
        Self::of(&kept, hidden.into(), Arc::clone(&self.0.source))
    }

    pub(crate) fn selection(&self) -> &Selection {
        &self.0.source.selection
    }
}

impl fmt::Debug for Catalog {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.tools()).finish()
    }
}

/// Drops the tools that fail `test`, and adds their names to `hidden`.
fn retain(tools: &mut Vec<Tool>, hidden: &mut Vec<String>, test: &dyn Fn(&Tool) -> bool) {
    tools.retain(|tool| {
        let is_kept = test(tool);
        if !is_kept {
            hidden.extend(tool.names().map(String::from));
        }
        is_kept
    });
}

fn visible(tools: &[Tool]) -> Visible<'_> {
    tools.iter().map(|tool| (tool.id(), tool.name())).collect()
}

/// The tools, for a reader who sees just these.
fn describe(tools: &[Tool]) -> Vec<Tool> {
    let visible = visible(tools);
    tools.iter().map(|tool| tool.described(&visible)).collect()
}

fn location(Origin { file, line, .. }: Origin) -> String {
    format!("{file}:{line}")
}
