//! Reads the keywords that become a [`Condition`].

use std::mem::discriminant;
use std::ops::RangeInclusive;

use serde_json::{Value, json};

use super::keywords::Keywords;
use super::objects::{open_object, required_fields};
use super::{Mode, Parser, constrained};
use crate::schema::{Condition, ExtraKeys, Field, Kind, Limits, Object, Shape, is_same_value};

const LOGIC: [&str; 10] = [
    "not",
    "if",
    "then",
    "else",
    "contains",
    "minContains",
    "maxContains",
    "dependentRequired",
    "dependentSchemas",
    "dependencies",
];
const KEYS: [&str; 3] = ["patternProperties", "propertyNames", "additionalProperties"];

impl<'a> Parser<'a> {
    /// Nothing is merged here: each part of the schema stays a condition of its own.
    pub(super) fn literal_shape(&mut self, keywords: Keywords<'a>) -> Shape {
        let shape = self.own_shape(keywords, Mode::Literal);
        let mut limits = self.conditions(keywords, Mode::Literal);
        let conditions = &mut limits.conditions;
        if let Some(address) = keywords.text("$ref") {
            conditions.push(Condition::also(self.reference(address, Mode::Literal)));
        }
        for part in keywords.list("allOf") {
            conditions.push(Condition::also(self.shape(part, Mode::Literal)));
        }
        for (key, count) in [("anyOf", 1..=usize::MAX), ("oneOf", 1..=1)] {
            if keywords.has(key) {
                conditions.push(self.matches(keywords.list(key), count));
            }
        }
        if keywords.has("properties") {
            let names = keywords.entries("properties").map(|(name, _)| name.clone());
            conditions.push(Condition::Properties(names.collect()));
        }
        if let Some(value) = keywords.get("unevaluatedProperties") {
            conditions.push(Condition::UnevaluatedKeys(self.literal_member(value)));
        }
        constrained(shape, limits)
    }

    /// What a schema's own keywords ask beyond the shape that [`Self::own_shape`] gives them.
    pub(super) fn conditions(&mut self, keywords: Keywords<'a>, mode: Mode) -> Limits {
        let mut limits = Limits::default();
        if keywords.has_any(&LOGIC) {
            self.add_logic(keywords, &mut limits);
            self.note(keywords, &LOGIC, &mut limits);
            // Secrets are found by a position's own shape, which these keywords are no part of.
            if limits.written.values().any(marks_a_secret) {
                self.fault(
                    "its schema has `writeOnly` under a condition; mark the property itself".into(),
                );
            }
        }
        if mode == Mode::Literal || !self.has_plain_keys(keywords, mode) {
            self.add_keys(keywords, &mut limits.conditions);
            self.note(keywords, &KEYS, &mut limits);
        }
        limits
    }

    /// What `unevaluatedProperties` asks beyond `shape`, which spares all its fields. That is too
    /// many if another part adds fields later, or if a name is only `required` and so not evaluated.
    pub(super) fn unevaluated(
        &mut self,
        keywords: Keywords<'a>,
        shape: &Shape,
        mode: Mode,
    ) -> Limits {
        let mut limits = Limits::default();
        let is_only_required = |field: &Field| field.required && field.shape == Shape::default();
        if keywords
            .get("unevaluatedProperties")
            .is_some_and(|it| *it != true)
            && (mode == Mode::Merged
                || keywords.has("patternProperties")
                || shape.fields().any(is_only_required))
        {
            limits.conditions = vec![Condition::also(self.literal_shape(keywords))];
        }
        limits
    }

    fn note(&self, keywords: Keywords<'a>, keys: &[&str], limits: &mut Limits) {
        for key in keys {
            let is_said_elsewhere = *key == "not" && limits.not_zero;
            if let Some(value) = keywords.get(key).filter(|_| !is_said_elsewhere) {
                limits.written.insert((*key).into(), self.spelt_out(value));
            }
        }
    }

    fn add_logic(&mut self, keywords: Keywords<'a>, limits: &mut Limits) {
        let conditions = &mut limits.conditions;
        match keywords.get("not") {
            // schemars writes this for `NonZeroI32`.
            Some(not) if *not == json!({ "const": 0 }) => limits.not_zero = true,
            Some(not) => conditions.push(self.matches(std::slice::from_ref(not), 0..=0)),
            None => {}
        }
        if keywords.has("if") {
            let mut part = |key| {
                let schema = keywords.get(key).unwrap_or(&Value::Bool(true));
                Box::new(self.shape(schema, Mode::Literal))
            };
            conditions.push(Condition::If {
                test: part("if"),
                then: part("then"),
                otherwise: part("else"),
            });
        }
        if let Some(item) = keywords.get("contains") {
            let count = |key| keywords.count(key).map(|count| count as usize);
            conditions.push(Condition::Contains {
                item: self.literal_member(item),
                count: count("minContains").unwrap_or(1)
                    ..=count("maxContains").unwrap_or(usize::MAX),
            });
        }
        for keyword in ["dependentRequired", "dependentSchemas", "dependencies"] {
            for (key, needed) in keywords.entries(keyword) {
                let then = match needed {
                    Value::Array(names) => Kind::Object(open_object(required_fields(names))).into(),
                    schema => self.shape(schema, Mode::Literal),
                };
                conditions.push(Condition::Dependent {
                    key: key.clone(),
                    then: Box::new(then),
                });
            }
        }
    }

