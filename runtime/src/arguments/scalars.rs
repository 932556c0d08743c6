//! The repairs of a single value: the same meaning, in the JSON type or spelling that is wanted.

use serde_json::{Number, Value};

use crate::schema::{EXACT_FLOATS_END, Kind, integer_of, significant_digits};

/// From here on, a float keeps too few decimals to show that it was written as a whole number:
/// `4503599627370497.5` is parsed as `4503599627370498.0`.
const WHOLE_FLOATS_END: f64 = 1e14;

/// A longer text is not compared with an enum's values.
const MAX_CONSTANT_BYTES: usize = 1024;

pub(super) fn repaired(kind: &Kind, value: &Value) -> Option<Value> {
    match (kind, value) {
        (Kind::Boolean, Value::String(word)) => boolean(word).map(Value::Bool),
        (Kind::Integer(_), _) => integer(value).map(Value::Number),
        (Kind::Number(_), Value::String(digits)) => float(digits).map(Value::Number),
        (Kind::String, _) => digits(value).map(Value::String),
        (Kind::Enum(constants), _) => {
            let values: Vec<_> = constants.iter().map(|constant| &constant.value).collect();
            constant(&values, value)
        }
        _ => None,
    }
}

/// Whether `value` is a number so large that JavaScript or `f64` may have changed its last digits.
pub(super) fn may_be_rounded(value: &Value) -> bool {
    let end = if value.is_f64() {
        WHOLE_FLOATS_END
    } else {
        EXACT_FLOATS_END
    };
    value.as_f64().is_some_and(|number| number.abs() >= end)
}

fn digits(value: &Value) -> Option<String> {
    let integer = integer_of(value.as_number()?)?;
    (!may_be_rounded(value)).then(|| integer.to_string())
}

fn boolean(word: &str) -> Option<bool> {
    let is = |truth: &bool| word.trim().eq_ignore_ascii_case(&truth.to_string());
    [true, false].into_iter().find(is)
}

fn integer(value: &Value) -> Option<Number> {
    let number = match value {
        Value::Number(number) => number.clone(),
        Value::String(digits) => number_in(digits)?,
        _ => return None,
    };
    if integer_of(&number).is_some() {
        return Some(number);
    }
    let whole = number.as_f64().filter(|float| float.fract() == 0.0)?;
    let is_exact = match value.as_str() {
        // "7.00000000000000001" parses as 7.0, and "1e-999" as 0.0.
        Some(digits) => {
            whole.abs() < EXACT_FLOATS_END
                && significant_digits(digits) == significant_digits(&whole.to_string())
        }
        None => !may_be_rounded(value),
    };
    is_exact.then(|| (whole as i64).into())
}

fn float(digits: &str) -> Option<Number> {
    let number = number_in(digits)?;
    let float = number.as_f64()?;
    let is_lost = if digits.contains(['.', 'e', 'E']) {
        float == 0.0 && !significant_digits(digits).is_empty()
    } else {
        format!("{float:.0}") != digits.trim()
    };
    (!is_lost).then_some(number)
}

/// A number as JSON writes it. "007" and "1,000" may mean something else.
fn number_in(digits: &str) -> Option<Number> {
    digits.trim().parse().ok()
}

/// The one of `constants` that `value` spells in another letter case or JSON type, or with spaces
/// around it.
pub(super) fn constant(constants: &[&Value], value: &Value) -> Option<Value> {
    if constants.contains(&value)
        || value
            .as_str()
            .is_some_and(|it| it.len() > MAX_CONSTANT_BYTES)
    {
        return None;
    }
    let as_text = value.as_str().map(String::from).or_else(|| digits(value));
    let as_text = as_text.map(|text| text.trim().to_lowercase());
    let as_integer = integer(value);
    let as_boolean = value.as_str().and_then(boolean);
    let mut meant = constants.iter().copied().filter(|constant| match constant {
        Value::String(text) => as_text == Some(text.trim().to_lowercase()),
        Value::Number(number) => as_integer.as_ref() == Some(number),
        Value::Bool(truth) => as_boolean == Some(*truth),
        _ => false,
    });
    let first = meant.next()?;
    meant.all(|other| other == first).then(|| first.clone())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::{digits, integer};

    #[test]
    fn a_number_that_may_have_been_rounded_is_not_repaired() {
        let parsed = |json| serde_json::from_str::<Value>(json).unwrap();
        assert_eq!(
            integer(&parsed("1700000000000.0")),
            Some(1_700_000_000_000_u64.into())
        );
        assert_eq!(integer(&parsed("4503599627370497.5")), None);
        assert_eq!(integer(&parsed("2251799813685248.1")), None);
        assert_eq!(
            digits(&json!((1_u64 << 53) - 1)).unwrap(),
            "9007199254740991"
        );
        assert_eq!(digits(&json!(1_u64 << 53)), None);
        assert_eq!(digits(&json!(-(1_i64 << 53))), None);
    }
}
