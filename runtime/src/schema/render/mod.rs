//! Shapes for their readers: clients, the lock file, and a model that reads words and examples.

mod description;
mod example;
mod publish;
mod record;
mod root;
mod words;

use serde_json::Value;

use crate::schema::{Kind, Schema, Shape};
use crate::text::JsonObject;

/// Each level multiplies a recursive type's size, so levels are left out to stay under this.
const MAX_UNROLLED_SHAPES: usize = 2000;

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

impl<'a> Projection<'a> {
    /// With as many levels for `root` as can be afforded, up to `most_levels`.
    fn new(schema: &'a Schema, root: &Shape, purpose: Purpose, most_levels: usize) -> Self {
        let is_affordable = |levels: &usize| {
            let mut room = MAX_UNROLLED_SHAPES;
            schema.recursive.is_empty() || !overflows(schema, root, *levels, &mut room)
        };
        let levels = (1..=most_levels).rev().find(is_affordable).unwrap_or(0);
        Self {
            schema,
            purpose,
            levels,
        }
    }
}

/// Takes one from `room` for each shape that `shape` unrolls to, and says whether that ran out.
fn overflows(schema: &Schema, shape: &Shape, levels: usize, room: &mut usize) -> bool {
    shape.any(&mut |inner| {
        let Some(rest) = room.checked_sub(1) else {
            return true;
        };
        *room = rest;
        let is_unrolled = levels > 0 && matches!(inner.kind, Kind::Recursive(_));
        is_unrolled && overflows(schema, schema.resolve(inner), levels - 1, room)
    })
}

fn put(keywords: &mut JsonObject, key: &str, value: impl Into<Value>) {
    keywords.insert(key.into(), value.into());
}
