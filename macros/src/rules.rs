//! The options of `#[arg(..)]`.

use proc_macro2::{Ident, TokenStream};
use syn::LitStr;
use syn::Result;

use crate::errors::{Errors, error, error_on};
use crate::given::{Given, Known};
use crate::options::{Entry, Options};
use crate::text::Text;

const KNOWN: &[&str] = &[
    "min", "max", "min_len", "max_len", "pattern", "example", "default", "each", "rename",
    "secret", "nullable", "flatten",
];
/// How many of [`KNOWN`] `each(..)` takes.
const FOR_ITEMS: usize = 6;

#[derive(Default)]
pub(crate) struct Rules {
    pub(crate) min: Option<Given>,
    pub(crate) max: Option<Given>,
    pub(crate) min_len: Option<Given>,
    pub(crate) max_len: Option<Given>,
    pub(crate) pattern: Option<Text>,
    pub(crate) example: Option<Given>,
    pub(crate) default: Option<Given>,
    pub(crate) each: Option<Box<Rules>>,
    pub(crate) rename: Option<LitStr>,
    pub(crate) secret: bool,
    pub(crate) nullable: bool,
    pub(crate) flatten: bool,
    /// The options as written, for errors about one of them.
    pub(crate) written: Vec<Ident>,
    attempted: Vec<&'static str>,
}

impl Rules {
    pub(crate) fn parse(tokens: TokenStream, errors: &mut Errors) -> Self {
        Self::parse_from(tokens, KNOWN, errors)
    }

    fn parse_from(tokens: TokenStream, known: &[&'static str], errors: &mut Errors) -> Self {
        let options = Options::parse(tokens, known, advice, errors);
        let mut rules = Self {
            attempted: options.attempted,
            ..Self::default()
        };
        for entry in options.entries {
            let result = rules.set(&entry, errors);
            errors.handle(result);
            rules.written.push(entry.ident);
        }
        rules
    }

    fn set(&mut self, entry: &Entry, errors: &mut Errors) -> Result<()> {
        match entry.name {
            "min" => self.min = Some(number(entry)?),
            "max" => self.max = Some(number(entry)?),
            "min_len" => self.min_len = Some(length(entry)?),
            "max_len" => self.max_len = Some(length(entry)?),
            "pattern" => {
                self.pattern = Some(Text::parse(entry.value("\"^[a-z]+$\"")?, entry.name)?)
            }
            "example" => self.example = Some(Given::parse(entry.value("\"q3-report\"")?)),
            "default" => self.default = Some(Given::parse(entry.value("50")?)),
            "each" => {
                self.each = Some(Box::new(Self::parse_from(
                    entry.list("min_len = 1")?,
                    &KNOWN[..FOR_ITEMS],
                    errors,
                )))
            }
            "rename" => self.rename = Some(wire_name(entry)?),
            "secret" => self.secret = entry.flag()?,
            "nullable" => self.nullable = entry.flag()?,
            _ => self.flatten = entry.flag()?,
        }
        Ok(())
    }

    /// Whether the author wrote `name`, or tried to.
    pub(crate) fn mentions(&self, name: &str) -> bool {
        self.written.iter().any(|ident| ident == name) || self.attempted.contains(&name)
    }
}

fn advice(written: &str) -> Option<(String, &'static [&'static str])> {
    let advice = match written {
        "description" | "doc" => "describe the argument in a `///` comment above it",
        "required" | "optional" => {
            "an argument is required unless it is an `Option` or has a `default`"
        }
        _ => return None,
    };
    Some((advice.into(), &["doc"]))
}

fn number(entry: &Entry) -> Result<Given> {
    let given = Given::parse(entry.value("1")?);
    match given.value {
        Known::Number(_) | Known::Opaque => Ok(given),
        _ => Err(error_on(
            given.tokens,
            format!("`{0}` takes a number, as in `{0} = 1`", entry.name),
        )),
    }
}

fn length(entry: &Entry) -> Result<Given> {
    let given = number(entry)?;
    if given
        .number()
        .is_some_and(|digits| digits.parse::<u64>().is_err())
    {
        return Err(error_on(
            given.tokens,
            format!("`{}` takes a whole number, 0 or more", entry.name),
        ));
    }
    Ok(given)
}

fn wire_name(entry: &Entry) -> Result<LitStr> {
    let name: LitStr = entry.literal("\"baseName\"")?;
    if name.value().trim().is_empty() {
        return Err(error(
            name.span(),
            "`rename` is blank; write the name that the model should use",
        ));
    }
    Ok(name)
}
