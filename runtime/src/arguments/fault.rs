//! One line of a refusal: the field, what was expected, and an example.

use std::fmt;

use serde_json::Value;

use crate::call::wording::{Got, example_json, invalid};
use crate::decode::Path;
use crate::text::printable;

pub(super) struct Fault {
    /// Everything before the example.
    finding: String,
    /// An unknown key, which the next call leaves out.
    pub(super) remove: Option<Path>,
    pub(super) example: Option<Example>,
    /// Whether this is a further line about the fault before it, and so does not count as one.
    pub(super) continues: bool,
}

/// What the next call should have.
pub(super) struct Example {
    pub(super) path: Path,
    pub(super) value: Value,
}

impl Fault {
    fn new(finding: String, remove: Option<Path>, example: Option<Example>) -> Self {
        Self {
            finding,
            remove,
            example,
            continues: false,
        }
    }

    /// `reason` is a deserializer's, and may be empty.
    pub(super) fn invalid(
        path: Path,
        got: Got<'_>,
        reason: &str,
        expected: &str,
        value: Value,
    ) -> Self {
        let finding = invalid(&path.to_string(), got, reason, expected);
        Self::new(finding, None, Some(Example { path, value }))
    }

    pub(super) fn missing(path: Path, expected: &str, value: Value) -> Self {
        let finding = format!("Missing {path}. Expected {expected}.");
        Self::new(finding, None, Some(Example { path, value }))
    }

    pub(super) fn misspelt(written: Path, path: Path, value: Value) -> Self {
        let finding = format!("Unknown argument {written}. Did you mean {path}?");
        Self::new(finding, Some(written), Some(Example { path, value }))
    }

    /// One of the arguments that were sent inside `wrapper`.
    pub(super) fn wrapped(wrapper: Path, path: Path, value: Value) -> Self {
        let finding = format!("Unknown argument {wrapper}. Expected its keys one level up.");
        Self::new(finding, Some(wrapper), Some(Example { path, value }))
    }

    pub(super) fn unknown(path: Path, expected: &str) -> Self {
        let finding = format!("Unknown argument {path}. Expected {expected}.");
        Self::new(finding, Some(path), None)
    }

    /// A known key that cannot stand where it does.
    pub(super) fn unwanted(path: Path, expected: &str) -> Self {
        let finding = invalid(&path.to_string(), Got::Withheld, "", expected);
        Self::new(finding, Some(path), None)
    }

    /// Adds a sentence before the example. `note` starts with a space, or is empty.
    pub(super) fn with_note(mut self, note: &str) -> Self {
        self.finding.push_str(note);
        self
    }

    pub(super) fn place(&self) -> Option<&Path> {
        let example = self.example.as_ref().map(|example| &example.path);
        example.or(self.remove.as_ref())
    }

    /// Does what a model that follows the line would do.
    pub(super) fn apply(&self, arguments: &mut Value) {
        if let Some(path) = &self.remove {
            path.remove(arguments);
        }
        if let Some(Example { path, value }) = &self.example {
            path.set(arguments, value.clone());
        }
    }
}

pub(super) fn count(faults: &[Fault]) -> usize {
    faults.iter().filter(|fault| !fault.continues).count()
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&printable(&self.finding).replace('\n', " "))?;
        match (&self.example, &self.remove) {
            (Some(Example { path, value }), _) if path.is_root() => {
                write!(formatter, " Example: {}", example_json(value))
            }
            (Some(Example { path, value }), _) => {
                write!(formatter, " Example: {path}={}", example_json(value))
            }
            (None, Some(path)) => write!(formatter, " Example: omit {path}"),
            (None, None) => Ok(()),
        }
    }
}
