//! The constraints on one value, beside its kind.

use std::cmp::Ordering;
use std::collections::HashSet;

use serde_json::{Number, Value, json};

use super::numbers::{compare_numbers, is_multiple, normalized, significant_digits, whole_value};
use super::pattern::Pattern;
use super::{Bound, Condition, IntegerType, Shape, formats};
use crate::text::JsonObject;

/// What the author declared. The range that an integer type implies is in [`IntegerType`].
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Limits {
    pub(crate) min: Option<Bound>,
    pub(crate) max: Option<Bound>,
    pub(crate) multiple_of: Option<Number>,
    pub(crate) not_zero: bool,
    /// Whether a text here is another spelling of a number, as a decimal type's is. `min` and `max`
    /// then hold for it too.
    pub(crate) is_numeral: bool,
    /// Characters, items or entries.
    pub(crate) min_len: Option<u64>,
    pub(crate) max_len: Option<u64>,
    pub(crate) unique: bool,
    pub(crate) pattern: Option<Pattern>,
    pub(crate) format: Option<String>,
    /// The constraints that have shapes inside, which the validator checks itself.
    pub(crate) conditions: Vec<Condition>,
    /// The keywords that `conditions` came from, for refusals and the lock file.
    pub(crate) written: JsonObject,
}

impl Limits {
    /// Adds `other`, so that a value has to be within both.
    pub(crate) fn add(&mut self, other: Self) {
        self.min = Bound::tighter(self.min.take(), other.min, Ordering::Greater);
        self.max = Bound::tighter(self.max.take(), other.max, Ordering::Less);
        self.not_zero |= other.not_zero;
        self.is_numeral |= other.is_numeral;
        self.min_len = self.min_len.max(other.min_len);
        self.max_len = self.max_len.into_iter().chain(other.max_len).min();
        self.unique |= other.unique;
        self.conditions.extend(other.conditions);

        let second = Self {
            multiple_of: keep_first(&mut self.multiple_of, other.multiple_of),
            pattern: keep_first(&mut self.pattern, other.pattern),
            format: keep_first(&mut self.format, other.format),
            ..Self::default()
        };
        if let Some(pattern) = &second.pattern {
            self.note(json!({ "pattern": pattern.source() }));
        }
        if let Some(step) = &second.multiple_of {
            self.note(json!({ "multipleOf": step }));
        }
        if second != Self::default() {
            self.conditions.push(Condition::also(second.into()));
        }

        if self.written.is_empty() {
            self.written = other.written;
        } else if !other.written.is_empty() {
            self.note(other.written.into());
        }
    }

    fn note(&mut self, schema: Value) {
        if let Value::Array(all) = self.written.entry("allOf").or_insert_with(|| json!([])) {
            all.push(schema);
        }
    }

    /// The lowest and highest integer allowed. The top half of `u128` counts as `i128::MAX`.
    pub(crate) fn integer_range(&self, ty: IntegerType) -> (i128, i128) {
        let mut min = ty.min;
        let mut max = i128::try_from(ty.max).unwrap_or(i128::MAX);
        if let Some(bound) = &self.min {
            min = min.max(bound.first_integer(Ordering::Greater));
        }
        if let Some(bound) = &self.max {
            max = max.min(bound.first_integer(Ordering::Less));
        }
        (min, max)
    }

    pub(crate) fn admit_integer(&self, integer: i128, ty: IntegerType) -> bool {
        let (min, max) = self.integer_range(ty);
        let is_on_step = |step: &Number| match whole_value(step) {
            Some(step) => integer.checked_rem(step) == Some(0),
            None => Number::from_f64(integer as f64).is_some_and(|float| is_multiple(&float, step)),
        };
        (min..=max).contains(&integer)
            && !(self.not_zero && integer == 0)
            && self.multiple_of.as_ref().is_none_or(is_on_step)
    }

    pub(super) fn has_bounds(&self) -> bool {
        self.min.is_some() || self.max.is_some()
    }

