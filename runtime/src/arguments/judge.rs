//! Asks whether one position takes one value, and which branch of a union a value is meant for.
//! The validator judges whole calls; repair and refusals need the answer for each part.

use std::cell::Cell;

use serde_json::Value;

use crate::schema::{Field, IntegerType, Kind, Limits, Object, Schema, Shape, integer_of};
use crate::text::JsonObject;

/// Lists and objects may nest this deep, JSON inside strings included.
pub(crate) const MAX_DEPTH: usize = 128;

/// Steps allowed per unit of [`weigh`], and whatever the size. Only untagged unions that overlap
/// and nest need more, and they would need exponentially more.
const STEPS_PER_VALUE: usize = 32;
const FREE_STEPS: usize = 200_000;

pub(super) struct Judge<'a> {
    pub(super) schema: &'a Schema,
    budget: usize,
    steps_left: Cell<usize>,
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

impl<'a> Judge<'a> {
    pub(super) fn new(schema: &'a Schema, weight: usize) -> Self {
        let budget = FREE_STEPS + STEPS_PER_VALUE * weight;
        Self {
            schema,
            budget,
            steps_left: Cell::new(budget),
        }
    }

    /// For another pass over the same arguments.
    pub(super) fn refill(&self) {
        self.steps_left.set(self.budget);
    }

    /// False once the budget is gone, and then nothing is accepted any more.
    pub(super) fn spend(&self, steps: usize) -> bool {
        self.steps_left
            .set(self.steps_left.get().saturating_sub(steps));
        !self.is_exhausted()
    }

    pub(super) fn is_exhausted(&self) -> bool {
        self.steps_left.get() == 0
    }

    pub(super) fn accepts(&self, shape: &Shape, value: &Value) -> bool {
        if value.is_null() && shape.takes_null() {
            return true;
        }
        self.spend(1)
            && match (&shape.kind, value) {
                (Kind::Recursive(_), _) => self.accepts(self.schema.resolve(shape), value),
                (Kind::Union(branches), _) => self
                    .read_as(branches, value)
                    .is_some_and(|(_, is_whole)| is_whole),
                (Kind::Integer(ty), Value::String(digits)) => {
                    is_wide_integer(digits, *ty, &shape.limits)
                }
                (Kind::Object(object), Value::Object(entries)) => {
                    shape.limits.admit(value) && self.accepts_entries(object, entries)
                }
                (Kind::List { .. }, Value::Array(items)) => {
                    let accepts_item = |(index, item)| {
                        shape
                            .item(index)
                            .is_some_and(|shape| self.accepts(shape, item))
                    };
                    shape.limits.admit(value) && items.iter().enumerate().all(accepts_item)
                }
                (kind, _) => is_scalar_of(kind, &shape.limits, value) && shape.limits.admit(value),
            }
    }

