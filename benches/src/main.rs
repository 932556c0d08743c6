//! Generates the same tools for toolspec, rmcp and tower-mcp, runs them in turn, and prints
//! medians and ratios. Unix only.

mod builds;
mod client;
mod cold;
mod features;
mod issuer;
mod project;
mod report;
mod servers;
mod source;
mod tools;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use serde_json::Value;

use crate::builds::Setup;

#[derive(Parser)]
struct Options {
    /// What to measure
    #[arg(default_values = ["rebuild", "stdio", "start"])]
    sections: Vec<Section>,
    /// Numbers of generated tools, for the rebuilds, `start` and `library`
    #[arg(long, value_delimiter = ',', default_value = "10,120")]
    sizes: Vec<usize>,
    /// Also take the tools of this MCP tools/list array
    #[arg(long)]
    catalog: Option<PathBuf>,
    /// Turns that each server or build takes
    #[arg(long, default_value_t = 5)]
    rounds: usize,
}

#[derive(Clone, Copy, ValueEnum)]
enum Section {
    /// Edit one tool, then `cargo check` and `cargo build`
    Rebuild,
    /// `cargo build` again, without the dependencies' debug information
    Lean,
    /// `cargo build` again, with the dependencies linked dynamically
    Dylib,
    /// Where the time of a rebuild goes
    Profile,
    /// Calls and lists over pipes and a socket pair
    Stdio,
    /// Calls over HTTP, and toolspec's webhook
    Http,
    /// From start to the first list, and the first call
    Start,
    /// toolspec's plain functions, questions, tasks, tokens and examples
    Features,
    /// toolspec's library and command line
    Library,
    /// Builds from nothing, and the binary's size
    Cold,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let generated = options.sizes.iter().copied().map(tools::generate);
    let generated: Vec<_> = generated.collect();
    let mut edited = generated.clone();
    if let Some(catalog) = &options.catalog {
        edited.push(serde_json::from_slice(&std::fs::read(catalog)?)?);
    }
    for section in options.sections {
        run(section, &generated, &edited, options.rounds)?;
    }
    Ok(())
}

fn run(
    section: Section,
    generated: &[Vec<Value>],
    edited: &[Vec<Value>],
    rounds: usize,
) -> Result<()> {
    let (mut generated, mut edited) = (generated.iter(), edited.iter());
    let mut rebuild = |setup| edited.try_for_each(|tools| builds::rebuild(tools, rounds, setup));
    match section {
        Section::Rebuild => rebuild(Setup::Default),
        Section::Lean => rebuild(Setup::Lean),
        Section::Dylib => rebuild(Setup::Dylib),
        Section::Profile => edited.try_for_each(|tools| builds::profile(tools, rounds)),
        Section::Stdio => servers::stdio(rounds),
        Section::Http => servers::http(rounds),
        Section::Start => generated.try_for_each(|tools| servers::start(tools, rounds)),
        Section::Features => features::all(rounds),
        Section::Library => generated.try_for_each(|tools| features::library(tools)),
        Section::Cold => cold::build(&tools::generate(10)),
    }
}
