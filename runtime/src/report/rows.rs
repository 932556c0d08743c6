//! A published schema as a flat list of its fields, at any depth.

use serde_json::Value;

use crate::catalog::Tool;
use crate::text::JsonObject;

/// One argument, or one field inside an argument or a result.
pub(crate) struct ArgumentRow {
    pub(crate) path: String,
    pub(crate) kind: String,
    /// The strings of an enum.
    #[allow(dead_code, reason = "only the form of the command line offers them")]
    pub(crate) choices: Vec<String>,
    /// Whether the object that holds it must have it.
    pub(crate) required: bool,
    /// The variant of a union that it belongs to, such as `with trigger.type="once"`.
    variant: Option<String>,
    pub(crate) description: String,
}

impl ArgumentRow {
    /// A word on whether the field is required, limited to the variant that it holds for.
    pub(crate) fn qualified(&self, presence: &str) -> String {
        match &self.variant {
            Some(variant) => format!("{presence} {variant}"),
            None => presence.into(),
        }
    }
}

impl Tool {
    /// The output schema, flattened.
    pub(crate) fn result_rows(&self) -> Vec<ArgumentRow> {
        self.output_schema()
            .map(|schema| rows(schema, &[]))
            .unwrap_or_default()
    }

    /// The input schema, flattened. Arguments are in the function's order.
    pub(crate) fn argument_rows(&self) -> Vec<ArgumentRow> {
        let fields = self.signature().schema.root.fields();
        let order: Vec<_> = fields.map(|field| field.name.as_str()).collect();
        rows(self.input_schema(), &order)
    }
}

fn rows(schema: &JsonObject, order: &[&str]) -> Vec<ArgumentRow> {
    let mut rows = Vec::new();
    let root = Place {
        path: "",
        variant: None,
    };
    add_rows(&Value::Object(schema.clone()), root, order, &mut rows);
    rows
}

/// Where a schema stands within the whole.
#[derive(Clone, Copy)]
struct Place<'a> {
    path: &'a str,
    variant: Option<&'a str>,
}

impl Place<'_> {
    fn path_of(&self, name: &str) -> String {
        match self.path {
            "" => name.into(),
            parent => format!("{parent}.{name}"),
        }
    }
}

/// Adds the fields of `schema`: those of `order` first, then the required ones, then the rest.
fn add_rows(schema: &Value, place: Place, order: &[&str], rows: &mut Vec<ArgumentRow>) {
    let required: Vec<_> = strings(&schema["required"]).collect();
    let properties = schema["properties"].as_object().into_iter().flatten();
    let all = properties.map(|(name, _)| name.as_str());
    let mut added = Vec::new();
    for name in order.iter().chain(&required).copied().chain(all) {
        let Some(field) = schema["properties"].get(name) else {
            continue;
        };
        if added.contains(&name) {
            continue;
        }
        added.push(name);
        let path = place.path_of(name);
        // A tag has no doc; its variant has.
        let documented = match field.get("description") {
            None if only_choice(field).is_some() => schema,
            _ => field,
        };
        let choices = strings(&field["enum"]).chain(strings(&field["items"]["enum"]));
        rows.push(ArgumentRow {
            path: path.clone(),
            kind: kind(field),
            choices: choices.map(String::from).collect(),
            required: required.contains(&name),
            variant: place.variant.map(String::from),
            description: documented["description"]
                .as_str()
                .unwrap_or_default()
                .into(),
        });
        add_rows(
            field,
            Place {
                path: &path,
                ..place
            },
            &[],
            rows,
        );
    }
    if let Some(items) = schema.get("items") {
        let path = format!("{}[]", place.path);
        add_rows(
            items,
            Place {
                path: &path,
                ..place
            },
            &[],
            rows,
        );
    }
    add_variants(schema, place, rows);
}

