//! Matches a pattern that has no linear translation, by trying one path after another.
//!
//! No method is known that does this in linear time, so the search has a budget of steps. regress
//! has no such limit, and fancy-regex is another dialect.

use std::ops::Range;
use std::rc::Rc;

use super::TooCostly;
use super::class::{LINE_ENDS, WORD, is_among};
use super::syntax::{Assertion, Backreference, Case, Direction, Node, Repetition, Tree};
use super::unicode::fold;

/// The budget grows with the text, so that many short texts cost no more than one long one.
const STEPS_PER_BYTE: usize = 1000;
/// A step can leave one path to come back to, so this limits memory too.
const MAX_STEPS: usize = 2_000_000;

pub(super) fn is_match(tree: &Tree, text: &str) -> Result<bool, TooCostly> {
    // Even a short text is tried against each alternative of a long pattern.
    let bytes = text.len() + tree.root.size().div_ceil(100);
    let mut search = Search {
        tree,
        text,
        steps_left: bytes.saturating_mul(STEPS_PER_BYTE).min(MAX_STEPS),
    };
    let nothing_captured = Rc::new(vec![None; tree.groups.len()]);
    for position in (0..=text.len()).filter(|position| text.is_char_boundary(*position)) {
        let start = Path::new(&tree.root, position, &nothing_captured);
        if search.run(start, Direction::Forward)?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// What each group has captured. Paths share it until one of them captures more.
type Captures = Rc<Vec<Option<Range<usize>>>>;

/// One way through the pattern, as far as it has come.
#[derive(Clone)]
struct Path<'a> {
    position: usize,
    captures: Captures,
    /// `None` once the pattern has matched.
    goals: Option<Rc<Goals<'a>>>,
}

/// What a path has yet to do. It is a linked list, so that a fork copies nothing.
struct Goals<'a> {
    first: Goal<'a>,
    rest: Option<Rc<Goals<'a>>>,
}

#[derive(Clone, Copy)]
enum Goal<'a> {
    Match(&'a Node),
    MatchAll(&'a [Node]),
    /// Captures the text between `start` and the path's position.
    CloseGroup {
        index: usize,
        start: usize,
    },
    /// Ends a round that began at `start`. `done` counts it.
    EndRound {
        repetition: &'a Repetition,
        done: usize,
        start: usize,
    },
}

impl<'a> Path<'a> {
    fn new(node: &'a Node, position: usize, captures: &Captures) -> Self {
        let path = Self {
            position,
            captures: Rc::clone(captures),
            goals: None,
        };
        path.first(Goal::Match(node))
    }

    /// The same path with one more goal, before all others.
    fn first(mut self, first: Goal<'a>) -> Self {
        let rest = self.goals.take();
        self.goals = Some(Rc::new(Goals { first, rest }));
        self
    }

    fn at(self, position: usize) -> Self {
        Self { position, ..self }
    }
}

struct Search<'a> {
    tree: &'a Tree,
    text: &'a str,
    steps_left: usize,
}

impl<'a> Search<'a> {
    /// The captures of the first path from `start` that reaches all its goals.
    fn run(
        &mut self,
        start: Path<'a>,
        direction: Direction,
    ) -> Result<Option<Captures>, TooCostly> {
        // The last is the one that the pattern prefers.
        let mut paths = vec![start];
        while let Some(mut path) = paths.pop() {
            self.spend(1)?;
            let Some(goals) = path.goals.take() else {
                return Ok(Some(path.captures));
            };
            path.goals.clone_from(&goals.rest);
            self.pursue(goals.first, path, direction, &mut paths)?;
        }
        Ok(None)
    }

    /// Adds to `paths` each way in which `path` can go on toward `goal`.
    fn pursue(
        &mut self,
        goal: Goal<'a>,
        mut path: Path<'a>,
        direction: Direction,
        paths: &mut Vec<Path<'a>>,
    ) -> Result<(), TooCostly> {
        let position = path.position;
        match goal {
            Goal::Match(Node::Class(class)) => {
                let read = direction.read(self.text, position);
                let taken = read.filter(|(c, _)| class.contains(*c));
                paths.extend(taken.map(|(_, beyond)| path.at(beyond)));
            }
            Goal::Match(Node::Assertion(assertion)) => {
                paths.extend(assertion.holds(self.text, position).then_some(path));
            }
            Goal::Match(Node::Sequence(parts)) => paths.push(path.first(Goal::MatchAll(parts))),
            Goal::Match(Node::Alternatives(choices)) => {
                self.spend(choices.len())?;
                for choice in choices.iter().rev() {
                    paths.push(path.clone().first(Goal::Match(choice)));
                }
            }
            Goal::Match(Node::Group { index, body }) => {
                let (index, start) = (*index, position);
                let path = path.first(Goal::CloseGroup { index, start });
                paths.push(path.first(Goal::Match(body)));
            }
            Goal::Match(Node::Lookaround(look)) => {
                let inner = Path::new(&look.body, position, &path.captures);
                match self.run(inner, look.direction)? {
                    Some(captures) if !look.is_negated => paths.push(Path { captures, ..path }),
                    None if look.is_negated => paths.push(path),
                    _ => {}
                }
            }
            Goal::Match(Node::Repetition(repetition)) => self.repeat(repetition, 0, path, paths)?,
            Goal::Match(Node::Backreference(reference)) => {
                let beyond = self.recall(reference, &path, direction)?;
                paths.extend(beyond.map(|beyond| path.at(beyond)));
            }
            Goal::MatchAll(parts) => {
                let split = match direction {
                    Direction::Forward => parts.split_first(),
                    Direction::Backward => parts.split_last(),
                };
                paths.push(match split {
                    Some((next, [])) => path.first(Goal::Match(next)),
                    Some((next, rest)) => path.first(Goal::MatchAll(rest)).first(Goal::Match(next)),
                    None => path,
                });
            }
            Goal::CloseGroup { index, start } => {
                let captured = start.min(position)..start.max(position);
                self.captures_of(&mut path)?[index] = Some(captured);
                paths.push(path);
            }
            Goal::EndRound {
                repetition,
                done,
                start,
            } => {
                // An optional round has to take something, or `(a?)*` would never end.
                if position != start || done <= repetition.min {
                    self.repeat(repetition, done, path, paths)?;
                }
            }
        }
        Ok(())
    }

