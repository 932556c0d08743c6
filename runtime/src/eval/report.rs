//! The trials of a run, and what they say about the descriptions.

use std::cmp::Reverse;

use serde::Serialize;
use serde_json::Value;

use super::Mode;
use crate::catalog::{Catalog, Tool};

/// The result of [`Eval::run`](super::Eval::run). `Display` is the text for people, and its JSON is
/// what `eval --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// How many trials there were: cases, times modes, times repeats.
    pub total: usize,
    /// How many of them passed.
    pub passed: usize,
    /// Every trial: by mode, then in the order of the cases.
    pub cases: Vec<Trial>,
    /// The totals of each mode.
    pub modes: Vec<Score>,
    /// The tools that were called in place of another, most often first.
    pub confusions: Vec<Confusion>,
    /// Why calls of the right tool were refused, most often first.
    pub refusals: Vec<Refusal>,
    /// The cases that both passed and failed when they were repeated.
    pub flaky: Vec<Flaky>,
}

/// One case, tried once.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Trial {
    /// The user's words.
    pub request: String,
    /// How the tools were shown.
    pub mode: Mode,
    /// The tool that should have been called, if any.
    pub expected: Option<String>,
    /// The tool that was called, if any.
    pub called: Option<String>,
    /// Whether the verdict is [`Verdict::Passed`].
    pub passed: bool,
    /// What went wrong, if anything.
    pub verdict: Verdict,
    /// The call's arguments after repair, without secrets. None if they were refused.
    pub arguments: Option<Value>,
    /// The arguments that differ, the refusal's lines, or why there was no call.
    pub details: Vec<String>,
    /// What the trial used.
    pub tokens: Tokens,
}

/// How a trial ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// The model did what the case expects.
    Passed,
    /// It called another tool, or any tool where none was wanted.
    WrongTool,
    /// It answered without a call.
    NoCall,
    /// It called the right tool, which would refuse the arguments.
    Refused,
    /// It called the right tool with valid arguments, but other ones.
    WrongArguments,
    /// It was cut off, wrote a call that could not be read, or never stopped searching.
    Unfinished,
}

/// Tokens, as the API counted them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Tokens {
    /// In requests, cached or not.
    pub input: u64,
    /// In responses.
    pub output: u64,
}

/// The totals of one mode.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// How the tools were shown.
    pub mode: Mode,
    /// How many trials there were.
    pub total: usize,
    /// How many of them passed.
    pub passed: usize,
    /// What they used.
    pub tokens: Tokens,
}

/// A tool that was called where another was expected.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Confusion {
    /// The right tool.
    pub expected: Suspect,
    /// The model's pick.
    pub called: Suspect,
    /// In how many trials.
    pub count: usize,
}

/// One tool of a [`Confusion`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Suspect {
    /// Its name.
    pub name: String,
    /// Where it is defined, as `file:line`.
    pub location: String,
    /// Whether its `not_for` names the other tool.
    pub not_for_names_other: bool,
}

/// One fault for which a tool would refuse calls.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Refusal {
    /// The tool's name.
    pub tool: String,
    /// Such as `Missing due` or `Invalid limit`.
    pub fault: String,
    /// How often.
    pub count: usize,
}

/// A case that passed only some of the time.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Flaky {
    /// The user's words.
    pub request: String,
    /// How the tools were shown.
    pub mode: Mode,
    /// How many times it was tried.
    pub total: usize,
    /// How many of them passed.
    pub passed: usize,
}

impl Report {
    /// In `trials`, the `repeat` trials of one case in one mode stand together.
    pub(super) fn new(catalog: &Catalog, trials: Vec<Trial>, repeat: usize) -> Self {
        let by_mode = trials.chunk_by(|left, right| left.mode == right.mode);
        Self {
            total: trials.len(),
            passed: count_passed(&trials),
            modes: by_mode.map(Score::of).collect(),
            confusions: confusions(catalog, &trials),
            refusals: refusals(&trials),
            flaky: trials.chunks(repeat).filter_map(Flaky::of).collect(),
            cases: trials,
        }
    }

