//! Finds `#[serde(alias)]` on a struct's fields, which its schema does not show.
//!
//! serde tells a deserializer all names of a struct's fields, but not which belong together. So
//! the type is asked: given both `colour` and `color`, it complains that `color` is there twice.

use serde_json::Value;

use crate::decode::{Blame, Path, Reader, Step, UNREADABLE};
use crate::schema::{Field, Kind, Object, Schema, Shape};
use crate::table::Decode;
use crate::text::JsonObject;

struct Alias {
    /// The fields of the struct, by which it is recognised wherever it stands.
    names: Vec<String>,
    field: &'static str,
    alias: &'static str,
}

/// Adds the aliases to `shape`, and to the recursive types of `schema`.
///
/// # Errors
/// If the schema has a field that is none of serde's names: its value would be dropped.
pub(super) fn add_serde_aliases(
    shape: &mut Shape,
    schema: &mut Schema,
    decode: Decode,
) -> Result<(), String> {
    let mut search = Search {
        schema,
        decode,
        path: Path::default(),
        found: Vec::new(),
        unread: None,
    };
    search.visit(shape);
    if let Some(field) = search.unread {
        return Err(format!(
            "its schema has a field `{field}` that serde does not read; rename with `#[serde(..)]`, and not with `#[schemars(..)]`"
        ));
    }
    let found = search.found;
    if found.is_empty() {
        return Ok(());
    }
    let mut add = |object: &mut Object| {
        for alias in &found {
            alias.add_to(object);
        }
    };
    shape.change_objects(&mut add);
    for recursive in schema.recursive.values_mut() {
        recursive.change_objects(&mut add);
    }
    Ok(())
}

impl Alias {
    fn add_to(&self, object: &mut Object) {
        if !object
            .fields
            .iter()
            .map(|field| &field.name)
            .eq(&self.names)
        {
            return;
        }
        for field in &mut object.fields {
            if field.name == self.field && !field.is_called(self.alias) {
                field.aliases.push(self.alias.into());
            }
        }
    }
}

struct Search<'a> {
    schema: &'a Schema,
    decode: Decode,
    path: Path,
    found: Vec<Alias>,
    /// A field that the schema has and the type lacks.
    unread: Option<String>,
}

impl Search<'_> {
    fn visit(&mut self, shape: &Shape) {
        match &shape.kind {
            Kind::List { .. } => {
                if let Some(first) = shape.item(0) {
                    self.visit_member(Step::Index(0), first);
                }
            }
            Kind::Object(object) => {
                self.find_aliases(object);
                for field in &object.fields {
                    self.visit_member(Step::Key(field.name.clone()), &field.shape);
                }
                // A key that is both a text and an integer.
                if let Some(map) = &object.rest {
                    self.visit_member(Step::Key("1".into()), &map.value);
                }
            }
            Kind::Union(branches) => {
                for branch in branches {
                    self.visit(branch);
                }
            }
            _ => {}
        }
    }

    fn visit_member(&mut self, step: Step, shape: &Shape) {
        self.path.0.push(step);
        self.visit(shape);
        self.path.0.pop();
    }

    fn find_aliases(&mut self, object: &Object) {
        let Some(Blame::NoStruct(keys)) = self.complaint_about(UNREADABLE.into()) else {
            return;
        };
        // A tag has only one value, so nothing is lost with it.
        let is_unread = |field: &&Field| field.tag().is_none() && !keys.contains(&&*field.name);
        if let Some(field) = object.fields.iter().find(is_unread) {
            self.unread = Some(field.name.clone());
        }
        for alias in keys.iter().filter(|key| object.field(key).is_none()) {
            let mut fields = object.fields.iter();
            if let Some(field) = fields.find_map(|field| self.duplicate_of(alias, field)) {
                self.found.push(Alias {
                    names: object.fields.iter().map(|it| it.name.clone()).collect(),
                    field,
                    alias,
                });
            }
        }
    }

    /// The field's name, if the type takes `alias` for it. The first of the two values is read
    /// before the second key is seen, so it has to be valid.
    fn duplicate_of(&self, alias: &str, field: &Field) -> Option<&'static str> {
        let value = if field.shape.takes_null() {
            Value::Null
        } else {
            self.schema.example(&field.shape)
        };
        let mut both = JsonObject::new();
        both.insert(field.name.clone(), value.clone());
        both.insert(alias.into(), value);
        match self.complaint_about(both.into())? {
            Blame::Duplicate(name) if name == field.name => Some(name),
            _ => None,
        }
    }

    /// What the type says about `value` at the current path, with nothing else around it.
    fn complaint_about(&self, mut value: Value) -> Option<Blame> {
        for step in self.path.0.iter().rev() {
            value = match step {
                Step::Index(_) => vec![value].into(),
                Step::Key(key) => {
                    let mut holder = JsonObject::new();
                    holder.insert(key.clone(), value);
                    holder.into()
                }
            };
        }
        let error = (self.decode)(Reader::of(&value)).err()?;
        (error.path() == self.path).then(|| error.blame())
    }
}
