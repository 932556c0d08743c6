//! Shapes in plain words, for refusals and for descriptions.

use serde_json::Value;

use crate::schema::{Bound, IntegerType, Kind, Limits, Object, Schema, Shape, formats};
use crate::text::{cut, listed};

impl Schema {
    /// Completes "Expected ...". A wide integer type's own range is said only if `got` is a number.
    pub(crate) fn expected(&self, shape: &Shape, got: Option<&Value>) -> String {
        self.phrase(shape, got, true)
    }

    /// As [`Self::expected`], for a map's key. schemars writes an integer key as a pattern.
    pub(crate) fn expected_key(&self, key: &Shape) -> String {
        match key.limits.pattern.as_deref() {
            Some(r"^\d+$") => "an integer of at least 0".into(),
            Some(r"^-?\d+$") => "an integer".into(),
            _ => self.expected(key, None),
        }
    }

    fn phrase(&self, shape: &Shape, got: Option<&Value>, with_members: bool) -> String {
        let Shape { kind, limits, .. } = self.resolve(shape);
        let member = |shape| self.phrase(shape, None, false);
        let noun = match kind {
            Kind::Any | Kind::Recursive(_) => "any value".into(),
            Kind::Nothing => "null".into(),
            Kind::Boolean => "true or false".into(),
            Kind::Integer(ty) => return integer(*ty, limits, got),
            Kind::Number(largest)
                if got
                    .and_then(Value::as_f64)
                    .is_some_and(|number| number.abs() > *largest) =>
            {
                format!("a number no larger than {largest:.1e}")
            }
            Kind::Number(_) => "a number".into(),
            Kind::String => match limits.format.as_deref().and_then(formats::find) {
                Some(format) => format.words.into(),
                None if limits.min_len == Some(1) && limits.max_len.is_none() => {
                    "a non-empty string".into()
                }
                None => "a string".into(),
            },
            Kind::Choice(values) if values.len() == 1 => values[0].0.to_string(),
            Kind::Choice(values) => format!(
                "one of: {}",
                listed(values.iter().map(|(value, _)| bare(value)))
            ),
            Kind::List { .. } => "a list".into(),
            Kind::Object(object) if with_members && !object.fields.is_empty() => {
                format!("an object with {}", keys(object))
            }
            Kind::Object(_) => "an object".into(),
            Kind::Union(branches) => return self.alternatives(branches, got, with_members),
        };
        let mut clauses = shape_clauses(self.resolve(shape));
        clauses.retain(|clause| !noun.contains(clause.as_str()));
        match kind {
            Kind::List { head, .. } if !head.is_empty() => clauses.push(format!(
                "in this order: {}",
                listed(head.iter().map(member))
            )),
            Kind::List {
                item: Some(item), ..
            } if with_members => clauses.push(format!("each item being {}", member(item))),
            Kind::Object(Object {
                rest: Some(rest), ..
            }) if with_members => clauses.push(format!("each value being {}", member(&rest.1))),
            _ => {}
        }
        attach(noun, &clauses)
    }

    fn alternatives(&self, branches: &[Shape], got: Option<&Value>, with_members: bool) -> String {
        let mut phrases: Vec<String> = Vec::new();
        for branch in branches {
            let phrase = match self
                .resolve(branch)
                .object()
                .and_then(|object| object.tags().next())
            {
                Some((tag, value)) if with_members => format!("an object whose {tag} is {value}"),
                _ => self.phrase(branch, got, with_members),
            };
            if !phrases.contains(&phrase) {
                phrases.push(phrase);
            }
        }
        cut(&phrases.join(", or "), 600).into()
    }
}

fn attach(noun: String, clauses: &[String]) -> String {
    let Some(first) = clauses.first() else {
        return noun;
    };
    let link = match first.split(' ').next() {
        Some("at" | "exactly") => " of ",
        Some("from" | "above" | "below" | "matching" | "other" | "without") => " ",
        _ if first.starts_with(|c: char| c.is_ascii_digit()) => " of ",
        _ => ", ",
    };
    format!("{noun}{link}{}", clauses.join(", "))
}

