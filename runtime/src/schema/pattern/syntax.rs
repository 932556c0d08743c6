//! Reads a pattern into a tree. regress has accepted the pattern by then, so nothing here explains
//! a mistake: what cannot be read is `None`.

use super::class::{self, Class, DIGITS, LINE_ENDS, Range, SPACES, WORD};

pub(super) struct Tree {
    pub(super) root: Node,
    /// The name of each capturing group, in the order in which they open. Empty if it has none.
    pub(super) groups: Vec<String>,
}

pub(super) enum Node {
    Class(Class),
    Assertion(Assertion),
    Sequence(Vec<Node>),
    Alternatives(Vec<Node>),
    Group { index: usize, body: Box<Node> },
    Lookaround(Box<Lookaround>),
    Repetition(Box<Repetition>),
    Backreference(Target),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Assertion {
    TextStart,
    TextEnd,
    WordBoundary,
    NoWordBoundary,
    /// `^` or `$` inside `(?m:..)`, or `\b` or `\B` inside `(?i:..)`.
    Modified,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Forward,
    Backward,
}

pub(super) struct Lookaround {
    pub(super) direction: Direction,
    pub(super) is_negated: bool,
    pub(super) body: Node,
}

pub(super) struct Repetition {
    pub(super) body: Node,
    pub(super) min: usize,
    pub(super) max: Option<usize>,
}

pub(super) enum Target {
    Index(usize),
    Name(String),
}

impl Node {
    pub(super) fn children(&self) -> &[Self] {
        match self {
            Self::Class(_) | Self::Assertion(_) | Self::Backreference(_) => &[],
            Self::Sequence(nodes) | Self::Alternatives(nodes) => nodes,
            Self::Group { body, .. } => std::slice::from_ref(body),
            Self::Lookaround(look) => std::slice::from_ref(&look.body),
            Self::Repetition(repetition) => std::slice::from_ref(&repetition.body),
        }
    }

    fn may_be_empty(&self) -> bool {
        match self {
            Self::Class(_) => false,
            Self::Assertion(_) | Self::Lookaround(_) | Self::Backreference(_) => true,
            Self::Alternatives(choices) => choices.iter().any(Self::may_be_empty),
            Self::Repetition(repetition) if repetition.min == 0 => true,
            _ => self.children().iter().all(Self::may_be_empty),
        }
    }
}

impl Repetition {
    /// Whether it can go round without end while taking no text.
    pub(super) fn is_empty_loop(&self) -> bool {
        self.max.is_none() && self.body.may_be_empty()
    }
}

impl Tree {
    /// The groups that a backreference means. Groups in different alternatives may share a name.
    pub(super) fn groups_of(&self, target: &Target) -> Vec<usize> {
        let is_meant = |index: &usize| match target {
            Target::Index(meant) => index == meant,
            Target::Name(name) => self.groups[*index] == *name,
        };
        (0..self.groups.len()).filter(is_meant).collect()
    }
}

pub(super) fn parse(source: &str) -> Option<Tree> {
    let mut parser = Parser {
        rest: source,
        flags: Flags::default(),
        groups: Vec::new(),
    };
    let root = parser.alternatives()?;
    Some(Tree {
        root,
        groups: parser.groups,
    })
}

/// What a group such as `(?i:..)` or `(?s-m:..)` switches.
#[derive(Clone, Copy, Default)]
struct Flags {
    ignores_case: bool,
    is_multiline: bool,
    dot_matches_all: bool,
}

/// One member of a class.
enum Member {
    CodePoint(u32),
    /// `\d`, `\W` and the like.
    Shorthand(Vec<Range>),
    /// `\p{..}` or `\P{..}`.
    Property,
}

struct Parser<'a> {
    rest: &'a str,
    flags: Flags,
    groups: Vec<String>,
}

impl<'a> Parser<'a> {
    fn alternatives(&mut self) -> Option<Node> {
        let mut choices = vec![self.sequence()?];
        while self.eat("|") {
            choices.push(self.sequence()?);
        }
        match choices.len() {
            1 => choices.pop(),
            _ => Some(Node::Alternatives(choices)),
        }
    }

