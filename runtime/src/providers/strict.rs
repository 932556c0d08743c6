//! Rewrites a published schema for an API's strict mode, or says why that cannot be done.

use serde_json::{Value, json};

use super::Api;
use crate::catalog::Tool;
use crate::schema::{Field, Null};
use crate::text::JsonObject;

const SHARED_FORMATS: &[&str] = &[
    "date-time",
    "date",
    "time",
    "duration",
    "email",
    "hostname",
    "ipv4",
    "ipv6",
    "uuid",
];
const NOT_AT_OPENAI: &[&str] = &["uniqueItems", "default", "minProperties", "maxProperties"];
const NOT_AT_ANTHROPIC: &[&str] = &[
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "maxItems",
    "uniqueItems",
    "minProperties",
    "maxProperties",
];

/// What Anthropic counts over a whole request. Bedrock has been seen to count the same.
#[derive(Clone, Copy, Default)]
pub(super) struct Budget {
    tools: usize,
    optional: usize,
    unions: usize,
}

/// The tool's strict schema, whose cost is added to `budget`, or the reason why it has none.
pub(super) fn rewrite(api: Api, tool: &Tool, budget: &mut Budget) -> Result<Value, String> {
    if api == Api::Gemini {
        return Err("Gemini's declarations have no strict mode".into());
    }
    let exact = &tool.signature().schema;
    if !exact.recursive.is_empty() {
        return Err("it takes a recursive type, whose deeper levels are free-form".into());
    }
    // OpenAI has the model write null for "left out", so null must mean just that.
    if api.is_openai()
        && let Some(field) = exact.root.fields().find(|field| null_differs(tool, field))
    {
        let name = &field.name;
        return Err(format!(
            "in `{name}`, null and leaving a value out mean different things"
        ));
    }
    let mut schema = Value::Object((**tool.input_schema()).clone());
    let mut walk = Walk {
        is_openai: api.is_openai(),
        spent: *budget,
        ..Walk::default()
    };
    walk.spent.tools += 1;
    walk.rewrite(&mut schema, "", 1)?;
    walk.check_limits()?;
    *budget = walk.spent;
    Ok(schema)
}

/// Whether null, anywhere in the field, means something else than leaving a value out.
fn null_differs(tool: &Tool, field: &Field) -> bool {
    let overrides_default =
        |inner: &Field| inner.shape.takes_null() && inner.shape.default.is_some();
    // A closure that takes the JSON gets such a null as it is, and may read it as "clear".
    let reaches_a_closure =
        |it: &Field| !tool.signature().is_typed() && !it.required && it.shape.takes_null();
    let differs = |inner: &Field| overrides_default(inner) || reaches_a_closure(inner);
    field.shape.null == Null::Meaningful
        || reaches_a_closure(field)
        || field.shape.any(&mut |shape| shape.fields().any(differs))
}

/// Rewrites one schema, and counts what the API limits.
#[derive(Default)]
struct Walk {
    is_openai: bool,
    spent: Budget,
    properties: usize,
    depth: usize,
    choices: usize,
    characters: usize,
}

impl Walk {
    fn check_limits(&self) -> Result<(), String> {
        let check = |count: usize, limit: usize, what: &str| {
            if count > limit {
                return Err(format!("it would pass the limit of {limit} {what}"));
            }
            Ok(())
        };
        if self.is_openai {
            check(self.properties, 5000, "properties")?;
            check(self.depth, 10, "levels")?;
            check(self.choices, 1000, "enum values")?;
            check(self.characters, 120_000, "characters of names and values")
        } else {
            check(self.spent.tools, 20, "strict tools a request")?;
            check(self.spent.optional, 24, "optional parameters a request")?;
            check(self.spent.unions, 16, "union parameters a request")
        }
    }

    fn rewrite(&mut self, schema: &mut Value, path: &str, level: usize) -> Result<(), String> {
        let Value::Object(keywords) = schema else {
            return Ok(());
        };
        if !keywords.contains_key("type") && !keywords.contains_key("anyOf") {
            return Err(format!("`{path}` takes a free-form value"));
        }
        if keywords.get("type").is_some_and(|name| name == "object")
            && keywords.get("additionalProperties") != Some(&Value::Bool(false))
        {
            return Err(format!("`{path}` is a map"));
        }
        self.drop_unknown_keywords(keywords);
        if let Some(Value::Array(values)) = keywords.get("enum") {
            let characters: usize = values
                .iter()
                .filter_map(Value::as_str)
                .map(|value| value.chars().count())
                .sum();
            if self.is_openai && values.len() > 250 && characters > 15_000 {
                return Err(format!(
                    "the values of `{path}` pass the limit of 15,000 characters"
                ));
            }
            self.choices += values.len();
            self.characters += characters;
        }
        if let Some(Value::Array(branches)) = keywords.get_mut("anyOf") {
            self.spent.unions += 1;
            for branch in branches {
                self.rewrite(branch, path, level)?;
            }
        }
        if let Some(items) = keywords.get_mut("items") {
            self.depth = self.depth.max(level);
            self.rewrite(items, &format!("{path}[]"), level + 1)?;
        }
        self.rewrite_properties(keywords, path, level)
    }

    fn drop_unknown_keywords(&self, keywords: &mut JsonObject) {
        keywords.retain(|key, value| match key.as_str() {
            "format" => {
                SHARED_FORMATS.iter().any(|format| value == format)
                    || !self.is_openai && value == "uri"
            }
            "minItems" => self.is_openai || value.as_u64() <= Some(1),
            key if self.is_openai => !NOT_AT_OPENAI.contains(&key),
            key => !NOT_AT_ANTHROPIC.contains(&key),
        });
    }

    fn rewrite_properties(
        &mut self,
        keywords: &mut JsonObject,
        path: &str,
        level: usize,
    ) -> Result<(), String> {
        let required = keywords
            .get("required")
            .and_then(Value::as_array)
            .cloned()
            .unwrap_or_default();
        let Some(Value::Object(properties)) = keywords.get_mut("properties") else {
            return Ok(());
        };
        self.depth = self.depth.max(level);
        for (name, member) in properties.iter_mut() {
            let path = format!("{path}.{name}");
            self.rewrite(member, path.trim_start_matches('.'), level + 1)?;
            self.properties += 1;
            self.characters += name.chars().count();
            if !required.iter().any(|required| required == name) {
                self.spent.optional += 1;
                if self.is_openai {
                    allow_null(member);
                }
            }
        }
        if self.is_openai {
            let all: Value = properties.keys().map(String::as_str).collect();
            keywords.insert("required".into(), all);
        }
        Ok(())
    }
}

fn allow_null(schema: &mut Value) {
    let description = schema
        .as_object_mut()
        .and_then(|keywords| keywords.remove("description"));
    match schema.get_mut("anyOf") {
        Some(Value::Array(branches)) => branches.push(json!({ "type": "null" })),
        _ => *schema = json!({ "anyOf": [schema.take(), { "type": "null" }] }),
    }
    if let Some(description) = description {
        schema["description"] = description;
    }
}
