//! The checks of `valid::description`, for text that only the compiler can read.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

use super::checks::panic_if;
use crate::attr::{Text, ToolOptions};
use crate::valid::description::{self, MAX_CHARACTERS, PLACEHOLDERS};

/// The items of each part, as the table holds them.
pub(super) fn parts(options: &ToolOptions) -> Vec<Vec<TokenStream>> {
    let mut parts = Vec::new();
    let mut index = 0;
    for texts in options.parts() {
        let mut items = Vec::new();
        for text in texts {
            items.push(reference(index, text));
            index += 1;
        }
        parts.push(items);
    }
    parts
}

/// The description's item at `index`. A const gets a name, so one of the wrong type is one error.
fn reference(index: usize, text: &Text) -> TokenStream {
    match text.literal {
        Some(_) => text.to_token_stream(),
        None => format_ident!("__TEXT_{index}", span = text.span).into_token_stream(),
    }
}

/// One const for all checks: evaluation stops at the first failure, so none causes another.
pub(super) fn checks(options: &ToolOptions) -> Option<TokenStream> {
    let items = options.description();
    let (_, first_const) = items.iter().find(|(_, text)| text.literal.is_none())?;
    let mut definitions = Vec::new();
    let mut checks = Vec::new();
    let mut names = Vec::new();
    for (index, (part, text)) in items.iter().enumerate() {
        if text.literal.is_some() {
            continue;
        }
        let name = reference(index, text);
        definitions.push(quote!(const #name: &::core::primitive::str = #text;));
        let words = PLACEHOLDERS;
        let says_nothing = quote!(__t::is_placeholder(#name, &[#(#words),*]));
        checks.push(panic_if(
            says_nothing,
            text.span,
            &description::says_nothing(part),
        ));
        for (other_index, (other_part, other_text)) in items.iter().enumerate() {
            // Two consts are compared once, when the later one has its turn.
            if other_index < index || other_text.literal.is_some() {
                let other = reference(other_index, other_text);
                let repeats = quote!(__t::reads_the_same(#name, #other));
                let message = description::repeats(part, other_part);
                checks.push(panic_if(repeats, text.span, &message));
            }
        }
        names.push(name);
    }
    if !description::allows_length(options) {
        let room = MAX_CHARACTERS - description::known_length(options);
        let is_too_long = quote!(__t::is_longer(&[#(#names),*], #room));
        let message = description::too_long("is too long");
        checks.push(panic_if(is_too_long, first_const.span, &message));
    }
    Some(quote!(#(#definitions)* const _: () = { #(#checks)* };))
}