    /// The branch that serde will read `value` as, and whether it reads all of it. The first
    /// variant of an untagged enum that fits is taken, also if that drops keys.
    pub(super) fn read_as<'s>(
        &self,
        branches: &'s [Shape],
        value: &Value,
    ) -> Option<(&'s Shape, bool)> {
        let fits_in_part = |object: &Object| {
            let fits = |field: &Field| {
                value
                    .get(&field.name)
                    .map_or(!field.required, |member| self.accepts(&field.shape, member))
            };
            let has_more = || {
                value
                    .as_object()
                    .is_some_and(|entries| entries.keys().any(|key| object.field(key).is_none()))
            };
            object.is_lenient
                && object.tags().next().is_none()
                && has_more()
                && object.fields.iter().all(fits)
        };
        self.candidates(branches, value).find_map(|branch| {
            let is_whole = self.accepts(branch, value);
            (is_whole
                || self
                    .schema
                    .resolve(branch)
                    .object()
                    .is_some_and(fits_in_part))
            .then_some((branch, is_whole))
        })
    }

    /// Keys before values: a wrong branch is usually told by its keys alone.
    fn accepts_entries(&self, object: &Object, entries: &JsonObject) -> bool {
        object
            .fields
            .iter()
            .all(|field| !field.required || entries.contains_key(&field.name))
            && entries.keys().all(|key| self.knows(object, key))
            && entries.iter().all(|(key, value)| {
                object
                    .value(key)
                    .is_some_and(|shape| self.accepts(shape, value))
            })
    }

    pub(super) fn knows(&self, object: &Object, key: &str) -> bool {
        object.field(key).is_some()
            || object
                .rest
                .as_deref()
                .is_some_and(|(keys, _)| self.accepts(keys, &key.into()))
    }

    /// Whether `shape` is for values of this JSON type at all.
    pub(super) fn is_for(&self, shape: &Shape, value: &Value) -> bool {
        match (&self.schema.resolve(shape).kind, value) {
            (Kind::Union(branches), _) => branches.iter().any(|branch| self.is_for(branch, value)),
            (Kind::Choice(values), _) => values
                .iter()
                .any(|(choice, _)| std::mem::discriminant(choice) == std::mem::discriminant(value)),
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
        branches.iter().filter(move |branch| {
            let mut tags = self
                .schema
                .resolve(branch)
                .object()
                .into_iter()
                .flat_map(Object::tags);
            self.is_for(branch, value)
                && tags.all(|(tag, wanted)| value.get(tag).is_none_or(|given| given == wanted))
        })
    }

    /// Among `branches`, the one that the caller most likely meant.
    pub(super) fn likeliest<'s>(
        &self,
        branches: impl Iterator<Item = &'s Shape>,
        value: &Value,
    ) -> Option<&'s Shape> {
        let distance = |branch: &&Shape| match (&self.schema.resolve(branch).kind, value) {
            (Kind::Object(object), Value::Object(entries)) => {
                let missing = object
                    .fields
                    .iter()
                    .filter(|field| field.required && !entries.contains_key(&field.name));
                let is_misspelt = |name: &str| {
                    entries
                        .keys()
                        .take(32)
                        .any(|key| crate::text::likely_meant(key, [name]).is_some())
                };
                let missing: usize = missing
                    .map(|field| if is_misspelt(&field.name) { 0 } else { 1 })
                    .sum();
                missing
                    + 2 * entries
                        .keys()
                        .filter(|key| !self.knows(object, key))
                        .count()
            }
            (Kind::List { .. }, Value::Array(items)) => {
                let branch = self.schema.resolve(branch);
                let misfits = items.iter().enumerate().filter(|(index, item)| {
                    !branch
                        .item(*index)
                        .is_some_and(|shape| self.is_for(shape, item))
                });
                misfits.count() + usize::from(!branch.limits.admit_length(items.len()))
            }
            _ => 0,
        };
        branches.min_by_key(distance)
    }

    /// Spends a step for each value that serde might read. It tries an untagged union's branches
    /// in turn, each to its full depth, so even a valid value can cost exponential time.
    pub(super) fn spend_on_reading(&self, shape: &Shape, value: &Value) {
        let shape = self.schema.resolve(shape);
        match (&shape.kind, value) {
            _ if !self.spend(1) => {}
            (Kind::Union(branches), _) => self
                .candidates(branches, value)
                .for_each(|branch| self.spend_on_reading(branch, value)),
            (Kind::Object(object), Value::Object(entries)) => {
                entries
                    .iter()
                    .filter_map(|(key, value)| Some((object.value(key)?, value)))
                    .for_each(|(shape, value)| self.spend_on_reading(shape, value));
            }
            (_, Value::Array(items)) => {
                items
                    .iter()
                    .enumerate()
                    .filter_map(|(index, item)| Some((shape.item(index)?, item)))
                    .for_each(|(shape, item)| self.spend_on_reading(shape, item));
            }
            _ => {}
        }
    }
}

fn is_scalar_of(kind: &Kind, limits: &Limits, value: &Value) -> bool {
    match (kind, value) {
        (Kind::Any, _) | (Kind::Boolean, Value::Bool(_)) | (Kind::String, Value::String(_)) => true,
        (Kind::Integer(ty), Value::Number(number)) => {
            integer_of(number).is_some_and(|integer| limits.admit_integer(integer, *ty))
        }
        (Kind::Number(largest), Value::Number(number)) => number
            .as_f64()
            .is_some_and(|number| number.abs() <= *largest),
        (Kind::Choice(values), _) => values.iter().any(|(choice, _)| choice == value),
        _ => false,
    }
}

/// The digits of a 128-bit integer that no JSON number can hold.
fn is_wide_integer(digits: &str, ty: IntegerType, limits: &Limits) -> bool {
    ty.is_wide()
        && !digits.starts_with(['+', '0'])
        && match digits.parse::<i128>() {
            Ok(integer) => {
                !(i64::MIN.into()..=u64::MAX.into()).contains(&integer)
                    && limits.admit_integer(integer, ty)
            }
            Err(_) => {
                digits
                    .parse::<u128>()
                    .is_ok_and(|integer| integer <= ty.max)
                    && limits.max.is_none()
                    && limits.multiple_of.is_none()
            }
        }
}
