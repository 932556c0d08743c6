//! Splits `name = value, flag, list(..)` into entries for darling, and carries on after a mistake.

use darling::ast::NestedMeta;
use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use syn::{Expr, ExprLit, MacroDelimiter, Meta, MetaList, MetaNameValue};

use super::{Grammar, Spec, Written};
use crate::errors::{Errors, alternatives, error, nearest};
use crate::tokens::{self, is_lone_punct, is_punct, split_at_commas, stream, unwrap_groups};

/// The well-formed entries of known options.
#[derive(Default)]
pub(super) struct Entries {
    pub(super) metas: Vec<NestedMeta>,
    /// The spec of each of `metas`.
    pub(super) specs: Vec<&'static Spec>,
    pub(super) written: Written,
}

pub(super) fn entries(tokens: TokenStream, grammar: &Grammar, errors: &mut Errors) -> Entries {
    let mut entries = Entries::default();
    for mut entry in split_at_commas(tokens) {
        while let Some(at) = start_of_second_option(&entry, grammar) {
            let rest = entry.split_off(at);
            let message = format!("add a comma before `{}`", rest[0]);
            errors.push(error(rest[0].span(), message));
            errors.handle(entries.add(entry, grammar));
            entry = rest;
        }
        errors.handle(entries.add(entry, grammar));
    }
    entries
}

impl Entries {
    fn add(&mut self, mut entry: Vec<TokenTree>, grammar: &Grammar) -> syn::Result<()> {
        let after_name = entry.split_off(1);
        let name = match unwrap_groups(entry).swap_remove(0) {
            TokenTree::Ident(name) => name,
            other => {
                self.written.attempted.extend(grammar.names());
                let first = grammar.options[0].name;
                let message = format!("name this option, as in `{first} = ..`");
                return Err(error(other.span(), message));
            }
        };
        let Some(spec) = grammar.find(&name) else {
            return Err(self.unknown(&name, grammar));
        };
        if spec.name != "alias" && self.written.span_of(spec.name).is_some() {
            return Err(repeated(&name, spec));
        }
        self.written.options.push((spec.name, name.span()));
        self.metas.push(NestedMeta::Meta(meta(name, after_name)?));
        self.specs.push(spec);
        Ok(())
    }

    fn unknown(&mut self, name: &Ident, grammar: &Grammar) -> syn::Error {
        let written = name.to_string();
        let advice = if let Some(advice) = (grammar.advise)(&written) {
            self.written.attempted.extend(advice.stands_for);
            advice.message
        } else {
            let known = grammar.names();
            self.written.attempted.extend(nearest(&written, &known));
            alternatives(&written, &known, "options")
        };
        error(name.span(), format!("unknown option `{written}`; {advice}"))
    }
}

impl Grammar {
    fn names(&self) -> Vec<&'static str> {
        self.options.iter().map(|spec| spec.name).collect()
    }

    fn find(&self, name: &Ident) -> Option<&'static Spec> {
        let name = name.to_string();
        self.options.iter().find(|spec| spec.name == name)
    }
}

fn repeated(name: &Ident, spec: &Spec) -> syn::Error {
    let remedy = if spec.sample.starts_with(" = [") {
        format!("write one list: `{name}{}`", spec.sample)
    } else {
        "keep one".into()
    };
    error(name.span(), format!("`{name}` is repeated; {remedy}"))
}

fn meta(name: Ident, mut after_name: Vec<TokenTree>) -> syn::Result<Meta> {
    match after_name.as_slice() {
        [] => Ok(Meta::Path(name.into())),
        [TokenTree::Group(list)] if list.delimiter() == Delimiter::Parenthesis => {
            Ok(Meta::List(MetaList {
                path: name.into(),
                delimiter: MacroDelimiter::Paren(syn::token::Paren(list.delim_span())),
                tokens: list.stream(),
            }))
        }
        [equals, _, ..] if is_punct(equals, '=') => Ok(Meta::NameValue(MetaNameValue {
            path: name.into(),
            eq_token: syn::Token![=](equals.span()),
            value: expression(&unwrap_groups(after_name.split_off(1))),
        })),
        [other, ..] => {
            let message = format!("write `{name} = ` and then its value");
            Err(error(other.span(), message))
        }
    }
}

/// A value as darling takes it. Lists stay raw tokens, and so does whatever is no Rust expression,
/// since `default = [{"a": 1}]` is written as for `json!`.
pub(super) fn expression(value: &[TokenTree]) -> Expr {
    if let Some(lit) = tokens::literal(value) {
        let attrs = Vec::new();
        return Expr::Lit(ExprLit { attrs, lit });
    }
    if let [TokenTree::Group(list)] = value
        && list.delimiter() == Delimiter::Bracket
    {
        return Expr::Verbatim(stream(value));
    }
    let raw = tokens::with_visible_groups(value);
    syn::parse2(raw.clone()).unwrap_or(Expr::Verbatim(raw))
}

/// Where a second option starts within `entry`, when the comma before it was forgotten.
fn start_of_second_option(entry: &[TokenTree], grammar: &Grammar) -> Option<usize> {
    (1..entry.len()).find(|&at| {
        let TokenTree::Ident(name) = &entry[at] else {
            return false;
        };
        // After `=`, `.` or `::`, a word is part of a value.
        if matches!(entry[at - 1], TokenTree::Punct(_)) || grammar.find(name).is_none() {
            return false;
        }
        entry
            .get(at + 1)
            .is_none_or(|next| is_lone_punct(next, '='))
    })
}
