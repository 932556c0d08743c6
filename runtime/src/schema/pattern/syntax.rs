//! A pattern as a tree.

use super::class::Class;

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
    Backreference(Backreference),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Assertion {
    TextStart,
    TextEnd,
    /// `^` inside `(?m:..)`.
    LineStart,
    /// `$` inside `(?m:..)`.
    LineEnd,
    WordBoundary(Case),
    NoWordBoundary(Case),
}

/// Case is ignored inside `(?i:..)`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Case {
    Sensitive,
    Ignored,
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
    pub(super) is_greedy: bool,
    /// The capturing groups inside the body.
    pub(super) groups: std::ops::Range<usize>,
}

pub(super) struct Backreference {
    pub(super) target: Target,
    pub(super) case: Case,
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

    /// How many nodes it has, itself among them.
    pub(super) fn size(&self) -> usize {
        self.children().iter().map(Self::size).sum::<usize>() + 1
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
    pub(super) fn groups_of(&self, target: &Target) -> impl Iterator<Item = usize> {
        let is_meant = move |index: &usize| match target {
            Target::Index(meant) => index == meant,
            Target::Name(name) => self.groups[*index] == *name,
        };
        (0..self.groups.len()).filter(is_meant)
    }
}
