//! One table row per parameter, in the order in which the shim takes them.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, LitStr};

use super::{shims, value};
use crate::ast::{Argument, Tool, literal_doc};
use crate::attr::Rules;

pub(super) fn rows(tool: &Tool, at: Span) -> Vec<TokenStream> {
    let mut rows = Vec::new();
    if tool.signature.receiver().is_some() {
        rows.push(quote_spanned!(at=> __t::Parameter {
            name: "",
            doc: "",
            source: <__t::Toolset<Self> as __t::Argument>::SOURCE,
            rules: &[],
        }));
    }
    for (position, argument) in tool.arguments.iter().enumerate() {
        rows.push(row(position, argument, at));
    }
    rows
}

fn row(position: usize, argument: &Argument, at: Span) -> TokenStream {
    let name = match &argument.name {
        Some(name) => LitStr::new(name, at),
        // A flattened argument's name is only read by faults at start, which need something to say.
        None if argument.rules.flatten => {
            let ty = argument.original.ty.to_token_stream().to_string();
            LitStr::new(&ty.replace(char::is_whitespace, ""), at)
        }
        None => LitStr::new("", at),
    };
    let doc = doc(&argument.docs, at);
    let source = source(argument, at);
    let mut rules = rules(&argument.rules, at);
    if argument.rules.ask.is_some() {
        let question = shims::question_name(position, at);
        rules.push(quote_spanned!(at=> __t::Rule::Ask(#question)));
    }
    quote_spanned!(at=> __t::Parameter {
        name: #name,
        doc: #doc,
        source: #source,
        rules: &[#(#rules),*],
    })
}

fn doc(lines: &[&Expr], at: Span) -> TokenStream {
    if let [only] = lines {
        return only.to_token_stream();
    }
    let mut joined = String::new();
    for line in lines {
        let Some(text) = literal_doc(line) else {
            return quote!(::core::concat!(#(#lines, "\n"),*));
        };
        joined.extend([text.as_str(), "\n"]);
    }
    LitStr::new(&joined, at).into_token_stream()
}

/// The only place that puts a bound on an argument's type, so an unusable type is one error.
fn source(argument: &Argument, at: Span) -> TokenStream {
    let ty = &argument.original.ty;
    if argument.rules.nullable {
        quote_spanned!(at=> <#ty as __t::Nullable>::SOURCE)
    } else {
        quote_spanned!(at=> <#ty as __t::Argument>::SOURCE)
    }
}

fn rules(rules: &Rules, at: Span) -> Vec<TokenStream> {
    let mut rows = Vec::new();
    let values = [
        ("Min", &rules.min),
        ("Max", &rules.max),
        ("MinLen", &rules.min_len),
        ("MaxLen", &rules.max_len),
        ("Default", &rules.default),
        ("Example", &rules.example),
    ];
    for (variant, given) in values {
        if let Some(given) = given {
            let variant = Ident::new(variant, at);
            let value = value(given, at);
            rows.push(quote_spanned!(at=> __t::Rule::#variant(#value)));
        }
    }
    if let Some(pattern) = &rules.pattern {
        rows.push(quote_spanned!(at=> __t::Rule::Pattern(#pattern)));
    }
    if let Some(each) = &rules.each {
        let each = self::rules(each, at);
        rows.push(quote_spanned!(at=> __t::Rule::Each(&[#(#each),*])));
    }
    for alias in &rules.aliases {
        rows.push(quote_spanned!(at=> __t::Rule::Alias(#alias)));
    }
    if rules.secret {
        rows.push(quote_spanned!(at=> __t::Rule::Secret));
    }
    if rules.nullable {
        rows.push(quote_spanned!(at=> __t::Rule::Nullable));
    }
    if rules.flatten {
        rows.push(quote_spanned!(at=> __t::Rule::Flatten));
    }
    rows
}
