//! The lock file: the tool surface as stable JSON.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::changes::{self, Change};
use crate::catalog::{Catalog, Tool};
use crate::text::{JsonObject, unique_id};

/// Every later release must read every earlier format.
const FORMAT_VERSION: u64 = 1;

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
    let missing = || {
        error(
            path,
            "there is no such lock file; `check --lock FILE --update` writes it",
        )
    };
    Ok(changes::between(
        &read(path)?.ok_or_else(missing)?.tools,
        &Lock::of(catalog).tools,
    ))
}

/// Writes the catalog to the lock file, all or nothing, and says what that changed.
///
/// # Errors
/// If the file exists and cannot be read as a lock file, or cannot be written.
pub fn update_lock(catalog: &Catalog, path: &Path) -> Result<Vec<Change>, LockError> {
    let (old, new) = (read(path)?, Lock::of(catalog));
    let changes = changes::between(&old.map(|old| old.tools).unwrap_or_default(), &new.tools);
    if !changes.is_empty() {
        write(path, &new).map_err(|cause| error(path, format!("cannot write it: {cause}")))?;
    }
    Ok(changes)
}

impl Lock {
    fn of(catalog: &Catalog) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            tools: catalog
                .tools()
                .iter()
                .map(|tool| (tool.name().into(), Locked::of(tool)))
                .collect(),
        }
    }
}

impl Locked {
    fn of(tool: &Tool) -> Self {
        let parts = tool.parts().clone();
        // Sorted even if some crate turns on serde_json's `preserve_order`.
        let sorted = |mut schema: JsonObject| {
            schema.sort_keys();
            schema.values_mut().for_each(Value::sort_all_objects);
            schema
        };
        Self {
            title: tool.title().map(String::from),
            group: tool.group().map(String::from),
            scopes: tool.scopes().map(String::from).collect(),
            hints: serde_json::from_value(json!(tool.hints())).unwrap_or_default(),
            timeout_secs: tool.timeout().map(|timeout| timeout.as_secs()),
            history: tool.wants_history(),
            compact: Some(tool.compact_description().to_owned())
                .filter(|compact| compact != parts.what.trim_end()),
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

fn read(path: &Path) -> Result<Option<Lock>, LockError> {
    #[derive(Deserialize)]
    struct Version {
        format_version: u64,
    }

    let text = match fs::read_to_string(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
        text => text.map_err(|cause| error(path, format!("cannot read it: {cause}")))?,
    };
    let text = text.trim_start_matches('\u{feff}');
    let damaged = |cause| {
        error(
            path,
            format!(
                "it is damaged or no lock file ({cause}); restore it, or delete it and write it anew with --update"
            ),
        )
    };
    match serde_json::from_str::<Version>(text)
        .map_err(damaged)?
        .format_version
    {
        FORMAT_VERSION => serde_json::from_str(text).map(Some).map_err(damaged),
        other => Err(error(
            path,
            format!(
                "it has format version {other}, and this toolspec reads version {FORMAT_VERSION}; it needs a newer toolspec"
            ),
        )),
    }
}

fn write(path: &Path, lock: &Lock) -> io::Result<()> {
    // Through a symbolic link, and not over it.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let draft = path.with_added_extension(unique_id());
    let written = fs::File::create_new(&draft).and_then(|mut file| {
        file.write_all((serde_json::to_string_pretty(lock)? + "\n").as_bytes())?;
        if let Ok(existing) = fs::metadata(&path) {
            file.set_permissions(existing.permissions())?;
        }
        file.sync_all()
    });
    written
        .and_then(|()| fs::rename(&draft, &path))
        .inspect_err(|_| drop(fs::remove_file(&draft)))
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
