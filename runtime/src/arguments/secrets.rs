//! Finds the secrets in arguments as they were sent, before anything has checked them.
//!
//! A secret is the value at a `writeOnly` position. Which branch of a union a value is meant for is
//! not known yet, so a position counts as secret if it is so in any branch.

use serde_json::Value;

use super::signature::Signature;
use super::validator::MAX_DEPTH;
use crate::call::wording::PLACEHOLDER_FOR_SECRET;
use crate::decode::{Path, Step, embedded};
use crate::schema::{Field, Kind, Schema, Shape};
use crate::text::{JsonObject, likely_meant};

/// Stands for a value in an audit log.
const HIDDEN: &str = "<hidden>";

impl Signature {
    /// Whether any argument is a secret or has one inside.
    pub(crate) fn has_secrets(&self) -> bool {
        self.has_secrets
    }

    /// The text of each string and number at a secret position, also inside JSON that was sent as
    /// a string.
    pub(crate) fn secrets_in(&self, arguments: &Value) -> Vec<String> {
        let mut secrets = Vec::new();
        if self.has_secrets {
            Position::root(&self.schema).collect(arguments, MAX_DEPTH, &mut secrets);
        }
        secrets
    }

    /// The arguments for an audit log. Secrets are hidden, and so are the values of unknown keys,
    /// which may be misspelt secrets.
    pub(crate) fn without_secrets(&self, arguments: &Value) -> Value {
        match arguments {
            Value::Object(_) => Position::root(&self.schema).masked(arguments, MAX_DEPTH),
            _ => JsonObject::new().into(),
        }
    }

    /// An example for `path`, if that is at, inside or above a secret. The path is a tool author's,
    /// who may have written `api_key` for the argument `apiKey`.
    pub(crate) fn secret_example(&self, path: &str) -> Option<Value> {
        self.secret_example_at(&Path::parse(path))
    }

    pub(super) fn secret_example_at(&self, path: &Path) -> Option<Value> {
        let mut position = Position::root(&self.schema);
        for step in &path.0 {
            if position.is_secret() {
                return Some(PLACEHOLDER_FOR_SECRET.into());
            }
            position = match step {
                Step::Key(key) => position.member(position.field_meant_by(key).unwrap_or(key)),
                Step::Index(index) => position.item(*index),
            };
        }
        let shape = position.shape_with_secret()?;
        Some(self.schema.example(shape))
    }
}

/// Every shape that one place in the arguments may have. Following all branches of a union at
/// once keeps a walk linear.
struct Position<'a> {
    schema: &'a Schema,
    shapes: Vec<&'a Shape>,
}

impl<'a> Position<'a> {
    fn root(schema: &'a Schema) -> Self {
        let mut root = Self::nowhere(schema);
        root.add(&schema.root);
        root
    }

    fn nowhere(schema: &'a Schema) -> Self {
        Self {
            schema,
            shapes: Vec::new(),
        }
    }

    fn add(&mut self, shape: &'a Shape) {
        if self.shapes.iter().any(|known| std::ptr::eq(*known, shape)) {
            return;
        }
        self.shapes.push(shape);
        match &shape.kind {
            Kind::Recursive(_) => self.add(self.schema.resolve(shape)),
            Kind::Union(branches) => {
                for branch in branches {
                    self.add(branch);
                }
            }
            _ => {}
        }
    }

    fn field_meant_by(&self, key: &str) -> Option<&'a str> {
        let fields = self.shapes.iter().flat_map(|shape| shape.fields());
        likely_meant(key, fields.flat_map(Field::names))
    }

    fn member(&self, key: &str) -> Self {
        let mut member = Self::nowhere(self.schema);
        for shape in &self.shapes {
            if shape.kind == Kind::Any {
                member.add(shape);
            }
            if let Some(shape) = shape.object().and_then(|object| object.value(key)) {
                member.add(shape);
            }
        }
        member
    }

    fn item(&self, index: usize) -> Self {
        let mut item = Self::nowhere(self.schema);
        for shape in &self.shapes {
            if shape.kind == Kind::Any {
                item.add(shape);
            }
            if let Some(shape) = shape.item(index) {
                item.add(shape);
            }
        }
        item
    }

    fn is_secret(&self) -> bool {
        self.shapes.iter().any(|shape| shape.secret)
    }

    fn shape_with_secret(&self) -> Option<&'a Shape> {
        let mut shapes = self.shapes.iter().copied();
        shapes.find(|shape| self.schema.holds_secret(shape))
    }

    fn collect(&self, value: &Value, levels: usize, secrets: &mut Vec<String>) {
        if self.is_secret() {
            return collect_all(value, levels, secrets);
        }
        if levels == 0 || self.shapes.is_empty() {
            return;
        }
        match value {
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.item(index).collect(item, levels - 1, secrets);
                }
            }
            Value::Object(entries) => {
                for (key, value) in entries {
                    let member = self.member(key);
                    member.collect(value, levels - 1, secrets);
                }
            }
            Value::String(text) if self.shape_with_secret().is_some() => {
                if let Some(inner) = embedded(text) {
                    self.collect(&inner, levels, secrets);
                }
            }
            _ => {}
        }
    }

    fn masked(&self, value: &Value, levels: usize) -> Value {
        if levels == 0 || self.shapes.is_empty() || self.is_secret() {
            return HIDDEN.into();
        }
        match value {
            Value::Array(items) => {
                let mut masked = Vec::with_capacity(items.len());
                for (index, item) in items.iter().enumerate() {
                    masked.push(self.item(index).masked(item, levels - 1));
                }
                masked.into()
            }
            Value::Object(entries) => {
                let mut masked = JsonObject::new();
                for (key, value) in entries {
                    let member = self.member(key);
                    masked.insert(key.clone(), member.masked(value, levels - 1));
                }
                masked.into()
            }
            // Where an object with a secret belongs, a string may be its JSON, or the secret itself.
            Value::String(_) | Value::Number(_) if self.shape_with_secret().is_some() => {
                HIDDEN.into()
            }
            _ => value.clone(),
        }
    }
}

/// The text of each string and number in `value`.
pub(super) fn collect_all(value: &Value, levels: usize, secrets: &mut Vec<String>) {
    match value {
        Value::Array(items) if levels > 0 => {
            for item in items {
                collect_all(item, levels - 1, secrets);
            }
        }
        Value::Object(entries) if levels > 0 => {
            for member in entries.values() {
                collect_all(member, levels - 1, secrets);
            }
        }
        Value::Number(number) => secrets.push(number.to_string()),
        Value::String(text) => {
            secrets.push(text.clone());
            // Repair may turn the string into the list or object that it spells.
            if let Some(inner) = embedded(text) {
                collect_all(&inner, levels, secrets);
            }
        }
        _ => {}
    }
}
