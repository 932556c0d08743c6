//! Reads a pattern into a tree, by ECMAScript's grammar.

use super::class::{Class, DIGITS, LINE_ENDS, Range, SPACES, WORD, complement};
use super::syntax::{
    Assertion, Backreference, Case, Direction, Lookaround, Node, Repetition, Target, Tree,
};
use super::unicode;

/// The tree is read recursively.
const MAX_DEPTH: usize = 100;
/// The characters that mean something outside brackets.
const SYNTAX: &str = r"^$\.*+?()[]{}|";
const BAD_ESCAPE: &str = "it has an escape that this dialect lacks";

/// The error is a clause that says what is wrong.
type Parsed<T> = Result<T, &'static str>;

pub(super) fn parse(source: &str) -> Parsed<Tree> {
    let mut parser = Parser {
        rest: source,
        case: Case::Sensitive,
        is_multiline: false,
        dot_matches_all: false,
        depth: 0,
        groups: Vec::new(),
        rival_groups: Vec::new(),
    };
    let root = parser.alternatives()?;
    if !parser.rest.is_empty() {
        return Err("a `)` closes nothing");
    }
    let groups = parser.groups;
    let tree = Tree { root, groups };
    if has_stray_backreference(&tree, &tree.root) {
        return Err("a backreference names no group");
    }
    Ok(tree)
}

fn has_stray_backreference(tree: &Tree, node: &Node) -> bool {
    match node {
        Node::Backreference(reference) => tree.groups_of(&reference.target).next().is_none(),
        _ => (node.children().iter()).any(|child| has_stray_backreference(tree, child)),
    }
}

/// One member of a class.
enum Member {
    CodePoint(u32),
    /// `\d`, `\W` and the like.
    Shorthand(Vec<Range>),
    /// `\p{..}` or `\P{..}`.
    Property(Vec<Range>),
}

struct Parser<'a> {
    rest: &'a str,
    /// A group such as `(?i:..)` or `(?s-m:..)` switches this field and the next two.
    case: Case,
    is_multiline: bool,
    dot_matches_all: bool,
    /// How many groups are open.
    depth: usize,
    groups: Vec<String>,
    /// The groups in earlier alternatives than the open ones. Only their names may be used again.
    rival_groups: Vec<std::ops::Range<usize>>,
}

impl<'a> Parser<'a> {
    fn alternatives(&mut self) -> Parsed<Node> {
        let groups_before = self.groups.len();
        let first = self.sequence()?;
        if !self.rest.starts_with('|') {
            return Ok(first);
        }
        let mut choices = vec![first];
        while self.eat("|") {
            self.rival_groups.push(groups_before..self.groups.len());
            choices.push(self.sequence()?);
            self.rival_groups.pop();
        }
        Ok(Node::Alternatives(choices))
    }

    fn sequence(&mut self) -> Parsed<Node> {
        let mut parts = Vec::new();
        while !self.rest.is_empty() && !self.rest.starts_with(['|', ')']) {
            parts.push(self.term()?);
        }
        Ok(Node::Sequence(parts))
    }

    /// An assertion, or an atom and its quantifier if it has one.
    fn term(&mut self) -> Parsed<Node> {
        if let Some(assertion) = self.assertion() {
            return Ok(Node::Assertion(assertion));
        }
        let groups_before = self.groups.len();
        let body = self.atom()?;
        if let Node::Lookaround(_) = body {
            return Ok(body);
        }
        let (min, max) = if self.eat("*") {
            (0, None)
        } else if self.eat("+") {
            (1, None)
        } else if self.eat("?") {
            (0, Some(1))
        } else if self.eat("{") {
            self.bounds()
                .ok_or("a `{` starts no `{n}`, `{n,}` or `{n,m}` with n up to m")?
        } else {
            return Ok(body);
        };
        Ok(Node::Repetition(Box::new(Repetition {
            body,
            min,
            max,
            is_greedy: !self.eat("?"),
            groups: groups_before..self.groups.len(),
        })))
    }

    /// The rest of `{2}`, `{2,}` or `{2,5}`.
    fn bounds(&mut self) -> Option<(usize, Option<usize>)> {
        let min = self.number()?;
        let max = if self.eat(",") {
            self.number()
        } else {
            Some(min)
        };
        let is_in_order = max.is_none_or(|max| min <= max);
        (is_in_order && self.eat("}")).then_some((min, max))
    }

