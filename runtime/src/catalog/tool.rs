//! One tool, as a given reader sees it.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::definition::{Asked, Definition, Function, Published};
use super::description::{Description, Parts};
use super::example::Example;
use super::form::Form;
use super::links::{ToolId, Visible};
use super::mentions;
use super::settings::Hints;
use crate::arguments::Signature;
use crate::call::Caller;
use crate::schema::Schema;
use crate::table::Lint;
use crate::text::{JsonObject, printable};

/// A tool's name, description and schemas. Cloning is cheap.
#[derive(Clone)]
pub struct Tool {
    pub(super) definition: Arc<Definition>,
    /// None until the catalog knows which tools the reader can see.
    description: Option<Arc<Description>>,
    pub(super) is_compact: bool,
    /// The definition's, less any that a trial keeps from the model.
    pub(super) examples: Arc<[Example]>,
    /// None for a reader who can see every tool, and so gets the definition's own schemas.
    restricted: Option<Arc<Restricted>>,
}

/// A tool's schemas for a reader who must not learn of the `hidden` tools.
struct Restricted {
    hidden: Arc<[String]>,
    published: Published,
}

impl Tool {
    /// It has no text until [`Self::described`].
    pub(super) fn new(definition: Definition, is_compact: bool) -> Self {
        Self {
            examples: Arc::clone(&definition.examples),
            definition: Arc::new(definition),
            description: None,
            is_compact,
            restricted: None,
        }
    }

    /// This tool for a reader who can see the `visible` ones.
    pub(super) fn described(&self, visible: &Visible) -> Self {
        let template = &self.definition.template;
        let mut tool = self.clone();
        if self.description.is_none() || !template.is_constant() {
            tool.description = Some(Arc::new(template.render(visible, self.note().as_deref())));
        }
        tool
    }

    /// The names by which a text may mention it.
    pub(super) fn names(&self) -> [&str; 3] {
        [self.name(), self.bare_name(), self.function_name()]
    }

    /// Keeps just these names out of its schemas.
    pub(super) fn hide(&mut self, hidden: &Arc<[String]>) {
        self.restricted = (!hidden.is_empty()).then(|| {
            Arc::new(Restricted {
                hidden: Arc::clone(hidden),
                published: Published::default(),
            })
        });
    }

    /// Tells the model that the tool asks, so that the user is not asked twice.
    fn note(&self) -> Option<String> {
        let fields = self.asks().collect::<Vec<_>>().join(", ");
        let asked = match (fields.is_empty(), self.confirms()) {
            (true, false) => return None,
            (true, true) => "to confirm".into(),
            (false, false) => format!("for {fields}"),
            (false, true) => format!("for {fields}, and to confirm"),
        };
        Some(format!(
            "The tool itself asks the user {asked}; do not ask them first."
        ))
    }

    fn text(&self) -> &Description {
        let description = self.description.as_deref();
        description.expect("a catalog describes a tool before it hands it out")
    }

    /// The name on the wire, with the selection's prefix.
    pub fn name(&self) -> &str {
        &self.definition.name
    }

    /// The name for people.
    pub fn title(&self) -> Option<&str> {
        self.definition.settings.title.as_deref()
    }

    /// The group that it belongs to.
    pub fn group(&self) -> Option<&str> {
        self.definition.settings.group.as_deref()
    }

    /// What the model reads: all five parts, or the short text in compact mode.
    pub fn description(&self) -> &str {
        if self.is_compact {
            &self.text().short
        } else {
            self.full_description()
        }
    }

    /// The five parts, one by one.
    pub fn parts(&self) -> &Parts {
        &self.text().parts
    }

    /// Its `examples`.
    pub fn examples(&self) -> &[Example] {
        &self.examples
    }

    /// The JSON Schema of the arguments, as clients see it.
    pub fn input_schema(&self) -> &Arc<JsonObject> {
        let schema = self.definition.input_schema();
        match self.restricted.as_deref() {
            Some(Restricted { hidden, published }) => published
                .input
                .get_or_init(|| mentions::without(schema, hidden)),
            None => schema,
        }
    }

    /// The JSON Schema of a [`Json`](crate::Json) result.
    pub fn output_schema(&self) -> Option<&Arc<JsonObject>> {
        let schema = self.definition.output_schema()?;
        Some(match self.restricted.as_deref() {
            Some(Restricted { hidden, published }) => published
                .output
                .get_or_init(|| mentions::without(schema, hidden)),
            None => schema,
        })
    }

