//! Compares a model's arguments with the expected ones, by what the tool would make of them.
//!
//! | Expected | Sent | The same? |
//! |---|---|---|
//! | `{"note": "Tea"}` | `{"note": "Drink tea"}` | yes: free text |
//! | `{"id": "T-42"}` | `{"id": "T-24"}` | no, if the request names `T-42` |
//! | `{}` | `{"limit": 20}` | only if 20 is the default, or `limit` is required |

use serde_json::Value;

use crate::arguments::fits;
use crate::decode::{Path, Step};
use crate::schema::{Kind, Null, Schema, Shape, is_same_value};
use crate::text::{JsonObject, echo};

/// A line for each place at which `sent` differs from `expected`. Both have been repaired.
pub(super) fn differences(
    schema: &Schema,
    request: &str,
    expected: &Value,
    sent: &Value,
) -> Vec<String> {
    let comparison = Comparison { schema, request };
    comparison.values(&schema.root, &Path::default(), Some(expected), Some(sent))
}

struct Comparison<'a> {
    schema: &'a Schema,
    request: &'a str,
}

impl Comparison<'_> {
    fn values(
        &self,
        shape: &Shape,
        path: &Path,
        expected: Option<&Value>,
        sent: Option<&Value>,
    ) -> Vec<String> {
        let (expected, sent) = (effective(shape, expected), effective(shape, sent));
        let differs = || vec![self.line(shape, path, expected, sent)];
        let (expected, sent) = match (expected, sent) {
            // An example holds a placeholder, and a model should not know the real one.
            _ if shape.secret => return Vec::new(),
            (None, None) => return Vec::new(),
            (Some(expected), Some(sent)) => (expected, sent),
            _ => return differs(),
        };
        let shape = self.schema.resolve(shape);
        match (&shape.kind, expected, sent) {
            _ if is_same_value(expected, sent) => Vec::new(),
            (Kind::Union(branches), ..) => match self.shared_branch(branches, expected, sent) {
                Some(branch) => self.values(branch, path, Some(expected), Some(sent)),
                None => differs(),
            },
            (Kind::Object(_), Value::Object(expected), Value::Object(sent)) => {
                self.objects(shape, path, expected, sent)
            }
            (Kind::List { .. }, Value::Array(expected), Value::Array(sent))
                if expected.len() == sent.len() =>
            {
                self.lists(shape, path, expected, sent)
            }
            (Kind::String, Value::String(text), Value::String(_)) if self.is_free(shape, text) => {
                Vec::new()
            }
            _ => differs(),
        }
    }

    fn objects(
        &self,
        shape: &Shape,
        path: &Path,
        expected: &JsonObject,
        sent: &JsonObject,
    ) -> Vec<String> {
        let is_required = |key: &str| shape.fields().any(|f| f.required && f.name == key);
        let added = sent.keys().filter(|key| !expected.contains_key(*key));
        let anything = Shape::default();
        let mut lines = Vec::new();
        for key in expected.keys().chain(added.filter(|key| !is_required(key))) {
            let inner = shape.object().and_then(|object| object.value(key));
            let (inner, path) = (inner.unwrap_or(&anything), path.key(key));
            lines.extend(self.values(inner, &path, expected.get(key), sent.get(key)));
        }
        lines
    }

    fn lists(&self, shape: &Shape, path: &Path, expected: &[Value], sent: &[Value]) -> Vec<String> {
        let anything = Shape::default();
        let mut unmatched: Vec<_> = sent.iter().collect();
        let mut lines = Vec::new();
        for (index, item) in expected.iter().enumerate() {
            let (inner, path) = (
                shape.item(index).unwrap_or(&anything),
                path.join(Step::Index(index)),
            );
            let compare = |sent| self.values(inner, &path, Some(item), Some(sent));
            // A set's items may come in any order.
            let place = if shape.limits.unique {
                unmatched.iter().position(|sent| compare(*sent).is_empty())
            } else {
                None
            };
            lines.extend(compare(unmatched.remove(place.unwrap_or(0))));
        }
        lines
    }

    /// The variant that both values are of. A partial `expected` fits none, and so goes with any.
    fn shared_branch<'s>(
        &self,
        branches: &'s [Shape],
        expected: &Value,
        sent: &Value,
    ) -> Option<&'s Shape> {
        let branch_of = |value| {
            branches.iter().position(|branch| {
                let schema = Schema {
                    root: branch.clone(),
                    ..self.schema.clone()
                };
                fits(&schema, value)
            })
        };
        let of_sent = branch_of(sent)?;
        let agrees = branch_of(expected).is_none_or(|of_expected| of_expected == of_sent);
        agrees.then(|| &branches[of_sent])
    }

    /// Whether other words would do. They would not for text with a pattern or format, or for a
    /// code that the request spells out.
    fn is_free(&self, shape: &Shape, text: &str) -> bool {
        let is_code = text.chars().all(|c| c.is_ascii_graphic())
            && text.contains(|c: char| c.is_ascii_digit() || "_/@".contains(c));
        shape.limits.pattern.is_none()
            && shape.limits.format.is_none()
            && !(is_code && self.request.contains(text))
    }

    fn line(
        &self,
        shape: &Shape,
        path: &Path,
        expected: Option<&Value>,
        sent: Option<&Value>,
    ) -> String {
        let path = path.to_string();
        let place = if path.is_empty() { "arguments" } else { &path };
        if self.schema.holds_secret(shape) {
            return format!("{place}: not as expected");
        }
        let show = |value: Option<&Value>| value.map_or("nothing".into(), echo);
        format!("{place}: expected {}, got {}", show(expected), show(sent))
    }
}

/// What the tool gets: the default for a value that is left out, and null only if it has a meaning.
fn effective<'a>(shape: &'a Shape, value: Option<&'a Value>) -> Option<&'a Value> {
    let means_something = |value: &&Value| !value.is_null() || shape.null == Null::Meaningful;
    let default = shape.default.as_ref().filter(means_something);
    value.filter(means_something).or(default)
}
