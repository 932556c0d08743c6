//! Which tools to expose, and under what names.

use std::fmt;
use std::sync::Arc;

use super::filters::{Filter, names};
use super::paths::crate_of;
use super::{NewTool, Tool};

/// The tools that [`tools!`](crate::tools) selected, not yet checked. Each filter narrows what the
/// earlier ones left. Tools named in `TOOLSPEC_EXCLUDED_TOOLS` are always left out.
///
/// A name or group that matches nothing fails the [`Catalog`](crate::Catalog), since a typo would
/// leave a tool exposed.
#[derive(Clone)]
#[must_use]
pub struct Selection {
    /// The module that called `tools!`.
    pub(super) site: &'static str,
    pub(super) paths: &'static [&'static str],
    pub(super) new_tools: Vec<NewTool>,
    pub(super) filters: Vec<Filter>,
    pub(super) prefix: String,
    pub(super) compact: bool,
    pub(super) instructions: String,
    pub(super) server: (String, String),
    pub(super) reads_environment: bool,
}

impl Selection {
    #[doc(hidden)]
    pub fn __new(
        site: &'static str,
        paths: &'static [&'static str],
        package: Option<&str>,
        version: Option<&str>,
    ) -> Self {
        let server = (
            package.unwrap_or(crate_of(site)).into(),
            version.unwrap_or("0.0.0").into(),
        );
        Self {
            site,
            paths,
            new_tools: Vec::new(),
            filters: Vec::new(),
            prefix: String::new(),
            compact: false,
            instructions: String::new(),
            server,
            reads_environment: true,
        }
    }

    /// No tools yet, for a server whose tools are all [made at run time](NewTool). `name` and
    /// `version` are what the server calls itself.
    pub fn empty(name: &str, version: &str) -> Self {
        Self::__new("", &[], Some(name), Some(version))
    }

    /// Adds a tool that was made at run time. It is then listed, checked and locked like the others.
    pub fn with_tool(mut self, tool: NewTool) -> Self {
        self.new_tools.push(tool);
        self
    }

    /// Keeps the tools of these groups.
    pub fn groups<S: AsRef<str>>(self, groups: impl IntoIterator<Item = S>) -> Self {
        self.with(Filter::Groups(names(groups)))
    }

    /// Keeps these tools. A name may be written with or without the prefix.
    pub fn only<S: AsRef<str>>(self, tools: impl IntoIterator<Item = S>) -> Self {
        self.with(Filter::Only(names(tools)))
    }

    /// Leaves these tools out. A name may be written with or without the prefix.
    pub fn exclude<S: AsRef<str>>(self, tools: impl IntoIterator<Item = S>) -> Self {
        self.with(Filter::Exclude(names(tools)))
    }

    /// Keeps the tools that pass `test`.
    pub fn filter(self, test: impl Fn(&Tool) -> bool + Send + Sync + 'static) -> Self {
        self.with(Filter::Test(Arc::new(test)))
    }

    /// Puts `prefix`, such as `desk_`, before every name, in links too.
    pub fn prefix(self, prefix: impl Into<String>) -> Self {
        Self {
            prefix: prefix.into(),
            ..self
        }
    }

    /// Describes each tool by its `compact` text, or else by `what`, for models with little context.
    pub fn compact(self, compact: bool) -> Self {
        Self { compact, ..self }
    }

    /// Your own words for the model, such as "Paths are relative to the root." They open the
    /// prompt and MCP's `instructions`, and are never cut: the list of tools makes room for them.
    pub fn instructions(self, instructions: impl Into<String>) -> Self {
        let instructions = instructions.into().trim().replace("\r\n", "\n");
        Self {
            instructions,
            ..self
        }
    }

    /// What the server calls itself. The default is the package that called `tools!`.
    pub fn server_info(self, name: impl Into<String>, version: impl Into<String>) -> Self {
        Self {
            server: (name.into(), version.into()),
            ..self
        }
    }

    pub(crate) fn ignoring_environment(self) -> Self {
        Self {
            reads_environment: false,
            ..self
        }
    }

    /// The version that the server gives.
    pub fn version(&self) -> &str {
        &self.server.1
    }

    pub(super) fn keeps(&self, tool: &Tool) -> bool {
        self.filters.iter().all(|filter| filter.keeps(tool))
    }

    fn with(mut self, filter: Filter) -> Self {
        self.filters.push(filter);
        self
    }
}

impl fmt::Debug for Selection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Selection")
            .field("paths", &self.paths)
            .field("prefix", &self.prefix)
            .finish_non_exhaustive()
    }
}
