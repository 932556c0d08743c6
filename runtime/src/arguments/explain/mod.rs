//! Finds what the schema refuses in a call, as deep as the caller's intent is clear.

mod disclosure;
mod keys;
mod unions;

use serde_json::Value;

pub(super) use self::disclosure::Disclosure;
use super::fault::{self, Fault};
use super::scalars::may_be_rounded;
use super::signature::Signature;
use super::validator::Validator;
use crate::call::wording::ASK_THE_USER;
use crate::decode::{Path, Step, embedded};
use crate::schema::{Condition, Kind, Shape};
use crate::text::JsonObject;

pub(super) const MAX_FAULTS: usize = 10;

/// How many keys are left out in turn, to find the one that a condition forbids.
const MAX_KEYS_TO_TRY: usize = 32;

const ROUNDED: &str = " A number this long may have been rounded on its way: copy its digits from \
                       where you found them, and put them in quotes.";

const BROKEN_JSON: &str = " Your text is broken JSON, or has a key twice: mend it, and send all of it in place of the example's value.";
const TOO_COSTLY: &str = " This text takes too long to check against the pattern: make it shorter.";

/// The first [`MAX_FAULTS`] faults, and some more if there are more.
pub(super) fn faults(
    signature: &Signature,
    validator: &Validator<'_>,
    arguments: &Value,
) -> Vec<Fault> {
    let mut report = Report::new(signature, validator, arguments, Path::default());
    report.value(&signature.schema.root, arguments);
    report.faults
}

/// Walks the arguments beside their schema, and collects the faults.
pub(super) struct Report<'a> {
    signature: &'a Signature,
    validator: &'a Validator<'a>,
    arguments: &'a Value,
    disclosure: Disclosure<'a>,
    /// Where the walk is.
    path: Path,
    pub(super) faults: Vec<Fault>,
}

impl<'a> Report<'a> {
    pub(super) fn new(
        signature: &'a Signature,
        validator: &'a Validator<'a>,
        arguments: &'a Value,
        path: Path,
    ) -> Self {
        Self {
            signature,
            validator,
            arguments,
            disclosure: Disclosure::new(signature, arguments),
            path,
            faults: Vec::new(),
        }
    }

    fn is_full(&self) -> bool {
        fault::count(&self.faults) > MAX_FAULTS || self.validator.is_exhausted()
    }

    fn member(&mut self, step: impl FnOnce() -> Step, shape: &Shape, value: &Value) {
        let is_leaf = !value.is_array() && !value.is_object();
        if self.is_full() || is_leaf && self.validator.accepts(shape, value) {
            return;
        }
        self.path.0.push(step());
        self.value(shape, value);
        self.path.0.pop();
    }

    /// Reports the faults among the members of `value`, or else `value` as a whole.
    pub(super) fn value(&mut self, shape: &Shape, value: &Value) {
        let resolved = self.validator.schema.resolve(shape);
        let before = self.faults.len();
        let are_members_checked = match (&resolved.kind, value) {
            // Paths inside a secret would repeat its keys.
            _ if shape.secret => false,
            (Kind::Object(_) | Kind::Union(_), Value::Object(entries))
                if self.wrapper(resolved, entries) =>
            {
                return;
            }
            (Kind::Union(branches), Value::Array(_) | Value::Object(_)) => {
                return self.union(shape, branches, value);
            }
            (Kind::Object(object), Value::Object(entries)) => {
                self.entries(object, entries);
                true
            }
            (Kind::List { .. }, Value::Array(items)) if has_valid_outline(resolved, value) => {
                for (index, item) in items.iter().enumerate() {
                    let shape = resolved.item(index).unwrap_or(resolved);
                    self.member(|| Step::Index(index), shape, item);
                }
                true
            }
            _ => false,
        };
        let is_valid = || {
            if are_members_checked {
                self.validator.is_within_limits(resolved, value)
                    && (std::ptr::eq(shape, resolved)
                        || self.validator.is_within_limits(shape, value))
            } else {
                self.validator.accepts(shape, value)
            }
        };
        if self.faults.len() > before || self.is_full() || is_valid() {
            return;
        }
        if let Value::Object(entries) = value
            && !shape.secret
        {
            self.conditions(resolved, entries, value);
        }
        if self.faults.len() == before {
            self.invalid(shape, value);
        }
    }

    /// Traces the first condition that an object breaks to its members.
    fn conditions(&mut self, shape: &Shape, entries: &JsonObject, value: &Value) {
        let validator = self.validator;
        let mut conditions = shape.limits.conditions.iter();
        let Some(broken) = conditions.find(|it| !validator.holds(it, shape, value)) else {
            return;
        };
        let consequence = validator.consequence(broken, value);
        if let Some(consequence) = consequence.filter(|it| it.kind != Kind::Nothing) {
            return self.value(consequence, value);
        }
        if let Condition::PatternKeys { .. } | Condition::OtherKeys { .. } = broken {
            for (key, member) in entries {
                if let Some(shape) = validator.shape_for_key(broken, key) {
                    self.member(|| Step::Key(key.clone()), shape, member);
                }
            }
            return;
        }
        let is_the_cause = |key: &&String| {
            let mut without = entries.clone();
            without.remove(*key);
            validator.accepts(shape, &without.into())
        };
        if let Some(key) = entries
            .keys()
            .rev()
            .take(MAX_KEYS_TO_TRY)
            .find(is_the_cause)
        {
            let expected = "it to be left out beside the other keys";
            self.faults
                .push(Fault::unwanted(self.path.key(key), expected));
        }
    }

