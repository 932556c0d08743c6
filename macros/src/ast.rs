//! The model of one tool: its options, and what its signature says.

use ident_case::RenameRule;
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Attribute, Expr, ExprLit, FnArg, Lit, Meta, Pat, PatType, Signature, Type};

use crate::attr::{Example, Question, Rules, ToolOptions};
use crate::errors::{Errors, error_on};
use crate::function::Head;
use crate::tokens::flatten;

pub(crate) struct Tool<'a> {
    pub(crate) options: ToolOptions,
    pub(crate) examples: Vec<Example>,
    /// The span of `#[tool]`, which gives the tool its line.
    pub(crate) attribute: Span,
    pub(crate) attrs: &'a [Attribute],
    pub(crate) signature: &'a Signature,
    pub(crate) arguments: Vec<Argument<'a>>,
    pub(crate) owner: Option<&'a Owner>,
}

/// The `impl` block around a method.
pub(crate) struct Owner {
    pub(crate) ty: TokenStream,
    /// Its tools, which links may name without `Self::`.
    pub(crate) methods: Vec<Ident>,
}

pub(crate) struct Argument<'a> {
    pub(crate) original: &'a PatType,
    /// The name on the wire. A pattern such as `State(db)` has none.
    pub(crate) name: Option<String>,
    pub(crate) docs: Vec<&'a Expr>,
    pub(crate) rules: Rules,
}

/// A question, and its place among the tool's questions.
#[derive(Clone, Copy)]
pub(crate) struct Asked<'a> {
    pub(crate) question: &'a Question,
    /// The index of the argument that it asks for. For `confirm`, the number of arguments.
    pub(crate) position: usize,
}

impl Asked<'_> {
    /// Whether the argument at `index` has a value by the time of this question.
    pub(crate) fn knows(&self, index: usize, argument: &Argument) -> bool {
        argument.rules.ask.is_none() || index < self.position
    }
}

impl<'a> Tool<'a> {
    pub(crate) fn parse(
        options: TokenStream,
        attribute: Span,
        head: &'a Head,
        owner: Option<&'a Owner>,
        errors: &mut Errors,
    ) -> Self {
        let options = ToolOptions::parse(options, head.signature.ident.span(), errors);
        let mut examples = Vec::new();
        for item in &options.examples {
            examples.extend(errors.handle(Example::parse(item)));
        }
        let mut arguments = Vec::with_capacity(head.signature.inputs.len());
        for input in &head.signature.inputs {
            if let FnArg::Typed(typed) = input {
                arguments.push(Argument::parse(typed, options.rename_all, errors));
            }
        }
        Self {
            options,
            examples,
            attribute,
            attrs: &head.attrs,
            signature: &head.signature,
            arguments,
            owner,
        }
    }

    /// The name on the wire.
    pub(crate) fn name(&self) -> String {
        match &self.options.name {
            Some(name) => name.value(),
            None => self.signature.ident.unraw().to_string(),
        }
    }

    /// Each `ask` in turn, and then `confirm`.
    pub(crate) fn questions(&self) -> Vec<Asked<'_>> {
        let mut questions = Vec::new();
        for (position, argument) in self.arguments.iter().enumerate() {
            if let Some(question) = &argument.rules.ask {
                questions.push(Asked { question, position });
            }
        }
        if let Some(question) = &self.options.confirm {
            let position = self.arguments.len();
            questions.push(Asked { question, position });
        }
        questions
    }
}

