//! Ranks the tools of a catalog for a request: by keywords, and by meaning if there is a model.

use std::sync::{Arc, Mutex, PoisonError};

use super::embeddings::Embeddings;
use super::keywords::Index;
use crate::catalog::Catalog;

/// What keywords count beside meaning. They catch the names and codes that a model has never seen.
const KEYWORD_WEIGHT: f32 = 0.2;

pub(super) struct Search {
    embeddings: Option<Embeddings>,
    /// The catalog that was searched last, and its index. Tools can change while serving.
    indexed: Mutex<Option<(Catalog, Arc<Index>)>>,
}

impl Search {
    pub(super) fn new(embeddings: Option<Embeddings>) -> Self {
        Self {
            embeddings,
            indexed: Mutex::new(None),
        }
    }

    /// The indices of the tools that match, best first, and in their own order where equal.
    pub(super) async fn rank(&self, catalog: &Catalog, query: &str) -> Vec<usize> {
        let mut scores = self.index_of(catalog).scores(query);
        if let Some(embeddings) = &self.embeddings {
            match embeddings.similarities(catalog, query).await {
                Ok(similarities) => scores = blend(&similarities, &scores),
                Err(reason) => tracing::warn!("searching by keywords alone, as {reason}"),
            }
        }
        let mut ranked: Vec<_> = (0..scores.len()).collect();
        ranked.retain(|tool| scores[*tool] > 0.0);
        ranked.sort_by(|left, right| scores[*right].total_cmp(&scores[*left]));
        ranked
    }

    fn index_of(&self, catalog: &Catalog) -> Arc<Index> {
        let mut indexed = self.indexed.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((known, index)) = &*indexed
            && std::ptr::eq(known.tools(), catalog.tools())
        {
            return Arc::clone(index);
        }
        let index = Arc::new(Index::new(catalog.tools()));
        *indexed = Some((catalog.clone(), Arc::clone(&index)));
        index
    }
}

/// One score from both kinds. It is always positive, since no tool is wholly unlike a request.
fn blend(similarities: &[f32], keyword_scores: &[f32]) -> Vec<f32> {
    let pairs = spread(similarities).zip(spread(keyword_scores));
    let score = |(meaning, keywords)| 1.0 + meaning + KEYWORD_WEIGHT * keywords;
    pairs.map(score).collect()
}

/// The scores, scaled to run from 0 to 1. Some models put all their similarities near 0.8.
fn spread(scores: &[f32]) -> impl Iterator<Item = f32> {
    let lowest = scores.iter().copied().fold(f32::INFINITY, f32::min);
    let highest = scores.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    let width = (highest - lowest).max(f32::EPSILON);
    scores.iter().map(move |score| (score - lowest) / width)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keywords_decide_only_between_tools_of_like_meaning() {
        let scores = blend(&[0.90, 0.89, 0.70], &[0.0, 9.0, 9.0]);
        assert!(scores[1] > scores[0] && scores[0] > scores[2]);
        assert_eq!(blend(&[0.5], &[0.0]), [1.0]);
    }
}
