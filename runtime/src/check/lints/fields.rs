//! The schema rules that concern one argument, or one field inside an argument.

use std::collections::HashSet;

use super::Findings;
use crate::catalog::Tool;
use crate::schema::{Field, Kind, Shape};
use crate::table::Lint;
use crate::text::terms::words;

const DURATIONS: &[&str] = &[
    "timeout",
    "duration",
    "delay",
    "interval",
    "ttl",
    "period",
    "wait",
    "retention",
    "lifetime",
    "backoff",
];
const MOMENTS: &[&str] = &[
    "date",
    "time",
    "datetime",
    "timestamp",
    "deadline",
    "since",
    "until",
    "due",
    "at",
    "expires",
    "expiry",
];
const TIME_UNITS: &[&str] = &[
    "ns",
    "us",
    "ms",
    "s",
    "sec",
    "secs",
    "second",
    "seconds",
    "millis",
    "millisecond",
    "milliseconds",
    "microseconds",
    "nanoseconds",
    "min",
    "mins",
    "minute",
    "minutes",
    "h",
    "hour",
    "hours",
    "day",
    "days",
    "week",
    "weeks",
    "month",
    "months",
    "year",
    "years",
    "epoch",
    "unix",
];
const SIZE_UNITS: &[&str] = &[
    "byte",
    "bytes",
    "bits",
    "kb",
    "kib",
    "mb",
    "mib",
    "gb",
    "gib",
    "characters",
    "chars",
    "tokens",
    "px",
    "pixels",
    "points",
    "pt",
    "lines",
];
/// A size that is a count needs no unit.
const COUNTS: &[&str] = &[
    "page", "batch", "pool", "number", "many", "count", "results", "items", "rows", "records",
    "entries", "people",
];
const FORMATS: &[&str] = &[
    "iso", "iso8601", "rfc", "rfc3339", "yyyy", "hh", "format", "cron", "epoch", "unix",
];
const CHINESE_UNITS: &[&str] = &["秒", "分钟", "小时", "天", "字节", "格式"];

const OPENS_A_CLOSED_SET: &[&str] = &[
    "one of",
    "possible values",
    "valid values",
    "allowed values",
    "accepted values",
    "supported values",
    "options are",
    "options:",
    "must be",
    "either",
    "can be",
    "可选值",
    "取值",
];
const KINDS: &[&str] = &[
    "status",
    "state",
    "mode",
    "type",
    "kind",
    "format",
    "level",
    "priority",
    "severity",
    "order",
    "direction",
    "sort",
    "action",
    "method",
    "role",
    "visibility",
    "color",
    "colour",
    "unit",
    "category",
];
const SIGNS_OF_AN_OPEN_SET: &[&str] = &[
    "e.g",
    "example",
    "such as",
    "etc",
    "like ",
    "...",
    "including",
    "other",
    "例如",
    "比如",
    "等",
];

pub(super) fn check(tool: &Tool, findings: &mut Findings) {
    let schema = &tool.signature().schema;
    let mut walk = Walk {
        tool,
        findings,
        seen: HashSet::new(),
    };
    walk.members(&schema.root, "", false);
}

struct Walk<'a> {
    tool: &'a Tool,
    findings: &'a mut Findings,
    /// A field that several variants share is reported once.
    seen: HashSet<String>,
}

impl Walk<'_> {
    fn members(&mut self, shape: &Shape, path: &str, has_example: bool) {
        let has_example = has_example || shape.example.is_some();
        for branch in shape.branches() {
            if branch.limits.pattern.is_some()
                && !has_example
                && branch.example.is_none()
                && branch.default.is_none()
                && self.seen.insert(format!("{path} pattern"))
            {
                let fix = "add `#[schemars(example = &\"..\")]` to the field";
                self.findings.add(
                    Lint::pattern_without_example,
                    self.tool,
                    format!("`{path}` has a pattern and no example"),
                    fix,
                );
            }
            match &branch.kind {
                Kind::List { head, item } => head
                    .iter()
                    .chain(item.as_deref())
                    .for_each(|item| self.members(item, &format!("{path}[]"), has_example)),
                Kind::Object(object) => {
                    for field in &object.fields {
                        let path = if path.is_empty() {
                            field.name.clone()
                        } else {
                            format!("{path}.{}", field.name)
                        };
                        if self.seen.insert(path.clone()) {
                            self.field(field, &path, shape.speaks_for(branch, field));
                        }
                        self.members(&field.shape, &path, has_example);
                    }
                    if let Some(map) = &object.rest {
                        self.members(&map.value, &format!("{path}.*"), has_example);
                    }
                }
                _ => {}
            }
        }
    }

    fn field(&mut self, field: &Field, path: &str, is_spoken_for: bool) {
        let mut add = |lint, message, fix: &str| self.findings.add(lint, self.tool, message, fix);
        let doc = &field.shape.doc;
        if doc.is_empty() {
            if !is_spoken_for {
                add(
                    Lint::undocumented_field,
                    format!("the field `{path}` has no description"),
                    "give it a doc comment",
                );
            }
            return;
        }
        let value = field.shape.item(0).unwrap_or(&field.shape);
        let is_free_text = value.kind == Kind::String
            && value.limits.pattern.is_none()
            && value.limits.format.is_none();
        if let Some(values) = closed_set(&field.name, doc).filter(|_| is_free_text) {
            add(
                Lint::closed_set,
                format!(
                    "`{path}` is free text, and its doc lists its values: {}",
                    values.join(", ")
                ),
                "make it an enum",
            );
        }
        if let Some((measure, fix)) = missing_unit(field, is_free_text) {
            add(
                Lint::missing_unit,
                format!(
                    "`{path}` is a {measure}, and neither its name nor its doc says how to write it"
                ),
                fix,
            );
        }
    }
}

