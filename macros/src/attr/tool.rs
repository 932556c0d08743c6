//! The options of `#[tool(..)]`.

use darling::FromMeta;
use ident_case::RenameRule;
use proc_macro2::{Ident, Span, TokenStream};
use syn::{LitStr, Meta};

use super::text::Texts;
use super::{Advice, Given, Grammar, Known, Parenthesized, Question, Spec, Text, Written, unfit};
use crate::errors::{Errors, error};
use crate::parts::{PARTS, Part, lines_to_paste};

const CASES: &str = r#""camelCase", "PascalCase", "snake_case", "SCREAMING_SNAKE_CASE", "kebab-case" or "lowercase""#;

const GRAMMAR: Grammar = Grammar {
    options: &[
        Spec::text("what"),
        Spec::texts("use_when"),
        Spec::texts("not_for"),
        Spec::text("output"),
        Spec::texts("gotcha"),
        Spec::new("name", "a string literal", " = \"send_file\""),
        Spec::text("title"),
        Spec::text("group"),
        Spec::new("rename_all", CASES, " = \"camelCase\""),
        Spec::text("compact"),
        Spec::texts("scopes"),
        Spec::new("timeout_secs", "a whole number above 0", " = 30"),
        Spec::new("max_output_bytes", "a whole number above 0", " = 20_000"),
        Spec::flag("read_only"),
        Spec::flag("destructive"),
        Spec::flag("idempotent"),
        Spec::flag("open_world"),
        Spec::flag("history"),
        Spec::flag("task"),
        Spec::new(
            "confirm",
            "a question, as a format string or an expression",
            " = \"Delete {name}?\"",
        ),
        Spec::new(
            "examples",
            "a list of requests with their arguments",
            r#" = [("Find pears", {"query": "pears"})]"#,
        ),
        Spec::new("meta", "a JSON object", r#" = {"example.com/team": "ops"}"#),
        Spec::text("icon"),
        Spec::new("output_schema", "the structured result's type", "(Report)"),
        Spec::new("allow", "bare names of lints", "(long_description)"),
        Spec::new("crate", "the path to toolspec", " = ::my_toolspec"),
    ],
    advise,
};

#[derive(Default, FromMeta)]
#[darling(default)]
pub(crate) struct ToolOptions {
    what: Option<Text>,
    use_when: Option<Texts>,
    not_for: Option<Texts>,
    output: Option<Text>,
    gotcha: Option<Texts>,
    pub(crate) name: Option<LitStr>,
    pub(crate) title: Option<Text>,
    pub(crate) group: Option<Text>,
    pub(crate) rename_all: Option<RenameRule>,
    pub(crate) compact: Option<Text>,
    scopes: Option<Texts>,
    #[darling(with = positive)]
    pub(crate) timeout_secs: Option<Given>,
    #[darling(with = positive)]
    pub(crate) max_output_bytes: Option<Given>,
    pub(crate) read_only: Option<bool>,
    pub(crate) destructive: Option<bool>,
    pub(crate) idempotent: Option<bool>,
    pub(crate) open_world: Option<bool>,
    pub(crate) history: Option<bool>,
    pub(crate) task: Option<bool>,
    pub(crate) confirm: Option<Question>,
    #[darling(with = list)]
    pub(crate) examples: Vec<Given>,
    #[darling(with = object)]
    pub(crate) meta: Option<Given>,
    pub(crate) icon: Option<Text>,
    #[darling(with = parenthesized_type)]
    pub(crate) output_schema: Option<syn::Type>,
    pub(crate) allow: Vec<Ident>,
    #[darling(rename = "crate")]
    pub(crate) crate_path: Option<syn::Path>,
    #[darling(skip)]
    pub(crate) written: Written,
}

impl ToolOptions {
    /// A missing part is reported at `function`, the span of the function's name.
    pub(crate) fn parse(tokens: TokenStream, function: Span, errors: &mut Errors) -> Self {
        let (mut options, written): (Self, _) = super::parse(tokens, &GRAMMAR, errors);
        options.written = written;
        errors.handle(options.check_has_every_part(function));
        options.check_lists_have_items(errors);
        options
    }

    fn check_has_every_part(&self, function: Span) -> syn::Result<()> {
        let is_missing = |part: &&Part| !self.written.mentions(part.name);
        let missing: Vec<_> = PARTS.iter().filter(is_missing).collect();
        if missing.is_empty() {
            return Ok(());
        }
        let names: Vec<_> = missing.iter().map(|part| part.name).collect();
        let message = format!(
            "this tool's description lacks `{}`; {}",
            names.join("`, `"),
            lines_to_paste(&missing)
        );
        Err(error(function, message))
    }

    fn check_lists_have_items(&self, errors: &mut Errors) {
        let [_, use_when, not_for, _, gotcha] = &PARTS;
        let lists = [
            (use_when, &self.use_when),
            (not_for, &self.not_for),
            (gotcha, &self.gotcha),
        ];
        for (part, list) in lists {
            if let Some(list) = list
                && list.items.is_empty()
            {
                let message = format!("`{}` is an empty list; write {}", part.name, part.purpose);
                errors.push(error(list.span, message));
            }
        }
    }

    /// The items of each of [`PARTS`].
    pub(crate) fn parts(&self) -> [&[Text]; 5] {
        [
            self.what.as_slice(),
            items(&self.use_when),
            items(&self.not_for),
            self.output.as_slice(),
            items(&self.gotcha),
        ]
    }

    /// Every item of the description, with the part it belongs to.
    pub(crate) fn description(&self) -> Vec<(&'static Part, &Text)> {
        let mut description = Vec::new();
        for (part, items) in PARTS.iter().zip(self.parts()) {
            for item in items {
                description.push((part, item));
            }
        }
        description
    }

    pub(crate) fn scopes(&self) -> &[Text] {
        items(&self.scopes)
    }
}

fn items(texts: &Option<Texts>) -> &[Text] {
    texts.as_ref().map_or(&[], |texts| &texts.items)
}

/// What to write in place of the options of rmcp's `#[tool]`.
fn advise(written: &str) -> Option<Advice> {
    let message = match written {
        "description" => {
            return Some(Advice {
                message: format!("it has five parts; {}", lines_to_paste(&PARTS.each_ref())),
                stands_for: &["what", "use_when", "not_for", "output", "gotcha"],
            });
        }
        "annotations" => {
            "give them as options of their own, without `_hint`: \
             `title = \"..\", read_only, destructive = false, idempotent, open_world`"
        }
        "input_schema" => "remove it, since the schema comes from the arguments' types",
        _ => return None,
    };
    Some(Advice {
        message: message.into(),
        stands_for: &[],
    })
}

/// A whole number above 0, or a const.
fn positive(meta: &Meta) -> darling::Result<Option<Given>> {
    let given = Given::from_meta(meta)?;
    let is_positive = |digits: &str| digits.parse::<std::num::NonZeroU64>().is_ok();
    if given.is_opaque() || given.number().is_some_and(is_positive) {
        Ok(Some(given))
    } else {
        Err(unfit().with_span(&given))
    }
}

fn list(meta: &Meta) -> darling::Result<Vec<Given>> {
    match Given::from_meta(meta)?.value {
        Known::List(items) => Ok(items),
        _ => Err(unfit()),
    }
}

/// A JSON object, or an expression that gives one.
fn object(meta: &Meta) -> darling::Result<Option<Given>> {
    let given = Given::from_meta(meta)?;
    match given.value {
        Known::Object(_) | Known::Opaque => Ok(Some(given)),
        _ => Err(unfit().with_span(&given)),
    }
}

fn parenthesized_type(meta: &Meta) -> darling::Result<Option<syn::Type>> {
    let Parenthesized(tokens) = Parenthesized::from_meta(meta)?;
    Ok(Some(syn::parse2(tokens)?))
}

#[test]
fn every_option_takes_the_sample_that_its_error_shows() {
    super::assert_samples_parse::<ToolOptions>(&GRAMMAR);
}
