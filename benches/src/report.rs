//! Markdown tables of medians.

use anyhow::Result;

pub const PEERS: &[&str] = &["toolspec", "rmcp", "tower-mcp", "against the best peer"];

#[derive(Clone, Copy, PartialEq)]
pub enum Better {
    Lower,
    Higher,
}

pub fn heading(title: &str, columns: &[&str]) {
    println!(
        "\n| {title} | {} |\n|---{}|",
        columns.join(" | "),
        "|--:".repeat(columns.len())
    );
}

/// The contestants take turns, so that a slow minute of the machine is everyone's.
pub fn compare<T>(
    label: &str,
    better: Better,
    contestants: &[T],
    rounds: usize,
    mut measure: impl FnMut(&T, usize) -> Result<f64>,
) -> Result<()> {
    let mut samples = vec![Vec::new(); contestants.len()];
    for round in 0..rounds {
        for (contestant, samples) in contestants.iter().zip(&mut samples) {
            samples.push(measure(contestant, round)?);
        }
    }
    let medians: Vec<_> = samples.into_iter().map(median).collect();
    let ratios = medians[1..].iter().map(|peer| {
        if better == Better::Lower {
            peer / medians[0]
        } else {
            medians[0] / peer
        }
    });
    let ratio = ratios
        .min_by(f64::total_cmp)
        .map(|ratio| format!(" {ratio:.2}x |"));
    let cells: Vec<_> = medians
        .iter()
        .map(|median| format!("{median:.*}", if *median < 100.0 { 2 } else { 0 }))
        .collect();
    println!(
        "| {label} | {} |{}",
        cells.join(" | "),
        ratio.unwrap_or_default()
    );
    Ok(())
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}
