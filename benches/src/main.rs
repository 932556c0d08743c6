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
    /// Numbers of generated tools, for `rebuild` and `start`
    #[arg(long, value_delimiter = ',', default_value = "10,120,1000")]
    sizes: Vec<usize>,
    /// Time `rebuild` on this MCP tools/list array, in place of generated tools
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
    let Options { sections, sizes, catalog, rounds } = Options::parse();
    let serving = || Project::for_each_peer("serve", &tools::generate(120), true);
    for section in Section::value_variants().iter().filter(|section| sections.is_empty() || sections.contains(section))
    {
        match (section, &catalog) {
            (Section::Rebuild, Some(catalog)) => {
                builds::rebuild(&serde_json::from_slice::<Vec<_>>(&std::fs::read(catalog)?)?, rounds)?
            }
            (Section::Rebuild, None) => {
                sizes.iter().try_for_each(|size| builds::rebuild(&tools::generate(*size), rounds))?
            }
            (Section::Stdio, _) => servers::stdio(&serving()?, rounds)?,
            (Section::Http, _) => servers::http(&serving()?, rounds)?,
            (Section::Start, _) => sizes.iter().try_for_each(|size| servers::start(&tools::generate(*size), rounds))?,
            (Section::Library, _) => {
                for size in &sizes {
                    let source = source::tools(Peer::Toolspec, &tools::generate(*size))
                        + include_str!("../templates/library.rs");
                    report::heading(&format!("toolspec's library, {size} tools"), &["median"]);
                    let binary = Project::new(&format!("library{size}"), Peer::Toolspec, source, false)?.release()?;
                    anyhow::ensure!(
                        std::process::Command::new(binary).status()?.success(),
                        "the library's benchmark failed"
                    );
                }
            }
            (Section::Cold, _) => builds::cold(&tools::generate(10))?,
        }
    }
    Ok(())
}
