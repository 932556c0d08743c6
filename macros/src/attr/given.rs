//! A bound, default, example or `meta`, written as for `json!`.

use std::cmp::Ordering;

use darling::FromMeta;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{ToTokens, TokenStreamExt};
use syn::{Expr, Lit, LitStr};

use crate::tokens::{self, is_punct, is_word, unwrap_groups};

pub(crate) struct Given {
    pub(crate) tokens: Vec<TokenTree>,
    pub(crate) value: Known,
}

/// As much of a value as its tokens tell.
pub(crate) enum Known {
    Null,
    Bool(bool),
    /// In decimal digits.
    Number(String),
    Text(String),
    List(Vec<Given>),
    Object(Vec<Member>),
    /// A const or another expression, which only the compiler can read.
    Opaque,
}

pub(crate) struct Member {
    pub(crate) key: LitStr,
    pub(crate) value: Given,
}

impl FromMeta for Given {
    fn from_expr(expression: &Expr) -> darling::Result<Self> {
        if let Expr::Lit(literal) = expression
            && let Lit::Int(number) = &literal.lit
        {
            // Most bounds end here, without a round trip through the compiler's token streams.
            return Ok(Self {
                tokens: vec![number.token().into()],
                value: Known::Number(number.base10_digits().into()),
            });
        }
        let tokens = expression.to_token_stream().into_iter();
        Ok(Self::parse(tokens.collect()))
    }
}

impl ToTokens for Given {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.append_all(&self.tokens);
    }
}

impl Given {
    pub(super) fn parse(tokens: Vec<TokenTree>) -> Self {
        let tokens = unwrap_groups(tokens);
        let value = scalar(&tokens)
            .or_else(|| list(&tokens))
            .or_else(|| object(&tokens))
            .unwrap_or(Known::Opaque);
        Self { tokens, value }
    }

    pub(crate) fn number(&self) -> Option<&str> {
        match &self.value {
            Known::Number(digits) => Some(digits),
            _ => None,
        }
    }

    pub(crate) fn is_opaque(&self) -> bool {
        matches!(self.value, Known::Opaque)
    }

    /// Whether it is written in `[..]` or `{..}`, which only `json!` may be able to read.
    pub(crate) fn is_container(&self) -> bool {
        matches!(&self.tokens[..], [TokenTree::Group(group)] if group.delimiter() != Delimiter::Parenthesis)
    }

    /// Characters of a text, items of a list, or entries of a map.
    pub(crate) fn len(&self) -> Option<usize> {
        match &self.value {
            Known::Text(text) => Some(text.chars().count()),
            Known::List(items) => Some(items.len()),
            Known::Object(members) => Some(members.len()),
            _ => None,
        }
    }

    /// The value as JSON text. It fails with the first part that only the compiler can read.
    pub(crate) fn to_json(&self) -> Result<String, &Self> {
        let mut parts = Vec::new();
        Ok(match &self.value {
            Known::Null => "null".into(),
            Known::Bool(value) => value.to_string(),
            Known::Number(digits) => digits.clone(),
            Known::Text(text) => json_string(text),
            Known::List(items) => {
                for item in items {
                    parts.push(item.to_json()?);
                }
                format!("[{}]", parts.join(","))
            }
            Known::Object(members) => {
                for Member { key, value } in members {
                    parts.push(json_string(&key.value()) + ":" + &value.to_json()?);
                }
                format!("{{{}}}", parts.join(","))
            }
            Known::Opaque => return Err(self),
        })
    }
}

fn scalar(tokens: &[TokenTree]) -> Option<Known> {
    let (sign, unsigned) = match tokens {
        [word] if is_word(word, "null") => return Some(Known::Null),
        [minus, rest @ ..] if is_punct(minus, '-') => ("-", rest),
        _ => ("", tokens),
    };
    match tokens::literal(unsigned)? {
        Lit::Int(number) => Some(Known::Number(format!("{sign}{}", number.base10_digits()))),
        Lit::Float(number) => {
            // JSON has no `1.`, so the digits are written anew.
            let number: f64 = number.base10_parse().ok()?;
            let digits = format!("{sign}{number:?}");
            number.is_finite().then_some(Known::Number(digits))
        }
        Lit::Str(text) if sign.is_empty() => Some(Known::Text(text.value())),
        Lit::Bool(value) if sign.is_empty() => Some(Known::Bool(value.value)),
        _ => None,
    }
}

fn list(tokens: &[TokenTree]) -> Option<Known> {
    let items = tokens::items(tokens, Delimiter::Bracket)?;
    Some(Known::List(items.into_iter().map(Given::parse).collect()))
}

fn object(tokens: &[TokenTree]) -> Option<Known> {
    let mut members = Vec::new();
    for member in tokens::items(tokens, Delimiter::Brace)? {
        let [key, colon, value @ ..] = member.as_slice() else {
            return None;
        };
        let Lit::Str(key) = tokens::literal(&unwrap_groups(vec![key.clone()]))? else {
            return None;
        };
        if !is_punct(colon, ':') || value.is_empty() {
            return None;
        }
        let value = Given::parse(value.to_vec());
        members.push(Member { key, value });
    }
    Some(Known::Object(members))
}

/// Quotes `text`. serde_json would, but users would then compile it a second time, for the macro.
fn json_string(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            ..' ' => quoted += &format!("\\u{:04x}", u32::from(character)),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}

/// Orders two decimal numbers, exactly where both are integers.
pub(crate) fn compare(left: &str, right: &str) -> Option<Ordering> {
    match (left.parse::<i128>(), right.parse::<i128>()) {
        (Ok(left), Ok(right)) => Some(left.cmp(&right)),
        _ => left.parse::<f64>().ok()?.partial_cmp(&right.parse().ok()?),
    }
}

#[cfg(test)]
mod tests {
    use quote::quote;
    use serde_json::{Value, json};

    use super::*;

    fn given(tokens: TokenStream) -> Given {
        Given::parse(tokens.into_iter().collect())
    }

    macro_rules! assert_reads_as_json_does {
        ($($written:tt)*) => {
            let text = given(quote!($($written)*)).to_json().ok().unwrap();
            assert_eq!(serde_json::from_str::<Value>(&text).unwrap(), json!($($written)*));
        };
    }

    #[test]
    fn literals_mean_what_they_mean_to_the_json_macro() {
        assert_reads_as_json_does!([null, true, -7, 1_000u32, 0x1F, 1., -2.5e-9, 1e21]);
        assert_reads_as_json_does!({"a\"b": {"茶": [r"\d", "\n\0\u{1f}"], "c":-1}, "": {},});
    }

    #[test]
    fn the_part_that_is_no_literal_is_named() {
        let value = given(quote!({"a": [1, LIMIT + 1]}));
        let opaque = value.to_json().unwrap_err();
        assert_eq!(opaque.to_token_stream().to_string(), "LIMIT + 1");
        assert!(given(quote!(1e999)).is_opaque());
        assert!(given(quote!({ key: 1 })).is_opaque());
    }

    #[test]
    fn integers_compare_exactly_beyond_the_digits_of_a_float() {
        let order = compare("9007199254740993", "9007199254740992");
        assert_eq!(order, Some(Ordering::Greater));
        assert_eq!(compare("-1.5", "-1"), Some(Ordering::Less));
    }
}
