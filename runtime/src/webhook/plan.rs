//! The changes that make the platform's list match a catalog, if the platform's rules allow them.

use std::collections::VecDeque;
use std::fmt;

use serde_json::{Value, json};

use super::event::id_text;
use crate::call::json_size;
use crate::catalog::{Catalog, Tool};
use crate::text::JsonObject;

const MAX_TOOLS: usize = 10;
const MAX_SCHEMA_BYTES: usize = 8000;
const MIN_TIMEOUT_SECS: u64 = 5;
const DEFAULT_TIMEOUT_SECS: u64 = 30;
const MAX_TIMEOUT_SECS: u64 = 120;

/// What a sync is asked for, beside the catalog.
#[derive(Clone, Debug)]
pub(super) struct Goal {
    pub(super) callback_url: String,
    /// Whether the tools that the catalog has dropped are deleted, and not just disabled.
    pub(super) prune: bool,
    /// Whether the catalog's tools are switched on where they are off.
    pub(super) enable: bool,
}

#[derive(Default)]
pub(super) struct Plan {
    /// In the order to make them.
    pub(super) changes: VecDeque<Change>,
    /// What is left as it is, though the user may expect otherwise.
    pub(super) notes: Vec<String>,
}

pub(super) struct Change {
    name: String,
    pub(super) action: Action,
}

pub(super) enum Action {
    Create { fields: JsonObject },
    Update { id: String, fields: JsonObject },
    Disable { id: String },
    Delete { id: String },
}

/// A tool on the platform.
pub(super) struct Listed {
    id: String,
    name: String,
    fields: Value,
}

/// Which endpoint a listed tool belongs to.
#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Ours,
    Other,
    /// The list has no `callback_url`. Such a tool is updated if the catalog has its name, and is
    /// never removed.
    Unstated,
}

impl Listed {
    fn owner(&self, goal: &Goal) -> Owner {
        match self.fields["callback_url"].as_str() {
            Some(url) if url == goal.callback_url => Owner::Ours,
            Some(_) => Owner::Other,
            None => Owner::Unstated,
        }
    }

    fn is_switched_off(&self) -> bool {
        self.fields["enabled"] == false || self.fields["enabled"] == 0
    }
}

