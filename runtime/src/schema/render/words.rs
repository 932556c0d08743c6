//! Shapes in plain words, for refusals and for descriptions.

use serde_json::Value;

use crate::schema::pattern::Pattern;
use crate::schema::{
    Bound, Condition, Constant, EXACT_FLOATS_END, IntegerType, Kind, Limits, Object, Schema, Shape,
    formats,
};
use crate::text::{cut, listed};

/// How much a phrase says about a list's or an object's members.
#[derive(Clone, Copy, PartialEq)]
enum Detail {
    WithMembers,
    NounOnly,
}

impl Schema {
    /// Completes "Expected ...". A wide type's own range is said only if `got` is beyond it.
    pub(crate) fn expected(&self, shape: &Shape, got: Option<&Value>) -> String {
        self.phrase(shape, got, Detail::WithMembers)
    }

    /// As [`Self::expected`], for a map's key. schemars writes an integer key as a pattern.
    pub(crate) fn expected_key(&self, key: &Shape) -> String {
        match key.limits.pattern.as_ref().map(Pattern::source) {
            Some(r"^\d+$") => "an integer of at least 0".into(),
            Some(r"^-?\d+$") => "an integer".into(),
            _ => self.expected(key, None),
        }
    }

    fn phrase(&self, shape: &Shape, got: Option<&Value>, detail: Detail) -> String {
        let shape = self.resolve(shape);
        let limits = &shape.limits;
        let (noun, mut clauses) = match &shape.kind {
            Kind::Union(branches) => return self.alternatives(branches, got, detail),
            Kind::Integer(ty) => ("an integer".into(), integer_clauses(*ty, limits, got)),
            _ => (noun(shape, got, detail), limit_clauses(shape)),
        };
        clauses.retain(|clause| !noun.contains(clause.as_str()));
        clauses.extend(self.member_clause(shape, detail));
        clauses.extend(condition_clause(limits));
        attach(noun, &clauses)
    }

    fn member_clause(&self, shape: &Shape, detail: Detail) -> Option<String> {
        let member = |shape| self.phrase(shape, None, Detail::NounOnly);
        match &shape.kind {
            // Naming the members of a recursive tuple would never end.
            _ if detail == Detail::NounOnly => None,
            Kind::List { head, .. } if !head.is_empty() => Some(format!(
                "in this order: {}",
                listed(head.iter().map(member))
            )),
            Kind::List { item, .. } => Some(format!("each item being {}", member(item.as_ref()?))),
            Kind::Object(Object {
                rest: Some(map), ..
            }) => Some(format!("each value being {}", member(&map.value))),
            _ => None,
        }
    }

    fn alternatives(&self, branches: &[Shape], got: Option<&Value>, detail: Detail) -> String {
        let mut phrases: Vec<String> = Vec::new();
        for branch in branches {
            let phrase = match self.resolve(branch).tags().next() {
                Some(tag) if detail == Detail::WithMembers => {
                    format!("an object whose {} is {}", tag.name, tag.value)
                }
                _ => self.phrase(branch, got, detail),
            };
            if !phrases.contains(&phrase) {
                phrases.push(phrase);
            }
        }
        cut(&phrases.join(", or "), 600).into()
    }
}

fn noun(shape: &Shape, got: Option<&Value>, detail: Detail) -> String {
    let limits = &shape.limits;
    let magnitude = got.and_then(Value::as_f64).map(f64::abs);
    match &shape.kind {
        Kind::Nothing if shape.takes_null() => "null".into(),
        Kind::Nothing => "no value here".into(),
        Kind::Boolean => "true or false".into(),
        Kind::Number(largest) if magnitude > Some(*largest) => {
            format!("a number no larger than {largest:.1e}")
        }
        Kind::Number(_) => "a number".into(),
        // Or "a string of at most 60" would read as its length.
        Kind::String if limits.is_numeral && limits.has_bounds() => "a string with a value".into(),
        Kind::String => match limits.format.as_deref().and_then(formats::find) {
            Some(format) => format.words.into(),
            None if limits.min_len == Some(1) && limits.max_len.is_none() => {
                "a non-empty string".into()
            }
            None => "a string".into(),
        },
        Kind::Enum(constants) => one_of(constants),
        Kind::List { .. } => "a list".into(),
        Kind::Object(object) if detail == Detail::WithMembers && !object.fields.is_empty() => {
            format!("an object with {}", field_names(object))
        }
        Kind::Object(_) => "an object".into(),
        _ => "any value".into(),
    }
}

fn one_of(constants: &[Constant]) -> String {
    match constants {
        [only] => only.value.to_string(),
        _ => {
            let values = constants.iter().map(|constant| bare(&constant.value));
            format!("one of: {}", listed(values))
        }
    }
}

/// Joins the clauses to the noun with the word that the first one needs.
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

