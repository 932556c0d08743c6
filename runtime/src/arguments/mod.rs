//! From the arguments that a model sent to the values that a function takes, or to a refusal.

mod explain;
mod fault;
mod judge;
mod literal;
mod refusal;
mod repair;
mod secrets;
mod signature;

use serde_json::Value;

use self::judge::{Judge, MAX_DEPTH, weigh};
pub(crate) use self::signature::Signature;
use crate::call::{ErrorKind, ToolError};
use crate::decode::Path;
use crate::schema::Validator;
use crate::table::Erased;
use crate::text::{JsonObject, to_json};

/// The validator builds an error for every bad item, and takes much stack for every level. Larger
/// or deeper arguments than these are left to the judge.
const MAX_WEIGHT_TO_VALIDATE: usize = 20_000;
const MAX_DEPTH_TO_VALIDATE: usize = 12;

/// Top-level keys that clients add, and that are dropped. A final `*` stands for anything.
pub(crate) struct ClientKeys(pub(crate) Vec<String>);

impl Default for ClientKeys {
    fn default() -> Self {
        Self(
            ["wait_for_previous", "toolCallId", "_*"]
                .map(String::from)
                .into(),
        )
    }
}

impl ClientKeys {
    fn contains(&self, key: &str) -> bool {
        self.0.iter().any(|known| {
            known
                .strip_suffix('*')
                .map_or(known == key, |prefix| key.starts_with(prefix))
        })
    }
}

impl Signature {
    /// JSON text as editors save it and models write it: a byte order mark is skipped, and nothing is `{}`.
    pub(crate) fn parse(&self, text: &str) -> Result<Value, ToolError> {
        let text = text.trim_start_matches('\u{feff}').trim();
        serde_json::from_str(if text.is_empty() { "{}" } else { text }).map_err(|error| {
            self.refuse_whole(
                &format!(" (not valid JSON: {error})"),
                "one whole object, with keys and text in double quotes",
            )
        })
    }

    fn refuse_whole(&self, reason: &str, expected: &str) -> ToolError {
        let example = to_json(&self.schema.example(&self.schema.root));
        refused(format!(
            "Invalid arguments{reason}. Expected {expected}. Example: {example}"
        ))
    }

    /// Repairs [unwrapped](unwrap_arguments) `arguments` in place if they need it, validates them, and
    /// deserializes them.
    pub(crate) fn bind(
        &self,
        arguments: &mut Value,
        client_keys: &ClientKeys,
    ) -> Result<Vec<Erased>, ToolError> {
        let root = &self.schema.root;
        let Value::Object(entries) = arguments else {
            return Err(self.refuse_whole("", &self.schema.expected(root, None)));
        };
        entries.retain(|key, _| {
            !client_keys.contains(key) || root.fields().any(|field| field.name == *key)
        });
        let shallow = weigh(arguments, MAX_DEPTH_TO_VALIDATE);
        let weight = shallow
            .or_else(|| weigh(arguments, MAX_DEPTH))
            .ok_or_else(|| {
                self.too_intricate(arguments, &format!("at most {MAX_DEPTH} levels of nesting"))
            })?;
        let judge = Judge::new(&self.schema, weight);

        let is_valid = self.is_readable(&judge, arguments) && {
            let validator = (shallow.is_some() && weight <= MAX_WEIGHT_TO_VALIDATE)
                .then(|| self.validator.get_or_init(|| Validator::new(&self.schema)));
            match validator {
                Some(Some(validator)) => validator.accepts(arguments),
                _ => judge.accepts(root, arguments),
            }
        };
        if is_valid && let Ok(values) = self.read(arguments) {
            return Ok(values);
        }

        judge.repair(root, arguments, MAX_DEPTH);
        let is_readable = self.is_readable(&judge, arguments);
        if is_readable
            && judge.accepts(root, arguments)
            && let Ok(values) = self.read(arguments)
        {
            return Ok(values);
        }
        match is_readable.then(|| refusal::write(self, &judge, arguments, weight)) {
            Some(lines) if !lines.is_empty() => Err(refused(lines)),
            _ => Err(self.too_intricate(
                arguments,
                "fewer levels of nesting, as there are too many ways to read this",
            )),
        }
    }

    /// Repairs `arguments` in place as [`Self::bind`] does, and keeps no values.
    pub(crate) fn repaired(
        &self,
        arguments: &mut Value,
        client_keys: &ClientKeys,
    ) -> Result<(), ToolError> {
        self.bind(arguments, client_keys)?;
        Ok(())
    }

    fn is_readable(&self, judge: &Judge, arguments: &Value) -> bool {
        if self.backtracks {
            judge.spend_on_reading(&self.schema.root, arguments);
        }
        !judge.is_exhausted()
    }

    /// Blames the largest argument.
    fn too_intricate(&self, arguments: &Value, expected: &str) -> ToolError {
        let entries = arguments.as_object().into_iter().flatten();
        let Some((key, value)) =
            entries.max_by_key(|(_, value)| weigh(value, MAX_DEPTH - 1).unwrap_or(usize::MAX))
        else {
            return self.refuse_whole("", expected);
        };
        let path = Path::default().key(key);
        let fault = match self.schema.root.fields().find(|field| field.name == *key) {
            Some(field) => fault::Fault::invalid(
                &path,
                (!field.shape.secret).then_some(value),
                "",
                expected,
                self.schema.example(&field.shape),
            ),
            None => fault::Fault::unknown(path, expected),
        };
        refused(fault.to_string())
    }
}

/// Whether `schema`, an input's or a result's, takes `value` as it is.
pub(crate) fn fits(schema: &crate::schema::Schema, value: &Value) -> bool {
    weigh(value, MAX_DEPTH)
        .is_some_and(|weight| Judge::new(schema, weight).accepts(&schema.root, value))
}

/// Null is no arguments, and an object may arrive inside a string.
pub(crate) fn unwrap_arguments(arguments: &mut Value) {
    match arguments {
        Value::Null => *arguments = JsonObject::new().into(),
        Value::String(text) => {
            if let Ok(entries) = serde_json::from_str::<JsonObject>(text) {
                *arguments = entries.into();
            }
        }
        _ => {}
    }
}

fn refused(lines: String) -> ToolError {
    ToolError::of(ErrorKind::InvalidArguments, lines)
}
