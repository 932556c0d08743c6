//! The time of a build after an edit.

use anyhow::Result;
use serde_json::Value;

use crate::project::Project;
use crate::report::{Better, PEERS, compare, heading, median};
use crate::source;

const NO_DEBUG_INFORMATION: &str = "profile.dev.package.'*'.debug=false";

/// The rows of the profile. Each is a sum of rustc's passes, less those with a minus.
const STAGES: [(&str, &[&str]); 4] = [
    ("macro expansion", &["expand_crate"]),
    (
        "resolving, type checks and lints",
        &[
            "total",
            "-expand_crate",
            "-codegen_crate",
            "-finish_ongoing_codegen",
            "-link",
        ],
    ),
    (
        "generating code",
        &["codegen_crate", "finish_ongoing_codegen"],
    ),
    ("linking", &["link"]),
];

/// How the crates are built. Only `cargo build` is affected.
#[derive(Clone, Copy, PartialEq)]
pub enum Setup {
    Default,
    /// The dependencies have no debug information.
    Lean,
    /// The dependencies are one dynamic library.
    Dylib,
}

pub fn rebuild(tools: &[Value], rounds: usize, setup: Setup) -> Result<()> {
    let projects = match setup {
        Setup::Dylib => Project::with_dylibs(tools)?,
        _ => Project::for_each_peer("edit", tools, |_| String::new())?,
    };
    let (commands, note): (&[&[&str]], _) = match setup {
        Setup::Default => (&[&["check"], &["build"]], ""),
        Setup::Lean => (&[&["build", "--config", NO_DEBUG_INFORMATION]], ", lean"),
        Setup::Dylib => (&[&["build"]], ", dylib"),
    };
    let title = format!("Edit one of {} tools{note} (s)", tools.len());
    heading(&title, PEERS);
    for command in commands {
        edits(&projects, command, rounds)?;
    }
    Ok(())
}

/// Prints a row for each kind of edit.
pub fn edits(projects: &[Project], command: &[&str], rounds: usize) -> Result<()> {
    for (edit, newline) in [("within a line", ""), ("adding a line", "\n")] {
        let edited = |project: &Project, revision: usize| {
            project.edit(revision, newline)?;
            project.cargo(command)
        };
        // The first build fills the caches.
        for project in projects {
            edited(project, 1)?;
        }
        let label = format!("`cargo {}`, {edit}", command[0]);
        let measure = |project: &Project, round| edited(project, round + 2);
        compare(&label, Better::Lower, projects, rounds, measure)?;
    }
    Ok(())
}

/// Where a build's time goes after an edit within a line, beside the same tools without a framework.
pub fn profile(tools: &[Value], rounds: usize) -> Result<()> {
    let mut projects = Project::for_each_peer("edit", tools, |_| String::new())?;
    projects.push(Project::new(
        format!("edit{}-bare", tools.len()),
        "",
        source::without_framework(tools),
    )?);
    let mut runs = vec![Vec::new(); projects.len()];
    for round in 0..=rounds {
        for (project, runs) in projects.iter().zip(&mut runs) {
            project.edit(round + 1, "")?;
            // The first build fills the caches.
            runs.extend(Some(project.time_passes(&projects)?).filter(|_| round > 0));
        }
    }
    heading(
        &format!("Profile, {} tools (s)", tools.len()),
        &[&PEERS[..3], &["no framework"]].concat(),
    );
    let row = |label: &str, seconds: &dyn Fn(&(f64, String)) -> f64| {
        let cells = runs
            .iter()
            .map(|runs| format!(" {:.2} |", median(runs.iter().map(seconds).collect())));
        println!("| {label} |{}", cells.collect::<String>());
    };
    row("cargo, and starting rustc", &|(wall, log)| {
        wall - pass(log, "total")
    });
    for (label, passes) in STAGES {
        row(label, &|(_, log)| {
            passes.iter().map(|name| pass(log, name)).sum()
        });
    }
    row("in all", &|(wall, _)| *wall);
    Ok(())
}

/// The seconds in a line such as `time:   0.520; rss: ..\tlink`.
fn pass(log: &str, name: &str) -> f64 {
    if let Some(name) = name.strip_prefix('-') {
        return -pass(log, name);
    }
    let line = log
        .lines()
        .find(|line| line.split_whitespace().next_back() == Some(name));
    // rustc leaves out a pass that took no time.
    line.and_then(|line| line.split([':', ';']).nth(1)?.trim().parse().ok())
        .unwrap_or(0.0)
}
