//! Build times and sizes.

use std::fs;

use anyhow::Result;
use serde_json::Value;

use crate::project::{Peer, Project};
use crate::report::{Better, PEERS, compare, heading, median};
use crate::source;

const KEEP_VALIDATOR: &str = "std::hint::black_box(validate as fn(_, _) -> _); let server =";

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

/// `lean` builds the dependencies without debug information, which matters only to `cargo build`.
pub fn rebuild(tools: &[Value], rounds: usize, lean: bool) -> Result<()> {
    let projects = Project::for_each_peer("edit", tools, |_| String::new())?;
    let profile: &[_] = if lean {
        &["--config", "profile.dev.package.'*'.debug=false"]
    } else {
        &[]
    };
    heading(&format!("Edit one of {} tools (s)", tools.len()), PEERS);
    for command in ["check", "build"].into_iter().skip(usize::from(lean)) {
        for (edit, newline) in [("within a line", ""), ("adding a line", "\n")] {
            let edited = |project: &Project, revision: usize| {
                project.edit(revision, newline)?;
                project.cargo(&[&[command], profile].concat())
            };
            projects
                .iter()
                .try_for_each(|project| edited(project, 1).map(drop))?;
            compare(
                &format!("`cargo {command}`, {edit}"),
                Better::Lower,
                &projects,
                rounds,
                |project, round| edited(project, round + 2),
            )?;
        }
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

/// Once each: these take minutes.
pub fn cold(tools: &[Value]) -> Result<()> {
    let mut projects = Project::for_each_peer("cold", tools, |_| String::new())?;
    projects.push(Project::new(
        "cold-mcp-only".into(),
        &(Peer::Toolspec.dependency() + "default-features = false\nfeatures = ['mcp']\n"),
        source::tools(Peer::Toolspec, tools) + include_str!("../templates/mcp_only.rs"),
    )?);
    projects.push(Project::new(
        "cold-rmcp-validator".into(),
        &(Peer::Rmcp.dependency() + "[dependencies.boon]\nversion = '0.6'\n"),
        source::program(Peer::Rmcp, tools).replace("let server =", KEEP_VALIDATOR)
            + include_str!("../templates/validator.rs"),
    )?);
    for (index, project) in projects.iter_mut().enumerate() {
        project.target.set_file_name(format!("cold-target{index}"));
        project.cargo(&["fetch"])?;
        project.cargo(&["clean"])?;
    }
    let columns = [
        &PEERS[..3],
        &["toolspec, `mcp` only", "rmcp and the validator"],
    ]
    .concat();
    heading(&format!("From nothing, {} tools", tools.len()), &columns);
    let row = |label: &str, measure: &dyn Fn(&Project) -> Result<f64>| {
        let cells = projects
            .iter()
            .map(|project| Ok(format!(" {:.1} |", measure(project)?)));
        println!("| {label} |{}", cells.collect::<Result<String>>()?);
        Ok(())
    };
    row("`cargo build` (s)", &|project| project.cargo(&["build"]))?;
    row("`cargo build --release` (s)", &|project| {
        project.cargo(&["build", "--release"])
    })?;
    let megabytes = |binary| Ok(fs::metadata(binary)?.len() as f64 / 1e6);
    row("debug binary (MB)", &|project| {
        megabytes(project.binary("debug"))
    })?;
    row("stripped release binary (MB)", &|project| {
        megabytes(project.binary("release"))
    })
}
