//! The top-level keys that clients add to a call.

use std::sync::Arc;

use crate::schema::{Field, Shape};
use crate::text::{JsonObject, likely_meant};

/// Keys that are dropped in place of being refused. A final `*` stands for anything.
#[derive(Clone)]
pub(crate) struct ClientKeys(pub(crate) Arc<[String]>);

impl Default for ClientKeys {
    fn default() -> Self {
        let keys = ["wait_for_previous", "toolCallId", "_*"];
        Self(keys.map(String::from).into())
    }
}

impl ClientKeys {
    fn contains(&self, key: &str) -> bool {
        self.0.iter().any(|known| match known.strip_suffix('*') {
            Some(prefix) => key.starts_with(prefix),
            None => known == key,
        })
    }

    /// Drops the client's keys, but for those that look like the model's: `_dry_run` beside the
    /// argument `dry_run`, or `_args` around all the arguments. Those stay, and are refused.
    pub(super) fn drop_from(&self, entries: &mut JsonObject, root: &Shape) {
        let names = || root.fields().flat_map(Field::names);
        let has_no_arguments = entries
            .keys()
            .all(|key| self.contains(key) && !names().any(|name| name == key));
        entries.retain(|key, value| {
            let wraps_arguments = || {
                let inner = value.as_object().filter(|inner| !inner.is_empty());
                inner.is_some_and(|inner| inner.keys().all(|key| names().any(|name| name == key)))
            };
            !self.contains(key)
                || likely_meant(key, names()).is_some()
                || has_no_arguments && wraps_arguments()
        });
    }
}