impl<'a> Argument<'a> {
    fn parse(original: &'a PatType, rename_all: Option<RenameRule>, errors: &mut Errors) -> Self {
        let mut docs = Vec::new();
        let mut options: Option<TokenStream> = None;
        for attr in &original.attrs {
            match &attr.meta {
                Meta::NameValue(doc) if doc.path.is_ident("doc") => docs.push(&doc.value),
                Meta::List(list) if list.path.is_ident("arg") => {
                    let added = &list.tokens;
                    options = Some(match options {
                        Some(earlier) => quote::quote!(#earlier, #added),
                        None => added.clone(),
                    });
                }
                other if other.path().is_ident("arg") => {
                    errors.push(error_on(other, "write `#[arg(min = 1, ..)]`"));
                }
                _ => {}
            }
        }
        let rules = match options {
            Some(options) => Rules::parse(options, errors),
            None => Rules::default(),
        };
        let name = match (&rules.rename, &*original.pat) {
            (Some(name), _) => Some(name.value()),
            (None, Pat::Ident(binding)) => Some(wire_name(&binding.ident, rename_all)),
            (None, _) => None,
        };
        Self {
            original,
            name,
            docs,
            rules,
        }
    }

    pub(crate) fn is_documented(&self) -> bool {
        self.docs.iter().any(|doc| has_text(doc))
    }

    /// The variables that its pattern binds: `db` for `State(db)`.
    pub(crate) fn bindings(&self) -> Vec<String> {
        if let Pat::Ident(binding) = &*self.original.pat
            && binding.subpat.is_none()
        {
            return vec![binding.ident.unraw().to_string()];
        }
        let mut bindings = Vec::new();
        for token in flatten(self.original.pat.to_token_stream()) {
            if let TokenTree::Ident(word) = token {
                let name = word.unraw().to_string();
                let is_type = name.starts_with(char::is_uppercase);
                if !is_type && !matches!(name.as_str(), "mut" | "ref" | "_") {
                    bindings.push(name);
                }
            }
        }
        bindings
    }

    /// Whether its type is written as `name` or `path::name<..>`. That may choose an error's words,
    /// or save the compiler a check, but what a type is, only traits decide.
    pub(crate) fn is_spelt(&self, name: &str) -> bool {
        let Type::Path(ty) = &*self.original.ty else {
            return false;
        };
        let last = ty.path.segments.last();
        last.is_some_and(|segment| segment.ident == name)
    }
}

fn wire_name(binding: &Ident, rename_all: Option<RenameRule>) -> String {
    let name = binding.unraw().to_string();
    match rename_all {
        None => name,
        // Nothing would be left of a name such as `__`.
        Some(_) if name.trim_matches('_').is_empty() => name,
        // ident_case cuts the first byte off here, which panics within a letter such as `é`.
        Some(RenameRule::CamelCase) => {
            let mut renamed = RenameRule::PascalCase.apply_to_field(name);
            if let Some(first) = renamed.get_mut(..1) {
                first.make_ascii_lowercase();
            }
            renamed
        }
        Some(rule) => rule.apply_to_field(name),
    }
}

/// A doc that only the compiler can read is taken to have some.
fn has_text(doc: &Expr) -> bool {
    // Unescaping every doc would be a twentieth of the expansion time. Nearly all show a word after
    // a space as they are written.
    if let Expr::Lit(ExprLit {
        lit: Lit::Str(text),
        ..
    }) = doc
        && let Some((_, rest)) = text.token().to_string().split_once(' ')
        && rest.starts_with(char::is_alphanumeric)
    {
        return true;
    }
    literal_doc(doc).is_none_or(|text| !text.trim().is_empty())
}

/// None for a doc that only the compiler can read, such as an `include_str!`.
pub(crate) fn literal_doc(doc: &Expr) -> Option<String> {
    match doc {
        Expr::Lit(ExprLit {
            lit: Lit::Str(text),
            ..
        }) => Some(text.value()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn renamed(name: &str, rule: &str) -> String {
        wire_name(&syn::parse_str(name).unwrap(), rule.parse().ok())
    }

    #[test]
    fn every_case_takes_letters_beyond_ascii() {
        assert_eq!(renamed("étage_haut", "camelCase"), "étageHaut");
        assert_eq!(renamed("_楼层_id", "camelCase"), "楼层Id");
        assert_eq!(renamed("étage_haut", "kebab-case"), "étage-haut");
    }

    #[test]
    fn a_name_survives_underscores_and_rawness() {
        assert_eq!(renamed("__", "camelCase"), "__");
        assert_eq!(renamed("_max_rows", "camelCase"), "maxRows");
        assert_eq!(renamed("r#type", "PascalCase"), "Type");
    }
}
