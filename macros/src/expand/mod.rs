//! Writes a valid tool's table and call shim. Every token here is paid for at each of the user's
//! edits, so an option that was not given emits nothing.

mod checks;
mod parameters;

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{LitBool, LitStr, ReturnType};

use crate::ast::Tool;
use crate::text::link_path;

pub(crate) fn table(tool: &Tool) -> TokenStream {
    let krate = tool
        .options
        .crate_path
        .clone()
        .unwrap_or_else(|| quote!(::toolspec));
    // The compiler checks a macro's tokens again whenever a line is added above them, but remembers
    // those of the source. So all that does not depend on the line is spanned as the user's own code.
    let at = tool.signature.paren_token.span.open();
    let function = function_path(tool, at);
    let output = match &tool.signature.output {
        ReturnType::Default => quote_spanned!(at=> ()),
        ReturnType::Type(_, ty) => ty.to_token_stream(),
    };
    let (shim, data) = (
        shim(tool, &function, &output, at),
        data(tool, &function, &output, at),
    );
    let checks = checks::for_the_compiler(tool);
    let deprecated = tool
        .attrs
        .iter()
        .any(|attr| attr.path().is_ident("deprecated"))
        .then(|| quote!(#[allow(deprecated)]));
    let line = quote_spanned!(tool.attribute=> ::core::line!());
    let table = quote! {
        #deprecated
        const _: () = {
            use #krate::__private as __t;
            #checks
            #shim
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

fn data(tool: &Tool, function: &TokenStream, output: &TokenStream, at: Span) -> TokenStream {
    let name = LitStr::new(&tool.name(), at);
    let function_name = LitStr::new(&tool.signature.ident.unraw().to_string(), at);
    let mut items = tool
        .options
        .description()
        .enumerate()
        .map(|(index, (_, text))| checks::named(index, text));
    let parts = tool
        .options
        .parts
        .each_ref()
        .map(|part| items.by_ref().take(part.len()).collect::<Vec<_>>());
    let (settings, parameters) = (settings(tool, at), parameters::table(tool, at));
    quote_spanned! {at=>
        const __DATA: __t::Data = __t::Data {
            name: #name,
            function_id: __t::id(&#function),
            function_name: #function_name,
            parts: [#(&[#(#parts),*]),*],
            settings: &[#(#settings),*],
            parameters: &[#(#parameters),*],
            handler: __t::handler::<#output>(&__t::Shim(__call)),
        };
    }
}

fn function_path(tool: &Tool, at: Span) -> TokenStream {
    let ident = &tool.signature.ident;
    tool.owner.map_or_else(
        || ident.to_token_stream(),
        |_| quote_spanned!(at=> Self::#ident),
    )
}

fn settings(tool: &Tool, at: Span) -> Vec<TokenStream> {
    let options = &tool.options;
    let mut settings = Vec::new();
    settings.extend(
        options
            .title
            .iter()
            .map(|text| quote_spanned!(at=> __t::Setting::Title(#text))),
    );
    settings.extend(
        options
            .group
            .iter()
            .map(|text| quote_spanned!(at=> __t::Setting::Group(#text))),
    );
    settings.extend(
        options
            .compact
            .iter()
            .map(|text| quote_spanned!(at=> __t::Setting::Compact(#text))),
    );
    settings.extend(
        options
            .scopes
            .iter()
            .map(|text| quote_spanned!(at=> __t::Setting::Scope(#text))),
    );
    settings.extend(
        options
            .timeout_secs
            .iter()
            .map(|seconds| quote_spanned!(at=> __t::Setting::Timeout(#seconds))),
    );
    settings.extend(
        options
            .allow
            .iter()
            .map(|lint| quote_spanned!(lint.span()=> __t::Setting::Allow(__t::Lint::#lint))),
    );
    settings.extend(options.flags.iter().map(|(flag, on)| {
        let variant = Ident::new(
            &ident_case::RenameRule::PascalCase.apply_to_field(flag.to_string()),
            at,
        );
        let on = LitBool::new(*on, at);
        quote_spanned!(at=> __t::Setting::#variant(#on))
    }));
    let mut linked = Vec::new();
    for text in options
        .description()
        .map(|(_, text)| text)
        .chain(&options.compact)
    {
        for target in text.links() {
            let Some(path) = link_path(target, text.span).filter(|_| !linked.contains(&target))
            else {
                continue;
            };
            let is_sibling = tool
                .owner
                .is_some_and(|owner| owner.methods.iter().any(|method| method == target));
            let (owner, written) = (
                is_sibling.then(|| quote_spanned!(at=> Self::)),
                LitStr::new(target, at),
            );
            settings
                .push(quote_spanned!(at=> __t::Setting::Link(#written, __t::id(&#owner #path))));
            linked.push(target);
        }
    }
    settings
}

/// It puts no bound on the return type, so an unusable one is one error. As a closure, it would be
/// compiled again whenever a tool's body is.
fn shim(tool: &Tool, function: &TokenStream, output: &TokenStream, at: Span) -> TokenStream {
    let future = if tool.signature.receiver().is_some() {
        let values: Vec<_> = (0..tool.arguments.len())
            .map(|index| format_ident!("__value{index}", span = at))
            .collect();
        quote_spanned!(at=> {
            let __this: __t::Toolset<Self> = __a.take();
            #(let #values = __a.take();)*
            async move { #function(&__this, #(#values),*).await }
        })
    } else {
        let values = std::iter::repeat_n(quote_spanned!(at=> __a.take()), tool.arguments.len());
        quote_spanned!(at=> #function(#(#values),*))
    };
    // A future that is not `Send` is reported on the function's name.
    let boxed =
        quote_spanned!(at.located_at(tool.signature.ident.span())=> __t::Boxed::new(#future));
    quote_spanned!(at=> fn __call(__a: &mut __t::Arguments) -> __t::Started<#output> { #boxed })
}

/// The table stands outside the `impl` block, where `Self` means nothing.
fn replace_self(tokens: TokenStream, owner: &TokenStream) -> TokenStream {
    let mut tokens = tokens.into_iter().peekable();
    let mut replaced = TokenStream::new();
    let is_self = |ident: &Ident| ident == "Self";
    while let Some(token) = tokens.next() {
        match token {
            TokenTree::Ident(ident) if is_self(&ident) => match tokens.peek() {
                Some(TokenTree::Punct(colon)) if colon.as_char() == ':' => {
                    replaced.extend(quote_spanned!(ident.span()=> <#owner>))
                }
                _ => replaced.extend(owner.clone()),
            },
            TokenTree::Group(group) => {
                let mut inner = Group::new(group.delimiter(), replace_self(group.stream(), owner));
                inner.set_span(group.span());
                replaced.extend([TokenTree::Group(inner)]);
            }
            other => replaced.extend([other]),
        }
    }
    replaced
}
