//! Text options: a literal, which the macro can read, or a const, which only the compiler can.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::Result;

use crate::errors::{error_on, generated_at};
use crate::options::{self, stream};

pub(crate) struct Text {
    pub(crate) tokens: TokenStream,
    pub(crate) span: Span,
    pub(crate) literal: Option<String>,
}

impl Text {
    pub(crate) fn parse(tokens: &[TokenTree], option: &str) -> Result<Self> {
        let literal = match options::literal(tokens) {
            Some(syn::Lit::Str(text)) => Some(text.value()),
            None if options::items(tokens).is_some() => {
                return Err(error_on(
                    stream(tokens),
                    format!("`{option}` takes one text here, not a list"),
                ));
            }
            None if syn::parse2::<syn::Expr>(stream(tokens)).is_ok() => None,
            _ => {
                let message = format!("`{option}` takes a string literal or a const `&str`");
                return Err(error_on(stream(tokens), message));
            }
        };
        Ok(Self {
            tokens: stream(tokens),
            span: tokens[0].span(),
            literal,
        })
    }

    /// One text, or a list of them.
    pub(crate) fn parse_list(tokens: &[TokenTree], option: &str) -> Result<Vec<Self>> {
        match options::items(tokens) {
            Some(items) => items.iter().map(|item| Self::parse(item, option)).collect(),
            None => Ok(vec![Self::parse(tokens, option)?]),
        }
    }

    /// The targets of ``[`path`]`` links. The catalog resolves `tool@name`, and links in consts.
    pub(crate) fn links(&self) -> impl Iterator<Item = &str> {
        let starts = self
            .literal
            .as_deref()
            .unwrap_or_default()
            .split("[`")
            .skip(1);
        starts
            .filter_map(|rest| rest.split_once("`]"))
            .filter(|(_, after)| !after.starts_with('('))
            .map(|(target, _)| target)
    }
}

/// A link's target as a path that points at the literal holding it, unless it is no path.
pub(crate) fn link_path(target: &str, span: Span) -> Option<TokenStream> {
    let path = syn::parse_str::<syn::Path>(target.trim_end_matches("()")).ok()?;
    if path
        .segments
        .iter()
        .any(|segment| !segment.arguments.is_none())
    {
        return None;
    }
    let root = path.leading_colon;
    let mut segments: Vec<Ident> = path
        .segments
        .into_iter()
        .map(|segment| segment.ident)
        .collect();
    segments
        .iter_mut()
        .for_each(|segment| segment.set_span(span));
    // `unused_qualifications` would offer to cut the literal, unless a segment is a macro's.
    if let [first, _, ..] = segments.as_mut_slice() {
        first.set_span(generated_at(span));
    }
    Some(quote!(#root #(#segments)::*))
}

impl ToTokens for Text {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.tokens.to_tokens(tokens);
    }
}
