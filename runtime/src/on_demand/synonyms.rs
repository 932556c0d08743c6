//! Everyday words for the few verbs and nouns that tools are named with.

use std::sync::LazyLock;

use crate::terms::terms;

/// A request that has a word on the left is also searched for the words on the right.
const SYNONYMS: &[(&str, &str)] = &[];

/// The terms that `written` suggests and does not hold.
pub(super) fn of(written: &[String]) -> Vec<&'static str> {
    static STEMMED: LazyLock<Vec<[Vec<String>; 2]>> =
        LazyLock::new(|| SYNONYMS.iter().map(|(everyday, formal)| [terms(everyday), terms(formal)]).collect());
    let rows = STEMMED.iter().filter(|[everyday, _]| everyday.iter().any(|term| written.contains(term)));
    let mut suggested: Vec<_> =
        rows.flat_map(|[_, formal]| formal).filter(|term| !written.contains(term)).map(String::as_str).collect();
    suggested.sort_unstable();
    suggested.dedup();
    suggested
}
