//! Runs a program in time proportional to the text, by following all its paths at once.
//!
//! A thread is an instruction that some path has reached at the current position. Paths that
//! reach the same instruction have the same future, so there are never more threads than
//! instructions. A lookaround is looked up in a table that one earlier pass has filled.

use std::ops::ControlFlow;

use super::class::Class;
use super::program::{Instruction, Program, Routine};
use super::syntax::{Assertion, Direction};

pub(super) fn is_match(program: &Program, text: &str) -> bool {
    let mut search = Search {
        program,
        text,
        tables: vec![Positions::default(); program.lookarounds.len()],
        visited: vec![0; program.instructions.len()],
        step: 0,
    };
    for (index, routine) in program.lookarounds.iter().enumerate().rev() {
        let mut table = Positions(vec![0; text.len() / 8 + 1]);
        let _always_continues = search.scan(*routine, &mut |position| {
            table.insert(position);
            ControlFlow::Continue(())
        });
        search.tables[index] = table;
    }
    let outcome = search.scan(Routine::MAIN, &mut |_| ControlFlow::Break(()));
    outcome.is_break()
}

/// A set of positions in the text, at one bit each.
#[derive(Clone, Default)]
struct Positions(Vec<u8>);

impl Positions {
    fn insert(&mut self, position: usize) {
        self.0[position / 8] |= 1 << (position % 8);
    }

    fn contains(&self, position: usize) -> bool {
        self.0[position / 8] & 1 << (position % 8) != 0
    }
}

struct Search<'a> {
    program: &'a Program,
    text: &'a str,
    /// For each lookaround, the positions at which its body matches.
    tables: Vec<Positions>,
    /// For each instruction, the last step in which a thread reached it.
    visited: Vec<usize>,
    step: usize,
}

impl Search<'_> {
    /// Starts the routine at every position, and reports each position at which it accepts.
    fn scan(
        &mut self,
        routine: Routine,
        on_accept: &mut dyn FnMut(usize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let instructions = &self.program.instructions;
        let (mut position, anchor) = match routine.direction {
            Direction::Forward => (0, Assertion::TextStart),
            Direction::Backward => (self.text.len(), Assertion::TextEnd),
        };
        let is_anchored =
            matches!(instructions[routine.start], Instruction::Assert(first) if first == anchor);
        let mut threads = vec![routine.start];
        let mut survivors = Vec::new();
        while !threads.is_empty() {
            self.step += 1;
            let ahead = routine.direction.read(self.text, position);
            let takes = |class: &Class| ahead.is_some_and(|(c, _)| class.contains(c));
            while let Some(at) = threads.pop() {
                if std::mem::replace(&mut self.visited[at], self.step) == self.step {
                    continue;
                }
                match &instructions[at] {
                    Instruction::Consume(class) if takes(class) => survivors.push(at + 1),
                    Instruction::Assert(assertion) if assertion.holds(self.text, position) => {
                        threads.push(at + 1);
                    }
                    Instruction::Look { index, is_negated }
                        if self.tables[*index].contains(position) != *is_negated =>
                    {
                        threads.push(at + 1);
                    }
                    Instruction::Fork { preferred, other } => threads.extend([*preferred, *other]),
                    Instruction::Jump(target) => threads.push(*target),
                    Instruction::Accept => on_accept(position)?,
                    // The thread's test failed, which ends it.
                    _ => {}
                }
            }
            let Some((_, beyond)) = ahead else { break };
            position = beyond;
            std::mem::swap(&mut threads, &mut survivors);
            if !is_anchored {
                threads.push(routine.start);
            }
        }
        ControlFlow::Continue(())
    }
}
