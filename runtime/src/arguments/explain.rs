//! Finds what the schema refuses in a call, as deep as the caller's intent is clear.

use serde_json::Value;

use super::fault::Fault;
use super::judge::{Judge, MAX_DEPTH};
use crate::decode::{Path, Step};
use crate::schema::{Field, Kind, Object, Shape};
use crate::text::{JsonObject, MAX_ECHO, echo, likely_meant, listed, to_json};

pub(super) const MAX_FAULTS: usize = 10;

/// The first [`MAX_FAULTS`] faults, and one more if there are more.
pub(super) fn faults(judge: &Judge, arguments: &Value) -> Vec<Fault> {
    let mut report = Report {
        judge,
        path: Path::default(),
        faults: Vec::new(),
    };
    report.value(&judge.schema.root, arguments);
    report.faults.truncate(MAX_FAULTS + 1);
    report.faults
}

struct Report<'a> {
    judge: &'a Judge<'a>,
    path: Path,
    faults: Vec<Fault>,
}

impl Report<'_> {
    fn is_full(&self) -> bool {
        self.faults.len() > MAX_FAULTS || self.judge.is_exhausted()
    }

    fn member(&mut self, step: impl FnOnce() -> Step, shape: &Shape, value: &Value) {
        let is_leaf = !value.is_array() && !value.is_object();
        if self.is_full() || is_leaf && self.judge.accepts(shape, value) {
            return;
        }
        self.path.0.push(step());
        self.value(shape, value);
        self.path.0.pop();
    }

    fn value(&mut self, shape: &Shape, value: &Value) {
        let resolved = self.judge.schema.resolve(shape);
        let before = self.faults.len();
        match (&resolved.kind, value) {
            // Paths inside a secret would repeat its keys.
            _ if shape.secret => {}
            (Kind::Union(branches), Value::Array(_) | Value::Object(_)) => {
                return self.union(shape, branches, value);
            }
            (Kind::Object(object), Value::Object(entries)) => {
                self.entries(object, entries);
                if self.faults.len() > before || resolved.limits.admit(value) {
                    return;
                }
            }
            (Kind::List { .. }, Value::Array(items))
                if resolved.limits.admit(value)
                    && items
                        .len()
                        .checked_sub(1)
                        .is_none_or(|last| resolved.item(last).is_some()) =>
            {
                let shaped = items
                    .iter()
                    .enumerate()
                    .filter_map(|(index, item)| Some((index, resolved.item(index)?, item)));
                return shaped.for_each(|(index, shape, item)| {
                    self.member(|| Step::Index(index), shape, item)
                });
            }
            _ => {}
        }
        if !self.judge.accepts(shape, value) {
            self.invalid(shape, value);
        }
    }

    fn invalid(&mut self, shape: &Shape, value: &Value) {
        let schema = self.judge.schema;
        let choices = shape.branches().iter().flat_map(|branch| {
            if let Kind::Choice(values) = &branch.kind {
                &values[..]
            } else {
                &[]
            }
        });
        let meant = value
            .as_str()
            .filter(|_| !shape.secret)
            .and_then(|written| {
                likely_meant(written, choices.filter_map(|(choice, _)| choice.as_str()))
            });
        // The caller's own kind of value makes the more useful example.
        let branch = shape.branches().iter().find(|branch| {
            shape.example.is_none() && !shape.secret && self.judge.is_for(branch, value)
        });
        let example = meant.map_or_else(|| schema.example(branch.unwrap_or(shape)), Value::from);
        // A free-form object may carry another tool's arguments, secrets included.
        let is_free_form = shape
            .object()
            .and_then(|object| object.rest.as_deref())
            .is_some_and(|(_, member)| member.kind == Kind::Any);
        let elided = Value::from("...");
        let got =
            (!shape.secret).then_some(if is_free_form && (value.is_string() || value.is_array()) {
                &elided
            } else {
                value
            });
        self.faults.push(Fault::invalid(
            &self.path,
            got,
            "",
            &schema.expected(shape, got),
            example,
        ));
    }

    fn union(&mut self, shape: &Shape, branches: &[Shape], value: &Value) {
        let judge = self.judge;
        let candidates: Vec<_> = judge.candidates(branches, value).collect();
        if let [only] = candidates[..] {
            return self.value(only, value);
        }
        match judge.read_as(branches, value) {
            Some((_, true)) => return,
            Some((shadow, false))
                if candidates.iter().any(|branch| judge.accepts(branch, value)) =>
            {
                return self.value(shadow, value);
            }
            _ => {}
        }
        let same_type = branches.iter().filter(|branch| judge.is_for(branch, value));
        let pool = if candidates.is_empty() {
            same_type.collect()
        } else {
            candidates
        };
        let before = self.faults.len();
        let has_every_key = |branch: &&Shape| {
            branch
                .object()
                .zip(value.as_object())
                .is_some_and(|(object, entries)| entries.keys().all(|key| judge.knows(object, key)))
        };
        let named = self
            .branch_by_misspelt_tag(&pool, value)
            .filter(has_every_key);
        if let Some(branch) = named.or_else(|| judge.likeliest(pool.iter().copied(), value)) {
            let mut value = value.clone();
            self.tags(branch, branches, &mut value);
            judge.repair_as(
                branch,
                branches,
                &mut value,
                MAX_DEPTH.saturating_sub(self.path.0.len()),
            );
            self.value(branch, &value);
        }
        if self.faults.len() == before {
            self.invalid(shape, value);
        }
    }

    fn branch_by_misspelt_tag<'s>(&self, pool: &[&'s Shape], value: &Value) -> Option<&'s Shape> {
        let tag_of = |branch: &'s Shape| branch.object()?.tags().next();
        let (name, _) = pool.iter().find_map(|branch| tag_of(branch))?;
        let meant = likely_meant(
            value.get(name)?.as_str()?,
            pool.iter().filter_map(|branch| tag_of(branch)?.1.as_str()),
        )?;
        pool.iter()
            .copied()
            .find(|branch| tag_of(branch).is_some_and(|(_, tag)| tag == meant))
    }

    /// Reports a wrong or missing tag with all its choices, and sets the one of `branch`.
    fn tags(&mut self, branch: &Shape, all: &[Shape], value: &mut Value) {
        let (judge, Value::Object(entries)) = (self.judge, value) else {
            return;
        };
        let Some(object) = judge.schema.resolve(branch).object() else {
            return;
        };
        for (name, wanted) in object.tags() {
            let mut choices: Vec<_> = judge
                .tags(all)
                .filter(|(other, _)| *other == name)
                .map(|(_, choice)| (choice.clone(), String::new()))
                .collect();
            choices.dedup();
            let expected = judge.schema.expected(&Kind::Choice(choices).into(), None);
            match entries.insert(name.into(), wanted.clone()) {
                Some(given) if given == *wanted => {}
                Some(given) => self.faults.push(Fault::invalid(
                    &self.path.key(name),
                    Some(&given),
                    "",
                    &expected,
                    wanted.clone(),
                )),
                None => self.faults.push(Fault::missing(
                    self.path.key(name),
                    false,
                    &expected,
                    wanted.clone(),
                )),
            }
        }
    }

    fn entries(&mut self, object: &Object, entries: &JsonObject) {
        let schema = self.judge.schema;
        let mut absent: Vec<&Field> = object
            .fields
            .iter()
            .filter(|field| !entries.contains_key(&field.name))
            .collect();
        let unknown = entries
            .iter()
            .filter(|(key, _)| !self.judge.knows(object, key))
            .take(MAX_FAULTS + 1);
        let unknown: Vec<_> = unknown
            .map(|(key, value)| self.unknown(object, key, value, &mut absent))
            .collect();
        for field in &object.fields {
            match entries.get(&field.name) {
                Some(value) => self.member(|| Step::Key(field.name.clone()), &field.shape, value),
                None if field.required
                    && !self.is_full()
                    && absent.iter().any(|absent| absent.name == field.name) =>
                {
                    let Field { name, shape, .. } = field;
                    self.faults.push(Fault::missing(
                        self.path.key(name),
                        shape.secret,
                        &schema.expected(shape, None),
                        schema.example(shape),
                    ));
                }
                None => {}
            }
        }
        if let Some((_, shape)) = object.rest.as_deref() {
            let judge = self.judge;
            let mapped = entries
                .iter()
                .filter(|(key, _)| object.field(key).is_none() && judge.knows(object, key));
            mapped.for_each(|(key, value)| self.member(|| Step::Key(key.clone()), shape, value));
        }
        self.faults.extend(unknown);
    }

    /// A field that the key seems to mean is taken out of `absent`.
    fn unknown(
        &self,
        object: &Object,
        key: &str,
        value: &Value,
        absent: &mut Vec<&Field>,
    ) -> Fault {
        let (schema, path) = (self.judge.schema, self.path.key(key));
        let meant = likely_meant(key, absent.iter().map(|field| field.name.as_str()));
        let Some(at) = absent
            .iter()
            .position(|field| Some(field.name.as_str()) == meant)
        else {
            let expected = match (object.rest.as_deref(), object.fields.is_empty()) {
                (Some((keys, _)), _) => format!("a key that is {}", schema.expected_key(keys)),
                (None, true) if self.path.0.is_empty() => "no arguments".into(),
                (None, true) => "no keys".into(),
                (None, false) => format!(
                    "only: {}",
                    crate::text::cut(
                        &listed(object.fields.iter().map(|field| field.name.clone())),
                        240
                    )
                ),
            };
            return Fault::unknown(path, &expected);
        };
        let Field { name, shape, .. } = absent.remove(at);
        // A value that spells "Example:" would be taken for the start of the example.
        let is_short = |own: &Value| {
            !shape.secret
                && echo(own).chars().count() <= MAX_ECHO
                && !to_json(own).contains("Example:")
        };
        let own = is_short(value).then(|| value.clone()).map(|mut own| {
            self.judge.repair(shape, &mut own, MAX_DEPTH);
            own
        });
        let example = own
            .filter(|own| self.judge.accepts(shape, own))
            .unwrap_or_else(|| schema.example(shape));
        Fault::misspelt(path, self.path.key(name), shape.secret, example)
    }
}
