//! The sentence that refuses a value, whether the schema or the tool found the fault.

use serde_json::Value;

use crate::text::{echo, to_json};

/// Plainly not a real secret.
pub(crate) const PLACEHOLDER_FOR_SECRET: &str = "ASK-THE-USER";

pub(crate) const ASK_THE_USER: &str =
    " It is a secret: get the value from the user, and never make one up.";

/// What a refusal says about the value that it refuses.
#[derive(Clone, Copy)]
pub(crate) enum Got<'a> {
    Shown(&'a Value),
    /// Nothing, since a secret may be inside it, or its digits may be wrong.
    Withheld,
    Secret,
}

impl<'a> Got<'a> {
    pub(crate) fn shown(self) -> Option<&'a Value> {
        match self {
            Self::Shown(value) => Some(value),
            Self::Withheld | Self::Secret => None,
        }
    }
}

/// The line for a fault that the tool itself found. `got` is none for a secret.
pub(crate) fn invalid_line(
    field: &str,
    got: Option<&Value>,
    expected: &str,
    example: &Value,
) -> String {
    let finding = invalid(field, got.map_or(Got::Secret, Got::Shown), "", expected);
    format!("{finding} Example: {field}={}", example_json(example))
}

/// `reason` is a deserializer's, and may be empty.
pub(crate) fn invalid(field: &str, got: Got<'_>, reason: &str, expected: &str) -> String {
    let mut finding = format!("Invalid {field}");
    if let Got::Shown(value) = got {
        finding += &format!(" {}", echo(value));
    }
    if !reason.is_empty() {
        finding += &format!(" ({reason})");
    }
    finding += &format!(". Expected {}.", expected.trim_end_matches('.'));
    if let Got::Secret = got {
        finding += ASK_THE_USER;
    }
    finding
}

/// A value that spells "Example:" would be taken for the start of the line's example, so that
/// colon is escaped.
pub(crate) fn example_json(example: &Value) -> String {
    to_json(example).replace("Example:", r"Example\u003a")
}
