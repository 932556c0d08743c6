//! The same tools as Rust source, the way each framework has them written. Every tool echoes its
//! arguments.

use std::fmt::Write;

use serde_json::Value;

use crate::project::Peer;
use crate::tools::REPORTING_TOOL;

/// In the body of the tool in the middle; the rebuild benchmark edits it.
pub const EDIT_MARK: &str = "\"revision 0\"";
const DERIVE: &str = "#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]";
const OTHER_PARTS: [(&str, &str, &str); 4] = [
    ("use_when", "Use when", "the user asks for this by name."),
    ("not_for", "NOT for", "what another tool is named for."),
    ("output", "Output", "the arguments, as JSON."),
    ("gotcha", "GOTCHA", "nothing is stored."),
];

pub fn program(peer: Peer, tools: &[Value]) -> String {
    let main = match peer {
        Peer::Toolspec => include_str!("../templates/toolspec.rs").into(),
        Peer::Rmcp => include_str!("../templates/rmcp.rs").into(),
        Peer::TowerMcp => {
            let constructors: Vec<_> = (0..tools.len())
                .map(|index| format!("tool{index}_tool"))
                .collect();
            include_str!("../templates/tower_mcp.rs")
                .replace("CONSTRUCTORS", &constructors.join(", "))
        }
    };
    self::tools(peer, tools) + &main
}

/// Less than any framework needs: the functions, their types and schemas, and `main` on tokio.
pub fn without_framework(tools: &[Value]) -> String {
    let mut types = Types::default();
    let (mut functions, mut calls) = (String::new(), String::new());
    for (index, tool) in tools.iter().enumerate() {
        let fields = types.fields(&tool["inputSchema"], true);
        let parameters: Vec<_> = fields
            .lines()
            .filter(|line| line.starts_with("    f"))
            .collect();
        let _ = writeln!(
            functions,
            "async fn tool{index}(\n{}\n) -> String {{\n    {}\n}}\n",
            parameters.join("\n"),
            body(tools, index)
        );
        let _ = writeln!(
            calls,
            "    keep(Box::new(tool{index}({})));",
            "argument(), ".repeat(parameters.len())
        );
    }
    types.source + &functions + &include_str!("../templates/bare.rs").replace("    CALLS\n", &calls)
}

fn body(tools: &[Value], index: usize) -> String {
    let keys = properties(&tools[index]["inputSchema"]).map(|(key, _)| key);
    let echoed: String = keys
        .enumerate()
        .map(|(index, key)| format!("{key:?}: f{index}, "))
        .collect();
    let mark = if index == tools.len() / 2 {
        format!("\"edit\": {EDIT_MARK}")
    } else {
        String::new()
    };
    format!("serde_json::json!({{ {echoed}{mark} }}).to_string()")
}

pub fn tools(peer: Peer, tools: &[Value]) -> String {
    let mut types = Types::default();
    let mut functions = String::new();
    for (index, tool) in tools.iter().enumerate() {
        let (name, what, schema) = (
            text(&tool["name"]),
            text(&tool["description"]).trim(),
            &tool["inputSchema"],
        );
        let body = body(tools, index);
        let _ = if peer == Peer::Toolspec {
            let mut parts: String = OTHER_PARTS
                .iter()
                .map(|(part, _, text)| format!("    {part} = {text:?},\n"))
                .collect();
            if let Some(examples) = tool["examples"].as_array() {
                let examples = examples.iter();
                let examples = examples.map(|pair| format!("({}, {}), ", pair[0], pair[1]));
                parts += &format!("    examples = [{}],\n", examples.collect::<String>());
            }
            let context = if index == REPORTING_TOOL {
                "    _: toolspec::CallContext,\n"
            } else {
                ""
            };
            writeln!(
                functions,
                "#[toolspec::tool(\n    name = {name:?},\n    what = {what:?},\n{parts})]\nasync fn tool{index}(\n{}{context}) -> String {{\n    {body}\n}}\n",
                types.fields(schema, true)
            )
        } else {
            let description: String = OTHER_PARTS
                .iter()
                .fold(what.into(), |all, (_, label, text)| {
                    format!("{all}\n{label}: {text}")
                });
            let fields = types.fields(schema, false);
            let input = types.declare(
                "#[derive(serde::Deserialize, schemars::JsonSchema)]\nstruct",
                &fields,
            );
            let open = format!(
                "let {input} {{ {} }} = input;",
                (0..properties(schema).count())
                    .map(|index| format!("f{index}"))
                    .collect::<Vec<_>>()
                    .join(", ")
            );
            let (attribute, parameter, result, wrap) = match peer {
                Peer::Rmcp => (
                    "rmcp::tool",
                    format!("&self, Parameters(input): Parameters<{input}>"),
                    "String",
                    body,
                ),
                _ => (
                    "tower_mcp::tool_fn",
                    format!("input: {input}"),
                    "Result<CallToolResult, tower_mcp::Error>",
                    format!("Ok(CallToolResult::text({body}))"),
                ),
            };
            writeln!(
                functions,
                "#[{attribute}(name = {name:?}, description = {description:?})]\nasync fn tool{index}({parameter}) -> {result} {{\n    {open}\n    {wrap}\n}}\n"
            )
        };
    }
    match peer {
        Peer::Rmcp => format!(
            "{}#[rmcp::tool_router]\nimpl Server {{\n{functions}}}\n",
            types.source
        ),
        _ => types.source + &functions,
    }
}

