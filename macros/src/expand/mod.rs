//! Writes a valid tool's table and call shim. Every token here is paid for at each of the user's
//! edits, so an option that was not given emits nothing.
//!
//! The compiler checks a macro's tokens again whenever a line is added above them, but remembers
//! those of the source. So all that does not depend on the line is spanned as the user's own code:
//! that span is the `at` of these modules. `../snapshots/` shows what they write.

mod checks;
mod const_text;
mod parameters;
mod settings;
mod shims;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{LitStr, ReturnType};

use crate::ast::Tool;
use crate::attr::{Given, Known};
use crate::tokens::{is_punct, regroup, with_visible_groups};

pub(crate) fn table(tool: &Tool) -> TokenStream {
    let krate = match &tool.options.crate_path {
        Some(path) => path.to_token_stream(),
        None => quote!(::toolspec),
    };
    let at = tool.signature.paren_token.span.open();
    let function = Function::of(tool, at);
    let checks = checks::for_the_compiler(tool);
    let text_checks = const_text::checks(&tool.options);
    let call = shims::call(tool, &function, at);
    let questions = shims::questions(tool, at);
    let data = data(tool, &function, at);
    let is_deprecated = tool
        .attrs
        .iter()
        .any(|attr| attr.path().is_ident("deprecated"));
    let allowance = is_deprecated.then(|| quote!(#[allow(deprecated)]));
    let line = quote_spanned!(tool.attribute=> ::core::line!());
    let table = quote! {
        #allowance
        const _: () = {
            use #krate::__private as __t;
            #(#checks)*
            #text_checks
            #call
            #(#questions)*
            #data
            __t::submit!(__t::Table {
                data: &__DATA,
                origin: __t::Origin {
                    module: ::core::module_path!(),
                    file: ::core::file!(),
                    line: #line,
                },
            });
        };
    };
    match tool.owner {
        Some(owner) => replace_self(table, &owner.ty),
        None => table,
    }
}

/// The user's function, as the table names it.
struct Function {
    path: TokenStream,
    output: TokenStream,
}

impl Function {
    fn of(tool: &Tool, at: Span) -> Self {
        let ident = &tool.signature.ident;
        let path = match tool.owner {
            Some(_) => quote_spanned!(at=> Self::#ident),
            None => ident.to_token_stream(),
        };
        let output = match &tool.signature.output {
            ReturnType::Default => quote_spanned!(at=> ()),
            ReturnType::Type(_, ty) => ty.to_token_stream(),
        };
        Self { path, output }
    }
}

fn data(tool: &Tool, function: &Function, at: Span) -> TokenStream {
    let name = LitStr::new(&tool.name(), at);
    let path = &function.path;
    let function_name = LitStr::new(&tool.signature.ident.unraw().to_string(), at);
    let parts = const_text::parts(&tool.options);
    let settings = settings::rows(tool, at);
    let parameters = parameters::rows(tool, at);
    let handler = shims::handler(tool, function, at);
    quote_spanned! {at=>
        const __DATA: __t::Data = __t::Data {
            name: #name,
            function_id: __t::id(&#path),
            function_name: #function_name,
            parts: [#(&[#(#parts),*]),*],
            settings: &[#(#settings),*],
            parameters: &[#(#parameters),*],
            handler: #handler,
        };
    }
}

/// A closure is a function to compile, so whatever is all literals goes as text.
fn value(given: &Given, at: Span) -> TokenStream {
    match &given.value {
        Known::Number(digits) => {
            let digits = LitStr::new(digits, at);
            quote_spanned!(at=> __t::Given::Number(#digits))
        }
        Known::Text(_) => quote_spanned!(at=> __t::Given::Text(#given)),
        _ => match given.to_json() {
            Ok(json) => {
                let json = LitStr::new(&json, at);
                quote_spanned!(at=> __t::Given::Json(#json))
            }
            Err(_) => {
                let input = json_input(given);
                quote!(__t::Given::Computed(|| __t::json!(#input)))
            }
        },
    }
}

/// What `json!` is given: the value as written, with each expression in it passed to `to_json`.
fn json_input(given: &Given) -> TokenStream {
    match &given.value {
        Known::List(items) => {
            let items = items.iter().map(json_input);
            quote!([#(#items),*])
        }
        Known::Object(members) => {
            let keys = members.iter().map(|member| &member.key);
            let values = members.iter().map(|member| json_input(&member.value));
            quote!({ #(#keys: #values),* })
        }
        Known::Opaque if !given.is_container() => {
            let expression = with_visible_groups(&given.tokens);
            quote!(__t::to_json(&(#expression)))
        }
        _ => given.to_token_stream(),
    }
}

/// The table stands outside the `impl` block, where `Self` means nothing.
fn replace_self(tokens: TokenStream, owner: &TokenStream) -> TokenStream {
    let mut tokens = tokens.into_iter().peekable();
    let mut replaced = Vec::new();
    while let Some(token) = tokens.next() {
        match token {
            TokenTree::Ident(word) if word == "Self" => {
                if tokens.peek().is_some_and(|next| is_punct(next, ':')) {
                    replaced.extend(quote_spanned!(word.span()=> <#owner>));
                } else {
                    replaced.extend(owner.clone());
                }
            }
            TokenTree::Group(group) => {
                replaced.push(regroup(&group, replace_self(group.stream(), owner)));
            }
            other => replaced.push(other),
        }
    }
    replaced.into_iter().collect()
}
