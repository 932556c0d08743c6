//! Writes a refusal, and rehearses the retry: with the examples applied, the call has to pass the
//! schema and the deserializers. What the rehearsal turns up is added.

use serde_json::Value;

use super::explain::{self, MAX_FAULTS};
use super::fault::Fault;
use super::judge::{Judge, MAX_DEPTH};
use super::signature::{Misread, Signature};
use crate::decode::{Path, Step};
use crate::schema::{Kind, Shape};
use crate::text::{cut, one_line};

/// How many strings inside one value are tried, when serde cannot say which it refused.
const MAX_SUSPECTS: usize = 8;
/// Larger arguments get the first fault that a deserializer finds, without a search for more.
const MAX_WEIGHT_TO_SEARCH: usize = 5000;

pub(super) fn write(
    signature: &Signature,
    judge: &Judge,
    arguments: &Value,
    weight: usize,
) -> String {
    judge.refill();
    let mut refusal = Refusal {
        signature,
        judge,
        arguments,
        faults: explain::faults(judge, arguments),
        searches: weight <= MAX_WEIGHT_TO_SEARCH,
    };
    for _ in 0..if refusal.searches { 2 * MAX_FAULTS } else { 2 } {
        if refusal.faults.len() > MAX_FAULTS || !refusal.rehearse() {
            break;
        }
    }
    let mut faults = refusal.faults;
    if faults.len() > MAX_FAULTS {
        faults.truncate(MAX_FAULTS);
        faults[MAX_FAULTS - 1]
            .finding
            .push_str(" More faults follow these ten.");
    }
    faults
        .iter()
        .map(Fault::to_string)
        .collect::<Vec<_>>()
        .join("\n")
}

struct Refusal<'a> {
    signature: &'a Signature,
    judge: &'a Judge<'a>,
    arguments: &'a Value,
    faults: Vec<Fault>,
    searches: bool,
}

impl Refusal<'_> {
    /// Whether another rehearsal could find more.
    fn rehearse(&mut self) -> bool {
        self.judge.refill();
        let mut retry = self.arguments.clone();
        self.faults.iter().for_each(|fault| fault.apply(&mut retry));
        self.judge
            .repair(&self.judge.schema.root, &mut retry, MAX_DEPTH);
        let (fault, is_mended) = match explain::faults(self.judge, &retry).into_iter().next() {
            Some(fault) => (fault, true),
            None => match self.signature.first_misread(&retry) {
                Some(misread) => self.deserializer_fault(&misread, &mut retry),
                None => return false,
            },
        };
        self.add(fault, retry);
        is_mended
    }

    /// Where the new fault overlaps an example that was already given, that example is improved.
    fn add(&mut self, fault: Fault, mut retry: Value) {
        fault.apply(&mut retry);
        let Some(path) = fault.place() else { return };
        if fault.example.is_none() {
            // What lies under a key that has to go no longer matters.
            self.faults
                .retain(|earlier| !earlier.place().is_some_and(|place| place.is_within(path)));
        }
        let mut is_covered = false;
        for (given, example) in self
            .faults
            .iter_mut()
            .filter_map(|earlier| earlier.example.as_mut())
        {
            if given.is_within(path) || path.is_within(given) {
                if given.is_within(path) {
                    given.clone_from(path);
                }
                *example = given.get(&retry).cloned().unwrap_or_default();
                is_covered = true;
            }
        }
        if !is_covered {
            self.faults.push(fault);
        }
    }

    /// The fault, and whether its example is known to get past the deserializer.
    fn deserializer_fault(&self, misread: &Misread, retry: &mut Value) -> (Fault, bool) {
        let schema = self.judge.schema;
        // serde's own message for an untagged enum names the Rust type and nothing else.
        let reason = if misread.reason.contains("did not match any variant") {
            String::new()
        } else {
            one_line(&cut(&misread.reason, 160))
        };
        let top = Path(misread.path.0.iter().take(1).cloned().collect());
        if let Some(secret) = self.shape_at(&top, retry).filter(|shape| shape.secret) {
            return (
                Fault::invalid(
                    &top,
                    None,
                    "",
                    &schema.expected(secret, None),
                    schema.example(secret),
                ),
                false,
            );
        }
        if misread.is_key {
            let expected = if reason.is_empty() {
                "another key, or none".into()
            } else {
                format!("another key ({reason})")
            };
            return (Fault::unknown(misread.path.clone(), &expected), true);
        }
        let mut suspects = Vec::new();
        if let Some(value) = misread.path.get(retry).filter(|value| !value.is_string()) {
            collect_strings(value, &misread.path, &mut suspects);
        }
        // The root has no name to hang an example on, so there a field stands in for it.
        let first_field = || {
            schema
                .root
                .fields()
                .next()
                .map(|field| Path::default().key(&field.name))
        };
        let place = if misread.path.0.is_empty() {
            first_field().unwrap_or_default()
        } else {
            misread.path.clone()
        };
        suspects.push(place.clone());
        let mended = suspects
            .into_iter()
            .filter(|_| self.searches)
            .find_map(|path| Some((self.working_example(&path, misread, retry)?, path)));
        let is_mended = mended.is_some();
        let any = Shape::default();
        let (example, path) = mended.unwrap_or_else(|| {
            (
                schema.example(self.shape_at(&place, retry).unwrap_or(&any)),
                place,
            )
        });
        let (shape, got) = (
            self.shape_at(&path, retry).unwrap_or(&any),
            path.get(retry).unwrap_or(&Value::Null),
        );
        (
            Fault::invalid(
                &path,
                Some(got),
                &reason,
                &schema.expected(shape, Some(got)),
                example,
            ),
            is_mended,
        )
    }

    fn working_example(&self, path: &Path, misread: &Misread, retry: &mut Value) -> Option<Value> {
        let shape = self.shape_at(path, retry)?;
        let original = path.get(retry).cloned();
        let candidates = self.judge.schema.alternative_examples(shape).into_iter();
        let found = candidates
            .filter(|candidate| self.judge.accepts(shape, candidate))
            .find(|candidate| {
                path.put(retry, Some(candidate.clone()));
                self.signature
                    .first_misread(retry)
                    .is_none_or(|next| !next.path.is_within(&misread.path))
            });
        path.put(retry, original);
        found
    }

    fn shape_at(&self, path: &Path, arguments: &Value) -> Option<&Shape> {
        let judge = self.judge;
        let (mut shape, mut value) = (&judge.schema.root, arguments);
        for step in &path.0 {
            shape = judge.schema.resolve(shape);
            while let Kind::Union(branches) = &shape.kind {
                shape = judge
                    .schema
                    .resolve(judge.likeliest(judge.candidates(branches, value), value)?);
            }
            shape = match step {
                Step::Key(key) => shape.object()?.value(key)?,
                Step::Index(index) => shape.item(*index)?,
            };
            value = step.get(value).unwrap_or(&Value::Null);
        }
        Some(shape)
    }
}

fn collect_strings(value: &Value, path: &Path, found: &mut Vec<Path>) {
    match value {
        _ if found.len() == MAX_SUSPECTS => {}
        Value::String(_) => found.push(path.clone()),
        Value::Array(items) => items
            .iter()
            .take(MAX_SUSPECTS)
            .enumerate()
            .for_each(|(index, item)| collect_strings(item, &path.join(Step::Index(index)), found)),
        Value::Object(entries) => entries
            .iter()
            .take(4 * MAX_SUSPECTS)
            .for_each(|(key, value)| collect_strings(value, &path.key(key), found)),
        _ => {}
    }
}
