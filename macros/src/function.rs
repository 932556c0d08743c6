//! Takes one annotated function through parse, validate and expand, and always gives it back.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Signature, Visibility};

use crate::ast::{Owner, Tool};
use crate::errors::{Errors, error};
use crate::options::{is_punct, stream, unwrap_groups};
use crate::{expand, toolset, valid};

const CLIPPYS_MOST_ARGUMENTS: usize = 7;

pub(crate) fn tool(options: TokenStream, item: TokenStream) -> TokenStream {
    let tokens = unwrap_groups(item.into_iter().collect());
    let mut output: TokenStream = tokens.iter().map(without_argument_attributes).collect();
    // The body is left out: it may be half typed, and parsing it would slow every rebuild.
    let head = stream(&tokens[..tokens.len().saturating_sub(1)]);
    let head = parse_head.parse2(head);
    // Flat arguments are what a model handles best, however many there are.
    if head
        .as_ref()
        .is_ok_and(|(_, signature)| signature.inputs.len() > CLIPPYS_MOST_ARGUMENTS)
    {
        output = quote::quote!(#[allow(clippy::too_many_arguments)] #output);
    }
    output.extend(match head {
        _ if toolset::has_registered(&options) => TokenStream::new(),
        Ok((attrs, signature)) => register(options, Span::call_site(), &attrs, &signature, None),
        Err(_) => error(
            Span::call_site(),
            "`#[tool]` goes on an `async fn` that has a body",
        )
        .into_compile_error(),
    });
    output
}

/// The tool's table, or its mistakes.
pub(crate) fn register(
    options: TokenStream,
    attribute: Span,
    attrs: &[Attribute],
    signature: &Signature,
    owner: Option<&Owner>,
) -> TokenStream {
    let mut errors = Errors::default();
    let tool = Tool::parse(options, attribute, attrs, signature, owner, &mut errors);
    valid::check(&tool, &mut errors);
    errors.or_else(|| expand::table(&tool))
}

fn parse_head(input: ParseStream) -> syn::Result<(Vec<Attribute>, Signature)> {
    let attrs = input.call(Attribute::parse_outer)?;
    input.parse::<Visibility>()?;
    Ok((attrs, input.parse()?))
}

/// Rust allows neither doc comments nor `#[arg]` on a parameter. This works on tokens, so that a
/// signature that does not parse still reaches the editor.
fn without_argument_attributes(token: &TokenTree) -> TokenTree {
    let TokenTree::Group(parameters) = token else {
        return token.clone();
    };
    if parameters.delimiter() != Delimiter::Parenthesis {
        return token.clone();
    }
    let mut kept: Vec<TokenTree> = Vec::new();
    for token in parameters.stream() {
        if kept.last().is_some_and(|hash| is_punct(hash, '#')) && is_ours(&token) {
            kept.pop();
        } else {
            kept.push(token);
        }
    }
    let mut stripped = Group::new(Delimiter::Parenthesis, kept.into_iter().collect());
    stripped.set_span(parameters.span());
    stripped.into()
}

fn is_ours(attribute: &TokenTree) -> bool {
    match attribute {
        TokenTree::Group(group) => group
            .stream()
            .into_iter()
            .next()
            .is_some_and(|first| is_ours(&first)),
        TokenTree::Ident(name) => name == "doc" || name == "arg",
        _ => false,
    }
}
