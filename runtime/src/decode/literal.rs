//! Reads a list or an object that a model wrote inside a string, as JSON or as a Python literal.

use std::fmt::Write;
use std::str::Chars;

use serde_json::Value;

/// The list or object that `text` spells, if it is one and has a single reading.
pub(crate) fn embedded(text: &str) -> Option<Value> {
    let text = text.trim();
    if !text.starts_with(['[', '{']) {
        return None;
    }
    let (value, json) = match serde_json::from_str(text) {
        Ok(value) => (value, text.into()),
        Err(_) => {
            let json = python_to_json(text)?;
            (serde_json::from_str(&json).ok()?, json)
        }
    };
    (!has_a_key_twice(&json, &value)).then_some(value)
}

/// Whether `json`, which was parsed to `value`, gives one object a key twice. serde_json keeps the
/// last of the two, which would drop a value without a word.
pub(crate) fn has_a_key_twice(json: &str, value: &Value) -> bool {
    count_keys(value) != count_colons(json)
}

/// Rewrites Python's quotes, escapes and constants, and leaves the grammar to the JSON parser. So
/// tuples, sets, keys that are no strings and adjacent strings are all refused there.
///
/// `['it\'s', None,]` becomes `["it's", null]`.
fn python_to_json(literal: &str) -> Option<String> {
    let mut json = String::with_capacity(literal.len());
    let mut rest = literal.chars();
    while let Some(character) = rest.next() {
        match character {
            '\'' | '"' => {
                let text = python_string(&mut rest, character)?;
                write!(json, "{}", Value::String(text)).ok()?;
            }
            'T' | 'F' | 'N' => {
                let (tail, constant) = match character {
                    'T' => ("rue", "true"),
                    'F' => ("alse", "false"),
                    _ => ("one", "null"),
                };
                rest = rest.as_str().strip_prefix(tail)?.chars();
                json.push_str(constant);
            }
            ',' if rest.as_str().trim_start().starts_with([']', '}'])
                && !json.trim_end().ends_with(['[', '{', ',']) => {}
            _ => json.push(character),
        }
    }
    Some(json)
}

/// Reads up to the closing `quote`.
fn python_string(rest: &mut Chars<'_>, quote: char) -> Option<String> {
    let mut text = String::new();
    loop {
        match rest.next()? {
            '\\' => text.push(python_escape(rest)?),
            '\n' | '\r' => return None,
            character if character == quote => return Some(text),
            character => text.push(character),
        }
    }
}

/// Only the escapes that Python's `repr` writes. With any other, as in `'C:\data\new'`, the writer
/// probably did not mean the backslashes as escapes at all.
fn python_escape(rest: &mut Chars<'_>) -> Option<char> {
    let digits = match rest.next()? {
        literal @ ('\\' | '\'' | '"') => return Some(literal),
        'n' => return Some('\n'),
        'r' => return Some('\r'),
        't' => return Some('\t'),
        'x' => 2,
        'u' => 4,
        'U' => 8,
        _ => return None,
    };
    let mut code = 0;
    for _ in 0..digits {
        code = code << 4 | rest.next()?.to_digit(16)?;
    }
    char::from_u32(code)
}

fn count_keys(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.iter().map(count_keys).sum(),
        Value::Object(entries) => entries.len() + entries.values().map(count_keys).sum::<usize>(),
        _ => 0,
    }
}

/// How many keys valid `json` has: outside its strings, a colon follows each.
fn count_colons(json: &str) -> usize {
    let mut colons = 0;
    let mut is_in_string = false;
    let mut bytes = json.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => _ = bytes.next(),
            b':' if !is_in_string => colons += 1,
            _ => {}
        }
    }
    colons
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::embedded;

    #[test]
    fn json_and_python_are_read() {
        for (text, value) in [
            (r#" {"a:\"": [1]} "#, json!({"a:\"": [1]})),
            (r#"['a', "b's", 'c\'s',]"#, json!(["a", "b's", "c's"])),
            (
                "{'a': True, 'None': [False, None, -1.5E3]}",
                json!({"a": true, "None": [false, null, -1500.0]}),
            ),
            (r"['\x41\u4e2d\U0001f600\n\\']", json!(["A中😀\n\\"])),
        ] {
            assert_eq!(embedded(text), Some(value), "{text}");
        }
    }

    #[test]
    fn what_has_no_single_reading_is_not() {
        for text in [
            "['it's']",
            "['a' 'b']",
            "[(1, 2)]",
            "{1, 2}",
            "{1: 'a'}",
            "{'a': 1, 'a': 2}",
            r#"{"a": 1, "a": 2}"#,
            r"['C:\data']",
            r"['\ud83d']",
            "[b'a']",
            "[NaN]",
            "[Truely]",
            "[1_000]",
            "[,]",
            "[1,,]",
            "['a'] or more",
            "['a",
            "'a'",
        ] {
            assert_eq!(embedded(text), None, "{text}");
        }
    }
}
