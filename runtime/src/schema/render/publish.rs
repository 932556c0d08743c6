//! What clients see: the exact schema, projected onto the keywords that all of them take.

use serde_json::{Value, json};

use super::root::side_by_side;
use super::{Projection, Purpose, put};
use crate::schema::{Constant, IntegerType, Kind, Limits, Null, Object, Schema, Shape, formats};
use crate::text::{JsonObject, object_of};

/// How often a recursive type is shown inside itself, at most.
const MAX_UNROLLING: usize = 2;
/// A type that refers to itself in many places is unrolled less, to stay under this size.
const MAX_UNROLLED_BYTES: usize = 5000;
/// schemars' pattern for a decimal in a result. `BigDecimal` breaks it with `1E-8`, and a client that
/// checks results would then fail the call.
const DECIMAL_RESULT: &str = r"^-?\d+(\.\d+)?$";

impl Schema {
    pub(crate) fn published_input(&self) -> JsonObject {
        let mut published = match &self.root.kind {
            Kind::Union(branches) => {
                let root = Kind::Object(side_by_side(branches)).into();
                self.unrolled(&root, Purpose::Input)
            }
            _ => self.unrolled(&self.root, Purpose::Input),
        };
        published.entry("properties").or_insert_with(|| json!({}));
        published.entry("required").or_insert_with(|| json!([]));
        published
    }

    pub(crate) fn published_output(&self) -> JsonObject {
        let mut published = self.unrolled(&self.root, Purpose::Output);
        // Clients before 2026-07-28 take only an output schema that says it is an object.
        if self.root.null == Null::Refused && self.root.is_always_object() {
            put(&mut published, "type", "object");
        }
        published
    }

    fn unrolled(&self, root: &Shape, purpose: Purpose) -> JsonObject {
        let mut projection = Projection::new(self, root, purpose, MAX_UNROLLING);
        loop {
            let published = projection.keywords(root);
            let can_shrink = !self.recursive.is_empty() && projection.levels > 0;
            if !can_shrink || Value::from(published.clone()).to_string().len() <= MAX_UNROLLED_BYTES
            {
                return published;
            }
            projection.levels -= 1;
        }
    }
}

impl Shape {
    pub(crate) fn is_always_object(&self) -> bool {
        let mut branches = self.branches().iter();
        branches.all(|branch| branch.object().is_some())
    }
}

