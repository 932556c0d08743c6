//! A tool's question as a dialogue on the terminal. It goes to stderr, since stdout is the result's.

use std::io::{self, BufRead, IsTerminal, Write};

use futures_util::future::BoxFuture;
use serde_json::Value;
use tokio::sync::oneshot;

use crate::call::{Answer, Question, ToolError};
use crate::text::{JsonObject, one_line, printable};

pub(super) fn has_a_terminal() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Each line is marked, so that the model's text in a question cannot pass for a prompt of ours.
pub(super) fn show_question(question: &Question) {
    for line in printable(question.message()).lines() {
        // The prompt that follows fails in the same way, and that ends the dialogue.
        let _ = writeln!(io::stderr(), "? {line}");
    }
}

pub(super) fn ask_on_the_terminal(
    question: Question,
) -> BoxFuture<'static, Result<Answer, ToolError>> {
    let (send, answer) = oneshot::channel();
    // Not the blocking pool: the runtime waits for that at its end, and this read may never return.
    std::thread::spawn(move || {
        let mut dialogue = Dialogue {
            input: &mut io::stdin().lock(),
            output: &mut io::stderr(),
        };
        let _ = send.send(dialogue.answer(question.is_confirmation(), question.form()));
    });
    Box::pin(async { Ok(answer.await.ok().flatten().unwrap_or(Answer::Cancel)) })
}

struct Dialogue<'a> {
    input: &'a mut dyn BufRead,
    output: &'a mut dyn Write,
}

impl Dialogue<'_> {
    /// None at the end of input. Leaving the whole form blank declines.
    fn answer(&mut self, is_confirmation: bool, form: &JsonObject) -> Option<Answer> {
        if is_confirmation {
            let is_yes = yes_or_no(&self.prompt("Go ahead? [y/N] ")?) == Some(true);
            return Some(if is_yes {
                Answer::yes()
            } else {
                Answer::Decline
            });
        }
        let mut fields = JsonObject::new();
        let mut has_defaults = false;
        for (name, schema) in form["properties"].as_object()? {
            has_defaults |= schema.get("default").is_some();
            let typed = self.prompt(&label(name, schema))?;
            if !typed.is_empty() {
                fields.insert(name.clone(), value_of(typed, schema));
            }
        }
        let is_blank = fields.is_empty() && !has_defaults;
        Some(if is_blank {
            Answer::Decline
        } else {
            Answer::Accept(fields)
        })
    }

    fn prompt(&mut self, label: &str) -> Option<String> {
        write!(self.output, "{}", printable(label)).ok()?;
        let mut line = String::new();
        let length = self.input.read_line(&mut line).ok()?;
        (length > 0).then(|| line.trim().into())
    }
}

/// Such as `reason (Why it goes.) [stale, leaked]: `.
fn label(name: &str, schema: &Value) -> String {
    let mut label = name.to_owned();
    if let Some(description) = schema["description"].as_str() {
        label += &format!(" ({})", one_line(description));
    }
    let choices = schema["enum"]
        .as_array()
        .or(schema["items"]["enum"].as_array());
    if let Some(choices) = choices {
        let choices: Vec<_> = choices.iter().filter_map(Value::as_str).collect();
        label += &format!(" [{}]", choices.join(", "));
    } else if schema["type"] == "boolean" {
        label += " [y/n]";
    }
    label + ": "
}

/// A number stays text here: repair reads it, as it does a model's.
fn value_of(typed: String, schema: &Value) -> Value {
    match (schema["type"].as_str(), yes_or_no(&typed)) {
        (Some("boolean"), Some(truth)) => truth.into(),
        (Some("array"), _) => typed.split(',').map(str::trim).collect(),
        _ => typed.into(),
    }
}

fn yes_or_no(typed: &str) -> Option<bool> {
    match typed.to_lowercase().as_str() {
        "y" | "yes" => Some(true),
        "n" | "no" => Some(false),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn answer(is_confirmation: bool, typed: &str) -> Option<Answer> {
        let form = json!({"properties": {
            "mail": {"type": "boolean"},
            "topics": {"type": "array", "items": {"enum": ["a", "b"]}},
        }});
        let mut dialogue = Dialogue {
            input: &mut typed.as_bytes(),
            output: &mut io::sink(),
        };
        dialogue.answer(is_confirmation, form.as_object().unwrap())
    }

    #[test]
    fn only_a_yes_confirms() {
        assert_eq!(answer(true, "Y\r\n"), Some(Answer::yes()));
        assert_eq!(answer(true, "\n"), Some(Answer::Decline));
        assert_eq!(answer(true, "yesterday\n"), Some(Answer::Decline));
        assert_eq!(answer(true, ""), None);
    }

    #[test]
    fn a_form_takes_a_line_for_each_field() {
        let fields = json!({"mail": false, "topics": ["a", "b"]});
        let filled = Answer::Accept(fields.as_object().unwrap().clone());
        assert_eq!(answer(false, "no\na, b\n"), Some(filled));
        assert_eq!(answer(false, "\n\n"), Some(Answer::Decline));
        assert_eq!(answer(false, "no\n"), None);
    }
}