    /// Adds the paths that go on after `done` rounds: with another round, and without.
    fn repeat(
        &mut self,
        repetition: &'a Repetition,
        done: usize,
        mut path: Path<'a>,
        paths: &mut Vec<Path<'a>>,
    ) -> Result<(), TooCostly> {
        let leaving = (done >= repetition.min).then(|| path.clone());
        if repetition.max == Some(done) {
            paths.extend(leaving);
            return Ok(());
        }
        // Each round starts without the captures of the one before.
        if !repetition.groups.is_empty() {
            self.captures_of(&mut path)?[repetition.groups.clone()].fill(None);
        }
        let end = Goal::EndRound {
            repetition,
            done: done + 1,
            start: path.position,
        };
        let staying = path.first(end).first(Goal::Match(&repetition.body));
        if repetition.is_greedy {
            paths.extend(leaving);
            paths.push(staying);
        } else {
            paths.push(staying);
            paths.extend(leaving);
        }
        Ok(())
    }

    /// The position beyond another copy of what a group captured, if the text has one here.
    /// A group that captured nothing matches the empty text.
    fn recall(
        &mut self,
        reference: &Backreference,
        path: &Path<'a>,
        direction: Direction,
    ) -> Result<Option<usize>, TooCostly> {
        self.spend_on_captures()?;
        let mut groups = self.tree.groups_of(&reference.target);
        let captured = groups.find_map(|group| path.captures[group].clone());
        let mut expected = self.text[captured.unwrap_or_default()].chars();
        let mut position = path.position;
        while let Some(expected) = match direction {
            Direction::Forward => expected.next(),
            Direction::Backward => expected.next_back(),
        } {
            self.spend(1)?;
            let Some((found, beyond)) = direction.read(self.text, position) else {
                return Ok(None);
            };
            if reference.case.apply(found) != reference.case.apply(expected) {
                return Ok(None);
            }
            position = beyond;
        }
        Ok(Some(position))
    }

    /// The path's own captures, to change.
    fn captures_of<'p>(
        &mut self,
        path: &'p mut Path<'a>,
    ) -> Result<&'p mut [Option<Range<usize>>], TooCostly> {
        self.spend_on_captures()?;
        Ok(Rc::make_mut(&mut path.captures).as_mut_slice())
    }

    /// Pays for copying or searching the captures.
    fn spend_on_captures(&mut self) -> Result<(), TooCostly> {
        self.spend(self.tree.groups.len())
    }

    fn spend(&mut self, steps: usize) -> Result<(), TooCostly> {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or(TooCostly)?;
        Ok(())
    }
}

impl Direction {
    /// The character that is read next from `position`, and the position beyond it.
    fn read(self, text: &str, position: usize) -> Option<(char, usize)> {
        match self {
            Self::Forward => {
                let c = text[position..].chars().next()?;
                Some((c, position + c.len_utf8()))
            }
            Self::Backward => {
                let c = text[..position].chars().next_back()?;
                Some((c, position - c.len_utf8()))
            }
        }
    }
}

impl Assertion {
    fn holds(self, text: &str, position: usize) -> bool {
        let before = text[..position].chars().next_back();
        let after = text[position..].chars().next();
        let is_word =
            |c: Option<char>, case: Case| c.is_some_and(|c| is_among(WORD, case.apply(c)));
        match self {
            Self::TextStart => before.is_none(),
            Self::TextEnd => after.is_none(),
            Self::LineStart => before.is_none_or(|c| is_among(LINE_ENDS, c)),
            Self::LineEnd => after.is_none_or(|c| is_among(LINE_ENDS, c)),
            Self::WordBoundary(case) => is_word(before, case) != is_word(after, case),
            Self::NoWordBoundary(case) => is_word(before, case) == is_word(after, case),
        }
    }
}

impl Case {
    /// The form in which `c` is compared.
    fn apply(self, c: char) -> char {
        match self {
            Self::Sensitive => c,
            Self::Ignored => fold(c),
        }
    }
}
