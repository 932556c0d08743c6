//! Where a value is within the arguments, written `a.b[0]` or `a["any key"]`.

use std::fmt;

use serde_json::Value;

use super::literal::embedded;
use crate::text::{MAX_ECHO, cut, to_json};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Step {
    Key(String),
    Index(usize),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Path(pub(crate) Vec<Step>);

impl Path {
    /// Reads what `Display` writes. A path that is broken ends where it stops making sense.
    pub(crate) fn parse(mut text: &str) -> Self {
        let mut steps = Vec::new();
        while !text.is_empty() {
            let Some(inside) = text.strip_prefix('[') else {
                let key = text.trim_start_matches('.');
                let end = key.find(['.', '[']).unwrap_or(key.len());
                steps.push(Step::Key(key[..end].into()));
                text = &key[end..];
                continue;
            };
            let end = if inside.starts_with('"') {
                inside.find("\"]").map(|quote| quote + 1)
            } else {
                inside.find(']')
            };
            let Some(end) = end else { break };
            steps.push(match serde_json::from_str(&inside[..end]) {
                Ok(Value::String(key)) => Step::Key(key),
                _ => Step::Index(inside[..end].parse().unwrap_or(0)),
            });
            text = &inside[end + 1..];
        }
        Self(steps)
    }

    pub(crate) fn join(&self, step: Step) -> Self {
        Self(self.0.iter().cloned().chain([step]).collect())
    }

    pub(crate) fn key(&self, key: &str) -> Self {
        self.join(Step::Key(key.into()))
    }

    pub(crate) fn is_within(&self, outer: &Self) -> bool {
        self.0.starts_with(&outer.0)
    }

    pub(crate) fn get<'a>(&self, root: &'a Value) -> Option<&'a Value> {
        self.0.iter().try_fold(root, |value, step| step.get(value))
    }

    /// Where `target`, which is borrowed from `root`, stands in it.
    pub(crate) fn of(target: &Value, root: &Value) -> Option<Self> {
        let within = |member, step: &dyn Fn() -> Step| {
            let mut path = Self::of(target, member)?;
            path.0.insert(0, step());
            Some(path)
        };
        match root {
            _ if std::ptr::eq(root, target) => Some(Self::default()),
            Value::Array(items) => {
                let mut items = items.iter().enumerate();
                items.find_map(|(index, item)| within(item, &|| Step::Index(index)))
            }
            Value::Object(entries) => {
                let mut entries = entries.iter();
                entries.find_map(|(key, value)| within(value, &|| Step::Key(key.clone())))
            }
            _ => None,
        }
    }

    pub(crate) fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// The path of the list or object that holds this place.
    pub(crate) fn parent(&self) -> Self {
        Self(self.0[..self.0.len().saturating_sub(1)].into())
    }

    /// Puts `value` here, if what holds this place exists.
    pub(crate) fn set(&self, root: &mut Value, value: Value) {
        match (self.holder(root), self.0.last()) {
            (Some(root), None) => *root = value,
            (Some(Value::Object(entries)), Some(Step::Key(key))) => {
                entries.insert(key.clone(), value);
            }
            (Some(Value::Array(items)), Some(Step::Index(index))) if *index < items.len() => {
                items[*index] = value;
            }
            _ => {}
        }
    }

    /// Removes the key that is here.
    pub(crate) fn remove(&self, root: &mut Value) {
        if let Some(Value::Object(entries)) = self.holder(root)
            && let Some(Step::Key(key)) = self.0.last()
        {
            entries.remove(key);
        }
    }

    fn holder<'a>(&self, root: &'a mut Value) -> Option<&'a mut Value> {
        let mut holder = root;
        for step in &self.parent().0 {
            holder = match step {
                Step::Key(key) => opened(holder).get_mut(key)?,
                Step::Index(index) => opened(holder).get_mut(index)?,
            };
        }
        Some(opened(holder))
    }
}

/// A path may lead into JSON that was sent as a string.
fn opened(value: &mut Value) -> &mut Value {
    if let Some(inside) = value.as_str().and_then(embedded) {
        *value = inside;
    }
    value
}

impl Step {
    pub(crate) fn get<'a>(&self, value: &'a Value) -> Option<&'a Value> {
        match self {
            Self::Key(key) => value.get(key),
            Self::Index(index) => value.get(index),
        }
    }
}

impl fmt::Display for Path {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_root() {
            return formatter.write_str("arguments");
        }
        for (place, step) in self.0.iter().enumerate() {
            let key = match step {
                Step::Key(key) => cut(key, MAX_ECHO),
                Step::Index(index) => {
                    write!(formatter, "[{index}]")?;
                    continue;
                }
            };
            if !is_plain(&key) {
                write!(formatter, "[{}]", to_json(&key.into()))?;
            } else if place == 0 {
                formatter.write_str(&key)?;
            } else {
                write!(formatter, ".{key}")?;
            }
        }
        Ok(())
    }
}

fn is_plain(key: &str) -> bool {
    let is_allowed = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '$');
    !key.is_empty() && key.chars().all(is_allowed)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Path;

    #[test]
    fn a_path_is_read_as_it_is_written() {
        let root = json!({"a": [0, {"b c": {"d": true}}]});
        let path = Path::of(&root["a"][1]["b c"]["d"], &root).unwrap();
        assert_eq!(path.to_string(), r#"a[1]["b c"].d"#);
        assert_eq!(Path::parse(&path.to_string()), path);
    }

    #[test]
    fn a_change_reaches_into_json_in_a_string() {
        let mut root = json!({"a": r#"{"b": 1}"#});
        Path::parse("a.c").set(&mut root, json!(2));
        Path::parse("a.b").remove(&mut root);
        Path::parse("x.y").set(&mut root, json!(3));
        assert_eq!(root, json!({"a": {"c": 2}}));
    }
}
