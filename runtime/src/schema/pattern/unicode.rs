//! The classes that need Unicode's tables: `\p{..}`, and letters inside `(?i:..)`.

use std::sync::LazyLock;

use regex_syntax::ast::{Ast, ClassUnicode, ClassUnicodeKind, ClassUnicodeOpKind, Position, Span};
use regex_syntax::hir::translate::Translator;
use regex_syntax::hir::{Class, HirKind};

use super::class::{Range, is_among};

/// The members of `\p{query}`, or `None` if there is no such property.
pub(super) fn property(query: &str) -> Option<Vec<Range>> {
    // regex-syntax leaves out the surrogates, which no Rust text has.
    if matches!(query.rsplit('=').next(), Some("Cs" | "Surrogate")) {
        return Some(Vec::new());
    }
    match query.split_once('=') {
        Some((name, value)) => look_up(with_value(name, value)),
        // Other dialects take a script by its name alone.
        None if look_up(with_value("Script", query)).is_some() => None,
        None => look_up(ClassUnicodeKind::Named(query.into())),
    }
}

fn with_value(name: &str, value: &str) -> ClassUnicodeKind {
    ClassUnicodeKind::NamedValue {
        op: ClassUnicodeOpKind::Equal,
        name: name.into(),
        value: value.into(),
    }
}

/// Builds regex-syntax's tree by hand, so that its parser is not linked into every server.
fn look_up(kind: ClassUnicodeKind) -> Option<Vec<Range>> {
    let class = Ast::class_unicode(ClassUnicode {
        span: Span::splat(Position::new(0, 1, 1)),
        negated: false,
        kind,
    });
    let translated = Translator::new().translate("", &class).ok()?;
    let mut members = Vec::new();
    match translated.kind() {
        HirKind::Class(Class::Unicode(class)) => {
            for range in class.ranges() {
                members.push(Range::between(range.start(), range.end()));
            }
        }
        // A property with one member, such as `Line_Separator`.
        HirKind::Literal(literal) => {
            let member = str::from_utf8(&literal.0).ok()?.chars().next()?;
            members.push(Range::of(member.into()));
        }
        _ => {}
    }
    Some(members)
}

/// The character that stands for all cases of `c`: Unicode's simple case folding, from the standard
/// library's mappings.
pub(super) fn fold(c: char) -> char {
    // The dotless i is the one letter that does not fold to what its capital folds to.
    if c == 'ı' {
        return c;
    }
    let capital = only(c.to_uppercase()).unwrap_or(c);
    only(capital.to_lowercase()).unwrap_or(capital)
}

/// A mapping to several characters, as of `ß` to `SS`, is no simple one.
fn only(mut mapping: impl ExactSizeIterator<Item = char>) -> Option<char> {
    if mapping.len() == 1 {
        mapping.next()
    } else {
        None
    }
}

/// Adds the other cases of each member.
pub(super) fn add_other_cases(members: &mut Vec<Range>) {
    /// Each letter that folds to another, and that other. The later planes have none.
    static FOLDINGS: LazyLock<Vec<(char, char)>> = LazyLock::new(|| {
        let foldings = ('\0'..='\u{1ffff}').map(|c| (c, fold(c)));
        foldings.filter(|(c, folded)| c != folded).collect()
    });
    // `K` brings `k` in the first pass, and that brings the Kelvin sign in the second.
    for (letter, folded) in FOLDINGS.iter() {
        if is_among(members, *letter) && !is_among(members, *folded) {
            members.push(Range::of((*folded).into()));
        }
    }
    for (letter, folded) in FOLDINGS.iter() {
        if is_among(members, *folded) && !is_among(members, *letter) {
            members.push(Range::of((*letter).into()));
        }
    }
}
