//! Tools shaped like real ones: five arguments, one of them of a type of the tool's own.

use serde_json::{Value, json};

const VERBS: [&str; 10] = [
    "list", "create", "update", "archive", "search", "assign", "export", "approve", "merge",
    "watch",
];
const NOUNS: [&str; 10] = [
    "order", "invoice", "ticket", "customer", "shipment", "contract", "report", "payment",
    "device", "project",
];
const PLACES: [&str; 10] = [
    "store",
    "region",
    "team",
    "account",
    "catalog",
    "branch",
    "queue",
    "campaign",
    "warehouse",
    "portal",
];

/// This one takes a `CallContext`, so it could report progress. The peers' tools all could.
pub const REPORTING_TOOL: usize = 2;

/// As MCP lists them.
pub fn generate(count: usize) -> Vec<Value> {
    (0..count).map(tool).collect()
}

/// The same with three examples each, as pairs of a request and its arguments.
pub fn with_examples(tools: &[Value]) -> Vec<Value> {
    let mut tools = tools.to_vec();
    for tool in &mut tools {
        let name = tool["name"].as_str().unwrap_or_default().replace('_', " ");
        let examples = ["north", "south", "east"].map(|owner| {
            let request = format!("Please {name} of {owner} that are late, five at most");
            json!([request, {"owner": owner, "query": "late", "limit": 5}])
        });
        tool["examples"] = json!(examples);
    }
    tools
}

fn tool(index: usize) -> Value {
    let (verb, noun, place) = (
        VERBS[index % 10],
        NOUNS[index / 10 % 10],
        PLACES[index / 100 % 10],
    );
    let own = if index.is_multiple_of(2) {
        json!({ "type": "string", "description": format!("The state of the {noun}."), "enum": ["open", "closed", "draft", "archived"] })
    } else {
        json!({ "type": "object", "description": format!("What the {noun} has to match."), "required": ["field"], "properties": {
            "field": { "type": "string", "description": "The field to compare." },
            "value": { "type": "string", "description": "What it has to equal." },
            "negate": { "type": "boolean", "description": "Match the others instead." },
        } })
    };
    json!({
        "name": format!("{verb}_{place}_{noun}{}", if index < 1000 { String::new() } else { format!("_{}", index / 1000) }),
        "description": format!("Lets a member {verb} each {noun} of one {place}, with the rights that they have there."),
        "inputSchema": { "type": "object", "required": ["owner", "query"], "properties": {
            "owner": { "type": "string", "description": format!("The {place} that owns the {noun}.") },
            "query": { "type": "string", "description": "Words to look for.", "minLength": 1 },
            "limit": { "type": "integer", "description": "Most results to return.", "minimum": 1, "maximum": 100 },
            "labels": { "type": "array", "description": "Labels that all have to be present.", "items": { "type": "string" } },
            "filter": own,
        } },
    })
}

/// A call of the first tool, with this many labels.
pub fn call(labels: usize) -> Value {
    let labels: Vec<_> = (0..labels)
        .map(|number| format!("label-{number}"))
        .collect();
    json!({ "name": tool(0)["name"], "arguments": { "owner": "north", "query": "late delivery", "limit": 20, "labels": labels, "filter": "open" } })
}

/// Some clients ask for progress on every call.
pub fn call_with_progress_token(index: usize) -> Value {
    json!({ "name": tool(index)["name"], "arguments": call(2)["arguments"], "_meta": { "progressToken": 1 } })
}
