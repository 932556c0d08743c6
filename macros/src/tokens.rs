//! Small steps on raw tokens. The macros stay on tokens wherever they can, since parsing what is
//! only passed on would be paid for at each of the user's edits.

use proc_macro2::{Delimiter, Group, Spacing, TokenStream, TokenTree};

pub(crate) fn stream(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}

pub(crate) fn is_punct(token: &TokenTree, symbol: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == symbol)
}

/// Whether `token` is `symbol` by itself: `=` but not the start of `==`, `:` but not of `::`.
pub(crate) fn is_lone_punct(token: &TokenTree, symbol: char) -> bool {
    matches!(token, TokenTree::Punct(punct)
        if punct.as_char() == symbol && punct.spacing() == Spacing::Alone)
}

pub(crate) fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

pub(crate) fn literal(tokens: &[TokenTree]) -> Option<syn::Lit> {
    match tokens {
        [TokenTree::Literal(literal)] => Some(syn::Lit::new(literal.clone())),
        [TokenTree::Ident(word)] if word == "true" || word == "false" => {
            let value = syn::LitBool::new(word == "true", word.span());
            Some(syn::Lit::Bool(value))
        }
        _ => None,
    }
}

/// The items of `[a, b]`, `(a, b)` or `{a, b}`, if `tokens` are one group with that delimiter.
pub(crate) fn items(tokens: &[TokenTree], delimiter: Delimiter) -> Option<Vec<Vec<TokenTree>>> {
    match tokens {
        [TokenTree::Group(group)] if group.delimiter() == delimiter => {
            Some(split_at_commas(group.stream()))
        }
        _ => None,
    }
}

/// The non-empty runs of tokens between commas. A comma in `::<A, B>` splits nothing.
pub(crate) fn split_at_commas(tokens: TokenStream) -> Vec<Vec<TokenTree>> {
    let mut runs = Vec::new();
    let mut run: Vec<TokenTree> = Vec::new();
    let mut open_angles = 0_usize;
    for token in tokens {
        if let TokenTree::Punct(punct) = &token {
            let follows = |symbol| run.last().is_some_and(|last| is_punct(last, symbol));
            match punct.as_char() {
                '<' if open_angles > 0 || follows(':') => open_angles += 1,
                '>' if !follows('-') => open_angles = open_angles.saturating_sub(1),
                ',' if open_angles == 0 => {
                    runs.push(unwrap_groups(std::mem::take(&mut run)));
                    continue;
                }
                _ => {}
            }
        }
        run.push(token);
    }
    runs.push(unwrap_groups(run));
    runs.retain(|run| !run.is_empty());
    runs
}

/// Removes the invisible groups that `macro_rules!` puts around a fragment.
pub(crate) fn unwrap_groups(tokens: Vec<TokenTree>) -> Vec<TokenTree> {
    match tokens.as_slice() {
        [TokenTree::Group(group)]
            if group.delimiter() == Delimiter::None && !group.stream().is_empty() =>
        {
            unwrap_groups(group.stream().into_iter().collect())
        }
        _ => tokens,
    }
}

/// Puts parentheses where `macro_rules!` has an invisible group around an operand. The compiler
/// ignores such a group once it has been through a macro, and would read `2 * $e` as `2 * a + b`.
pub(crate) fn with_visible_groups(tokens: &[TokenTree]) -> TokenStream {
    let is_separator = |token: &TokenTree| is_punct(token, ',') || is_lone_punct(token, ':');
    let mut visible = TokenStream::new();
    for (at, token) in tokens.iter().enumerate() {
        let TokenTree::Group(group) = token else {
            visible.extend([token.clone()]);
            continue;
        };
        let after = &tokens[at + 1..];
        let stands_alone =
            tokens[..at].last().is_none_or(is_separator) && after.first().is_none_or(is_separator);
        let needs_parentheses =
            group.delimiter() == Delimiter::None && !stands_alone && could_come_apart(group, after);
        let inner = with_visible_groups(&Vec::from_iter(group.stream()));
        if needs_parentheses {
            visible.extend(quote::quote!((#inner)));
        } else {
            visible.extend([regroup(group, inner)]);
        }
    }
    visible
}

fn could_come_apart(fragment: &Group, after: &[TokenTree]) -> bool {
    use syn::Expr::{Binary, Cast, Closure, If, Match, Range, Reference, Unary};
    match syn::parse2(stream(&unwrap_groups(vec![fragment.clone().into()]))) {
        // `-5` may be the bound of a pattern, which takes no parentheses. Only a suffix binds tighter.
        Ok(Unary(_)) => match after {
            [dot, ..] if is_lone_punct(dot, '.') || is_punct(dot, '?') => true,
            [TokenTree::Group(group), ..] => group.delimiter() != Delimiter::Brace,
            _ => false,
        },
        Ok(Binary(_) | Cast(_) | Closure(_) | If(_) | Match(_) | Range(_) | Reference(_)) => true,
        _ => false,
    }
}

/// Every token at any depth, without the groups' delimiters.
pub(crate) fn flatten(tokens: TokenStream) -> Vec<TokenTree> {
    let mut flat = Vec::new();
    for token in tokens {
        match token {
            TokenTree::Group(group) => flat.extend(flatten(group.stream())),
            other => flat.push(other),
        }
    }
    flat
}

/// A group with the delimiters and the span of `original`, around other tokens.
pub(crate) fn regroup(original: &Group, inner: TokenStream) -> TokenTree {
    let mut group = Group::new(original.delimiter(), inner);
    group.set_span(original.span());
    group.into()
}

#[cfg(test)]
mod tests {
    use quote::quote;

    use super::*;

    fn runs(tokens: TokenStream) -> Vec<String> {
        let runs = split_at_commas(tokens);
        runs.iter().map(|run| stream(run).to_string()).collect()
    }

    #[test]
    fn commas_split_and_empty_runs_are_dropped() {
        assert_eq!(runs(quote!(a, , f(b, c),)), ["a", "f (b , c)"]);
    }

    #[test]
    fn a_comma_between_type_arguments_splits_nothing() {
        assert_eq!(runs(quote!(f::<Map<A, B>, fn() -> C, D>(), g)).len(), 2);
    }

    #[test]
    fn a_fragment_gets_parentheses_only_where_it_would_come_apart() {
        let [sum, negative, closure] = [quote!(a + b), quote!(-5), quote!(|x| x)]
            .map(|fragment| Group::new(Delimiter::None, fragment));
        let written = quote!(f(#sum, 2 * #sum, #negative.abs(), #negative..=5, #closure(1)));
        let visible = quote!(f(a + b, 2 * (a + b), (-5).abs(), -5..=5, (|x| x)(1)));
        let written = Vec::from_iter(written);
        assert_eq!(
            with_visible_groups(&written).to_string(),
            visible.to_string()
        );
    }

    #[test]
    fn a_comparison_opens_no_bracket() {
        assert_eq!(runs(quote!(a < b, c > d)), ["a < b", "c > d"]);
    }
}