    fn sequence(&mut self) -> Option<Node> {
        let mut parts = Vec::new();
        while !self.rest.is_empty() && !self.rest.starts_with(['|', ')']) {
            parts.push(self.term()?);
        }
        Some(Node::Sequence(parts))
    }

    /// An atom, and its quantifier if it has one.
    fn term(&mut self) -> Option<Node> {
        let body = self.atom()?;
        let (min, max) = if self.eat("*") {
            (0, None)
        } else if self.eat("+") {
            (1, None)
        } else if self.eat("?") {
            (0, Some(1))
        } else if self.eat("{") {
            let min = self.number()?;
            let max = if self.eat(",") {
                self.number()
            } else {
                Some(min)
            };
            self.until('}')?;
            (min, max)
        } else {
            return Some(body);
        };
        // Whether a quantifier is lazy changes which match is found, not whether there is one.
        self.eat("?");
        Some(Node::Repetition(Box::new(Repetition { body, min, max })))
    }

    fn atom(&mut self) -> Option<Node> {
        if let Some(assertion) = self.assertion() {
            return Some(Node::Assertion(assertion));
        }
        if self.eat("(") {
            let group = self.group()?;
            return self.eat(")").then_some(group);
        }
        if let Some(target) = self.backreference() {
            return Some(Node::Backreference(target));
        }
        Some(Node::Class(self.class()?))
    }

    fn assertion(&mut self) -> Option<Assertion> {
        let flags = self.flags;
        let (assertion, is_modified) = if self.eat("^") {
            (Assertion::TextStart, flags.is_multiline)
        } else if self.eat("$") {
            (Assertion::TextEnd, flags.is_multiline)
        } else if self.eat(r"\b") {
            (Assertion::WordBoundary, flags.ignores_case)
        } else if self.eat(r"\B") {
            (Assertion::NoWordBoundary, flags.ignores_case)
        } else {
            return None;
        };
        Some(if is_modified {
            Assertion::Modified
        } else {
            assertion
        })
    }

    /// What stands between `(` and `)`.
    fn group(&mut self) -> Option<Node> {
        for (opening, direction) in [
            ("?=", Direction::Forward),
            ("?!", Direction::Forward),
            ("?<=", Direction::Backward),
            ("?<!", Direction::Backward),
        ] {
            if self.eat(opening) {
                return Some(Node::Lookaround(Box::new(Lookaround {
                    direction,
                    is_negated: opening.ends_with('!'),
                    body: self.alternatives()?,
                })));
            }
        }
        let name = if self.eat("?<") {
            self.name()?
        } else if self.eat("?") {
            return self.group_with_flags();
        } else {
            String::new()
        };
        let index = self.groups.len();
        self.groups.push(name);
        let body = Box::new(self.alternatives()?);
        Some(Node::Group { index, body })
    }

    /// The rest of `(?:..)` or `(?i-s:..)`.
    fn group_with_flags(&mut self) -> Option<Node> {
        let outer = self.flags;
        let mut is_on = true;
        for flag in self.until(':')?.chars() {
            match flag {
                'i' => self.flags.ignores_case = is_on,
                'm' => self.flags.is_multiline = is_on,
                's' => self.flags.dot_matches_all = is_on,
                '-' => is_on = false,
                _ => return None,
            }
        }
        let body = self.alternatives();
        self.flags = outer;
        body
    }

    fn backreference(&mut self) -> Option<Target> {
        if self.eat(r"\k<") {
            return self.name().map(Target::Name);
        }
        let escaped = self.rest.strip_prefix('\\')?;
        if !escaped.starts_with(|c| matches!(c, '1'..='9')) {
            return None;
        }
        self.rest = escaped;
        Some(Target::Index(self.number()? - 1))
    }

    /// A group's name, up to its `>`.
    fn name(&mut self) -> Option<String> {
        let mut name = String::new();
        while !self.eat(">") {
            let Member::CodePoint(code) = self.member()? else {
                return None;
            };
            name.push(char::from_u32(code)?);
        }
        Some(name)
    }

