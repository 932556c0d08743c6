//! Compiles a tree to a list of instructions, by Thompson's construction.
//!
//! For the linear engine, `a(b|c)*` becomes:
//!
//! ```text
//! 0  Consume a
//! 1  Fork 2, 7     another round, or leave the loop
//! 2  Fork 3, 5     `b`, or `c`
//! 3  Consume b
//! 4  Jump 6
//! 5  Consume c
//! 6  Jump 1
//! 7  Accept
//! ```

use std::ops::Range;
use std::sync::Arc;

use super::class::{Class, LINE_ENDS, WORD, is_among};
use super::syntax::{Assertion, Case, Direction, Lookaround, Node, Repetition, Tree};

/// `x{2,5}` is written out as five copies of `x`. This limits the nodes written in all.
const MAX_NODES: usize = 100_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Engine {
    Linear,
    Backtracking,
}

pub(super) struct Program {
    pub(super) engine: Engine,
    /// The pattern starts at instruction 0.
    pub(super) instructions: Vec<Instruction>,
    /// The body of each lookaround. One that lies inside another comes after it.
    pub(super) lookarounds: Vec<Routine>,
    /// How many positions the backtracking engine keeps: two for each group, one for each loop.
    pub(super) slots: usize,
}

/// Instructions from `start` to an `Accept`, which read the text in one direction.
#[derive(Clone, Copy)]
pub(super) struct Routine {
    pub(super) start: usize,
    pub(super) direction: Direction,
}

impl Routine {
    pub(super) const MAIN: Self = Self {
        start: 0,
        direction: Direction::Forward,
    };
}

pub(super) enum Instruction {
    Consume(Arc<Class>),
    Assert(Assertion),
    Look { index: usize, is_negated: bool },
    Fork { preferred: usize, other: usize },
    Jump(usize),
    Accept,
    Memory(Memory),
}

/// Instructions that use the slots, and so are written for the backtracking engine alone.
pub(super) enum Memory {
    /// Stores the position in a slot.
    Save(usize),
    Clear(Range<usize>),
    /// Fails if the position is still the one in this slot, which ends a loop of empty rounds.
    RequireProgress(usize),
    /// Consumes what a group captured.
    Recall {
        group: usize,
        case: Case,
    },
}

/// The two slots of a group, which hold its start and its end.
pub(super) fn slots_of(group: usize) -> [usize; 2] {
    [2 * group, 2 * group + 1]
}

/// `None` if the program would be too large.
pub(super) fn compile(tree: &Tree) -> Option<Program> {
    let engine = if tree.has_backreference {
        Engine::Backtracking
    } else {
        Engine::Linear
    };
    let mut compiler = Compiler {
        tree,
        direction: Direction::Forward,
        nodes_left: MAX_NODES,
        lookarounds: Vec::new(),
        program: Program {
            engine,
            instructions: Vec::new(),
            lookarounds: Vec::new(),
            slots: 2 * tree.groups.len(),
        },
    };
    compiler.routine(&tree.root, Direction::Forward)?;
    while let Some(look) = compiler.lookarounds.get(compiler.program.lookarounds.len()) {
        // The linear engine finds every position at which a lookahead holds by reading its body
        // backward, once, from the end of the text; and the other way round for a lookbehind.
        let direction = match (engine, look.direction) {
            (Engine::Backtracking, direction) => direction,
            (Engine::Linear, Direction::Forward) => Direction::Backward,
            (Engine::Linear, Direction::Backward) => Direction::Forward,
        };
        let routine = compiler.routine(&look.body, direction)?;
        compiler.program.lookarounds.push(routine);
    }
    Some(compiler.program)
}

struct Compiler<'a> {
    tree: &'a Tree,
    direction: Direction,
    nodes_left: usize,
    /// The lookarounds met so far. Their bodies are compiled after the pattern.
    lookarounds: Vec<&'a Lookaround>,
    program: Program,
}

impl<'a> Compiler<'a> {
    fn routine(&mut self, body: &'a Node, direction: Direction) -> Option<Routine> {
        let start = self.here();
        self.direction = direction;
        self.node(body)?;
        self.push(Instruction::Accept);
        Some(Routine { start, direction })
    }

