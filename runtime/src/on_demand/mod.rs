//! Three small tools in place of a large catalog: search, describe and call.

mod embeddings;
#[cfg(feature = "embeddings")]
mod endpoint;
mod envelope;
mod keywords;
mod search;
mod synonyms;

use serde_json::json;
use tower::util::MapRequestLayer;

pub use self::embeddings::Embeddings;
pub(crate) use self::envelope::gather_arguments;
use self::search::Search;
use crate::call::{Call, CallContext, ErrorKind, Output, State, ToolError};
use crate::catalog::{Catalog, Tool};
use crate::registry::{Front, Registry, ToolCall};
use crate::text::{JsonObject, cut, nearest, one_line};
use toolspec_macros::tool;

/// The one of the three tools that reaches the others.
pub(crate) const CALL_TOOL: &str = "call_tool";
const INTRODUCTION: &str = "Most tools are not listed. Find one with `search_tools`, read it with `describe_tool`, then run it with \
                            `call_tool`. Search before you tell the user that something cannot be done.";
const NO_MATCH: &str =
    "No tool matches. Try other words, in the language of the tools' descriptions.";
const SUMMARY_CHARACTERS: usize = 240;

/// What stands behind the three tools.
struct Hidden {
    registry: Registry,
    search: Search,
}

impl Registry {
    /// A registry of three tools, `search_tools`, `describe_tool` and `call_tool`, through which a
    /// model reaches this one's. Its prompt is the index of the groups. Scopes, exclusions, layers,
    /// timeouts and refusals hold as before.
    ///
    /// ```standalone_crate
    /// # use toolspec::{Registry, tool, tools};
    /// # #[tool(what = "Answer pong.", use_when = "the link seems dead.", not_for = "real work.",
    /// #        output = "one word.", gotcha = "it proves nothing about the database.")]
    /// # async fn ping() -> &'static str { "pong" }
    /// # #[tokio::main] async fn main() -> anyhow::Result<()> {
    /// let registry = Registry::builder(tools!()).build()?.on_demand();
    /// let found = registry.call("search_tools", serde_json::json!({"query": "is the link dead?"})).await?;
    /// assert!(found.text().contains("ping"));
    /// # Ok(()) }
    /// ```
    #[must_use]
    pub fn on_demand(self) -> Self {
        self.behind_three_tools(Search::new(None))
    }

    /// As [`Self::on_demand`], with a search that goes by meaning as well as by keywords.
    #[must_use]
    pub fn on_demand_with(self, embeddings: Embeddings) -> Self {
        self.behind_three_tools(Search::new(Some(embeddings)))
    }

    fn behind_three_tools(self, search: Search) -> Self {
        let (name, version) = self.catalog().server();
        let selection =
            crate::catalog::Selection::__new(module_path!(), &["self"], Some(name), Some(version))
                .ignoring_environment();
        let hidden = Hidden {
            registry: self.clone(),
            search,
        };
        let front = Front {
            behind: self,
            introduction: INTRODUCTION,
        };
        let builder = Self::builder(selection).in_front_of(front).state(hidden);
        let builder = builder.layer(MapRequestLayer::new(|mut call: ToolCall| {
            if call.tool().name() == CALL_TOOL {
                gather_arguments(call.arguments_mut());
            }
            call
        }));
        builder.build().expect("the three tools are valid")
    }
}

