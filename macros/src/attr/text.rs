//! Text options: a literal, which the macro can read, or a const, which only the compiler can.

use darling::FromMeta;
use proc_macro2::{Delimiter, Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, Lit};

use super::{split, unfit};
use crate::errors::generated_at;
use crate::tokens;

pub(crate) struct Text {
    expression: Expr,
    pub(crate) span: Span,
    pub(crate) literal: Option<String>,
}

impl FromMeta for Text {
    fn from_expr(expression: &Expr) -> darling::Result<Self> {
        let (span, literal) = match expression {
            Expr::Lit(ExprLit {
                lit: Lit::Str(text),
                ..
            }) => (text.span(), Some(text.value())),
            Expr::Lit(_) | Expr::Verbatim(_) => return Err(unfit().with_span(expression)),
            constant => (constant.span(), None),
        };
        Ok(Self {
            expression: expression.clone(),
            span,
            literal,
        })
    }
}

impl ToTokens for Text {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.expression.to_tokens(tokens);
    }
}

impl Text {
    pub(crate) fn is_blank(&self) -> bool {
        let literal = self.literal.as_deref();
        literal.is_some_and(|text| text.trim().is_empty())
    }

    /// The targets of ``[`path`]`` links. The catalog resolves `tool@name`, and links in consts.
    pub(crate) fn links(&self) -> impl Iterator<Item = &str> {
        let text = self.literal.as_deref().unwrap_or_default();
        text.split("[`").skip(1).filter_map(|rest| {
            let (target, after) = rest.split_once("`]")?;
            let is_markdown_link = after.starts_with('(');
            (!is_markdown_link).then_some(target)
        })
    }
}

/// One text, or a list of them.
pub(crate) struct Texts {
    pub(crate) items: Vec<Text>,
    pub(crate) span: Span,
}

impl FromMeta for Texts {
    fn from_expr(expression: &Expr) -> darling::Result<Self> {
        let Expr::Verbatim(raw) = expression else {
            let only = Text::from_expr(expression)?;
            return Ok(Self {
                span: only.span,
                items: vec![only],
            });
        };
        let list: Vec<_> = raw.clone().into_iter().collect();
        let mut items = Vec::new();
        for item in tokens::items(&list, Delimiter::Bracket).ok_or_else(unfit)? {
            items.push(Text::from_expr(&split::expression(&item))?);
        }
        let span = list[0].span();
        Ok(Self { items, span })
    }
}

/// A link's target as a path that points at the literal holding it, unless it is no path.
pub(crate) fn link_path(target: &str, span: Span) -> Option<TokenStream> {
    let path = syn::parse_str::<syn::Path>(target.trim_end_matches("()")).ok()?;
    let mut segments: Vec<Ident> = Vec::new();
    for mut segment in path.segments {
        if !segment.arguments.is_none() {
            return None;
        }
        segment.ident.set_span(span);
        segments.push(segment.ident);
    }
    // `unused_qualifications` would offer to cut the literal, unless a segment is a macro's.
    if let [first, _, ..] = segments.as_mut_slice() {
        first.set_span(generated_at(span));
    }
    let root = path.leading_colon;
    Some(quote!(#root #(#segments)::*))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_links_are_not_links_to_tools() {
        let written = syn::parse_quote!("[`a::b`], [`c`](https://example.com), [`tool@d`], [`e");
        let text = Text::from_expr(&written).unwrap();
        assert_eq!(text.links().collect::<Vec<_>>(), ["a::b", "tool@d"]);
    }

    #[test]
    fn only_a_plain_path_is_left_to_the_compiler() {
        let path = |target| link_path(target, Span::call_site()).map(|path| path.to_string());
        assert_eq!(path("files::send()").unwrap(), "files :: send");
        assert_eq!(path("tool@send"), None);
        assert_eq!(path("Vec<u8>"), None);
    }
}
