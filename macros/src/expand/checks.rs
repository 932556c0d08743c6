//! Checks that need an argument's type. Each is a const that panics, so `cargo check` fails too.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Pat;
use syn::spanned::Spanned;

use crate::ast::{Argument, Asked, Tool};
use crate::attr::{Example, Usage};
use crate::errors::generated_at;
use crate::valid::arguments::ASKS_FOR_SECRET;
use crate::valid::examples::not_from_the_model;
use crate::valid::questions::names_secret;

pub(super) fn for_the_compiler(tool: &Tool) -> Vec<TokenStream> {
    let mut checks = Vec::new();
    let first_row = usize::from(tool.signature.receiver().is_some());
    for (row, argument) in (first_row..).zip(&tool.arguments) {
        checks.extend(suits_its_source(row, argument));
        if argument.rules.ask.is_some() {
            let is_secret = probe(argument, quote!(IS_SECRET));
            checks.push(refuse_if(
                is_secret,
                argument.original.ty.span(),
                ASKS_FOR_SECRET,
            ));
        }
        for example in &tool.examples {
            checks.extend(suits_example(row, argument, example));
        }
    }
    for asked in tool.questions() {
        checks.extend(names_no_secret_type(tool, asked));
    }
    checks
}

/// Only an injected argument can do without a name and a doc, and it cannot have rules.
fn suits_its_source(row: usize, argument: &Argument) -> Option<TokenStream> {
    let at = || argument.original.pat.span();
    let if_injected = match &argument.rules {
        rules if rules.flatten => {
            "an injected argument has no fields to `flatten`; remove `#[arg]`"
        }
        rules if rules.ask.is_some() => {
            "an injected argument leaves nothing to `ask`; remove `#[arg]`"
        }
        _ if argument.name.is_some() && argument.is_documented() => return None,
        _ => {
            let is_injected = is_injected(row);
            let message = lacks_name_or_doc(argument);
            return Some(refuse_if(quote!(!#is_injected), at(), &message));
        }
    };
    Some(refuse_if(is_injected(row), at(), if_injected))
}

fn lacks_name_or_doc(argument: &Argument) -> String {
    const FLATTEN: &str = "to make a struct's fields the tool's arguments, add `#[arg(flatten)]`";
    let name = match (&*argument.original.pat, &argument.name) {
        // A name or a doc would make this compile, and nest all of a moved tool's arguments.
        _ if argument.is_spelt("Parameters") => {
            return "the fields of `Parameters<T>` are the tool's arguments; add `#[arg(flatten)]` before it".into();
        }
        // With a doc, this would compile, and the model would write the client's metadata.
        _ if argument.is_spelt("RequestMetaObject") => {
            return "the request's `_meta` is not for the model to supply; take `context: CallContext`, and read `context.meta()`".into();
        }
        (Pat::Ident(binding), _) => binding.ident.to_string(),
        (_, Some(name)) => name.clone(),
        (_, None) => {
            return format!(
                "the model needs a name for this argument; write `name: Type` or, {FLATTEN}"
            );
        }
    };
    format!(
        "`{name}` has no doc comment; above it, tell the model in a `///` line what to pass or, {FLATTEN}"
    )
}

/// An example gives every required argument, and no injected one.
fn suits_example(row: usize, argument: &Argument, example: &Example) -> Option<TokenStream> {
    let rules = &argument.rules;
    let name = argument.name.as_ref()?;
    if rules.flatten || rules.ask.is_some() {
        return None;
    }
    match example.member(name) {
        Some(_) if argument.is_documented() => None,
        Some(member) => {
            let message = not_from_the_model(name);
            Some(refuse_if(is_injected(row), member.key.span(), &message))
        }
        None if !argument.is_documented() => None,
        None if rules.default.is_some() || argument.is_spelt("Option") => None,
        None => {
            let is_injected = is_injected(row);
            let is_option = probe(argument, quote!(IS_OPTION));
            let message = format!("this example lacks `{name}`, which is required; add it");
            let at = example.arguments.span();
            Some(refuse_if(
                quote!(!#is_injected && !#is_option),
                at,
                &message,
            ))
        }
    }
}

/// `valid` knows the arguments marked `secret`. This finds those that are a `Secret<T>`.
fn names_no_secret_type(tool: &Tool, asked: Asked) -> Vec<TokenStream> {
    let mentions = asked.question.mentions();
    let mut checks = Vec::new();
    for argument in &tool.arguments {
        let bindings = argument.bindings();
        let mut own = mentions
            .iter()
            .filter(|mention| bindings.contains(&mention.name));
        // The compiler refuses to display a `Secret<T>` by itself, and one error is enough.
        if let Some(mention) = own.find(|mention| mention.usage != Usage::Displayed) {
            let is_secret = probe(argument, quote!(IS_SECRET));
            checks.push(refuse_if(
                is_secret,
                mention.span,
                &names_secret(&mention.name),
            ));
        }
    }
    checks
}

/// This reads the table's row and not the type, so that a type that is no argument is one error.
fn is_injected(row: usize) -> TokenStream {
    quote!(__DATA.parameters[#row].source.is_injected())
}

/// Asks the runtime's `Probe` one of its questions about the argument's type.
fn probe(argument: &Argument, fact: TokenStream) -> TokenStream {
    let ty = &argument.original.ty;
    quote!({
        #[allow(unused_imports)]
        use __t::Otherwise as _;
        __t::Probe::<#ty>::#fact
    })
}

fn refuse_if(condition: TokenStream, at: Span, message: &str) -> TokenStream {
    let check = panic_if(condition, at, message);
    quote!(const _: () = #check;)
}

pub(super) fn panic_if(condition: TokenStream, at: Span, message: &str) -> TokenStream {
    let panic = quote_spanned!(at=> ::core::panic!("{}", #message));
    quote_spanned!(generated_at(at)=> if #condition { #panic })
}
