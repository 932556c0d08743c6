//! Decides whether a shape takes a value, and which branch of a union a value is meant for.

use std::cell::Cell;
use std::mem::discriminant;

use serde_json::Value;

use crate::decode::{Path, Step};
use crate::schema::{
    Field, IntegerType, Kind, Limits, Object, Pattern, Schema, Shape, Tag, TooCostly, integer_of,
    is_same_value,
};
use crate::text::{JsonObject, likely_meant};

/// Lists and objects may nest this deep, JSON inside strings included.
pub(super) const MAX_DEPTH: usize = 128;

/// Steps allowed per unit of [`weigh`], and whatever the size. Only untagged unions that overlap
/// and nest need more, and they would need exponentially more.
const STEPS_PER_VALUE: usize = 32;
const FREE_STEPS: usize = 200_000;

/// How many of an object's keys are compared with a field's name to find a misspelling.
const MAX_KEYS_COMPARED: usize = 32;

/// Validates the arguments of one call, within a budget of steps that keeps its time linear.
pub(super) struct Validator<'a> {
    pub(super) schema: &'a Schema,
    budget: usize,
    steps_left: Cell<usize>,
    /// Whether a pattern ran out of its own steps, and was taken not to match.
    has_guessed: Cell<bool>,
}

/// About how many values there are, or could be inside the strings. None if they nest deeper
/// than `levels`.
pub(super) fn weigh(value: &Value, levels: usize) -> Option<usize> {
    let add = |sum: usize, member| Some(sum + weigh(member, levels - 1)?);
    match value {
        Value::Array(_) | Value::Object(_) if levels == 0 => None,
        Value::Array(items) => items.iter().try_fold(1, add),
        Value::Object(entries) => entries.values().try_fold(1, add),
        Value::String(text) => Some(1 + text.len() / 8),
        _ => Some(1),
    }
}

impl<'a> Validator<'a> {
    pub(super) fn new(schema: &'a Schema, weight: usize) -> Self {
        let budget = FREE_STEPS + STEPS_PER_VALUE * weight;
        Self {
            schema,
            budget,
            steps_left: Cell::new(budget),
            has_guessed: Cell::new(false),
        }
    }

    /// Whether `shape` takes `value`, for a value that is validated only once.
    pub(super) fn fits(schema: &Schema, shape: &Shape, value: &Value) -> bool {
        weigh(value, MAX_DEPTH).is_some_and(|weight| {
            let validator = Validator::new(schema, weight);
            validator.accepts(shape, value) && !validator.has_guessed()
        })
    }

    /// For another pass over the same arguments.
    pub(super) fn refill(&self) {
        self.steps_left.set(self.budget);
        self.has_guessed.set(false);
    }

    /// False once the budget is gone, and then nothing is accepted any more.
    pub(super) fn spend(&self, steps: usize) -> bool {
        let left = self.steps_left.get().saturating_sub(steps);
        self.steps_left.set(left);
        left > 0
    }

    pub(super) fn is_exhausted(&self) -> bool {
        self.steps_left.get() == 0
    }

    /// Whether this pass met a text that a pattern could not decide. It then proves nothing valid,
    /// since under `not` or `patternProperties` a miss lets a value in.
    pub(super) fn has_guessed(&self) -> bool {
        self.has_guessed.get()
    }

    pub(super) fn matches(&self, pattern: &Pattern, text: &str) -> bool {
        pattern.try_match(text).unwrap_or_else(|TooCostly| {
            self.has_guessed.set(true);
            false
        })
    }

    pub(super) fn accepts(&self, shape: &Shape, value: &Value) -> bool {
        if value.is_null() && shape.takes_null() {
            return true;
        }
        self.spend(1) && self.is_of_kind(shape, value) && self.is_within_limits(shape, value)
    }

    fn is_of_kind(&self, shape: &Shape, value: &Value) -> bool {
        match (&shape.kind, value) {
            (Kind::Any, _) | (Kind::Boolean, Value::Bool(_)) | (Kind::String, Value::String(_)) => {
                true
            }
            (Kind::Integer(ty), Value::Number(number)) => {
                integer_of(number).is_some_and(|integer| shape.limits.admit_integer(integer, *ty))
            }
            (Kind::Integer(ty), Value::String(digits)) => {
                is_wide_integer(digits, *ty, &shape.limits)
            }
            (Kind::Number(largest), _) => {
                // `f32::MAX` is written as 3.4028235e38, which is a little more.
                let is_in_range = |it: f64| it.abs() <= *largest || (it as f32).is_finite();
                value.as_f64().is_some_and(is_in_range)
            }
            (Kind::Enum(constants), _) => {
                let mut values = constants.iter().map(|constant| &constant.value);
                values.any(|constant| is_same_value(constant, value))
            }
            (Kind::List { .. }, Value::Array(items)) => self.accepts_items(shape, items),
            (Kind::Object(object), Value::Object(entries)) => self.accepts_entries(object, entries),
            (Kind::Union(branches), _) => {
                let mut candidates = self.complete_candidates(branches, value);
                candidates.any(|branch| self.accepts(branch, value))
            }
            (Kind::Recursive(_), _) => self.accepts(self.schema.resolve(shape), value),
            _ => false,
        }
    }