    /// The share of trials that passed, from 0 to 1. With several modes, it is the worst mode's.
    pub fn pass_rate(&self) -> f64 {
        self.modes.iter().map(Score::pass_rate).fold(1.0, f64::min)
    }
}

impl Score {
    fn of(trials: &[Trial]) -> Self {
        let mut tokens = Tokens::default();
        for trial in trials {
            tokens.add(trial.tokens);
        }
        Self {
            mode: trials[0].mode,
            total: trials.len(),
            passed: count_passed(trials),
            tokens,
        }
    }

    /// The share of this mode's trials that passed, from 0 to 1.
    pub fn pass_rate(&self) -> f64 {
        self.passed as f64 / self.total as f64
    }
}

impl Flaky {
    fn of(repeats: &[Trial]) -> Option<Self> {
        let (total, passed) = (repeats.len(), count_passed(repeats));
        (0 < passed && passed < total).then(|| Self {
            request: repeats[0].request.clone(),
            mode: repeats[0].mode,
            total,
            passed,
        })
    }
}

impl Suspect {
    fn new(tool: &Tool, other: &Tool) -> Self {
        let not_for = tool.parts().not_for.join(" ");
        let mut words = not_for.split(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c));
        Self {
            name: tool.name().into(),
            location: tool.location(),
            not_for_names_other: words.any(|word| word == other.name()),
        }
    }
}

impl Tokens {
    pub(super) fn add(&mut self, more: Self) {
        self.input = self.input.saturating_add(more.input);
        self.output = self.output.saturating_add(more.output);
    }
}

fn count_passed(trials: &[Trial]) -> usize {
    trials.iter().filter(|trial| trial.passed).count()
}

fn confusions(catalog: &Catalog, trials: &[Trial]) -> Vec<Confusion> {
    let find = |name: &Option<String>| catalog.get(name.as_deref()?);
    let mut pairs = Vec::new();
    for trial in trials {
        if let (Some(expected), Some(called)) = (find(&trial.expected), find(&trial.called))
            && trial.verdict == Verdict::WrongTool
        {
            pairs.push((
                Suspect::new(expected, called),
                Suspect::new(called, expected),
            ));
        }
    }
    let confusion = |((expected, called), count)| Confusion {
        expected,
        called,
        count,
    };
    tally(pairs).into_iter().map(confusion).collect()
}

fn refusals(trials: &[Trial]) -> Vec<Refusal> {
    let mut faults = Vec::new();
    for trial in trials {
        if let (Verdict::Refused, Some(tool)) = (trial.verdict, &trial.called) {
            let own = trial.details.iter().filter_map(|line| fault_of(line));
            faults.extend(own.map(|fault| (tool.clone(), fault)));
        }
    }
    let refusal = |((tool, fault), count)| Refusal { tool, fault, count };
    tally(faults).into_iter().map(refusal).collect()
}

/// The start of a refusal's line, without the value: `Invalid limit` of `Invalid limit 900. ..`.
fn fault_of(line: &str) -> Option<String> {
    let kinds = ["Missing ", "Invalid ", "Unknown argument "];
    let kind = kinds.into_iter().find(|kind| line.starts_with(kind))?;
    let path = line[kind.len()..].split(' ').next()?;
    Some(format!("{kind}{}", path.trim_end_matches('.')))
}

/// Each distinct item with its count, most frequent first.
pub(super) fn tally<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts: Vec<(T, usize)> = Vec::new();
    for item in items {
        match counts.iter_mut().find(|(known, _)| *known == item) {
            Some((_, count)) => *count += 1,
            None => counts.push((item, 1)),
        }
    }
    counts.sort_by_key(|(_, count)| Reverse(*count));
    counts
}
