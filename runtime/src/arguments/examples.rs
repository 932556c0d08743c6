//! The author's example calls, and the example that a refusal gives where the caller's own value
//! is of no use.

use serde_json::Value;

use super::secrets::collect_all;
use super::signature::Signature;
use super::validator::{MAX_DEPTH, Validator, weigh};
use super::{explain, refusal};
use crate::call::wording::PLACEHOLDER_FOR_SECRET;
use crate::decode::{Path, Step};
use crate::schema::Shape;

impl Signature {
    /// Checks an example call, and keeps it for refusals. Models copy examples, so one has to be
    /// valid without repair, and to have a placeholder for each secret.
    pub(crate) fn add_example(&mut self, arguments: Value) -> Result<(), String> {
        let weight = weigh(&arguments, MAX_DEPTH).filter(|_| arguments.is_object());
        let weight = weight.ok_or("its arguments have to be an object")?;
        let validator = Validator::new(&self.schema, weight);
        if self.values_of(&validator, &arguments).is_none() {
            validator.refill();
            let first = explain::faults(self, &validator, &arguments)
                .into_iter()
                .next();
            let lines = first.map(|fault| fault.to_string());
            let lines = lines.or_else(|| refusal::write(self, &validator, &arguments, weight));
            return Err(lines.unwrap_or_else(|| "it is valid only after repair".into()));
        }
        let placeholders = self.placeholders();
        let is_placeholder =
            |text: &String| text.starts_with(PLACEHOLDER_FOR_SECRET) || placeholders.contains(text);
        if !self.secrets_in(&arguments).iter().all(is_placeholder) {
            return Err(format!(
                "it has a value for a secret, which every model would see; leave that out, or write \"{}\"",
                placeholders.join("\" or \"")
            ));
        }
        self.examples.push(arguments);
        Ok(())
    }

    /// The texts that stand for this tool's secrets in a refusal.
    fn placeholders(&self) -> Vec<String> {
        let mut texts = Vec::new();
        self.schema.any(&mut |shape| {
            if shape.secret {
                collect_all(&self.schema.example(shape), MAX_DEPTH, &mut texts);
            }
            false
        });
        texts.dedup();
        texts
    }

    /// A value for the place at `path`: the argument's own example, one from the example calls, or
    /// else one built to fit `shape`.
    pub(super) fn example_at(&self, path: &Path, shape: &Shape) -> Value {
        let fits = |value: &Value| Validator::fits(&self.schema, shape, value);
        let first_items = path.0.iter().map(|step| match step {
            Step::Index(_) => Step::Index(0),
            key => key.clone(),
        });
        let path = Path(first_items.collect());
        let mut from_calls = self.examples.iter().filter_map(|call| path.get(call));
        let authors = || from_calls.find(|value| !value.is_null() && fits(value));
        if let Some(example) = shape.example.as_ref().or_else(authors) {
            return example.clone();
        }
        let built = self.schema.example(shape);
        if self.schema.holds_secret(shape) || fits(&built) {
            return built;
        }
        let alternatives = self.schema.alternative_examples(shape);
        alternatives.into_iter().find(fits).unwrap_or(built)
    }
}
