//! A tool's `examples`.

use serde::Serialize;
use serde_json::Value;

use crate::arguments::Signature;
use crate::table::Setting;

/// A request as a user would word it, and the arguments that it should give.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Example {
    /// The user's words.
    pub request: String,
    /// A JSON object that the tool accepts as it is.
    pub arguments: Value,
}

/// The examples among the options of `#[tool]`.
pub(super) fn from_table(settings: &[Setting]) -> Vec<Example> {
    let mut examples = Vec::new();
    for setting in settings {
        if let Setting::Example { request, arguments } = *setting {
            // The macro wrote this JSON. If it were broken, null would fail the check below.
            let arguments = serde_json::from_str(arguments).unwrap_or_default();
            examples.push(Example {
                request: request.into(),
                arguments,
            });
        }
    }
    examples
}

/// Adds a fault for each example that `signature` refuses, and gives it the others for its refusals.
pub(super) fn check(examples: &[Example], signature: &mut Signature, faults: &mut Vec<String>) {
    for (index, example) in examples.iter().enumerate() {
        if let Err(fault) = signature.add_example(example.arguments.clone()) {
            faults.push(format!("example {}: {fault}", index + 1));
        }
    }
}
