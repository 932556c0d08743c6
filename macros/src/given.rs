//! A bound, default or example, written as for `json!`.

use std::cmp::Ordering;

use proc_macro2::{TokenStream, TokenTree};
use syn::Lit;

use crate::options::{self, is_punct, stream};

pub(crate) struct Given {
    pub(crate) tokens: TokenStream,
    pub(crate) value: Known,
}

/// As much of a value as its tokens tell.
pub(crate) enum Known {
    /// In decimal digits.
    Number(String),
    Text(String),
    List(Vec<Given>),
    Opaque,
}

impl Given {
    pub(crate) fn parse(tokens: &[TokenTree]) -> Self {
        let (sign, unsigned) = match tokens {
            [minus, rest @ ..] if is_punct(minus, '-') => ("-", rest),
            _ => ("", tokens),
        };
        let value = match options::literal(unsigned) {
            Some(Lit::Int(number)) => Known::Number(format!("{sign}{}", number.base10_digits())),
            Some(Lit::Float(number)) => number
                .base10_parse::<f64>()
                .map_or(Known::Opaque, |number| {
                    Known::Number(format!("{sign}{number:?}"))
                }),
            Some(Lit::Str(text)) => Known::Text(text.value()),
            _ => options::items(tokens).map_or(Known::Opaque, |items| {
                Known::List(items.iter().map(|item| Self::parse(item)).collect())
            }),
        };
        Self {
            tokens: stream(tokens),
            value,
        }
    }

    pub(crate) fn number(&self) -> Option<&str> {
        match &self.value {
            Known::Number(digits) => Some(digits),
            _ => None,
        }
    }

    /// Characters of a text, or items of a list.
    pub(crate) fn len(&self) -> Option<usize> {
        match &self.value {
            Known::Text(text) => Some(text.chars().count()),
            Known::List(items) => Some(items.len()),
            _ => None,
        }
    }
}

/// Orders two decimal numbers, exactly where both are integers.
pub(crate) fn compare(left: &str, right: &str) -> Option<Ordering> {
    match (left.parse::<i128>(), right.parse::<i128>()) {
        (Ok(left), Ok(right)) => Some(left.cmp(&right)),
        _ => left.parse::<f64>().ok()?.partial_cmp(&right.parse().ok()?),
    }
}