    pub(super) fn is_within_limits(&self, shape: &Shape, value: &Value) -> bool {
        let limits = &shape.limits;
        if let (Value::String(text), Some(_)) = (value, &limits.pattern) {
            self.spend(text.len() / 32);
        }
        let mut conditions = limits.conditions.iter();
        limits.admit_with(value, &|pattern, text| self.matches(pattern, text))
            && conditions.all(|condition| self.holds(condition, shape, value))
            // Without steps every subschema refuses, and a `not` would take that for a pass.
            && !self.is_exhausted()
    }

    fn accepts_items(&self, list: &Shape, items: &[Value]) -> bool {
        items.iter().enumerate().all(|(index, item)| {
            let shape = list.item(index);
            shape.is_some_and(|shape| self.accepts(shape, item))
        })
    }

    /// Keys before values: a wrong branch is usually told by its keys alone.
    fn accepts_entries(&self, object: &Object, entries: &JsonObject) -> bool {
        let mut required = object.fields.iter().filter(|field| field.required);
        let accepts_value = |(key, value): (&String, &Value)| {
            let shape = object.value(key);
            shape.is_some_and(|shape| self.accepts(shape, value))
        };
        required.all(|field| entries.contains_key(&field.name))
            && entries.keys().all(|key| self.knows(object, key))
            && entries.iter().all(accepts_value)
    }

    /// Whether `object` takes this key. An alias is unknown until repair has renamed it.
    pub(super) fn knows(&self, object: &Object, key: &str) -> bool {
        match (object.field_called(key), &object.rest) {
            (Some(field), _) => field.name == key,
            (None, Some(map)) => self.accepts(&map.key, &key.into()),
            (None, None) => false,
        }
    }

    /// Whether `shape` is for values of this JSON type at all.
    pub(super) fn is_for(&self, shape: &Shape, value: &Value) -> bool {
        match (&self.schema.resolve(shape).kind, value) {
            (Kind::Union(branches), _) => branches.iter().any(|branch| self.is_for(branch, value)),
            (Kind::Enum(constants), _) => {
                let mut values = constants.iter().map(|constant| &constant.value);
                values.any(|constant| discriminant(constant) == discriminant(value))
            }
            (Kind::Integer(ty), Value::String(digits)) => {
                is_wide_integer(digits, *ty, &Limits::default())
            }
            (Kind::Any, _)
            | (Kind::Boolean, Value::Bool(_))
            | (Kind::Integer(_) | Kind::Number(_), Value::Number(_))
            | (Kind::String, Value::String(_))
            | (Kind::List { .. }, Value::Array(_))
            | (Kind::Object(_), Value::Object(_)) => true,
            _ => false,
        }
    }

