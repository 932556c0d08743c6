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

/// The terms that `written` suggests and does not hold.
pub(super) fn of(written: &[String]) -> Vec<&'static str> {
    static STEMMED: LazyLock<Vec<[Vec<String>; 2]>> = LazyLock::new(|| {
        SYNONYMS
            .iter()
            .map(|(everyday, formal)| [terms(everyday), terms(formal)])
            .collect()
    });
    let rows = STEMMED
        .iter()
        .filter(|[everyday, _]| everyday.iter().any(|term| written.contains(term)));
    let mut suggested: Vec<_> = rows
        .flat_map(|[_, formal]| formal)
        .filter(|term| !written.contains(term))
        .map(String::as_str)
        .collect();
    suggested.sort_unstable();
    suggested.dedup();
    suggested
}
