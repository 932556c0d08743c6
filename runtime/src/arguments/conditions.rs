//! Validates the keywords that have subschemas of their own, such as `not`, `if` and `oneOf`.

use serde_json::Value;

use super::validator::Validator;
use crate::schema::{Condition, Kind, Shape};

impl Validator<'_> {
    /// `condition` is one of `shape`'s.
    pub(super) fn holds(&self, condition: &Condition, shape: &Shape, value: &Value) -> bool {
        match (condition, value) {
            (Condition::Matches { shapes, count }, _) => {
                let matching = shapes.iter().filter(|shape| self.accepts(shape, value));
                count.contains(&matching.count())
            }
            (Condition::Contains { item, count }, Value::Array(items)) => {
                let matching = items.iter().filter(|value| self.accepts(item, value));
                count.contains(&matching.count())
            }
            (Condition::If { .. } | Condition::Dependent { .. }, _) => {
                let consequence = self.consequence(condition, value);
                consequence.is_none_or(|shape| self.accepts(shape, value))
            }
            (Condition::KeyNames(names), Value::Object(entries)) => {
                let mut keys = entries.keys();
                keys.all(|key| self.accepts(names, &key.as_str().into()))
            }
            (Condition::UnevaluatedKeys(rest), Value::Object(entries)) => {
                let mut parts = Vec::new();
                self.collect_parts(shape, value, &mut parts);
                entries.iter().all(|(key, member)| {
                    let mut parts = parts.iter();
                    parts.any(|part| self.evaluates(part, key, condition))
                        || self.accepts(rest, member)
                })
            }
            (_, Value::Object(entries)) => entries.iter().all(|(key, member)| {
                self.shape_for_key(condition, key)
                    .is_none_or(|shape| self.accepts(shape, member))
            }),
            _ => true,
        }
    }

    /// The one shape that `condition` asks of this value as a whole, if it is of that kind.
    pub(super) fn consequence<'s>(
        &self,
        condition: &'s Condition,
        value: &Value,
    ) -> Option<&'s Shape> {
        match condition {
            Condition::If { test, then, .. } if self.accepts(test, value) => Some(then),
            Condition::If { otherwise, .. } => Some(otherwise),
            Condition::Dependent { key, then } => value.get(key).map(|_| &**then),
            Condition::Matches { shapes, count } if shapes.len() == 1 && !count.contains(&0) => {
                shapes.first()
            }
            _ => None,
        }
    }

    /// Collects `shape`, and the subschemas that apply to the same value and take it.
    fn collect_parts<'s>(&'s self, shape: &'s Shape, value: &Value, parts: &mut Vec<&'s Shape>) {
        parts.push(shape);
        let mut inner: Vec<&Shape> = Vec::new();
        match &shape.kind {
            Kind::Union(branches) => inner.extend(branches),
            Kind::Recursive(_) => inner.push(self.schema.resolve(shape)),
            _ => {}
        }
        for condition in &shape.limits.conditions {
            match condition {
                Condition::Matches { shapes, .. } => inner.extend(shapes),
                Condition::If { test, .. } => {
                    inner.push(test);
                    inner.extend(self.consequence(condition, value));
                }
                _ => inner.extend(self.consequence(condition, value)),
            }
        }
        for part in inner {
            if self.accepts(part, value) {
                self.collect_parts(part, value, parts);
            }
        }
    }

    /// What `patternProperties` or `additionalProperties` asks of the value under `key`.
    pub(super) fn shape_for_key<'s>(
        &self,
        condition: &'s Condition,
        key: &str,
    ) -> Option<&'s Shape> {
        match condition {
            Condition::PatternKeys { pattern, value } if self.matches(pattern, key) => Some(value),
            Condition::OtherKeys {
                names,
                patterns,
                value,
            } => {
                let is_named = names.iter().any(|name| name == key);
                let is_other =
                    !is_named && !patterns.iter().any(|pattern| self.matches(pattern, key));
                is_other.then_some(value)
            }
            _ => None,
        }
    }

    /// Whether a keyword of `shape`, other than the `asking` one, has a schema for `key`.
    fn evaluates(&self, shape: &Shape, key: &str, asking: &Condition) -> bool {
        shape
            .limits
            .conditions
            .iter()
            .any(|condition| match condition {
                Condition::UnevaluatedKeys(_) => !std::ptr::eq(condition, asking),
                Condition::Properties(names) => names.iter().any(|name| name == key),
                _ => self.shape_for_key(condition, key).is_some(),
            })
    }
}
