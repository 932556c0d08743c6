//! Build times and sizes.

use std::fs;

use anyhow::Result;
use serde_json::Value;

use crate::project::Project;
use crate::report::{Better, PEERS, compare, heading};
use crate::source::EDIT_MARK;

pub fn rebuild(tools: &[Value], rounds: usize) -> Result<()> {
    let projects = Project::for_each_peer("edit", tools, false)?;
    heading(&format!("Edit one of {} tools (s)", tools.len()), PEERS);
    for command in ["check", "build"] {
        for (edit, newline) in [("within a line", ""), ("adding a line", "\n")] {
            let edited = |project: &Project, revision: usize| {
                project.write(
                    "src/main.rs",
                    &project.source.replace(EDIT_MARK, &format!("{}\"revision {revision}\"", newline.repeat(revision))),
                )?;
                project.cargo(&[command])
            };
            projects.iter().try_for_each(|project| edited(project, 1).map(drop))?;
            compare(&format!("`cargo {command}`, {edit}"), Better::Lower, &projects, rounds, |project, round| {
                edited(project, round + 2)
            })?;
        }
    }
    Ok(())
}

/// Once each: these take minutes.
pub fn cold(tools: &[Value]) -> Result<()> {
    let mut projects = Project::for_each_peer("cold", tools, false)?;
    for (index, project) in projects.iter_mut().enumerate() {
        project.target.set_file_name(format!("cold-target{index}"));
        project.cargo(&["fetch"])?;
        project.cargo(&["clean"])?;
    }
    heading(&format!("From nothing, {} tools", tools.len()), PEERS);
    compare("`cargo build` (s)", Better::Lower, &projects, 1, |project, _| project.cargo(&["build"]))?;
    compare("`cargo build --release` (s)", Better::Lower, &projects, 1, |project, _| {
        project.cargo(&["build", "--release"])
    })?;
    compare("stripped binary (MB)", Better::Lower, &projects, 1, |project, _| {
        Ok(fs::metadata(project.release()?)?.len() as f64 / 1e6)
    })
}
