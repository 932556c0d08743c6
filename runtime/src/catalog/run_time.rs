//! Defines a [`NewTool`], and holds it to the rules that the compiler holds a `#[tool]` to.

use std::sync::Arc;

use serde_json::Value;

use super::definition::{Asked, Definition, Function, Published, Workshop};
use super::description::Template;
use super::links::{ToolId, Visible};
use super::{NewTool, example};
use crate::arguments::Signature;
use crate::call::CallContext;
use crate::table::{Argument, Parameter, is_placeholder, reads_the_same};

const PART_NAMES: [&str; 5] = ["what", "use_when", "not_for", "output", "gotcha"];
/// The macro crate has the same list and limit, and shares no code with this one.
const PLACEHOLDERS: &[&str] = &[
    "",
    "todo",
    "tbd",
    "tba",
    "fixme",
    "xxx",
    "n/a",
    "placeholder",
];
const MAX_DESCRIPTION_CHARACTERS: usize = 2048;

/// What a closure takes: all arguments as one value, and the context.
const PARAMETERS: &[Parameter] = &[
    Parameter {
        name: "",
        doc: "",
        source: Value::SOURCE,
        rules: &[],
    },
    Parameter {
        name: "",
        doc: "",
        source: CallContext::SOURCE,
        rules: &[],
    },
];

impl Definition {
    /// Defines `tool`, and adds to `faults` each rule that it breaks.
    pub(super) fn from_new_tool(
        tool: NewTool,
        workshop: &mut Workshop,
        faults: &mut Vec<String>,
    ) -> Self {
        check_parts(&tool.parts, faults);
        check_settings(&tool, faults);
        let items = tool
            .parts
            .each_ref()
            .map(|items| items.iter().map(String::as_str).collect::<Vec<_>>());
        let template = Template::new(items.each_ref().map(Vec::as_slice), None, &mut |text| {
            workshop.targets.parse(text, &[], faults)
        });
        let length = template.render(&Visible::new(), None).full.chars().count();
        if length > MAX_DESCRIPTION_CHARACTERS && !tool.settings.allows("long_description") {
            faults.push(format!(
                "the description has {length} characters, and clients cut it at \
                 {MAX_DESCRIPTION_CHARACTERS}; shorten it or add `.allow(\"long_description\")`"
            ));
        }

        let signature = match Signature::from_json_schema(&tool.input_schema) {
            Ok(mut signature) => {
                example::check(&tool.examples, &mut signature, faults);
                signature
            }
            Err(found) => {
                faults.extend(found);
                Signature::new(&[], &mut workshop.generator, faults)
            }
        };
        let mut questions = Vec::new();
        if let Some(question) = tool.confirm {
            questions.push(Asked::confirmation(Box::new(move |values| {
                Box::new(std::future::ready(Ok(question(&values.take()))))
            })));
        }
        let body = tool.body;
        Self {
            id: ToolId::Name(tool.name.clone()),
            name: format!("{}{}", workshop.prefix, tool.name),
            bare_name: tool.name.clone(),
            function_name: tool.name,
            origin: tool.origin,
            template,
            settings: tool.settings,
            signature,
            examples: Arc::from(tool.examples),
            output: workshop.generator.output_of(&tool.output_schema),
            function: Function {
                parameters: PARAMETERS,
                body: Box::new(move |values| body(values.take(), values.take())),
                questions,
            },
            published: Published::default(),
        }
    }
}

fn check_parts(parts: &[Vec<String>; 5], faults: &mut Vec<String>) {
    let mut earlier: Vec<(&str, &str)> = Vec::new();
    for (part, items) in PART_NAMES.into_iter().zip(parts) {
        if items.is_empty() {
            faults.push(format!("its description lacks `{part}`; add `.{part}(..)`"));
        }
        for text in items {
            if is_placeholder(text, PLACEHOLDERS) {
                faults.push(format!("`{part}` is blank or a placeholder"));
            } else if let Some((original, _)) = earlier
                .iter()
                .find(|(_, other)| reads_the_same(text, other))
            {
                faults.push(format!("`{part}` repeats a text of `{original}`"));
            }
            earlier.push((part, text));
        }
    }
}

fn check_settings(tool: &NewTool, faults: &mut Vec<String>) {
    let settings = &tool.settings;
    if settings.hints.read_only == Some(true) {
        if settings.hints.destructive == Some(true) {
            faults.push("a read-only tool cannot be destructive".into());
        }
        if tool.confirm.is_some() {
            faults.push("a read-only tool has nothing to confirm".into());
        }
    }
    let mut texts = settings
        .title
        .iter()
        .chain(&settings.group)
        .chain(&settings.scopes);
    if texts.any(|text| text.trim().is_empty()) {
        faults.push("its title, its group or a scope is blank".into());
    }
    if settings.timeout.is_some_and(|timeout| timeout.is_zero()) {
        faults.push("its timeout is zero".into());
    }
}
