//! Explains an object's keys: those that are missing, and what the unknown ones were meant to be.

use serde_json::Value;

use super::{MAX_FAULTS, Proposal, Report, secrecy};
use crate::arguments::fault::Fault;
use crate::decode::{Step, embedded};
use crate::schema::{Field, Object, Shape};
use crate::text::{JsonObject, cut, likely_meant, listed};

/// The most keys inside a wrapper that get a line.
const MAX_WRAPPED: usize = 64;

impl Report<'_> {
    pub(super) fn entries(&mut self, object: &Object, entries: &JsonObject) {
        let validator = self.validator;
        let mut absent: Vec<&Field> = object.fields.iter().collect();
        absent.retain(|field| !entries.contains_key(&field.name));
        let unknown = entries
            .iter()
            .filter(|(key, _)| !validator.knows(object, key));

        let mut unknown_faults = Vec::new();
        let mut strays = Vec::new();
        for (key, value) in unknown.take(MAX_FAULTS + 1) {
            match take_field_meant_by(key, &mut absent) {
                Some(field) => unknown_faults.push(self.misspelt(object, key, value, field)),
                None => strays.push((key, value)),
            }
        }
        if let [(key, value)] = strays[..]
            && object.field_called(key).is_none()
            && let Some(field) = self.take_field_that_fits(value, &mut absent)
        {
            unknown_faults.push(self.misspelt(object, key, value, field));
        } else {
            unknown_faults.extend(strays.iter().map(|(key, _)| self.stray(object, key)));
        }

        for field in &object.fields {
            let is_absent = absent.iter().any(|absent| absent.name == field.name);
            if let Some(value) = entries.get(&field.name) {
                self.member(|| Step::Key(field.name.clone()), &field.shape, value);
            } else if field.required && is_absent && !self.is_full() {
                self.missing(&field.name, &field.shape);
            }
        }
        if let Some(map) = &object.rest {
            for (key, value) in entries {
                if object.field(key).is_none() && validator.knows(object, key) {
                    self.member(|| Step::Key(key.clone()), &map.value, value);
                }
            }
        }
        self.faults.extend(unknown_faults);
    }

    /// The one missing field that would take `value`, whatever its key was.
    fn take_field_that_fits<'f>(
        &self,
        value: &Value,
        absent: &mut Vec<&'f Field>,
    ) -> Option<&'f Field> {
        let is_light = self.disclosure.may_read(&self.path.key(""), value);
        let fits = |field: &Field| {
            if is_light {
                self.validator.as_repaired(&field.shape, value).is_some()
            } else {
                self.validator.accepts(&field.shape, value)
            }
        };
        let mut fitting = (0..absent.len()).filter(|at| absent[*at].required && fits(absent[*at]));
        match (fitting.next(), fitting.next()) {
            (Some(only), None) => Some(absent.remove(only)),
            _ => None,
        }
    }

    fn misspelt(&self, object: &Object, key: &str, value: &Value, field: &Field) -> Fault {
        let path = self.path.key(&field.name);
        // Where secrets may be about, a key that could mean something else could mean one of them.
        let names = object.fields.iter().flat_map(Field::names);
        let is_certain = likely_meant(key, names).is_some_and(|name| field.is_called(name))
            && !self.resembles_a_secret(object, key);
        let Proposal { example, note } = if is_certain || !self.disclosure.is_wary {
            self.proposal(&path, &field.shape, value)
        } else {
            self.filler(&path, &field.shape, value, None)
        };
        let fault = Fault::misspelt(self.path.key(key), path, example);
        fault.with_note(note).with_note(secrecy(&field.shape))
    }

    fn resembles_a_secret(&self, object: &Object, key: &str) -> bool {
        let schema = self.validator.schema;
        let secrets = object
            .fields
            .iter()
            .filter(|it| schema.holds_secret(&it.shape));
        likely_meant(key, secrets.flat_map(Field::names)).is_some()
    }

    /// An unknown key that stands for nothing that is missing.
    fn stray(&self, object: &Object, key: &str) -> Fault {
        let path = self.path.key(key);
        if let Some(field) = object.field_called(key) {
            let expected = format!("only one of {key} and {}, which mean the same", field.name);
            return Fault::unwanted(path, &expected);
        }
        let expected = match &object.rest {
            Some(map) => format!(
                "a key that is {}",
                self.validator.schema.expected_key(&map.key)
            ),
            None if !object.fields.is_empty() => {
                let names = listed(object.fields.iter().map(|field| field.name.clone()));
                format!("only: {}", cut(&names, 240))
            }
            None if self.path.is_root() => "no arguments".into(),
            None => "no keys".into(),
        };
        Fault::unknown(path, &expected)
    }

    /// Reports fields that were sent one level too deep, as in `{"arguments": {"town": "Graz"}}`,
    /// and says whether there were any. What else is wrong shows once they are moved.
    pub(super) fn wrapper(&mut self, shape: &Shape, entries: &JsonObject) -> bool {
        let mut objects = shape.branches().iter().map(Shape::object);
        if objects.any(|object| object.is_some_and(|object| object.rest.is_some())) {
            return false;
        }
        let is_unknown = |key: &str| !shape.fields().any(|field| field.is_called(key));
        let unknown = entries.iter().filter(|(key, _)| is_unknown(key));
        for (wrapper, value) in unknown.take(MAX_FAULTS) {
            let parsed = value.as_str().and_then(embedded);
            let Value::Object(inner) = parsed.as_ref().unwrap_or(value) else {
                continue;
            };
            let mut absent: Vec<&Field> = shape.fields().collect();
            absent.retain(|field| !entries.contains_key(&field.name));
            let is_misspelt =
                take_field_meant_by(wrapper, &mut absent.clone()).is_some_and(|field| {
                    self.validator
                        .is_for(&field.shape, &JsonObject::new().into())
                });
            let names_a_field = |key: &String| absent.iter().any(|field| field.is_called(key));
            let known = inner.keys().filter(|key| names_a_field(key)).count();
            if !is_misspelt && known > 0 && 2 * known >= inner.len() {
                self.unwrap(wrapper, inner, absent);
                return true;
            }
        }
        false
    }

    fn unwrap(&mut self, wrapper: &str, inner: &JsonObject, mut absent: Vec<&Field>) {
        let before = self.faults.len();
        for (key, value) in inner.iter().take(MAX_WRAPPED) {
            // The branches of a union may each have a field of this name.
            let named: Vec<_> = absent
                .iter()
                .copied()
                .filter(|it| it.is_called(key))
                .collect();
            let fitting = named
                .iter()
                .find(|it| self.validator.accepts(&it.shape, value));
            let exact = fitting.or(named.first()).copied();
            let is_free = |field: &&Field| !inner.contains_key(&field.name);
            let near = || take_field_meant_by(key, &mut absent).filter(is_free);
            let Some(field) = exact.or_else(near) else {
                continue;
            };
            let path = self.path.key(&field.name);
            let is_secret_somewhere = named.iter().any(|it| it.shape.secret);
            let is_doubtful = is_secret_somewhere || exact.is_none() && self.disclosure.is_wary;
            let Proposal { example, note } = if is_doubtful {
                self.filler(&path, &field.shape, value, None)
            } else {
                self.proposal(&path, &field.shape, value)
            };
            let mut fault = Fault::wrapped(self.path.key(wrapper), path, example);
            fault.continues = self.faults.len() > before;
            self.faults
                .push(fault.with_note(note).with_note(secrecy(&field.shape)));
        }
    }
}

fn take_field_meant_by<'f>(key: &str, absent: &mut Vec<&'f Field>) -> Option<&'f Field> {
    let meant = likely_meant(key, absent.iter().copied().flat_map(Field::names))?;
    let at = absent.iter().position(|field| field.is_called(meant))?;
    Some(absent.remove(at))
}
