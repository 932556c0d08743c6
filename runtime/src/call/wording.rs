//! The sentence that refuses a value, whether the schema or the tool found the fault.

use serde_json::Value;

use crate::text::{echo, to_json};

/// Plainly not a real secret.
pub(crate) const PLACEHOLDER_FOR_SECRET: &str = "ASK-THE-USER";

const ASK_THE_USER: &str = " It is a secret: get the value from the user, and never make one up.";

/// The line for a fault that the tool itself found. `got` is none for a secret.
pub(crate) fn invalid_line(
    field: &str,
    got: Option<&Value>,
    expected: &str,
    example: &Value,
) -> String {
    format!(
        "{} Example: {field}={}",
        invalid(field, got, "", expected),
        to_json(example)
    )
}

pub(crate) fn invalid(field: &str, got: Option<&Value>, reason: &str, expected: &str) -> String {
    let echo = got.map(|got| format!(" {}", echo(got))).unwrap_or_default();
    let reason = if reason.is_empty() {
        String::new()
    } else {
        format!(" ({reason})")
    };
    format!(
        "Invalid {field}{echo}{reason}. Expected {}.{}",
        expected.trim_end_matches('.'),
        secrecy(got.is_none())
    )
}

pub(crate) fn secrecy(is_secret: bool) -> &'static str {
    if is_secret { ASK_THE_USER } else { "" }
}