    fn assertion(&mut self) -> Option<Assertion> {
        let (start, end) = if self.is_multiline {
            (Assertion::LineStart, Assertion::LineEnd)
        } else {
            (Assertion::TextStart, Assertion::TextEnd)
        };
        let spellings = [
            ("^", start),
            ("$", end),
            (r"\b", Assertion::WordBoundary(self.case)),
            (r"\B", Assertion::NoWordBoundary(self.case)),
        ];
        let found = spellings.iter().find(|(spelling, _)| self.eat(spelling));
        found.map(|(_, assertion)| *assertion)
    }

    fn atom(&mut self) -> Parsed<Node> {
        if self.eat("(") {
            self.depth += 1;
            if self.depth > MAX_DEPTH {
                return Err("it is too deeply nested");
            }
            let group = self.group()?;
            self.depth -= 1;
            return self.eat(")").then_some(group).ok_or("a `(` is not closed");
        }
        if self.rest.starts_with(['*', '+', '?', '{']) {
            return Err("a quantifier has nothing to repeat");
        }
        if self.rest.starts_with([']', '}']) {
            return Err("a `]` or `}` closes nothing");
        }
        if let Some(target) = self.backreference()? {
            let case = self.case;
            return Ok(Node::Backreference(Backreference { target, case }));
        }
        Ok(Node::Class(self.class()?))
    }

    /// What stands between `(` and `)`.
    fn group(&mut self) -> Parsed<Node> {
        for (opening, direction) in [
            ("?=", Direction::Forward),
            ("?!", Direction::Forward),
            ("?<=", Direction::Backward),
            ("?<!", Direction::Backward),
        ] {
            if self.eat(opening) {
                return Ok(Node::Lookaround(Box::new(Lookaround {
                    direction,
                    is_negated: opening.ends_with('!'),
                    body: self.alternatives()?,
                })));
            }
        }
        let name = if self.eat("?<") {
            self.new_name()?
        } else if self.eat("?") {
            return self.group_with_flags();
        } else {
            String::new()
        };
        let index = self.groups.len();
        self.groups.push(name);
        let body = Box::new(self.alternatives()?);
        Ok(Node::Group { index, body })
    }

    /// The rest of `(?:..)` or `(?i-s:..)`.
    fn group_with_flags(&mut self) -> Parsed<Node> {
        const MISTAKE: &str = "after `(?` comes `:`, a lookaround, `<name>`, or flags such as `i:`";
        let outer = (self.case, self.is_multiline, self.dot_matches_all);
        let flags = self.until(':').filter(|flags| *flags != "-");
        let flags = flags.ok_or(MISTAKE)?;
        let mut is_on = true;
        for (place, flag) in flags.char_indices() {
            match flag {
                _ if flags[..place].contains(flag) => return Err(MISTAKE),
                'i' if is_on => self.case = Case::Ignored,
                'i' => self.case = Case::Sensitive,
                'm' => self.is_multiline = is_on,
                's' => self.dot_matches_all = is_on,
                '-' => is_on = false,
                _ => return Err(MISTAKE),
            }
        }
        let body = self.alternatives();
        (self.case, self.is_multiline, self.dot_matches_all) = outer;
        body
    }

    fn backreference(&mut self) -> Parsed<Option<Target>> {
        if self.eat(r"\k<") {
            return Ok(Some(Target::Name(self.name()?)));
        }
        if !matches!(self.rest.as_bytes(), [b'\\', b'1'..=b'9', ..]) {
            return Ok(None);
        }
        self.eat("\\");
        Ok(self.number().map(|number| Target::Index(number - 1)))
    }

    fn new_name(&mut self) -> Parsed<String> {
        let name = self.name()?;
        let is_rival = |index| self.rival_groups.iter().any(|it| it.contains(&index));
        let mut groups = self.groups.iter().enumerate();
        if groups.any(|(index, other)| *other == name && !is_rival(index)) {
            return Err("two groups have one name");
        }
        Ok(name)
    }

    /// A group's name, up to its `>`.
    fn name(&mut self) -> Parsed<String> {
        const MISTAKE: &str = "a group's name is no identifier";
        let mut name = String::new();
        while name.is_empty() || !self.eat(">") {
            let letter = if self.eat(r"\u") {
                self.unicode_escape().and_then(char::from_u32)
            } else {
                self.next()
            };
            let letter = letter.ok_or(MISTAKE)?;
            let is_inner_digit = letter.is_ascii_digit() && !name.is_empty();
            let is_letter = letter.is_ascii_alphabetic() || !letter.is_ascii();
            if !is_letter && !is_inner_digit && !"$_".contains(letter) {
                return Err(MISTAKE);
            }
            name.push(letter);
        }
        Ok(name)
    }