/// The values, if the doc's first sentence that lists any claims to list them all.
fn closed_set(name: &str, doc: &str) -> Option<Vec<String>> {
    let lower = doc.to_lowercase();
    let bullets: Vec<_> = doc.lines().filter_map(bulleted_value).collect();
    if bullets.len() > 1
        && OPENS_A_CLOSED_SET
            .iter()
            .any(|opening| lower.contains(opening))
    {
        return Some(bullets);
    }
    if SIGNS_OF_AN_OPEN_SET.iter().any(|sign| lower.contains(sign)) {
        return None;
    }
    let announced = OPENS_A_CLOSED_SET
        .iter()
        .filter_map(|opening| Some((lower.split_once(opening)?.1, true)));
    let introduced = lower
        .split([':', '(', '：'])
        .skip(1)
        .chain([lower.as_str()])
        .map(|list| (list, false));
    announced
        .chain(introduced)
        .find_map(|(list, is_announced)| {
            let list = list
                .split(". ")
                .next()?
                .split([')', '。'])
                .next()?
                .trim_start_matches([':', '：', ' '])
                .trim_start_matches("are")
                .trim_end_matches('.');
            let separated = list
                .replace(", or ", ",")
                .replace(" or ", ",")
                .replace(['|', '、', '，', '或'], ",");
            let values: Vec<_> = separated
                .split(',')
                .map(|value| value.trim().trim_matches(['"', '\'', '`']))
                .collect();
            let are_words = values.iter().all(|value| {
                !value.is_empty()
                    && value
                        .chars()
                        .all(|c| c.is_alphanumeric() || "_-+".contains(c))
            });
            // "Owner (user or organization)" names kinds of value, and "Five fields: minute, hour, .." parts of one.
            let names_a_kind = words(name)
                .last()
                .is_some_and(|last| KINDS.contains(&last.as_str()));
            let is_certain = names_a_kind
                || list.contains(['"', '\'', '`'])
                || is_announced && !lower.contains("either") && !lower.contains("can be");
            (values.len() > 1 && are_words && is_certain)
                .then(|| values.into_iter().map(String::from).collect())
        })
}

/// The value of a line such as `- 'add' - adds it`.
fn bulleted_value(line: &str) -> Option<String> {
    let quoted = line
        .trim_start()
        .strip_prefix(['-', '*'])?
        .trim_start()
        .strip_prefix(['"', '\'', '`'])?;
    quoted
        .split_once(['"', '\'', '`'])
        .map(|(value, _)| value.into())
}

fn missing_unit(field: &Field, is_free_text: bool) -> Option<(&'static str, &'static str)> {
    let (name, doc) = (words(&field.name), words(&field.shape.doc));
    let is_named = |list: &[&str]| {
        name.last()
            .is_some_and(|last| list.contains(&last.as_str()))
    };
    let says = |list: &[&str]| {
        name.iter()
            .chain(&doc)
            .any(|word| list.contains(&word.trim_start_matches(|c: char| c.is_ascii_digit())))
    };
    if CHINESE_UNITS
        .iter()
        .any(|unit| field.shape.doc.contains(unit))
    {
        return None;
    }
    match field.shape.kind {
        Kind::Integer(_) | Kind::Number(_) if is_named(&["size"]) => {
            (!says(SIZE_UNITS) && !says(COUNTS)).then_some(("size", "name the unit, such as bytes"))
        }
        Kind::Integer(_) | Kind::Number(_) if is_named(DURATIONS) || is_named(MOMENTS) => {
            (!says(TIME_UNITS))
                .then_some(("duration or time", "name the unit, such as milliseconds"))
        }
        Kind::String
            if is_free_text
                && (is_named(DURATIONS)
                    || is_named(MOMENTS)
                    || is_named(&["before", "after"])
                        && doc.iter().any(|word| MOMENTS[..4].contains(&word.as_str()))) =>
        {
            let shows_one = field.shape.example.is_some()
                || field.shape.default.is_some()
                || field.shape.doc.contains(|c: char| c.is_ascii_digit());
            (!shows_one && !says(FORMATS)).then_some((
                "duration or time",
                "name the format, such as RFC 3339, and give an example",
            ))
        }
        _ => None,
    }
}
