//! Compares two recorded schemas. Arguments break callers when they take less; a result, when it
//! promises less.

use std::cmp::Ordering;

use serde_json::{Value, json};

use super::changes::{Difference, Impact, reworded};
use crate::schema::compare_numbers;

/// What is compared even where one schema is a union and the other is not.
const ANNOTATIONS: [&str; 3] = ["description", "default", "writeOnly"];
const LOWER_BOUNDS: [&str; 5] = [
    "minimum",
    "exclusiveMinimum",
    "minLength",
    "minItems",
    "minProperties",
];
const UPPER_BOUNDS: [&str; 5] = [
    "maximum",
    "exclusiveMaximum",
    "maxLength",
    "maxItems",
    "maxProperties",
];
/// Constraints that have no order, so any new one may refuse what the old one took.
const UNORDERED: [&str; 7] = [
    "pattern",
    "format",
    "multipleOf",
    "uniqueItems",
    "not",
    "propertyNames",
    "allOf",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Arguments,
    Result,
}

/// What a change does to the set of values that a schema allows.
#[derive(Clone, Copy)]
enum Effect {
    Narrows,
    Widens,
    /// It narrows a constraint that code which reads a result cannot have relied on.
    Constrains,
    /// A field or key is gone, which breaks both the caller who sends it and the one who reads it.
    Removes,
    /// A secret is none any more, so errors and the log may repeat it.
    Exposes,
    Neutral,
}

pub(super) fn between(old: &Value, new: &Value, side: Side) -> Vec<Difference> {
    let mut comparison = Comparison::new(side);
    comparison.schemas(old, new, "");
    comparison.found
}

struct Comparison {
    side: Side,
    found: Vec<Difference>,
}

impl Comparison {
    fn new(side: Side) -> Self {
        Self {
            side,
            found: Vec::new(),
        }
    }

    fn subject(&self, path: &str) -> String {
        match (self.side, path) {
            (Side::Arguments, "") => "the input".into(),
            (Side::Result, "") => "the result".into(),
            (Side::Arguments, _) => format!("argument `{path}`"),
            (Side::Result, _) => format!("result field `{path}`"),
        }
    }

    fn record(&mut self, effect: Effect, message: String) {
        let impact = match (effect, self.side) {
            (Effect::Narrows | Effect::Constrains, Side::Arguments)
            | (Effect::Widens, Side::Result)
            | (Effect::Removes, _) => Impact::Breaking,
            (Effect::Exposes, _) => Impact::WidensAccess,
            _ => Impact::Compatible,
        };
        self.keep(Difference { impact, message });
    }

    /// A recursive type, or a field that several branches share, would be reported once for each.
    fn keep(&mut self, difference: Difference) {
        if !self.found.contains(&difference) {
            self.found.push(difference);
        }
    }

    fn say(&mut self, effect: Effect, path: &str, what: &str) {
        self.record(effect, format!("{} {what}", self.subject(path)));
    }

    fn keyword(&mut self, effect: Effect, path: &str, key: &str, old: &Value, new: &Value) {
        if old[key] != new[key] {
            let subject = format!("the {key} of {}", self.subject(path));
            self.record(effect, reworded(&subject, &old[key], &new[key]));
        }
    }

    fn schemas(&mut self, old: &Value, new: &Value, path: &str) {
        if old == new {
            return;
        }
        for key in ANNOTATIONS {
            let effect = match (key, &new[key]) {
                ("writeOnly", Value::Null) => Effect::Exposes,
                _ => Effect::Neutral,
            };
            self.keyword(effect, path, key, old, new);
        }
        if takes_nothing(new) && !takes_nothing(old) {
            self.say(Effect::Narrows, path, "can no longer have a value");
        } else if old.get("anyOf").or(new.get("anyOf")).is_some() {
            self.unions(old, new, path);
        } else if self.types(old, new, path) {
            self.limits(old, new, path);
            self.enums(old, new, path);
            self.properties(old, new, path);
            self.members(old, new, path);
        } else if has_secret_member(old) && new["writeOnly"].is_null() && !has_secret_member(new) {
            self.say(Effect::Exposes, path, "no longer holds a secret");
        }
    }

