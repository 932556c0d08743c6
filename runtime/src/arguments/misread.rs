//! Reads valid arguments with serde, and makes sure that it read them as they were validated.
//!
//! serde can succeed with another value than was sent, in two ways:
//!
//! - An untagged enum becomes the first variant that serde takes. With `Brief { id }` before
//!   `Full { id, force }`, `{"id": 1, "force": true}` is valid as `Full` and read as `Brief`.
//!   [`Fit`] predicts this, and the errors that serde [raised](Raised) settle what it leaves open.
//! - A flattened `Option` becomes `None` at any error. `{"step": 7}` without its sibling `after`
//!   is valid, since schemars cannot require `after`, and the 7 is lost. The schema does not show
//!   which fields belong together, so the arguments are read again with `step` made unreadable:
//!   if the complaint about `after` goes away, both are in the struct that was dropped.

use std::ptr;

use serde_json::Value;

use super::serde_fit::Fit;
use super::signature::{Input, Receiver, Signature};
use super::validator::{Validator, visit_members};
use crate::decode::{Blame, Complaint, Path, Raised, ReadError, UNREADABLE};
use crate::schema::{Field, Kind, Object, Shape};
use crate::table::Erased;
use crate::text::object_of;

/// Why valid arguments cannot be given to the function.
pub(super) enum Misread<'s> {
    Refused(DecodeError),
    /// serde reads the value at `path` as `branch`, for which it is not valid.
    OtherVariant {
        path: Path,
        branch: &'s Shape,
    },
    /// Without the field at this path, serde drops the fields that belong with it.
    Incomplete(Path),
}

/// What a deserializer refused.
pub(super) struct DecodeError {
    pub(super) path: Path,
    pub(super) reason: String,
    pub(super) blame: Blame,
}

impl Misread<'_> {
    pub(super) fn path(&self) -> &Path {
        match self {
            Self::Refused(DecodeError { path, .. })
            | Self::OtherVariant { path, .. }
            | Self::Incomplete(path) => path,
        }
    }
}

impl Signature {
    /// The values of the parameters that the model supplies, from `arguments` that are valid.
    pub(super) fn read<'s>(
        &'s self,
        validator: &Validator<'s>,
        arguments: &Value,
    ) -> Result<Vec<Erased>, Misread<'s>> {
        validator.refill();
        let Receiver::Typed(inputs) = &self.receiver else {
            let mut complete = arguments.clone();
            validator.add_defaults(&self.schema.root, &mut complete);
            return Ok(vec![Box::new(complete)]);
        };
        let Decoded { values, raised } = decode(inputs, arguments);
        let values = values.map_err(|error| {
            Misread::Refused(DecodeError {
                path: error.path(),
                reason: error.to_string(),
                blame: error.blame(),
            })
        })?;
        if !self.has_untagged && raised.complaints().next().is_none() {
            return Ok(values);
        }

        let mut audit = Audit {
            validator,
            inputs,
            arguments,
            raised: &raised,
            has_untagged: self.has_untagged,
            suspects: Vec::new(),
            sent: Vec::new(),
        };
        audit.visit(&self.schema.root, arguments);
        match audit.other_variant().or_else(|| audit.dropped_member()) {
            Some(misread) => Err(misread),
            None => Ok(values),
        }
    }
}

struct Decoded {
    values: Result<Vec<Erased>, ReadError>,
    raised: Raised,
}

fn decode(inputs: &[Input], arguments: &Value) -> Decoded {
    // What is left from an earlier read is not this one's.
    Raised::take();
    let values = inputs.iter().map(|input| input.read(arguments)).collect();
    Decoded {
        values,
        raised: Raised::take(),
    }
}

/// The check of one read that succeeded.
struct Audit<'a, 's> {
    validator: &'a Validator<'s>,
    inputs: &'a [Input],
    arguments: &'a Value,
    /// What serde swallowed.
    raised: &'a Raised,
    has_untagged: bool,
    suspects: Vec<Suspect<'a, 's>>,
    sent: Vec<Sent<'a, 's>>,
}

/// A branch that serde may have taken in place of the valid one.
struct Suspect<'a, 's> {
    branch: &'s Shape,
    grounds: Grounds,
    /// The first value for which that is so, and how many there are.
    value: &'a Value,
    count: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Grounds {
    /// It comes first, and serde takes the value.
    Earlier,
    /// It comes first, and serde takes the value unless the type checks its own limits.
    EarlierUnlessChecked,
    /// It comes later, and serde gets to it if the valid branch's type is stricter than its schema.
    Later,
}

/// The values that were sent for one field, in the order of the arguments.
struct Sent<'a, 's> {
    object: &'s Object,
    field: &'s Field,
    values: Vec<&'a Value>,
}

impl<'a, 's> Audit<'a, 's> {
    fn visit(&mut self, shape: &'s Shape, value: &'a Value) {
        let shape = self.validator.schema.resolve(shape);
        match (&shape.kind, value) {
            (_, Value::Null) => {}
            (Kind::Union(branches), _) => self.visit_union(branches, value),
            (Kind::Object(object), Value::Object(entries)) => {
                for (key, member) in entries {
                    self.note_sent(object, key, member);
                    if let Some(shape) = object.value(key) {
                        self.visit(shape, member);
                    }
                }
            }
            _ => visit_members(shape, value, &mut |shape, item| self.visit(shape, item)),
        }
    }

