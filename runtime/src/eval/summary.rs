//! A report as text: the failures first, and the totals last, where a terminal leaves them in view.

use std::fmt;

use super::report::tally;
use super::{Confusion, Mode, Report, Score, Suspect, Trial, Verdict};
use crate::text::{cut, one_line, printable};

const MAX_LINE_CHARACTERS: usize = 200;

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sections = [
            ("Failed", self.failures()),
            ("Confused", self.confusions.iter().map(confusion).collect()),
            ("Refused", self.refused()),
            ("Flaky", self.flaky_cases()),
        ];
        for (heading, entries) in sections {
            if !entries.is_empty() {
                writeln!(formatter, "{heading}\n{}\n", entries.join("\n"))?;
            }
        }
        let totals: Vec<_> = self.modes.iter().map(totals).collect();
        formatter.write_str(&totals.join("\n"))
    }
}

impl Report {
    fn failures(&self) -> Vec<String> {
        let failed = self.cases.iter().filter(|trial| !trial.passed);
        let mut entries = Vec::new();
        for (lines, count) in tally(failed.map(|trial| self.failure(trial))) {
            let Failure { heading, findings } = lines;
            let mut entry = format!("  {heading}{}", times(count));
            for finding in findings {
                entry += &format!("\n    {finding}");
            }
            entries.push(entry);
        }
        entries
    }

    fn failure(&self, trial: &Trial) -> Failure {
        let name = |tool: &Option<String>| tool.as_deref().map_or("nothing".into(), quoted);
        let (expected, called) = (name(&trial.expected), name(&trial.called));
        let mut findings = vec![match trial.verdict {
            Verdict::Refused => format!("{called} would refuse the arguments"),
            Verdict::WrongArguments => format!("{called} got other arguments"),
            _ => format!("expected {expected}, called {called}"),
        }];
        findings.extend(trial.details.iter().map(|detail| quoted(detail)));
        Failure {
            heading: self.case(&trial.request, trial.mode),
            findings,
        }
    }

    fn refused(&self) -> Vec<String> {
        let mut entries = Vec::new();
        for refusal in &self.refusals {
            let (tool, fault) = (&refusal.tool, quoted(&refusal.fault));
            entries.push(format!("  {tool}: {fault}{}", times(refusal.count)));
        }
        entries
    }

    fn flaky_cases(&self) -> Vec<String> {
        let mut entries = Vec::new();
        for flaky in &self.flaky {
            let case = self.case(&flaky.request, flaky.mode);
            entries.push(format!(
                "  {case} passed {} of {}",
                flaky.passed, flaky.total
            ));
        }
        entries
    }

    /// The request, and its mode if there are several.
    fn case(&self, request: &str, mode: Mode) -> String {
        match self.modes.len() {
            1 => format!("\"{}\"", quoted(request)),
            _ => format!("\"{}\" [{mode}]", quoted(request)),
        }
    }
}

#[derive(PartialEq)]
struct Failure {
    heading: String,
    findings: Vec<String>,
}

fn confusion(confusion: &Confusion) -> String {
    let (expected, called) = (&confusion.expected, &confusion.called);
    let width = expected.name.len().max(called.name.len());
    let line = |tool: &Suspect, other: &Suspect| {
        let names = if tool.not_for_names_other {
            "names"
        } else {
            "does not name"
        };
        let (name, location) = (&tool.name, &tool.location);
        format!(
            "    {name:width$}  {location}: not_for {names} {}",
            other.name
        )
    };
    format!(
        "  {} in place of {}{}\n{}\n{}",
        called.name,
        expected.name,
        times(confusion.count),
        line(called, expected),
        line(expected, called),
    )
}

fn totals(score: &Score) -> String {
    let Score {
        mode,
        total,
        passed,
        tokens,
    } = score;
    // Rounded down, so that 100% means all.
    let percent = 100 * passed / total;
    let (input, output) = (tokens.input, tokens.output);
    format!("{mode}: {passed} of {total} passed ({percent}%); {input} tokens in, {output} out")
}

fn times(count: usize) -> String {
    match count {
        1 => String::new(),
        _ => format!(" ({count} times)"),
    }
}

/// A model's or a user's words, as one line that a terminal will not obey.
fn quoted(text: &str) -> String {
    printable(&cut(&one_line(text), MAX_LINE_CHARACTERS)).into()
}