    /// Pairs each old branch with the new one that differs least from it.
    fn unions(&mut self, old: &Value, new: &Value, path: &str) {
        let new = branches(new);
        let mut is_paired = vec![false; new.len()];
        for branch in branches(old) {
            let counterparts = (0..new.len()).filter(|at| is_counterpart(&branch, &new[*at]));
            let attempts = counterparts.map(|at| {
                let mut attempt = Self::new(self.side);
                attempt.schemas(&branch, &new[at], path);
                (at, attempt)
            });
            let Some((at, nearest)) = attempts.min_by_key(|(_, attempt)| attempt.cost()) else {
                self.say(
                    Effect::Narrows,
                    path,
                    &format!("can no longer be {}", label(&branch)),
                );
                continue;
            };
            is_paired[at] = true;
            for difference in nearest.found {
                self.keep(difference);
            }
        }
        for (branch, is_paired) in new.iter().zip(is_paired) {
            if !is_paired {
                self.say(
                    Effect::Widens,
                    path,
                    &format!("can now be {}", label(branch)),
                );
            }
        }
    }

    /// Orders comparisons by their breaking differences, and then by all.
    fn cost(&self) -> [usize; 2] {
        let breaking = self.found.iter().filter(|it| it.impact == Impact::Breaking);
        [breaking.count(), self.found.len()]
    }

    /// Compares the types, and says whether they are near enough to compare the rest.
    fn types(&mut self, old: &Value, new: &Value, path: &str) -> bool {
        let (before, after) = (&old["type"], &new["type"]);
        let effect = if covers(after, before) {
            Effect::Widens
        } else if covers(before, after) {
            Effect::Narrows
        } else {
            Effect::Removes
        };
        self.keyword(effect, path, "type", old, new);
        before == after || !matches!(effect, Effect::Removes) && !after.is_null()
    }

    fn limits(&mut self, old: &Value, new: &Value, path: &str) {
        for (keys, tighter) in [
            (LOWER_BOUNDS, Ordering::Greater),
            (UPPER_BOUNDS, Ordering::Less),
        ] {
            for key in keys {
                let effect = match (old[key].as_number(), new[key].as_number()) {
                    (None, Some(_)) => Effect::Constrains,
                    (Some(old), Some(new)) if compare_numbers(new, old) == tighter => {
                        Effect::Constrains
                    }
                    _ => Effect::Widens,
                };
                self.keyword(effect, path, key, old, new);
            }
        }
        for key in UNORDERED {
            let effect = match new[key] {
                Value::Null => Effect::Neutral,
                _ => Effect::Constrains,
            };
            self.keyword(effect, path, key, old, new);
        }
    }

    fn enums(&mut self, old: &Value, new: &Value, path: &str) {
        match (old.get("enum"), new.get("enum")) {
            (Some(old), Some(new)) => self.lists(old, new, path, "be"),
            (_, Some(_)) => self.keyword(Effect::Narrows, path, "enum", old, new),
            (_, None) => self.keyword(Effect::Widens, path, "enum", old, new),
        }
    }

    /// Reports the values that one list has and the other lacks. `verb` follows "can now".
    fn lists(&mut self, old: &Value, new: &Value, path: &str, verb: &str) {
        let (old, new) = (items(old), items(new));
        for value in old.iter().filter(|value| !new.contains(value)) {
            self.say(
                Effect::Narrows,
                path,
                &format!("can no longer {verb} {value}"),
            );
        }
        for value in new.iter().filter(|value| !old.contains(value)) {
            self.say(Effect::Widens, path, &format!("can now {verb} {value}"));
        }
    }