    fn visit_union(&mut self, branches: &'s [Shape], value: &'a Value) {
        let validator = self.validator;
        let Some(valid) = validator.branch_of(branches, value) else {
            return;
        };
        let mut others = branches.iter();
        for earlier in others.by_ref().take_while(|it| !ptr::eq(*it, valid)) {
            match validator.serde_fit(earlier, value) {
                Fit::Takes => self.suspect(earlier, Grounds::Earlier, value),
                Fit::Unless => self.suspect(earlier, Grounds::EarlierUnlessChecked, value),
                Fit::Refuses => {}
            }
        }
        if self.raised.refusals > 0
            && let Some(next) = others.find(|it| validator.serde_fit(it, value) != Fit::Refuses)
            && !validator.accepts(next, value)
        {
            self.suspect(next, Grounds::Later, value);
        }
        self.visit(valid, value);
    }

    fn suspect(&mut self, branch: &'s Shape, grounds: Grounds, value: &'a Value) {
        let mut known = self.suspects.iter_mut();
        match known.find(|it| ptr::eq(it.branch, branch) && it.grounds == grounds) {
            Some(known) => known.count += 1,
            None => self.suspects.push(Suspect {
                branch,
                grounds,
                value,
                count: 1,
            }),
        }
    }

    fn note_sent(&mut self, object: &'s Object, key: &str, value: &'a Value) {
        let Some(field) = object.field(key).filter(|_| !value.is_null()) else {
            return;
        };
        match self.sent.iter_mut().find(|it| ptr::eq(it.field, field)) {
            Some(sent) => sent.values.push(value),
            None => self.sent.push(Sent {
                object,
                field,
                values: vec![value],
            }),
        }
    }

    /// How many values serde had to refuse to get past earlier branches to the valid ones.
    fn refusals_needed(&self) -> usize {
        let suspects = self.suspects.iter();
        let doubts = suspects.filter(|it| it.grounds == Grounds::EarlierUnlessChecked);
        doubts.map(|doubt| doubt.count).sum()
    }

    fn other_variant(&self) -> Option<Misread<'s>> {
        let needed = self.refusals_needed();
        let suspect = self.suspects.iter().find(|suspect| {
            let was_taken = match suspect.grounds {
                Grounds::Earlier => true,
                Grounds::EarlierUnlessChecked => self.raised.refusals < needed,
                Grounds::Later => self.raised.refusals > needed,
            };
            was_taken && self.is_read_by_trial(suspect.value)
        })?;
        Some(Misread::OtherVariant {
            path: Path::of(suspect.value, self.arguments)?,
            branch: suspect.branch,
        })
    }

    /// Whether an untagged enum reads `value`. A hand-written `anyOf` may stand for any type.
    fn is_read_by_trial(&self, value: &Value) -> bool {
        let raised = self.decode_without(&[value]).raised;
        ptr::eq(value, self.arguments) || raised.unmatched > 0 || raised.unreadable > 1
    }

    /// Fields are read in order until one fails, so the last field that silences a complaint is
    /// the one at fault.
    fn dropped_member(&self) -> Option<Misread<'s>> {
        let has_unexplained_refusal = self.raised.refusals > self.refusals_needed();
        for sent in self.sent.iter().rev() {
            let mut complaints: Vec<_> = self.raised.complaints().collect();
            complaints.retain(|complaint| match complaint {
                Complaint::Missing(name) => {
                    !sent.field.required && sent.object.field(name).is_some_and(|it| !it.required)
                }
                Complaint::Refusal(_) => has_unexplained_refusal,
                Complaint::Mismatch => !self.has_untagged,
            });
            if complaints.is_empty() || self.silenced(&complaints, &sent.values).is_none() {
                continue;
            }
            let lengths: Vec<_> = (1..sent.values.len()).collect();
            let is_innocent =
                |end: &usize| self.silenced(&complaints, &sent.values[..*end]).is_none();
            let index = lengths.partition_point(is_innocent);
            let complaint = self.silenced(&complaints, &sent.values[..=index])?;
            let path = Path::of(sent.values[index], self.arguments)?;
            let reason = match complaint {
                Complaint::Missing(name) => {
                    return Some(Misread::Incomplete(path.parent().key(name)));
                }
                Complaint::Refusal(reason) => reason.clone(),
                Complaint::Mismatch => String::new(),
            };
            let blame = Blame::Value;
            return Some(Misread::Refused(DecodeError {
                path,
                reason,
                blame,
            }));
        }
        None
    }

    /// A complaint that comes less often once `values` are unreadable, if serde still succeeds.
    fn silenced<'c>(
        &self,
        complaints: &[&'c Complaint],
        values: &[&Value],
    ) -> Option<&'c Complaint> {
        let Decoded { values, raised } = self.decode_without(values);
        let mut complaints = complaints.iter().copied().filter(|_| values.is_ok());
        complaints.find(|complaint| raised.count_of(complaint) < self.raised.count_of(complaint))
    }

    fn decode_without(&self, mut values: &[&Value]) -> Decoded {
        decode(self.inputs, &with_unreadable(self.arguments, &mut values))
    }
}

/// A copy of `value` in which `targets` are unreadable. They are borrowed from it, in its order.
fn with_unreadable(value: &Value, targets: &mut &[&Value]) -> Value {
    let is_target = targets.first().is_some_and(|next| ptr::eq(*next, value));
    if is_target {
        *targets = &targets[1..];
    }
    // A target is copied too, to pass the targets inside it.
    let mut copy_of = |member| with_unreadable(member, targets);
    let copy = match value {
        Value::Array(items) => items.iter().map(copy_of).collect(),
        Value::Object(entries) => {
            object_of(entries.iter().map(|(key, it)| (key.clone(), copy_of(it)))).into()
        }
        _ => value.clone(),
    };
    if is_target { UNREADABLE.into() } else { copy }
}
