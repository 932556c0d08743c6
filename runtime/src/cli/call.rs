//! `call`: one call from the command line, with its progress and its questions.

use std::io::{self, Read, Write};
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use serde_json::Value;

use super::form::{ask_on_the_terminal, has_a_terminal, show_question};
use super::terminal::print_text;
use crate::call::{
    Answer, Call, CallContext, Caller, ErrorKind, Outcome, Output, PausedCall, Progress, Question,
    ToolError,
};
use crate::registry::Registry;
use crate::serve::exit;
use crate::text::{one_line, printable};

// A doc comment here would become clap's help text.
#[derive(Clone, clap::Args)]
pub(super) struct Options {
    /// The tool's name
    #[arg(id = "toolspec_name", value_name = "NAME")]
    pub(super) name: String,
    /// The arguments as a JSON object, or - to read them from standard input
    #[arg(id = "toolspec_arguments", value_name = "JSON", default_value = "{}")]
    arguments: String,
    /// Accept the tool's confirmation without being asked
    #[arg(long)]
    yes: bool,
    /// Give the answer to one of the tool's questions; a text needs no quotes
    #[arg(long, value_name = "NAME=JSON")]
    answer: Vec<String>,
}

/// Without the arguments, which may hold secrets.
impl std::fmt::Debug for Options {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Options")
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}

/// Prints the result's or the error's text. An error is exit code 1.
pub(super) async fn run(
    registry: &Registry,
    caller: Caller,
    options: Options,
) -> anyhow::Result<ExitCode> {
    let answers = options.answers(registry, &caller)?;
    let arguments = match options.arguments.as_str() {
        "-" => read_standard_input()?,
        _ => options.arguments,
    };
    let context =
        CallContext::new(caller).with_progress(|progress| async move { show_progress(&progress) });
    let call = Call::from_text(options.name, arguments).with_context(context);
    match call_and_ask(registry, call, &answers).await {
        Ok(output) => {
            print_text(&output.text())?;
            Ok(ExitCode::SUCCESS)
        }
        Err(error) => {
            if error.kind() == ErrorKind::Timeout {
                exit::when_stuck(ExitCode::FAILURE);
            }
            // A closed pipe alone would count as success.
            let _ = print_text(&error.to_string());
            Ok(ExitCode::FAILURE)
        }
    }
}

/// What the flags have answered in advance.
struct Answers {
    is_confirmed: bool,
    /// As written, by the name of the `ask` argument.
    values: Vec<(String, String)>,
}

impl Options {
    fn answers(&self, registry: &Registry, caller: &Caller) -> anyhow::Result<Answers> {
        let catalog = registry.visible_to(caller);
        let mut values = Vec::new();
        for written in &self.answer {
            let Some((name, json)) = written.split_once('=') else {
                bail!("write --answer NAME=JSON, as in --answer count=3");
            };
            if let Some(tool) = catalog.get(&self.name) {
                let asked: Vec<_> = tool.asks().collect();
                ensure!(
                    !asked.is_empty(),
                    "`{}` asks for nothing, so it takes no --answer",
                    self.name
                );
                ensure!(
                    asked.contains(&name),
                    "`{}` asks for {}, and not for {name}",
                    self.name,
                    asked.join(", ")
                );
            }
            ensure!(
                values.iter().all(|(other, _)| other != name),
                "{name} is answered twice"
            );
            values.push((name.to_owned(), json.to_owned()));
        }
        Ok(Answers {
            is_confirmed: self.yes,
            values,
        })
    }
}

async fn call_and_ask(
    registry: &Registry,
    mut call: Call,
    answers: &Answers,
) -> Result<Output, ToolError> {
    loop {
        call = match registry.dispatch(call).await {
            Outcome::Finished(result) => return result,
            Outcome::Task(task) => return task.await,
            Outcome::NeedsAnswer(paused) => answer(registry, paused, answers).await?,
        };
    }
}

async fn answer(
    registry: &Registry,
    paused: PausedCall,
    answers: &Answers,
) -> Result<Call, ToolError> {
    let question = paused.question().clone();
    // Also where a flag answers, so that the log of a script says what it agreed to.
    show_question(&question);
    let name = question.name();
    let (given, flag) = if question.is_confirmation() {
        (answers.is_confirmed.then(Answer::yes), "--yes".into())
    } else {
        let value = answers.values.iter().find(|(asked, _)| asked == name);
        (
            value.map(|(_, written)| question.accept(answer_value(&question, written))),
            format!("--answer {name}=JSON"),
        )
    };
    if let Some(answer) = given {
        return Ok(paused.resume(answer));
    }
    if !has_a_terminal() {
        return Err(paused.refuse(&format!("there is neither a terminal nor {flag}")));
    }
    registry
        .wait_for_answer(paused, ask_on_the_terminal(question))
        .await
}

/// A text needs no quotes, even if it reads as other JSON, as `1.10` does.
fn answer_value(question: &Question, written: &str) -> Value {
    let wants_text = question.form()["properties"][question.name()]["type"] == "string";
    match serde_json::from_str(written) {
        Ok(Value::String(text)) => text.into(),
        Ok(other) if !wants_text => other,
        _ => written.into(),
    }
}

fn show_progress(progress: &Progress) {
    let total = progress
        .total
        .map(|total| format!("/{total}"))
        .unwrap_or_default();
    let message = one_line(&progress.message);
    // Progress that cannot be shown is no reason to fail the tool.
    let _ = writeln!(
        io::stderr(),
        "[{}{total}] {}",
        progress.done,
        printable(&message)
    );
}

fn read_standard_input() -> anyhow::Result<String> {
    let mut bytes = Vec::new();
    io::stdin()
        .read_to_end(&mut bytes)
        .context("cannot read standard input")?;
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(
        !is_damaged,
        "standard input is not UTF-8; save the arguments as UTF-8"
    );
    Ok(text.into())
}
