//! One table row per parameter, in the order in which the shim takes them.

use proc_macro2::TokenStream;
use quote::quote;

use crate::ast::{Argument, Tool};
use crate::given::{Given, Known};
use crate::rules::Rules;

pub(super) fn table(tool: &Tool) -> Vec<TokenStream> {
    let receiver = tool
        .signature
        .receiver()
        .map(|_| quote!(__t::Parameter("", "", <__t::State<Self> as __t::Argument>::SOURCE, &[])));
    receiver.into_iter().chain(tool.arguments.iter().map(row)).collect()
}

fn row(argument: &Argument) -> TokenStream {
    let name = argument.name.as_deref().unwrap_or_default();
    let doc = match argument.docs.as_slice() {
        [] => quote!(""),
        [line] => quote!(#line),
        lines => quote!(::core::concat!(#(#lines, "\n"),*)),
    };
    let (source, rules) = (source(argument), rules(&argument.rules));
    quote!(__t::Parameter(#name, #doc, #source, &[#(#rules),*]))
}

/// The only place that puts a bound on an argument's type, so an unusable type is one error.
pub(super) fn source(argument: &Argument) -> TokenStream {
    let ty = &argument.original.ty;
    if argument.rules.nullable {
        quote!(<#ty as __t::Nullable>::SOURCE)
    } else {
        quote!(<#ty as __t::Argument>::SOURCE)
    }
}

fn rules(rules: &Rules) -> Vec<TokenStream> {
    if rules.written.len() == usize::from(rules.rename.is_some()) {
        return Vec::new();
    }
    let valued = [
        ("Min", &rules.min),
        ("Max", &rules.max),
        ("MinLen", &rules.min_len),
        ("MaxLen", &rules.max_len),
        ("Default", &rules.default),
        ("Example", &rules.example),
    ];
    let valued = valued.into_iter().filter_map(|(variant, given)| {
        let (value, variant) = (value(given.as_ref()?), quote::format_ident!("{variant}"));
        Some(quote!(__t::Rule::#variant(#value)))
    });
    let mut rows: Vec<_> = valued.collect();
    rows.extend(rules.pattern.iter().map(|pattern| quote!(__t::Rule::Pattern(#pattern))));
    rows.extend(rules.each.iter().map(|each| self::rules(each)).map(|each| quote!(__t::Rule::Each(&[#(#each),*]))));
    rows.extend(rules.secret.then(|| quote!(__t::Rule::Secret)));
    rows.extend(rules.nullable.then(|| quote!(__t::Rule::Nullable)));
    rows.extend(rules.flatten.then(|| quote!(__t::Rule::Flatten)));
    rows
}

/// A closure is a function to compile, so plain literals go as text.
fn value(given: &Given) -> TokenStream {
    let tokens = &given.tokens;
    match &given.value {
        Known::Number(digits) => quote!(__t::Given::Number(#digits)),
        Known::Text(_) => quote!(__t::Given::Text(#tokens)),
        Known::List(_) | Known::Opaque => quote!(__t::Given::Computed(|| __t::json!(#tokens))),
    }
}
