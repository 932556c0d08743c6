//! Writes a refusal, and rehearses the retry: with the examples applied, the call has to pass the
//! schema and the deserializers. What the rehearsal turns up is added.

use serde_json::Value;

use super::explain::{self, Disclosure, MAX_FAULTS, Report};
use super::fault::{self, Fault};
use super::misread::{DecodeError, Misread};
use super::salvage;
use super::signature::Signature;
use super::validator::{MAX_DEPTH, Validator};
use crate::call::wording::Got;
use crate::decode::{Blame, Path, Step};
use crate::schema::Shape;
use crate::text::{cut, one_line};

/// How many strings inside one value are tried, when serde cannot say which it refused.
const MAX_SUSPECTS: usize = 8;
/// Larger arguments get the first fault that a deserializer finds, without a search for more.
const MAX_WEIGHT_TO_SEARCH: usize = 5000;

/// A line for each fault. None if no fault was found within the validator's budget.
pub(super) fn write<'a>(
    signature: &'a Signature,
    validator: &'a Validator<'a>,
    arguments: &'a Value,
    weight: usize,
) -> Option<String> {
    validator.refill();
    let mut refusal = Refusal {
        signature,
        validator,
        arguments,
        faults: explain::faults(signature, validator, arguments),
        searches: weight <= MAX_WEIGHT_TO_SEARCH,
    };
    let rehearsals = if refusal.searches { 2 * MAX_FAULTS } else { 2 };
    for _ in 0..rehearsals {
        if fault::count(&refusal.faults) > MAX_FAULTS || refusal.rehearse() == Progress::Done {
            break;
        }
    }

    let mut faults = refusal.faults;
    if fault::count(&faults) > MAX_FAULTS {
        while fault::count(&faults) > MAX_FAULTS {
            faults.pop();
        }
        let last = faults.pop()?;
        faults.push(last.with_note(" More faults follow these ten."));
    }
    let lines: Vec<_> = faults.iter().map(Fault::to_string).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

struct Refusal<'a> {
    signature: &'a Signature,
    validator: &'a Validator<'a>,
    arguments: &'a Value,
    faults: Vec<Fault>,
    searches: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    /// A fault was found and mended, so another rehearsal could find more.
    Mended,
    /// The retry passes, or no example is known that would get it further.
    Done,
}

impl<'a> Refusal<'a> {
    fn rehearse(&mut self) -> Progress {
        let (signature, validator) = (self.signature, self.validator);
        validator.refill();
        let mut retry = self.arguments.clone();
        for fault in &self.faults {
            fault.apply(&mut retry);
        }
        validator.repair(&signature.schema.root, &mut retry, MAX_DEPTH);
        let mut faults = explain::faults(signature, validator, &retry);
        let mut progress = Progress::Mended;
        if faults.is_empty() {
            // The walk may have ended for lack of steps, and serde has no budget.
            if validator.is_exhausted() {
                return Progress::Done;
            }
            faults = match signature.read(validator, &retry) {
                Ok(_) => return Progress::Done,
                Err(Misread::Refused(error)) => {
                    let (fault, outcome) = self.deserializer_fault(&error, &mut retry);
                    progress = outcome;
                    vec![fault]
                }
                Err(misread) => self.misread_faults(&misread, &retry),
            };
        }
        // The later faults may follow from the first, unless they are its further lines.
        let lines = 1 + faults.iter().skip(1).take_while(|it| it.continues).count();
        for fault in faults.into_iter().take(lines) {
            self.add(fault, &mut retry);
        }
        progress
    }

    /// Where the new fault overlaps an example that was already given, that example is improved.
    fn add(&mut self, fault: Fault, retry: &mut Value) {
        fault.apply(retry);
        let Some(path) = fault.place() else { return };
        if let Some(removed) = &fault.remove {
            // What lies under a key that has to go no longer matters.
            let is_moot = |earlier: &Fault| {
                earlier
                    .place()
                    .is_some_and(|place| place.is_within(removed))
                    && earlier
                        .remove
                        .as_ref()
                        .is_none_or(|it| it.is_within(removed))
            };
            self.faults.retain(|earlier| !is_moot(earlier));
        }
        let mut is_covered = false;
        for example in self.faults.iter_mut().filter_map(|it| it.example.as_mut()) {
            if example.path.is_within(path) {
                example.path.clone_from(path);
            }
            if path.is_within(&example.path)
                && let Some(improved) = example.path.get(retry)
            {
                example.value.clone_from(improved);
                is_covered = true;
            }
        }
        if !is_covered {
            self.faults.push(fault);
        }
    }

    /// Says what is wrong with the value for the variant or struct that serde reads it as.
    fn misread_faults(&self, misread: &Misread<'a>, retry: &Value) -> Vec<Fault> {
        let validator = self.validator;
        let mut path = misread.path().clone();
        if let Some(secret) = self.enclosing_secret(&path, retry) {
            return vec![secret];
        }
        let any = Shape::default();
        let shape = validator.shape_at(&path, retry).unwrap_or(&any);
        let value = path.get(retry).unwrap_or(&Value::Null);
        let Misread::OtherVariant { branch, .. } = misread else {
            let Some(Step::Key(name)) = path.0.pop() else {
                return Vec::new();
            };
            let mut report = Report::new(self.signature, validator, retry, path);
            report.missing(&name, shape);
            return report.faults;
        };
        let mut report = Report::new(self.signature, validator, retry, path);
        report.value(branch, value);
        report.faults
    }