    fn properties(&mut self, old: &Value, new: &Value, path: &str) {
        let mut names = old["properties"].as_object().cloned().unwrap_or_default();
        names.extend(new["properties"].as_object().cloned().unwrap_or_default());
        for name in names.keys() {
            let path = match path {
                "" => name.clone(),
                _ => format!("{path}.{name}"),
            };
            let requires = |schema: &Value| items(&schema["required"]).iter().any(|it| it == name);
            let (before, after) = match (old["properties"].get(name), new["properties"].get(name)) {
                (Some(before), Some(after)) => (before, after),
                (_, None) => {
                    self.say(Effect::Removes, &path, "is gone");
                    continue;
                }
                (None, _) if requires(new) => {
                    self.say(Effect::Narrows, &path, "is new, and required");
                    continue;
                }
                (None, Some(after)) if old["additionalProperties"].is_object() => {
                    self.say(Effect::Neutral, &path, "is new, and optional");
                    // The key was allowed before, as one of a map's.
                    self.schemas(&old["additionalProperties"], after, &path);
                    continue;
                }
                (None, _) => {
                    self.say(Effect::Neutral, &path, "is new, and optional");
                    continue;
                }
            };
            if requires(new) && !requires(old) {
                self.say(Effect::Narrows, &path, "is now required");
            }
            if requires(old) && !requires(new) {
                self.say(Effect::Widens, &path, "is now optional");
            }
            self.lists(&before["aliases"], &after["aliases"], &path, "be called");
            self.schemas(before, after, &path);
        }
    }

    /// A tuple's members, a list's items and a map's values.
    fn members(&mut self, old: &Value, new: &Value, path: &str) {
        let length = |schema: &Value| items(&schema["prefixItems"]).len();
        for index in 0..length(old).max(length(new)) {
            if let Some((old, new)) = item(old, index).zip(item(new, index)) {
                self.schemas(old, new, &format!("{path}[{index}]"));
            }
        }
        match (old.get("items"), new.get("items")) {
            (Some(old), Some(new)) => self.schemas(old, new, &format!("{path}[]")),
            (Some(_), None) => self.say(Effect::Narrows, path, "can no longer have further items"),
            (None, _) => {}
        }
        let (old, new) = (&old["additionalProperties"], &new["additionalProperties"]);
        if old.is_object() && new.is_object() {
            self.schemas(old, new, &format!("{path}.*"));
        } else if old.is_object() {
            self.say(Effect::Removes, path, "no longer has arbitrary keys");
        } else if new.is_object() {
            self.say(Effect::Neutral, path, "now has arbitrary keys");
        }
    }
}

fn takes_nothing(schema: &Value) -> bool {
    schema["not"] == json!({})
}

/// Whether anything inside `schema` is marked as a secret.
fn has_secret_member(schema: &Value) -> bool {
    let holds_one = |member: &Value| member["writeOnly"] == true || has_secret_member(member);
    match schema {
        Value::Object(keywords) => keywords.values().any(holds_one),
        Value::Array(members) => members.iter().any(holds_one),
        _ => false,
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn item(schema: &Value, index: usize) -> Option<&Value> {
    schema["prefixItems"].get(index).or(schema.get("items"))
}

/// A schema that is no union is its own only branch, less what was already compared.
fn branches(schema: &Value) -> Vec<Value> {
    if let Some(branches) = schema["anyOf"].as_array() {
        return branches.clone();
    }
    let mut only = schema.as_object().cloned().unwrap_or_default();
    only.retain(|key, _| !ANNOTATIONS.contains(&key.as_str()));
    vec![only.into()]
}

fn covers(wide: &Value, narrow: &Value) -> bool {
    wide == narrow || wide.is_null() || wide == "number" && narrow == "integer"
}

/// The key and value that mark a tagged variant.
fn tag(branch: &Value) -> Option<(&str, &Value)> {
    let mut required = items(&branch["required"]).iter().filter_map(Value::as_str);
    required.find_map(|name| match items(&branch["properties"][name]["enum"]) {
        [only] => Some((name, only)),
        _ => None,
    })
}

fn is_counterpart(old: &Value, new: &Value) -> bool {
    let (before, after) = (&old["type"], &new["type"]);
    tag(old) == tag(new) && (covers(before, after) || covers(after, before))
}

fn label(branch: &Value) -> String {
    match (tag(branch), branch["required"].as_array()) {
        (Some((name, value)), _) => format!("the variant with {name} {value}"),
        (None, Some(keys)) => format!("an object with {}", json!(keys)),
        (None, None) => format!("of type {}", branch["type"].as_str().unwrap_or("any")),
    }
}
