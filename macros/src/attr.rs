//! The options of `#[tool(..)]`.

use ident_case::RenameRule;
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::LitStr;
use syn::Result;

use crate::errors::{Errors, error, error_on};
use crate::options::{self, Entry, Options, stream};
use crate::text::Text;

/// One of the five parts of a description.
pub(crate) struct Part {
    pub(crate) name: &'static str,
    pub(crate) label: &'static str,
    pub(crate) purpose: &'static str,
    sample: &'static str,
}

pub(crate) const PARTS: [Part; 5] = [
    Part {
        name: "what",
        label: "",
        purpose: "the capability, in one sentence",
        sample: "Turn Markdown into a document.",
    },
    Part {
        name: "use_when",
        label: "\nUse when: ",
        purpose: "what should trigger a call, in the words that users say",
        sample: "the user asks for a report or an export.",
    },
    Part {
        name: "not_for",
        label: "\nNOT for: ",
        purpose: "the cases that belong elsewhere, and which tool takes them",
        sample: "sending a file that already exists.",
    },
    Part {
        name: "output",
        label: "\nOutput: ",
        purpose: "what is produced, where it goes, and the side effects",
        sample: "the file's name; the file appears in the chat.",
    },
    Part {
        name: "gotcha",
        label: "\nGOTCHA: ",
        purpose: "the mistake a model is likely to make, or how this tool differs from its look-alike",
        sample: "converting the file yourself skips delivery.",
    },
];

const KNOWN: &[&str] = &[
    "what",
    "use_when",
    "not_for",
    "output",
    "gotcha",
    "name",
    "title",
    "group",
    "rename_all",
    "compact",
    "scopes",
    "timeout_secs",
    "read_only",
    "destructive",
    "idempotent",
    "open_world",
    "history",
    "allow",
    "crate",
];

#[derive(Default)]
pub(crate) struct ToolOptions {
    /// The items of each of [`PARTS`].
    pub(crate) parts: [Vec<Text>; 5],
    pub(crate) name: Option<LitStr>,
    pub(crate) title: Option<Text>,
    pub(crate) group: Option<Text>,
    pub(crate) compact: Option<Text>,
    pub(crate) rename_all: Option<RenameRule>,
    pub(crate) scopes: Vec<Text>,
    pub(crate) timeout_secs: Option<TokenStream>,
    pub(crate) flags: Vec<(Ident, bool)>,
    pub(crate) allow: Vec<Ident>,
    pub(crate) crate_path: Option<TokenStream>,
    pub(crate) name_attempted: bool,
}

impl ToolOptions {
    /// A missing part is reported at `function`, its name.
    pub(crate) fn parse(tokens: TokenStream, function: Span, errors: &mut Errors) -> Self {
        let options = Options::parse(tokens, KNOWN, advice, errors);
        let mut parsed = Self {
            name_attempted: options.mentions("name"),
            ..Self::default()
        };
        for entry in &options.entries {
            errors.handle(parsed.set(entry));
        }
        let missing: Vec<_> = PARTS
            .iter()
            .filter(|part| !options.mentions(part.name))
            .collect();
        if !missing.is_empty() {
            let names: Vec<_> = missing.iter().map(|part| part.name).collect();
            let message = format!(
                "this tool's description lacks `{}`; {}",
                names.join("`, `"),
                lines_to_paste(&missing)
            );
            errors.push(error(function, message));
        }
        parsed
    }

