//! JSON values as text in a message.

use serde_json::{Map, Value};

use super::{cut, printable};

/// A JSON object, as schemas and arguments are.
pub type JsonObject = Map<String, Value>;

/// In place of `collect`, which sorts first and so compiles a sort for each use. Users link all of them.
pub(crate) fn object_of(entries: impl IntoIterator<Item = (String, Value)>) -> JsonObject {
    let mut object = JsonObject::new();
    for (key, value) in entries {
        object.insert(key, value);
    }
    object
}

/// The most characters of a caller's value or key that a refusal repeats.
pub(crate) const MAX_ECHO: usize = 80;

/// The start of a value's JSON. A huge value is never written out whole.
pub(crate) fn echo(value: &Value) -> String {
    let mut start = [0; 4 * MAX_ECHO + 4];
    let mut room = &mut start[..];
    // The only error is that there is no more room.
    let _ = serde_json::to_writer(&mut room, value);
    let unused = room.len();
    let written = String::from_utf8_lossy(&start[..start.len() - unused]);
    cut(&printable(&written), MAX_ECHO).into()
}

/// JSON on one line, whatever a reader takes for a line break.
pub(crate) fn to_json(value: &Value) -> String {
    printable(&value.to_string()).into()
}
