//! What clients see: the exact schema, projected onto the keywords that all of them take.

use std::fmt::Write;

use serde_json::{Value, json};

use super::words::{bare, shape_clauses};
use crate::schema::merge::either;
use crate::schema::validator::{put, put_type_and_limits, required};
use crate::schema::{Field, Kind, Null, Object, Schema, Shape, formats};
use crate::text::{JsonObject, object_of};

/// How often a recursive type is shown inside itself, at most.
const MAX_UNROLLING: usize = 2;
/// A type that refers to itself in many places is unrolled less, to stay under this size.
const MAX_UNROLLED_BYTES: usize = 5000;

impl Schema {
    pub(crate) fn published_input(&self) -> JsonObject {
        let merged;
        let root = match &self.root.kind {
            Kind::Union(branches) => {
                merged = Kind::Object(merge_branches(branches)).into();
                &merged
            }
            _ => &self.root,
        };
        let mut published = self.unrolled(root, Purpose::Input);
        published.entry("required").or_insert_with(|| json!([]));
        published
    }

    pub(crate) fn recorded_input(&self) -> JsonObject {
        Projection {
            schema: self,
            purpose: Purpose::Record,
            levels: 1,
        }
        .keywords(&self.root)
    }

    pub(crate) fn published_output(&self) -> JsonObject {
        let mut published = self.unrolled(&self.root, Purpose::Output);
        // Clients before 2026-07-28 take only an output schema that says it is an object.
        if self.root.null == Null::Refused
            && self
                .root
                .branches()
                .iter()
                .all(|branch| branch.object().is_some())
        {
            published.insert("type".into(), "object".into());
        }
        published
    }

    fn unrolled(&self, root: &Shape, purpose: Purpose) -> JsonObject {
        let mut levels = MAX_UNROLLING;
        loop {
            let published = Projection {
                schema: self,
                purpose,
                levels,
            }
            .keywords(root);
            if self.recursive.is_empty()
                || levels == 0
                || json!(published).to_string().len() <= MAX_UNROLLED_BYTES
            {
                return published;
            }
            levels -= 1;
        }
    }
}

/// No API takes a union at the root, so a flattened enum's fields stand side by side there.
fn merge_branches(branches: &[Shape]) -> Object {
    let objects: Vec<_> = branches
        .iter()
        .filter_map(|branch| Some((branch.object()?, &branch.doc)))
        .collect();
    let mut fields: Vec<Field> = Vec::new();
    for name in objects
        .iter()
        .flat_map(|(object, _)| &object.fields)
        .map(|field| &field.name)
    {
        if fields.iter().any(|field| field.name == *name) {
            continue;
        }
        let holders: Vec<_> = objects
            .iter()
            .filter_map(|(object, doc)| Some((*object, *doc, object.field(name)?)))
            .collect();
        let documented = |(_, variant_doc, field): &(_, &String, &Field)| {
            let doc = if field.shape.doc.is_empty() {
                *variant_doc
            } else {
                &field.shape.doc
            };
            Shape {
                doc: doc.clone(),
                ..field.shape.clone()
            }
        };
        let is_shared = holders
            .iter()
            .all(|(_, _, field)| field.shape == holders[0].2.shape);
        let mut shape = if is_shared {
            documented(&holders[0])
        } else {
            either(holders.iter().map(documented).collect())
        };
        let required =
            holders.len() == objects.len() && holders.iter().all(|(_, _, field)| field.required);
        let tags: Option<Vec<_>> = holders
            .iter()
            .map(|(object, ..)| object.tags().next().filter(|(tag, _)| tag != name))
            .collect();
        if let Some(tags) = tags.filter(|_| holders.len() < objects.len()) {
            let lead = if holders.iter().all(|(_, _, field)| field.required) {
                "Required, and only allowed,"
            } else {
                "Only"
            };
            let values: Vec<_> = tags.iter().map(|(_, value)| bare(value)).collect();
            add_sentence(
                &mut shape.doc,
                &format!("{lead} when {} is {}", tags[0].0, values.join(" or ")),
            );
        }
        fields.push(Field {
            name: name.clone(),
            shape,
            required,
        });
    }
    Object {
        fields,
        ..Object::default()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Input,
    /// Keeps null, and stays open so that a new field breaks no client.
    Output,
    /// An input with what clients are not shown, so that the lock file notices when that narrows.
    Record,
}

#[derive(Clone, Copy)]
struct Projection<'a> {
    schema: &'a Schema,
    purpose: Purpose,
    levels: usize,
}

