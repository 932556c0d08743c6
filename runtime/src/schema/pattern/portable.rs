//! Rewrites a pattern so that no model API refuses it.
//!
//! llama.cpp is the strictest reader, since it turns a pattern into a grammar. It needs both
//! anchors, and knows no `\d`, `\b`, `\p{..}`, lookaround, backreference or lazy quantifier, and few
//! escapes. So `^\d{3}(?:-\w+?)?$` is written `^[0-9]{3}(-[A-Za-z0-9_]+)?$`.

use super::class::{Class, LINE_ENDS, Range, complement};
use super::syntax::{Assertion, Node, Repetition, Tree};

/// The most grammar rules that one repetition may come to. llama.cpp gives up at 2,000.
const MAX_RULES: usize = 1000;

/// `None` if no portable pattern has the same meaning.
pub(super) fn write(tree: &Tree) -> Option<String> {
    let choices = match &tree.root {
        Node::Alternatives(choices) => choices.as_slice(),
        only => std::slice::from_ref(only),
    };
    let mut written = Vec::new();
    for choice in choices {
        written.push(sequence(between_anchors(choice)?)?);
    }
    Some(match written.as_slice() {
        [only] => format!("^{only}$"),
        _ => format!("^({})$", written.join("|")),
    })
}

fn between_anchors(node: &Node) -> Option<&[Node]> {
    let Node::Sequence(parts) = node else {
        return None;
    };
    match parts.as_slice() {
        [
            Node::Assertion(Assertion::TextStart),
            between @ ..,
            Node::Assertion(Assertion::TextEnd),
        ] => Some(between),
        _ => None,
    }
}

fn sequence(parts: &[Node]) -> Option<String> {
    let mut written = String::new();
    for part in parts {
        written += &term(part)?;
    }
    Some(written)
}

fn term(node: &Node) -> Option<String> {
    match node {
        Node::Class(class) => match single(class) {
            Some(c) if r"^$.[]()|{}*+?\".contains(c) => Some(format!(r"\{c}")),
            Some(c) => Some(escaped(c)),
            None => set(class),
        },
        Node::Sequence(parts) => Some(format!("({})", sequence(parts)?)),
        Node::Alternatives(choices) => {
            let mut written = Vec::new();
            for choice in choices {
                let Node::Sequence(parts) = choice else {
                    return None;
                };
                written.push(sequence(parts)?);
            }
            Some(format!("({})", written.join("|")))
        }
        Node::Group { body, .. } => term(body),
        Node::Repetition(repetition) if rules(node) <= MAX_RULES => repeated(repetition),
        _ => None,
    }
}

fn repeated(repetition: &Repetition) -> Option<String> {
    // A grammar cannot loop over something that may be empty.
    if repetition.is_empty_loop() {
        return None;
    }
    let body = match &repetition.body {
        // llama.cpp would apply the quantifier to all of `a\.`, and to the last byte of `é`.
        Node::Class(class) => match term(&repetition.body)? {
            one_byte if one_byte.len() == 1 && one_byte != "\"" => one_byte,
            _ => set(class)?,
        },
        group => term(group)?,
    };
    Some(match (repetition.min, repetition.max) {
        (0, None) => format!("{body}*"),
        (1, None) => format!("{body}+"),
        (0, Some(1)) => format!("{body}?"),
        (min, None) => format!("{body}{{{min},}}"),
        (min, Some(max)) if min == max => format!("{body}{{{min}}}"),
        (min, Some(max)) => format!("{body}{{{min},{max}}}"),
    })
}

/// An upper bound on the grammar rules that a node comes to.
fn rules(node: &Node) -> usize {
    match node {
        Node::Sequence(nodes) | Node::Alternatives(nodes) => {
            nodes.iter().map(rules).sum::<usize>() + 1
        }
        Node::Group { body, .. } => rules(body),
        Node::Repetition(repetition) => {
            let rounds = repetition.max.unwrap_or(repetition.min).max(1);
            rounds.saturating_mul(rules(&repetition.body)).min(1 << 16)
        }
        _ => 1,
    }
}

/// The character of a class that holds just one.
fn single(class: &Class) -> Option<char> {
    match class {
        Class::Among(ranges) => match ranges.as_slice() {
            [only] if only.first == only.last => basic(only.first),
            _ => None,
        },
        _ => None,
    }
}

/// A class in brackets, or `.`.
fn set(class: &Class) -> Option<String> {
    // `\S` and `[^\W_]` are written by what they leave out.
    let is_open = |ranges: &[Range]| {
        ranges
            .iter()
            .any(|range| range.last == u32::from(char::MAX))
    };
    match class {
        Class::Except(ranges) if ranges == LINE_ENDS => Some(".".into()),
        Class::Among(ranges) if is_open(ranges) => bracketed("[^", &complement(ranges)),
        Class::Except(ranges) if is_open(ranges) => bracketed("[", &complement(ranges)),
        Class::Among(ranges) => bracketed("[", ranges),
        Class::Except(ranges) => bracketed("[^", ranges),
        Class::Unicode(_) => None,
    }
}

fn bracketed(opening: &str, ranges: &[Range]) -> Option<String> {
    let last_index = ranges.len().checked_sub(1)?;
    let mut written = String::from(opening);
    for (index, range) in ranges.iter().enumerate() {
        let (first, last) = (basic(range.first)?, basic(range.last)?);
        if first != last {
            written += &format!("{}-{}", member(first), member(last));
        } else if first == '-' && (index == 0 || index == last_index) {
            written.push('-');
        } else {
            written += &member(first);
        }
    }
    Some(written + "]")
}

fn member(c: char) -> String {
    match c {
        '[' | ']' | '\\' => format!(r"\{c}"),
        // llama.cpp knows neither `\-` nor `\^`.
        '-' | '^' => format!(r"\x{:02x}", u32::from(c)),
        _ => escaped(c),
    }
}

/// The character itself, or an escape if it cannot be seen.
fn escaped(c: char) -> String {
    let code = u32::from(c);
    match c {
        '\t' | '\n' | '\r' => c.escape_default().to_string(),
        _ if c == ' ' || c.is_ascii_graphic() || c.is_alphanumeric() => c.into(),
        _ if code <= 0xff => format!(r"\x{code:02x}"),
        _ => format!(r"\u{code:04x}"),
    }
}

/// A character of the Basic Multilingual Plane. Readers without the `u` flag split the others.
fn basic(code: u32) -> Option<char> {
    char::from_u32(code).filter(|_| code <= 0xffff)
}