    pub(super) fn invalid(&mut self, shape: &Shape, value: &Value) {
        let validator = self.validator;
        let path = self.path.clone();
        let is_forbidden = shape.kind == Kind::Nothing && !shape.takes_null();
        if is_forbidden && matches!(path.0.last(), Some(Step::Key(_))) {
            return self.faults.push(Fault::unwanted(path, "it to be left out"));
        }
        let got = self.disclosure.got(&path, shape, value);
        let expected = validator.schema.expected(shape, Some(value));
        let Proposal { example, note } = self.proposal(&path, shape, value);
        let wants_text = validator.is_for(shape, &"".into()) && !validator.is_for(shape, value);
        let cause = if wants_text && may_be_rounded(value) {
            ROUNDED
        } else if is_broken_json(validator, shape, value) {
            BROKEN_JSON
        } else if is_too_costly(validator, shape, value) {
            TOO_COSTLY
        } else {
            ""
        };
        let fault = Fault::invalid(path, got, "", &expected, example);
        self.faults.push(fault.with_note(note).with_note(cause));
    }

    /// Reports that the field `name` of the current object is missing.
    pub(super) fn missing(&mut self, name: &str, shape: &Shape) {
        let path = self.path.key(name);
        // A condition only names the field, which the object itself describes.
        let described = || self.validator.shape_at(&path, self.arguments);
        let shape = match shape.kind {
            Kind::Any => described().unwrap_or(shape),
            _ => shape,
        };
        let expected = self.validator.schema.expected(shape, None);
        let example = self.signature.example_at(&path, shape);
        let fault = Fault::missing(path, &expected, example);
        self.faults.push(fault.with_note(secrecy(shape)));
    }

    /// What to put at `path` in place of `value`: the caller's own value wherever some reading of
    /// it fits and may be repeated, and filler otherwise.
    fn proposal(&self, path: &Path, shape: &Shape, value: &Value) -> Proposal {
        let own = self.reading(path, shape, value);
        match &own {
            Some(own) if self.disclosure.may_offer(shape, own) => Proposal {
                note: loss(value, own),
                example: own.clone(),
            },
            _ => self.filler(path, shape, value, own.as_ref()),
        }
    }

    fn reading(&self, path: &Path, shape: &Shape, value: &Value) -> Option<Value> {
        if !self.disclosure.may_read(path, value) {
            return None;
        }
        // `{"value": "Graz"}` for a text. Where secrets may be about, the key could name one.
        let inside_only_key = || match value.as_object() {
            Some(entries) if entries.len() == 1 && !self.disclosure.is_wary => {
                self.validator.salvage(shape, entries.values().next()?)
            }
            _ => None,
        };
        self.validator
            .salvage(shape, value)
            .or_else(inside_only_key)
    }

    /// `reading` is what `value` could have been mended to.
    fn filler(
        &self,
        path: &Path,
        shape: &Shape,
        value: &Value,
        reading: Option<&Value>,
    ) -> Proposal {
        // Filler of the caller's own JSON type makes the more useful example.
        let is_open = shape.example.is_none() && !shape.secret;
        let mut branches = shape.branches().iter();
        let branch = branches.find(|branch| is_open && self.validator.is_for(branch, value));
        let fits = self.validator.accepts(shape, reading.unwrap_or(value));
        let is_unread = !path.is_root() && !self.disclosure.may_read(path, value);
        let note = if shape.secret {
            ""
        } else if fits {
            " Your own value is not repeated here: send it in place of the example's."
        } else if is_unread {
            " Your own value is too large to repeat here: send it in the example's form."
        } else {
            ""
        };
        Proposal {
            example: self.signature.example_at(path, branch.unwrap_or(shape)),
            note,
        }
    }
}

struct Proposal {
    example: Value,
    /// A sentence about what the example leaves out, or nothing.
    note: &'static str,
}

fn loss(sent: &Value, example: &Value) -> &'static str {
    match (sent.as_array(), example.as_array()) {
        (Some(sent), None) if sent.len() > 1 => " It takes one value: call the tool once for each.",
        (Some(sent), Some(kept)) if kept.len() < sent.len() => {
            let is_kept = |item| kept.contains(item) || kept.first().is_some_and(Value::is_array);
            if sent.iter().all(is_kept) {
                ""
            } else {
                " Send the other items in another call."
            }
        }
        _ => "",
    }
}

fn secrecy(shape: &Shape) -> &'static str {
    if shape.secret { ASK_THE_USER } else { "" }
}

/// Whether a list's length and uniqueness are right, so that its items can be blamed one by one.
fn has_valid_outline(list: &Shape, value: &Value) -> bool {
    let length = value.as_array().map_or(0, Vec::len);
    let has_room = length == 0 || list.item(length - 1).is_some();
    has_room && list.limits.admit(value)
}

/// Whether `value` is refused only because a pattern of `shape` could not decide on it.
fn is_too_costly(validator: &Validator<'_>, shape: &Shape, value: &Value) -> bool {
    let pattern = validator.schema.resolve(shape).limits.pattern.as_ref();
    let asked = pattern.zip(value.as_str());
    validator.has_guessed() && asked.is_some_and(|(pattern, text)| pattern.try_match(text).is_err())
}

/// Whether `value` is a text that starts as the object which `shape` wants, and is none.
fn is_broken_json(validator: &Validator<'_>, shape: &Shape, value: &Value) -> bool {
    let text = value.as_str().unwrap_or_default();
    text.trim_start().starts_with('{')
        && validator.is_for(shape, &JsonObject::new().into())
        && !validator.is_for(shape, value)
        && embedded(text).is_none()
}