#[derive(Default)]
struct Types {
    source: String,
    count: usize,
}

impl Types {
    fn declare(&mut self, head: &str, members: &str) -> String {
        self.count += 1;
        let _ = writeln!(self.source, "{head} Type{} {{\n{members}}}\n", self.count);
        format!("Type{}", self.count)
    }

    /// As a function's parameters, or as a struct's fields.
    fn fields(&mut self, object: &Value, as_parameters: bool) -> String {
        let mut fields = String::new();
        for (index, (key, schema)) in properties(object).enumerate() {
            for line in schema["description"].as_str().unwrap_or(key).lines() {
                let _ = writeln!(fields, "    /// {line}");
            }
            let bounds = [
                ("minimum", "min", "range", "min"),
                ("maximum", "max", "range", "max"),
                ("minLength", "min_len", "length", "min"),
                ("maxLength", "max_len", "length", "max"),
            ];
            let bounds = bounds
                .into_iter()
                .filter_map(|(keyword, ours, kind, side)| {
                    Some((ours, kind, side, schema.get(keyword)?))
                });
            let _ = if as_parameters {
                writeln!(
                    fields,
                    "    #[arg(rename = {key:?}{})]",
                    bounds
                        .map(|(option, .., bound)| format!(", {option} = {bound}"))
                        .collect::<String>()
                )
            } else {
                let bounds: Vec<_> = bounds.collect();
                let sides: Vec<_> = bounds
                    .iter()
                    .map(|(_, _, side, bound)| format!("{side} = {bound}"))
                    .collect();
                let constraint = bounds
                    .first()
                    .map(|(_, kind, ..)| format!(" #[schemars({kind}({}))]", sides.join(", ")));
                writeln!(
                    fields,
                    "    #[serde(rename = {key:?})]{}",
                    constraint.unwrap_or_default()
                )
            };
            let is_required = object["required"]
                .as_array()
                .is_some_and(|required| required.iter().any(|name| name == key));
            let ty = self.rust_type(schema);
            let _ = writeln!(
                fields,
                "    f{index}: {},",
                if is_required {
                    ty
                } else {
                    format!("Option<{ty}>")
                }
            );
        }
        fields
    }

    fn rust_type(&mut self, schema: &Value) -> String {
        if let Some(branches) = schema
            .get("anyOf")
            .or(schema.get("oneOf"))
            .and_then(Value::as_array)
        {
            let branches = branches
                .iter()
                .filter(|branch| branch["type"] != "null")
                .enumerate();
            let variants: String = branches
                .map(|(index, branch)| format!("    V{index}({}),\n", self.rust_type(branch)))
                .collect();
            return self.declare(&format!("{DERIVE}\n#[serde(untagged)]\nenum"), &variants);
        }
        match (text(&schema["type"]), schema["enum"].as_array()) {
            ("string", Some(values)) => {
                let variants: String = values
                    .iter()
                    .enumerate()
                    .map(|(index, value)| {
                        format!("    #[serde(rename = {:?})]\n    V{index},\n", text(value))
                    })
                    .collect();
                self.declare(&format!("{DERIVE}\nenum"), &variants)
            }
            ("object", _) if schema.get("properties").is_some() => {
                let fields = self.fields(schema, false);
                self.declare(&format!("{DERIVE}\nstruct"), &fields)
            }
            ("array", _) => format!("Vec<{}>", self.rust_type(&schema["items"])),
            ("string", _) => "String".into(),
            ("integer", _) => "i64".into(),
            ("number", _) => "f64".into(),
            ("boolean", _) => "bool".into(),
            _ => "serde_json::Value".into(),
        }
    }
}

fn properties(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object["properties"].as_object().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
