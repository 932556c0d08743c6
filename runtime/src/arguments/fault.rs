//! One line of a refusal: the field, what was expected, and an example.

use std::fmt;

use serde_json::Value;

use super::path::Path;
use crate::text::{cut, printable};

/// The most characters of a caller's value or key that a refusal repeats.
pub(super) const MAX_ECHO: usize = 80;

const ASK_THE_USER: &str = " It is a secret: get the value from the user, and never make one up.";

pub(super) struct Fault {
    /// Everything before the example.
    pub(super) finding: String,
    /// An unknown key, which the next call leaves out.
    pub(super) remove: Option<Path>,
    /// What the next call should have.
    pub(super) example: Option<(Path, Value)>,
}

impl Fault {
    /// `got` is none for a secret. `reason` is a deserializer's, and may be empty.
    pub(super) fn invalid(
        path: &Path,
        got: Option<&Value>,
        reason: &str,
        expected: &str,
        example: Value,
    ) -> Self {
        Self {
            finding: invalid(&path.to_string(), got, reason, expected),
            remove: None,
            example: Some((path.clone(), example)),
        }
    }

    pub(super) fn missing(path: Path, is_secret: bool, expected: &str, example: Value) -> Self {
        let finding = format!("Missing {path}. Expected {expected}.{}", secrecy(is_secret));
        Self {
            finding,
            remove: None,
            example: Some((path, example)),
        }
    }

    pub(super) fn misspelt(path: Path, meant: Path, is_secret: bool, example: Value) -> Self {
        let finding = format!(
            "Unknown argument {path}. Did you mean {meant}?{}",
            secrecy(is_secret)
        );
        Self {
            finding,
            remove: Some(path),
            example: Some((meant, example)),
        }
    }

    pub(super) fn unknown(path: Path, expected: &str) -> Self {
        Self {
            finding: format!("Unknown argument {path}. Expected {expected}."),
            remove: Some(path),
            example: None,
        }
    }

    pub(super) fn place(&self) -> Option<&Path> {
        self.example
            .as_ref()
            .map(|(path, _)| path)
            .or(self.remove.as_ref())
    }

    /// Does what a model that follows the line would do.
    pub(super) fn apply(&self, arguments: &mut Value) {
        if let Some(path) = &self.remove {
            path.put(arguments, None);
        }
        if let Some((path, example)) = &self.example {
            path.put(arguments, Some(example.clone()));
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let finding = printable(&self.finding).replace('\n', " ");
        match (&self.example, &self.remove) {
            (Some((path, example)), _) => {
                write!(formatter, "{finding} Example: {path}={}", to_json(example))
            }
            (None, Some(path)) => write!(formatter, "{finding} Example: omit {path}"),
            (None, None) => formatter.write_str(&finding),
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
    format!(
        "{} Example: {field}={}",
        invalid(field, got, "", expected),
        to_json(example)
    )
}

fn invalid(field: &str, got: Option<&Value>, reason: &str, expected: &str) -> String {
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

fn secrecy(is_secret: bool) -> &'static str {
    if is_secret { ASK_THE_USER } else { "" }
}

/// The start of a value's JSON. A huge value is never written out whole.
pub(super) fn echo(value: &Value) -> String {
    let mut start = [0; 4 * MAX_ECHO + 4];
    let mut room = &mut start[..];
    // The only error is that there is no more room.
    let _ = serde_json::to_writer(&mut room, value);
    let unused = room.len();
    cut(
        &printable(&String::from_utf8_lossy(&start[..start.len() - unused])),
        MAX_ECHO,
    )
    .into()
}

/// JSON on one line, whatever a reader takes for a line break.
pub(super) fn to_json(value: &Value) -> String {
    printable(&value.to_string()).into()
}
