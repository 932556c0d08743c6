//! Where a value is within the arguments, written `a.b[0]` or `a["any key"]`.

use std::fmt;

use serde_json::Value;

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

    /// Puts a value here, or removes the key that is here.
    pub(crate) fn put(&self, root: &mut Value, value: Option<Value>) {
        let Some((last, parents)) = self.0.split_last() else {
            return;
        };
        let parent = parents.iter().try_fold(root, |value, step| match step {
            Step::Key(key) => opened(value).get_mut(key),
            Step::Index(index) => opened(value).get_mut(index),
        });
        match (parent.map(opened), last, value) {
            (Some(Value::Object(entries)), Step::Key(key), Some(value)) => {
                drop(entries.insert(key.clone(), value))
            }
            (Some(Value::Object(entries)), Step::Key(key), None) => drop(entries.remove(key)),
            (Some(Value::Array(items)), Step::Index(index), Some(value))
                if *index < items.len() =>
            {
                items[*index] = value
            }
            _ => {}
        }
    }
}

/// A path may lead into JSON that was sent as a string.
fn opened(value: &mut Value) -> &mut Value {
    if let Some(inside) = value
        .as_str()
        .and_then(|json| serde_json::from_str(json.trim()).ok())
    {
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
        if self.0.is_empty() {
            return formatter.write_str("arguments");
        }
        let is_plain = |key: &str| {
            !key.is_empty()
                && key
                    .chars()
                    .all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '$'))
        };
        for (place, step) in self.0.iter().enumerate() {
            match step {
                Step::Index(index) => write!(formatter, "[{index}]")?,
                Step::Key(key) => match cut(key, MAX_ECHO) {
                    key if is_plain(&key) => {
                        write!(formatter, "{}{key}", if place == 0 { "" } else { "." })?
                    }
                    key => write!(formatter, "[{}]", to_json(&Value::from(key)))?,
                },
            }
        }
        Ok(())
    }
}
