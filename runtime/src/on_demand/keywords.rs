//! Scores tools by the words that they share with a request, by BM25.
//!
//! `not_for` is never read: it holds the very words that must not match.

use std::collections::HashMap;

use super::synonyms;
use crate::catalog::Tool;
use crate::text::terms::terms;

/// BM25's `k1`: how long further repeats of a term keep adding to the score.
const SATURATION: f32 = 1.2;
/// BM25's `b`: how much less a term counts in a long text.
const LENGTH_PENALTY: f32 = 0.75;
/// What a synonym counts, beside the word that was written.
const SYNONYM_WEIGHT: f32 = 0.6;

/// A text of each tool that is searched.
struct Field {
    read: fn(&Tool) -> String,
    weight: f32,
}

const FIELDS: [Field; 3] = [
    Field {
        read: name,
        weight: 1.0,
    },
    Field {
        read: purpose,
        weight: 1.0,
    },
    Field {
        read: arguments,
        weight: 0.5,
    },
];

fn name(tool: &Tool) -> String {
    format!("{} {}", tool.bare_name(), tool.title().unwrap_or_default())
}

fn purpose(tool: &Tool) -> String {
    let mut text = format!("{} {}", tool.parts().what, tool.parts().use_when.join(" "));
    for example in tool.examples() {
        text += &format!(" {}", example.request);
    }
    text
}

fn arguments(tool: &Tool) -> String {
    let mut text = String::new();
    for row in tool.argument_rows() {
        let choices = row.choices.join(" ");
        text += &format!("{} {choices} {}\n", row.path, row.description);
    }
    text
}

/// What one term adds to the score of one tool.
struct Posting {
    tool: usize,
    score: f32,
}

type Postings = HashMap<String, Vec<Posting>>;

pub(super) struct Index {
    /// For each field, the tools that have each term.
    fields: Vec<Postings>,
    tools: usize,
}

impl Index {
    pub(super) fn new(tools: &[Tool]) -> Self {
        let mut fields = Vec::new();
        for Field { read, weight } in FIELDS {
            let texts = tools.iter().map(|tool| terms(&read(tool))).collect();
            fields.push(postings(texts, weight));
        }
        Self {
            fields,
            tools: tools.len(),
        }
    }

    /// Each tool's score, which is zero if it shares no term with `query`.
    pub(super) fn scores(&self, query: &str) -> Vec<f32> {
        let mut scores = vec![0.0; self.tools];
        let mut add = |term: &str, weight: f32| {
            for posting in self
                .fields
                .iter()
                .filter_map(|field| field.get(term))
                .flatten()
            {
                scores[posting.tool] += posting.score * weight;
            }
        };
        let mut written = terms(query);
        written.sort_unstable();
        written.dedup();
        for term in &written {
            add(term, 1.0);
        }
        for synonym in synonyms::of(&written) {
            add(synonym, SYNONYM_WEIGHT);
        }
        scores
    }
}

/// The BM25 score, times `weight`, of each term in each text that has it.
fn postings(texts: Vec<Vec<String>>, weight: f32) -> Postings {
    let lengths: Vec<f32> = texts.iter().map(|text| text.len() as f32).collect();
    let tools = lengths.len() as f32;
    let mean_length = lengths.iter().sum::<f32>() / tools;

    // At first, a posting's score is how often the text has the term.
    let mut postings = Postings::new();
    for (tool, text) in texts.into_iter().enumerate() {
        for term in text {
            let list = postings.entry(term).or_default();
            match list.last_mut() {
                Some(posting) if posting.tool == tool => posting.score += 1.0,
                _ => list.push(Posting { tool, score: 1.0 }),
            }
        }
    }
    for list in postings.values_mut() {
        let holders = list.len() as f32;
        let rarity = ((tools - holders + 0.5) / (holders + 0.5)).ln_1p();
        for posting in list {
            let count = posting.score;
            let relative_length = lengths[posting.tool] / mean_length;
            let damping = SATURATION * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * relative_length);
            posting.score = weight * rarity * count * (SATURATION + 1.0) / (count + damping);
        }
    }
    postings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_term_counts_more_if_it_is_rare_repeated_or_in_a_short_text() {
        let texts = ["red fox", "red red", "red hen barn door", ""];
        let postings = postings(texts.map(terms).into(), 1.0);
        let score = |term: &str, place: usize| postings[term][place].score;
        // In a text of the mean length, one occurrence scores just its rarity: ln(1 + 3.5 / 1.5).
        assert!((score("fox", 0) - 1.204).abs() < 0.001);
        assert!(score("fox", 0) > score("red", 0));
        assert!(score("red", 1) > score("red", 0));
        assert!(score("red", 0) > score("red", 2));
    }
}
