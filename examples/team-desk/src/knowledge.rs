//! Notes, and a search over them.

use std::collections::BTreeMap;

use rusqlite::{Connection, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toolspec::{Json, State, tool};

use crate::Desk;

toolspec::group!(
    "knowledge",
    order = 1,
    rule = "Call [`search_knowledge`] before you ask the user or another agent."
);

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mode {
    /// Whole words, in any inflection. Best for names and error codes.
    Lexical,
    /// Runs of three characters. Best for misspellings and for Chinese.
    Fuzzy,
    /// Both, merged.
    Hybrid,
}

#[derive(Serialize, JsonSchema)]
struct Note {
    /// Its id, to cite as evidence.
    id: u32,
    /// What it is about.
    title: String,
    /// Its text.
    body: String,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Matches {
    /// Best first.
    notes: Vec<Note>,
}

#[tool(
    what = "Write down a decision or a how-to, so that the team can find it later.",
    use_when = "the user says \"remember that\", \"note this down\" or \"记下来\".",
    not_for = "news for today: use [`crate::messages::post_message`].",
    output = "the note's id. Nobody is notified.",
    gotcha = "notes cannot be edited, so check with [`search_knowledge`] that it is not there already.",
    group = "knowledge",
    destructive = false,
    examples = [
        (
            "Remember that we never deploy on Fridays",
            {"title": "No deploys on Fridays", "body": "We never deploy on Fridays."}
        ),
        (
            "Note this down: staging keys are rotated monthly",
            {"title": "Staging key rotation", "body": "Staging keys are rotated monthly."}
        ),
        ("记下来：报销要先填表再找财务", {"title": "报销流程", "body": "先填表，再找财务。"}),
    ]
)]
pub(crate) async fn save_note(
    /// What it is about, in the words that someone would search for.
    #[arg(min_len = 1, max_len = 200, example = "Deploys are frozen on Fridays")]
    title: String,
    /// The note, complete without the conversation.
    #[arg(min_len = 1, max_len = 5000)]
    body: String,
    desk: State<Desk>,
) -> anyhow::Result<i64> {
    desk.transact(move |db| {
        db.execute(
            "INSERT INTO note_words (title, body) VALUES (?, ?)",
            [&title, &body],
        )?;
        let id = db.last_insert_rowid();
        db.execute(
            "INSERT INTO note_fragments (rowid, title, body) VALUES (?, ?, ?)",
            params![id, title, body],
        )?;
        Ok(id)
    })
    .await
}

#[tool(
    what = "Look through the team's notes for decisions and how-tos.",
    use_when = "the user asks \"what did we decide\", \"how do we\" or \"之前怎么定的\", or you lack a fact about the team.",
    not_for = "what was said today: use [`crate::messages::list_messages`].",
    output = "whole notes with their ids, best match first.",
    gotcha = "it matches spelling, not meaning: if nothing is found, try a synonym before you give up.",
    group = "knowledge",
    read_only,
    examples = [
        ("What did we decide about the deploy freeze?", {"query": "deploy freeze"}),
        (
            "Find the one note with the exact code E4012",
            {"query": "E4012", "mode": "lexical", "limit": 1}
        ),
        ("报销流程之前怎么定的？", {"query": "报销 流程"}),
    ]
)]
pub(crate) async fn search_knowledge(
    /// A few words that the note would hold.
    #[arg(min_len = 1, max_len = 200, example = "deploy freeze")]
    query: String,
    /// How to match.
    #[arg(default = "hybrid")]
    mode: Mode,
    /// Most notes to return.
    #[arg(min = 1, max = 20, default = 5)]
    limit: u32,
    desk: State<Desk>,
) -> anyhow::Result<Json<Matches>> {
    desk.transact(move |db| {
        let rankings = match mode {
            Mode::Lexical => vec![by_words(db, &query)?],
            Mode::Fuzzy => vec![by_fragments(db, &query)?],
            Mode::Hybrid => vec![by_words(db, &query)?, by_fragments(db, &query)?],
        };
        let read = |id| {
            db.query_row(
                "SELECT title, body FROM note_words WHERE rowid = ?",
                [id],
                |row| {
                    Ok(Note {
                        id,
                        title: row.get(0)?,
                        body: row.get(1)?,
                    })
                },
            )
        };
        Ok(Json(Matches {
            notes: fuse(&rankings)
                .into_iter()
                .take(limit as usize)
                .map(read)
                .collect::<Result<_, _>>()?,
        }))
    })
    .await
}

fn by_words(db: &Connection, query: &str) -> rusqlite::Result<Vec<u32>> {
    any_of(db, "note_words", query.split_whitespace().map(String::from))
}

fn by_fragments(db: &Connection, query: &str) -> rusqlite::Result<Vec<u32>> {
    let words: Vec<Vec<char>> = query
        .split_whitespace()
        .map(|word| word.chars().collect())
        .collect();
    let mut found = any_of(
        db,
        "note_fragments",
        words
            .iter()
            .flat_map(|word| word.windows(3))
            .map(String::from_iter),
    )?;
    // Most Chinese words have two characters, which is too short for the index.
    let mut containing = db.prepare(
        "SELECT rowid FROM note_fragments WHERE instr(title || ' ' || body, ?) LIMIT 50",
    )?;
    for word in words
        .iter()
        .filter(|word| word.len() < 3 && !word[0].is_ascii())
    {
        found.extend(
            containing
                .query_map([String::from_iter(word)], |row| row.get(0))?
                .collect::<Result<Vec<u32>, _>>()?,
        );
    }
    Ok(found)
}

/// Each term is quoted, so that nothing in it is FTS5 syntax.
fn any_of(
    db: &Connection,
    table: &'static str,
    terms: impl Iterator<Item = String>,
) -> rusqlite::Result<Vec<u32>> {
    let quoted: Vec<_> = terms
        .map(|term| format!("\"{}\"", term.replace('"', "\"\"").replace('\0', " ")))
        .collect();
    if quoted.is_empty() {
        return Ok(Vec::new());
    }
    db.prepare(&format!(
        "SELECT rowid FROM {table}(?) ORDER BY rank LIMIT 50"
    ))?
    .query_map([quoted.join(" OR ")], |row| row.get(0))?
    .collect()
}

/// Reciprocal rank fusion.
fn fuse(rankings: &[Vec<u32>]) -> Vec<u32> {
    let mut scores = BTreeMap::<u32, f64>::new();
    for (id, rank) in rankings.iter().flat_map(|ranking| ranking.iter().zip(60..)) {
        *scores.entry(*id).or_default() += 1.0 / f64::from(rank);
    }
    let mut ids: Vec<_> = scores.keys().copied().collect();
    ids.sort_by(|left, right| scores[right].total_cmp(&scores[left]));
    ids
}