impl Projection<'_> {
    fn is_output(self) -> bool {
        self.purpose == Purpose::Output
    }

    fn put_unpublished(self, keywords: &mut JsonObject, shape: &Shape) {
        let limits = &shape.limits;
        let number =
            |integer: i128| serde_json::to_value(integer).unwrap_or_else(|_| json!(integer as f64));
        put(keywords, "format", limits.format.as_deref());
        put(
            keywords,
            "not",
            limits.not_zero.then(|| json!({ "const": 0 })),
        );
        put(
            keywords,
            "allOf",
            (!limits.other.is_empty()).then(|| json!([limits.other])),
        );
        put(keywords, "writeOnly", shape.secret.then_some(true));
        match &shape.kind {
            Kind::Integer(ty) => {
                let (min, max) = limits.integer_range(*ty);
                keywords.retain(|key, _| !key.starts_with("exclusive"));
                keywords.extend([
                    ("minimum".into(), number(min)),
                    ("maximum".into(), number(max)),
                ]);
            }
            Kind::Number(largest) if *largest < f64::MAX => {
                keywords.entry("minimum").or_insert(json!(-largest));
                keywords.entry("maximum").or_insert(json!(largest));
            }
            Kind::List { head, .. } if !head.is_empty() => {
                keywords.remove("items");
                keywords.insert(
                    "prefixItems".into(),
                    head.iter().map(|member| self.keywords(member)).collect(),
                );
            }
            Kind::Object(Object {
                rest: Some(rest), ..
            }) => {
                put(
                    keywords,
                    "propertyNames",
                    rest.0
                        .limits
                        .pattern
                        .as_ref()
                        .map(|pattern| json!({ "pattern": pattern })),
                );
            }
            _ => {}
        }
    }

    fn keywords(self, shape: &Shape) -> JsonObject {
        let mut keywords = self.constraints(shape);
        if shape.null == Null::Meaningful
            || self.is_output() && shape.null == Null::Tolerated && shape.kind != Kind::Any
        {
            let mut branches = match keywords.remove("anyOf") {
                Some(Value::Array(branches)) => branches,
                _ if shape.kind == Kind::Nothing => Vec::new(),
                _ => vec![std::mem::take(&mut keywords).into()],
            };
            branches.push(json!({ "type": "null" }));
            keywords.insert("anyOf".into(), branches.into());
        }
        let default = shape
            .default
            .clone()
            .filter(|default| !shape.secret && !self.is_output() && !default.is_null())
            .map(without_nulls);
        put(
            &mut keywords,
            "description",
            Some(self.description(shape, default.as_ref())).filter(|text| !text.is_empty()),
        );
        put(&mut keywords, "default", default);
        keywords
    }

    fn constraints(self, shape: &Shape) -> JsonObject {
        let mut keywords = JsonObject::new();
        put_type_and_limits(&mut keywords, shape);
        let limits = &shape.limits;
        put(&mut keywords, "multipleOf", limits.multiple_of.clone());
        put(&mut keywords, "pattern", limits.pattern.as_deref());
        // A client that checks a result's format is stricter than the types that wrote it.
        put(
            &mut keywords,
            "format",
            limits.format.as_deref().filter(|name| {
                !self.is_output() && formats::find(name).is_some_and(|format| format.standard)
            }),
        );
        match &shape.kind {
            Kind::Integer(ty) => {
                put(
                    &mut keywords,
                    "minimum",
                    (limits.min.is_none() && (ty.min == 0 || ty.is_narrow()))
                        .then(|| json!(ty.min)),
                );
                put(
                    &mut keywords,
                    "maximum",
                    (limits.max.is_none() && ty.is_narrow()).then(|| json!(ty.max)),
                );
            }
            Kind::Choice(values) => keywords = any_of(typed_enums(values)),
            Kind::List { head, item } => {
                let members = head
                    .iter()
                    .chain(item.as_deref())
                    .map(|member| self.keywords(member));
                keywords.insert("items".into(), any_of(members.collect()).into());
            }
            Kind::Object(object) => self.put_members(&mut keywords, object),
            Kind::Union(branches) => {
                keywords = any_of(
                    branches
                        .iter()
                        .map(|branch| self.keywords(branch))
                        .collect(),
                )
            }
            Kind::Recursive(_) => {
                let target = self.schema.resolve(shape);
                keywords = match (self.levels.checked_sub(1), &target.kind) {
                    (Some(levels), _) => Self { levels, ..self }.constraints(target),
                    (None, Kind::List { .. }) => {
                        object_of([("type".into(), "array".into()), ("items".into(), json!({}))])
                    }
                    (None, _)
                        if target
                            .branches()
                            .iter()
                            .all(|branch| branch.object().is_some()) =>
                    {
                        object_of([("type".into(), "object".into())])
                    }
                    (None, _) => JsonObject::new(),
                };
            }
            _ => {}
        }
        if self.purpose == Purpose::Record {
            self.put_unpublished(&mut keywords, shape);
        }
        keywords
    }

    fn put_members(self, keywords: &mut JsonObject, object: &Object) {
        if !object.fields.is_empty() || object.rest.is_none() {
            let properties = object.fields.iter().map(|field| {
                (
                    field.name.clone(),
                    Value::Object(self.keywords(&field.shape)),
                )
            });
            keywords.insert("properties".into(), object_of(properties).into());
        }
        put(
            keywords,
            "required",
            object
                .fields
                .iter()
                .any(|field| field.required)
                .then(|| required(object)),
        );
        let rest = object
            .rest
            .as_deref()
            .map(|(_, value)| Value::Object(self.keywords(value)));
        put(
            keywords,
            "additionalProperties",
            rest.or((!self.is_output()).then_some(Value::Bool(false))),
        );
    }

    fn description(self, shape: &Shape, default: Option<&Value>) -> String {
        let mut text = shape.doc.clone();
        // The lock file holds only the author's words, so that it outlives changes to ours.
        if self.purpose != Purpose::Record {
            self.add_limits(&mut text, shape, default);
        }
        if let Some(example) = shape.example.as_ref().filter(|_| !shape.secret) {
            add_sentence(&mut text, &format!("example: {example}"));
        }
        if let Kind::Choice(values) = &shape.kind {
            for (value, doc) in values.iter().filter(|(_, doc)| !doc.is_empty()) {
                let _ = write!(
                    text,
                    "{}- {}: {doc}",
                    if text.is_empty() { "" } else { "\n" },
                    bare(value)
                );
            }
        }
        text
    }

    /// What a client that drops keywords would otherwise hide from the model.
    fn add_limits(self, text: &mut String, shape: &Shape, default: Option<&Value>) {
        if !self.is_output() {
            let mut clauses = shape_clauses(shape);
            if let Some(format) = shape.limits.format.as_deref().and_then(formats::find) {
                clauses.insert(0, format.words.into());
            }
            add_sentence(text, &clauses.join(", "));
        }
        match &shape.kind {
            Kind::List { head, .. } if !head.is_empty() => {
                let members: Vec<_> = head
                    .iter()
                    .map(|member| self.schema.expected(member, None))
                    .collect();
                add_sentence(text, &format!("in this order: {}", members.join("; ")));
            }
            Kind::Object(Object {
                rest: Some(rest), ..
            }) if rest.0 != Kind::String.into() => {
                add_sentence(
                    text,
                    &format!("each key is {}", self.schema.expected_key(&rest.0)),
                );
            }
            Kind::Recursive(_) if self.levels == 0 => {
                add_sentence(text, "has the same form as the level above")
            }
            Kind::Nothing if !self.is_output() => add_sentence(text, "always null"),
            _ => {}
        }
        if let Some(default) = default {
            add_sentence(text, &format!("default: {default}"));
        }
    }
}

