//! `#[toolset]`: registers the `#[tool]` methods of an `impl` block, from outside the block.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Attribute, ImplItem, ItemImpl, Meta};

use crate::ast::Owner;
use crate::errors::{error, error_on};
use crate::function;
use crate::options::is_punct;

/// Replaces a method's options. The attribute stays, so the author's `use toolspec::tool` is used,
/// and all it has left to do is to strip the arguments' docs.
const REGISTERED: &str = "__registered_by_toolset";

pub(crate) fn has_registered(options: &TokenStream) -> bool {
    matches!(options.clone().into_iter().next(), Some(TokenTree::Ident(word)) if word == REGISTERED)
}

pub(crate) fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut tokens: Vec<_> = item.into_iter().collect();
    let outline = with_members(&tokens, without_bodies);
    if let Some(TokenTree::Group(_)) = tokens.last() {
        tokens = with_members(&tokens, mark_as_registered)
            .into_iter()
            .collect();
    }
    let tables = tables(options, outline).unwrap_or_else(syn::Error::into_compile_error);
    quote!(#(#tokens)* #tables)
}

fn tables(options: TokenStream, outline: TokenStream) -> syn::Result<TokenStream> {
    if !options.is_empty() {
        return Err(error_on(
            options,
            "`#[toolset]` takes no options; give them to each `#[tool]`",
        ));
    }
    let block: ItemImpl = syn::parse2(outline).map_err(|fault| {
        error(
            fault.span(),
            "`#[toolset]` goes on an `impl` block whose methods have `#[tool]`",
        )
    })?;
    if let Some((path, _)) = &block.trait_ {
        return Err(error_on(
            path,
            "`#[toolset]` needs the type's own `impl` block, not a trait's",
        ));
    }
    if !block.generics.params.is_empty() {
        return Err(error_on(
            &block.generics,
            "a toolset cannot be generic; implement it for one concrete type",
        ));
    }
    let methods = block.items.iter().filter_map(|item| match item {
        ImplItem::Fn(method) => Some((
            method,
            method.attrs.iter().find(|attr| is_tool(&attr.meta))?,
        )),
        _ => None,
    });
    let methods: Vec<_> = methods.collect();
    if methods.is_empty() {
        return Err(error_on(
            &block.self_ty,
            "this toolset has no tools; put `#[tool(..)]` on a method",
        ));
    }
    let owner = Owner {
        ty: block.self_ty.to_token_stream(),
        methods: methods
            .iter()
            .map(|(method, _)| method.sig.ident.clone())
            .collect(),
    };
    let tables = methods.iter().map(|(method, attribute)| {
        let options = attribute
            .meta
            .require_list()
            .map(|list| list.tokens.clone())
            .unwrap_or_default();
        let table = function::register(
            options,
            attribute.path().span(),
            &method.attrs,
            &method.sig,
            Some(&owner),
        );
        let conditions = method
            .attrs
            .iter()
            .filter(|attr: &&Attribute| attr.path().is_ident("cfg"));
        quote!(#(#conditions)* const _: () = { #table };)
    });
    Ok(tables.collect())
}

fn is_tool(meta: &Meta) -> bool {
    meta.path()
        .segments
        .last()
        .is_some_and(|segment| segment.ident == "tool")
}

/// The block's tokens, with what is between its braces rewritten.
fn with_members(
    tokens: &[TokenTree],
    rewrite: fn(Option<&TokenTree>, &Group) -> Option<TokenStream>,
) -> TokenStream {
    let Some((TokenTree::Group(members), head)) = tokens.split_last() else {
        return tokens.iter().cloned().collect();
    };
    let mut rewritten: Vec<TokenTree> = Vec::new();
    for token in members.stream() {
        let replacement = match &token {
            TokenTree::Group(group) => {
                rewrite(rewritten.last(), group).map(|inner| regroup(group, inner))
            }
            _ => None,
        };
        rewritten.push(replacement.unwrap_or(token));
    }
    head.iter()
        .cloned()
        .chain([regroup(members, rewritten.into_iter().collect())])
        .collect()
}

fn regroup(original: &Group, inner: TokenStream) -> TokenTree {
    let mut group = Group::new(original.delimiter(), inner);
    group.set_span(original.span());
    group.into()
}

/// Bodies may be half typed, and nothing in them matters here.
fn without_bodies(_: Option<&TokenTree>, group: &Group) -> Option<TokenStream> {
    (group.delimiter() == Delimiter::Brace).then(TokenStream::new)
}

fn mark_as_registered(before: Option<&TokenTree>, group: &Group) -> Option<TokenStream> {
    before.filter(|hash| is_punct(hash, '#'))?;
    let meta = syn::parse2::<Meta>(group.stream()).ok().filter(is_tool)?;
    let (path, marker) = (meta.path(), quote::format_ident!("{REGISTERED}"));
    Some(quote!(#path(#marker)))
}
