//! Takes one annotated function through parse, validate and expand, and always gives it back.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Signature, Visibility};

use crate::ast::{Owner, Tool};
use crate::errors::{Errors, error};
use crate::tokens::{regroup, stream, unwrap_groups};
use crate::{expand, parameters, valid};

const CLIPPYS_MOST_ARGUMENTS: usize = 7;

/// A function without its body, which may be half typed, and would slow every rebuild if parsed.
pub(crate) struct Head {
    pub(crate) attrs: Vec<Attribute>,
    pub(crate) signature: Signature,
}

impl Parse for Head {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let attrs = input.call(Attribute::parse_outer)?;
        input.parse::<Visibility>()?;
        let signature = input.parse()?;
        Ok(Self { attrs, signature })
    }
}

impl Head {
    pub(crate) fn of(function: &[TokenTree]) -> Option<Self> {
        let (_body, head) = function.split_last()?;
        syn::parse2(stream(head)).ok()
    }
}

/// Expands `#[tool]`.
pub(crate) fn tool(options: TokenStream, item: TokenStream) -> TokenStream {
    let function = unwrap_groups(item.into_iter().collect());
    let head = Head::of(&function);
    let mut output = as_plain_rust(&function, head.as_ref());
    output.extend(match &head {
        Some(head) => register(options, Span::call_site(), head, None),
        None => {
            let message = "`#[tool]` goes on a function that has a body";
            error(Span::call_site(), message).into_compile_error()
        }
    });
    output
}

/// The tool's table, or its mistakes.
pub(crate) fn register(
    options: TokenStream,
    attribute: Span,
    head: &Head,
    owner: Option<&Owner>,
) -> TokenStream {
    let mut errors = Errors::default();
    let tool = Tool::parse(options, attribute, head, owner, &mut errors);
    valid::check(&tool, &mut errors);
    errors.or_else(|| expand::table(&tool))
}

/// The function as the compiler takes it.
pub(crate) fn as_plain_rust(function: &[TokenTree], head: Option<&Head>) -> TokenStream {
    let function: TokenStream = function.iter().map(with_plain_parameters).collect();
    let Some(Head { signature, .. }) = head else {
        return function;
    };
    let mut allowed = TokenStream::new();
    // Flat arguments are what a model handles best, however many there are.
    if signature.inputs.len() > CLIPPYS_MOST_ARGUMENTS {
        allowed.extend(quote!(#[allow(clippy::too_many_arguments)]));
    }
    // An argument cannot be a reference, which clippy would ask a plain `fn` for.
    if signature.asyncness.is_none() {
        allowed.extend(quote!(#[allow(clippy::needless_pass_by_value)]));
    }
    quote!(#allowed #function)
}

fn with_plain_parameters(token: &TokenTree) -> TokenTree {
    match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Parenthesis => {
            regroup(group, parameters::as_plain_rust(group.stream()))
        }
        _ => token.clone(),
    }
}
