//! A long job: it compares every note with every other, so it runs as a task and reports progress.

use std::collections::HashSet;
use std::sync::Arc;

use rusqlite::Row;
use schemars::JsonSchema;
use serde::Serialize;
use toolspec::{CallContext, Json, State, tool};

use crate::Desk;

const MAX_PAIRS: usize = 100;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Pair {
    /// The title of the older note.
    older_title: String,
    /// The title of the newer note.
    newer_title: String,
    /// How much of their text they share, from 0 to 100.
    overlap_percent: u8,
}

#[derive(Serialize, JsonSchema)]
struct Duplicates {
    /// Closest first.
    pairs: Vec<Pair>,
}

struct Fingerprint {
    title: String,
    /// Runs of three characters, which suit Chinese as well as English.
    fragments: HashSet<[char; 3]>,
}

#[tool(
    what = "Compare all of the team's notes with each other, and list those that nearly repeat one another.",
    use_when = "the user says \"clean up the notes\", \"did we write this twice\" or \"笔记查重\".",
    not_for = "checking one new note before you save it: use [`crate::knowledge::search_knowledge`].",
    output = "up to 100 pairs of titles, closest first. Nothing is merged or deleted.",
    gotcha = "thousands of notes take minutes, so start it once and wait.",
    group = "knowledge",
    rename_all = "camelCase",
    read_only,
    task,
    examples = [
        ("Go through all our notes and find the repeats", {}),
        ("Which notes are at least 95% the same?", {"minOverlapPercent": 95}),
        ("给全部笔记查重，六成相同就算", {"minOverlapPercent": 60}),
    ]
)]
async fn find_duplicate_notes(
    /// How much text two notes must share, in percent.
    #[arg(min = 1, max = 100, default = 80)]
    min_overlap_percent: u8,
    desk: State<Desk>,
    context: CallContext,
) -> anyhow::Result<Json<Duplicates>> {
    let notes: Arc<[Fingerprint]> = desk
        .transact(|db| {
            let mut select = db.prepare("SELECT title, body FROM note_words ORDER BY rowid")?;
            Ok(select
                .query_map([], Fingerprint::read)?
                .collect::<Result<_, _>>()?)
        })
        .await?;
    let mut pairs = Vec::new();
    // One note a step: a cancelled task stops at the next `await`.
    for index in 0..notes.len() {
        let shared = Arc::clone(&notes);
        let compare = move || shared[index].repeats_among(&shared[..index], min_overlap_percent);
        pairs.extend(tokio::task::spawn_blocking(compare).await?);
        pairs.sort_by_key(|pair| std::cmp::Reverse(pair.overlap_percent));
        pairs.truncate(MAX_PAIRS);
        let (done, total) = (index as f64 + 1.0, notes.len() as f64);
        context.progress(done, Some(total), "Comparing notes").await;
    }
    Ok(Json(Duplicates { pairs }))
}

impl Fingerprint {
    fn read(row: &Row) -> rusqlite::Result<Self> {
        let title: String = row.get("title")?;
        let body: String = row.get("body")?;
        let text: Vec<char> = format!("{title} {body}").to_lowercase().chars().collect();
        let fragments = text
            .windows(3)
            .map(|run| [run[0], run[1], run[2]])
            .collect();
        Ok(Self { title, fragments })
    }

    fn repeats_among(&self, older_notes: &[Self], min_overlap_percent: u8) -> Vec<Pair> {
        let mut pairs = Vec::new();
        for older in older_notes {
            let overlap_percent = self.overlap_percent(older);
            if overlap_percent >= min_overlap_percent {
                pairs.push(Pair {
                    older_title: older.title.clone(),
                    newer_title: self.title.clone(),
                    overlap_percent,
                });
            }
        }
        pairs
    }

    /// The Jaccard index of the two sets of fragments.
    fn overlap_percent(&self, other: &Self) -> u8 {
        let shared = self.fragments.intersection(&other.fragments).count();
        let all = self.fragments.len() + other.fragments.len() - shared;
        (100 * shared / all.max(1)) as u8
    }
}
