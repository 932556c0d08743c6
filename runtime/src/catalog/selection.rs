//! Which tools to expose, and under what names.

use std::sync::Arc;

use super::Tool;
use crate::table::Table;
use crate::text::nearest;

/// Names, separated by commas, of tools that an operator has switched off.
const EXCLUSION_VARIABLE: &str = "TOOLSPEC_EXCLUDED_TOOLS";

/// The tools that [`tools!`](crate::tools) selected, not yet checked. Each filter narrows what the
/// earlier ones left. Tools named in `TOOLSPEC_EXCLUDED_TOOLS` are always left out.
///
/// A name or group that matches nothing fails the [`Catalog`](crate::Catalog), since a typo would
/// leave a tool exposed.
#[derive(Clone)]
#[must_use]
pub struct Selection {
    /// The module that called `tools!`.
    site: &'static str,
    paths: &'static [&'static str],
    filters: Vec<Filter>,
    pub(super) prefix: String,
    pub(super) compact: bool,
    pub(super) server: (String, String),
    reads_environment: bool,
}

#[derive(Clone)]
enum Filter {
    Groups(Vec<String>),
    Only(Vec<String>),
    Exclude(Vec<String>),
    Test(Arc<dyn Fn(&Tool) -> bool + Send + Sync>),
}

fn names<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Vec<String> {
    names
        .into_iter()
        .map(|name| name.as_ref().trim().to_owned())
        .filter(|name| !name.is_empty())
        .collect()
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
            filters: Vec::new(),
            prefix: String::new(),
            compact: false,
            server,
            reads_environment: true,
        }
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

    #[cfg(feature = "cli")]
    pub(crate) fn version(&self) -> &str {
        &self.server.1
    }

    fn with(mut self, filter: Filter) -> Self {
        self.filters.push(filter);
        self
    }

    pub(super) fn own_crate(&self) -> &'static str {
        crate_of(self.site)
    }

    /// The tables under the selected paths, among `all` that are linked.
    pub(super) fn tables(
        &self,
        all: &[&'static Table],
        faults: &mut Vec<String>,
    ) -> Vec<&'static Table> {
        let mut selected = vec![false; all.len()];
        for path in self.paths {
            let readings = self.absolute(path);
            let Some(module) = readings
                .iter()
                .find(|module| all.iter().any(|table| is_under(table, module)))
            else {
                faults.push(format!(
                    "no tools in `{}`; {}",
                    readings[readings.len() - 1],
                    where_tools_are(all)
                ));
                continue;
            };
            selected
                .iter_mut()
                .zip(all)
                .for_each(|(selected, table)| *selected |= is_under(table, module));
        }
        all.iter()
            .zip(selected)
            .filter_map(|(table, selected)| selected.then_some(*table))
            .collect()
    }

    /// What a path may mean, in the order in which Rust looks: a local module before a crate.
    fn absolute(&self, path: &str) -> Vec<String> {
        let path = path.trim_end_matches("::");
        let mut module: Vec<_> = self.site.split("::").collect();
        let mut is_anchored = false;
        for segment in path.split("::") {
            is_anchored |= matches!(segment, "crate" | "self" | "super");
            match segment {
                "crate" => module.truncate(1),
                "super" => drop(module.pop()),
                "self" => {}
                name => module.push(name),
            }
        }
        [module.join("::")]
            .into_iter()
            .chain((!is_anchored).then(|| path.into()))
            .collect()
    }

    /// Drops from `tools` what a filter refuses.
    pub(super) fn narrow(
        &self,
        tools: &mut Vec<Tool>,
        all: &[&'static Table],
        faults: &mut Vec<String>,
    ) {
        let is_named = |name: &str, table: &Table| {
            name == table.name || name.strip_prefix(&self.prefix) == Some(table.name)
        };
        let mut check =
            |what: &str, wanted: &[String], is_known: &dyn Fn(&str) -> bool, known: &[&str]| {
                for name in wanted.iter().filter(|name| !is_known(name)) {
                    let hint = nearest(name, known.iter().copied())
                        .map(|near| format!("; did you mean `{near}`?"))
                        .unwrap_or_default();
                    faults.push(format!(
                        "no {what} is named `{}`{hint}",
                        crate::text::printable(name)
                    ));
                }
            };
        let known: Vec<_> = tools.iter().map(Tool::name).collect();
        let groups: Vec<_> = tools.iter().filter_map(Tool::group).collect();
        for filter in &self.filters {
            match filter {
                Filter::Groups(wanted) => {
                    check("group", wanted, &|name| groups.contains(&name), &groups)
                }
                Filter::Only(wanted) | Filter::Exclude(wanted) => check(
                    "tool",
                    wanted,
                    &|name| tools.iter().any(|tool| is_named(name, tool.table())),
                    &known,
                ),
                Filter::Test(_) => {}
            }
        }
        // The variable is the whole process's, which may serve several selections.
        let variable = std::env::var_os(EXCLUSION_VARIABLE)
            .filter(|_| self.reads_environment)
            .unwrap_or_default();
        let switched_off = names(variable.to_string_lossy().split(','));
        check(
            &format!("tool to exclude ({EXCLUSION_VARIABLE})"),
            &switched_off,
            &|name| all.iter().any(|table| is_named(name, table)),
            &known,
        );

        let switched_off = Filter::Exclude(switched_off);
        tools.retain(|tool| {
            self.filters
                .iter()
                .chain([&switched_off])
                .all(|filter| match filter {
                    Filter::Groups(groups) => {
                        groups.iter().any(|group| tool.group() == Some(group))
                    }
                    Filter::Only(names) => names.iter().any(|name| is_named(name, tool.table())),
                    Filter::Exclude(names) => {
                        !names.iter().any(|name| is_named(name, tool.table()))
                    }
                    Filter::Test(test) => test(tool),
                })
        });
    }
}

pub(super) fn crate_of(module: &str) -> &str {
    module.split("::").next().unwrap_or(module)
}

/// Whether `path` is the tool's module, one around it, or the function itself.
fn is_under(table: &Table, path: &str) -> bool {
    let module = table.origin.module;
    module
        .strip_prefix(path)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
        || path.rsplit_once("::") == Some((module, table.function_name))
}

fn where_tools_are(all: &[&'static Table]) -> String {
    let mut crates: Vec<_> = all
        .iter()
        .map(|table| crate_of(table.origin.module))
        .filter(|name| *name != env!("CARGO_CRATE_NAME"))
        .collect();
    crates.sort_unstable();
    crates.dedup();
    if crates.is_empty() {
        return "put `#[tool(..)]` on an async function, or name the crate that has some: `tools!(that_crate)`".into();
    }
    format!(
        "these crates have some, under these names: `tools!({})`",
        crates.join(", ")
    )
}
