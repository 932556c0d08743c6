//! Decides which of the caller's values a refusal may repeat. Nothing redacts a refusal later.
//!
//! A secret that was sent in the right place is known. One that was sent in the wrong place is
//! not, so a tool that may get secrets repeats less of everything.

use serde_json::Value;

use crate::arguments::scalars::may_be_rounded;
use crate::arguments::secrets::collect_all;
use crate::arguments::signature::Signature;
use crate::arguments::validator::{MAX_DEPTH, weigh};
use crate::call::wording::Got;
use crate::decode::Path;
use crate::schema::{Kind, Schema, Shape};

/// The longest example that is built from the caller's value.
const MAX_OFFERED_BYTES: usize = 2000;
/// A heavier value is not searched for a reading.
const MAX_WEIGHT_TO_READ: usize = 2000;
/// Shorter secrets cannot be told from ordinary text.
const MIN_SECRET_BYTES: usize = 4;
/// With more secrets than this in one call, no value is repeated, as comparing would be slow.
const MAX_SECRETS: usize = 64;

pub(in crate::arguments) struct Disclosure<'a> {
    schema: &'a Schema,
    /// Whether secrets may be anywhere in the call: the tool takes some, or it takes a free-form
    /// object, which may be another tool's arguments.
    pub(super) is_wary: bool,
    secrets: Vec<String>,
}

impl<'a> Disclosure<'a> {
    pub(in crate::arguments) fn new(signature: &'a Signature, arguments: &Value) -> Self {
        let mut arguments_shapes = signature.schema.root.fields().map(|field| &field.shape);
        let mut secrets = signature.secrets_in(arguments);
        secrets.retain(|secret| secret.trim().len() >= MIN_SECRET_BYTES);
        Self {
            schema: &signature.schema,
            is_wary: signature.has_secrets || arguments_shapes.any(Shape::is_free_form_object),
            secrets,
        }
    }

    /// What the finding says about a refused value.
    pub(in crate::arguments) fn got<'v>(
        &self,
        path: &Path,
        shape: &Shape,
        value: &'v Value,
    ) -> Got<'v> {
        if shape.secret {
            return Got::Secret;
        }
        let is_integer_as_wanted = !value.is_f64() && matches!(shape.kind, Kind::Integer(_));
        let is_plain_word = |text: &str| text.chars().all(|c| c.is_alphabetic() || c == ' ');
        let is_withheld = path.is_root()
            || self.schema.holds_secret(shape)
            || may_be_rounded(value) && !is_integer_as_wanted
            || self.is_wary && (has_keys(value) || self.quotes_a_secret(value))
            || shape.is_free_form_object() && !value.as_str().is_some_and(is_plain_word);
        if is_withheld {
            Got::Withheld
        } else {
            Got::Shown(value)
        }
    }

    pub(super) fn may_read(&self, path: &Path, value: &Value) -> bool {
        !path.is_root() && weigh(value, MAX_DEPTH).is_some_and(|it| it <= MAX_WEIGHT_TO_READ)
    }

    /// Whether `reading`, which is valid for `shape`, may be the example.
    pub(in crate::arguments) fn may_offer(&self, shape: &Shape, reading: &Value) -> bool {
        if reading.to_string().len() > MAX_OFFERED_BYTES {
            return false;
        }
        let may_hold_a_secret = || {
            self.schema.holds_secret(shape)
                || has_keys(reading) && shape.any(&mut |inner| inner.kind == Kind::Any)
                || texts_in(reading).iter().any(|text| spells_keys(text))
                || self.quotes_a_secret(reading)
        };
        !(self.is_wary && may_hold_a_secret())
    }

    /// Whether the caller put a secret, or a part of one, into `value` as well.
    fn quotes_a_secret(&self, value: &Value) -> bool {
        let quotes = |text: &String, secret: &String| {
            let text = text.trim().to_lowercase();
            let secret = secret.trim().to_lowercase();
            text.contains(&secret) || text.len() >= MIN_SECRET_BYTES && secret.contains(&text)
        };
        let is_too_much = || {
            let is_heavy = weigh(value, MAX_DEPTH).is_none_or(|it| it > MAX_WEIGHT_TO_READ);
            let bytes: usize = self.secrets.iter().map(String::len).sum();
            is_heavy || self.secrets.len() > MAX_SECRETS || bytes > 8 * MAX_WEIGHT_TO_READ
        };
        let is_quoted = |text: &String| self.secrets.iter().any(|secret| quotes(text, secret));
        !self.secrets.is_empty() && (is_too_much() || texts_in(value).iter().any(is_quoted))
    }
}

fn texts_in(value: &Value) -> Vec<String> {
    let mut texts = Vec::new();
    collect_all(value, MAX_DEPTH, &mut texts);
    texts
}

/// Whether `value` has an object in it, or the text of one, under whose keys a secret may stand.
fn has_keys(value: &Value) -> bool {
    match value {
        Value::Object(_) => true,
        Value::Array(items) => items.iter().any(has_keys),
        Value::String(text) => spells_keys(text),
        _ => false,
    }
}

fn spells_keys(text: &str) -> bool {
    text.contains(['{', '=']) || text.contains("\":")
}
