//! A tool that is made while the program runs, from data and a closure.

use std::fmt;
use std::panic::Location;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use schemars::{Schema, SchemaGenerator};
use serde_json::Value;

use super::example::Example;
use super::settings::Settings;
use crate::call::{CallContext, IntoOutput, Output, ToolError};
use crate::table::Origin;

type Body =
    Arc<dyn Fn(Value, CallContext) -> BoxFuture<'static, Result<Output, ToolError>> + Send + Sync>;
/// Words a question from a call's arguments.
type Wording = Arc<dyn Fn(&Value) -> String + Send + Sync>;

/// A tool for [`Selection::with_tool`](crate::Selection::with_tool) or
/// [`Registry::add_tools`](crate::Registry::add_tools). Those check it by the rules of `#[tool]`.
///
/// ```
/// use serde_json::json;
/// use toolspec::{NewTool, Registry, Selection};
///
/// let schema = json!({
///     "type": "object",
///     "properties": {"city": {"type": "string", "description": "The city's name."}},
///     "required": ["city"],
/// });
/// let forecast = NewTool::new("get_forecast", schema, |arguments, _context| async move {
///     format!("Rain in {}.", arguments["city"].as_str().unwrap_or_default())
/// })
/// .what("Give tomorrow's weather in one city.")
/// .use_when("the user asks whether to take an umbrella.")
/// .not_for("today's weather.")
/// .output("one sentence.")
/// .gotcha("it knows cities, not regions.")
/// .read_only(true);
///
/// # tokio::runtime::Builder::new_current_thread().build()?.block_on(async {
/// let registry = Registry::builder(Selection::empty("weather", "1.0.0")).build()?;
/// registry.add_tools([forecast])?;
/// let output = registry.call("get_forecast", json!({"city": "Graz"})).await?;
/// assert_eq!(output.text(), "Rain in Graz.");
/// # anyhow::Ok(()) })?;
/// # anyhow::Ok(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct NewTool {
    pub(super) name: String,
    pub(super) origin: Origin,
    /// The items of `what`, `use_when`, `not_for`, `output` and `gotcha`.
    pub(super) parts: [Vec<String>; 5],
    pub(super) input_schema: Value,
    pub(super) output_schema: fn(&mut SchemaGenerator) -> Option<Schema>,
    pub(super) settings: Settings,
    pub(super) examples: Vec<Example>,
    pub(super) confirm: Option<Wording>,
    pub(super) body: Body,
}

impl NewTool {
    /// `input_schema` is the JSON Schema of an object whose properties each have a `description`.
    /// `body` gets the arguments after repair and validation, and returns what a `#[tool]` may.
    #[track_caller]
    pub fn new<F>(
        name: impl Into<String>,
        input_schema: Value,
        body: impl Fn(Value, CallContext) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output: IntoOutput> + Send + 'static,
    {
        let place = Location::caller();
        Self {
            name: name.into(),
            origin: Origin {
                module: "",
                file: place.file(),
                line: place.line(),
            },
            parts: Default::default(),
            input_schema,
            output_schema: F::Output::schema,
            settings: Settings::default(),
            examples: Vec::new(),
            confirm: None,
            body: Arc::new(move |arguments, context| {
                let running = body(arguments, context);
                Box::pin(async { running.await.into_output() })
            }),
        }
    }

    /// The capability, in one sentence.
    pub fn what(mut self, what: impl Into<String>) -> Self {
        let [items, ..] = &mut self.parts;
        *items = vec![what.into()];
        self
    }

    /// Adds something that should trigger a call, in the words that users say.
    pub fn use_when(mut self, trigger: impl Into<String>) -> Self {
        let [_, items, ..] = &mut self.parts;
        items.push(trigger.into());
        self
    }

    /// Adds a case that belongs elsewhere. ``[`other_tool`]`` links to a tool by its name.
    pub fn not_for(mut self, case: impl Into<String>) -> Self {
        let [_, _, items, _, _] = &mut self.parts;
        items.push(case.into());
        self
    }

    /// What is produced, where it goes, and the side effects.
    pub fn output(mut self, output: impl Into<String>) -> Self {
        let [.., items, _] = &mut self.parts;
        *items = vec![output.into()];
        self
    }

    /// Adds a mistake that a model is likely to make.
    pub fn gotcha(mut self, mistake: impl Into<String>) -> Self {
        let [.., items] = &mut self.parts;
        items.push(mistake.into());
        self
    }

    /// A name for people.
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.settings.title = Some(title.into());
        self
    }

    /// The group that it belongs to.
    pub fn group(mut self, group: impl Into<String>) -> Self {
        self.settings.group = Some(group.into());
        self
    }

    /// Adds scopes that a caller needs, all of them.
    pub fn scopes<S: Into<String>>(mut self, scopes: impl IntoIterator<Item = S>) -> Self {
        self.settings
            .scopes
            .extend(scopes.into_iter().map(Into::into));
        self
    }

    /// When a call is stopped.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.settings.timeout = Some(timeout);
        self
    }

    /// Where a result is cut.
    pub fn max_output_bytes(mut self, max_output_bytes: usize) -> Self {
        self.settings.max_output_bytes = Some(max_output_bytes);
        self
    }

    /// Whether it changes nothing.
    pub fn read_only(mut self, hint: bool) -> Self {
        self.settings.hints.read_only = Some(hint);
        self
    }

    /// Whether it may delete or overwrite.
    pub fn destructive(mut self, hint: bool) -> Self {
        self.settings.hints.destructive = Some(hint);
        self
    }

    /// Whether calling it again changes nothing more.
    pub fn idempotent(mut self, hint: bool) -> Self {
        self.settings.hints.idempotent = Some(hint);
        self
    }

    /// Whether it reaches outside the team's own systems.
    pub fn open_world(mut self, hint: bool) -> Self {
        self.settings.hints.open_world = Some(hint);
        self
    }

    /// Asks the user to confirm first. `question` gets the arguments, as the body will.
    pub fn confirm(mut self, question: impl Fn(&Value) -> String + Send + Sync + 'static) -> Self {
        self.confirm = Some(Arc::new(question));
        self
    }

    /// Adds a request as a user would word it, and the arguments that it should give.
    pub fn example(mut self, request: impl Into<String>, arguments: Value) -> Self {
        self.examples.push(Example {
            request: request.into(),
            arguments,
        });
        self
    }

    /// Switches off the lint of this name, as `allow(..)` does.
    pub fn allow(mut self, lint: impl Into<String>) -> Self {
        self.settings.allowed_lints.push(lint.into());
        self
    }
}

impl fmt::Debug for NewTool {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("NewTool")
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}