/// Adds the fields of each branch of a union, marked with their variant if there are several.
fn add_variants(schema: &Value, place: Place, rows: &mut Vec<ArgumentRow>) {
    let has_variants = branches(schema).filter(|branch| has_fields(branch)).count() > 1;
    let mut number = 0;
    for branch in branches(schema) {
        if !has_variants || !has_fields(branch) {
            add_rows(branch, place, &[], rows);
            continue;
        }
        number += 1;
        let variant = match tag(branch) {
            Some((name, value)) => format!("with {}={value}", place.path_of(name)),
            None if place.path.is_empty() => format!("in form {number}"),
            None => format!("in form {number} of {}", place.path),
        };
        let variant = Some(variant.as_str());
        add_rows(branch, Place { variant, ..place }, &[], rows);
    }
}

/// The required field that has only one value, and that value.
fn tag(variant: &Value) -> Option<(&str, &Value)> {
    let mut required = strings(&variant["required"]);
    required.find_map(|name| Some((name, only_choice(&variant["properties"][name])?)))
}

fn only_choice(schema: &Value) -> Option<&Value> {
    match schema["enum"].as_array()?.as_slice() {
        [only] => Some(only),
        _ => None,
    }
}

fn branches(schema: &Value) -> impl Iterator<Item = &Value> {
    schema["anyOf"].as_array().into_iter().flatten()
}

fn has_fields(schema: &Value) -> bool {
    schema.get("properties").is_some()
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
}

fn kind(schema: &Value) -> String {
    if let Some(choices) = schema["enum"].as_array() {
        let choices: Vec<_> = choices.iter().map(Value::to_string).collect();
        return choices.join(" or ");
    }
    if schema["anyOf"].is_array() {
        return union_kind(schema);
    }
    match schema["type"].as_str() {
        Some("array") => format!("list of {}", kind(&schema["items"])),
        Some("object") if schema["additionalProperties"].is_object() => {
            format!("map to {}", kind(&schema["additionalProperties"]))
        }
        Some(name) => name.into(),
        None => "any value".into(),
    }
}

fn union_kind(schema: &Value) -> String {
    let forms = branches(schema).filter(|branch| has_fields(branch)).count();
    let mut kinds = Vec::new();
    for branch in branches(schema) {
        let kind = if forms > 1 && has_fields(branch) {
            format!("one of {forms} forms")
        } else {
            kind(branch)
        };
        if !kinds.contains(&kind) {
            kinds.push(kind);
        }
    }
    kinds.join(" or ")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn lines(schema: Value, order: &[&str]) -> Vec<String> {
        let line = |row: &ArgumentRow| {
            let presence = if row.required { "required" } else { "optional" };
            format!("{}: {}, {}", row.path, row.kind, row.qualified(presence))
        };
        rows(schema.as_object().unwrap(), order)
            .iter()
            .map(line)
            .collect()
    }

    #[test]
    fn a_variants_fields_are_required_only_with_its_tag() {
        let trigger = json!({ "anyOf": [
            { "properties": { "type": { "enum": ["once"] }, "ms": { "type": "integer" } },
              "required": ["type", "ms"] },
            { "properties": { "cron": { "type": "string" } }, "required": ["cron"] },
            { "type": "string" },
        ]});
        let schema = json!({ "properties": { "trigger": trigger }, "required": ["trigger"] });
        let expected = [
            "trigger: one of 2 forms or string, required",
            r#"trigger.type: "once", required with trigger.type="once""#,
            r#"trigger.ms: integer, required with trigger.type="once""#,
            "trigger.cron: string, required in form 2 of trigger",
        ];
        assert_eq!(lines(schema, &[]), expected);
    }

    #[test]
    fn arguments_keep_the_functions_order_and_their_fields_follow_them() {
        let row = json!({ "type": "object", "properties": { "id": { "type": "integer" } } });
        let schema = json!({
            "properties": { "a": {}, "z": { "type": "array", "items": row } },
            "required": ["a"],
        });
        let expected = [
            "z: list of object, optional",
            "z[].id: integer, optional",
            "a: any value, required",
        ];
        assert_eq!(lines(schema, &["z", "a"]), expected);
    }
}
