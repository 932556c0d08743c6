//! The options of `#[tool(..)]` and `#[arg(..)]`.
//!
//! darling reads every option's value, into the structs of [`tool`] and [`arg`]. Two jobs are not
//! left to it, because its errors there would be worse:
//!
//! - Splitting the list, which is in [`split`]. darling stops at a missing comma or a half-typed
//!   value. It also calls a misspelt `use_when` both unknown and missing, which is two errors.
//! - Wording a refusal. darling says "Unexpected type `int`" under the value's first token; a
//!   [`Spec`] says what to write, under the whole value.

mod arg;
mod example;
mod given;
mod question;
mod split;
mod text;
mod tool;

use darling::FromMeta;
use darling::ast::NestedMeta;
use proc_macro2::{Span, TokenStream};
use syn::Meta;

pub(crate) use self::arg::Rules;
pub(crate) use self::example::Example;
pub(crate) use self::given::{Given, Known, Member, compare};
pub(crate) use self::question::{Mention, Question, Usage};
pub(crate) use self::text::{Text, link_path};
pub(crate) use self::tool::ToolOptions;
use crate::errors::{Errors, error, error_on};

/// One option, in the words that errors use for it.
struct Spec {
    name: &'static str,
    /// Completes "`name` takes ..".
    takes: &'static str,
    /// What follows the name in a correct use, such as ` = 30`.
    sample: &'static str,
}

impl Spec {
    const fn new(name: &'static str, takes: &'static str, sample: &'static str) -> Self {
        Self {
            name,
            takes,
            sample,
        }
    }

    const fn flag(name: &'static str) -> Self {
        Self::new(name, "no value, or `true` or `false`", " = false")
    }

    const fn text(name: &'static str) -> Self {
        Self::new(name, "one string literal or const `&str`", " = \"..\"")
    }

    const fn texts(name: &'static str) -> Self {
        let takes = "a string literal or const `&str`, or a list of them";
        Self::new(name, takes, " = [\"..\", \"..\"]")
    }

    fn misuse(&self) -> String {
        let Self {
            name,
            takes,
            sample,
        } = self;
        format!("`{name}` takes {takes}, as in `{name}{sample}`")
    }
}

/// What one attribute takes.
struct Grammar {
    options: &'static [Spec],
    /// Advice on an unknown option that is more than a typo, such as one of rmcp's.
    advise: fn(&str) -> Option<Advice>,
}

struct Advice {
    message: String,
    /// The options that the author meant to give by it.
    stands_for: &'static [&'static str],
}

/// Which options the author wrote, and where.
#[derive(Default)]
pub(crate) struct Written {
    options: Vec<(&'static str, Span)>,
    /// What refused entries stand for, so that a typo is not also reported as a missing option.
    attempted: Vec<&'static str>,
}

impl Written {
    pub(crate) fn options(&self) -> impl Iterator<Item = (&'static str, Span)> {
        self.options.iter().copied()
    }

    pub(crate) fn span_of(&self, name: &str) -> Option<Span> {
        let (_, span) = self.options().find(|(written, _)| *written == name)?;
        Some(span)
    }

    /// Whether the author wrote `name`, or tried to.
    pub(crate) fn mentions(&self, name: &str) -> bool {
        self.span_of(name).is_some() || self.attempted.contains(&name)
    }
}

/// Reads the options that are right, and reports each of the others.
fn parse<T: FromMeta + Default>(
    tokens: TokenStream,
    grammar: &Grammar,
    errors: &mut Errors,
) -> (T, Written) {
    let split::Entries {
        metas,
        specs,
        written,
    } = split::entries(tokens, grammar, errors);
    if let Ok(options) = T::from_list(&metas) {
        return (options, written);
    }
    // darling gives all or nothing, so the entries at fault are found by trying each alone.
    let mut accepted = Vec::new();
    for (meta, spec) in metas.into_iter().zip(specs) {
        match T::from_list(std::slice::from_ref(&meta)) {
            Ok(_) => accepted.push(meta),
            Err(refusal) => errors.push(reword(&refusal, &meta, spec)),
        }
    }
    (T::from_list(&accepted).unwrap_or_default(), written)
}

fn reword(refusal: &darling::Error, meta: &NestedMeta, spec: &Spec) -> syn::Error {
    match meta {
        // In a list, darling's span is the narrower one: that of the item at fault.
        NestedMeta::Meta(Meta::NameValue(option))
            if !matches!(option.value, syn::Expr::Verbatim(_)) =>
        {
            error_on(&option.value, spec.misuse())
        }
        _ => error(refusal.span(), spec.misuse()),
    }
}

/// Tells darling that a value does not fit. The option's [`Spec`] supplies the words.
fn unfit() -> darling::Error {
    darling::Error::custom("unfit value")
}

/// The tokens between the parentheses of `name(..)`.
pub(crate) struct Parenthesized(pub(crate) TokenStream);

impl FromMeta for Parenthesized {
    fn from_meta(meta: &Meta) -> darling::Result<Self> {
        Ok(Self(meta.require_list()?.tokens.clone()))
    }
}

/// Parses each option's own sample, which shows that the specs and darling's struct agree.
#[cfg(test)]
fn assert_samples_parse<T: FromMeta + Default>(grammar: &Grammar) {
    for spec in grammar.options {
        let sample = format!("{}{}", spec.name, spec.sample);
        let mut errors = Errors::default();
        parse::<T>(sample.parse().unwrap(), grammar, &mut errors);
        assert_eq!(errors.or_else(TokenStream::new).to_string(), "", "{sample}");
    }
}
