//! From the JSON Schema that schemars writes to a [`Shape`].

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::merge::{both, either};
use super::{
    Bound, Field, IntegerType, Kind, Limits, Null, Object, Schema, Shape, integer_of, plain_doc,
};
use crate::text::{JsonObject, object_of};

/// Keywords that constrain a value and that [`Shape`] has no place for.
const PASSED_ON: &[&str] = &[
    "not",
    "if",
    "then",
    "else",
    "contains",
    "minContains",
    "maxContains",
    "dependentRequired",
    "dependentSchemas",
];

/// How often a type may be opened inside itself, which flattening needs and which must end.
const MAX_REOPENINGS: usize = 3;

pub(super) fn parse(schema: &Value, definitions: &JsonObject) -> Schema {
    let mut parser = Parser {
        definitions,
        open: Vec::new(),
        wanted: Vec::new(),
    };
    let root = parser.shape(schema, false);
    let mut recursive = BTreeMap::new();
    while let Some(name) = parser.wanted.pop() {
        if !recursive.contains_key(name) {
            recursive.insert(name.to_owned(), parser.definition(name, true));
        }
    }
    Schema { root, recursive }
}

struct Parser<'a> {
    definitions: &'a JsonObject,
    /// The definitions being read, outermost first.
    open: Vec<&'a str>,
    /// Those found inside themselves.
    wanted: Vec<&'a str>,
}

impl<'a> Parser<'a> {
    /// `merging` says that the result will be combined with another shape, so it has to be spelt out.
    fn shape(&mut self, schema: &'a Value, merging: bool) -> Shape {
        let Value::Object(keywords) = schema else {
            return if *schema == false {
                Kind::Nothing
            } else {
                Kind::Any
            }
            .into();
        };
        let mut shape = self.own_shape(keywords);
        let merging = merging || shape.kind != Kind::Any || shape.limits != Limits::default();
        if let Some(name) = keywords.get("$ref").and_then(|target| self.name_of(target)) {
            shape = both(shape, self.definition(name, merging));
        }
        let members = list(keywords, "allOf");
        for member in members {
            shape = both(shape, self.shape(member, merging || members.len() > 1));
        }
        // serde takes the first branch that fits, so `oneOf` promises no more than `anyOf`.
        for branches in [list(keywords, "oneOf"), list(keywords, "anyOf")]
            .into_iter()
            .filter(|branches| !branches.is_empty())
        {
            shape = both(
                shape,
                either(
                    branches
                        .iter()
                        .map(|branch| self.shape(branch, merging))
                        .collect(),
                ),
            );
        }
        shape
    }

