//! Compares two recorded schemas. Arguments break callers when they take less; a result, when it
//! promises less.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::changes::reworded;
use crate::schema::compare_numbers;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Arguments,
    Result,
}

/// Each difference, and whether it is breaking.
pub(super) fn between(old: &Value, new: &Value, side: Side) -> Vec<(bool, String)> {
    let mut comparison = Comparison {
        side,
        found: Vec::new(),
    };
    comparison.schemas(old, new, "");
    let mut seen = BTreeSet::new();
    // A recursive type, or a field that several branches share, would be reported once for each.
    comparison
        .found
        .into_iter()
        .filter(|change| seen.insert(change.clone()))
        .collect()
}

struct Comparison {
    side: Side,
    found: Vec<(bool, String)>,
}

impl Comparison {
    fn subject(&self, path: &str) -> String {
        match (self.side, path) {
            (Side::Arguments, "") => "the input".into(),
            (Side::Result, "") => "the result".into(),
            (Side::Arguments, _) => format!("argument `{path}`"),
            (Side::Result, _) => format!("result field `{path}`"),
        }
    }

    fn add(&mut self, breaking: bool, path: &str, what: &str) {
        self.found
            .push((breaking, format!("{} {what}", self.subject(path))));
    }

    fn keyword(&mut self, breaking: bool, path: &str, key: &str, old: &Value, new: &Value) {
        self.found.push((
            breaking,
            reworded(
                &format!("the {key} of {}", self.subject(path)),
                &old[key],
                &new[key],
            ),
        ));
    }

    fn schemas(&mut self, old: &Value, new: &Value, path: &str) {
        if old == new {
            return;
        }
        for key in ["description", "default", "writeOnly"]
            .into_iter()
            .filter(|key| old[key] != new[key])
        {
            self.keyword(false, path, key, old, new);
        }
        if old.get("anyOf").or(new.get("anyOf")).is_some() {
            self.unions(old, new, path);
        } else {
            self.constraints(old, new, path);
        }
    }

    fn unions(&mut self, old: &Value, new: &Value, path: &str) {
        let (old, new) = (branches(old), branches(new));
        let mut matched = BTreeSet::new();
        for branch in &old {
            let compared = new
                .iter()
                .enumerate()
                .filter(|(_, other)| is_counterpart(branch, other))
                .map(|(index, other)| {
                    let mut attempt = Self {
                        side: self.side,
                        found: Vec::new(),
                    };
                    attempt.schemas(branch, other, path);
                    (index, attempt.found)
                });
            match compared.min_by_key(|(_, found)| {
                (
                    found.iter().filter(|(breaking, _)| *breaking).count(),
                    found.len(),
                )
            }) {
                Some((index, found)) => {
                    matched.insert(index);
                    self.found.extend(found);
                }
                None => self.add(
                    self.side == Side::Arguments,
                    path,
                    &format!("can no longer be {}", label(branch)),
                ),
            }
        }
        for (_, branch) in new
            .iter()
            .enumerate()
            .filter(|(index, _)| !matched.contains(index))
        {
            self.add(
                self.side == Side::Result,
                path,
                &format!("can now be {}", label(branch)),
            );
        }
    }

    fn constraints(&mut self, old: &Value, new: &Value, path: &str) {
        let is_arguments = self.side == Side::Arguments;
        if old["type"] != new["type"] {
            let (narrow, wide) = if is_arguments { (old, new) } else { (new, old) };
            self.keyword(
                !covers(&wide["type"], &narrow["type"]),
                path,
                "type",
                old,
                new,
            );
            if !(covers(&old["type"], &new["type"]) || covers(&new["type"], &old["type"]))
                || new["type"].is_null()
            {
                return;
            }
        }
        let bounds = [
            (
                [
                    "minimum",
                    "exclusiveMinimum",
                    "minLength",
                    "minItems",
                    "minProperties",
                ],
                Ordering::Greater,
            ),
            (
                [
                    "maximum",
                    "exclusiveMaximum",
                    "maxLength",
                    "maxItems",
                    "maxProperties",
                ],
                Ordering::Less,
            ),
        ];
        for (key, tighter) in bounds
            .into_iter()
            .flat_map(|(keys, tighter)| keys.map(|key| (key, tighter)))
            .filter(|(key, _)| old[key] != new[key])
        {
            let is_tighter = new[key].as_number().is_some_and(|bound| {
                old[key]
                    .as_number()
                    .is_none_or(|before| compare_numbers(bound, before) == tighter)
            });
            self.keyword(is_arguments && is_tighter, path, key, old, new);
        }
        for key in [
            "pattern",
            "format",
            "multipleOf",
            "uniqueItems",
            "not",
            "propertyNames",
            "allOf",
        ]
        .into_iter()
        .filter(|key| old[key] != new[key])
        {
            self.keyword(is_arguments && !new[key].is_null(), path, key, old, new);
        }
        self.choices(old, new, path);
        self.properties(old, new, path);
        let members = |schema: &Value| {
            schema["prefixItems"]
                .as_array()
                .cloned()
                .unwrap_or_default()
        };
        let (old_members, new_members) = (members(old), members(new));
        for index in 0..old_members.len().max(new_members.len()) {
            self.members(
                old_members.get(index).or(old.get("items")),
                new_members.get(index).or(new.get("items")),
                &format!("{path}[{index}]"),
            );
        }
        self.members(old.get("items"), new.get("items"), &format!("{path}[]"));
        match [old, new].map(|schema| {
            schema
                .get("additionalProperties")
                .filter(|rest| rest.is_object())
        }) {
            [Some(_), None] => self.add(true, path, "no longer has arbitrary keys"),
            [None, Some(_)] => self.add(false, path, "now has arbitrary keys"),
            [old, new] => self.members(old, new, &format!("{path}.*")),
        }
    }

