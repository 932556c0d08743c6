//! One tool's definition, as a given reader sees it.

use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde::Serialize;

use super::links::{Linked, Targets, Visible};
use crate::arguments::Signature;
use crate::schema::{Generator, Schema};
use crate::table::{Lint, Setting, Table};
use crate::text::JsonObject;

const LABELS: [&str; 5] = ["", "Use when: ", "NOT for: ", "Output: ", "GOTCHA: "];

/// A tool's name, description and schemas. Cloning is cheap.
#[derive(Clone)]
pub struct Tool {
    definition: Arc<Definition>,
    text: Arc<Text>,
}

/// What is the same for every reader.
struct Definition {
    table: &'static Table,
    name: String,
    parts: [Vec<Linked>; 5],
    compact: Option<Linked>,
    signature: Signature,
    output: Option<Schema>,
    input_schema: OnceLock<Arc<JsonObject>>,
    output_schema: OnceLock<Option<Arc<JsonObject>>>,
}

/// What depends on the tools that the reader can see.
#[derive(Default)]
struct Text {
    parts: Parts,
    compact: String,
    full: String,
    is_compact: bool,
}

/// The five parts of a description, with links as wire names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Parts {
    /// The capability.
    pub what: String,
    /// What should trigger a call.
    pub use_when: Vec<String>,
    /// What belongs elsewhere.
    pub not_for: Vec<String>,
    /// What is produced, and the side effects.
    pub output: String,
    /// The likely mistakes.
    pub gotcha: Vec<String>,
}

/// What a tool declares about its effects. `None` is undeclared: nothing is assumed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Hints {
    /// It changes nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_only: Option<bool>,
    /// It may delete or overwrite.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub destructive: Option<bool>,
    /// Calling it again changes nothing more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idempotent: Option<bool>,
    /// It reaches outside the team's own systems.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub open_world: Option<bool>,
}

macro_rules! settings {
    ($tool:expr, $variant:ident) => {
        $tool.table().settings.iter().filter_map(|setting| {
            if let Setting::$variant(value) = setting {
                Some(*value)
            } else {
                None
            }
        })
    };
}

impl Tool {
    /// Its text is empty until [`Self::described`].
    pub(super) fn new(
        table: &'static Table,
        prefix: &str,
        generator: &mut Generator,
        targets: &Targets,
        faults: &mut Vec<String>,
    ) -> Self {
        let mut link = |text| targets.parse(text, table.settings, faults);
        let parts = table
            .parts
            .map(|items| items.iter().map(|item| link(*item)).collect());
        let compact = table.settings.iter().find_map(|setting| {
            if let Setting::Compact(text) = setting {
                Some(link(text))
            } else {
                None
            }
        });
        let definition = Definition {
            table,
            name: format!("{prefix}{}", table.name),
            parts,
            compact,
            signature: Signature::new(table.parameters, generator, faults),
            output: generator.output(table.handler),
            input_schema: OnceLock::new(),
            output_schema: OnceLock::new(),
        };
        Self {
            definition: Arc::new(definition),
            text: Arc::default(),
        }
    }

    pub(super) fn described(&self, visible: &Visible, is_compact: bool) -> Self {
        let items = self.definition.parts.each_ref().map(|items| {
            items
                .iter()
                .map(|item| item.render(visible))
                .collect::<Vec<_>>()
        });
        let mut full = String::new();
        for (label, item) in LABELS
            .iter()
            .zip(&items)
            .flat_map(|(label, items)| items.iter().map(move |item| (label, item)))
        {
            full.extend([
                if full.is_empty() { "" } else { "\n" },
                label,
                item.trim_end_matches(['\r', '\n']),
            ]);
        }
        let [what, use_when, not_for, output, gotcha] = items;
        let parts = Parts {
            what: what.concat(),
            use_when,
            not_for,
            output: output.concat(),
            gotcha,
        };
        let compact = self
            .definition
            .compact
            .as_ref()
            .map_or_else(|| parts.what.trim_end().into(), |text| text.render(visible));
        Self {
            definition: Arc::clone(&self.definition),
            text: Arc::new(Text {
                parts,
                compact,
                full,
                is_compact,
            }),
        }
    }