    /// The branches that are for this type of value, and that its tags do not rule out.
    pub(super) fn candidates<'s>(
        &self,
        branches: &'s [Shape],
        value: &Value,
    ) -> impl Iterator<Item = &'s Shape> {
        let allows = |tag: Tag<'_>| {
            let given = value.get(tag.name);
            given.is_none_or(|given| is_same_value(given, tag.value))
        };
        branches.iter().filter(move |branch| {
            self.is_for(branch, value) && self.schema.resolve(branch).tags().all(allows)
        })
    }

    /// The candidates whose required keys `value` has, under any of their names. This tells an
    /// externally tagged enum's variants apart without a step, and without a look at their content.
    pub(super) fn complete_candidates<'s>(
        &self,
        branches: &'s [Shape],
        value: &Value,
    ) -> impl Iterator<Item = &'s Shape> {
        let is_lacking =
            |field: &Field| field.required && field.names().all(|name| value.get(name).is_none());
        self.candidates(branches, value)
            .filter(move |branch| !self.schema.resolve(branch).fields().any(is_lacking))
    }

    /// The first branch that takes `value`, which is known to be valid for the union.
    pub(super) fn branch_of<'s>(&self, branches: &'s [Shape], value: &Value) -> Option<&'s Shape> {
        let mut candidates = self.complete_candidates(branches, value).peekable();
        while let Some(branch) = candidates.next() {
            if candidates.peek().is_none() || self.accepts(branch, value) {
                return Some(branch);
            }
        }
        None
    }

    /// Among `branches`, the one that the caller most likely meant by a value that may be invalid.
    pub(super) fn likeliest<'s>(&self, branches: &[&'s Shape], value: &Value) -> Option<&'s Shape> {
        let branches = branches.iter().copied();
        branches.min_by_key(|branch| self.distance(self.schema.resolve(branch), value))
    }

    /// Roughly how many changes `value` needs. A key that has to go counts double.
    fn distance(&self, shape: &Shape, value: &Value) -> usize {
        match (&shape.kind, value) {
            (Kind::Object(object), Value::Object(entries)) => {
                let is_given = |name: &str| {
                    let keys = entries.keys().take(MAX_KEYS_COMPARED).map(String::as_str);
                    entries.contains_key(name) || likely_meant(name, keys).is_some()
                };
                let required = object.fields.iter().filter(|field| field.required);
                let missing = required.filter(|field| !is_given(&field.name));
                let unknown = entries.keys().filter(|key| !self.knows(object, key));
                missing.count() + 2 * unknown.count()
            }
            (Kind::List { .. }, Value::Array(items)) => {
                let misfits = items.iter().enumerate().filter(|(index, item)| {
                    let member = shape.item(*index);
                    !member.is_some_and(|member| self.is_for(member, item))
                });
                misfits.count() + usize::from(!shape.limits.admit_length(items.len()))
            }
            _ => 0,
        }
    }

    /// The shape of the place at `path`, by the branches that `arguments` most likely mean.
    pub(super) fn shape_at(&self, path: &Path, arguments: &Value) -> Option<&'a Shape> {
        let mut shape = &self.schema.root;
        let mut value = arguments;
        for step in &path.0 {
            shape = self.schema.resolve(shape);
            while let Kind::Union(branches) = &shape.kind {
                let candidates: Vec<_> = self.candidates(branches, value).collect();
                shape = self.schema.resolve(self.likeliest(&candidates, value)?);
            }
            shape = match step {
                Step::Key(key) => shape.object()?.value(key)?,
                Step::Index(index) => shape.item(*index)?,
            };
            value = step.get(value).unwrap_or(&Value::Null);
        }
        Some(shape)
    }
}

/// Gives `visit` each member of a list or object that `shape` has a shape for, in order.
pub(super) fn visit_members<'s, 'v>(
    shape: &'s Shape,
    value: &'v Value,
    visit: &mut dyn FnMut(&'s Shape, &'v Value),
) {
    match (&shape.kind, value) {
        (Kind::Object(object), Value::Object(entries)) => {
            for (key, member) in entries {
                if let Some(shape) = object.value(key) {
                    visit(shape, member);
                }
            }
        }
        (Kind::List { .. }, Value::Array(items)) => {
            for (index, item) in items.iter().enumerate() {
                if let Some(shape) = shape.item(index) {
                    visit(shape, item);
                }
            }
        }
        _ => {}
    }
}

/// As [`visit_members`], for a `visit` that changes the members.
pub(super) fn visit_members_mut(
    shape: &Shape,
    value: &mut Value,
    visit: &mut dyn FnMut(&Shape, &mut Value),
) {
    match (&shape.kind, value) {
        (Kind::Object(object), Value::Object(entries)) => {
            for (key, member) in entries {
                if let Some(shape) = object.value(key) {
                    visit(shape, member);
                }
            }
        }
        (Kind::List { .. }, Value::Array(items)) => {
            for (index, item) in items.iter_mut().enumerate() {
                if let Some(shape) = shape.item(index) {
                    visit(shape, item);
                }
            }
        }
        _ => {}
    }
}

/// Whether these are the digits of a 128-bit integer that no JSON number can hold.
fn is_wide_integer(digits: &str, ty: IntegerType, limits: &Limits) -> bool {
    if !ty.is_wide() || digits.trim_start_matches('-').starts_with(['+', '0']) {
        return false;
    }
    if let Ok(integer) = digits.parse::<i128>() {
        let fits_a_number = (i64::MIN.into()..=u64::MAX.into()).contains(&integer);
        return !fits_a_number && limits.admit_integer(integer, ty);
    }
    let is_unlimited = limits.max.is_none() && limits.multiple_of.is_none();
    is_unlimited && digits.parse().is_ok_and(|integer: u128| integer <= ty.max)
}
