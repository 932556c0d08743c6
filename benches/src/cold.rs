//! Builds from nothing, and what they leave. Each is measured once, since it takes minutes.

use std::collections::BTreeSet;
use std::fs;

use anyhow::Result;
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use serde_json::Value;

use crate::project::{Peer, Project};
use crate::report::{PEERS, heading};
use crate::source;

pub fn build(tools: &[Value]) -> Result<()> {
    let mut projects = Project::for_each_peer("cold", tools, |_| String::new())?;
    projects.push(Project::new(
        "cold-mcp-only".into(),
        &(Peer::Toolspec.dependency() + "default-features = false\nfeatures = ['mcp']\n"),
        source::tools(Peer::Toolspec, tools) + include_str!("../templates/mcp_only.rs"),
    )?);
    for (index, project) in projects.iter_mut().enumerate() {
        project.target.set_file_name(format!("cold-target{index}"));
        project.cargo(&["fetch"])?;
        project.cargo(&["clean"])?;
    }

    let columns = [&PEERS[..3], &["toolspec, `mcp` only"]].concat();
    heading(&format!("From nothing, {} tools", tools.len()), &columns);
    let row = |label: &str, measure: &dyn Fn(&Project) -> Result<f64>| {
        let mut cells = String::new();
        for project in &projects {
            cells += &format!(" {} |", (measure(project)? * 100.0).round() / 100.0);
        }
        println!("| {label} |{cells}");
        Ok(())
    };
    let megabytes = |binary| Ok(fs::metadata(binary)?.len() as f64 / 1e6);
    row("crates", &crates)?;
    row("`cargo build --release`, CPU time (s)", &|project| {
        cpu_seconds(project, &["build", "--release"])
    })?;
    row("stripped release binary (MB)", &|project| {
        megabytes(project.binary("release"))
    })?;
    row("`cargo build`, CPU time (s)", &|project| {
        cpu_seconds(project, &["build"])
    })?;
    row("debug binary (MB)", &|project| {
        megabytes(project.binary("debug"))
    })
}

/// How many crates a build compiles, the program among them.
fn crates(project: &Project) -> Result<f64> {
    let tree = project.tree()?;
    let crates = tree.lines().map(|line| line.trim_end_matches(" (*)"));
    Ok(crates.collect::<BTreeSet<_>>().len() as f64)
}

fn cpu_seconds(project: &Project, arguments: &[&str]) -> Result<f64> {
    let spent = || {
        let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
        anyhow::Ok((usage.user_time() + usage.system_time()).num_milliseconds() as f64 / 1e3)
    };
    let before = spent()?;
    project.cargo(arguments)?;
    Ok(spent()? - before)
}
