//! A position's description: the author's doc, and in words what a client might drop.

use serde_json::Value;

use super::publish::is_portable_enum;
use super::words::{add_sentence, bare, limit_clauses};
use super::{Projection, Purpose};
use crate::schema::{Kind, Object, Shape, formats};

impl Projection<'_> {
    pub(super) fn description(self, shape: &Shape, default: Option<&Value>) -> String {
        let mut text = shape.doc.clone();
        if self.purpose == Purpose::Input {
            add_sentence(&mut text, &limits_sentence(shape));
        }
        // The lock file holds only the author's words, so that it outlives changes to ours.
        if self.purpose != Purpose::Record {
            add_sentence(&mut text, &self.kind_sentence(shape));
            if let Some(default) = default {
                add_sentence(&mut text, &format!("default: {default}"));
            }
        }
        if let Some(example) = &shape.example
            && !self.schema.holds_secret(shape)
        {
            add_sentence(&mut text, &format!("example: {example}"));
        }
        for constant in shape.constants().iter().filter(|it| !it.doc.is_empty()) {
            if !text.is_empty() {
                text.push('\n');
            }
            text.push_str(&format!("- {}: {}", bare(&constant.value), constant.doc));
        }
        text
    }

    /// What the published keywords cannot say about the shape's kind. Often nothing.
    fn kind_sentence(self, shape: &Shape) -> String {
        let is_input = self.purpose == Purpose::Input;
        match &shape.kind {
            Kind::List { head, .. } if !head.is_empty() => {
                let members = head.iter().map(|member| self.schema.expected(member, None));
                format!("in this order: {}", members.collect::<Vec<_>>().join("; "))
            }
            Kind::Object(Object {
                rest: Some(map), ..
            }) if map.key != Kind::String.into() => {
                format!("each key is {}", self.schema.expected_key(&map.key))
            }
            Kind::Enum(constants) if is_input && !is_portable_enum(constants) => {
                let values = constants.iter().map(|constant| constant.value.to_string());
                format!("one of: {}", values.collect::<Vec<_>>().join(", "))
            }
            Kind::Recursive(_) if self.levels == 0 => "has the same form as the level above".into(),
            Kind::Nothing if is_input && shape.takes_null() => "always null".into(),
            Kind::Nothing if is_input => "leave it out".into(),
            _ => String::new(),
        }
    }
}

fn limits_sentence(shape: &Shape) -> String {
    let mut clauses = limit_clauses(shape);
    if let Some(format) = shape.limits.format.as_deref().and_then(formats::find) {
        clauses.insert(0, format.words.into());
    }
    clauses.join(", ")
}
