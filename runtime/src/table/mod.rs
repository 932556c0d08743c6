//! What the macros emit: constant data, and one shim per tool. All behaviour lives elsewhere, so
//! that it is compiled once and not at each of the user's edits.

mod argument;
mod blocking;
mod handler;
mod lint;
mod probe;
mod text;

use std::any::TypeId;

use serde_json::Value;

pub use argument::{Argument, Nullable, Source};
pub(crate) use argument::{Decode, Erased};
pub use blocking::{BlockingShim, Work, blocking_handler};
pub use handler::{
    Arguments, Handler, Question, Shim, Started, Worded, handler, with_output_schema,
};
pub use lint::Lint;
pub use probe::{Otherwise, Probe};
pub use text::{is_longer, is_placeholder, reads_the_same};

/// Where a macro was called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    pub module: &'static str,
    pub file: &'static str,
    pub line: u32,
}

/// One `#[tool]`. Where it stands changes with most edits, so that is kept apart from the rest.
pub struct Table {
    pub data: &'static Data,
    pub origin: Origin,
}

impl std::ops::Deref for Table {
    type Target = Data;

    fn deref(&self) -> &Data {
        self.data
    }
}

/// All of a tool that stays the same when lines are added above it.
pub struct Data {
    pub name: &'static str,
    /// The function item's type, which links store.
    pub function_id: TypeId,
    pub function_name: &'static str,
    /// The items of `what`, `use_when`, `not_for`, `output` and `gotcha`.
    pub parts: [&'static [&'static str]; 5],
    pub settings: &'static [Setting],
    pub parameters: &'static [Parameter],
    pub handler: &'static dyn Handler,
}

inventory::collect!(Table);

/// An option of `#[tool]`.
pub enum Setting {
    Title(&'static str),
    Group(&'static str),
    Compact(&'static str),
    Scope(&'static str),
    Timeout(u64),
    Allow(Lint),
    ReadOnly(bool),
    Destructive(bool),
    Idempotent(bool),
    OpenWorld(bool),
    History(bool),
    /// A link as written, and the function that it names.
    Link(&'static str, TypeId),
    /// The definition's `_meta`.
    Meta(Given),
    Icon(&'static str),
    MaxOutputBytes(usize),
    Task(bool),
    Confirm(Question),
    Example {
        request: &'static str,
        /// A JSON object, as text.
        arguments: &'static str,
    },
}

/// One parameter of the function.
#[derive(Clone, Copy)]
pub struct Parameter {
    /// The name on the wire. It is empty for the receiver, and for a pattern that is injected.
    pub name: &'static str,
    pub doc: &'static str,
    pub source: &'static Source,
    pub rules: &'static [Rule],
}

/// An option of `#[arg]`.
pub enum Rule {
    Min(Given),
    Max(Given),
    MinLen(Given),
    MaxLen(Given),
    Default(Given),
    Example(Given),
    Pattern(&'static str),
    Each(&'static [Rule]),
    Secret,
    Nullable,
    Flatten,
    /// Another name that a caller may use. It is never published.
    Alias(&'static str),
    /// The user supplies this argument, in answer to the question.
    Ask(Question),
}

/// A value written as for `json!`.
pub enum Given {
    /// In decimal digits.
    Number(&'static str),
    Text(&'static str),
    /// Any other value that is all literals, as JSON text.
    Json(&'static str),
    /// A value with a const or another expression in it.
    Computed(fn() -> Value),
}

impl Given {
    pub(crate) fn value(&self) -> Value {
        match *self {
            Self::Number(digits) => digits.parse().map_or(Value::Null, Value::Number),
            Self::Text(text) => text.into(),
            Self::Json(text) => serde_json::from_str(text).unwrap_or_default(),
            Self::Computed(compute) => compute(),
        }
    }
}

/// The JSON of a const. By way of text, since `json!` widens the `f32` 0.1 to 0.10000000149011612,
/// and panics on an integer past 64 bits.
pub fn to_json<T: serde::Serialize + ?Sized>(value: &T) -> Value {
    parsed(serde_json::to_string(value))
}

/// Null, for what has no JSON, is then refused as a bound, a default or an example.
fn parsed(json: serde_json::Result<String>) -> Value {
    serde_json::from_str(&json.unwrap_or_default()).unwrap_or_default()
}

/// One `group!`.
pub struct GroupTable {
    pub name: &'static str,
    pub origin: Origin,
    pub order: i32,
    pub rule: &'static str,
}

inventory::collect!(GroupTable);

impl GroupTable {
    pub const fn new(name: &'static str, origin: Origin) -> Self {
        Self {
            name,
            origin,
            order: i32::MAX,
            rule: "",
        }
    }

    pub const fn order(self, order: i32) -> Self {
        Self { order, ..self }
    }

    pub const fn rule(self, rule: &'static str) -> Self {
        Self { rule, ..self }
    }
}

/// The identity of a function item.
pub const fn id<T: 'static>(_: &T) -> TypeId {
    TypeId::of::<T>()
}
