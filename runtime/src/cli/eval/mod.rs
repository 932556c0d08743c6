//! `eval`.

mod endpoint;

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::{Args, ValueEnum, value_parser};
use indicatif::{ProgressBar, ProgressFinish};

use self::endpoint::{Endpoint, EndpointFlags};
use super::terminal;
use crate::catalog::Catalog;
use crate::eval::{Case, Eval, Mode};

#[derive(Args, Clone, Debug)]
pub(super) struct EvalFlags {
    #[command(flatten)]
    endpoint: EndpointFlags,
    /// Try the cases in this file, one JSON object a line, in place of the tools' examples
    #[arg(long, value_name = "FILE")]
    cases: Option<PathBuf>,
    /// Try the tools' examples as well as the file's cases
    #[arg(long, requires = "cases")]
    with_examples: bool,
    /// Show the tools in each of these ways, and report on each
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    compare: Vec<ModeName>,
    #[cfg(feature = "embeddings")]
    #[command(flatten)]
    embeddings: super::embeddings::EmbeddingsFlags,
    /// Try each case this many times, to find flaky ones
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..))]
    repeat: u16,
    /// Send this many requests at once
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = value_parser!(u16).range(1..))]
    concurrency: u16,
    /// Exit 1 if a smaller share of the trials passes
    #[arg(long, value_name = "SHARE", default_value_t = 0.9, value_parser = share)]
    min_pass: f64,
    /// Print JSON, for programs
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum ModeName {
    Full,
    Compact,
    OnDemand,
}

pub(super) async fn run(catalog: &Catalog, flags: EvalFlags) -> anyhow::Result<()> {
    let endpoint = Endpoint::new(&flags.endpoint)?;
    // It is drawn on stderr, and only on a terminal.
    let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
    let eval = configure(Eval::new(catalog, endpoint.api()), catalog, &flags)?;
    let eval = eval.on_progress(move |done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    });
    let report = eval.run(|request| endpoint.send(request)).await?;
    let printed = if flags.json {
        terminal::print_json(&report)
    } else {
        terminal::print_text(&report.to_string())
    };
    // A closed pipe counts as success, so the pass rate is looked at first.
    let (rate, least) = (report.pass_rate(), flags.min_pass);
    ensure!(rate >= least, "the pass rate is below --min-pass {least}");
    Ok(printed?)
}

fn configure(mut eval: Eval, catalog: &Catalog, flags: &EvalFlags) -> anyhow::Result<Eval> {
    if let Some(path) = &flags.cases {
        let mut cases = read_cases(path).with_context(|| path.display().to_string())?;
        if flags.with_examples {
            cases.extend(Case::examples_of(catalog));
        }
        eval = eval.cases(cases);
    }
    if !flags.compare.is_empty() {
        eval = eval.compare(flags.compare.iter().map(|name| match name {
            ModeName::Full => Mode::Full,
            ModeName::Compact => Mode::Compact,
            ModeName::OnDemand => Mode::OnDemand,
        }));
    }
    #[cfg(feature = "embeddings")]
    if let Some(embeddings) = flags.embeddings.embeddings()? {
        let searches = flags
            .compare
            .iter()
            .any(|name| matches!(name, ModeName::OnDemand));
        ensure!(searches, "--embeddings-url needs --compare on-demand");
        eval = eval.embeddings(embeddings);
    }
    Ok(eval
        .repeat(flags.repeat.into())
        .concurrency(flags.concurrency.into()))
}

fn read_cases(path: &Path) -> anyhow::Result<Vec<Case>> {
    let bytes = std::fs::read(path)?;
    // A byte order mark decides, since PowerShell writes UTF-16.
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    if is_damaged {
        let sound = text.lines().take_while(|line| !line.contains('\u{fffd}'));
        anyhow::bail!("line {} is not UTF-8", sound.count() + 1);
    }
    Ok(Case::parse_lines(&text)?)
}

fn share(text: &str) -> Result<f64, &'static str> {
    let share = text.parse().ok();
    share
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or("write a number from 0 to 1, such as 0.9")
}
