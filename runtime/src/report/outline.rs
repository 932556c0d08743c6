//! A tool's settings, laid out for people and for other programs.

use serde_json::Value;

use crate::catalog::Tool;
use crate::text::cut;

/// How much of an icon's URL is shown to people. A `data:` URL would fill the screen.
const ICON_CHARACTERS: usize = 200;

/// One of the four hints that a tool has declared.
struct Hint {
    #[allow(dead_code, reason = "only the command line exports MCP's definitions")]
    mcp_key: &'static str,
    word: &'static str,
    holds: bool,
}

impl Tool {
    /// Arguments that the schema accepts: every required one, with the author's example if any.
    pub fn example_arguments(&self) -> Value {
        let schema = &self.signature().schema;
        schema.example(&schema.root)
    }

    /// The tool's entry in MCP's `tools/list`. The command line can be built without rmcp, so this
    /// does not go through its types; a test holds the two equal.
    #[cfg(feature = "cli")]
    pub(crate) fn mcp_definition(&self) -> Value {
        use serde_json::json;

        let mut definition = json!({ "name": self.name() });
        if let Some(title) = self.title() {
            definition["title"] = title.into();
        }
        definition["description"] = self.description().into();
        definition["inputSchema"] = Value::Object((**self.input_schema()).clone());
        if let Some(schema) = self.output_schema() {
            definition["outputSchema"] = Value::Object((**schema).clone());
        }
        for hint in self.declared_hints() {
            definition["annotations"][hint.mcp_key] = hint.holds.into();
        }
        if let Some(icon) = self.icon() {
            definition["icons"] = json!([{ "src": icon }]);
        }
        if let Some(meta) = self.meta() {
            definition["_meta"] = Value::Object(meta.clone());
        }
        definition
    }

    /// Its title, group, hints, scopes, questions and timeout on one line, if it has any.
    pub(crate) fn traits(&self) -> Option<String> {
        let mut traits = Vec::new();
        if let Some(title) = self.title() {
            traits.push(title.to_owned());
        }
        if let Some(group) = self.group() {
            traits.push(format!("group {group}"));
        }
        for Hint { word, holds, .. } in self.declared_hints() {
            let negation = if holds { "" } else { "not " };
            traits.push(format!("{negation}{word}"));
        }
        for scope in self.scopes() {
            traits.push(format!("needs scope {scope}"));
        }
        for name in self.asks() {
            traits.push(format!("asks the user for {name}"));
        }
        if self.confirms() {
            traits.push("asks the user to confirm".into());
        }
        if self.is_task() {
            traits.push("runs as a task".into());
        }
        if let Some(timeout) = self.timeout() {
            traits.push(format!("timeout {} s", timeout.as_secs()));
        }
        (!traits.is_empty()).then(|| traits.join(", "))
    }

    /// What the definition holds for clients and not for the model, each with a label.
    pub(crate) fn notes_for_clients(&self) -> Vec<(&'static str, String)> {
        let mut notes = Vec::new();
        if let Some(icon) = self.icon() {
            notes.push(("Icon", cut(icon, ICON_CHARACTERS).into_owned()));
        }
        if let Some(meta) = self.meta() {
            notes.push(("Meta", Value::Object(meta.clone()).to_string()));
        }
        notes
    }

    fn declared_hints(&self) -> Vec<Hint> {
        let hints = self.hints();
        let all = [
            ("readOnlyHint", "read-only", hints.read_only),
            ("destructiveHint", "destructive", hints.destructive),
            ("idempotentHint", "idempotent", hints.idempotent),
            ("openWorldHint", "open-world", hints.open_world),
        ];
        let mut declared = Vec::new();
        for (mcp_key, word, hint) in all {
            if let Some(holds) = hint {
                declared.push(Hint {
                    mcp_key,
                    word,
                    holds,
                });
            }
        }
        declared
    }
}
