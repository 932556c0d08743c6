//! Translates a pattern for regex-lite, which runs in linear time.
//!
//! Each class is written as its ranges, so the two dialects cannot differ over one. What regex-lite
//! lacks is split off or left out:
//!
//! | Pattern | Conditions | Exact |
//! |---|---|---|
//! | `^\d+$` | `^[0-9]+$` matches | yes |
//! | `^(?!a).+(?<=b)$` | `^a` does not match; `b$` and `^.+$` do | yes |
//! | `a(?=b)(c)\1` | `ac.*` matches | no: a text that passes may still not match |

use regex_lite::{Regex, RegexBuilder};

use super::class::{Class, Range, complement};
use super::syntax::{Assertion, Case, Direction, Node};

/// regex-lite writes `x{2,5}` out as five copies of `x`. This limits the bytes of the result.
const MAX_COMPILED_BYTES: usize = 32 << 20;

/// Conditions that every matching text meets.
pub(super) struct Linear {
    conditions: Vec<Condition>,
    /// Whether every text that meets them matches.
    pub(super) is_exact: bool,
    /// Whether they hold only for texts of the alphabet that they were made for.
    pub(super) depends_on_alphabet: bool,
}

struct Condition {
    regex: Regex,
    is_negated: bool,
}

impl Linear {
    /// The conditions for texts that are made of the `alphabet`, which is sorted. `None` if they
    /// would be too large.
    pub(super) fn new(root: &Node, alphabet: &[char]) -> Option<Self> {
        let mut linear = Self {
            conditions: Vec::new(),
            is_exact: true,
            depends_on_alphabet: false,
        };
        let mut parts = match root {
            Node::Sequence(parts) => parts.iter().collect(),
            other => vec![other],
        };
        while let [
            Node::Assertion(Assertion::TextStart),
            Node::Lookaround(look),
            ..,
        ] = parts[..]
            && look.direction == Direction::Forward
        {
            linear.add(&[parts[0], &look.body], look.is_negated, alphabet)?;
            parts.remove(1);
        }
        while let [
            ..,
            Node::Lookaround(look),
            end @ Node::Assertion(Assertion::TextEnd),
        ] = parts[..]
            && look.direction == Direction::Backward
        {
            linear.add(&[&look.body, end], look.is_negated, alphabet)?;
            parts.remove(parts.len() - 2);
        }
        linear.add(&parts, false, alphabet)?;
        Some(linear)
    }

    pub(super) fn admits(&self, text: &str) -> bool {
        let is_met = |condition: &Condition| condition.regex.is_match(text) != condition.is_negated;
        self.conditions.iter().all(is_met)
    }

    fn add(&mut self, parts: &[&Node], is_negated: bool, alphabet: &[char]) -> Option<()> {
        let mut writer = Writer {
            alphabet,
            source: String::new(),
            is_exact: true,
            used_alphabet: false,
        };
        for part in parts {
            writer.node(part);
        }
        self.is_exact &= writer.is_exact;
        self.depends_on_alphabet |= writer.used_alphabet;
        // An inexact translation matches too much, so its negation would admit too little.
        if writer.is_exact || !is_negated {
            let mut builder = RegexBuilder::new(&writer.source);
            // The pattern's own nesting is limited already.
            builder.size_limit(MAX_COMPILED_BYTES).nest_limit(u32::MAX);
            let regex = builder.build().ok()?;
            self.conditions.push(Condition { regex, is_negated });
        }
        Some(())
    }
}

struct Writer<'a> {
    alphabet: &'a [char],
    source: String,
    is_exact: bool,
    used_alphabet: bool,
}

impl Writer<'_> {
    /// Writes the node as one atom, which a quantifier may follow.
    fn node(&mut self, node: &Node) {
        match node {
            Node::Class(class) => self.class(class),
            Node::Sequence(parts) => self.group(parts, ""),
            Node::Alternatives(choices) => self.group(choices, "|"),
            Node::Group { body, .. } => self.node(body),
            Node::Repetition(repetition) => {
                self.node(&repetition.body);
                let max = repetition.max.map(|max| max.to_string());
                self.source += &format!("{{{},{}}}", repetition.min, max.unwrap_or_default());
            }
            Node::Assertion(Assertion::TextStart) => self.source += "^",
            Node::Assertion(Assertion::TextEnd) => self.source += "$",
            Node::Assertion(Assertion::WordBoundary(Case::Sensitive)) => self.source += r"(?:\b)",
            Node::Assertion(Assertion::NoWordBoundary(Case::Sensitive)) => self.source += r"(?:\B)",
            Node::Assertion(_) | Node::Lookaround(_) => self.stand_in("(?:)"),
            Node::Backreference(_) => self.stand_in("(?s:.*)"),
        }
    }

    fn stand_in(&mut self, wider: &str) {
        self.source += wider;
        self.is_exact = false;
    }

    fn group(&mut self, nodes: &[Node], separator: &str) {
        self.source += "(?:";
        for (index, node) in nodes.iter().enumerate() {
            if index > 0 {
                self.source += separator;
            }
            self.node(node);
        }
        self.source += ")";
    }

    fn class(&mut self, class: &Class) {
        let ranges = match class {
            Class::Among(ranges) => ranges.clone(),
            Class::Except(ranges) => complement(ranges),
            Class::Unicode(_) => {
                self.used_alphabet = true;
                members(class, self.alphabet)
            }
        };
        let written: String = ranges.into_iter().filter_map(escaped).collect();
        if written.is_empty() {
            self.source += r"[^\x00-\x{10ffff}]";
        } else {
            self.source += &format!("[{written}]");
        }
    }
}

/// Ranges that agree with the class on each character of the alphabet. regex-lite copies a class for
/// each round of a repetition, so with all its ranges `\p{L}{1,255}` would take over a megabyte.
fn members(class: &Class, alphabet: &[char]) -> Vec<Range> {
    let mut ranges: Vec<Range> = Vec::new();
    let mut follows_member = false;
    for c in alphabet {
        let (code, is_member) = (u32::from(*c), class.contains(*c));
        match ranges.last_mut() {
            _ if !is_member => {}
            Some(range) if follows_member => range.last = code,
            _ => ranges.push(Range::of(code)),
        }
        follows_member = is_member;
    }
    ranges
}

/// The range without surrogates at its ends, which no text has and regex-lite refuses.
fn escaped(range: Range) -> Option<String> {
    let first = char::from_u32(range.first).map_or(0xe000, u32::from);
    let last = char::from_u32(range.last).map_or(0xd7ff, u32::from);
    (first <= last).then(|| format!(r"\x{{{first:x}}}-\x{{{last:x}}}"))
}
