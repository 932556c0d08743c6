//! Finds the variant that an object stands for, when it was written without that variant's form.

use serde_json::Value;

use super::validator::Validator;
use crate::schema::{Field, Kind, Object, Shape};
use crate::text::{JsonObject, likely_meant, object_of};

impl Validator<'_> {
    /// `{"days": 3}` as `{"Purge": {"days": 3}}`, and `{"List": null}` as `"List"`. None if several
    /// variants would do: the first of them may be the one that deletes.
    pub(super) fn as_variant(&self, shape: &Shape, value: &Value) -> Option<Value> {
        let (Kind::Union(branches), Value::Object(entries)) =
            (&self.schema.resolve(shape).kind, value)
        else {
            return None;
        };
        let mut objects = branches.iter().filter_map(Shape::object);
        if entries.is_empty() || objects.any(|object| self.resembles(object, entries)) {
            return None;
        }
        let readings = branches.iter().filter_map(|branch| match &branch.kind {
            Kind::Object(object) => self.as_content(object, value),
            _ => self.as_repaired(branch, &unit_variant(entries)?.into()),
        });
        let mut readings = readings.filter(|reading| self.accepts(shape, reading));
        readings.next().filter(|_| readings.next().is_none())
    }

    /// Whether any key is one of `object`'s, or nearly.
    fn resembles(&self, object: &Object, entries: &JsonObject) -> bool {
        let names = || object.fields.iter().flat_map(Field::names);
        let mut keys = entries.keys();
        keys.any(|key| self.knows(object, key) || likely_meant(key, names()).is_some())
    }

    /// `value` under the one key of `variant`.
    fn as_content(&self, variant: &Object, value: &Value) -> Option<Value> {
        let [only] = &variant.fields[..] else {
            return None;
        };
        // A free-form content would take anything.
        self.schema.resolve(&only.shape).fields().next()?;
        let content = self.as_repaired(&only.shape, value)?;
        Some(object_of([(only.name.clone(), content)]).into())
    }
}

/// The key of `{"List": null}` or `{"List": {}}`, which is how the other variants are written.
fn unit_variant(entries: &JsonObject) -> Option<&str> {
    let (name, content) = entries.iter().next().filter(|_| entries.len() == 1)?;
    let is_empty = content.is_null() || content.as_object().is_some_and(JsonObject::is_empty);
    is_empty.then_some(name)
}
