//! The lock file: the tool surface as stable JSON.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::changes::{self, Change};
use crate::catalog::{Catalog, Tool};
use crate::decode::has_a_key_twice;
use crate::text::{JsonObject, unique_id};

/// Every later release must read every earlier format.
const FIRST_FORMAT: u64 = 1;
/// Adds `confirm`, `ask`, `optional_ask` and `task`. It is written only where a tool has one of them, so that other
/// files stay readable for earlier releases.
const FORMAT_WITH_QUESTIONS: u64 = 2;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Lock {
    format_version: u64,
    tools: BTreeMap<String, Locked>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Locked {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) title: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) group: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) scopes: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) hints: BTreeMap<String, bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) timeout_secs: Option<u64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) history: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) confirm: bool,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) ask: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) optional_ask: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) task: bool,
    pub(super) what: String,
    pub(super) use_when: Vec<String>,
    pub(super) not_for: Vec<String>,
    pub(super) output: String,
    pub(super) gotcha: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) compact: Option<String>,
    pub(super) input_schema: JsonObject,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) output_schema: Option<JsonObject>,
}

/// The lock file is missing, damaged, from a newer toolspec, or cannot be written. It is unchanged.
#[derive(Debug)]
pub struct LockError {
    path: PathBuf,
    reason: String,
}

/// How the catalog differs from the lock file.
///
/// # Errors
/// If the file is missing or cannot be read as a lock file.
pub fn compare_lock(catalog: &Catalog, path: &Path) -> Result<Vec<Change>, LockError> {
    let missing = "there is no such lock file; `check --lock FILE --update` writes it";
    let old = read(path)?.ok_or_else(|| error(path, missing))?;
    Ok(changes::between(&old.tools, &Lock::of(catalog).tools))
}

/// Writes the catalog to the lock file, all or nothing, and says what that changed.
///
/// # Errors
/// If the file exists and cannot be read as a lock file, or cannot be written.
pub fn update_lock(catalog: &Catalog, path: &Path) -> Result<Vec<Change>, LockError> {
    let old = read(path)?;
    let is_missing = old.is_none();
    let old = old.map(|old| old.tools).unwrap_or_default();
    let new = Lock::of(catalog);
    let changes = changes::between(&old, &new.tools);
    if is_missing || !changes.is_empty() {
        write(path, &new).map_err(|cause| error(path, format!("cannot write it: {cause}")))?;
    }
    Ok(changes)
}

impl Lock {
    fn of(catalog: &Catalog) -> Self {
        let mut lock = Self {
            format_version: FIRST_FORMAT,
            tools: BTreeMap::new(),
        };
        for tool in catalog.tools() {
            let locked = Locked::of(tool);
            if locked.confirm || locked.task || !locked.ask.is_empty() {
                lock.format_version = FORMAT_WITH_QUESTIONS;
            }
            lock.tools.insert(tool.name().into(), locked);
        }
        lock
    }
}

impl Locked {
    /// The higher this is, the fewer clients ask the user before they run the tool.
    pub(super) fn claimed_harmlessness(&self) -> u8 {
        match (self.hints.get("read_only"), self.hints.get("destructive")) {
            (Some(true), _) => 2,
            (_, Some(false)) => 1,
            _ => 0,
        }
    }

    fn of(tool: &Tool) -> Self {
        let parts = tool.parts().clone();
        let compact = tool.compact_description();
        Self {
            title: tool.title().map(String::from),
            group: tool.group().map(String::from),
            scopes: tool.scopes().map(String::from).collect(),
            hints: serde_json::from_value(json!(tool.hints())).unwrap_or_default(),
            timeout_secs: tool.timeout().map(|timeout| timeout.as_secs()),
            history: tool.wants_history(),
            confirm: tool.confirms(),
            ask: tool.asks().map(String::from).collect(),
            optional_ask: tool.optional_asks().map(String::from).collect(),
            task: tool.is_task(),
            compact: (compact != parts.what.trim_end()).then(|| compact.into()),
            what: parts.what,
            use_when: parts.use_when,
            not_for: parts.not_for,
            output: parts.output,
            gotcha: parts.gotcha,
            input_schema: sorted(tool.signature().schema.recorded_input()),
            output_schema: tool
                .output_schema()
                .map(|schema| sorted((**schema).clone())),
        }
    }
}

/// Sorted even if some crate turns on serde_json's `preserve_order`.
fn sorted(mut schema: JsonObject) -> JsonObject {
    schema.sort_keys();
    for value in schema.values_mut() {
        value.sort_all_objects();
    }
    schema
}

fn read(path: &Path) -> Result<Option<Lock>, LockError> {
    let text = match fs::read_to_string(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
        text => text.map_err(|cause| error(path, format!("cannot read it: {cause}")))?,
    };
    let text = text.trim_start_matches('\u{feff}');
    let damaged = |cause: &dyn fmt::Display| {
        let remedy = "restore it, or delete it and write it anew with --update";
        error(
            path,
            format!("it is damaged or no lock file ({cause}); {remedy}"),
        )
    };
    let outline: Value = serde_json::from_str(text).map_err(|cause| damaged(&cause))?;
    if has_a_key_twice(text, &outline) {
        return Err(damaged(&"it has a key twice, as after a merge"));
    }
    match outline["format_version"].as_u64() {
        Some(FIRST_FORMAT..=FORMAT_WITH_QUESTIONS) => {
            serde_json::from_str(text).map_err(|cause| damaged(&cause))
        }
        Some(newer @ FIRST_FORMAT..) => {
            let known = format!("this toolspec reads up to version {FORMAT_WITH_QUESTIONS}");
            let reason =
                format!("it has format version {newer}, and {known}; it needs a newer toolspec");
            Err(error(path, reason))
        }
        _ => Err(damaged(&"it has no valid `format_version`")),
    }
}

fn write(path: &Path, lock: &Lock) -> io::Result<()> {
    // Through a symbolic link, and not over it.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let draft = path.with_added_extension(unique_id());
    let outcome = write_draft(&draft, &path, lock).and_then(|()| fs::rename(&draft, &path));
    if outcome.is_err() {
        // The first error is the one to report.
        let _ = fs::remove_file(&draft);
    }
    outcome
}

fn write_draft(draft: &Path, original: &Path, lock: &Lock) -> io::Result<()> {
    let text = serde_json::to_string_pretty(lock)? + "\n";
    // The parser has a limit on nesting, and the writer has none.
    if serde_json::from_str::<Value>(&text).is_err() {
        return Err(io::Error::other(
            "a schema nests too deeply to be read back",
        ));
    }
    let mut file = fs::File::create_new(draft)?;
    file.write_all(text.as_bytes())?;
    if let Ok(original) = fs::metadata(original) {
        file.set_permissions(original.permissions())?;
    }
    file.sync_all()
}

fn error(path: &Path, reason: impl Into<String>) -> LockError {
    LockError {
        path: path.into(),
        reason: reason.into(),
    }
}

impl fmt::Display for LockError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.path.display(), self.reason)
    }
}

impl std::error::Error for LockError {}
