//! Mends what models really send, only where the value is refused and nothing is lost or guessed.

use serde_json::{Number, Value};

use super::judge::{Judge, weigh};
use crate::schema::{Kind, Object, Shape, integer_of};
use crate::text::JsonObject;

/// From here on, a float no longer tells neighbouring integers apart.
const INEXACT_FROM: f64 = 9_007_199_254_740_992.0;

impl Judge<'_> {
    /// `levels` is how much deeper `value` may nest.
    pub(super) fn repair(&self, shape: &Shape, value: &mut Value, levels: usize) {
        if value.is_null() || !self.spend(1) {
            return;
        }
        let shape = self.schema.resolve(shape);
        if let Some(parsed) = self.json_in_string(shape, value, levels) {
            *value = parsed;
        }
        let inner = levels.saturating_sub(1);
        match (&shape.kind, &mut *value) {
            (Kind::Union(branches), _) => self.repair_union(branches, value, levels),
            (Kind::Object(object), Value::Object(entries)) => {
                self.repair_entries(object, entries, inner)
            }
            (Kind::List { .. }, Value::Array(items)) => {
                let shaped = items
                    .iter_mut()
                    .enumerate()
                    .filter_map(|(index, item)| Some((shape.item(index)?, item)));
                shaped.for_each(|(shape, item)| self.repair(shape, item, inner));
            }
            (kind, _) => {
                if let Some(repaired) = scalar(kind, value) {
                    *value = repaired;
                }
            }
        }
    }

    fn json_in_string(&self, shape: &Shape, value: &Value, levels: usize) -> Option<Value> {
        let text = value.as_str()?.trim();
        let empty = match text.as_bytes().first()? {
            b'[' => Value::Array(Vec::new()),
            b'{' => Value::Object(JsonObject::new()),
            _ => return None,
        };
        if !self.is_for(shape, &empty)
            || self.takes_this_type(shape.branches(), value)
            || self.accepts(shape, value)
        {
            return None;
        }
        serde_json::from_str(text)
            .ok()
            .filter(|parsed| self.spend(text.len() / 8) && weigh(parsed, levels).is_some())
    }

    /// A closed set of strings does not make every string welcome.
    fn takes_this_type(&self, branches: &[Shape], value: &Value) -> bool {
        let mut branches = branches
            .iter()
            .flat_map(|branch| self.schema.resolve(branch).branches());
        branches.any(|branch| !matches!(branch.kind, Kind::Choice(_)) && self.is_for(branch, value))
    }

    fn repair_entries(&self, object: &Object, entries: &mut JsonObject, levels: usize) {
        for field in object.fields.iter().filter(|field| !field.required) {
            if entries
                .get(&field.name)
                .is_some_and(|value| value.is_null() && !self.accepts(&field.shape, value))
            {
                entries.remove(&field.name);
            }
        }
        let shaped = entries
            .iter_mut()
            .filter_map(|(key, value)| Some((object.value(key)?, value)));
        shaped.for_each(|(shape, value)| self.repair(shape, value, levels));
    }

    fn repair_union(&self, branches: &[Shape], value: &mut Value, levels: usize) {
        if self.candidates(branches, value).next().is_none() {
            self.repair_tag(branches, value);
        }
        let keeps_its_type = self.takes_this_type(branches, value);
        let pool: Vec<_> = if keeps_its_type {
            self.candidates(branches, value).collect()
        } else {
            branches.iter().collect()
        };
        if let [only] = pool[..] {
            return self.repair_as(only, branches, value, levels);
        }
        if pool.iter().any(|branch| self.accepts(branch, value)) {
            return;
        }
        let mut reading: Option<Value> = None;
        for branch in pool {
            if !self.spend(weigh(value, levels).unwrap_or(1)) {
                return;
            }
            let mut attempt = value.clone();
            self.repair_as(branch, branches, &mut attempt, levels);
            if self.accepts(branch, &attempt)
                && reading.get_or_insert_with(|| attempt.clone()) != &attempt
            {
                // Two branches read it in two ways.
                return;
            }
        }
        if let Some(reading) = reading {
            *value = reading;
        }
    }

    /// Null under another branch's key is an absent field too; strict APIs write them that way.
    pub(super) fn repair_as(
        &self,
        branch: &Shape,
        all: &[Shape],
        value: &mut Value,
        levels: usize,
    ) {
        if let (Some(object), Value::Object(entries)) =
            (self.schema.resolve(branch).object(), &mut *value)
        {
            let is_foreign = |key: &str| {
                object.value(key).is_none()
                    && all
                        .iter()
                        .flat_map(Shape::fields)
                        .any(|field| field.name == key && field.shape.kind != Kind::Nothing)
            };
            entries.retain(|key, value| !(value.is_null() && is_foreign(key)));
        }
        self.repair(branch, value, levels);
    }

    fn repair_tag(&self, branches: &[Shape], value: &mut Value) {
        let tags: Vec<_> = self.tags(branches).collect();
        for (name, _) in &tags {
            let choices = tags
                .iter()
                .filter(|(other, _)| other == name)
                .map(|(_, choice)| *choice);
            if let Some(given) = value.get_mut(name)
                && let Some(meant) = choice(choices, given)
            {
                *given = meant;
            }
        }
    }

    pub(super) fn tags<'s>(
        &'s self,
        branches: &'s [Shape],
    ) -> impl Iterator<Item = (&'s str, &'s Value)> {
        branches
            .iter()
            .filter_map(|branch| self.schema.resolve(branch).object())
            .flat_map(Object::tags)
    }
}

