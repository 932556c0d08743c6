//! Mistakes. They are syn's errors, since darling's underline only the first of several tokens.

use std::fmt::Display;

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::Error;

/// Every mistake found so far; independent ones are reported together.
#[derive(Default)]
pub(crate) struct Errors(Vec<Error>);

impl Errors {
    pub(crate) fn push(&mut self, error: Error) {
        self.0.push(error);
    }

    pub(crate) fn handle(&mut self, result: syn::Result<()>) {
        self.0.extend(result.err());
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
