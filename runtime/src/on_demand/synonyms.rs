//! Everyday words for the few verbs and nouns that tools are named with.

use std::sync::LazyLock;

use crate::text::terms::terms;

/// A request that has a word on the left is also searched for the words on the right.
const SYNONYMS: &[(&str, &str)] = &[
    ("show see view display read open fetch print", "get list"),
    ("find look lookup locate grep", "search"),
    ("make new start open add report", "create"),
    ("change edit modify set rename fix", "update"),
    ("remove erase discard drop rid", "delete remove"),
    ("delete", "remove"),
    ("launch start kick execute", "run"),
    ("note reply answer tell say", "comment"),
    ("bug ticket", "issue"),
    ("people person account profile", "user"),
    ("folder dir", "directory"),
    ("doc docs", "document"),
    ("pr prs", "pull request"),
    ("repo repos", "repository"),
    ("org orgs", "organization"),
    ("db", "database"),
    ("config", "configuration settings"),
    ("搜 查 找", "搜索 查询"),
    ("新 加 建", "创建 添加"),
    ("删 掉", "删除"),
    ("改", "修改 更新"),
];

/// A row of [`SYNONYMS`], as terms.
struct Stemmed {
    everyday: Vec<String>,
    formal: Vec<String>,
}

static STEMMED: LazyLock<Vec<Stemmed>> = LazyLock::new(|| {
    let stem = |(everyday, formal): &(&str, &str)| Stemmed {
        everyday: terms(everyday),
        formal: terms(formal),
    };
    SYNONYMS.iter().map(stem).collect()
});

/// The terms that `written` suggests and does not hold.
pub(super) fn of(written: &[String]) -> Vec<&'static str> {
    let mut suggested = Vec::new();
    for Stemmed { everyday, formal } in STEMMED.iter() {
        if !everyday.iter().any(|term| written.contains(term)) {
            continue;
        }
        for term in formal {
            if !written.contains(term) && !suggested.contains(&term.as_str()) {
                suggested.push(term.as_str());
            }
        }
    }
    suggested
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_synonym_is_suggested_once_unless_it_was_written() {
        assert_eq!(of(&terms("erase and drop")), terms("delete remove"));
        assert_eq!(of(&terms("erase or delete")), terms("remove"));
    }
}
