//! The question of `confirm` or `ask`: a format string, or an expression that gives a `String`.

use darling::FromMeta;
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Expr, Lit, LitStr};

use super::unfit;
use crate::tokens::{is_lone_punct, is_punct};

pub(crate) enum Question {
    Format(LitStr),
    Expression(TokenStream),
}

/// A name in a question that may stand for an argument.
pub(crate) struct Mention {
    pub(crate) name: String,
    pub(crate) span: Span,
    pub(crate) usage: Usage,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Usage {
    /// As `{name}`, which the compiler refuses for a `Secret<T>`.
    Displayed,
    Other,
}

impl FromMeta for Question {
    fn from_value(literal: &Lit) -> darling::Result<Self> {
        match literal {
            Lit::Str(text) if !text.value().trim().is_empty() => Ok(Self::Format(text.clone())),
            _ => Err(unfit()),
        }
    }

    fn from_expr(expression: &Expr) -> darling::Result<Self> {
        match expression {
            Expr::Lit(literal) => Self::from_value(&literal.lit),
            Expr::Verbatim(_) => Err(unfit().with_span(expression)),
            other => Ok(Self::Expression(other.to_token_stream())),
        }
    }
}

impl Question {
    pub(crate) fn mentions(&self) -> Vec<Mention> {
        match self {
            Self::Format(text) => placeholders(text),
            Self::Expression(tokens) => variables(tokens.clone()),
        }
    }
}

/// What the `{..}` of a format string name. `{}` names "", and `{0}` names "0".
fn placeholders(literal: &LitStr) -> Vec<Mention> {
    let text = literal.value().replace("{{", "");
    let mut mentions = Vec::new();
    for rest in text.split('{').skip(1) {
        let Some((inside, _)) = rest.split_once('}') else {
            continue;
        };
        let (name, format) = inside.split_once(':').unwrap_or((inside, ""));
        let usage = if format.contains('?') {
            Usage::Other
        } else {
            Usage::Displayed
        };
        let mut mention = |name: &str, usage| {
            let span = literal.span();
            let name = name.into();
            mentions.push(Mention { name, span, usage });
        };
        mention(name.trim_end(), usage);
        // A width or a precision may be a name too, as in `{name:>width$}`.
        for before_dollar in format.rsplit('$').skip(1) {
            let mut words = before_dollar.rsplit(|c: char| !c.is_alphanumeric() && c != '_');
            let word = words.next().unwrap_or_default();
            mention(word.trim_start_matches('0'), Usage::Displayed);
        }
    }
    mentions
}

/// The words of an expression that may be variables, those in its format strings included.
fn variables(expression: TokenStream) -> Vec<Mention> {
    let tokens: Vec<_> = expression.into_iter().collect();
    let mut mentions = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Group(group) => mentions.extend(variables(group.stream())),
            TokenTree::Literal(literal) => {
                if let Lit::Str(text) = Lit::new(literal.clone()) {
                    mentions.extend(placeholders(&text));
                }
            }
            TokenTree::Ident(word) if !is_member(&tokens, at) => mentions.push(Mention {
                name: word.unraw().to_string(),
                span: word.span(),
                usage: Usage::Other,
            }),
            _ => {}
        }
    }
    mentions
}

/// Whether the word at `at` is the `name` of `value.name`, `path::name` or `Type { name: .. }`.
fn is_member(tokens: &[TokenTree], at: usize) -> bool {
    let is_reached_through = match &tokens[..at] {
        [.., first, second] if is_punct(first, ':') && is_punct(second, ':') => true,
        [.., first, second] => is_punct(second, '.') && !is_punct(first, '.'),
        _ => false,
    };
    let next = tokens.get(at + 1);
    is_reached_through || next.is_some_and(|next| is_lone_punct(next, ':'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(question: Expr) -> Vec<String> {
        let mentions = Question::from_expr(&question).unwrap().mentions();
        mentions.into_iter().map(|mention| mention.name).collect()
    }

    #[test]
    fn a_format_string_names_its_placeholders() {
        let question = syn::parse_quote!("{a} {b:>4?} {{not}} {{{c}}} {:>0d$.e$}");
        assert_eq!(names(question), ["a", "b", "c", "", "e", "d"]);
    }

    #[test]
    fn an_expression_names_its_variables_and_not_their_members() {
        let question = syn::parse_quote!(f!("{a}", b.field, Row { key: r#c }, 0..d, m::item));
        assert_eq!(names(question), ["f", "a", "b", "Row", "c", "d", "m"]);
    }
}
