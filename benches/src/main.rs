//! Generates the same tools for toolspec, rmcp and tower-mcp, runs them in turn, and prints
//! medians and ratios. Unix only.

mod builds;
mod client;
mod project;
mod report;
mod servers;
mod source;
mod tools;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

use crate::project::{Peer, Project};

#[derive(Parser)]
struct Options {
    /// What to measure; all of it by default
    sections: Vec<Section>,
    /// Numbers of generated tools, for the rebuilds, `start` and `library`
    #[arg(long, value_delimiter = ',', default_value = "10,120,1000")]
    sizes: Vec<usize>,
    /// Time the rebuilds on this MCP tools/list array, in place of generated tools
    #[arg(long)]
    catalog: Option<PathBuf>,
    /// Turns that each server or build takes
    #[arg(long, default_value_t = 5)]
    rounds: usize,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Section {
    /// Edit one tool, then `cargo check` and `cargo build`
    Rebuild,
    /// `cargo build` again, without the dependencies' debug information
    Lean,
    /// Where the time of a rebuild goes
    Profile,
    /// Calls and lists over pipes and a socket pair
    Stdio,
    /// Calls over HTTP, and toolspec's webhook
    Http,
    /// From start to the first list
    Start,
    /// toolspec's library and command line
    Library,
    /// Builds from nothing, and the binary's size
    Cold,
}

fn main() -> anyhow::Result<()> {
    let Options {
        sections,
        sizes,
        catalog,
        rounds,
    } = Options::parse();
    let serving = || Project::for_each_peer("serve", &tools::generate(120), Peer::http);
    let edited: Vec<Vec<_>> = match catalog {
        Some(catalog) => vec![serde_json::from_slice(&std::fs::read(catalog)?)?],
        None => sizes.iter().copied().map(tools::generate).collect(),
    };
    for section in Section::value_variants()
        .iter()
        .filter(|section| sections.is_empty() || sections.contains(section))
    {
        match section {
            Section::Rebuild => edited
                .iter()
                .try_for_each(|tools| builds::rebuild(tools, rounds, false))?,
            Section::Lean => edited
                .iter()
                .try_for_each(|tools| builds::rebuild(tools, rounds, true))?,
            Section::Profile => edited
                .iter()
                .try_for_each(|tools| builds::profile(tools, rounds))?,
            Section::Stdio => servers::stdio(&serving()?, rounds)?,
            Section::Http => servers::http(&serving()?, rounds)?,
            Section::Start => sizes
                .iter()
                .try_for_each(|size| servers::start(&tools::generate(*size), rounds))?,
            Section::Library => {
                for size in &sizes {
                    let source = source::tools(Peer::Toolspec, &tools::generate(*size))
                        + include_str!("../templates/library.rs");
                    report::heading(&format!("toolspec's library, {size} tools"), &["median"]);
                    let binary = Project::new(
                        format!("library{size}"),
                        &Peer::Toolspec.dependency(),
                        source,
                    )?
                    .release()?;
                    anyhow::ensure!(
                        std::process::Command::new(binary).status()?.success(),
                        "the library's benchmark failed"
                    );
                }
            }
            Section::Cold => builds::cold(&tools::generate(10))?,
        }
    }
    Ok(())
}
