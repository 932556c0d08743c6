//! What is asked, and what should come of it.

use serde::Deserialize;
use serde_json::Value;

use super::Error;
use crate::catalog::Catalog;
use crate::text::{JsonObject, MAX_ECHO, cut};

/// A request as a user would word it, and the call that it should lead to.
///
/// ```
/// use serde_json::json;
/// use toolspec::eval::Case;
///
/// let cases = [
///     Case::new("Roll a d20", "roll").with_arguments(json!({"sides": 20})),
///     Case::without_tool("Thanks!"),
/// ];
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub(super) request: String,
    pub(super) tool: Option<String>,
    pub(super) arguments: Option<Value>,
    /// Where it stands in a cases file.
    line: Option<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    request: String,
    // Named so that the key is required: a forgotten `tool` must not mean "call nothing".
    #[serde(deserialize_with = "Option::deserialize")]
    tool: Option<String>,
    arguments: Option<JsonObject>,
}

impl Case {
    /// A request that should make the model call `tool`, with any arguments that it takes.
    pub fn new(request: impl Into<String>, tool: impl Into<String>) -> Self {
        Self {
            tool: Some(tool.into()),
            ..Self::without_tool(request)
        }
    }

    /// A request that the model should answer without a call.
    pub fn without_tool(request: impl Into<String>) -> Self {
        Self {
            request: request.into(),
            tool: None,
            arguments: None,
            line: None,
        }
    }

    /// Expects these arguments, after repair. Free text may differ, and so may a required argument
    /// that is left out here.
    #[must_use]
    pub fn with_arguments(mut self, arguments: Value) -> Self {
        self.arguments = Some(arguments);
        self
    }

    /// The `examples` of every tool.
    pub fn examples_of(catalog: &Catalog) -> Vec<Self> {
        let mut cases = Vec::new();
        for tool in catalog.tools() {
            for example in tool.examples() {
                let case = Self::new(&example.request, tool.name());
                cases.push(case.with_arguments(example.arguments.clone()));
            }
        }
        cases
    }

    /// Reads a cases file, which has one JSON object a line.
    ///
    /// ```
    /// let cases = toolspec::eval::Case::parse_lines(
    ///     r#"{"request": "Roll a d20", "tool": "roll", "arguments": {"sides": 20}}
    ///        {"request": "Thanks!", "tool": null}"#,
    /// )?;
    /// assert_eq!(cases.len(), 2);
    /// # Ok::<(), toolspec::eval::Error>(())
    /// ```
    ///
    /// # Errors
    /// With the number of the first line that is no case.
    pub fn parse_lines(text: &str) -> Result<Vec<Self>, Error> {
        let mut cases = Vec::new();
        for (line, number) in text.lines().zip(1..) {
            // Files that were joined have a byte order mark in the middle too.
            let line = line.trim_start_matches('\u{feff}');
            if line.trim().is_empty() {
                continue;
            }
            let read: Line = serde_json::from_str(line).map_err(|error| {
                // serde_json has seen one line, and so always says "line 1".
                let fault = error
                    .to_string()
                    .replace(" at line 1 column ", " at column ");
                Error(format!("line {number}: {fault}"))
            })?;
            cases.push(Self {
                request: read.request,
                tool: read.tool,
                arguments: read.arguments.map(Value::Object),
                line: Some(number),
            });
        }
        Ok(cases)
    }

    /// An error that names this case.
    pub(super) fn fault(&self, fault: impl std::fmt::Display) -> Error {
        let request = cut(&self.request, MAX_ECHO);
        match self.line {
            Some(line) => Error(format!("line {line} ({request:?}): {fault}")),
            None => Error(format!("the case {request:?}: {fault}")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINE: &str = r#"{"request": "Hi", "tool": null}"#;

    #[test]
    fn marks_line_ends_and_blank_lines_change_nothing() {
        let cases = Case::parse_lines(&format!("\u{feff}{LINE}\r\n \r\n\n{LINE}")).unwrap();
        let read: Vec<_> = cases
            .iter()
            .map(|case| (&*case.request, case.line))
            .collect();
        assert_eq!(read, [("Hi", Some(1)), ("Hi", Some(4))]);
    }

    #[test]
    fn a_bad_line_is_named() {
        for (line, fault) in [
            (r#"{"request": "Hi"}"#, "missing field `tool` at column 17"),
            (
                r#"{"request": "Hi", "tool": "a", "args": {}}"#,
                "unknown field `args`",
            ),
            (
                r#"{"request": "Hi", "tool": "a", "arguments": 1}"#,
                "invalid type",
            ),
            ("{", "EOF"),
        ] {
            let error = Case::parse_lines(&format!("{LINE}\n\n{line}")).unwrap_err();
            assert!(error.0.starts_with(&format!("line 3: {fault}")), "{error}");
        }
    }
}
