//! The function can be called through a table: async, concrete, and owning its arguments.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{ReceiverKind, Safety, Type};

use crate::ast::Tool;
use crate::errors::{Errors, error, error_on};
use crate::options::is_punct;

pub(super) fn check(tool: &Tool, errors: &mut Errors) {
    let signature = tool.signature;
    if signature.asyncness.is_none() {
        errors.push(error_on(
            signature.fn_token,
            "a tool is an async function; write `async fn`",
        ));
    }
    if let Safety::Unsafe(word) = &signature.safety {
        errors.push(error_on(
            word,
            "a model cannot keep the promises of an `unsafe fn`; move the `unsafe` inside",
        ));
    }
    if let Some(receiver) = signature.receiver() {
        if tool.owner.is_none() {
            errors.push(error_on(
                receiver.self_token,
                "a method is a tool only in a toolset; put `#[toolset]` on the `impl` block",
            ));
        } else if !matches!(receiver.kind, ReceiverKind::Reference(_, _, None)) {
            errors.push(error_on(
                receiver,
                "calls share the toolset; write `&self`, and keep what changes in a `Mutex`",
            ));
        }
    }
    if let Some(word) = find_impl(signature.output.to_token_stream()) {
        errors.push(error(
            word.span(),
            "name the return type: `String`, `Json<T>`, `Content` or a `Result` of one",
        ));
    }
    if !signature.generics.params.is_empty() {
        let message = "a tool cannot be generic or borrow, since it has one schema; use concrete, owned types";
        return errors.push(error_on(&signature.generics, message));
    }
    for argument in &tool.arguments {
        errors.handle(check_type(&argument.original.ty));
        if let Some(cfg) = argument
            .original
            .attrs
            .iter()
            .find(|attr| attr.path().is_ident("cfg") || attr.path().is_ident("cfg_attr"))
        {
            errors.push(error_on(
                cfg.path(),
                "an argument cannot have `#[cfg]`; put it on the whole tool, and write the tool twice",
            ));
        }
    }
}

fn check_type(ty: &Type) -> syn::Result<()> {
    const OWN_IT: &str = "an argument cannot be a reference; take `String`, `Vec<T>` or, for a shared value, `State<T>`";
    match ty {
        Type::Group(inner) => return check_type(&inner.elem),
        Type::Reference(_) => return Err(error_on(ty, OWN_IT)),
        Type::Path(plain) if plain.path.get_ident().is_some() => return Ok(()),
        _ => {}
    }
    let tokens = flatten(ty.to_token_stream());
    if let Some(word) = tokens.iter().find(|token| is_word(token, "impl")) {
        return Err(error(
            word.span(),
            "`impl Trait` makes the tool generic, and it has one schema; use a concrete type",
        ));
    }
    // `State<&'static str>` is fine.
    let is_static = |at: usize| {
        tokens
            .get(at + 2)
            .is_some_and(|lifetime| is_word(lifetime, "static"))
    };
    match (0..tokens.len()).find(|&at| is_punct(&tokens[at], '&') && !is_static(at)) {
        Some(at) => Err(error(tokens[at].span(), OWN_IT)),
        None => Ok(()),
    }
}

fn find_impl(tokens: TokenStream) -> Option<TokenTree> {
    flatten(tokens)
        .into_iter()
        .find(|token| is_word(token, "impl"))
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

fn flatten(tokens: TokenStream) -> Vec<TokenTree> {
    let mut flat = Vec::new();
    for token in tokens {
        match token {
            TokenTree::Group(group) => flat.extend(flatten(group.stream())),
            other => flat.push(other),
        }
    }
    flat
}
