//! Gives a decimal type the digits that were sent. From the `f64` of 19.99, `BigDecimal` would
//! read 19.98999…; from the text "19.99" it reads 19.99.

use serde_json::Value;

use super::validator::{Validator, visit_members_mut};
use crate::schema::{Kind, Shape};

/// schemars' pattern for the input of `rust_decimal` and `bigdecimal`, which is all that tells them
/// from other types that take a text or a number.
const DECIMAL_INPUT: &str = r"^-?\d+(\.\d+)?([eE]\d+)?$";

/// Whether this is the branch of a decimal type that takes a text.
pub(super) fn is_decimal_text(shape: &Shape) -> bool {
    let pattern = shape.limits.pattern.as_ref();
    shape.limits.is_numeral && pattern.is_some_and(|it| it.source() == DECIMAL_INPUT)
}

impl Validator<'_> {
    /// In a valid `value`, writes each float that a decimal type will read as a text.
    pub(super) fn spell_decimals(&self, shape: &Shape, value: &mut Value) {
        let shape = self.schema.resolve(shape);
        match (&shape.kind, &*value) {
            (Kind::Union(branches), Value::Number(number)) if number.is_f64() => {
                // A float prints with the fewest digits that identify it, and with no exponent.
                let text: Value = number.as_f64().map(|float| float.to_string()).into();
                if self.is_read_as_a_decimal(branches, &text) {
                    *value = text;
                }
            }
            (Kind::Union(branches), Value::Array(_) | Value::Object(_)) => {
                // Among several, a text in place of a number could make serde choose another.
                let candidates: Vec<_> = self.complete_candidates(branches, value).collect();
                if let [only] = candidates[..] {
                    self.spell_decimals(only, value);
                }
            }
            _ => visit_members_mut(shape, value, &mut |shape, member| {
                self.spell_decimals(shape, member);
            }),
        }
    }

    /// Whether serde gives a float and its `text` alike to a decimal type, and to no variant of an
    /// untagged enum that comes before it.
    fn is_read_as_a_decimal(&self, branches: &[Shape], text: &Value) -> bool {
        let takes_either = |branch: &&Shape| match branch.kind {
            Kind::Number(_) => true,
            Kind::Enum(_) => self.accepts(branch, text),
            _ => self.is_for(branch, text),
        };
        let first = branches.iter().find(takes_either);
        first.is_some_and(|branch| is_decimal_text(branch) && self.accepts(branch, text))
    }
}