    fn add_keys(&mut self, keywords: Keywords<'a>, conditions: &mut Vec<Condition>) {
        if let Some(names) = keywords.get("propertyNames") {
            conditions.push(Condition::KeyNames(self.literal_member(names)));
        }
        let mut patterns = Vec::new();
        for (source, value) in keywords.entries("patternProperties") {
            let Some(pattern) = self.pattern(source) else {
                continue;
            };
            patterns.push(pattern.clone());
            let value = self.literal_member(value);
            conditions.push(Condition::PatternKeys { pattern, value });
        }
        if let Some(value) = keywords.get("additionalProperties") {
            let names = keywords.entries("properties").map(|(name, _)| name.clone());
            conditions.push(Condition::OtherKeys {
                names: names.collect(),
                patterns,
                value: self.literal_member(value),
            });
        }
    }

    /// What `oneOf` asks beyond `anyOf`. That is nothing if no value fits two of its `branches`, as
    /// with a derived enum.
    pub(super) fn only_one(&mut self, keywords: Keywords<'a>, branches: &[Shape]) -> Limits {
        let mut limits = Limits::default();
        let overlaps_a_later = |(index, earlier)| {
            let mut later = branches.iter().skip(index + 1);
            later.any(|later| may_overlap(earlier, later))
        };
        // A branch without a `type` takes more than its shape does, such as any string.
        let schemas = keywords.list("oneOf");
        let are_typed = schemas.iter().all(|schema| self.names_its_type(schema));
        if !are_typed || branches.iter().enumerate().any(overlaps_a_later) {
            limits.conditions = vec![self.matches(schemas, 1..=1)];
        }
        limits
    }

    fn names_its_type(&self, schema: &Value) -> bool {
        let target = schema["$ref"].as_str().and_then(|it| self.resolve(it));
        let mut schemas = [schema].into_iter().chain(target);
        schemas.any(|schema| schema.get("type").or(schema.get("const")).is_some())
    }

    fn matches(&mut self, schemas: &'a [Value], count: RangeInclusive<usize>) -> Condition {
        let shapes = self.shapes(schemas, Mode::Literal);
        Condition::Matches { shapes, count }
    }

    fn literal_member(&mut self, schema: &'a Value) -> Box<Shape> {
        Box::new(self.member(schema, Mode::Literal))
    }
}

fn marks_a_secret(schema: &Value) -> bool {
    match schema {
        Value::Array(items) => items.iter().any(marks_a_secret),
        Value::Object(entries) => {
            schema["writeOnly"] == true || entries.values().any(marks_a_secret)
        }
        _ => false,
    }
}

/// False only where it is certain that no value fits both schemas.
fn may_overlap(left: &Shape, right: &Shape) -> bool {
    match (&left.kind, &right.kind) {
        _ if left.takes_null() && right.takes_null() => true,
        (Kind::Union(branches), _) => branches.iter().any(|branch| may_overlap(branch, right)),
        (_, Kind::Union(branches)) => branches.iter().any(|branch| may_overlap(left, branch)),
        (Kind::Any | Kind::Recursive(_), _) | (_, Kind::Any | Kind::Recursive(_)) => true,
        (Kind::Nothing, _) | (_, Kind::Nothing) => false,
        (Kind::Enum(lefts), Kind::Enum(rights)) => lefts.iter().any(|left| {
            let mut rights = rights.iter();
            rights.any(|right| is_same_value(&left.value, &right.value))
        }),
        (Kind::Enum(constants), Kind::Object(_)) | (Kind::Object(_), Kind::Enum(constants)) => {
            constants.iter().any(|constant| constant.value.is_object())
        }
        (Kind::Enum(_), _) | (_, Kind::Enum(_)) => true,
        (Kind::Object(one), Kind::Object(other)) => {
            !have_different_tags(left, right) && !forbids(one, other) && !forbids(other, one)
        }
        (Kind::Integer(_) | Kind::Number(_), Kind::Integer(_) | Kind::Number(_)) => true,
        (left, right) => discriminant(left) == discriminant(right),
    }
}

fn have_different_tags(left: &Shape, right: &Shape) -> bool {
    left.tags().any(|own| {
        let mut others = right.tags();
        others.any(|other| other.name == own.name && !is_same_value(other.value, own.value))
    })
}

/// Whether `object` denies a key that `other` requires.
fn forbids(object: &Object, other: &Object) -> bool {
    let mut required = other.fields.iter().filter(|field| field.required);
    object.extra_keys == ExtraKeys::Denied
        && required.any(|field| object.field(&field.name).is_none())
}
