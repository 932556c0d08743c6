//! One `Setting` for each optional part of `#[tool(..)]`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::{LitBool, LitStr};

use super::{shims, value};
use crate::ast::Tool;
use crate::attr::{Example, link_path};

pub(super) fn rows(tool: &Tool, at: Span) -> Vec<TokenStream> {
    let options = &tool.options;
    let row = |variant: &str, value: &dyn ToTokens| {
        let variant = Ident::new(variant, at);
        quote_spanned!(at=> __t::Setting::#variant(#value))
    };
    let mut rows = Vec::new();
    let texts = [
        ("Title", options.title.as_slice()),
        ("Group", options.group.as_slice()),
        ("Compact", options.compact.as_slice()),
        ("Icon", options.icon.as_slice()),
        ("Scope", options.scopes()),
    ];
    for (variant, texts) in texts {
        for text in texts {
            rows.push(row(variant, text));
        }
    }
    let flags = [
        ("ReadOnly", options.read_only),
        ("Destructive", options.destructive),
        ("Idempotent", options.idempotent),
        ("OpenWorld", options.open_world),
        ("History", options.history),
        ("Task", options.task),
    ];
    for (variant, flag) in flags {
        if let Some(flag) = flag {
            rows.push(row(variant, &LitBool::new(flag, at)));
        }
    }
    if let Some(seconds) = &options.timeout_secs {
        rows.push(row("Timeout", seconds));
    }
    if let Some(bytes) = &options.max_output_bytes {
        rows.push(row("MaxOutputBytes", bytes));
    }
    if let Some(meta) = &options.meta {
        rows.push(row("Meta", &value(meta, at)));
    }
    if options.confirm.is_some() {
        rows.push(row(
            "Confirm",
            &shims::question_name(tool.arguments.len(), at),
        ));
    }
    for lint in &options.allow {
        rows.push(quote_spanned!(lint.span()=> __t::Setting::Allow(__t::Lint::#lint)));
    }
    for Example { request, json, .. } in &tool.examples {
        let json = LitStr::new(json, at);
        rows.push(
            quote_spanned!(at=> __t::Setting::Example { request: #request, arguments: #json }),
        );
    }
    rows.extend(links(tool, at));
    rows
}

/// A row for each function that a text links to. Naming it has the compiler check the link.
fn links(tool: &Tool, at: Span) -> Vec<TokenStream> {
    let parts = tool.options.parts().into_iter().flatten();
    let mut linked = Vec::new();
    let mut rows = Vec::new();
    for text in parts.chain(&tool.options.compact) {
        for target in text.links() {
            if linked.contains(&target) {
                continue;
            }
            let Some(path) = link_path(target, text.span) else {
                continue;
            };
            let siblings = tool.owner.map_or(&[][..], |owner| &owner.methods);
            let is_sibling = siblings.iter().any(|method| method == target);
            let owner = is_sibling.then(|| quote_spanned!(at=> Self::));
            let written = LitStr::new(target, at);
            rows.push(quote_spanned!(at=> __t::Setting::Link(#written, __t::id(&#owner #path))));
            linked.push(target);
        }
    }
    rows
}
