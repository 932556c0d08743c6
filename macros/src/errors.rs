//! Mistakes. They are syn's errors, since darling's underline only the first of several tokens.

use std::fmt::Display;

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::Error;

/// How alike two names must be, by Jaro-Winkler, for one to be offered in place of the other.
const MIN_SIMILARITY: f64 = 0.8;

/// Every mistake found so far; independent ones are reported together.
#[derive(Default)]
pub(crate) struct Errors(Vec<Error>);

impl Errors {
    pub(crate) fn push(&mut self, error: Error) {
        self.0.push(error);
    }

    /// Keeps the error of a step that failed, and gives the value of one that did not.
    pub(crate) fn handle<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(error) => {
                self.push(error);
                None
            }
        }
    }

    /// The errors, or without any, what `expand` gives.
    pub(crate) fn or_else(self, expand: impl FnOnce() -> TokenStream) -> TokenStream {
        if self.0.is_empty() {
            expand()
        } else {
            self.0.iter().map(Error::to_compile_error).collect()
        }
    }
}

pub(crate) fn error(at: Span, message: impl Display) -> Error {
    Error::new(at, message)
}

pub(crate) fn error_on(tokens: impl ToTokens, message: impl Display) -> Error {
    Error::new_spanned(tokens, message)
}

/// A span that errors show at `place`, and that lints know to be a macro's.
pub(crate) fn generated_at(place: Span) -> Span {
    Span::call_site().located_at(place)
}

/// The known name that `written` is most likely a misspelling of.
pub(crate) fn nearest<'a>(written: &str, known: &[&'a str]) -> Option<&'a str> {
    let written = written.to_lowercase();
    let similarity = |name: &str| strsim::jaro_winkler(&written, &name.to_lowercase());
    // In a word as short as `ask`, one swap already brings the similarity far down.
    let is_one_slip_away = |name: &str| strsim::osa_distance(&written, name) == 1;
    known
        .iter()
        .copied()
        .filter(|name| similarity(name) > MIN_SIMILARITY || is_one_slip_away(name))
        .max_by(|left, right| similarity(left).total_cmp(&similarity(right)))
}

/// What to write in place of an unknown name: the nearest of `known`, or else all of these `nouns`.
pub(crate) fn alternatives(written: &str, known: &[&str], nouns: &str) -> String {
    match nearest(written, known) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if known.is_empty() => format!("there are no {nouns}"),
        None => format!("the {nouns} are `{}`", known.join("`, `")),
    }
}