    pub(crate) fn is_contradictory(&self) -> bool {
        let bounds = self.min.as_ref().zip(self.max.as_ref());
        let lengths = self.min_len.zip(self.max_len);
        bounds.is_some_and(|(min, max)| !max.admits(&min.value, Ordering::Less))
            || lengths.is_some_and(|(min, max)| min > max)
    }

    pub(crate) fn admit_length(&self, length: usize) -> bool {
        (self.min_len.unwrap_or(0)..=self.max_len.unwrap_or(u64::MAX)).contains(&(length as u64))
    }

    /// Whether `value` is within the limits that apply to its JSON type, `conditions` apart.
    pub(crate) fn admit(&self, value: &Value) -> bool {
        self.admit_with(value, &Pattern::is_match)
    }

    /// As [`Self::admit`], with `matches` to say whether a text matches the pattern.
    pub(crate) fn admit_with(&self, value: &Value, matches: &Matcher<'_>) -> bool {
        match value {
            Value::Number(number) => self.admit_number(number),
            Value::String(text) => self.admit_text(text, matches),
            Value::Array(items) => {
                self.admit_length(items.len()) && !(self.unique && has_duplicates(items))
            }
            Value::Object(entries) => self.admit_length(entries.len()),
            Value::Null | Value::Bool(_) => true,
        }
    }

    fn admit_number(&self, number: &Number) -> bool {
        let is_above = |min: &Bound| min.admits(number, Ordering::Greater);
        let is_below = |max: &Bound| max.admits(number, Ordering::Less);
        let is_on_step = |step| is_multiple(number, step);
        self.min.as_ref().is_none_or(is_above)
            && self.max.as_ref().is_none_or(is_below)
            && !(self.not_zero && number.as_f64() == Some(0.0))
            && self.multiple_of.as_ref().is_none_or(is_on_step)
    }

    /// A text that is no number, such as `10kb`, is left to its type.
    fn admit_numeral(&self, text: &str) -> bool {
        let text = text.trim();
        let Ok(float) = text.parse() else {
            return true;
        };
        let Some(rounded) = Number::from_f64(float) else {
            return false;
        };
        let number = text.parse().unwrap_or(rounded);
        // `100.000000000000000001` is read as 100, and is more.
        let is_rounded_onto = |bound: &Bound| {
            compare_numbers(&number, &bound.value).is_eq()
                && significant_digits(text) != significant_digits(&bound.value.to_string())
        };
        self.admit_number(&number) && !self.min.iter().chain(&self.max).any(is_rounded_onto)
    }

    fn admit_text(&self, text: &str, matches: &Matcher<'_>) -> bool {
        let has_length = self.min_len.or(self.max_len).is_some();
        let format = self.format.as_deref().and_then(formats::find);
        let pattern = self.pattern.as_ref();
        (!has_length || self.admit_length(text.chars().count()))
            && (!self.is_numeral || !self.has_bounds() || self.admit_numeral(text))
            && format.is_none_or(|format| (format.admits)(text))
            && pattern.is_none_or(|pattern| matches(pattern, text))
    }
}

type Matcher<'a> = dyn Fn(&Pattern, &str) -> bool + 'a;

/// The values of any type that are within the limits.
impl From<Limits> for Shape {
    fn from(limits: Limits) -> Self {
        Self {
            limits,
            ..Self::default()
        }
    }
}

/// Puts `new` into an empty `slot`. If the slot holds something else, `new` comes back.
fn keep_first<T: PartialEq>(slot: &mut Option<T>, new: Option<T>) -> Option<T> {
    if slot.is_none() {
        *slot = new;
        return None;
    }
    new.filter(|new| slot.as_ref() != Some(new))
}

fn has_duplicates(items: &[Value]) -> bool {
    let mut seen = HashSet::with_capacity(items.len());
    !items.iter().all(|item| seen.insert(normalized(item)))
}
