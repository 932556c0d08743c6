//! Why a Rust type refused a value, without serde's vocabulary.

use std::fmt::{self, Display};

use serde::de::{self, Expected, Unexpected};

use super::path::{Path, Step};
use super::watch::{Complaint, Raised};
use crate::text::listed;

#[derive(Debug)]
pub struct ReadError(Box<Details>);

#[derive(Debug)]
struct Details {
    /// Innermost step first.
    steps: Vec<Step>,
    /// Empty where the schema says it better.
    reason: String,
    blame: Blame,
}

/// What is at fault at the end of an error's path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Blame {
    Value,
    Key,
    /// This field was given twice, so under two of its names.
    Duplicate(&'static str),
    /// A struct with these names and aliases of fields was wanted.
    NoStruct(&'static [&'static str]),
}

impl ReadError {
    fn new(reason: String, blame: Blame) -> Self {
        Self(Box::new(Details {
            steps: Vec::new(),
            reason,
            blame,
        }))
    }

    /// For what the schema says better. Asking a derived visitor would compile two more functions.
    pub(super) fn unsaid(blame: Blame) -> Self {
        Self::new(String::new(), blame)
    }

    pub(super) fn wants(expected: &dyn Expected) -> Self {
        let expected = expected.to_string();
        // Derived and primitive visitors name a Rust type, which the schema says in better words.
        let rust_words = ["struct ", "enum ", "tuple ", "variant ", "unit "];
        if is_primitive(&expected) || rust_words.iter().any(|word| expected.contains(word)) {
            return Self::unsaid(Blame::Value);
        }
        Self::new(format!("it must be {expected}"), Blame::Value)
    }

    pub(super) fn at(mut self, step: Step) -> Self {
        self.0.steps.push(step);
        self
    }

    pub(crate) fn under(self, key: &str) -> Self {
        self.at(Step::Key(key.into()))
    }

    pub(super) fn at_key(mut self, key: &str) -> Self {
        self.0.blame = Blame::Key;
        self.under(key)
    }

    fn noted_as_refusal(self) -> Self {
        Raised::note(Complaint::Refusal(self.0.reason.clone()));
        self
    }

    fn from_message(message: String) -> Self {
        // These two of serde's own messages name a Rust type and nothing else.
        if message.starts_with("data did not match any variant") {
            Raised::note_unmatched();
            Self::unsaid(Blame::Value)
        } else if message.starts_with("no variant of enum") {
            Self::unsaid(Blame::Value)
        } else {
            Self::new(message, Blame::Value).noted_as_refusal()
        }
    }

    pub(crate) fn path(&self) -> Path {
        Path(self.0.steps.iter().rev().cloned().collect())
    }

    pub(crate) fn blame(&self) -> Blame {
        self.0.blame
    }
}

/// Such as `u8`.
fn is_primitive(expected: &str) -> bool {
    !expected.contains(' ')
}

impl de::Error for ReadError {
    fn custom<T: Display>(reason: T) -> Self {
        Self::from_message(reason.to_string())
    }

    fn invalid_type(got: Unexpected<'_>, expected: &dyn Expected) -> Self {
        match got {
            Unexpected::Bytes(_) => Raised::note_unreadable(),
            _ => Raised::note(Complaint::Mismatch),
        }
        Self::wants(expected)
    }

    fn invalid_value(got: Unexpected<'_>, expected: &dyn Expected) -> Self {
        // An integer type's range is known from the schema, as its JSON type is.
        if matches!(got, Unexpected::Bytes(_)) || is_primitive(&expected.to_string()) {
            return Self::invalid_type(got, expected);
        }
        Self::wants(expected).noted_as_refusal()
    }

    fn invalid_length(_: usize, expected: &dyn Expected) -> Self {
        Self::wants(expected).noted_as_refusal()
    }

    fn unknown_variant(_: &str, known: &'static [&'static str]) -> Self {
        let known = listed(known.iter().map(ToString::to_string));
        Self::new(format!("it must be one of: {known}"), Blame::Value)
    }

    fn unknown_field(field: &str, _: &'static [&'static str]) -> Self {
        Self::unsaid(Blame::Key).under(field)
    }

    fn missing_field(field: &'static str) -> Self {
        Raised::note(Complaint::Missing(field));
        Self::new(format!("it lacks {field}"), Blame::Value)
    }

    fn duplicate_field(field: &'static str) -> Self {
        Self::new(format!("it has {field} twice"), Blame::Duplicate(field))
    }
}

impl Display for ReadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.reason)
    }
}

impl std::error::Error for ReadError {}
