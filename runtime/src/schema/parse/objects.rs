//! Reads an object's fields, and what may stand beside them.

use serde_json::Value;

use super::keywords::Keywords;
use super::{Mode, Parser};
use crate::schema::merge::{intersect, union};
use crate::schema::{ExtraKeys, Field, Kind, Map, Object, Shape};

impl<'a> Parser<'a> {
    pub(super) fn object(&mut self, keywords: Keywords<'a>, mode: Mode) -> Object {
        let fields = self.fields(keywords, mode);
        if mode == Mode::Literal {
            // The other keys are left to conditions.
            return open_object(fields);
        }
        let extra = keywords
            .get("additionalProperties")
            .or(keywords.get("unevaluatedProperties"));
        let has_patterns = keywords.entries("patternProperties").next().is_some();
        let extra_keys = match extra {
            _ if has_patterns => ExtraKeys::Declared,
            Some(Value::Bool(false)) => ExtraKeys::Denied,
            Some(_) => ExtraKeys::Declared,
            // With parts, a bare `{"type": "object"}` is only the frame of a flattened member.
            None if keywords.has("properties") || keywords.has_parts() => ExtraKeys::Skipped,
            None => ExtraKeys::Unsaid,
        };
        let map = match extra_keys {
            ExtraKeys::Denied | ExtraKeys::Skipped => None,
            ExtraKeys::Declared | ExtraKeys::Unsaid => Some(Box::new(self.map(keywords, extra))),
        };
        Object {
            fields,
            rest: map,
            extra_keys,
            is_struct: false,
        }
    }

    /// The required fields come first, since `required` keeps the order of declaration and
    /// `properties` has lost it. A name that is only required takes any value.
    fn fields(&mut self, keywords: Keywords<'a>, mode: Mode) -> Vec<Field> {
        let mut fields = required_fields(keywords.list("required"));
        let required = fields.len();
        for (name, schema) in keywords.entries("properties") {
            let shape = self.member(schema, mode);
            match fields[..required].iter_mut().find(|it| it.name == *name) {
                Some(field) => field.shape = shape,
                None => fields.push(Field::new(name, shape)),
            }
        }
        fields
    }

    /// Takes at least what the keywords do. Which pattern goes with which value is a condition.
    fn map(&mut self, keywords: Keywords<'a>, extra: Option<&'a Value>) -> Map {
        let mut sources = Vec::new();
        let mut values = Vec::new();
        for (source, value) in keywords.entries("patternProperties") {
            sources.push(source.as_str());
            values.push(self.member(value, Mode::Alone));
        }
        let mut key = Shape::from(Kind::String);
        match extra.filter(|extra| **extra != false) {
            Some(extra) => values.push(self.member(extra, Mode::Alone)),
            None if sources.is_empty() => values.push(Shape::default()),
            None => key.limits.pattern = self.pattern(&sources.join("|")),
        }
        if let Some(names) = keywords.get("propertyNames") {
            key = intersect(key, self.member(names, Mode::Alone));
        }
        let value = match values.len() {
            1 => values.remove(0),
            _ => union(values),
        };
        Map { key, value }
    }

    /// Whether [`Self::object`] already enforces all that the keywords say about keys. It does for
    /// every struct and map that schemars derives.
    pub(super) fn has_plain_keys(&mut self, keywords: Keywords<'a>, mode: Mode) -> bool {
        let extra = keywords.get("additionalProperties");
        let constrains_extra = extra.is_some_and(|extra| *extra != true);
        if !constrains_extra && !keywords.has_any(&["patternProperties", "propertyNames"]) {
            return true;
        }
        let properties = keywords.get("properties").unwrap_or(&Value::Null);
        let mut required = keywords.list("required").iter().filter_map(Value::as_str);
        let requires_others = required.any(|name| properties.get(name).is_none());
        let gains_fields = mode == Mode::Merged || keywords.has_parts() || requires_others;
        if gains_fields || keywords.has("propertyNames") && keywords.has("properties") {
            return false;
        }
        let open = extra.or(keywords.get("unevaluatedProperties"));
        let mut only_value = open.filter(|open| **open != false);
        keywords
            .entries("patternProperties")
            .all(|(source, value)| {
                let mut names = keywords.entries("properties").map(|(name, _)| name);
                let covers_a_field = keywords.has("properties")
                    && (self.pattern(source)).is_some_and(|it| names.any(|name| it.is_match(name)));
                *only_value.get_or_insert(value) == value && !covers_a_field
            })
    }
}

pub(super) fn required_fields(names: &[Value]) -> Vec<Field> {
    let mut fields: Vec<Field> = Vec::new();
    for name in names.iter().filter_map(Value::as_str) {
        if fields.iter().all(|field| field.name != name) {
            fields.push(Field {
                required: true,
                ..Field::new(name, Shape::default())
            });
        }
    }
    fields
}

pub(super) fn open_object(fields: Vec<Field>) -> Object {
    let map = Map {
        key: Kind::String.into(),
        value: Shape::default(),
    };
    Object {
        fields,
        rest: Some(Box::new(map)),
        extra_keys: ExtraKeys::Unsaid,
        is_struct: false,
    }
}
