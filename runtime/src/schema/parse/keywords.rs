//! Reads the keywords of one schema object, and names those that are malformed or unsupported.

use std::cmp::Ordering;

use serde_json::{Number, Value};

use super::Mode;
use crate::schema::numbers::whole_value;
use crate::schema::{Bound, Limits};
use crate::text::{JsonObject, echo};

const TYPES: [&str; 7] = [
    "string", "number", "boolean", "array", "object", "null", "integer",
];

/// Without a `type`, these are taken to mean an object. Models write for the type that they see.
const IMPLY_AN_OBJECT: [&str; 3] = ["properties", "additionalProperties", "required"];

/// Without a `type`, these constrain the values of one type and let all others pass.
const OF_ONE_TYPE: [&str; 14] = [
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "items",
    "prefixItems",
    "unevaluatedItems",
    "minProperties",
    "maxProperties",
    "properties",
    "required",
    "patternProperties",
    "propertyNames",
    "unevaluatedProperties",
];

#[derive(Clone, Copy)]
pub(super) struct Keywords<'a>(pub(super) &'a JsonObject);

impl<'a> Keywords<'a> {
    pub(super) fn get(self, key: &str) -> Option<&'a Value> {
        self.0.get(key)
    }

    pub(super) fn has(self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    pub(super) fn has_any(self, keys: &[&str]) -> bool {
        self.0.keys().any(|key| keys.contains(&key.as_str()))
    }

    pub(super) fn is_true(self, key: &str) -> bool {
        self.get(key) == Some(&Value::Bool(true))
    }

    pub(super) fn text(self, key: &str) -> Option<&'a str> {
        self.get(key)?.as_str()
    }

    pub(super) fn count(self, key: &str) -> Option<u64> {
        count(self.get(key)?)
    }

    /// Empty if the keyword is absent.
    pub(super) fn list(self, key: &str) -> &'a [Value] {
        let list = self.get(key).and_then(Value::as_array);
        list.map_or(&[], Vec::as_slice)
    }

    /// Empty if the keyword is absent.
    pub(super) fn entries(self, key: &str) -> impl Iterator<Item = (&'a String, &'a Value)> + 'a {
        let entries = self.get(key).and_then(Value::as_object);
        entries.into_iter().flatten()
    }

    /// Whether subschemas apply to the same value as this schema does.
    pub(super) fn has_parts(self) -> bool {
        self.has_any(&["$ref", "allOf", "oneOf", "anyOf"])
    }

    /// The names of the types that the schema takes, where `any` stands for all at once.
    pub(super) fn types(self, mode: Mode) -> Vec<&'a str> {
        let may_infer = mode != Mode::Literal;
        match self.get("type") {
            Some(Value::Array(types)) => types.iter().filter_map(Value::as_str).collect(),
            Some(Value::String(only)) => vec![only],
            _ if may_infer && self.has_any(&IMPLY_AN_OBJECT) => vec!["object"],
            _ if may_infer && self.has("items") => vec!["array"],
            _ if self.has_any(&OF_ONE_TYPE) => TYPES[..6].into(),
            _ => vec!["any"],
        }
    }

    /// Whether `type` lists a kind of number.
    pub(super) fn takes_numbers(self) -> bool {
        let mut types = self.list("type").iter();
        types.any(|name| name == "number" || name == "integer")
    }

    /// The limits on values of one type, but for the pattern.
    pub(super) fn limits(self, type_name: &str) -> Limits {
        let mut limits = Limits::default();
        let length_keys = match type_name {
            "string" => Some(("minLength", "maxLength")),
            "array" => Some(("minItems", "maxItems")),
            "object" => Some(("minProperties", "maxProperties")),
            _ => None,
        };
        if let Some((min, max)) = length_keys {
            limits.min_len = self.count(min);
            limits.max_len = self.count(max);
        }
        if matches!(type_name, "integer" | "number" | "any") {
            limits.min = self.bound("minimum", "exclusiveMinimum", Ordering::Greater);
            limits.max = self.bound("maximum", "exclusiveMaximum", Ordering::Less);
            limits.multiple_of = self.number("multipleOf");
        }
        if matches!(type_name, "string" | "any") {
            limits.format = self.text("format").map(String::from);
        }
        limits.unique = matches!(type_name, "array" | "any") && self.is_true("uniqueItems");
        limits
    }

    fn number(self, key: &str) -> Option<Number> {
        self.get(key)?.as_number().cloned()
    }

    fn bound(self, inclusive: &str, exclusive: &str, inside: Ordering) -> Option<Bound> {
        let inclusive = self.number(inclusive).map(Bound::inclusive);
        let exclusive = self.number(exclusive).map(|value| Bound {
            value,
            exclusive: true,
        });
        Bound::tighter(inclusive, exclusive, inside)
    }

    /// The keywords that would otherwise be ignored. Those that JSON Schema does not define are
    /// annotations, as it says.
    pub(super) fn faults(self) -> Vec<String> {
        let mut faults = Vec::new();
        for (key, value) in self.0 {
            let is_supported = match key.as_str() {
                "$dynamicRef" | "$recursiveRef" => false,
                "unevaluatedItems" => {
                    !self.has_parts() && !self.has_any(&["contains", "if"]) || *value == true
                }
                _ => true,
            };
            if !is_supported {
                faults.push(format!(
                    "its schema has `{key}` where that cannot be enforced; say the same with `$ref` or `items`"
                ));
            } else if let Err(needed) = check_form(key, value) {
                let found = echo(value);
                faults.push(format!(
                    "in its schema, `{key}` is {found} and has to be {needed}"
                ));
            }
        }
        faults
    }
}

