//! Follows `$ref`. A type is spelt out where it is used, unless that is inside itself.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::{Author, Mode, Parser};
use crate::schema::{Kind, Shape};
use crate::text::object_of;

/// How often a type may be opened inside itself, which flattening needs and which must end.
const MAX_REOPENINGS: usize = 3;

#[derive(Default)]
pub(super) struct References<'a> {
    /// The targets being read, outermost first.
    open: Vec<Opened<'a>>,
    /// The targets that were found inside themselves.
    recursive: Vec<Target<'a>>,
    /// How many lists and objects enclose the position that is being read.
    depth: usize,
}

#[derive(Clone, Copy, PartialEq)]
struct Target<'a> {
    address: &'a str,
    is_literal: bool,
}

struct Opened<'a> {
    target: Target<'a>,
    depth: usize,
}

impl References<'_> {
    pub(super) fn enter_member(&mut self) {
        self.depth += 1;
    }

    pub(super) fn leave_member(&mut self) {
        self.depth -= 1;
    }
}

impl<'a> Parser<'a> {
    pub(super) fn reference(&mut self, address: &'a str, mode: Mode) -> Shape {
        let Some(schema) = self.resolve(address) else {
            self.fault(format!(
                "its schema has a `$ref` to `{address}`, which is no JSON pointer to a schema in it"
            ));
            return Shape::default();
        };
        let target = Target {
            address,
            is_literal: mode == Mode::Literal,
        };
        let References { open, depth, .. } = &self.references;
        let depth = *depth;
        let earlier = || open.iter().filter(|opened| opened.target == target);
        if earlier().any(|opened| opened.depth == depth) {
            self.fault(format!(
                "in its schema, the `$ref` to `{address}` leads back to itself with no list or object between"
            ));
            return Shape::default();
        }
        let reopenings = if mode == Mode::Merged {
            MAX_REOPENINGS
        } else {
            0
        };
        if earlier().count() > reopenings {
            self.references.recursive.push(target);
            return Kind::Recursive(self.name_of(target)).into();
        }

        let mode = match (mode, self.document.author) {
            (Mode::Merged, Author::Schemars) => Mode::Alone,
            _ => mode,
        };
        self.references.open.push(Opened { target, depth });
        let mut shape = self.shape(schema, mode);
        self.references.open.pop();
        if let Kind::Object(object) = &mut shape.kind {
            object.is_struct = object.rest.is_none();
        }
        shape
    }

    /// The shapes that [`Kind::Recursive`] names.
    pub(super) fn recursive_types(&mut self) -> BTreeMap<String, Shape> {
        let mut types = BTreeMap::new();
        while let Some(target) = self.references.recursive.pop() {
            let name = self.name_of(target);
            if types.contains_key(&name) {
                continue;
            }
            let mode = if target.is_literal {
                Mode::Literal
            } else {
                Mode::Alone
            };
            types.insert(name, self.reference(target.address, mode));
        }
        types
    }

    fn name_of(
        &self,
        Target {
            address,
            is_literal,
        }: Target<'_>,
    ) -> String {
        let reading = if is_literal { "literal " } else { "" };
        format!("{reading}{address} in {}", self.document.number)
    }

    pub(super) fn resolve(&self, address: &str) -> Option<&'a Value> {
        let pointer = percent_decode_str(address.strip_prefix('#')?).decode_utf8_lossy();
        let generated = pointer.strip_prefix("/$defs/").and_then(|name| {
            let name = name.replace("~1", "/").replace("~0", "~");
            self.document.definitions.get(&name)
        });
        let schema = self.document.root.pointer(&pointer).or(generated)?;
        (schema.is_object() || schema.is_boolean()).then_some(schema)
    }

    /// A keyword's value for a reader who does not have the definitions.
    pub(super) fn spelt_out(&self, schema: &Value) -> Value {
        self.without_references(schema, MAX_REOPENINGS)
    }

    fn without_references(&self, schema: &Value, levels: usize) -> Value {
        let inner = |member| self.without_references(member, levels);
        let target = schema["$ref"].as_str().and_then(|it| self.resolve(it));
        match (schema, target) {
            (_, Some(_)) if levels == 0 => Value::Bool(true),
            (_, Some(target)) => self.without_references(target, levels - 1),
            (Value::Array(items), _) => items.iter().map(inner).collect(),
            (Value::Object(entries), _) => object_of(
                entries
                    .iter()
                    .map(|(key, value)| (key.clone(), inner(value))),
            )
            .into(),
            _ => schema.clone(),
        }
    }
}
