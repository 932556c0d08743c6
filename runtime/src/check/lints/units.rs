//! Finds a size, duration or time whose name and doc do not say how to write it.

use crate::schema::{Field, Kind};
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

pub(super) struct MissingUnit {
    /// What the field measures.
    pub(super) measure: &'static str,
    pub(super) fix: &'static str,
}

pub(super) fn missing_unit(field: &Field) -> Option<MissingUnit> {
    let shape = &field.shape;
    if CHINESE_UNITS.iter().any(|unit| shape.doc.contains(unit)) {
        return None;
    }
    let name = words(&field.name);
    let doc = words(&shape.doc);
    let is_named = |list: &[&str]| name.last().is_some_and(|it| list.contains(&it.as_str()));
    let says = |list: &[&str]| {
        let mut words = name.iter().chain(&doc);
        words.any(|word| list.contains(&word.trim_start_matches(|c: char| c.is_ascii_digit())))
    };
    let is_time = is_named(DURATIONS) || is_named(MOMENTS);
    let is_relative_time = is_named(&["before", "after"]) && says(&MOMENTS[..4]);
    let shows_one = shape.example.is_some()
        || shape.default.is_some()
        || shape.doc.contains(|c: char| c.is_ascii_digit());
    let (measure, fix) = match shape.kind {
        Kind::Integer(_) | Kind::Number(_)
            if is_named(&["size"]) && !says(SIZE_UNITS) && !says(COUNTS) =>
        {
            ("size", "name the unit, such as bytes")
        }
        Kind::Integer(_) | Kind::Number(_) if is_time && !says(TIME_UNITS) => {
            ("duration or time", "name the unit, such as milliseconds")
        }
        _ if shape.is_free_text()
            && (is_time || is_relative_time)
            && !shows_one
            && !says(FORMATS) =>
        {
            (
                "duration or time",
                "name the format, such as RFC 3339, and give an example",
            )
        }
        _ => return None,
    };
    Some(MissingUnit { measure, fix })
}