    fn name_of(&self, target: &Value) -> Option<&'a str> {
        let name = unescape(target.as_str()?.strip_prefix("#/$defs/")?);
        self.definitions
            .get_key_value(&name)
            .map(|(name, _)| name.as_str())
    }

    fn definition(&mut self, name: &'a str, spelt_out: bool) -> Shape {
        let times_open = self.open.iter().filter(|open| **open == name).count();
        if times_open > if spelt_out { MAX_REOPENINGS } else { 0 } {
            self.wanted.push(name);
            return Kind::Recursive(name.into()).into();
        }
        self.open.push(name);
        let shape = self.shape(&self.definitions[name], false);
        self.open.pop();
        shape
    }

    fn own_shape(&mut self, keywords: &'a JsonObject) -> Shape {
        let types: Vec<&str> = match keywords.get("type") {
            Some(Value::Array(types)) => types.iter().filter_map(Value::as_str).collect(),
            Some(Value::String(only)) => vec![only],
            _ if ["properties", "additionalProperties", "required"]
                .iter()
                .any(|key| keywords.contains_key(*key)) =>
            {
                vec!["object"]
            }
            _ if keywords.contains_key("items") => vec!["array"],
            _ => vec!["any"],
        };
        let values = keywords
            .get("const")
            .map_or(list(keywords, "enum"), std::slice::from_ref);
        let mut shape = if values.is_empty() {
            either(
                types
                    .into_iter()
                    .map(|name| self.typed(name, keywords))
                    .collect(),
            )
        } else {
            // `Option<Enum>`, inlined, has "null" among its types and not always among its values.
            let null = types.contains(&"null").then_some(&Value::Null);
            either(values.iter().chain(null).map(constant).collect())
        };
        let text = |key| keywords.get(key).and_then(Value::as_str);
        shape.doc = text("description")
            .or(text("title"))
            .map(plain_doc)
            .unwrap_or_default();
        shape.secret = keywords.get("writeOnly") == Some(&Value::Bool(true));
        shape.default = keywords
            .get("default")
            .filter(|default| !default.is_null())
            .cloned();
        shape.example = list(keywords, "examples")
            .iter()
            .find(|example| !example.is_null())
            .cloned();
        shape
    }

    fn typed(&mut self, name: &str, keywords: &'a JsonObject) -> Shape {
        let format = keywords.get("format").and_then(Value::as_str);
        let mut limits = self.limits(keywords, name);
        let kind = match name {
            "null" => return constant(&Value::Null),
            "boolean" => Kind::Boolean,
            "string" => Kind::String,
            "number" => Kind::Number(if format == Some("float") {
                f32::MAX.into()
            } else {
                f64::MAX
            }),
            "integer" => {
                let ty = IntegerType::of(format);
                limits
                    .min
                    .take_if(|min| !min.exclusive && integer_of(&min.value) == Some(ty.min));
                limits.max.take_if(|max| {
                    !max.exclusive && max.value.as_u64().map(u128::from) == Some(ty.max)
                });
                Kind::Integer(ty)
            }
            "array" => self.list(keywords),
            "object" => Kind::Object(self.object(keywords)),
            _ => Kind::Any,
        };
        Shape {
            kind,
            limits,
            ..Shape::default()
        }
    }

    fn limits(&self, keywords: &JsonObject, type_name: &str) -> Limits {
        let number = |key: &str| keywords.get(key).and_then(Value::as_number).cloned();
        let bound = |inclusive, exclusive| {
            number(exclusive)
                .map(|value| Bound {
                    value,
                    exclusive: true,
                })
                .or(number(inclusive).map(Bound::inclusive))
        };
        let length = |keys: [&str; 3]| {
            let for_type = ["string", "array", "object"]
                .into_iter()
                .zip(keys)
                .filter(|(name, _)| type_name == *name || type_name == "any");
            for_type
                .filter_map(|(_, key)| keywords.get(key)?.as_u64())
                .next()
        };
        let text = |key| {
            keywords
                .get(key)
                .and_then(Value::as_str)
                .filter(|_| matches!(type_name, "string" | "any"))
                .map(str::to_owned)
        };
        let mut limits = Limits::default();
        limits.min = bound("minimum", "exclusiveMinimum");
        limits.max = bound("maximum", "exclusiveMaximum");
        limits.multiple_of = number("multipleOf");
        limits.min_len = length(["minLength", "minItems", "minProperties"]);
        limits.max_len = length(["maxLength", "maxItems", "maxProperties"]);
        limits.unique = keywords.get("uniqueItems") == Some(&Value::Bool(true));
        limits.pattern = text("pattern");
        limits.format = text("format");
        for (key, value) in keywords
            .iter()
            .filter(|(key, _)| PASSED_ON.contains(&key.as_str()))
        {
            if key == "not" && *value == json!({ "const": 0 }) {
                limits.not_zero = true;
            } else {
                limits
                    .other
                    .insert(key.clone(), self.without_references(value, MAX_REOPENINGS));
            }
        }
        limits
    }

    /// A keyword that is passed on is compiled alone, away from the definitions.
    fn without_references(&self, schema: &Value, depth: usize) -> Value {
        match schema {
            Value::Array(items) => items
                .iter()
                .map(|item| self.without_references(item, depth))
                .collect(),
            Value::Object(keywords) => match (
                keywords.get("$ref").and_then(|target| self.name_of(target)),
                depth,
            ) {
                (Some(_), 0) => Value::Bool(true),
                (Some(name), _) => self.without_references(&self.definitions[name], depth - 1),
                (None, _) => object_of(
                    keywords
                        .iter()
                        .map(|(key, value)| (key.clone(), self.without_references(value, depth))),
                )
                .into(),
            },
            other => other.clone(),
        }
    }

    fn list(&mut self, keywords: &'a JsonObject) -> Kind {
        let head: Vec<_> = list(keywords, "prefixItems")
            .iter()
            .map(|member| self.shape(member, false))
            .collect();
        let item = match keywords.get("items") {
            Some(item) => Some(self.shape(item, false)),
            None if keywords.get("maxItems").and_then(Value::as_u64) == Some(head.len() as u64) => {
                None
            }
            None => Some(Shape::default()),
        };
        Kind::List {
            head,
            item: item.map(Box::new),
        }
    }

    fn object(&mut self, keywords: &'a JsonObject) -> Object {
        let properties = keywords.get("properties").and_then(Value::as_object);
        let required = list(keywords, "required");
        let field = |(name, schema): (&String, &'a Value)| Field {
            name: name.clone(),
            shape: self.shape(schema, false),
            required: required.iter().any(|required| required == name),
        };
        let mut fields: Vec<_> = properties.into_iter().flatten().map(field).collect();
        // `required` keeps the order of declaration, which `properties` has lost.
        fields.sort_by_key(|field| {
            required
                .iter()
                .position(|name| *name == field.name)
                .unwrap_or(usize::MAX)
        });

        let patterned = keywords
            .get("patternProperties")
            .and_then(Value::as_object)
            .filter(|patterns| !patterns.is_empty());
        let mut key = Shape::from(Kind::String);
        let value = match (
            keywords
                .get("additionalProperties")
                .or(keywords.get("unevaluatedProperties")),
            patterned,
        ) {
            (Some(open), _) if *open != false => Some(self.shape(open, false)),
            (_, Some(patterns)) => {
                key.limits.pattern = Some(
                    patterns
                        .keys()
                        .map(String::as_str)
                        .collect::<Vec<_>>()
                        .join("|"),
                );
                Some(either(
                    patterns
                        .values()
                        .map(|value| self.shape(value, false))
                        .collect(),
                ))
            }
            // A bare `{"type": "object"}` is free-form, unless it is only the frame of a flattened member.
            (None, _)
                if properties.is_none()
                    && !["$ref", "allOf", "oneOf", "anyOf"]
                        .iter()
                        .any(|key| keywords.contains_key(*key)) =>
            {
                Some(Shape::default())
            }
            _ => None,
        };
        if let Some(names) = keywords.get("propertyNames") {
            key = both(key, self.shape(names, true));
        }
        let is_lenient = value.is_none()
            && !keywords.contains_key("additionalProperties")
            && !keywords.contains_key("unevaluatedProperties");
        Object {
            fields,
            rest: value.map(|value| Box::new((key, value))),
            is_lenient,
        }
    }
}

fn constant(value: &Value) -> Shape {
    match value {
        Value::Null => Shape {
            kind: Kind::Nothing,
            null: Null::Tolerated,
            ..Shape::default()
        },
        _ => Kind::Choice(vec![(value.clone(), String::new())]).into(),
    }
}

fn list<'a>(keywords: &'a JsonObject, key: &str) -> &'a [Value] {
    keywords
        .get(key)
        .and_then(Value::as_array)
        .map_or(&[], Vec::as_slice)
}

/// Undoes the escapes of a JSON pointer in a URL's fragment.
fn unescape(name: &str) -> String {
    percent_encoding::percent_decode_str(name)
        .decode_utf8_lossy()
        .replace("~1", "/")
        .replace("~0", "~")
}
