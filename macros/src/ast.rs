//! The model of one tool: its options, and what its signature says.

use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Attribute, Expr, ExprLit, FnArg, Lit, Meta, Pat, PatType, Signature};

use crate::attr::ToolOptions;
use crate::errors::{Errors, error_on};
use crate::rules::Rules;

pub(crate) struct Tool<'a> {
    pub(crate) options: ToolOptions,
    pub(crate) attribute: Span,
    pub(crate) attrs: &'a [Attribute],
    pub(crate) signature: &'a Signature,
    pub(crate) arguments: Vec<Argument<'a>>,
    pub(crate) owner: Option<&'a Owner>,
}

/// The `impl` block around a method.
pub(crate) struct Owner {
    pub(crate) ty: TokenStream,
    /// Its tools, which links may name without `Self::`.
    pub(crate) methods: Vec<Ident>,
}

pub(crate) struct Argument<'a> {
    pub(crate) original: &'a PatType,
    /// The name on the wire. A pattern such as `State(db)` has none.
    pub(crate) name: Option<String>,
    pub(crate) docs: Vec<&'a Expr>,
    pub(crate) rules: Rules,
}

impl<'a> Tool<'a> {
    pub(crate) fn parse(
        options: TokenStream,
        attribute: Span,
        attrs: &'a [Attribute],
        signature: &'a Signature,
        owner: Option<&'a Owner>,
        errors: &mut Errors,
    ) -> Self {
        let options = ToolOptions::parse(options, signature.ident.span(), errors);
        let typed = signature.inputs.iter().filter_map(|input| match input {
            FnArg::Typed(typed) => Some(typed),
            FnArg::Receiver(_) => None,
        });
        let arguments = typed
            .map(|typed| Argument::parse(typed, &options, errors))
            .collect();
        Self {
            options,
            attribute,
            attrs,
            signature,
            arguments,
            owner,
        }
    }

    pub(crate) fn name(&self) -> String {
        self.options.name.as_ref().map_or_else(
            || self.signature.ident.unraw().to_string(),
            syn::LitStr::value,
        )
    }
}

impl<'a> Argument<'a> {
    fn parse(original: &'a PatType, options: &ToolOptions, errors: &mut Errors) -> Self {
        let mut docs = Vec::new();
        let mut rules = TokenStream::new();
        for attr in &original.attrs {
            match &attr.meta {
                Meta::NameValue(doc) if doc.path.is_ident("doc") => docs.push(&doc.value),
                Meta::List(list) if list.path.is_ident("arg") => {
                    if !rules.is_empty() {
                        <syn::Token![,]>::default().to_tokens(&mut rules);
                    }
                    list.tokens.to_tokens(&mut rules);
                }
                other if other.path().is_ident("arg") => {
                    errors.push(error_on(other, "write `#[arg(min = 1, ..)]`"))
                }
                _ => {}
            }
        }
        let rules = Rules::parse(rules, errors);
        let name = match (&rules.rename, &*original.pat) {
            (Some(name), _) => Some(name.value()),
            (None, Pat::Ident(binding)) => {
                let name = binding.ident.unraw().to_string();
                Some(
                    options
                        .rename_all
                        .map(|rule| rule.apply_to_field(&name))
                        .unwrap_or(name),
                )
            }
            _ => None,
        };
        Self {
            original,
            name,
            docs,
            rules,
        }
    }

    pub(crate) fn is_documented(&self) -> bool {
        !self
            .docs
            .iter()
            .all(|doc| literal_doc(doc).is_some_and(|text| text.trim().is_empty()))
    }
}

/// None for a doc that only the compiler can read, such as an `include_str!`.
pub(crate) fn literal_doc(doc: &Expr) -> Option<String> {
    match doc {
        Expr::Lit(ExprLit {
            lit: Lit::Str(text),
            ..
        }) => Some(text.value()),
        _ => None,
    }
}
