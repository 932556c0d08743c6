//! The changes that make the platform's list match a catalog, if the platform's rules allow them.

use std::fmt;

use reqwest::Method;
use serde_json::{Value, json};

use super::event::id_text;
use super::shorten::size;
use crate::catalog::{Catalog, Tool};
use crate::text::JsonObject;

const MAX_TOOLS: usize = 10;
const MAX_SCHEMA_BYTES: usize = 8000;
const DEFAULT_TIMEOUT_SECS: u64 = 30;

pub(super) struct Change {
    pub(super) method: Method,
    pub(super) id: Option<String>,
    pub(super) fields: Option<Value>,
    verb: &'static str,
    name: String,
}

/// A tool on the platform.
pub(super) struct Listed {
    id: String,
    name: String,
    fields: Value,
}

/// None for a shape that we do not know: acting on half of a list could do harm.
pub(super) fn read_list(body: &[u8]) -> Option<Vec<Listed>> {
    let body: Value = serde_json::from_slice(body).ok()?;
    let tools = [&body, &body["tools"], &body["data"]]
        .into_iter()
        .find_map(Value::as_array)?;
    let listed = |fields: &Value| {
        Some(Listed {
            id: id_text(&fields["id"])?,
            name: fields["name"].as_str()?.into(),
            fields: fields.clone(),
        })
    };
    tools.iter().map(listed).collect()
}

/// The changes in a safe order, or every fault.
pub(super) fn plan(
    catalog: &Catalog,
    listed: &[Listed],
    callback_url: &str,
    prune: bool,
) -> Result<Vec<Change>, Vec<String>> {
    let (mut ours, theirs): (Vec<_>, Vec<_>) = listed
        .iter()
        .partition(|tool| tool.fields["callback_url"] == callback_url);
    let (mut changes, mut faults) = (Vec::new(), Vec::new());
    for tool in catalog.tools() {
        let mut broken = broken_rules(tool);
        if theirs.iter().any(|other| other.name == tool.name()) {
            broken.push("the name is held by a tool with another callback URL; rename this one, or remove that one on the platform".into());
        }
        faults.extend(
            broken
                .into_iter()
                .map(|rule| format!("{}: tool `{}`: {rule}", tool.location(), tool.name())),
        );
        let mut fields = registration(tool, callback_url);
        let existing = ours
            .iter()
            .position(|other| other.name == tool.name())
            .map(|index| ours.remove(index));
        fields.retain(|key, value| {
            existing.is_none_or(|existing| !is_same(value, &existing.fields[key]))
        });
        let (method, verb) = if existing.is_some() {
            (Method::PUT, "update")
        } else {
            (Method::POST, "create")
        };
        if !fields.is_empty() {
            changes.push(Change {
                method,
                id: existing.map(|existing| existing.id.clone()),
                fields: Some(fields.into()),
                verb,
                name: tool.name().into(),
            });
        }
    }

    let (wanted, dropped) = (catalog.tools().len(), ours);
    let staying = theirs.len() + if prune { 0 } else { dropped.len() };
    if wanted + staying > MAX_TOOLS {
        let pruning = if prune || dropped.is_empty() {
            ""
        } else {
            ", or delete the dropped ones with --prune"
        };
        faults.push(format!("an app has at most {MAX_TOOLS} tools, and these are {wanted} with {staying} more on the platform; choose some with --group{pruning}"));
    }
    let needs_room = wanted + theirs.len() + dropped.len() > MAX_TOOLS;
    let removals = dropped
        .into_iter()
        .filter(|tool| prune || tool.fields["enabled"] != false)
        .map(|tool| {
            let (method, verb, fields) = if prune {
                (Method::DELETE, "delete", None)
            } else {
                (Method::PUT, "disable", Some(json!({ "enabled": false })))
            };
            Change {
                method,
                id: Some(tool.id.clone()),
                fields,
                verb,
                name: tool.name.clone(),
            }
        });
    // Where there is room, the new tools are in place before the old ones go.
    let at = if needs_room { 0 } else { changes.len() };
    changes.splice(at..at, removals);
    if faults.is_empty() {
        Ok(changes)
    } else {
        Err(faults)
    }
}

fn broken_rules(tool: &Tool) -> Vec<String> {
    let (name, schema_bytes) = (tool.name(), size(&**tool.input_schema()));
    let is_plain = name.starts_with(|c: char| c.is_ascii_lowercase())
        && name
            .chars()
            .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_');
    let rules = [
        (
            !is_plain,
            "a name has lower-case letters, digits and `_`, and starts with a letter".into(),
        ),
        (
            name.starts_with("app_"),
            "a name cannot start with `app_`".into(),
        ),
        (
            schema_bytes > MAX_SCHEMA_BYTES,
            format!(
                "its schema has {schema_bytes} bytes, and the limit is 8 KB ({MAX_SCHEMA_BYTES})"
            ),
        ),
        (
            !(5..=120).contains(&timeout_secs(tool)),
            format!(
                "a timeout is 5 to 120 seconds, not {}; change or remove `timeout_secs`",
                timeout_secs(tool)
            ),
        ),
    ];
    rules
        .into_iter()
        .filter_map(|(is_broken, rule)| is_broken.then_some(rule))
        .collect()
}

fn timeout_secs(tool: &Tool) -> u64 {
    tool.timeout()
        .map_or(DEFAULT_TIMEOUT_SECS, |timeout| timeout.as_secs())
}

fn registration(tool: &Tool, callback_url: &str) -> JsonObject {
    let fields = [
        ("name", json!(tool.name())),
        ("description", json!(tool.description())),
        ("parameters", json!(**tool.input_schema())),
        ("callback_url", json!(callback_url)),
        ("timeout_sec", json!(timeout_secs(tool))),
        ("wants_context", json!(tool.wants_history())),
        ("enabled", json!(true)),
    ];
    fields
        .into_iter()
        .map(|(key, value)| (key.into(), value))
        .collect()
}

/// Equal, after a trip through the platform's storage: `1.0` may come back as `1`.
fn is_same(ours: &Value, theirs: &Value) -> bool {
    match (ours, theirs) {
        (Value::Number(ours), Value::Number(theirs)) => ours.as_f64() == theirs.as_f64(),
        (Value::Array(ours), Value::Array(theirs)) => {
            ours.len() == theirs.len()
                && ours
                    .iter()
                    .zip(theirs)
                    .all(|(ours, theirs)| is_same(ours, theirs))
        }
        (Value::Object(ours), Value::Object(theirs)) => {
            ours.len() == theirs.len()
                && ours
                    .iter()
                    .all(|(key, ours)| theirs.get(key).is_some_and(|theirs| is_same(ours, theirs)))
        }
        _ => ours == theirs,
    }
}

impl fmt::Display for Change {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.verb, self.name)?;
        match self
            .fields
            .as_ref()
            .and_then(Value::as_object)
            .filter(|_| self.verb == "update")
        {
            Some(fields) => {
                write!(
                    formatter,
                    " ({})",
                    fields
                        .keys()
                        .map(String::as_str)
                        .collect::<Vec<_>>()
                        .join(", ")
                )
            }
            None => Ok(()),
        }
    }
}
