//! Splits `name = value, flag, list(..)`. Values stay raw tokens: `default = {"a": 1}` is no Rust
//! expression, and parsing what is only passed on would be paid for at every rebuild.

use darling::FromMeta;
use proc_macro2::{Delimiter, Ident, Spacing, TokenStream, TokenTree};
use syn::Result;

use crate::errors::{Errors, error, error_on};

pub(crate) struct Entry {
    pub(crate) ident: Ident,
    pub(crate) name: &'static str,
    pub(crate) form: Form,
}

pub(crate) enum Form {
    Flag,
    Value(Vec<TokenTree>),
    List(TokenStream),
}

#[derive(Default)]
pub(crate) struct Options {
    pub(crate) entries: Vec<Entry>,
    /// What refused entries stand for, so that a typo is not also reported as a missing option.
    pub(crate) attempted: Vec<&'static str>,
}

/// Advice on an unknown option that is more than a typo, and the options it stands for.
pub(crate) type Advice = fn(&str) -> Option<(String, &'static [&'static str])>;

impl Options {
    pub(crate) fn parse(
        tokens: TokenStream,
        known: &[&'static str],
        advice: Advice,
        errors: &mut Errors,
    ) -> Self {
        let mut options = Self::default();
        for mut tokens in split_at_commas(tokens) {
            while let Some(at) = next_option(&tokens) {
                errors.push(error(
                    tokens[at].span(),
                    format!("add a comma before `{}`", tokens[at]),
                ));
                let rest = tokens.split_off(at);
                options.add(std::mem::replace(&mut tokens, rest), known, advice, errors);
            }
            options.add(tokens, known, advice, errors);
        }
        options
    }

    fn add(
        &mut self,
        mut tokens: Vec<TokenTree>,
        known: &[&'static str],
        advice: Advice,
        errors: &mut Errors,
    ) {
        let rest = tokens.split_off(1);
        let ident = match unwrap_groups(tokens).swap_remove(0) {
            TokenTree::Ident(ident) => ident,
            other => {
                self.attempted.extend(known);
                return errors.push(error(
                    other.span(),
                    format!("name this option, as in `{} = ..`", known[0]),
                ));
            }
        };
        let written = ident.to_string();
        let Some(&name) = known.iter().find(|name| **name == written) else {
            let message = if let Some((message, stands_for)) = advice(&written) {
                self.attempted.extend(stands_for);
                message
            } else if let Some(meant) = nearest(&written, known) {
                self.attempted.push(meant);
                format!("did you mean `{meant}`?")
            } else {
                format!("the options are `{}`", known.join("`, `"))
            };
            return errors.push(error(
                ident.span(),
                format!("unknown option `{written}`; {message}"),
            ));
        };
        if self.mentions_exactly(name) {
            let remedy = if matches!(name, "use_when" | "not_for" | "gotcha" | "scopes") {
                format!("write one list: `{name} = [\"..\", \"..\"]`")
            } else {
                "keep one".into()
            };
            return errors.push(error(
                ident.span(),
                format!("`{name}` is repeated; {remedy}"),
            ));
        }
        let form = match rest.as_slice() {
            [] => Form::Flag,
            [TokenTree::Group(list)] if list.delimiter() == Delimiter::Parenthesis => {
                Form::List(list.stream())
            }
            [equals, value @ ..] if is_punct(equals, '=') && !value.is_empty() => {
                Form::Value(unwrap_groups(value.to_vec()))
            }
            [other, ..] => {
                self.attempted.push(name);
                return errors.push(error(
                    other.span(),
                    format!("write `{name} = ` and then its value"),
                ));
            }
        };
        self.entries.push(Entry { ident, name, form });
    }

    fn mentions_exactly(&self, name: &str) -> bool {
        self.entries.iter().any(|entry| entry.name == name)
    }

    /// Whether the author wrote `name`, or tried to.
    pub(crate) fn mentions(&self, name: &str) -> bool {
        self.mentions_exactly(name) || self.attempted.contains(&name)
    }
}

impl Entry {
    pub(crate) fn value(&self, sample: &str) -> Result<&[TokenTree]> {
        match &self.form {
            Form::Value(tokens) => Ok(tokens),
            _ => Err(self.misuse(&format!("{} = {sample}", self.name))),
        }
    }

    pub(crate) fn list(&self, sample: &str) -> Result<TokenStream> {
        match &self.form {
            Form::List(tokens) => Ok(tokens.clone()),
            _ => Err(self.misuse(&format!("{}({sample})", self.name))),
        }
    }

    pub(crate) fn flag(&self) -> Result<bool> {
        match self.form {
            Form::Flag => Ok(true),
            _ => self.literal("false"),
        }
    }

    pub(crate) fn literal<T: FromMeta>(&self, sample: &str) -> Result<T> {
        let tokens = self.value(sample)?;
        literal(tokens)
            .and_then(|literal| T::from_value(&literal).ok())
            .ok_or_else(|| {
                error_on(
                    stream(tokens),
                    format!("`{0}` takes a literal, as in `{0} = {sample}`", self.name),
                )
            })
    }

    fn misuse(&self, right: &str) -> syn::Error {
        error(self.ident.span(), format!("write `{right}`"))
    }
}

pub(crate) fn literal(tokens: &[TokenTree]) -> Option<syn::Lit> {
    match tokens {
        [TokenTree::Literal(literal)] => Some(syn::Lit::new(literal.clone())),
        [TokenTree::Ident(word)] if word == "true" || word == "false" => Some(syn::Lit::Bool(
            syn::LitBool::new(word == "true", word.span()),
        )),
        _ => None,
    }
}

/// The items of `[a, b]`.
pub(crate) fn items(tokens: &[TokenTree]) -> Option<Vec<Vec<TokenTree>>> {
    match tokens {
        [TokenTree::Group(list)] if list.delimiter() == Delimiter::Bracket => Some(
            split_at_commas(list.stream())
                .into_iter()
                .map(unwrap_groups)
                .collect(),
        ),
        _ => None,
    }
}

pub(crate) fn stream(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}

pub(crate) fn is_punct(token: &TokenTree, symbol: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == symbol)
}

/// Removes the invisible groups that `macro_rules!` puts around a fragment.
pub(crate) fn unwrap_groups(tokens: Vec<TokenTree>) -> Vec<TokenTree> {
    match tokens.as_slice() {
        [TokenTree::Group(group)]
            if group.delimiter() == Delimiter::None && !group.stream().is_empty() =>
        {
            unwrap_groups(group.stream().into_iter().collect())
        }
        _ => tokens,
    }
}

/// The non-empty runs of tokens between commas.
pub(crate) fn split_at_commas(tokens: TokenStream) -> Vec<Vec<TokenTree>> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let runs = tokens
        .split(|token| is_punct(token, ','))
        .filter(|run| !run.is_empty());
    runs.map(|run| unwrap_groups(run.to_vec())).collect()
}

/// Where a second `name =` starts, when the comma before it was forgotten.
fn next_option(tokens: &[TokenTree]) -> Option<usize> {
    (1..tokens.len()).find(|&at| match &tokens[at..] {
        [TokenTree::Ident(_), TokenTree::Punct(equals), ..] => {
            equals.as_char() == '=' && equals.spacing() == Spacing::Alone
        }
        [TokenTree::Ident(_)] => {
            matches!(tokens[at - 1], TokenTree::Literal(_) | TokenTree::Group(_))
        }
        _ => false,
    })
}

fn nearest(written: &str, known: &[&'static str]) -> Option<&'static str> {
    let scored = known
        .iter()
        .map(|name| (strsim::jaro_winkler(&written.to_lowercase(), name), *name));
    scored
        .filter(|(score, _)| *score > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}
