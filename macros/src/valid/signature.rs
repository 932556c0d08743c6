//! The function can be called through a table: it is safe, concrete, and owns its arguments.

use quote::ToTokens;
use syn::{ReceiverKind, Result, ReturnType, Safety, Type};

use crate::ast::{Argument, Tool};
use crate::errors::{Errors, error, error_on};
use crate::tokens::{flatten, is_punct, is_word};

const OWN_IT: &str =
    "an argument cannot be a reference; take `String`, `Vec<T>` or, for a shared value, `State<T>`";

pub(super) fn check(tool: &Tool, errors: &mut Errors) {
    let signature = tool.signature;
    if let Safety::Unsafe(word) = &signature.safety {
        let message =
            "a model cannot keep the promises of an `unsafe fn`; move the `unsafe` inside";
        errors.push(error_on(word, message));
    }
    errors.handle(check_receiver(tool));
    errors.handle(check_output(&signature.output));
    if !signature.generics.params.is_empty() {
        let message = "a tool cannot be generic or borrow, since it has one schema; use concrete, owned types";
        errors.push(error_on(&signature.generics, message));
        // The arguments that use those parameters would each repeat this error.
        return;
    }
    for argument in &tool.arguments {
        errors.handle(check_type(&argument.original.ty));
        errors.handle(check_is_unconditional(argument));
    }
}

fn check_receiver(tool: &Tool) -> Result<()> {
    let Some(receiver) = tool.signature.receiver() else {
        return Ok(());
    };
    if tool.owner.is_none() {
        let message = "a method is a tool only in a toolset; put `#[toolset]` on the `impl` block. It cannot see a `#[tool]` that is renamed, inside `cfg_attr`, or written by a macro";
        return Err(error_on(receiver.self_token, message));
    }
    if !matches!(receiver.kind, ReceiverKind::Reference(_, _, None)) {
        let message = "calls share the toolset; write `&self`, and keep what changes in a `Mutex`";
        return Err(error_on(receiver, message));
    }
    Ok(())
}

fn check_output(output: &ReturnType) -> Result<()> {
    let tokens = flatten(output.to_token_stream());
    let Some(at) = tokens.iter().position(|token| is_word(token, "impl")) else {
        return Ok(());
    };
    let message = if tokens[at..].iter().any(|token| is_word(token, "Future")) {
        "write `async fn`, and return what the future gives"
    } else {
        "name the return type: `String`, `Json<T>`, `Content` or a `Result` of one"
    };
    Err(error(tokens[at].span(), message))
}

fn check_type(ty: &Type) -> Result<()> {
    match ty {
        Type::Group(inner) => return check_type(&inner.elem),
        Type::Reference(_) => return Err(error_on(ty, OWN_IT)),
        Type::Path(plain) if plain.path.get_ident().is_some() => return Ok(()),
        _ => {}
    }
    let tokens = flatten(ty.to_token_stream());
    if let Some(word) = tokens.iter().find(|token| is_word(token, "impl")) {
        let message =
            "`impl Trait` makes the tool generic, and it has one schema; use a concrete type";
        return Err(error(word.span(), message));
    }
    for (at, token) in tokens.iter().enumerate() {
        // `State<&'static str>` is fine. Its lifetime is two tokens: `'` and `static`.
        let is_static = || {
            tokens
                .get(at + 2)
                .is_some_and(|word| is_word(word, "static"))
        };
        if is_punct(token, '&') && !is_static() {
            return Err(error(token.span(), OWN_IT));
        }
    }
    Ok(())
}

fn check_is_unconditional(argument: &Argument) -> Result<()> {
    for attr in &argument.original.attrs {
        if attr.path().is_ident("cfg") || attr.path().is_ident("cfg_attr") {
            let message = "an argument cannot have `#[cfg]`; put it on the whole tool, and write the tool twice";
            return Err(error_on(attr.path(), message));
        }
    }
    Ok(())
}