impl Projection<'_> {
    fn is_output(self) -> bool {
        self.purpose == Purpose::Output
    }

    pub(super) fn keywords(self, shape: &Shape) -> JsonObject {
        let mut keywords = self.constraints(shape);
        let shows_null = match shape.null {
            Null::Meaningful => true,
            Null::Tolerated => self.is_output() && shape.kind != Kind::Any,
            Null::Refused => false,
        };
        if shows_null {
            let mut branches = match keywords.remove("anyOf") {
                Some(Value::Array(branches)) => branches,
                _ if shape.kind == Kind::Nothing => Vec::new(),
                _ => vec![std::mem::take(&mut keywords).into()],
            };
            branches.push(json!({ "type": "null" }));
            put(&mut keywords, "anyOf", branches);
        }
        let default = self.default(shape);
        let description = self.description(shape, default.as_ref());
        if !description.is_empty() {
            put(&mut keywords, "description", description);
        }
        if let Some(default) = default {
            put(&mut keywords, "default", default);
        }
        keywords
    }

    fn default(self, shape: &Shape) -> Option<Value> {
        let default = shape.default.as_ref()?;
        let is_shown = !default.is_null() && !self.is_output() && !self.schema.holds_secret(shape);
        is_shown.then(|| without_nulls(default.clone()))
    }

    fn constraints(self, shape: &Shape) -> JsonObject {
        let mut keywords = match &shape.kind {
            Kind::Enum(constants) => any_of(self.typed_enums(constants)),
            Kind::Union(branches) => self.any_of(branches.iter()),
            Kind::Recursive(_) => self.recursive(self.schema.resolve(shape)),
            _ => self.type_and_limits(shape),
        };
        match &shape.kind {
            Kind::Integer(ty) => put_implied_bounds(&mut keywords, *ty, &shape.limits),
            Kind::List { head, item } => {
                let members = head.iter().chain(item.as_deref());
                put(&mut keywords, "items", self.any_of(members));
            }
            Kind::Object(object) => self.put_members(&mut keywords, object),
            _ => {}
        }
        if self.purpose == Purpose::Record {
            self.put_unpublished(&mut keywords, shape);
        }
        keywords
    }

    fn any_of<'s>(self, shapes: impl Iterator<Item = &'s Shape>) -> JsonObject {
        any_of(shapes.map(|shape| self.keywords(shape)).collect())
    }

    /// One more level of a recursive type, or only its JSON type.
    fn recursive(self, target: &Shape) -> JsonObject {
        if let Some(levels) = self.levels.checked_sub(1) {
            return Self { levels, ..self }.constraints(target);
        }
        match target.kind {
            Kind::List { .. } => of_type("array"),
            _ if target.is_always_object() => of_type("object"),
            _ => JsonObject::new(),
        }
    }

    fn type_and_limits(self, shape: &Shape) -> JsonObject {
        let limits = &shape.limits;
        let (mut keywords, unit) = match shape.kind {
            Kind::Boolean => (of_type("boolean"), ""),
            Kind::Integer(_) => (of_type("integer"), ""),
            Kind::Number(_) => (of_type("number"), ""),
            Kind::String => (of_type("string"), "Length"),
            Kind::List { .. } => (of_type("array"), "Items"),
            Kind::Object(_) => (of_type("object"), "Properties"),
            _ => (JsonObject::new(), ""),
        };
        for (side, length) in [("min", limits.min_len), ("max", limits.max_len)] {
            if let Some(length) = length.filter(|_| !unit.is_empty()) {
                put(&mut keywords, &format!("{side}{unit}"), length);
            }
        }
        for (bound, inclusive, exclusive) in [
            (&limits.min, "minimum", "exclusiveMinimum"),
            (&limits.max, "maximum", "exclusiveMaximum"),
        ] {
            // On a string, these keywords mean nothing to a client. The description has the bounds.
            if let Some(bound) = bound.as_ref().filter(|_| !limits.is_numeral) {
                let key = if bound.exclusive {
                    exclusive
                } else {
                    inclusive
                };
                put(&mut keywords, key, bound.value.clone());
            }
        }
        if let Some(step) = &limits.multiple_of {
            put(&mut keywords, "multipleOf", step.clone());
        }
        if limits.unique {
            put(&mut keywords, "uniqueItems", true);
        }
        if let Some(pattern) = self.pattern(limits) {
            put(&mut keywords, "pattern", pattern);
        }
        // A client that checks a result's format is stricter than the types that wrote it.
        if let Some(name) = limits.format.as_deref().filter(|_| !self.is_output())
            && formats::find(name).is_some_and(|format| format.is_published)
        {
            put(&mut keywords, "format", name);
        }
        keywords
    }

    /// One pattern that an API cannot compile fails the whole request. The description has it still.
    fn pattern(self, limits: &Limits) -> Option<String> {
        let pattern = limits.pattern.as_ref()?;
        match self.purpose {
            Purpose::Input => pattern.portable(),
            Purpose::Output if pattern.source() == DECIMAL_RESULT => None,
            Purpose::Output | Purpose::Record => Some(pattern.source().into()),
        }
    }

    fn put_members(self, keywords: &mut JsonObject, object: &Object) {
        let mut properties = JsonObject::new();
        let mut required = Vec::new();
        for field in &object.fields {
            put(&mut properties, &field.name, self.keywords(&field.shape));
            if field.required {
                required.push(field.name.as_str());
            }
        }
        if !properties.is_empty() || object.rest.is_none() {
            put(keywords, "properties", properties);
        }
        if !required.is_empty() {
            put(keywords, "required", required);
        }
        match &object.rest {
            Some(map) => put(keywords, "additionalProperties", self.keywords(&map.value)),
            None if self.is_output() => {}
            None => put(keywords, "additionalProperties", false),
        }
    }

    /// One schema per JSON type, since clients want a type beside an `enum`.
    fn typed_enums(self, constants: &[Constant]) -> Vec<JsonObject> {
        let mut schemas = Vec::new();
        for name in ["string", "integer", "number", "boolean", "array", "object"] {
            let mut members = constants.to_vec();
            members.retain(|constant| type_name(&constant.value) == name);
            if members.is_empty() {
                continue;
            }
            let mut keywords = of_type(name);
            if self.purpose != Purpose::Input || is_portable_enum(&members) {
                let values = members.into_iter().map(|constant| constant.value);
                put(&mut keywords, "enum", values.collect::<Value>());
            } else {
                let integers = members.iter().filter_map(|it| it.value.as_i64());
                let is_whole_range = integers.clone().count() == members.len();
                if let Some((min, max)) = integers.clone().min().zip(integers.max())
                    && is_whole_range
                {
                    put(&mut keywords, "minimum", min);
                    put(&mut keywords, "maximum", max);
                }
            }
            schemas.push(keywords);
        }
        schemas
    }
}

/// Gemini refuses a whole request if an `enum` has anything but non-empty strings. Other values
/// are listed in the description instead.
pub(super) fn is_portable_enum(constants: &[Constant]) -> bool {
    let mut texts = constants.iter().map(|constant| constant.value.as_str());
    texts.all(|text| text.is_some_and(|text| !text.is_empty()))
}

/// The part of an integer type's range that a model could run into.
fn put_implied_bounds(keywords: &mut JsonObject, ty: IntegerType, limits: &Limits) {
    if limits.min.is_none() && (ty.min == 0 || ty.is_narrow()) {
        put(keywords, "minimum", ty.min as i64);
    }
    if limits.max.is_none() && ty.is_narrow() {
        put(keywords, "maximum", ty.max as u64);
    }
}

fn of_type(name: &str) -> JsonObject {
    let mut keywords = JsonObject::new();
    put(&mut keywords, "type", name);
    // Several APIs refuse an array without `items`.
    if name == "array" {
        put(&mut keywords, "items", JsonObject::new());
    }
    keywords
}

fn type_name(value: &Value) -> &'static str {
    match value {
        Value::String(_) => "string",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::Bool(_) => "boolean",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
        Value::Null => "null",
    }
}

fn any_of(branches: Vec<JsonObject>) -> JsonObject {
    let mut distinct: Vec<JsonObject> = Vec::new();
    for branch in branches {
        if !distinct.contains(&branch) {
            distinct.push(branch);
        }
    }
    if distinct.len() <= 1 {
        return distinct.pop().unwrap_or_default();
    }
    let mut keywords = JsonObject::new();
    put(&mut keywords, "anyOf", distinct);
    keywords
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
