//! Mends what models really send, only where the value is refused and nothing is lost or guessed.

use serde_json::Value;

use super::scalars;
use super::validator::{Validator, weigh};
use crate::decode::embedded;
use crate::schema::{Kind, Object, Shape, Tag};
use crate::text::JsonObject;

impl Validator<'_> {
    /// `levels` is how much deeper `value` may nest.
    pub(super) fn repair(&self, shape: &Shape, value: &mut Value, levels: usize) {
        if value.is_null() || !self.spend(1) {
            return;
        }
        let shape = self.schema.resolve(shape);
        if let Some(inner) = self.inside_string(shape, value, levels) {
            *value = inner;
        }
        let inner_levels = levels.saturating_sub(1);
        match (&shape.kind, &mut *value) {
            (Kind::Union(branches), _) => self.repair_union(branches, value, levels),
            (Kind::Object(object), Value::Object(entries)) => {
                self.repair_entries(object, entries, inner_levels);
            }
            (Kind::List { .. }, Value::Array(items)) => {
                for (index, item) in items.iter_mut().enumerate() {
                    if let Some(shape) = shape.item(index) {
                        self.repair(shape, item, inner_levels);
                    }
                }
            }
            (kind, _) => {
                if let Some(repaired) = scalars::repaired(kind, value) {
                    *value = repaired;
                }
            }
        }
    }

    /// The list or object that a string spells, where `shape` wants that and no string.
    fn inside_string(&self, shape: &Shape, value: &Value, levels: usize) -> Option<Value> {
        let text = value.as_str()?;
        let empty = match text.trim_start().as_bytes().first()? {
            b'[' => Value::Array(Vec::new()),
            b'{' => Value::Object(JsonObject::new()),
            _ => return None,
        };
        let is_wanted = self.is_for(shape, &empty)
            && !self.takes_this_type(shape.branches(), value)
            && !self.accepts(shape, value);
        if !is_wanted || !self.spend(text.len() / 8) {
            return None;
        }
        embedded(text).filter(|inner| weigh(inner, levels).is_some())
    }

    /// An enum of strings does not make every string welcome.
    fn takes_this_type(&self, branches: &[Shape], value: &Value) -> bool {
        let resolved = branches.iter().map(|branch| self.schema.resolve(branch));
        let mut branches = resolved.flat_map(Shape::branches);
        branches.any(|branch| branch.constants().is_empty() && self.is_for(branch, value))
    }

    fn repair_entries(&self, object: &Object, entries: &mut JsonObject, levels: usize) {
        for field in &object.fields {
            for alias in &field.aliases {
                rename(entries, alias, &field.name);
            }
            let is_null = entries.get(&field.name) == Some(&Value::Null);
            if is_null && !field.required && !self.accepts(&field.shape, &Value::Null) {
                entries.remove(&field.name);
            }
        }
        for (key, value) in entries {
            if let Some(shape) = object.value(key) {
                self.repair(shape, value, levels);
            }
        }
    }

    /// Repairs `value` for each branch that it could be meant for, and keeps the result if the
    /// branches that take theirs all agree.
    ///
    /// For a list of numbers or a list of texts, `["1", "2"]` stays, as the second takes it.
    /// `[1, "2"]` could become either, so it stays too, and is refused.
    fn repair_union(&self, branches: &[Shape], value: &mut Value, levels: usize) {
        if self.candidates(branches, value).next().is_none() {
            self.repair_tag(branches, value);
        }
        let mut pool: Vec<_> = if self.takes_this_type(branches, value) {
            self.candidates(branches, value).collect()
        } else {
            branches.iter().collect()
        };
        if pool.len() > 1 && value.is_object() {
            // Repair adds no key, so the others could never fit.
            pool = self.complete_candidates(branches, value).collect();
        }
        if let [only] = pool[..] {
            return self.repair_as(only, branches, value, levels);
        }
        if pool.iter().any(|branch| self.accepts(branch, value)) {
            return;
        }
        let mut reading: Option<Value> = None;
        for branch in pool {
            if !self.spend(weigh(value, levels).unwrap_or(1)) {
                return;
            }
            let mut attempt = value.clone();
            self.repair_as(branch, branches, &mut attempt, levels);
            match &reading {
                _ if !self.accepts(branch, &attempt) => {}
                None => reading = Some(attempt),
                Some(first) if is_same_but_for_nulls(first, &attempt) => {}
                Some(_) => return,
            }
        }
        if let Some(reading) = reading {
            *value = reading;
        }
    }

    /// Null under another branch's key is an absent field too; strict APIs write them that way.
    pub(super) fn repair_as(
        &self,
        branch: &Shape,
        all: &[Shape],
        value: &mut Value,
        levels: usize,
    ) {
        if let Some(object) = self.schema.resolve(branch).object()
            && let Value::Object(entries) = value
        {
            let is_foreign = |key: &str| {
                let mut fields = all.iter().flat_map(Shape::fields);
                object.value(key).is_none()
                    && fields.any(|field| field.name == key && field.shape.kind != Kind::Nothing)
            };
            entries.retain(|key, value| !(value.is_null() && is_foreign(key)));
        }
        self.repair(branch, value, levels);
    }

    fn repair_tag(&self, branches: &[Shape], value: &mut Value) {
        for tag in self.tags(branches) {
            let Some(given) = value.get_mut(tag.name) else {
                continue;
            };
            if let Some(meant) = scalars::constant(&self.tag_values(branches, tag.name), given) {
                *given = meant;
            }
        }
    }

    fn tags<'s>(&'s self, branches: &'s [Shape]) -> impl Iterator<Item = Tag<'s>> {
        let resolved = branches.iter().map(|branch| self.schema.resolve(branch));
        resolved.flat_map(Shape::tags)
    }

    /// The values that the tag called `name` has in `branches`, each once.
    pub(super) fn tag_values<'s>(&'s self, branches: &'s [Shape], name: &str) -> Vec<&'s Value> {
        let mut values = Vec::new();
        for tag in self.tags(branches).filter(|tag| tag.name == name) {
            if values.last() != Some(&tag.value) {
                values.push(tag.value);
            }
        }
        values
    }
}

/// If both keys are there, neither wins: the alias stays, and is refused.
fn rename(entries: &mut JsonObject, alias: &str, name: &str) {
    if !entries.contains_key(name)
        && let Some(value) = entries.remove(alias)
    {
        entries.insert(name.into(), value);
    }
}

fn is_same_but_for_nulls(left: &Value, right: &Value) -> bool {
    let (Value::Object(left), Value::Object(right)) = (left, right) else {
        return left == right;
    };
    let is_within = |part: &JsonObject, whole: &JsonObject| {
        let mut entries = part.iter();
        entries.all(|(key, value)| whole.get(key).unwrap_or(&Value::Null) == value)
    };
    is_within(left, right) && is_within(right, left)
}