    /// The scopes that a caller needs, all of them.
    pub fn scopes(&self) -> impl Iterator<Item = &str> + Clone {
        self.definition.settings.scopes.iter().map(String::as_str)
    }

    /// What it declares about its effects.
    pub fn hints(&self) -> Hints {
        self.definition.settings.hints
    }

    /// Its own `timeout_secs`.
    pub fn timeout(&self) -> Option<Duration> {
        self.definition.settings.timeout
    }

    /// Whether it asks for the recent conversation.
    pub fn wants_history(&self) -> bool {
        self.definition.settings.wants_history
    }

    /// The names of the arguments that it asks the user for.
    pub fn asks(&self) -> impl Iterator<Item = &str> {
        let with_a_form = self
            .function()
            .questions
            .iter()
            .filter(|asked| asked.form.is_some());
        with_a_form.map(|asked| asked.name)
    }

    /// Those of [`Self::asks`] that the user can decline, and the tool still runs.
    pub(crate) fn optional_asks(&self) -> impl Iterator<Item = &str> {
        let is_optional = |asked: &&Asked| asked.form.as_ref().and_then(Form::declined).is_some();
        let questions = self.function().questions.iter();
        questions.filter(is_optional).map(|asked| asked.name)
    }

    /// Whether it asks the user to confirm before it runs.
    pub fn confirms(&self) -> bool {
        self.function()
            .questions
            .iter()
            .any(|asked| asked.form.is_none())
    }

    /// Whether a call is an MCP task, for clients that know those.
    pub fn is_task(&self) -> bool {
        self.definition.settings.is_task
    }

    /// Its own `max_output_bytes`.
    pub fn max_output_bytes(&self) -> Option<usize> {
        self.definition.settings.max_output_bytes
    }

    /// The `_meta` of its MCP definition.
    pub fn meta(&self) -> Option<&JsonObject> {
        self.definition.settings.meta.as_ref()
    }

    /// The URL of its icon.
    pub fn icon(&self) -> Option<&str> {
        self.definition.settings.icon.as_deref()
    }

    /// Where it is declared, as `file:line`.
    pub fn location(&self) -> String {
        super::location(self.definition.origin)
    }

    /// A line of a [`BuildError`](crate::BuildError) about this tool.
    pub(super) fn fault(&self, fault: &str) -> String {
        format!(
            "{}: tool `{}`: {fault}",
            self.location(),
            printable(self.name())
        )
    }

    pub(crate) fn full_description(&self) -> &str {
        &self.text().full
    }

    pub(crate) fn compact_description(&self) -> &str {
        &self.text().compact
    }

    /// Whether `caller` may know of the tool. Otherwise it is as one that does not exist.
    pub fn is_visible_to(&self, caller: &Caller) -> bool {
        self.scopes().all(|scope| caller.sees(scope))
    }

    pub(crate) fn has_questions(&self) -> bool {
        !self.function().questions.is_empty()
    }

    pub(crate) fn is_read_only(&self) -> bool {
        self.hints().read_only == Some(true)
    }

    pub(crate) fn allows(&self, lint: Lint) -> bool {
        self.definition.settings.allows(&format!("{lint:?}"))
    }

    /// Whether its description has a link to `other`.
    pub(crate) fn links_to(&self, other: &Self) -> bool {
        let mut links = self.definition.template.links();
        links.any(|target| target == other.id())
    }

    /// Whether `name` is its own, with or without the selection's prefix.
    pub(super) fn is_named(&self, name: &str) -> bool {
        name == self.name() || name == self.bare_name()
    }

    /// The name without the selection's prefix.
    pub(crate) fn bare_name(&self) -> &str {
        &self.definition.bare_name
    }

    /// What a link to it is written as.
    pub(crate) fn function_name(&self) -> &str {
        &self.definition.function_name
    }

    pub(crate) fn signature(&self) -> &Signature {
        &self.definition.signature
    }

    /// The exact schema of a [`Json`](crate::Json) result.
    pub(crate) fn result_schema(&self) -> Option<&Schema> {
        self.definition.output.as_ref()
    }

    pub(crate) fn function(&self) -> &Function {
        &self.definition.function
    }

    pub(super) fn id(&self) -> &ToolId {
        &self.definition.id
    }
}

impl fmt::Debug for Tool {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Tool")
            .field("name", &self.name())
            .field("location", &self.location())
            .finish_non_exhaustive()
    }
}
