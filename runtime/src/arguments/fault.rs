//! One line of a refusal: the field, what was expected, and an example.

use std::fmt;

use serde_json::Value;

use crate::call::wording::{invalid, secrecy};
use crate::decode::Path;
use crate::text::{printable, to_json};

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
