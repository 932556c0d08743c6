//! Finds the name that a misspelt one stands for.

/// The candidate that needs the fewest edits, whatever the letter case and separators.
pub(crate) fn nearest<'a>(
    written: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    ranked(written, candidates).map(|(_, candidate)| candidate)
}

/// [`nearest`], if it is near enough to be a slip: up to a third of the letters differ.
pub(crate) fn likely_meant<'a>(
    written: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let (edits, candidate) = ranked(written, candidates)?;
    (edits <= letters(candidate).len().max(letters(written).len()) / 3).then_some(candidate)
}

fn ranked<'a>(
    written: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<(usize, &'a str)> {
    let written: String = letters(written).into_iter().collect();
    let edits = |candidate| strsim::osa_distance(&written, &String::from_iter(letters(candidate)));
    candidates
        .into_iter()
        .map(|candidate| (edits(candidate), candidate))
        .min_by_key(|(edits, _)| *edits)
}

/// Bounded, since the edit distance is quadratic.
fn letters(name: &str) -> Vec<char> {
    name.chars()
        .take(96)
        .filter(|c| !matches!(c, '_' | '-' | ' '))
        .flat_map(char::to_lowercase)
        .collect()
}
