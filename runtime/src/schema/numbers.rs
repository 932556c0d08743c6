//! JSON numbers compared exactly, and the bounds on them.

use std::cmp::Ordering;

use serde_json::{Number, Value};

use crate::text::object_of;

/// 2^53. From here on, a float no longer tells neighbouring integers apart.
pub(crate) const EXACT_FLOATS_END: f64 = 9_007_199_254_740_992.0;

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

impl IntegerType {
    /// The type that schemars names with `format`, such as `uint16`. Without one, any 64-bit integer.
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

/// The integer that `number` equals, however it is written.
pub(super) fn whole_value(number: &Number) -> Option<i128> {
    let float = number.as_f64().unwrap_or_default();
    let is_whole = float.fract() == 0.0 && float.abs() < i128::MAX as f64;
    integer_of(number).or(is_whole.then_some(float as i128))
}

pub(crate) fn compare_numbers(left: &Number, right: &Number) -> Ordering {
    match (whole_value(left), whole_value(right)) {
        (Some(left), Some(right)) => left.cmp(&right),
        _ => left
            .as_f64()
            .partial_cmp(&right.as_f64())
            .unwrap_or(Ordering::Equal),
    }
}

/// Such as `125` for `-0.01250e3`.
pub(crate) fn significant_digits(number: &str) -> String {
    let mantissa = number.split(['e', 'E']).next().unwrap_or_default();
    let digits: String = mantissa.chars().filter(char::is_ascii_digit).collect();
    digits.trim_matches('0').into()
}

/// Exact for a whole step. Otherwise with room for the error of binary fractions, so that 0.3 is a
/// multiple of 0.1.
pub(super) fn is_multiple(number: &Number, step: &Number) -> bool {
    let float = number.as_f64().unwrap_or_default();
    let float_step = step.as_f64().unwrap_or(1.0);
    match (whole_value(number), whole_value(step)) {
        (Some(number), Some(step)) => number.checked_rem(step) == Some(0),
        (None, Some(_)) => float % float_step == 0.0,
        (_, None) => {
            let steps = float / float_step;
            (steps - steps.round()).abs() <= steps.abs() * 4.0 * f64::EPSILON
        }
    }
}

/// Equality as JSON Schema has it, where `1.0` is `1` at any depth.
pub(crate) fn is_same_value(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => compare_numbers(left, right).is_eq(),
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(a, b)| is_same_value(a, b))
        }
        (Value::Object(left), Value::Object(right)) => {
            let has_twin = |(key, value)| {
                right
                    .get::<String>(key)
                    .is_some_and(|twin| is_same_value(value, twin))
            };
            left.len() == right.len() && left.iter().all(has_twin)
        }
        _ => left == right,
    }
}

/// `value` with each whole float as an integer, so that `==` and a hash agree with
/// [`is_same_value`].
pub(super) fn normalized(value: &Value) -> Value {
    match value {
        Value::Number(number) => whole_value(number)
            .and_then(Number::from_i128)
            .map_or_else(|| value.clone(), Value::Number),
        Value::Array(items) => items.iter().map(normalized).collect(),
        Value::Object(entries) => {
            let entries = entries.iter();
            object_of(entries.map(|(key, value)| (key.clone(), normalized(value)))).into()
        }
        _ => value.clone(),
    }
}

impl Bound {
    pub(crate) fn inclusive(value: Number) -> Self {
        Self {
            value,
            exclusive: false,
        }
    }

    /// Whether `number` is on the `inside` of this bound: `Greater` for a minimum.
    pub(super) fn admits(&self, number: &Number, inside: Ordering) -> bool {
        let side = compare_numbers(number, &self.value);
        side == inside || side.is_eq() && !self.exclusive
    }

    /// The integer nearest to this bound on its `inside`.
    pub(super) fn first_integer(&self, inside: Ordering) -> i128 {
        let float = self.value.as_f64().unwrap_or_default();
        match whole_value(&self.value) {
            Some(edge) if self.exclusive => edge.saturating_add(inside as i128),
            Some(edge) => edge,
            None if inside.is_gt() => float.ceil() as i128,
            None => float.floor() as i128,
        }
    }

    pub(super) fn tighter(
        left: Option<Self>,
        right: Option<Self>,
        inside: Ordering,
    ) -> Option<Self> {
        match (left, right) {
            (Some(left), Some(right)) if left.admits(&right.value, inside) => Some(right),
            (left, right) => left.or(right),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_integer_is_not_rounded_to_compare_it_with_a_float() {
        let float = json!(9_007_199_254_740_992.0);
        assert!(is_same_value(&json!(9_007_199_254_740_992_u64), &float));
        assert!(!is_same_value(&json!(9_007_199_254_740_993_u64), &float));
        assert!(is_same_value(&json!([{"a": 1}]), &json!([{"a": 1.0}])));
    }

    #[test]
    fn whole_steps_are_exact_and_fractions_are_not() {
        let is_multiple = |number: &str, step: &str| {
            is_multiple(&number.parse().unwrap(), &step.parse().unwrap())
        };
        assert!(is_multiple("0.3", "0.1") && is_multiple("1e300", "1"));
        assert!(!is_multiple("9007199254740993", "2"));
        assert!(!is_multiple("1.0000000000000002", "1"));
    }
}
