//! The constraints that judge one value without looking at its members' shapes.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::sync::OnceLock;

use serde_json::{Number, Value};

use super::formats;
use super::validator::KeywordCheck;
use crate::text::JsonObject;

/// What the author declared. The range that an integer type implies is in [`IntegerType`].
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Limits {
    pub(crate) min: Option<Bound>,
    pub(crate) max: Option<Bound>,
    pub(crate) multiple_of: Option<Number>,
    pub(crate) not_zero: bool,
    /// Characters, items or entries.
    pub(crate) min_len: Option<u64>,
    pub(crate) max_len: Option<u64>,
    pub(crate) unique: bool,
    pub(crate) pattern: Option<String>,
    pub(crate) format: Option<String>,
    /// Keywords of hand-written schemas, such as `not`. Only the validator understands them.
    pub(crate) other: JsonObject,
    keyword_check: Compiled,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Bound {
    pub(crate) value: Number,
    pub(crate) exclusive: bool,
}

/// The range of a Rust integer type.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct IntegerType {
    pub(crate) min: i128,
    pub(crate) max: u128,
}

/// A copy starts empty, because its limits may yet be changed.
#[derive(Default)]
struct Compiled(OnceLock<Box<Result<KeywordCheck, String>>>);

impl Clone for Compiled {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl PartialEq for Compiled {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl IntegerType {
    pub(crate) fn of(format: Option<&str>) -> Self {
        let format = format.unwrap_or_default();
        let bits = match format.trim_start_matches('u').strip_prefix("int") {
            Some("") => usize::BITS,
            Some(bits) => bits.parse().unwrap_or(64).clamp(8, 128),
            None => {
                return Self {
                    min: i64::MIN.into(),
                    max: u64::MAX.into(),
                };
            }
        };
        if format.starts_with('u') {
            Self {
                min: 0,
                max: u128::MAX >> (128 - bits),
            }
        } else {
            Self {
                min: i128::MIN >> (128 - bits),
                max: u128::MAX >> (129 - bits),
            }
        }
    }

    /// A JSON number holds 64 bits, so larger values of this type travel as strings of digits.
    pub(crate) fn is_wide(self) -> bool {
        self.max > u64::MAX.into()
    }

    /// Whether the type's range is small enough to be worth telling a model.
    pub(crate) fn is_narrow(self) -> bool {
        self.max <= u16::MAX.into()
    }
}

/// An integer as written: `7.0` is none.
pub(crate) fn integer_of(number: &Number) -> Option<i128> {
    number
        .as_i64()
        .map(i128::from)
        .or(number.as_u64().map(i128::from))
}

pub(crate) fn compare_numbers(left: &Number, right: &Number) -> Ordering {
    match (integer_of(left), integer_of(right)) {
        (Some(left), Some(right)) => left.cmp(&right),
        _ => left
            .as_f64()
            .partial_cmp(&right.as_f64())
            .unwrap_or(Ordering::Equal),
    }
}

impl Bound {
    pub(crate) fn inclusive(value: Number) -> Self {
        Self {
            value,
            exclusive: false,
        }
    }

    /// Whether `number` is on the `inside` of this bound.
    fn admits(&self, number: &Number, inside: Ordering) -> bool {
        let side = compare_numbers(number, &self.value);
        side == inside || side.is_eq() && !self.exclusive
    }

    /// The first integer inside, going by `step`.
    fn first_integer(&self, step: i128) -> i128 {
        let float = self.value.as_f64().unwrap_or_default();
        let rounded = if step > 0 {
            float.ceil()
        } else {
            float.floor()
        };
        let edge = integer_of(&self.value).unwrap_or(rounded as i128);
        edge.saturating_add(if self.exclusive && rounded == float {
            step
        } else {
            0
        })
    }

    fn tighter(left: Option<Self>, right: Option<Self>, inside: Ordering) -> Option<Self> {
        match (left, right) {
            (Some(left), Some(right)) => Some(if left.admits(&right.value, inside) {
                right
            } else {
                left
            }),
            (left, right) => left.or(right),
        }
    }
}

impl Limits {
    /// Both sets of limits at once.
    pub(crate) fn and(mut self, other: Self) -> Self {
        self.min = Bound::tighter(self.min, other.min, Ordering::Greater);
        self.max = Bound::tighter(self.max, other.max, Ordering::Less);
        self.multiple_of = self.multiple_of.or(other.multiple_of);
        self.not_zero |= other.not_zero;
        self.min_len = self.min_len.max(other.min_len);
        self.max_len = self.max_len.into_iter().chain(other.max_len).min();
        self.unique |= other.unique;
        self.format = self.format.or(other.format);
        match (&self.pattern, other.pattern) {
            (Some(own), Some(second)) if *own != second => {
                self.also(serde_json::json!({ "pattern": second }))
            }
            (None, pattern) => self.pattern = pattern,
            _ => {}
        }
        if !other.other.is_empty() {
            self.also(other.other.into());
        }
        self.keyword_check = Compiled::default();
        self
    }

