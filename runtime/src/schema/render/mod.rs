//! Shapes for their readers: clients, the lock file, and a model that reads words and examples.

mod description;
mod example;
mod publish;
mod record;
mod root;
mod words;

use serde_json::Value;

use crate::schema::Schema;
use crate::text::JsonObject;

/// Writes shapes as JSON Schema for one reader.
#[derive(Clone, Copy)]
struct Projection<'a> {
    schema: &'a Schema,
    purpose: Purpose,
    /// How many more times a recursive type is shown inside itself.
    levels: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    /// Only what every model API takes.
    Input,
    /// Keeps null, and stays open so that a new field breaks no client.
    Output,
    /// An input with what clients are not shown, so that the lock file notices when that narrows.
    Record,
}

fn put(keywords: &mut JsonObject, key: &str, value: impl Into<Value>) {
    keywords.insert(key.into(), value.into());
}