/// The error completes "it has to be ..".
fn check_form(key: &str, value: &Value) -> Result<(), &'static str> {
    let is_type = |name: &Value| name.as_str().is_some_and(|name| TYPES.contains(&name));
    let is_names = |names: &Value| is_list_of(names, Value::is_string);
    let (is_right, needed) = match key {
        "type" => (
            is_type(value) || is_list_of(value, is_type),
            "a JSON type, or a list of them",
        ),
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => {
            (value.is_number(), "a number")
        }
        "multipleOf" => (value.as_f64() > Some(0.0), "a number above 0"),
        "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties" | "maxProperties"
        | "minContains" | "maxContains" => (count(value).is_some(), "a whole number, 0 or more"),
        "uniqueItems" | "writeOnly" => (value.is_boolean(), "true or false"),
        "pattern" | "format" | "$ref" => (value.is_string(), "a string"),
        "enum" => (value.is_array(), "a list"),
        "required" => (is_names(value), "a list of names"),
        "allOf" | "anyOf" | "oneOf" | "prefixItems" => {
            (is_list_of(value, is_schema), "a list of schemas")
        }
        "items" => (is_schema(value) || is_list_of(value, is_schema), "a schema"),
        "not"
        | "if"
        | "then"
        | "else"
        | "contains"
        | "propertyNames"
        | "additionalItems"
        | "unevaluatedItems"
        | "additionalProperties"
        | "unevaluatedProperties" => (is_schema(value), "a schema"),
        "properties" | "patternProperties" | "dependentSchemas" => {
            (is_map_of(value, is_schema), "an object of schemas")
        }
        "dependentRequired" => (is_map_of(value, is_names), "an object of lists of names"),
        "dependencies" => (
            is_map_of(value, |entry| is_names(entry) || is_schema(entry)),
            "an object of schemas or of lists of names",
        ),
        _ => return Ok(()),
    };
    if is_right { Ok(()) } else { Err(needed) }
}

fn count(value: &Value) -> Option<u64> {
    whole_value(value.as_number()?)?.try_into().ok()
}

fn is_schema(value: &Value) -> bool {
    value.is_object() || value.is_boolean()
}

fn is_list_of(value: &Value, is_item: impl Fn(&Value) -> bool) -> bool {
    let items = value.as_array();
    items.is_some_and(|items| items.iter().all(is_item))
}

fn is_map_of(value: &Value, is_entry: impl Fn(&Value) -> bool) -> bool {
    let entries = value.as_object();
    entries.is_some_and(|entries| entries.values().all(is_entry))
}