    fn also(&mut self, schema: Value) {
        if let Value::Array(all) = self
            .other
            .entry("allOf")
            .or_insert_with(|| Value::Array(Vec::new()))
        {
            all.push(schema);
        }
    }

    /// The lowest and highest integer allowed. The top half of `u128` counts as `i128::MAX`.
    pub(crate) fn integer_range(&self, ty: IntegerType) -> (i128, i128) {
        let top = i128::try_from(ty.max).unwrap_or(i128::MAX);
        let min = self
            .min
            .as_ref()
            .map_or(ty.min, |min| min.first_integer(1).max(ty.min));
        let max = self
            .max
            .as_ref()
            .map_or(top, |max| max.first_integer(-1).min(top));
        (min, max)
    }

    pub(crate) fn admit_integer(&self, integer: i128, ty: IntegerType) -> bool {
        let (min, max) = self.integer_range(ty);
        (min..=max).contains(&integer)
            && !(self.not_zero && integer == 0)
            && self
                .multiple_of
                .as_ref()
                .is_none_or(|step| match integer_of(step) {
                    Some(step) => integer.checked_rem(step) == Some(0),
                    None => is_multiple(integer as f64, step),
                })
    }

    pub(crate) fn is_contradictory(&self) -> bool {
        self.min
            .as_ref()
            .zip(self.max.as_ref())
            .is_some_and(|(min, max)| !max.admits(&min.value, Ordering::Less))
            || self
                .min_len
                .zip(self.max_len)
                .is_some_and(|(min, max)| min > max)
    }

    pub(crate) fn admit_length(&self, length: usize) -> bool {
        (self.min_len.unwrap_or(0)..=self.max_len.unwrap_or(u64::MAX)).contains(&(length as u64))
    }

    pub(crate) fn admit(&self, value: &Value) -> bool {
        let is_within = match value {
            Value::Number(number) => {
                let float = number.as_f64().unwrap_or_default();
                self.min
                    .as_ref()
                    .is_none_or(|min| min.admits(number, Ordering::Greater))
                    && self
                        .max
                        .as_ref()
                        .is_none_or(|max| max.admits(number, Ordering::Less))
                    && !(self.not_zero && float == 0.0)
                    && self
                        .multiple_of
                        .as_ref()
                        .is_none_or(|step| is_multiple(float, step))
            }
            Value::String(text) => {
                self.min_len.or(self.max_len).is_none() || self.admit_length(text.chars().count())
            }
            Value::Array(items) => {
                self.admit_length(items.len()) && !(self.unique && has_duplicates(items))
            }
            Value::Object(entries) => self.admit_length(entries.len()),
            Value::Null | Value::Bool(_) => true,
        };
        is_within
            && self
                .keyword_check()
                .is_none_or(|check| check.as_ref().is_ok_and(|check| check.admits(value)))
    }

    /// The validator's check of the pattern, the format and `other`, if there is one of those.
    pub(crate) fn keyword_check(&self) -> Option<&Result<KeywordCheck, String>> {
        let is_needed = self.pattern.is_some()
            || self.format.as_deref().is_some_and(formats::is_checked)
            || !self.other.is_empty();
        is_needed.then(|| {
            &**self
                .keyword_check
                .0
                .get_or_init(|| Box::new(KeywordCheck::new(self)))
        })
    }
}

/// With room for the error of binary fractions: 0.3 is a multiple of 0.1.
fn is_multiple(number: f64, step: &Number) -> bool {
    let steps = number / step.as_f64().unwrap_or(1.0);
    (steps - steps.round()).abs() <= steps.abs() * 4.0 * f64::EPSILON
}

fn has_duplicates(items: &[Value]) -> bool {
    let mut seen = HashSet::with_capacity(items.len());
    !items.iter().all(|item| seen.insert(item))
}
