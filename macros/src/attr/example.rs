//! `examples = [("a request", {"argument": "value"}), ..]`.

use darling::FromMeta;
use proc_macro2::Delimiter;

use super::{Given, Known, Member, Text, split};
use crate::errors::error_on;
use crate::tokens;

/// A request as a user would word it, and the arguments that it should give.
pub(crate) struct Example {
    pub(crate) request: Text,
    pub(crate) arguments: Given,
    /// The arguments as JSON text.
    pub(crate) json: String,
}

impl Example {
    pub(crate) fn parse(item: &Given) -> syn::Result<Self> {
        let pair = tokens::items(&item.tokens, Delimiter::Parenthesis).unwrap_or_default();
        let Ok([request, arguments]) = <[_; 2]>::try_from(pair) else {
            let message = r#"an example is a request and its arguments: `("Find pears", {"query": "pears"})`"#;
            return Err(error_on(item, message));
        };
        let text = Text::from_expr(&split::expression(&request));
        let Some(request) = text.ok().filter(|text| !text.is_blank()) else {
            let message = "an example starts with a text: the request, as a user would word it";
            return Err(error_on(tokens::stream(&request), message));
        };
        let arguments = Given::parse(arguments);
        if !matches!(arguments.value, Known::Object(_)) {
            let message =
                r#"write the arguments as a JSON object with quoted names: `{"query": "pears"}`"#;
            return Err(error_on(arguments, message));
        }
        let json = arguments.to_json().map_err(|opaque| {
            let message = "an example is stored as text; write this value as a JSON literal";
            error_on(opaque, message)
        })?;
        Ok(Self {
            request,
            arguments,
            json,
        })
    }

    pub(crate) fn members(&self) -> &[Member] {
        match &self.arguments.value {
            Known::Object(members) => members,
            _ => &[],
        }
    }

    pub(crate) fn member(&self, name: &str) -> Option<&Member> {
        let mut members = self.members().iter();
        members.find(|member| member.key.value() == name)
    }
}