    /// Whatever matches one character: `a`, `.`, `\d` or `[^a-z]`.
    fn class(&mut self) -> Option<Class> {
        if self.eat(".") {
            let is_all = self.flags.dot_matches_all;
            let excluded = if is_all { &[] } else { LINE_ENDS };
            return Some(Class::Except(excluded.to_vec()));
        }
        let start = self.rest;
        let mut ranges = Vec::new();
        let mut has_property = false;
        let is_bracketed = self.eat("[");
        let is_negated = is_bracketed && self.eat("^");
        while !(is_bracketed && self.eat("]")) {
            match self.member()? {
                Member::CodePoint(first) if is_bracketed => ranges.push(self.range_from(first)?),
                Member::CodePoint(first) => ranges.push(Range::of(first)),
                Member::Shorthand(members) => ranges.extend(members),
                Member::Property => has_property = true,
            }
            if !is_bracketed {
                break;
            }
        }
        let source = &start[..start.len() - self.rest.len()];
        if self.flags.ignores_case {
            Class::unicode(&format!("(?i:{source})"))
        } else if has_property {
            Class::unicode(source)
        } else if is_negated {
            Some(Class::Except(ranges))
        } else {
            Some(Class::Among(ranges))
        }
    }

    /// Inside brackets: `first` alone, or with the `-z` that follows it.
    fn range_from(&mut self, first: u32) -> Option<Range> {
        if self.rest.starts_with("-]") || !self.eat("-") {
            return Some(Range::of(first));
        }
        match self.member()? {
            Member::CodePoint(last) => Some(Range { first, last }),
            Member::Shorthand(_) | Member::Property => None,
        }
    }

    fn member(&mut self) -> Option<Member> {
        if !self.eat("\\") {
            return Some(Member::CodePoint(self.next()?.into()));
        }
        let code = match self.next()? {
            'd' => return Some(Member::Shorthand(DIGITS.to_vec())),
            's' => return Some(Member::Shorthand(SPACES.to_vec())),
            'w' => return Some(Member::Shorthand(WORD.to_vec())),
            'D' => return Some(Member::Shorthand(class::complement(DIGITS))),
            'S' => return Some(Member::Shorthand(class::complement(SPACES))),
            'W' => return Some(Member::Shorthand(class::complement(WORD))),
            'p' | 'P' => return self.until('}').and(Some(Member::Property)),
            '0' => 0x00,
            'b' => 0x08,
            't' => 0x09,
            'n' => 0x0a,
            'v' => 0x0b,
            'f' => 0x0c,
            'r' => 0x0d,
            'c' => u32::from(self.next()?) % 32,
            'x' => self.hex(2)?,
            'u' => self.unicode_escape()?,
            punctuation => punctuation.into(),
        };
        Some(Member::CodePoint(code))
    }

    /// What follows `\u`: `{1F600}`, `00e9`, or the two halves of a surrogate pair.
    fn unicode_escape(&mut self) -> Option<u32> {
        if self.eat("{") {
            return u32::from_str_radix(self.until('}')?, 16).ok();
        }
        let unit = self.hex(4)?;
        let after_unit = self.rest;
        if (0xd800..0xdc00).contains(&unit)
            && self.eat(r"\u")
            && let Some(low @ 0xdc00..0xe000) = self.hex(4)
        {
            return Some(0x10000 + ((unit - 0xd800) << 10) + (low - 0xdc00));
        }
        self.rest = after_unit;
        Some(unit)
    }

    fn hex(&mut self, digits: usize) -> Option<u32> {
        let (digits, rest) = self.rest.split_at_checked(digits)?;
        self.rest = rest;
        u32::from_str_radix(digits, 16).ok()
    }

    /// Decimal digits, if any follow. A number that is too large saturates.
    fn number(&mut self) -> Option<usize> {
        let rest = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let digits = &self.rest[..self.rest.len() - rest.len()];
        self.rest = rest;
        (!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX))
    }

    /// Takes the text before `end`, and drops `end`.
    fn until(&mut self, end: char) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(taken)
    }

    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    /// Drops `prefix` if the rest starts with it, and says whether it did.
    fn eat(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(prefix) else {
            return false;
        };
        self.rest = rest;
        true
    }
}
