//! The options of `#[arg(..)]`.

use darling::FromMeta;
use proc_macro2::TokenStream;
use syn::{LitStr, Meta};

use super::{Advice, Given, Grammar, Parenthesized, Question, Spec, Text, Written, unfit};
use crate::errors::Errors;

const WIRE_NAME: &str = "a string literal that is not blank";

const GRAMMAR: Grammar = Grammar {
    options: &[
        Spec::new("min", "a number", " = 1"),
        Spec::new("max", "a number", " = 100"),
        Spec::new("min_len", "a whole number, 0 or more", " = 1"),
        Spec::new("max_len", "a whole number, 0 or more", " = 100"),
        Spec::text("pattern"),
        Spec::new("example", "a value", " = \"q3-report\""),
        Spec::new("default", "a value", " = 50"),
        Spec::new("each", "the options of a list's items", "(min_len = 1)"),
        Spec::new("rename", WIRE_NAME, " = \"baseName\""),
        Spec::new("alias", WIRE_NAME, " = \"old_name\""),
        Spec::flag("secret"),
        Spec::flag("nullable"),
        Spec::flag("flatten"),
        Spec::new(
            "ask",
            "a question, as a format string or an expression",
            " = \"Which day suits you?\"",
        ),
    ],
    advise,
};

/// `each(..)` takes the options up to `example`.
const ITEM_GRAMMAR: Grammar = Grammar {
    options: GRAMMAR.options.split_at(6).0,
    advise,
};

#[derive(Default, FromMeta)]
#[darling(default)]
pub(crate) struct Rules {
    #[darling(with = number)]
    pub(crate) min: Option<Given>,
    #[darling(with = number)]
    pub(crate) max: Option<Given>,
    #[darling(with = length)]
    pub(crate) min_len: Option<Given>,
    #[darling(with = length)]
    pub(crate) max_len: Option<Given>,
    pub(crate) pattern: Option<Text>,
    pub(crate) example: Option<Given>,
    pub(crate) default: Option<Given>,
    #[darling(rename = "each")]
    unparsed_each: Option<Parenthesized>,
    #[darling(with = wire_name, map = Some)]
    pub(crate) rename: Option<LitStr>,
    #[darling(rename = "alias", multiple, with = wire_name)]
    pub(crate) aliases: Vec<LitStr>,
    pub(crate) secret: bool,
    pub(crate) nullable: bool,
    pub(crate) flatten: bool,
    pub(crate) ask: Option<Question>,
    #[darling(skip)]
    pub(crate) each: Option<Box<Rules>>,
    #[darling(skip)]
    pub(crate) written: Written,
}

impl Rules {
    pub(crate) fn parse(tokens: TokenStream, errors: &mut Errors) -> Self {
        Self::parse_by(&GRAMMAR, tokens, errors)
    }

    fn parse_by(grammar: &Grammar, tokens: TokenStream, errors: &mut Errors) -> Self {
        let (mut rules, written): (Self, _) = super::parse(tokens, grammar, errors);
        rules.written = written;
        if let Some(Parenthesized(tokens)) = rules.unparsed_each.take() {
            rules.each = Some(Box::new(Self::parse_by(&ITEM_GRAMMAR, tokens, errors)));
        }
        rules
    }
}

fn advise(written: &str) -> Option<Advice> {
    let message = match written {
        "description" | "doc" => "describe the argument in a `///` comment above it",
        "required" | "optional" => {
            "an argument is required unless it is an `Option` or has a `default`"
        }
        _ => return None,
    };
    Some(Advice {
        message: message.into(),
        stands_for: &[],
    })
}

/// A number, or a const.
fn number(meta: &Meta) -> darling::Result<Option<Given>> {
    let given = Given::from_meta(meta)?;
    if given.is_opaque() || given.number().is_some() {
        Ok(Some(given))
    } else {
        Err(unfit().with_span(&given))
    }
}

/// A whole number that is not negative, or a const.
fn length(meta: &Meta) -> darling::Result<Option<Given>> {
    let given = number(meta)?;
    match given.as_ref().and_then(Given::number) {
        Some(digits) if digits.parse::<u64>().is_err() => Err(unfit()),
        _ => Ok(given),
    }
}

fn wire_name(meta: &Meta) -> darling::Result<LitStr> {
    let name = LitStr::from_meta(meta)?;
    if name.value().trim().is_empty() {
        return Err(unfit());
    }
    Ok(name)
}

#[test]
fn every_option_takes_the_sample_that_its_error_shows() {
    super::assert_samples_parse::<Rules>(&GRAMMAR);
}
