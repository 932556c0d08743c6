//! From the arguments that a model sent to the values that a function takes, or to a refusal.
//!
//! [`Signature::bind`] is the way through: `validator` decides, `repair` mends, `misread` makes
//! sure that serde read what was validated, and `explain` and `refusal` say what was wrong.

mod aliases;
mod client_keys;
mod conditions;
mod decimals;
mod examples;
mod explain;
mod fault;
mod json_schema;
mod misread;
mod refusal;
mod repair;
mod salvage;
mod scalars;
mod secrets;
mod serde_fit;
mod signature;
mod validator;
mod variants;

use serde_json::Value;

pub(crate) use self::client_keys::ClientKeys;
use self::fault::Fault;
pub(crate) use self::signature::Signature;
use self::validator::{MAX_DEPTH, Validator, weigh};
use crate::call::wording::{Got, example_json};
use crate::call::{ErrorKind, ToolError};
use crate::decode::{Path, embedded, has_a_key_twice};
use crate::schema::Schema;
use crate::table::Erased;
use crate::text::JsonObject;

impl Signature {
    /// JSON text as editors save it and models write it: a byte order mark is skipped, nothing is
    /// `{}`, and a Python literal is read as one.
    pub(crate) fn parse(&self, text: &str) -> Result<Value, ToolError> {
        let text = text.trim_start_matches('\u{feff}').trim();
        if text.is_empty() {
            return Ok(JsonObject::new().into());
        }
        match serde_json::from_str(text) {
            Ok(value) if has_a_key_twice(text, &value) => {
                Err(self.refuse_whole(" (an object has a key twice)", "each key once"))
            }
            Ok(value) => Ok(value),
            Err(error) => {
                let reason = format!(" (not valid JSON: {error})");
                let expected = "one whole object, with keys and text in double quotes";
                embedded(text).ok_or_else(|| self.refuse_whole(&reason, expected))
            }
        }
    }

    /// Validates [unwrapped](unwrap_arguments) `arguments`, repairs them in place if they need it,
    /// and gives the values of the parameters that the model supplies, in order.
    ///
    /// For `fn page(rows: u32, filter: Option<String>)`:
    ///
    /// | Sent | What happens |
    /// |---|---|
    /// | `{"rows": 7}` | it is valid, and is read as `7` and `None` |
    /// | `{"rows": "7", "_trace": 1}` | the client's key is dropped; repair makes `{"rows": 7}`, which is read |
    /// | `{"rows": -7}` | repair changes nothing, so the refusal says what to send |
    pub(crate) fn bind(
        &self,
        arguments: &mut Value,
        client_keys: &ClientKeys,
    ) -> Result<Vec<Erased>, ToolError> {
        let root = &self.schema.root;
        let Value::Object(entries) = arguments else {
            return Err(self.refuse_whole("", &self.schema.expected(root, None)));
        };
        client_keys.drop_from(entries, root);
        let Some(weight) = weigh(arguments, MAX_DEPTH) else {
            let expected = format!("at most {MAX_DEPTH} levels of nesting");
            return Err(self.refuse_largest(arguments, &expected));
        };
        let validator = Validator::new(&self.schema, weight);
        if let Some(values) = self.values_of(&validator, arguments) {
            return Ok(values);
        }

        validator.refill();
        validator.repair(root, arguments, MAX_DEPTH);
        if let Some(values) = self.values_of(&validator, arguments) {
            return Ok(values);
        }

        let expected = if validator.has_guessed() {
            "shorter text, as this takes too long to check against its pattern"
        } else {
            "fewer levels of nesting, as there are too many ways to read this"
        };
        if !validator.is_exhausted()
            && let Some(lines) = refusal::write(self, &validator, arguments, weight)
        {
            return Err(refused(lines));
        }
        Err(self.refuse_largest(arguments, expected))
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

    /// Repairs what can be repaired, and leaves the verdict to [`Self::bind`].
    pub(crate) fn repair(&self, arguments: &mut Value, client_keys: &ClientKeys) {
        if let Value::Object(entries) = arguments {
            client_keys.drop_from(entries, &self.schema.root);
        }
        if let Some(weight) = weigh(arguments, MAX_DEPTH) {
            Validator::new(&self.schema, weight).repair(&self.schema.root, arguments, MAX_DEPTH);
        }
    }

    /// The values, if the schema and the types both take `arguments` just as they are.
    fn values_of(&self, validator: &Validator<'_>, arguments: &Value) -> Option<Vec<Erased>> {
        let root = &self.schema.root;
        if self.backtracks {
            validator.spend_on_reading(root, arguments);
        }
        if !validator.accepts(root, arguments) || validator.has_guessed() {
            return None;
        }
        let values = self
            .read_with_exact_decimals(validator, arguments)
            .or_else(|| self.read(validator, arguments).ok())?;
        (!validator.is_exhausted()).then_some(values)
    }

    /// None if there are no decimals, or if a field reads only numbers, as it does under
    /// `bigdecimal::serde::json_num`.
    fn read_with_exact_decimals(
        &self,
        validator: &Validator<'_>,
        arguments: &Value,
    ) -> Option<Vec<Erased>> {
        if !self.has_decimals {
            return None;
        }
        let mut spelled = arguments.clone();
        validator.refill();
        validator.spell_decimals(&self.schema.root, &mut spelled);
        self.read(validator, &spelled).ok()
    }

    fn refuse_whole(&self, reason: &str, expected: &str) -> ToolError {
        let example = example_json(&self.example_at(&Path::default(), &self.schema.root));
        refused(format!(
            "Invalid arguments{reason}. Expected {expected}. Example: {example}"
        ))
    }

    /// For arguments that are too intricate to explain, the largest one takes the blame.
    fn refuse_largest(&self, arguments: &Value, expected: &str) -> ToolError {
        let entries = arguments.as_object().into_iter().flatten();
        let weight = |value| weigh(value, MAX_DEPTH - 1).unwrap_or(usize::MAX);
        let Some((key, _)) = entries.max_by_key(|(_, value)| weight(value)) else {
            return self.refuse_whole("", expected);
        };
        let path = Path::default().key(key);
        let fault = match self.schema.root.fields().find(|field| field.name == *key) {
            Some(field) => {
                let example = self.example_at(&path, &field.shape);
                Fault::invalid(path, Got::Withheld, "", expected, example)
            }
            None => Fault::unknown(path, expected),
        };
        refused(fault.to_string())
    }
}

/// Whether `schema`, an input's or a result's, takes `value` as it is.
pub(crate) fn fits(schema: &Schema, value: &Value) -> bool {
    Validator::fits(schema, &schema.root, value)
}

/// Null is no arguments, and an object may arrive inside a string.
pub(crate) fn unwrap_arguments(arguments: &mut Value) {
    match arguments {
        Value::Null => *arguments = JsonObject::new().into(),
        Value::String(text) => {
            if let Some(object) = embedded(text).filter(Value::is_object) {
                *arguments = object;
            }
        }
        _ => {}
    }
}

fn refused(lines: String) -> ToolError {
    ToolError::of(ErrorKind::InvalidArguments, lines)
}