fn add_sentence(text: &mut String, sentence: &str) {
    let mut letters = sentence.chars();
    let Some(first) = letters.next() else { return };
    if text.ends_with(char::is_alphanumeric) {
        text.push('.');
    }
    if !text.is_empty() {
        text.push(' ');
    }
    text.extend(first.to_uppercase().chain(letters).chain(['.']));
}

/// One `enum` per JSON type, since clients want a type beside it.
fn typed_enums(values: &[(Value, String)]) -> Vec<JsonObject> {
    let type_of = |value: &Value| match value {
        Value::String(_) => "string",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::Bool(_) => "boolean",
        Value::Array(_) => "array",
        _ => "object",
    };
    let of_type = |name: &str| {
        let members: Vec<_> = values
            .iter()
            .map(|(value, _)| value)
            .filter(|value| type_of(value) == name)
            .cloned()
            .collect();
        let items = (name == "array").then(|| ("items".into(), json!({})));
        (!members.is_empty()).then(|| {
            object_of(
                [
                    ("type".into(), name.into()),
                    ("enum".into(), members.into()),
                ]
                .into_iter()
                .chain(items),
            )
        })
    };
    ["string", "integer", "number", "boolean", "array", "object"]
        .into_iter()
        .filter_map(of_type)
        .collect()
}

fn any_of(branches: Vec<JsonObject>) -> JsonObject {
    let mut distinct: Vec<JsonObject> = Vec::new();
    for branch in branches {
        if !distinct.contains(&branch) {
            distinct.push(branch);
        }
    }
    if distinct.len() > 1 {
        object_of([("anyOf".into(), distinct.into())])
    } else {
        distinct.pop().unwrap_or_default()
    }
}

/// A default as the published schema allows it, where an absent field is never null.
fn without_nulls(value: Value) -> Value {
    match value {
        Value::Object(entries) => {
            let kept = entries.into_iter().filter(|(_, value)| !value.is_null());
            object_of(kept.map(|(key, value)| (key, without_nulls(value)))).into()
        }
        Value::Array(items) => items.into_iter().map(without_nulls).collect(),
        other => other,
    }
}
