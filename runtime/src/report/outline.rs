//! A tool laid out for people and for other programs.

use serde_json::{Value, json};

use crate::catalog::Tool;

/// One argument, or one field inside an argument.
pub(crate) struct ArgumentRow {
    pub(crate) path: String,
    pub(crate) kind: String,
    /// The strings of an enum.
    pub(crate) choices: Vec<String>,
    pub(crate) required: bool,
    pub(crate) description: String,
}

impl Tool {
    /// Arguments that the schema accepts: every required one, with the author's example if any.
    pub fn example_arguments(&self) -> Value {
        let schema = &self.signature().schema;
        schema.example(&schema.root)
    }

    /// The tool's entry in MCP's `tools/list`.
    #[cfg(feature = "cli")]
    pub(crate) fn mcp_definition(&self) -> Value {
        use crate::text::object_of;

        let hints = self.hints();
        let hints = [
            ("readOnlyHint", hints.read_only),
            ("destructiveHint", hints.destructive),
            ("idempotentHint", hints.idempotent),
            ("openWorldHint", hints.open_world),
        ];
        let annotations = object_of(
            hints
                .into_iter()
                .filter_map(|(key, hint)| Some((key.into(), hint?.into()))),
        );
        let entries = [
            ("name", Some(self.name().into())),
            ("title", self.title().map(Value::from)),
            ("description", Some(self.description().into())),
            ("inputSchema", Some(json!(**self.input_schema()))),
            (
                "outputSchema",
                self.output_schema().map(|schema| json!(**schema)),
            ),
            (
                "annotations",
                (!annotations.is_empty()).then(|| annotations.into()),
            ),
        ];
        object_of(
            entries
                .into_iter()
                .filter_map(|(key, value)| Some((key.into(), value?))),
        )
        .into()
    }

    /// Its title, group, hints, scopes and timeout on one line, if it has any.
    pub(crate) fn traits(&self) -> Option<String> {
        let hints = self.hints();
        let hints = [
            ("read-only", hints.read_only),
            ("destructive", hints.destructive),
            ("idempotent", hints.idempotent),
            ("open-world", hints.open_world),
        ];
        let mut traits: Vec<String> = self.title().map(String::from).into_iter().collect();
        traits.extend(self.group().map(|group| format!("group {group}")));
        traits.extend(hints.into_iter().filter_map(|(word, hint)| {
            Some(if hint? {
                word.into()
            } else {
                format!("not {word}")
            })
        }));
        traits.extend(self.scopes().map(|scope| format!("needs scope {scope}")));
        traits.extend(
            self.timeout()
                .map(|timeout| format!("timeout {} s", timeout.as_secs())),
        );
        (!traits.is_empty()).then(|| traits.join(", "))
    }

    /// The output schema, flattened.
    pub(crate) fn result_rows(&self) -> Vec<ArgumentRow> {
        let mut rows = Vec::new();
        self.output_schema()
            .into_iter()
            .for_each(|schema| add_rows(&json!(**schema), "", &mut rows));
        rows
    }

    /// The published schema, flattened. Arguments are in the function's order.
    pub(crate) fn argument_rows(&self) -> Vec<ArgumentRow> {
        let mut rows = Vec::new();
        add_rows(&json!(**self.input_schema()), "", &mut rows);
        let order: Vec<_> = self
            .signature()
            .schema
            .root
            .fields()
            .map(|field| field.name.as_str())
            .collect();
        rows.sort_by_key(|row| {
            order.iter().position(|name| {
                row.path
                    .strip_prefix(name)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
            })
        });
        rows
    }
}

fn add_rows(schema: &Value, path: &str, rows: &mut Vec<ArgumentRow>) {
    let mut properties: Vec<_> = schema["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .collect();
    let place = |name: &str| {
        schema["required"]
            .as_array()
            .and_then(|required| required.iter().position(|other| other == name))
    };
    properties.sort_by_key(|(name, _)| place(name).unwrap_or(usize::MAX));
    for (name, member) in properties {
        let path = if path.is_empty() {
            name.clone()
        } else {
            format!("{path}.{name}")
        };
        // A tag has no doc; its variant has.
        let description = member["description"].as_str().or(schema["description"]
            .as_str()
            .filter(|_| member["enum"].is_array()));
        rows.push(ArgumentRow {
            path: path.clone(),
            kind: kind(member),
            choices: [&member["enum"], &member["items"]["enum"]]
                .into_iter()
                .filter_map(Value::as_array)
                .flatten()
                .filter_map(Value::as_str)
                .map(String::from)
                .collect(),
            required: place(name).is_some(),
            description: description.unwrap_or_default().into(),
        });
        add_rows(member, &path, rows);
    }
    if let Some(items) = schema.get("items") {
        add_rows(items, &format!("{path}[]"), rows);
    }
    schema["anyOf"]
        .as_array()
        .into_iter()
        .flatten()
        .for_each(|branch| add_rows(branch, path, rows));
}

fn kind(schema: &Value) -> String {
    if let Some(choices) = schema["enum"].as_array() {
        return choices
            .iter()
            .map(Value::to_string)
            .collect::<Vec<_>>()
            .join(" or ");
    }
    if let Some(branches) = schema["anyOf"].as_array() {
        let mut kinds: Vec<_> = branches.iter().map(kind).collect();
        kinds.dedup();
        return kinds.join(" or ");
    }
    match schema["type"].as_str() {
        Some("array") => format!("list of {}", kind(&schema["items"])),
        Some("object") if schema["additionalProperties"].is_object() => {
            format!("map to {}", kind(&schema["additionalProperties"]))
        }
        name => name.unwrap_or("any value").into(),
    }
}