    /// The fault for the outermost secret on the way to `path`, since nothing inside may be named.
    fn enclosing_secret(&self, path: &Path, retry: &Value) -> Option<Fault> {
        (1..=path.0.len()).find_map(|length| {
            let outer = Path(path.0[..length].into());
            let shape = self.validator.shape_at(&outer, retry)?;
            let expected = shape
                .secret
                .then(|| self.validator.schema.expected(shape, None))?;
            let example = self.signature.example_at(&outer, shape);
            Some(Fault::invalid(outer, Got::Secret, "", &expected, example))
        })
    }

    fn deserializer_fault(&self, error: &DecodeError, retry: &mut Value) -> (Fault, Progress) {
        if let Some(secret) = self.enclosing_secret(&error.path, retry) {
            return (secret, Progress::Done);
        }
        // A deserializer's reason may quote any part of the value that it was given.
        let is_near_secret = self.signature.secret_example_at(&error.path).is_some();
        let reason = if is_near_secret {
            String::new()
        } else {
            one_line(&cut(&error.reason, 160))
        };
        if error.blame == Blame::Key {
            let expected = if reason.is_empty() {
                "another key, or none".into()
            } else {
                format!("another key ({reason})")
            };
            return (
                Fault::unknown(error.path.clone(), &expected),
                Progress::Mended,
            );
        }

        let suspects = self.suspects(&error.path, retry);
        let mut searched = suspects.iter().filter(|_| self.searches);
        let mended =
            searched.find_map(|path| Some((path, self.working_example(path, error, retry)?)));
        let path = mended
            .as_ref()
            .map_or(&suspects[suspects.len() - 1], |(path, _)| path)
            .clone();
        let any = Shape::default();
        let shape = self.validator.shape_at(&path, retry).unwrap_or(&any);
        let (example, progress) = match mended {
            Some((_, example)) => (example, Progress::Mended),
            None => (self.signature.example_at(&path, shape), Progress::Done),
        };
        let value = path.get(retry).unwrap_or(&Value::Null);
        let got = Disclosure::new(self.signature, self.arguments).got(&path, shape, value);
        let reason = if got.shown().is_some() || !self.signature.has_secrets {
            &reason
        } else {
            ""
        };
        let expected = self.validator.schema.expected(shape, got.shown());
        (
            Fault::invalid(path, got, reason, &expected, example),
            progress,
        )
    }

    /// The places that a deserializer may have refused at `path`, the value as a whole last.
    fn suspects(&self, path: &Path, retry: &Value) -> Vec<Path> {
        let mut suspects = Vec::new();
        if let Some(value) = path.get(retry).filter(|value| !value.is_string()) {
            collect_strings(value, path, &mut suspects);
        }
        // Paths inside a secret would repeat its keys.
        suspects.retain(|suspect| self.enclosing_secret(&suspect.parent(), retry).is_none());
        // The root has no name to hang an example on, so there a field stands in for it.
        let first_field = self.validator.schema.root.fields().next();
        suspects.push(match first_field {
            Some(field) if path.is_root() => path.key(&field.name),
            _ => path.clone(),
        });
        suspects
    }

    /// The caller's text in the forms that its format usually has, where it may be repeated. Only
    /// the type can check a format such as chrono's date and time without an offset.
    fn own_readings(&self, path: &Path, shape: &Shape, retry: &Value) -> Vec<Value> {
        let Some(value) = path.get(retry).filter(|_| shape.limits.format.is_some()) else {
            return Vec::new();
        };
        let disclosure = Disclosure::new(self.signature, self.arguments);
        let mut readings = salvage::texts(&shape.limits, value);
        readings.retain(|reading| disclosure.may_offer(shape, reading));
        readings
    }

    /// A value for `path` that gets the call past `error`.
    fn working_example(
        &self,
        path: &Path,
        error: &DecodeError,
        retry: &mut Value,
    ) -> Option<Value> {
        let validator = self.validator;
        let shape = validator.shape_at(path, retry)?;
        let original = retry.clone();
        let mut candidates = self.own_readings(path, shape, retry);
        candidates.push(self.signature.example_at(path, shape));
        candidates.extend(validator.schema.alternative_examples(shape));
        candidates.retain(|candidate| validator.accepts(shape, candidate));
        let working = candidates.into_iter().find(|candidate| {
            path.set(retry, candidate.clone());
            let next = self.signature.read(validator, retry).err();
            next.is_none_or(|next| !next.path().is_within(&error.path))
        });
        *retry = original;
        working
    }
}

fn collect_strings(value: &Value, path: &Path, found: &mut Vec<Path>) {
    match value {
        _ if found.len() == MAX_SUSPECTS => {}
        Value::String(_) => found.push(path.clone()),
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate().take(MAX_SUSPECTS) {
                collect_strings(item, &path.join(Step::Index(index)), found);
            }
        }
        Value::Object(entries) => {
            for (key, value) in entries.iter().take(4 * MAX_SUSPECTS) {
                collect_strings(value, &path.key(key), found);
            }
        }
        _ => {}
    }
}