    fn members(&mut self, old: Option<&Value>, new: Option<&Value>, path: &str) {
        if let (Some(old), Some(new)) = (old, new) {
            self.schemas(old, new, path);
        }
    }

    fn choices(&mut self, old: &Value, new: &Value, path: &str) {
        let is_arguments = self.side == Side::Arguments;
        match (old["enum"].as_array(), new["enum"].as_array()) {
            (Some(old), Some(new)) => {
                old.iter()
                    .filter(|value| !new.contains(value))
                    .for_each(|value| {
                        self.add(is_arguments, path, &format!("can no longer be {value}"))
                    });
                new.iter()
                    .filter(|value| !old.contains(value))
                    .for_each(|value| {
                        self.add(!is_arguments, path, &format!("can now be {value}"))
                    });
            }
            (None, None) => {}
            (_, closed) => self.keyword(is_arguments == closed.is_some(), path, "enum", old, new),
        }
    }

    fn properties(&mut self, old: &Value, new: &Value, path: &str) {
        let is_arguments = self.side == Side::Arguments;
        let names: BTreeSet<_> = [old, new]
            .into_iter()
            .filter_map(|schema| schema["properties"].as_object())
            .flat_map(|properties| properties.keys())
            .collect();
        for name in names {
            let path = if path.is_empty() {
                name.clone()
            } else {
                format!("{path}.{name}")
            };
            let [was_required, is_required] = [old, new].map(|schema| {
                schema["required"]
                    .as_array()
                    .is_some_and(|required| required.iter().any(|other| other == name))
            });
            match (old["properties"].get(name), new["properties"].get(name)) {
                (_, None) => self.add(true, &path, "is gone"),
                (None, _) => self.add(
                    is_arguments && is_required,
                    &path,
                    if is_required {
                        "is new, and required"
                    } else {
                        "is new, and optional"
                    },
                ),
                (Some(old), Some(new)) => {
                    if was_required != is_required {
                        self.add(
                            is_arguments == is_required,
                            &path,
                            if is_required {
                                "is now required"
                            } else {
                                "is now optional"
                            },
                        );
                    }
                    self.schemas(old, new, &path);
                }
            }
        }
    }
}

/// A schema that is no union is its own only branch, less what was already compared.
fn branches(schema: &Value) -> Vec<Value> {
    let bare = || {
        schema
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(key, _)| !["description", "default", "writeOnly"].contains(&key.as_str()))
    };
    schema["anyOf"].as_array().cloned().unwrap_or_else(|| {
        vec![
            bare()
                .map(|(key, value)| (key.clone(), value.clone()))
                .collect(),
        ]
    })
}

fn covers(wide: &Value, narrow: &Value) -> bool {
    wide == narrow || wide.is_null() || wide == "number" && narrow == "integer"
}

/// The key and value that mark a tagged variant.
fn tag(branch: &Value) -> Option<(&str, &Value)> {
    let required = branch["required"]
        .as_array()?
        .iter()
        .filter_map(Value::as_str);
    required
        .filter_map(|name| {
            Some((
                name,
                branch["properties"][name]["enum"]
                    .as_array()
                    .filter(|values| values.len() == 1)?
                    .first()?,
            ))
        })
        .next()
}

fn is_counterpart(old: &Value, new: &Value) -> bool {
    tag(old) == tag(new)
        && (covers(&old["type"], &new["type"]) || covers(&new["type"], &old["type"]))
}

fn label(branch: &Value) -> String {
    match (tag(branch), branch["required"].as_array()) {
        (Some((name, value)), _) => format!("the variant with {name} {value}"),
        (None, Some(keys)) => format!("an object with {}", json!(keys)),
        (None, None) => format!("of type {}", branch["type"].as_str().unwrap_or("any")),
    }
}