    fn set(&mut self, entry: &Entry) -> Result<()> {
        let text = || Text::parse(entry.value("\"..\"")?, entry.name);
        match entry.name {
            "what" => self.parts[0] = vec![text()?],
            "use_when" => self.parts[1] = items(entry, &PARTS[1])?,
            "not_for" => self.parts[2] = items(entry, &PARTS[2])?,
            "output" => self.parts[3] = vec![text()?],
            "gotcha" => self.parts[4] = items(entry, &PARTS[4])?,
            "name" => self.name = Some(entry.literal("\"send_file\"")?),
            "title" => self.title = Some(text()?),
            "group" => self.group = Some(text()?),
            "compact" => self.compact = Some(text()?),
            "rename_all" => self.rename_all = Some(rename_rule(entry)?),
            "scopes" => self.scopes = Text::parse_list(entry.value("[\"admin\"]")?, entry.name)?,
            "timeout_secs" => self.timeout_secs = Some(seconds(entry.value("30")?)?),
            "allow" => self.allow = lints(entry)?,
            "crate" => self.crate_path = Some(crate_path(entry.value("::toolspec")?)?),
            _ => self.flags.push((entry.ident.clone(), entry.flag()?)),
        }
        Ok(())
    }

    pub(crate) fn flag(&self, name: &str) -> Option<&Ident> {
        self.flags
            .iter()
            .find(|(ident, on)| *on && ident == name)
            .map(|(ident, _)| ident)
    }

    /// Every item of the description, with the part it belongs to.
    pub(crate) fn description(&self) -> impl Iterator<Item = (&'static Part, &Text)> {
        PARTS
            .iter()
            .zip(&self.parts)
            .flat_map(|(part, items)| items.iter().map(move |item| (part, item)))
    }
}

fn lines_to_paste(parts: &[&Part]) -> String {
    let lines = parts.iter().map(|part| {
        format!(
            "\n    // {}\n    {} = {:?},",
            part.purpose, part.name, part.sample
        )
    });
    format!("add, in your own words:{}", lines.collect::<String>())
}

fn advice(written: &str) -> Option<(String, &'static [&'static str])> {
    (written == "description").then(|| {
        (
            format!("it has five parts; {}", lines_to_paste(&PARTS.each_ref())),
            &KNOWN[..5],
        )
    })
}

fn items(entry: &Entry, part: &Part) -> Result<Vec<Text>> {
    let tokens = entry.value("\"..\"")?;
    let items = Text::parse_list(tokens, part.name)?;
    if items.is_empty() {
        return Err(error_on(
            stream(tokens),
            format!("`{}` is an empty list; write {}", part.name, part.purpose),
        ));
    }
    Ok(items)
}

fn rename_rule(entry: &Entry) -> Result<RenameRule> {
    let rule: LitStr = entry.literal("\"camelCase\"")?;
    rule.value().parse().map_err(|()| {
        let rules = r#""camelCase", "PascalCase", "snake_case", "SCREAMING_SNAKE_CASE", "kebab-case" or "lowercase""#;
        error(rule.span(), format!("`rename_all` takes {rules}"))
    })
}

fn seconds(tokens: &[TokenTree]) -> Result<TokenStream> {
    match options::literal(tokens) {
        Some(syn::Lit::Int(number))
            if number
                .base10_parse::<u64>()
                .is_ok_and(|seconds| seconds > 0) =>
        {
            Ok(stream(tokens))
        }
        None if !options::is_punct(&tokens[0], '-') => Ok(stream(tokens)),
        _ => Err(error_on(
            stream(tokens),
            "`timeout_secs` takes a whole number of seconds, at least 1",
        )),
    }
}

fn lints(entry: &Entry) -> Result<Vec<Ident>> {
    let names = options::split_at_commas(entry.list("long_description")?);
    let idents = names.iter().map(|name| match name.as_slice() {
        [TokenTree::Ident(lint)] => Ok(lint.clone()),
        _ => Err(error_on(
            stream(name),
            "write the lint's bare name, as in `allow(long_description)`",
        )),
    });
    idents.collect()
}

fn crate_path(tokens: &[TokenTree]) -> Result<TokenStream> {
    let path: syn::Result<syn::Path> = match options::literal(tokens) {
        Some(syn::Lit::Str(path)) => path.parse(),
        _ => syn::parse2(stream(tokens)),
    };
    path.map(ToTokens::into_token_stream).map_err(|_| {
        error_on(
            stream(tokens),
            "`crate` takes the path to toolspec, as in `crate = ::my_toolspec`",
        )
    })
}
