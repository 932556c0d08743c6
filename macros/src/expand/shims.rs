//! The only code in a table: functions that move decoded values into the tool or into a question.
//! As closures, they would be compiled again whenever a tool's body is.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};

use super::Function;
use crate::ast::{Asked, Tool};
use crate::attr::Question;
use crate::errors::generated_at;
use crate::parameters::as_plain_rust;
use crate::tokens::{is_punct, regroup};

/// The call's shim. It puts no bound on the return type, so an unusable one is one error.
pub(super) fn call(tool: &Tool, function: &Function, at: Span) -> TokenStream {
    let Function { path, output } = function;
    // A future that is not `Send` is reported on the function's name.
    let name = at.located_at(tool.signature.ident.span());
    let boxed = |pending: TokenStream| quote_spanned!(name=> __t::Boxed::new(#pending));
    let is_async = tool.signature.asyncness.is_some();
    let body = if is_async && tool.signature.receiver().is_none() {
        let values = std::iter::repeat_n(quote_spanned!(at=> __a.take()), tool.arguments.len());
        boxed(quote_spanned!(at=> #path(#(#values),*)))
    } else {
        let Captured { statements, values } = capture(tool, at);
        let call = quote_spanned!(at=> #path(#(#values),*));
        let pending = if is_async {
            boxed(quote_spanned!(at=> async move { #call.await }))
        } else {
            // Spanned as a macro's, or clippy would call `|| f()` a redundant closure.
            boxed(quote!(move || #call))
        };
        quote_spanned!(at=> #(#statements)* #pending)
    };
    let kind = Ident::new(if is_async { "Started" } else { "Work" }, at);
    quote_spanned!(at=> fn __call(__a: &mut __t::Arguments) -> __t::#kind<#output> { #body })
}

/// The arguments as variables, for a block or a closure that makes the call later.
struct Captured {
    statements: Vec<TokenStream>,
    values: Vec<TokenStream>,
}

fn capture(tool: &Tool, at: Span) -> Captured {
    let mut statements = Vec::new();
    let mut values = Vec::new();
    if tool.signature.receiver().is_some() {
        statements.push(quote_spanned!(at=> let __this: __t::Toolset<Self> = __a.take();));
        values.push(quote_spanned!(at=> &__this));
    }
    for index in 0..tool.arguments.len() {
        let value = format_ident!("__value{index}", span = at);
        statements.push(quote_spanned!(at=> let #value = __a.take();));
        values.push(value.into_token_stream());
    }
    Captured { statements, values }
}

/// The table's handler, around the shim of [`call`].
pub(super) fn handler(tool: &Tool, function: &Function, at: Span) -> TokenStream {
    let output = &function.output;
    let handler = if tool.signature.asyncness.is_some() {
        quote_spanned!(at=> __t::handler::<#output>(&__t::Shim(__call)))
    } else {
        quote_spanned!(at=> __t::blocking_handler::<#output>(&__t::BlockingShim(__call)))
    };
    match &tool.options.output_schema {
        Some(ty) => quote_spanned!(at=> &const { __t::with_output_schema::<#ty>(#handler) }),
        None => handler,
    }
}

/// The shim of the question at [`Asked::position`].
pub(super) fn question_name(position: usize, at: Span) -> Ident {
    format_ident!("__question{position}", span = at)
}

pub(super) fn questions(tool: &Tool, at: Span) -> Vec<TokenStream> {
    let questions = tool.questions().into_iter();
    questions.map(|asked| question(tool, asked, at)).collect()
}

/// The question becomes the body of an `async fn` with the tool's own parameters, so it reads as it
/// would in the tool. The runtime decodes the values afresh for it: nothing it does reaches the tool.
fn question(tool: &Tool, asked: Asked, at: Span) -> TokenStream {
    let mut parameters = Vec::new();
    let mut borrow_receiver = None;
    if let Some(receiver) = tool.signature.receiver() {
        let this = Ident::new("__this", generated_at(receiver.self_token.span));
        parameters.push(quote!(#this: __t::Toolset<Self>));
        borrow_receiver = Some(quote!(let #this: &Self = &#this;));
    }
    for (index, argument) in tool.arguments.iter().enumerate() {
        if asked.knows(index, argument) {
            // The parameter's lint attributes speak of its use in the tool's body.
            let mut parameter = argument.original.clone();
            parameter.attrs.retain(|attr| attr.path().is_ident("arg"));
            parameters.push(as_plain_rust(parameter.into_token_stream()));
        }
    }
    let text = match asked.question {
        Question::Format(text) => quote!(::std::format!(#text)),
        Question::Expression(expression) if borrow_receiver.is_some() => {
            replace_receiver(expression.clone())
        }
        Question::Expression(expression) => expression.clone(),
    };
    let name = question_name(asked.position, at);
    let values = std::iter::repeat_n(quote!(__a.take()), parameters.len());
    quote! {
        fn #name(__a: &mut __t::Arguments) -> __t::Started<__t::Worded> {
            #[allow(unused_variables, unused_mut, non_snake_case, clippy::too_many_arguments, clippy::unused_async)]
            async fn __word(#(#parameters),*) -> __t::Worded {
                #borrow_receiver
                let __text: ::std::string::String = #text;
                __t::Worded::Ok(__text)
            }
            __t::Boxed::new(__word(#(#values),*))
        }
    }
}

/// A question stands outside its method, where `self` means nothing.
fn replace_receiver(expression: TokenStream) -> TokenStream {
    let mut tokens = expression.into_iter().peekable();
    let mut replaced = Vec::new();
    while let Some(token) = tokens.next() {
        let starts_path = tokens.peek().is_some_and(|next| is_punct(next, ':'));
        replaced.push(match token {
            TokenTree::Ident(word) if word == "self" && !starts_path => {
                Ident::new("__this", generated_at(word.span())).into()
            }
            TokenTree::Group(group) => regroup(&group, replace_receiver(group.stream())),
            other => other,
        });
    }
    replaced.into_iter().collect()
}
