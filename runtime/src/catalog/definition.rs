//! The part of a tool that is the same for every reader. It owns all its data, so that a tool does
//! not have to come from a macro.

use std::sync::{Arc, OnceLock};

use futures_util::future::BoxFuture;

use super::description::Template;
use super::example::{self, Example};
use super::form::Form;
use super::links::{Targets, ToolId};
use super::settings::Settings;
use crate::arguments::Signature;
use crate::call::{Output, ToolError};
use crate::schema::{Generator, Schema};
use crate::table::{Arguments, Origin, Parameter, Question, Rule, Setting, Started, Table};
use crate::text::JsonObject;

/// Starts a tool's body with the values of its parameters.
pub(crate) type Body =
    Box<dyn Fn(&mut Arguments) -> BoxFuture<'static, Result<Output, ToolError>> + Send + Sync>;

/// How a tool is called.
pub(crate) struct Function {
    /// Says where each value that [`Self::body`] takes comes from.
    pub(crate) parameters: &'static [Parameter],
    pub(crate) body: Body,
    /// Each `ask` in the order of the parameters, then `confirm`.
    pub(crate) questions: Vec<Asked>,
}

/// Words a question from the values of the parameters.
pub(crate) type Wording =
    Box<dyn Fn(&mut Arguments) -> Started<Result<String, ToolError>> + Send + Sync>;

/// One `ask` or `confirm`.
pub(crate) struct Asked {
    pub(crate) name: &'static str,
    pub(crate) wording: Wording,
    /// None for `confirm`.
    pub(crate) form: Option<Form>,
}

impl Asked {
    pub(super) fn confirmation(wording: Wording) -> Self {
        Self {
            name: CONFIRM,
            wording,
            form: None,
        }
    }
}

/// The name under which a confirmation is asked and answered.
const CONFIRM: &str = "confirm";

pub(super) struct Definition {
    pub(super) id: ToolId,
    /// The name on the wire, with the selection's prefix.
    pub(super) name: String,
    pub(super) bare_name: String,
    /// What a link to the tool is written as.
    pub(super) function_name: String,
    pub(super) origin: Origin,
    pub(super) template: Template,
    pub(super) settings: Settings,
    pub(super) signature: Signature,
    pub(super) examples: Arc<[Example]>,
    pub(super) output: Option<Schema>,
    pub(super) function: Function,
    pub(super) published: Published,
}

/// A tool's schemas as clients see them. Each is written when it is first asked for, which keeps
/// the start quick.
#[derive(Default)]
pub(super) struct Published {
    pub(super) input: OnceLock<Arc<JsonObject>>,
    pub(super) output: OnceLock<Arc<JsonObject>>,
}

/// What the definitions of one catalog are made with.
pub(super) struct Workshop<'a> {
    pub(super) prefix: &'a str,
    pub(super) targets: &'a Targets,
    pub(super) generator: Generator,
}

impl Definition {
    /// Defines a `#[tool]`, and adds to `faults` what the compiler could not know.
    pub(super) fn from_table(
        table: &'static Table,
        workshop: &mut Workshop,
        faults: &mut Vec<String>,
    ) -> Self {
        let compact = table.settings.iter().find_map(|setting| match setting {
            Setting::Compact(text) => Some(*text),
            _ => None,
        });
        let template = Template::new(table.parts, compact, &mut |text| {
            workshop.targets.parse(text, table.settings, faults)
        });
        let mut from_the_model = table.parameters.to_vec();
        from_the_model.retain(|parameter| question_of(parameter).is_none());
        let mut signature = Signature::new(&from_the_model, &mut workshop.generator, faults);
        let examples = example::from_table(table.settings);
        example::check(&examples, &mut signature, faults);
        let handler = table.handler;
        Self {
            id: ToolId::Function(table.function_id),
            name: format!("{}{}", workshop.prefix, table.name),
            bare_name: table.name.into(),
            function_name: table.function_name.into(),
            origin: table.origin,
            template,
            settings: Settings::from_table(table.settings, faults),
            signature,
            examples: examples.into(),
            output: workshop.generator.output(handler),
            function: Function {
                parameters: table.parameters,
                body: Box::new(move |arguments| handler.start(arguments)),
                questions: questions(table, &mut workshop.generator, faults),
            },
            published: Published::default(),
        }
    }

    pub(super) fn input_schema(&self) -> &Arc<JsonObject> {
        let publish = || Arc::new(self.signature.schema.published_input());
        self.published.input.get_or_init(publish)
    }

    pub(super) fn output_schema(&self) -> Option<&Arc<JsonObject>> {
        let schema = self.output.as_ref()?;
        let publish = || Arc::new(schema.published_output());
        Some(self.published.output.get_or_init(publish))
    }
}

/// The question of an `ask` parameter, which the user supplies and the model does not.
pub(crate) fn question_of(parameter: &Parameter) -> Option<Question> {
    parameter.rules.iter().find_map(|rule| match rule {
        Rule::Ask(question) => Some(*question),
        _ => None,
    })
}

fn questions(table: &Table, generator: &mut Generator, faults: &mut Vec<String>) -> Vec<Asked> {
    let mut questions = Vec::new();
    for parameter in table.parameters {
        let Some(wording) = question_of(parameter) else {
            continue;
        };
        match Form::new(*parameter, generator) {
            Ok(form) => questions.push(Asked {
                name: parameter.name,
                wording: Box::new(wording),
                form: Some(form),
            }),
            Err(fault) => faults.push(fault),
        }
    }
    for setting in table.settings {
        if let Setting::Confirm(wording) = setting {
            if questions.iter().any(|asked| asked.name == CONFIRM) {
                faults.push(
                    "an `ask` argument cannot be named `confirm` beside `confirm = ..`; rename it"
                        .into(),
                );
            }
            questions.push(Asked::confirmation(Box::new(*wording)));
        }
    }
    questions
}