    /// The name on the wire, with the selection's prefix.
    pub fn name(&self) -> &str {
        &self.definition.name
    }

    /// The name for people.
    pub fn title(&self) -> Option<&'static str> {
        settings!(self, Title).next()
    }

    /// The group that it belongs to.
    pub fn group(&self) -> Option<&'static str> {
        settings!(self, Group).next()
    }

    /// What the model reads: all five parts, or the short text in compact mode.
    pub fn description(&self) -> &str {
        if self.text.is_compact {
            &self.text.compact
        } else {
            &self.text.full
        }
    }

    /// The five parts, one by one.
    pub fn parts(&self) -> &Parts {
        &self.text.parts
    }

    /// The JSON Schema of the arguments, as clients see it.
    pub fn input_schema(&self) -> &Arc<JsonObject> {
        self.definition
            .input_schema
            .get_or_init(|| Arc::new(self.signature().schema.published_input()))
    }

    /// The JSON Schema of a [`Json`](crate::Json) result.
    pub fn output_schema(&self) -> Option<&Arc<JsonObject>> {
        self.definition
            .output_schema
            .get_or_init(|| {
                Some(Arc::new(
                    self.definition.output.as_ref()?.published_output(),
                ))
            })
            .as_ref()
    }

    /// The scopes that a caller needs, all of them.
    pub fn scopes(&self) -> impl Iterator<Item = &'static str> + use<> {
        settings!(self, Scope)
    }

    /// What it declares about its effects.
    pub fn hints(&self) -> Hints {
        Hints {
            read_only: settings!(self, ReadOnly).next(),
            destructive: settings!(self, Destructive).next(),
            idempotent: settings!(self, Idempotent).next(),
            open_world: settings!(self, OpenWorld).next(),
        }
    }

    /// Its own `timeout_secs`.
    pub fn timeout(&self) -> Option<Duration> {
        settings!(self, Timeout).next().map(Duration::from_secs)
    }

    /// Whether it asks for the recent conversation.
    pub fn wants_history(&self) -> bool {
        settings!(self, History).any(|wanted| wanted)
    }

    /// Where it is declared, as `file:line`.
    pub fn location(&self) -> String {
        super::location(self.table().origin)
    }

    pub(crate) fn full_description(&self) -> &str {
        &self.text.full
    }

    pub(crate) fn compact_description(&self) -> &str {
        &self.text.compact
    }

    pub(crate) fn is_visible_to(&self, caller: &crate::call::Caller) -> bool {
        self.scopes().all(|scope| caller.has_scope(scope))
    }

    pub(crate) fn is_read_only(&self) -> bool {
        settings!(self, ReadOnly).any(|read_only| read_only)
    }

    /// Writes the schemas now, and not when they are first asked for.
    #[cfg(feature = "mcp")]
    pub(crate) fn prepare_schemas(&self) {
        self.input_schema();
        self.output_schema();
    }

    #[cfg(feature = "mcp")]
    pub(crate) fn takes_context(&self) -> bool {
        self.table()
            .parameters
            .iter()
            .any(|parameter| matches!(parameter.source, crate::table::Source::Context))
    }

    pub(crate) fn allows(&self, lint: Lint) -> bool {
        settings!(self, Allow).any(|allowed| allowed == lint)
    }

    /// The functions of the tools that its description names.
    pub(crate) fn links(&self) -> impl Iterator<Item = std::any::TypeId> {
        self.definition
            .parts
            .iter()
            .flatten()
            .flat_map(Linked::targets)
    }

    /// Whether its description has a link to `other`.
    pub(crate) fn links_to(&self, other: &Self) -> bool {
        self.links()
            .any(|target| target == other.table().function_id)
    }

    /// The name without the selection's prefix.
    pub(crate) fn bare_name(&self) -> &str {
        self.table().name
    }

    /// What a link to it is written as.
    pub(crate) fn function_name(&self) -> &str {
        self.table().function_name
    }

    pub(crate) fn table(&self) -> &'static Table {
        self.definition.table
    }

    pub(crate) fn signature(&self) -> &Signature {
        &self.definition.signature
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
