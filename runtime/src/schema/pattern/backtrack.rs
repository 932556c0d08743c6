//! Runs a program that has backreferences, by trying one path after another.
//!
//! No method is known that does this in linear time, so the search has a budget of steps.

use super::class::equal_ignoring_case;
use super::program::{Instruction, Memory, Program, Routine, slots_of};
use super::syntax::{Case, Direction};

/// The budget grows with the text, so that many short texts cost no more than one long one.
const STEPS_PER_BYTE: usize = 500;
const MIN_STEPS: usize = 10_000;
/// A step can leave one entry on the trail, so this limits memory too.
const MAX_STEPS: usize = 1_000_000;

pub(super) fn is_match(program: &Program, text: &str) -> bool {
    let budget = text.len().saturating_mul(STEPS_PER_BYTE);
    let mut search = Search {
        program,
        text,
        slots: vec![None; program.slots],
        steps_left: budget.clamp(MIN_STEPS, MAX_STEPS),
    };
    for start in (0..=text.len()).filter(|start| text.is_char_boundary(*start)) {
        match search.run(Routine::MAIN, start) {
            Ok(Some(_)) => return true,
            Ok(None) => {}
            Err(OutOfSteps) => break,
        }
    }
    false
}

struct OutOfSteps;

/// What the search leaves behind on its way forward, and picks up again on its way back.
enum Crumb {
    /// The path that a fork did not take.
    Untried { at: usize, position: usize },
    /// What a slot held before it was written.
    Overwritten { slot: usize, value: Option<usize> },
}

type Trail = Vec<Crumb>;

struct Search<'a> {
    program: &'a Program,
    text: &'a str,
    slots: Vec<Option<usize>>,
    steps_left: usize,
}

impl Search<'_> {
    /// Matches the routine at `position`. A match leaves its captures in the slots, and returns
    /// the trail that undoes them. Otherwise the slots are as they were.
    fn run(&mut self, routine: Routine, position: usize) -> Result<Option<Trail>, OutOfSteps> {
        let at = routine.start;
        let mut trail = vec![Crumb::Untried { at, position }];
        while let Some(crumb) = trail.pop() {
            match crumb {
                Crumb::Overwritten { slot, value } => self.slots[slot] = value,
                Crumb::Untried { at, position } => {
                    if self.follow(at, position, routine.direction, &mut trail)? {
                        trail.retain(|crumb| matches!(crumb, Crumb::Overwritten { .. }));
                        return Ok(Some(trail));
                    }
                }
            }
        }
        Ok(None)
    }

    /// Follows one path, the preferred way at each fork, and says whether it accepts.
    fn follow(
        &mut self,
        mut at: usize,
        mut position: usize,
        direction: Direction,
        trail: &mut Trail,
    ) -> Result<bool, OutOfSteps> {
        loop {
            self.spend(1)?;
            let instruction = &self.program.instructions[at];
            at += 1;
            match instruction {
                Instruction::Accept => return Ok(true),
                Instruction::Jump(target) => at = *target,
                Instruction::Fork { preferred, other } => {
                    trail.push(Crumb::Untried {
                        at: *other,
                        position,
                    });
                    at = *preferred;
                }
                Instruction::Consume(class) => match direction.read(self.text, position) {
                    Some((c, beyond)) if class.contains(c) => position = beyond,
                    _ => return Ok(false),
                },
                Instruction::Assert(assertion) => {
                    if !assertion.holds(self.text, position) {
                        return Ok(false);
                    }
                }
                Instruction::Look { index, is_negated } => {
                    let found = self.run(self.program.lookarounds[*index], position)?;
                    let holds = found.is_some() != *is_negated;
                    trail.append(&mut found.unwrap_or_default());
                    if !holds {
                        return Ok(false);
                    }
                }
                Instruction::Memory(Memory::Save(slot)) => self.write(*slot, Some(position), trail),
                Instruction::Memory(Memory::Clear(slots)) => {
                    self.spend(slots.len())?;
                    for slot in slots.clone() {
                        self.write(slot, None, trail);
                    }
                }
                Instruction::Memory(Memory::RequireProgress(slot)) => {
                    if self.slots[*slot] == Some(position) {
                        return Ok(false);
                    }
                }
                Instruction::Memory(Memory::Recall { group, case }) => {
                    match self.recall(*group, *case, position, direction)? {
                        Some(beyond) => position = beyond,
                        None => return Ok(false),
                    }
                }
            }
        }
    }

    /// The position beyond another copy of what the group captured, if the text has one here.
    /// A group that captured nothing matches the empty text.
    fn recall(
        &mut self,
        group: usize,
        case: Case,
        mut position: usize,
        direction: Direction,
    ) -> Result<Option<usize>, OutOfSteps> {
        let [Some(start), Some(end)] = slots_of(group).map(|slot| self.slots[slot]) else {
            return Ok(Some(position));
        };
        let captured = &self.text[start..end];
        let mut in_captured = match direction {
            Direction::Forward => 0,
            Direction::Backward => captured.len(),
        };
        while let Some((expected, next)) = direction.read(captured, in_captured) {
            self.spend(1)?;
            let is_expected = |c| match case {
                Case::Sensitive => c == expected,
                Case::Ignored => equal_ignoring_case(c, expected),
            };
            match direction.read(self.text, position) {
                Some((c, beyond)) if is_expected(c) => position = beyond,
                _ => return Ok(None),
            }
            in_captured = next;
        }
        Ok(Some(position))
    }

    fn write(&mut self, slot: usize, value: Option<usize>, trail: &mut Trail) {
        let value = std::mem::replace(&mut self.slots[slot], value);
        trail.push(Crumb::Overwritten { slot, value });
    }

    fn spend(&mut self, steps: usize) -> Result<(), OutOfSteps> {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or(OutOfSteps)?;
        Ok(())
    }
}
