//! Checks that need a type or the value of a const. They fail under `cargo check` too.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::parameters;
use crate::ast::{Argument, Tool};
use crate::attr::ToolOptions;
use crate::errors::generated_at;
use crate::text::Text;
use crate::valid::description::{self, MAX_CHARACTERS, PLACEHOLDERS};

pub(super) fn for_the_compiler(tool: &Tool) -> TokenStream {
    tool.arguments
        .iter()
        .filter_map(argument)
        .chain(const_text(&tool.options))
        .collect()
}

/// Only an injected argument can do without a name and a doc, and it cannot have rules.
fn argument(argument: &Argument) -> Option<TokenStream> {
    let at = || argument.original.pat.span();
    let (must_be_injected, at, message) = match &argument.name {
        _ if argument.rules.flatten => (
            false,
            at(),
            "an injected argument has no fields to `flatten`; remove `#[arg]`".into(),
        ),
        None => (
            true,
            at(),
            "the model needs a name for this argument; write `name: Type`".into(),
        ),
        Some(name) if !argument.is_documented() => {
            let name = match &*argument.original.pat {
                syn::Pat::Ident(binding) => binding.ident.to_string(),
                _ => name.clone(),
            };
            (
                true,
                at(),
                format!(
                    "`{name}` has no doc comment; above it, tell the model what to pass: `/// Words to look for.`"
                ),
            )
        }
        Some(_) => return None,
    };
    let source = parameters::source(argument, Span::call_site());
    let fails = if must_be_injected {
        quote!(!#source.is_injected())
    } else {
        quote!(#source.is_injected())
    };
    let check = fail_if(fails, at, &message);
    Some(quote!(const _: () = #check;))
}

/// A description's item. A const gets a name, so that one of the wrong type is one error.
pub(super) fn named(index: usize, text: &Text) -> TokenStream {
    if text.literal.is_some() {
        text.tokens.clone()
    } else {
        format_ident!("__TEXT_{index}", span = text.span).into_token_stream()
    }
}

/// One const for all checks: evaluation stops at the first failure, so none causes another.
fn const_text(options: &ToolOptions) -> Option<TokenStream> {
    let first = options
        .description()
        .find(|(_, text)| text.literal.is_none())?
        .1;
    let items: Vec<_> = options
        .description()
        .enumerate()
        .map(|(index, (part, text))| (part, text, named(index, text)))
        .collect();
    let (mut definitions, mut checks, mut names, words) = (
        TokenStream::new(),
        TokenStream::new(),
        Vec::new(),
        PLACEHOLDERS,
    );
    for (index, (part, text, name)) in items
        .iter()
        .enumerate()
        .filter(|(_, (_, text, _))| text.literal.is_none())
    {
        definitions.extend(quote!(const #name: &::core::primitive::str = #text;));
        checks.extend(fail_if(
            quote!(__t::is_placeholder(#name, &[#(#words),*])),
            text.span,
            &description::says_nothing(part),
        ));
        let others = items
            .iter()
            .enumerate()
            .filter(|(at, (_, other, _))| *at < index || other.literal.is_some());
        for (_, (original, _, other)) in others {
            checks.extend(fail_if(
                quote!(__t::reads_the_same(#name, #other)),
                text.span,
                &description::repeats(part, original),
            ));
        }
        names.push(name);
    }
    if !description::allows_length(options) {
        let room = MAX_CHARACTERS - description::known_length(options);
        checks.extend(fail_if(
            quote!(__t::is_longer(&[#(#names),*], #room)),
            first.span,
            &description::too_long("is too long"),
        ));
    }
    Some(quote!(#definitions const _: () = { #checks };))
}

fn fail_if(condition: TokenStream, at: Span, message: &str) -> TokenStream {
    let panic = quote_spanned!(at=> ::core::panic!("{}", #message));
    quote_spanned!(generated_at(at)=> if #condition { #panic })
}