/// None for a shape that we do not know: acting on half of a list could do harm.
pub(super) fn read_list(body: &[u8]) -> Option<Vec<Listed>> {
    let body: Value = serde_json::from_slice(body).ok()?;
    let places = [&body, &body["tools"], &body["data"]];
    let tools = places.into_iter().find_map(Value::as_array)?;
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
pub(super) fn plan(catalog: &Catalog, listed: &[Listed], goal: &Goal) -> Result<Plan, Vec<String>> {
    let mut plan = Plan::default();
    let mut faults = Vec::new();
    let mut unmatched: Vec<&Listed> = listed.iter().collect();
    for tool in catalog.tools() {
        for rule in broken_rules(tool, listed, goal) {
            faults.push(format!(
                "{}: tool `{}`: {rule}",
                tool.location(),
                tool.name()
            ));
        }
        let is_this_tool =
            |other: &&Listed| other.name == tool.name() && other.owner(goal) != Owner::Other;
        match unmatched.iter().position(is_this_tool) {
            Some(index) => plan.update(tool, unmatched.remove(index), goal),
            None => plan.create(tool, goal),
        }
    }

    let wanted = catalog.tools().len();
    // Where there is room, the new tools are in place before the old ones go.
    let removals_go_first = wanted + unmatched.len() > MAX_TOOLS;
    let mut dropped = 0;
    for tool in &unmatched {
        match tool.owner(goal) {
            Owner::Ours => {
                dropped += 1;
                match removal(tool, goal) {
                    Some(change) if removals_go_first => plan.changes.push_front(change),
                    Some(change) => plan.changes.push_back(change),
                    None => {}
                }
            }
            Owner::Unstated => plan.notes.push(format!(
                "`{}` is left alone, as the list does not give its callback URL",
                tool.name
            )),
            Owner::Other => {}
        }
    }

    let deleted = if goal.prune { dropped } else { 0 };
    let staying = unmatched.len() - deleted;
    if wanted + staying > MAX_TOOLS {
        let mut fault = format!(
            "an app has at most {MAX_TOOLS} tools, and these are {wanted} with {staying} more on the platform; choose some with --group"
        );
        if dropped > deleted {
            fault += ", or delete the dropped ones with --prune";
        }
        faults.push(fault);
    }
    if faults.is_empty() {
        Ok(plan)
    } else {
        Err(faults)
    }
}

impl Plan {
    fn create(&mut self, tool: &Tool, goal: &Goal) {
        let mut fields = registration(tool, goal);
        fields.insert("enabled".into(), true.into());
        self.changes.push_back(Change {
            name: tool.name().into(),
            action: Action::Create { fields },
        });
    }

    fn update(&mut self, tool: &Tool, existing: &Listed, goal: &Goal) {
        let mut fields = registration(tool, goal);
        if goal.enable {
            fields.insert("enabled".into(), true.into());
        } else if existing.is_switched_off() {
            self.notes.push(format!(
                "`{}` is switched off on the platform, and stays off without --enable",
                tool.name()
            ));
        }
        fields.retain(|key, value| !is_same(value, &existing.fields[key]));
        if !fields.is_empty() {
            let id = existing.id.clone();
            self.changes.push_back(Change {
                name: tool.name().into(),
                action: Action::Update { id, fields },
            });
        }
    }
}

/// What becomes of a tool of ours that the catalog has dropped, unless that is already done.
fn removal(tool: &Listed, goal: &Goal) -> Option<Change> {
    let id = tool.id.clone();
    let action = if goal.prune {
        Action::Delete { id }
    } else if tool.is_switched_off() {
        return None;
    } else {
        Action::Disable { id }
    };
    let name = tool.name.clone();
    Some(Change { name, action })
}

fn broken_rules(tool: &Tool, listed: &[Listed], goal: &Goal) -> Vec<String> {
    let mut broken = Vec::new();
    let name = tool.name();
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
    if !name.starts_with(|c: char| c.is_ascii_lowercase()) || !name.chars().all(is_allowed) {
        broken
            .push("a name has lower-case letters, digits and `_`, and starts with a letter".into());
    }
    if name.starts_with("app_") {
        broken.push("a name cannot start with `app_`".into());
    }
    let schema_bytes = json_size(&**tool.input_schema());
    if schema_bytes > MAX_SCHEMA_BYTES {
        broken.push(format!(
            "its schema has {schema_bytes} bytes, and the limit is 8 KB ({MAX_SCHEMA_BYTES})"
        ));
    }
    let holds_the_name = |other: &Listed| other.name == name && other.owner(goal) == Owner::Other;
    if listed.iter().any(holds_the_name) {
        broken.push("the name is held by a tool with another callback URL; rename this one, or remove that one on the platform".into());
    }
    broken
}

/// The fields that a sync keeps up to date.
fn registration(tool: &Tool, goal: &Goal) -> JsonObject {
    // The platform's timeout covers only the first response. A slow call goes on past it.
    let timeout_secs = match tool.timeout() {
        Some(timeout) => timeout.as_secs().clamp(MIN_TIMEOUT_SECS, MAX_TIMEOUT_SECS),
        None => DEFAULT_TIMEOUT_SECS,
    };
    let mut fields = JsonObject::new();
    fields.insert("name".into(), json!(tool.name()));
    fields.insert("description".into(), json!(tool.description()));
    fields.insert("parameters".into(), json!(**tool.input_schema()));
    fields.insert("callback_url".into(), json!(goal.callback_url));
    fields.insert("timeout_sec".into(), json!(timeout_secs));
    fields.insert("wants_context".into(), json!(tool.wants_history()));
    fields
}

/// Equal, after a trip through the platform's storage: `1.0` may come back as `1`, and so may `true`.
fn is_same(ours: &Value, theirs: &Value) -> bool {
    match (ours, theirs) {
        (Value::Number(ours), Value::Number(theirs)) => ours.as_f64() == theirs.as_f64(),
        (Value::Bool(ours), Value::Number(_)) => *theirs == u8::from(*ours),
        (Value::Array(ours), Value::Array(theirs)) => {
            let mut pairs = ours.iter().zip(theirs);
            ours.len() == theirs.len() && pairs.all(|(ours, theirs)| is_same(ours, theirs))
        }
        (Value::Object(ours), Value::Object(theirs)) => {
            let is_in_theirs =
                |(key, ours)| theirs.get(key).is_some_and(|theirs| is_same(ours, theirs));
            ours.len() == theirs.len() && ours.iter().all(is_in_theirs)
        }
        _ => ours == theirs,
    }
}

impl fmt::Display for Change {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.name;
        match &self.action {
            Action::Create { .. } => write!(formatter, "create {name}"),
            Action::Update { fields, .. } => {
                let keys: Vec<&str> = fields.keys().map(String::as_str).collect();
                write!(formatter, "update {name} ({})", keys.join(", "))
            }
            Action::Disable { .. } => write!(formatter, "disable {name}"),
            Action::Delete { .. } => write!(formatter, "delete {name}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_spelling_of_a_number_or_a_flag_may_differ() {
        assert!(is_same(&json!(false), &json!(0)) && !is_same(&json!(true), &json!(0)));
        let ours = json!({ "bounds": [1.0, { "max": 5 }] });
        assert!(is_same(&ours, &json!({ "bounds": [1, { "max": 5.0 }] })));
        assert!(!is_same(&ours, &json!({ "bounds": [1, { "max": 6 }] })));
        assert!(!is_same(&ours, &json!({ "bounds": [1, { "max": 5 }, 2] })));
        assert!(!is_same(
            &ours,
            &json!({ "bounds": [1, { "max": 5, "min": 0 }] })
        ));
    }
}