fn integer_clauses(ty: IntegerType, limits: &Limits, got: Option<&Value>) -> Vec<String> {
    let (min, max) = limits.integer_range(ty);
    let was_integer = got.is_some_and(|got| got.is_i64() || got.is_u64());
    let got = got.and_then(|got| got.as_f64().or_else(|| got.as_str()?.trim().parse().ok()));
    let says_min = limits.min.is_some()
        || ty.min == 0
        || ty.is_narrow()
        || got.is_some_and(|got| got <= min as f64);
    let says_max = limits.max.is_some() || ty.is_narrow() || got >= Some(max as f64);
    let max = match limits.max {
        Some(_) => max.to_string(),
        None => ty.max.to_string(),
    };
    let range = span(
        says_min.then(|| min.to_string()),
        says_max.then_some(max),
        "from ",
    );
    let mut clauses: Vec<_> = range.into_iter().chain(step_clauses(limits)).collect();
    let magnitude = got.filter(|_| !was_integer).map_or(0.0, f64::abs);
    if ty.is_wide() && magnitude >= EXACT_FLOATS_END {
        clauses.push("as a string of digits if it is this large".into());
    } else if magnitude >= 1e14 {
        clauses.push("written out in digits".into());
    }
    clauses
}

/// The declared limits, such as "from 1 to 200" and "at most 3 items".
pub(super) fn limit_clauses(shape: &Shape) -> Vec<String> {
    let limits = &shape.limits;
    let mut clauses = Vec::new();
    clauses.extend(number_range(limits));
    clauses.extend(step_clauses(limits));
    clauses.extend(length_clause(shape));
    if limits.unique {
        clauses.push("without duplicates".into());
    }
    if let Some(pattern) = &limits.pattern {
        clauses.push(format!("matching {}", cut(pattern.source(), 200)));
    }
    clauses
}

fn length_clause(shape: &Shape) -> Option<String> {
    let min = shape.limits.min_len.filter(|min| *min > 0);
    let max = shape.limits.max_len;
    let unit = match shape.kind {
        Kind::String if min == Some(1) && max.is_none() => return Some("non-empty".into()),
        Kind::String => "character",
        Kind::List { .. } => "item",
        _ => "key",
    };
    let digits = |length: u64| length.to_string();
    let span = span(min.map(digits), max.map(digits), "")?;
    let plural = if max.or(min) == Some(1) { "" } else { "s" };
    Some(format!("{span} {unit}{plural}"))
}

/// Models read JSON Schema well, so a hand-written keyword is quoted.
fn condition_clause(limits: &Limits) -> Option<String> {
    if !limits.written.is_empty() {
        let keywords = Value::from(limits.written.clone()).to_string();
        return Some(format!("satisfying {}", cut(&keywords, 300)));
    }
    let is_one_of = |condition: &Condition| matches!(condition, Condition::Matches { shapes, .. } if shapes.len() > 1);
    let has_one_of = limits.conditions.iter().any(is_one_of);
    has_one_of.then(|| "in only one of its forms".into())
}

fn number_range(limits: &Limits) -> Option<String> {
    let (min, max) = (limits.min.as_ref(), limits.max.as_ref());
    if !min.iter().chain(&max).any(|bound| bound.exclusive) {
        let digits = |bound: &Bound| bound.value.to_string();
        return span(min.map(digits), max.map(digits), "from ");
    }
    let side = |bound: &Bound, exclusive, inclusive| {
        let words = if bound.exclusive {
            exclusive
        } else {
            inclusive
        };
        format!("{words} {}", bound.value)
    };
    let mut sides = Vec::new();
    sides.extend(min.map(|min| side(min, "above", "at least")));
    sides.extend(max.map(|max| side(max, "below", "at most")));
    Some(sides.join(" and "))
}

fn step_clauses(limits: &Limits) -> Vec<String> {
    let mut clauses = Vec::new();
    if limits.not_zero {
        clauses.push("other than 0".into());
    }
    if let Some(step) = &limits.multiple_of {
        clauses.push(format!("in steps of {step}"));
    }
    clauses
}

fn span(min: Option<String>, max: Option<String>, from: &str) -> Option<String> {
    match (min, max) {
        (Some(min), Some(max)) if min == max => Some(format!("exactly {min}")),
        (Some(min), Some(max)) => Some(format!("{from}{min} to {max}")),
        (Some(min), None) => Some(format!("at least {min}")),
        (None, max) => max.map(|max| format!("at most {max}")),
    }
}

fn field_names(object: &Object) -> String {
    listed(object.fields.iter().map(|field| {
        let note = if field.required { "" } else { " (optional)" };
        format!("{}{note}", field.name)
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

/// Adds `sentence` with a capital and a full stop, unless it is empty.
pub(super) fn add_sentence(text: &mut String, sentence: &str) {
    let mut letters = sentence.chars();
    let Some(first) = letters.next() else { return };
    if text.ends_with(char::is_alphanumeric) {
        text.push('.');
    }
    if !text.is_empty() {
        text.push(' ');
    }
    text.extend(first.to_uppercase());
    text.extend(letters);
    text.push('.');
}
