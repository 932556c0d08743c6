//! Text as terms that can be compared: stems of words, and for scripts without spaces, characters
//! and their pairs.

use std::ops::RangeInclusive;

use frostem::{Algorithm, Stemmer};

const STOP_WORDS: &[&str] = &[
    "a", "about", "am", "an", "and", "any", "are", "as", "at", "be", "been", "by", "can", "could",
    "did", "do", "does", "for", "from", "has", "have", "here", "how", "i", "if", "in", "into",
    "is", "it", "its", "m", "me", "my", "of", "on", "or", "our", "please", "s", "should", "so",
    "t", "that", "the", "their", "them", "there", "these", "they", "this", "those", "to", "us",
    "was", "we", "were", "what", "when", "where", "which", "who", "why", "will", "with", "would",
    "you", "your",
];

/// Chinese, Japanese and Korean.
fn is_unspaced(c: char) -> bool {
    const KANA: RangeInclusive<char> = '\u{3040}'..='\u{30ff}';
    const HAN: RangeInclusive<char> = '\u{3400}'..='\u{9fff}';
    const HANGUL: RangeInclusive<char> = '\u{ac00}'..='\u{d7af}';
    const HAN_VARIANTS: RangeInclusive<char> = '\u{f900}'..='\u{faff}';
    const RARE_HAN: RangeInclusive<char> = '\u{20000}'..='\u{323af}';
    let scripts = [KANA, HAN, HANGUL, HAN_VARIANTS, RARE_HAN];
    !c.is_ascii() && scripts.iter().any(|script| script.contains(&c))
}

/// Lower-case words, split at `_` and in `camelCase` too. A run of an unspaced script is one word.
pub(crate) fn words(text: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut previous = ' ';
    for c in text.chars() {
        let starts_word = !previous.is_alphanumeric()
            || is_unspaced(c) != is_unspaced(previous)
            || previous.is_lowercase() && c.is_uppercase();
        match words.last_mut() {
            _ if !c.is_alphanumeric() => {}
            Some(word) if !starts_word => word.extend(c.to_lowercase()),
            _ => words.push(c.to_lowercase().collect()),
        }
        previous = c;
    }
    words
}

/// The terms of a text, in order and with repeats. `Listing the 发票` gives `list`, `发`, `票`
/// and `发票`.
pub(crate) fn terms(text: &str) -> Vec<String> {
    let stemmer = Stemmer::new(Algorithm::English);
    let mut terms = Vec::new();
    for word in words(text) {
        if word.starts_with(is_unspaced) {
            let characters: Vec<_> = word.chars().collect();
            terms.extend(characters.iter().map(char::to_string));
            terms.extend(characters.windows(2).map(String::from_iter));
        } else if STOP_WORDS.binary_search(&word.as_str()).is_err() {
            terms.push(stemmer.stem(&word).into());
        }
    }
    terms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stop_words_are_sorted_for_the_binary_search() {
        assert!(STOP_WORDS.is_sorted());
    }

    #[test]
    fn words_are_split_and_stemmed_in_every_script() {
        assert_eq!(
            terms("Listing the pullRequests of_team"),
            ["list", "pull", "request", "team"]
        );
        assert_eq!(terms("导出PDF"), ["导", "出", "导出", "pdf"]);
    }
}