    /// Whatever matches one character: `a`, `.`, `\d` or `[^a-z]`.
    fn class(&mut self) -> Parsed<Class> {
        if self.eat(".") {
            let excluded = if self.dot_matches_all { &[] } else { LINE_ENDS };
            return Ok(Class::Except(excluded.to_vec()));
        }
        let mut ranges = Vec::new();
        let mut needs_unicode = self.case == Case::Ignored;
        let is_bracketed = self.eat("[");
        let is_negated = is_bracketed && self.eat("^");
        while !(is_bracketed && self.eat("]")) {
            let member = if is_bracketed {
                self.member_or_range()?
            } else {
                self.member()?
            };
            needs_unicode |= matches!(member, Member::Property(_));
            match member {
                Member::CodePoint(code) => ranges.push(Range::of(code)),
                Member::Shorthand(members) | Member::Property(members) => ranges.extend(members),
            }
            if !is_bracketed {
                break;
            }
        }
        if self.case == Case::Ignored {
            unicode::add_other_cases(&mut ranges);
        }
        Ok(match (needs_unicode, is_negated) {
            (true, true) => Class::Unicode(complement(&ranges)),
            (true, false) => Class::Unicode(ranges),
            (false, true) => Class::Except(ranges),
            (false, false) => Class::Among(ranges),
        })
    }

    /// Inside brackets: a member alone, or with the `-z` that follows it.
    fn member_or_range(&mut self) -> Parsed<Member> {
        let first = self.bracketed_member()?;
        if self.rest.starts_with("-]") || !self.eat("-") {
            return Ok(first);
        }
        match (first, self.bracketed_member()?) {
            (Member::CodePoint(first), Member::CodePoint(last)) if first <= last => {
                Ok(Member::Shorthand(vec![Range { first, last }]))
            }
            _ => Err(r"a range does not go from one character up to another; a hyphen is `\-`"),
        }
    }

    fn bracketed_member(&mut self) -> Parsed<Member> {
        if self.eat(r"\-") {
            return Ok(Member::CodePoint('-'.into()));
        }
        self.member()
    }

    fn member(&mut self) -> Parsed<Member> {
        if !self.eat("\\") {
            let plain = self.next().ok_or("a `[` is not closed")?;
            return Ok(Member::CodePoint(plain.into()));
        }
        let letter = self.next().ok_or(BAD_ESCAPE)?;
        let mut members = match letter {
            'd' | 'D' => DIGITS.to_vec(),
            's' | 'S' => SPACES.to_vec(),
            'w' | 'W' => WORD.to_vec(),
            'p' | 'P' => self.property().ok_or(
                r"it names no Unicode property; write one as `\p{L}` or `\p{Script=Greek}`",
            )?,
            _ => {
                return self
                    .escaped(letter)
                    .map(Member::CodePoint)
                    .ok_or(BAD_ESCAPE);
            }
        };
        // Or the Kelvin sign, as no word character, would bring `k` into `(?i:\W)`.
        if letter == 'W' && self.case == Case::Ignored {
            unicode::add_other_cases(&mut members);
        }
        if letter.is_ascii_uppercase() {
            members = complement(&members);
        }
        Ok(match letter {
            'p' | 'P' => Member::Property(members),
            _ => Member::Shorthand(members),
        })
    }

    /// The members of the `{..}` that follows `\p`.
    fn property(&mut self) -> Option<Vec<Range>> {
        let query = self.until('}')?.strip_prefix('{')?;
        unicode::property(query)
    }

    /// The code point of the escape that starts with `letter`.
    fn escaped(&mut self, letter: char) -> Option<u32> {
        match letter {
            '0' if !self.rest.starts_with(|c: char| c.is_ascii_digit()) => Some(0x00),
            'b' => Some(0x08),
            't' => Some(0x09),
            'n' => Some(0x0a),
            'v' => Some(0x0b),
            'f' => Some(0x0c),
            'r' => Some(0x0d),
            'c' => {
                let control = self.next().filter(char::is_ascii_alphabetic)?;
                Some(u32::from(control) % 32)
            }
            'x' => self.hex(2),
            'u' => self.unicode_escape(),
            _ => (SYNTAX.contains(letter) || letter == '/').then_some(letter.into()),
        }
    }

    /// What follows `\u`: `{1F600}`, `00e9`, or the two halves of a surrogate pair.
    fn unicode_escape(&mut self) -> Option<u32> {
        if self.eat("{") {
            let code = self.hex(self.rest.find('}')?)?;
            self.eat("}");
            return (code <= char::MAX.into()).then_some(code);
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
        let code = u32::from_str_radix(digits, 16).ok();
        code.filter(|_| !digits.starts_with('+'))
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