    fn node(&mut self, node: &'a Node) -> Option<()> {
        self.nodes_left = self.nodes_left.checked_sub(1)?;
        match node {
            Node::Class(class) => self.push(Instruction::Consume(class.clone())),
            Node::Assertion(assertion) => self.push(Instruction::Assert(*assertion)),
            Node::Sequence(parts) => {
                let mut parts = parts.iter();
                while let Some(part) = match self.direction {
                    Direction::Forward => parts.next(),
                    Direction::Backward => parts.next_back(),
                } {
                    self.node(part)?;
                }
            }
            Node::Alternatives(choices) => {
                self.alternatives(choices.len(), &|this, index| this.node(&choices[index]))?;
            }
            Node::Group { index, body } => {
                let mut slots = slots_of(*index);
                if self.direction == Direction::Backward {
                    slots.reverse();
                }
                let [on_entry, on_exit] = slots;
                self.push_memory(Memory::Save(on_entry));
                self.node(body)?;
                self.push_memory(Memory::Save(on_exit));
            }
            Node::Lookaround(look) => {
                let index = self.index_of(look);
                let is_negated = look.is_negated;
                self.push(Instruction::Look { index, is_negated });
            }
            Node::Repetition(repetition) => self.repetition(repetition)?,
            Node::Backreference { target, case } => {
                let groups = self.tree.groups_of(target);
                self.alternatives(groups.len(), &|this, index| {
                    let (group, case) = (groups[index], *case);
                    this.push_memory(Memory::Recall { group, case });
                    Some(())
                })?;
            }
        }
        Some(())
    }

    fn alternatives(
        &mut self,
        count: usize,
        write_choice: &dyn Fn(&mut Self, usize) -> Option<()>,
    ) -> Option<()> {
        let last = count.checked_sub(1)?;
        let mut exits = Vec::new();
        for index in 0..last {
            let fork = self.reserve();
            write_choice(self, index)?;
            exits.push(self.reserve());
            let (preferred, other) = (fork + 1, self.here());
            self.program.instructions[fork] = Instruction::Fork { preferred, other };
        }
        write_choice(self, last)?;
        for exit in exits {
            self.program.instructions[exit] = Instruction::Jump(self.here());
        }
        Some(())
    }

    fn repetition(&mut self, repetition: &'a Repetition) -> Option<()> {
        for _ in 0..repetition.min {
            self.round(repetition)?;
        }
        let round_start = self.program.slots;
        self.program.slots += 1;
        let optional_rounds = repetition.max.map_or(1, |max| max - repetition.min);
        let mut forks = Vec::new();
        for _ in 0..optional_rounds {
            forks.push(self.reserve());
            self.push_memory(Memory::Save(round_start));
            self.round(repetition)?;
            self.push_memory(Memory::RequireProgress(round_start));
        }
        if repetition.max.is_none() {
            self.push(Instruction::Jump(forks[0]));
        }
        let exit = self.here();
        for fork in forks {
            let (preferred, other) = if repetition.is_greedy {
                (fork + 1, exit)
            } else {
                (exit, fork + 1)
            };
            self.program.instructions[fork] = Instruction::Fork { preferred, other };
        }
        Some(())
    }

    fn round(&mut self, repetition: &'a Repetition) -> Option<()> {
        let Range { start, end } = repetition.groups;
        if start < end {
            self.push_memory(Memory::Clear(2 * start..2 * end));
        }
        self.node(&repetition.body)
    }

    /// The copies of a repeated lookaround share one body.
    fn index_of(&mut self, look: &'a Lookaround) -> usize {
        let mut known = self.lookarounds.iter();
        if let Some(index) = known.position(|known| std::ptr::eq(*known, look)) {
            return index;
        }
        self.lookarounds.push(look);
        self.lookarounds.len() - 1
    }

    fn here(&self) -> usize {
        self.program.instructions.len()
    }

    fn push(&mut self, instruction: Instruction) {
        self.program.instructions.push(instruction);
    }

    fn push_memory(&mut self, memory: Memory) {
        if self.program.engine == Engine::Backtracking {
            self.push(Instruction::Memory(memory));
        }
    }

    /// Leaves room for a fork or jump whose target is not known yet.
    fn reserve(&mut self) -> usize {
        self.push(Instruction::Accept);
        self.here() - 1
    }
}

impl Direction {
    /// The character that is read next from `position`, and the position beyond it.
    pub(super) fn read(self, text: &str, position: usize) -> Option<(char, usize)> {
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
    pub(super) fn holds(self, text: &str, position: usize) -> bool {
        let before = text[..position].chars().next_back();
        let after = text[position..].chars().next();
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

fn is_word(c: Option<char>, case: Case) -> bool {
    match c {
        // The long s and the Kelvin sign fold to `s` and `k`.
        Some('\u{17f}' | '\u{212a}') => case == Case::Ignored,
        Some(c) => is_among(WORD, c),
        None => false,
    }
}