fn scalar(kind: &Kind, value: &Value) -> Option<Value> {
    match (kind, value) {
        (Kind::Boolean, Value::String(word)) => boolean(word).map(Value::Bool),
        (Kind::Integer(_), _) => integer(value).map(Value::Number),
        (Kind::Number(_), Value::String(digits)) => float(digits).map(Value::Number),
        (Kind::String, Value::Number(number)) => {
            integer_of(number).map(|integer| integer.to_string().into())
        }
        (Kind::Choice(values), _) => choice(values.iter().map(|(choice, _)| choice), value),
        _ => None,
    }
}

fn boolean(word: &str) -> Option<bool> {
    [true, false]
        .into_iter()
        .find(|truth| word.trim().eq_ignore_ascii_case(&truth.to_string()))
}

fn integer(value: &Value) -> Option<Number> {
    let number = match value {
        Value::Number(number) => number.clone(),
        Value::String(digits) => number_in(digits)?,
        _ => return None,
    };
    if integer_of(&number).is_some() {
        return Some(number);
    }
    let whole = number
        .as_f64()
        .filter(|float| float.fract() == 0.0 && float.abs() < INEXACT_FROM)?;
    // "7.00000000000000001" parses as 7.0, and "1e-999" as 0.0.
    let is_exact = value
        .as_str()
        .is_none_or(|digits| significant_digits(digits) == significant_digits(&whole.to_string()));
    is_exact.then(|| (whole as i64).into())
}

fn float(digits: &str) -> Option<Number> {
    let number = number_in(digits)?;
    let float = number.as_f64()?;
    let is_whole = !digits.contains(['.', 'e', 'E']);
    let is_lost = if is_whole {
        format!("{float:.0}") != digits.trim()
    } else {
        float == 0.0 && !significant_digits(digits).is_empty()
    };
    (!is_lost).then_some(number)
}

/// A number as JSON writes it. "007" and "1,000" may mean something else.
fn number_in(digits: &str) -> Option<Number> {
    digits.trim().parse().ok()
}

fn significant_digits(number: &str) -> String {
    let mantissa = number.split(['e', 'E']).next().unwrap_or_default();
    mantissa
        .chars()
        .filter(char::is_ascii_digit)
        .collect::<String>()
        .trim_matches('0')
        .into()
}

/// The one choice that `value` spells in another letter case or JSON type, or with spaces around it.
fn choice<'a>(choices: impl Iterator<Item = &'a Value> + Clone, value: &Value) -> Option<Value> {
    if choices.clone().any(|choice| choice == value) {
        return None;
    }
    let lower = |text: &'_ str| {
        text.trim()
            .chars()
            .flat_map(char::to_lowercase)
            .take(256)
            .collect::<String>()
    };
    let (as_text, as_integer) = (
        value
            .as_str()
            .map(lower)
            .or_else(|| scalar(&Kind::String, value)?.as_str().map(lower)),
        integer(value),
    );
    let mut meant = choices.filter(|choice| match choice {
        Value::String(text) => text.len() < 256 && as_text.as_ref() == Some(&lower(text)),
        Value::Number(number) => as_integer.as_ref() == Some(number),
        Value::Bool(truth) => value.as_str().and_then(boolean) == Some(*truth),
        _ => false,
    });
    let first = meant.next()?;
    meant.all(|other| other == first).then(|| first.clone())
}
