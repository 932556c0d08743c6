//! The exact schema as JSON Schema, and the only code that knows the validator crate.

use boon::{Compiler, Format, SchemaIndex, Schemas};
use serde_json::{Value, json};

use super::{Bound, Kind, Limits, Object, Schema, Shape, formats};
use crate::text::{JsonObject, object_of};

/// A pattern with lookaround needs a backtracking engine, which is given no longer text than this.
const MAX_BYTES_TO_BACKTRACK: usize = 4096;

pub(crate) struct Validator(Schemas, SchemaIndex);

impl Validator {
    /// None where the crate would be less exact than the schema: it compares numbers as `f64`,
    /// has no lookaround, and does not know in what order serde tries a union's branches.
    pub(crate) fn new(schema: &Schema) -> Option<Self> {
        let mut is_inexact = |shape: &Shape| {
            let objects = || {
                shape
                    .branches()
                    .iter()
                    .filter_map(|branch| schema.resolve(branch).object())
            };
            let has_shadow = objects().enumerate().any(|(index, earlier)| {
                objects()
                    .skip(index + 1)
                    .any(|later| earlier.may_shadow(later))
            });
            let is_huge = |bound: &Bound| {
                bound
                    .value
                    .as_f64()
                    .is_none_or(|value| value.abs() >= 2f64.powi(53))
            };
            shape
                .limits
                .min
                .iter()
                .chain(&shape.limits.max)
                .any(is_huge)
                || shape.limits.multiple_of.is_some()
                || has_shadow
        };
        if std::iter::once(&schema.root)
            .chain(schema.recursive.values())
            .any(|shape| shape.any(&mut is_inexact))
        {
            return None;
        }
        let mut document = exact(&schema.root, schema);
        let definitions = schema
            .recursive
            .values()
            .enumerate()
            .map(|(index, shape)| (index.to_string(), exact(shape, schema)));
        document["$defs"] = object_of(definitions).into();
        Self::compile(document).ok()
    }

    fn compile(document: Value) -> Result<Self, String> {
        const ADDRESS: &str = "urn:toolspec:schema";
        let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
        compiler.enable_format_assertions();
        compiler.register_format(Format {
            name: "uri",
            func: check_url,
        });
        compiler
            .add_resource(ADDRESS, document)
            .map_err(|error| format!("{error:#}"))?;
        let index = compiler
            .compile(ADDRESS, &mut schemas)
            .map_err(|error| format!("{error:#}"))?;
        Ok(Self(schemas, index))
    }

    pub(crate) fn accepts(&self, value: &Value) -> bool {
        self.0.validate(value, self.1).is_ok()
    }
}

/// As browsers and `url::Url` read them, which RFC 3986 is too strict for: `https://例え.jp/a|b`.
fn check_url(value: &Value) -> Result<(), Box<dyn std::error::Error>> {
    value.as_str().map(url::Url::parse).transpose()?;
    Ok(())
}

/// The pattern, the format and the hand-written keywords of one value.
pub(crate) struct KeywordCheck {
    validator: Validator,
    backtracking: Option<fancy_regex::Regex>,
}

impl KeywordCheck {
    pub(super) fn new(limits: &Limits) -> Result<Self, String> {
        let mut keywords = delegated(limits);
        let linear = Validator::compile(keywords.clone().into());
        let (Err(_), Some(Value::String(pattern))) = (&linear, keywords.remove("pattern")) else {
            return Ok(Self {
                validator: linear?,
                backtracking: None,
            });
        };
        let regex = fancy_regex::Regex::new(&with_ascii_classes(&pattern)).map_err(|error| {
            format!("the pattern `{pattern}` is no regular expression: {error}")
        })?;
        Ok(Self {
            validator: Validator::compile(keywords.into())?,
            backtracking: Some(regex),
        })
    }

    pub(super) fn admits(&self, value: &Value) -> bool {
        let text = self.backtracking.as_ref().zip(value.as_str());
        self.validator.accepts(value)
            && text.is_none_or(|(regex, text)| {
                text.len() <= MAX_BYTES_TO_BACKTRACK && regex.is_match(text).unwrap_or(false)
            })
    }
}

/// In a schema's pattern, `\d` and `\w` are ASCII.
fn with_ascii_classes(pattern: &str) -> String {
    pattern
        .split(r"\\")
        .map(|piece| piece.replace(r"\d", "[0-9]").replace(r"\w", "[0-9A-Za-z_]"))
        .collect::<Vec<_>>()
        .join(r"\\")
}

fn delegated(limits: &Limits) -> JsonObject {
    let mut keywords = limits.other.clone();
    put(&mut keywords, "pattern", limits.pattern.as_deref());
    put(
        &mut keywords,
        "format",
        limits
            .format
            .as_deref()
            .filter(|format| formats::is_checked(format)),
    );
    keywords
}

pub(super) fn put(keywords: &mut JsonObject, key: &str, value: Option<impl Into<Value>>) {
    if let Some(value) = value {
        keywords.insert(key.into(), value.into());
    }
}

