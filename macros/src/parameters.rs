//! A tool's parameters as the compiler takes them. This works on tokens, so that a signature that
//! does not parse still reaches the editor.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};

use crate::tokens::{is_punct, is_word};

/// Removes docs and `#[arg]`, which Rust does not allow on a parameter, and turns `State(db)` into
/// `db`. As a real pattern, that would need a public field, which would hide the `.0` of a state
/// that is a tuple struct.
pub(crate) fn as_plain_rust(parameters: TokenStream) -> TokenStream {
    let mut kept: Vec<TokenTree> = Vec::new();
    // With `#[arg]`, a pattern unpacks a type of the user's own, whatever that is called.
    let mut has_rules = false;
    for token in parameters {
        let is_attribute = kept.last().is_some_and(|hash| is_punct(hash, '#'));
        let name = is_attribute.then(|| first_word(&token)).flatten();
        if let Some(name) = name.filter(|name| name == "doc" || name == "arg") {
            has_rules |= name == "arg";
            kept.pop();
        } else if let TokenTree::Group(binding) = &token
            && binding.delimiter() == Delimiter::Parenthesis
            && !has_rules
            && kept.last().is_some_and(|last| is_word(last, "State"))
        {
            pop_path(&mut kept);
            kept.extend(binding.stream());
        } else {
            has_rules &= !is_punct(&token, ',');
            kept.push(token);
        }
    }
    kept.into_iter().collect()
}

fn first_word(token: &TokenTree) -> Option<Ident> {
    match token {
        TokenTree::Group(group) => first_word(&group.stream().into_iter().next()?),
        TokenTree::Ident(word) => Some(word.clone()),
        _ => None,
    }
}

/// Removes the path at the end of `tokens`, such as `toolspec::State`.
fn pop_path(tokens: &mut Vec<TokenTree>) {
    let is_in_path =
        |token: &mut TokenTree| matches!(token, TokenTree::Ident(_)) || is_punct(token, ':');
    while tokens.pop_if(is_in_path).is_some() {}
}

#[cfg(test)]
mod tests {
    use quote::quote;

    use super::*;

    #[test]
    fn only_the_pattern_of_a_state_is_rewritten() {
        let written = quote! {
            #[arg(flatten)] State(own): State,
            #[doc = "The pool."] State(db): State<Db>,
            #[allow(unused)] ::toolspec::State(mut mail): Mailer,
            Extension(tenant): Extension<Tenant>
        };
        let plain = quote! {
            State(own): State,
            db: State<Db>,
            #[allow(unused)] mut mail: Mailer,
            Extension(tenant): Extension<Tenant>
        };
        assert_eq!(as_plain_rust(written).to_string(), plain.to_string());
    }
}