#[tool(
    crate = crate,
    what = "Search all tools by what they do.",
    use_when = "the user asks for anything that no tool you know of does.",
    not_for = "a tool's arguments: use [`describe_tool`].",
    output = "the best matches, a line each.",
    gotcha = "it can miss: if nothing fits, try other words.",
    read_only
)]
async fn search_tools(
    /// The action and its object, in a few words.
    #[arg(min_len = 1, max_len = 1000, example = "close an issue")]
    query: String,
    /// Search only this group.
    group: Option<String>,
    /// Most tools to return.
    #[arg(min = 1, max = 50, default = 8)]
    limit: usize,
    hidden: State<Hidden>,
    context: CallContext,
) -> Result<String, ToolError> {
    let visible = hidden.registry.visible_to(context.caller());
    let group = group
        .map(|group| find_group(&visible, &group))
        .transpose()?;
    let mut found = hidden.matches(&query, &visible).await;
    if group.is_some() {
        // Within a group, the tools that do not match are worth listing too.
        found.extend(visible.tools());
        found.retain(|tool| tool.group() == group);
    }
    let mut listed: Vec<&Tool> = Vec::new();
    for tool in found {
        if listed.len() < limit && listed.iter().all(|earlier| earlier.name() != tool.name()) {
            listed.push(tool);
        }
    }
    if listed.is_empty() {
        return Ok(NO_MATCH.into());
    }
    let lines: Vec<_> = listed.into_iter().map(summary).collect();
    Ok(lines.join("\n"))
}

fn summary(tool: &Tool) -> String {
    let description = one_line(tool.compact_description());
    format!("{}: {}", tool.name(), cut(&description, SUMMARY_CHARACTERS))
}

#[tool(
    crate = crate,
    what = "Read one tool's description and argument schema.",
    use_when = "you are about to call a tool for the first time.",
    not_for = "finding a tool: use [`search_tools`].",
    output = "the description, then the schema as JSON.",
    gotcha = "guessing arguments instead wastes a call.",
    read_only
)]
async fn describe_tool(
    /// The tool's exact name.
    name: String,
    hidden: State<Hidden>,
    context: CallContext,
) -> Result<String, ToolError> {
    let visible = hidden.registry.visible_to(context.caller());
    let tool = visible
        .find(context.caller(), &name)
        .map_err(search_instead)?;
    let traits = tool
        .traits()
        .map(|traits| format!(" ({traits})"))
        .unwrap_or_default();
    Ok(format!(
        "{name}{traits}\n{}\nArguments: {}",
        tool.description(),
        json!(**tool.input_schema())
    ))
}

// No hints: clients approve calls by them, and this one reaches tools of every kind.
#[tool(
    crate = crate,
    what = "Run a tool that the search found.",
    use_when = "you have read the tool with [`describe_tool`].",
    not_for = "these three tools: call them directly.",
    output = "that tool's result, with its side effects.",
    gotcha = "a refusal's examples belong inside `arguments`.",
    history
)]
async fn call_tool(
    /// The tool's exact name.
    name: String,
    /// The tool's own arguments.
    arguments: Option<JsonObject>,
    hidden: State<Hidden>,
    context: CallContext,
) -> Result<Output, ToolError> {
    let call = Call::new(name, arguments.unwrap_or_default().into()).with_context(context);
    hidden.registry.enter(call).await.map_err(search_instead)
}

impl Hidden {
    /// The visible tools that match, best first, after the one that `query` names, if any.
    async fn matches<'a>(&self, query: &str, visible: &'a Catalog) -> Vec<&'a Tool> {
        let all = self.registry.current_catalog();
        let mut matches = Vec::from_iter(visible.get(query.trim()));
        for index in self.search.rank(&all, query).await {
            matches.extend(visible.get(all.tools()[index].name()));
        }
        matches
    }
}

/// Adds to the error for an unknown tool where to find the right name.
fn search_instead(error: ToolError) -> ToolError {
    match error.kind() {
        ErrorKind::UnknownTool => ToolError::new(format!("{error} search_tools finds the names.")),
        _ => error,
    }
}

fn find_group<'a>(visible: &'a Catalog, wanted: &str) -> Result<&'a str, ToolError> {
    let groups: Vec<_> = visible
        .sections()
        .iter()
        .filter_map(|section| section.group)
        .collect();
    match nearest(wanted, groups.iter().copied()) {
        Some(group) if group.eq_ignore_ascii_case(wanted) => Ok(group),
        Some(near) => Err(ToolError::invalid(
            "group",
            wanted,
            format!("one of: {}", groups.join(", ")),
            near,
        )),
        None => Err(ToolError::new(
            "Unknown argument group. Expected none, since no tool has a group. Example: omit group",
        )),
    }
}
