//! Ranks tools by BM25. `not_for` is never read: it holds the very words that must not match.

use bm25::{Embedder, EmbedderBuilder, Scorer, Tokenizer};

use super::synonyms;
use crate::catalog::Tool;
use crate::text::terms::terms;

type Reading = fn(&Tool) -> String;

/// The texts of a tool that are searched, each with its weight.
const FIELDS: [(Reading, f32); 3] = [(name, 1.0), (purpose, 1.0), (arguments, 0.5)];
/// What a synonym counts, beside the word that was written.
const SYNONYM_WEIGHT: f32 = 0.6;

fn name(tool: &Tool) -> String {
    format!("{} {}", tool.bare_name(), tool.title().unwrap_or_default())
}

fn purpose(tool: &Tool) -> String {
    format!("{} {}", tool.parts().what, tool.parts().use_when.join(" "))
}

fn arguments(tool: &Tool) -> String {
    tool.argument_rows()
        .iter()
        .map(|row| {
            format!(
                "{} {} {}\n",
                row.path,
                row.choices.join(" "),
                row.description
            )
        })
        .collect()
}

/// Splits text that [`terms`] has already prepared, so that each text is stemmed once.
struct Spaces;

impl Tokenizer for Spaces {
    fn tokenize(&self, text: &str) -> Vec<String> {
        text.split_whitespace().map(String::from).collect()
    }
}

struct Field {
    embedder: Embedder<u64, Spaces>,
    scorer: Scorer<usize, u64>,
    weight: f32,
}

pub(super) struct Index {
    fields: [Field; FIELDS.len()],
    tools: usize,
}

impl Index {
    pub(super) fn new(tools: &[Tool]) -> Self {
        let fields = FIELDS.map(|(read, weight)| {
            let texts: Vec<_> = tools
                .iter()
                .map(|tool| terms(&read(tool)).join(" "))
                .collect();
            let embedder = EmbedderBuilder::with_tokenizer_and_fit_to_corpus(
                Spaces,
                &texts.iter().map(String::as_str).collect::<Vec<_>>(),
            )
            .build();
            let mut scorer = Scorer::new();
            texts
                .iter()
                .enumerate()
                .for_each(|(index, text)| scorer.upsert(&index, embedder.embed(text)));
            Field {
                embedder,
                scorer,
                weight,
            }
        });
        Self {
            fields,
            tools: tools.len(),
        }
    }

    /// The indices of the tools that match, best first, and in their own order where equal.
    pub(super) fn rank(&self, query: &str) -> Vec<usize> {
        let mut written = terms(query);
        written.sort();
        written.dedup();
        let mut scores = vec![0.0; self.tools];
        for (query, query_weight) in [
            (written.join(" "), 1.0),
            (synonyms::of(&written).join(" "), SYNONYM_WEIGHT),
        ] {
            for Field {
                embedder,
                scorer,
                weight,
            } in &self.fields
            {
                scorer
                    .matches(&embedder.embed(&query))
                    .iter()
                    .for_each(|found| scores[found.id] += found.score * weight * query_weight);
            }
        }
        let mut ranked: Vec<_> = (0..self.tools)
            .filter(|index| scores[*index] > 0.0)
            .collect();
        ranked.sort_by(|left, right| scores[*right].total_cmp(&scores[*left]));
        ranked
    }
}
