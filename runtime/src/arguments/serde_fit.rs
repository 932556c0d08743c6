//! Predicts what serde takes, which is more than a schema does: it knows no bounds, skips unknown
//! keys, and reads a struct from a list. An untagged enum becomes the first variant that serde takes.

use serde_json::Value;

use super::validator::{Validator, visit_members};
use crate::schema::{ExtraKeys, Kind, Limits, Object, Shape, integer_of};
use crate::text::JsonObject;

/// What serde does with a value. Of two members' fits, the greater holds for the whole.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Takes,
    /// The value breaks a limit. A `Uuid` checks its own; `#[schemars(range(..))]` checks nothing.
    Unless,
    Refuses,
}

impl Validator<'_> {
    pub(super) fn serde_fit(&self, shape: &Shape, value: &Value) -> Fit {
        if value.is_null() && shape.takes_null() {
            return Fit::Takes;
        }
        let shape = self.schema.resolve(shape);
        // Passing over a variant by its keys costs no step, as an enum may have hundreds.
        if lacks_a_field(shape, value) || !self.spend(1) {
            return Fit::Refuses;
        }
        let fit = match (&shape.kind, value) {
            (Kind::Union(branches), _) => {
                let fits = branches.iter().map(|branch| self.serde_fit(branch, value));
                fits.min().unwrap_or(Fit::Refuses)
            }
            (Kind::Integer(ty), _) => {
                let integer = value.as_number().and_then(integer_of);
                takes_if(integer.is_some_and(|it| Limits::default().admit_integer(it, *ty)))
            }
            (Kind::Number(largest), _) => match value.as_f64() {
                Some(number) if number.abs() > *largest => Fit::Unless,
                number => takes_if(number.is_some()),
            },
            // serde also reads the unit variant `"a"` from `{"a": null}`.
            (Kind::Enum(_), Value::Object(entries)) if entries.len() == 1 => {
                let is_variant = |(key, content): (&String, &Value)| {
                    content.is_null() && self.accepts(shape, &key.as_str().into())
                };
                takes_if(entries.iter().all(is_variant))
            }
            (Kind::Enum(_), _) => takes_if(self.accepts(shape, value)),
            (Kind::List { .. }, Value::Array(items)) => {
                let fit = |(index, item)| match shape.item(index) {
                    Some(shape) => self.serde_fit(shape, item),
                    None => Fit::Unless,
                };
                worst(&mut items.iter().enumerate().map(fit))
            }
            (Kind::Object(object), Value::Object(entries)) => self.entries_fit(object, entries),
            (Kind::Object(object), Value::Array(items)) if object.is_struct => {
                self.list_as_struct_fit(object, items)
            }
            _ => takes_if(self.is_for(shape, value)),
        };
        match fit {
            Fit::Takes if !self.is_within_limits(shape, value) => Fit::Unless,
            _ => fit,
        }
    }

    fn entries_fit(&self, object: &Object, entries: &JsonObject) -> Fit {
        let fit = |(key, value): (&String, &Value)| match object.value(key) {
            Some(shape) if self.knows(object, key) => self.serde_fit(shape, value),
            Some(_) => Fit::Refuses,
            None => takes_if(object.extra_keys != ExtraKeys::Denied),
        };
        worst(&mut entries.iter().map(fit))
    }

    /// The schema has lost the order of optional fields, so an item may be for any of them.
    fn list_as_struct_fit(&self, object: &Object, items: &[Value]) -> Fit {
        let is_ordered = object.fields.iter().all(|field| field.required);
        let fit = |(index, item)| {
            let fields = if is_ordered {
                &object.fields[index..=index]
            } else {
                &object.fields[..]
            };
            let fits = fields.iter().map(|it| self.serde_fit(&it.shape, item));
            fits.min().unwrap_or(Fit::Refuses)
        };
        let read = items.iter().enumerate().take(object.fields.len());
        match worst(&mut read.map(fit)) {
            Fit::Takes if items.len() != object.fields.len() => Fit::Unless,
            fit => fit,
        }
    }

    /// Spends a step for each value that serde might read. It tries an untagged union's branches
    /// in turn, each to its full depth, so even a valid value can cost exponential time.
    pub(super) fn spend_on_reading(&self, shape: &Shape, value: &Value) {
        if !self.spend(1) {
            return;
        }
        let shape = self.schema.resolve(shape);
        if let Kind::Union(branches) = &shape.kind {
            for branch in self.candidates(branches, value) {
                self.spend_on_reading(branch, value);
            }
        }
        visit_members(shape, value, &mut |shape, member| {
            self.spend_on_reading(shape, member);
        });
    }
}

/// Whether an object lacks a required field of `shape`, or has another tag.
fn lacks_a_field(shape: &Shape, value: &Value) -> bool {
    let (Some(object), Value::Object(entries)) = (shape.object(), value) else {
        return false;
    };
    object
        .fields
        .iter()
        .any(|field| match entries.get(&field.name) {
            Some(given) => field.tag().is_some_and(|tag| given != tag.value),
            None => field.required,
        })
}

fn takes_if(takes: bool) -> Fit {
    if takes { Fit::Takes } else { Fit::Refuses }
}

/// Stops at the first refusal, as serde does.
fn worst(fits: &mut dyn Iterator<Item = Fit>) -> Fit {
    let mut worst = Fit::Takes;
    for fit in fits {
        worst = worst.max(fit);
        if worst == Fit::Refuses {
            break;
        }
    }
    worst
}
