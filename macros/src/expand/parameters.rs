//! One table row per parameter, in the order in which the shim takes them.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::LitStr;

use crate::ast::{Argument, Tool, literal_doc};
use crate::given::{Given, Known};
use crate::rules::Rules;

pub(super) fn table(tool: &Tool, at: Span) -> Vec<TokenStream> {
    let receiver = tool.signature.receiver().map(|_| {
        quote_spanned!(at=> __t::Parameter {
            name: "",
            doc: "",
            source: <__t::Toolset<Self> as __t::Argument>::SOURCE,
            rules: &[],
        })
    });
    receiver
        .into_iter()
        .chain(tool.arguments.iter().map(|argument| row(argument, at)))
        .collect()
}

fn row(argument: &Argument, at: Span) -> TokenStream {
    let name = LitStr::new(argument.name.as_deref().unwrap_or_default(), at);
    let doc = match argument.docs.as_slice() {
        [] => quote_spanned!(at=> ""),
        [line] => quote_spanned!(at=> #line),
        lines => match lines
            .iter()
            .map(|line| Some(literal_doc(line)? + "\n"))
            .collect::<Option<String>>()
        {
            Some(text) => LitStr::new(&text, at).into_token_stream(),
            None => quote!(::core::concat!(#(#lines, "\n"),*)),
        },
    };
    let (source, rules) = (source(argument, at), rules(&argument.rules, at));
    quote_spanned!(at=> __t::Parameter {
        name: #name,
        doc: #doc,
        source: #source,
        rules: &[#(#rules),*],
    })
}

/// The only place that puts a bound on an argument's type, so an unusable type is one error.
pub(super) fn source(argument: &Argument, at: Span) -> TokenStream {
    let ty = &argument.original.ty;
    if argument.rules.nullable {
        quote_spanned!(at=> <#ty as __t::Nullable>::SOURCE)
    } else {
        quote_spanned!(at=> <#ty as __t::Argument>::SOURCE)
    }
}

fn rules(rules: &Rules, at: Span) -> Vec<TokenStream> {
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
        let (value, variant) = (value(given.as_ref()?, at), Ident::new(variant, at));
        Some(quote_spanned!(at=> __t::Rule::#variant(#value)))
    });
    let mut rows: Vec<_> = valued.collect();
    rows.extend(
        rules
            .pattern
            .iter()
            .map(|pattern| quote_spanned!(at=> __t::Rule::Pattern(#pattern))),
    );
    rows.extend(
        rules
            .each
            .iter()
            .map(|each| self::rules(each, at))
            .map(|each| quote_spanned!(at=> __t::Rule::Each(&[#(#each),*]))),
    );
    rows.extend(rules.secret.then(|| quote_spanned!(at=> __t::Rule::Secret)));
    rows.extend(
        rules
            .nullable
            .then(|| quote_spanned!(at=> __t::Rule::Nullable)),
    );
    rows.extend(
        rules
            .flatten
            .then(|| quote_spanned!(at=> __t::Rule::Flatten)),
    );
    rows
}

/// A closure is a function to compile, so plain literals go as text.
fn value(given: &Given, at: Span) -> TokenStream {
    let tokens = &given.tokens;
    match &given.value {
        Known::Number(digits) => {
            let digits = LitStr::new(digits, at);
            quote_spanned!(at=> __t::Given::Number(#digits))
        }
        Known::Text(_) => quote_spanned!(at=> __t::Given::Text(#tokens)),
        Known::List(_) | Known::Opaque => quote!(__t::Given::Computed(|| __t::json!(#tokens))),
    }
}