/// The type, and the limits that every dialect writes alike.
pub(super) fn put_type_and_limits(keywords: &mut JsonObject, shape: &Shape) {
    let limits = &shape.limits;
    let (name, lengths) = match shape.kind {
        Kind::Boolean => ("boolean", None),
        Kind::Integer(_) => ("integer", None),
        Kind::Number(_) => ("number", None),
        Kind::String => ("string", Some(["minLength", "maxLength"])),
        Kind::List { .. } => ("array", Some(["minItems", "maxItems"])),
        Kind::Object(_) => ("object", Some(["minProperties", "maxProperties"])),
        _ => ("", Some(["minLength", "maxLength"])),
    };
    put(keywords, "type", Some(name).filter(|name| !name.is_empty()));
    if let Some([min, max]) = lengths {
        put(keywords, min, limits.min_len);
        put(keywords, max, limits.max_len);
    }
    for (bound, inclusive, exclusive) in [
        (&limits.min, "minimum", "exclusiveMinimum"),
        (&limits.max, "maximum", "exclusiveMaximum"),
    ] {
        if let Some(bound) = bound {
            put(
                keywords,
                if bound.exclusive {
                    exclusive
                } else {
                    inclusive
                },
                Some(bound.value.clone()),
            );
        }
    }
    put(keywords, "uniqueItems", limits.unique.then_some(true));
}

pub(super) fn required(object: &Object) -> Value {
    object
        .fields
        .iter()
        .filter(|field| field.required)
        .map(|field| field.name.as_str())
        .collect()
}

fn exact(shape: &Shape, schema: &Schema) -> Value {
    let inner = |shape| exact(shape, schema);
    let mut keywords = delegated(&shape.limits);
    put_type_and_limits(&mut keywords, shape);
    if shape.limits.not_zero {
        keywords.insert("not".into(), json!({ "const": 0 }));
    }
    let mut set = |key: &str, value: Value| keywords.insert(key.into(), value);
    match &shape.kind {
        Kind::Any | Kind::Boolean | Kind::String => None,
        Kind::Nothing => set("not", json!({})),
        Kind::Integer(ty) => {
            let (min, max) = shape.limits.integer_range(*ty);
            set(
                "minimum",
                json!(min.clamp(i64::MIN.into(), u64::MAX.into())),
            );
            set(
                "maximum",
                json!(max.clamp(i64::MIN.into(), u64::MAX.into())),
            )
        }
        Kind::Number(largest) => {
            keywords.entry("minimum").or_insert(json!(-largest));
            keywords.entry("maximum").or_insert(json!(largest));
            None
        }
        Kind::Choice(values) => set(
            "enum",
            values.iter().map(|(value, _)| value.clone()).collect(),
        ),
        Kind::List { head, item } => {
            if !head.is_empty() {
                set("prefixItems", head.iter().map(inner).collect());
            }
            set("items", item.as_deref().map_or(Value::Bool(false), inner))
        }
        Kind::Object(object) => {
            set(
                "properties",
                object_of(
                    object
                        .fields
                        .iter()
                        .map(|field| (field.name.clone(), inner(&field.shape))),
                )
                .into(),
            );
            set("required", required(object));
            if let Some((key, _)) = object
                .rest
                .as_deref()
                .filter(|(key, _)| *key != Kind::String.into())
            {
                let fields = object
                    .fields
                    .iter()
                    .map(|field| json!({ "const": field.name }));
                set(
                    "propertyNames",
                    json!({ "anyOf": fields.chain([inner(key)]).collect::<Value>() }),
                );
            }
            set(
                "additionalProperties",
                object
                    .rest
                    .as_deref()
                    .map_or(Value::Bool(false), |(_, value)| inner(value)),
            )
        }
        Kind::Union(branches) => set(
            "anyOf",
            branches
                .iter()
                .map(|branch| behind_its_tags(branch, schema))
                .collect(),
        ),
        Kind::Recursive(name) => {
            let index = schema
                .recursive
                .keys()
                .take_while(|known| *known != name)
                .count();
            set("$ref", format!("#/$defs/{index}").into())
        }
    };
    match keywords.get_mut("type") {
        _ if !shape.takes_null() || shape.kind == Kind::Any => keywords.into(),
        Some(name) if shape.limits.other.is_empty() => {
            *name = json!([name, "null"]);
            keywords.into()
        }
        _ => json!({ "anyOf": [keywords, { "type": "null" }] }),
    }
}

/// Looking at the tag first keeps nested unions linear: only one branch is entered.
fn behind_its_tags(branch: &Shape, schema: &Schema) -> Value {
    let tags = schema
        .resolve(branch)
        .object()
        .into_iter()
        .flat_map(Object::tags);
    let tags = object_of(tags.map(|(tag, value)| (tag.into(), json!({ "const": value }))));
    if tags.is_empty() {
        return exact(branch, schema);
    }
    json!({ "if": { "required": tags.keys().collect::<Vec<_>>(), "properties": tags }, "then": exact(branch, schema), "else": false })
}
