//! One name per concept across tools.

use std::collections::BTreeMap;

use super::Findings;
use crate::catalog::Tool;
use crate::schema::Kind;
use crate::table::Lint;
use crate::text::terms::words;

/// Names that mean the same, without their separators, and whether they hold a number.
const CONCEPTS: &[(&[&str], bool)] = &[
    (&["offset", "startindex", "skip", "startat"], true),
    (
        &[
            "limit",
            "maxresults",
            "maxitems",
            "maxcount",
            "topk",
            "numresults",
        ],
        true,
    ),
    (&["perpage", "pagesize"], true),
    (&["page", "pagenumber", "pagenum"], true),
    (
        &["query", "q", "searchquery", "searchterm", "searchtext"],
        false,
    ),
    (
        &[
            "cursor",
            "pagetoken",
            "nexttoken",
            "nextcursor",
            "continuationtoken",
        ],
        false,
    ),
    (&["sort", "sortby", "orderby"], false),
    (&["direction", "sortorder", "sortdirection", "order"], false),
];

pub(super) fn check(tools: &[Tool], findings: &mut Findings) {
    let mut concepts: BTreeMap<String, BTreeMap<&str, Vec<&Tool>>> = BTreeMap::new();
    for tool in tools {
        for field in tool.signature().schema.root.fields() {
            let letters = words(&field.name).concat();
            let is_number = matches!(field.shape.kind, Kind::Integer(_) | Kind::Number(_));
            // "order" and "direction" are about sorting only if their values are.
            let mut values = field
                .shape
                .constants()
                .iter()
                .filter_map(|it| it.value.as_str());
            let is_sorting = values.any(|value| value.to_lowercase().starts_with("desc"));
            let concept = CONCEPTS.iter().find(|(names, numeric)| {
                names.contains(&letters.as_str())
                    && *numeric == is_number
                    && (names[0] != "direction" || is_sorting)
            });
            let users = concepts
                .entry(concept.map_or(letters, |(names, _)| format!("~{}", names[0])))
                .or_default()
                .entry(&field.name)
                .or_default();
            if users.last().is_none_or(|last| last.name() != tool.name()) {
                users.push(tool);
            }
        }
    }
    for spellings in concepts.values().filter(|spellings| spellings.len() > 1) {
        let Some((usual, usual_users)) =
            spellings.iter().rev().max_by_key(|(_, users)| users.len())
        else {
            continue;
        };
        let others = spellings
            .iter()
            .filter(|(name, _)| *name != usual)
            .flat_map(|(name, users)| users.iter().map(move |tool| (name, tool)));
        // A tool that has both means two things by them.
        for (name, tool) in others.filter(|(_, tool)| {
            tool.signature()
                .schema
                .root
                .fields()
                .all(|field| field.name != *usual)
        }) {
            let users = if usual_users.len() == 1 {
                format!("`{}` calls", usual_users[0].name())
            } else {
                format!("{} other tools call", usual_users.len())
            };
            findings.add(
                Lint::synonym_arguments,
                tool,
                format!("`{name}` is what {users} `{usual}`"),
                format!("name it `{usual}`"),
            );
        }
    }
}
