//! What a tool declares beside its description and its arguments.

use std::time::Duration;

use serde::Serialize;
use serde_json::Value;

use crate::table::Setting;
use crate::text::JsonObject;

/// What a tool declares about its effects. `None` is undeclared: nothing is assumed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Hints {
    /// It changes nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_only: Option<bool>,
    /// It may delete or overwrite.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub destructive: Option<bool>,
    /// Calling it again changes nothing more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idempotent: Option<bool>,
    /// It reaches outside the team's own systems.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub open_world: Option<bool>,
}

/// The options of one tool.
#[derive(Clone, Debug, Default)]
pub(super) struct Settings {
    pub(super) title: Option<String>,
    pub(super) group: Option<String>,
    pub(super) scopes: Vec<String>,
    pub(super) hints: Hints,
    pub(super) timeout: Option<Duration>,
    pub(super) wants_history: bool,
    pub(super) is_task: bool,
    pub(super) max_output_bytes: Option<usize>,
    pub(super) meta: Option<JsonObject>,
    pub(super) icon: Option<String>,
    pub(super) allowed_lints: Vec<String>,
}

impl Settings {
    /// Whether the lint of this name is switched off.
    pub(super) fn allows(&self, lint: &str) -> bool {
        self.allowed_lints.iter().any(|allowed| allowed == lint)
    }

    /// Reads the options of `#[tool]`.
    pub(super) fn from_table(rows: &[Setting], faults: &mut Vec<String>) -> Self {
        let mut settings = Self::default();
        for row in rows {
            match *row {
                Setting::Title(title) => settings.title = Some(title.into()),
                Setting::Group(group) => settings.group = Some(group.into()),
                Setting::Scope(scope) => settings.scopes.push(scope.into()),
                Setting::Timeout(seconds) => settings.timeout = Some(Duration::from_secs(seconds)),
                Setting::Allow(lint) => settings.allowed_lints.push(format!("{lint:?}")),
                Setting::ReadOnly(hint) => settings.hints.read_only = Some(hint),
                Setting::Destructive(hint) => settings.hints.destructive = Some(hint),
                Setting::Idempotent(hint) => settings.hints.idempotent = Some(hint),
                Setting::OpenWorld(hint) => settings.hints.open_world = Some(hint),
                Setting::History(wanted) => settings.wants_history = wanted,
                Setting::Task(is_task) => settings.is_task = is_task,
                Setting::Icon(url) => settings.icon = Some(url.into()),
                Setting::Meta(ref meta) => match meta.value() {
                    Value::Object(meta) => settings.meta = Some(meta),
                    _ => faults.push(r#"`meta` takes an object, as in `meta = {"key": 1}`"#.into()),
                },
                Setting::MaxOutputBytes(bytes) => settings.max_output_bytes = Some(bytes),
                // The other rows belong to the description or to the handler.
                _ => {}
            }
        }
        settings
    }
}