fn integer(ty: IntegerType, limits: &Limits, got: Option<&Value>) -> String {
    let (min, max) = limits.integer_range(ty);
    let is_exact = got.is_some_and(|got| got.is_i64() || got.is_u64());
    let got = got.and_then(|got| got.as_f64().or_else(|| got.as_str()?.trim().parse().ok()));
    let say_min = limits.min.is_some()
        || ty.min == 0
        || ty.is_narrow()
        || got.is_some_and(|got| got <= min as f64);
    let say_max =
        limits.max.is_some() || ty.is_narrow() || got.is_some_and(|got| got >= max as f64);
    let max = if limits.max.is_some() {
        max.to_string()
    } else {
        ty.max.to_string()
    };
    let range = span(
        say_min.then(|| min.to_string()),
        say_max.then_some(max),
        "from ",
    );
    let mut clauses: Vec<_> = range.into_iter().chain(step_clauses(limits)).collect();
    if !is_exact && got.is_some_and(|got| got.abs() >= 2f64.powi(53)) {
        clauses.push(
            if ty.is_wide() {
                "as a string of digits if it is this large"
            } else {
                "written out in digits"
            }
            .into(),
        );
    }
    attach("an integer".into(), &clauses)
}

/// The declared limits, such as "from 1 to 200" and "at most 3 items".
pub(super) fn shape_clauses(shape: &Shape) -> Vec<String> {
    let limits = &shape.limits;
    let unit = match shape.kind {
        Kind::Integer(_) | Kind::Number(_) => {
            return number_range(limits)
                .into_iter()
                .chain(step_clauses(limits))
                .collect();
        }
        Kind::String => "character",
        Kind::List { .. } => "item",
        _ => "key",
    };
    let length = match (limits.min_len.filter(|min| *min > 0), limits.max_len) {
        (Some(1), None) if unit == "character" => Some("non-empty".into()),
        (min, max) => span(
            min.map(|min| min.to_string()),
            max.map(|max| max.to_string()),
            "",
        )
        .map(|span| {
            format!(
                "{span} {unit}{}",
                if max.or(min) == Some(1) { "" } else { "s" }
            )
        }),
    };
    let unique = limits.unique.then(|| "without duplicates".into());
    let pattern = limits
        .pattern
        .as_ref()
        .map(|pattern| format!("matching {}", cut(pattern, 200)));
    length.into_iter().chain(unique).chain(pattern).collect()
}

fn number_range(limits: &Limits) -> Option<String> {
    let bounds = [
        (&limits.min, "above", "at least"),
        (&limits.max, "below", "at most"),
    ];
    if limits
        .min
        .iter()
        .chain(&limits.max)
        .any(|bound| bound.exclusive)
    {
        let sides = bounds
            .into_iter()
            .filter_map(|(bound, exclusive, inclusive)| {
                bound.as_ref().map(|bound| {
                    format!(
                        "{} {}",
                        if bound.exclusive {
                            exclusive
                        } else {
                            inclusive
                        },
                        bound.value
                    )
                })
            });
        return Some(sides.collect::<Vec<_>>().join(" and "));
    }
    let digits = |bound: &Option<Bound>| bound.as_ref().map(|bound| bound.value.to_string());
    span(digits(&limits.min), digits(&limits.max), "from ")
}

fn step_clauses(limits: &Limits) -> impl Iterator<Item = String> {
    let not_zero = limits.not_zero.then(|| "other than 0".into());
    not_zero.into_iter().chain(
        limits
            .multiple_of
            .as_ref()
            .map(|step| format!("in steps of {step}")),
    )
}

fn span(min: Option<String>, max: Option<String>, from: &str) -> Option<String> {
    match (min, max) {
        (Some(min), Some(max)) if min == max => Some(format!("exactly {min}")),
        (Some(min), Some(max)) => Some(format!("{from}{min} to {max}")),
        (Some(min), None) => Some(format!("at least {min}")),
        (None, max) => max.map(|max| format!("at most {max}")),
    }
}

fn keys(object: &Object) -> String {
    listed(object.fields.iter().map(|field| {
        format!(
            "{}{}",
            field.name,
            if field.required { "" } else { " (optional)" }
        )
    }))
}

/// A string without its quotes, where that is unambiguous.
pub(super) fn bare(value: &Value) -> String {
    match value.as_str() {
        Some(text) if !text.is_empty() && text.trim() == text && !text.contains([',', '\n']) => {
            text.into()
        }
        _ => value.to_string(),
    }
}
