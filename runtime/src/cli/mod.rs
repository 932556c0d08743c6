//! A ready `main`: the command line around a selection of tools.

mod app;
mod args;
mod call;
mod check;
mod command;
#[cfg(all(feature = "embeddings", any(feature = "mcp", feature = "eval")))]
mod embeddings;
#[cfg(feature = "eval")]
mod eval;
mod export;
mod form;
#[cfg(feature = "http")]
mod http;
mod inspect;
mod log;
#[cfg(any(feature = "mcp", feature = "webhook"))]
mod serve;
mod terminal;
#[cfg(feature = "webhook")]
mod webhook;

use std::io;
use std::process::ExitCode;

pub use self::app::App;
use self::args::Action;
pub use self::command::Command;
use crate::call::Caller;
use crate::call::redact::guard_panic_messages;
use crate::catalog::Catalog;
use crate::serve::exit;
use crate::text::printable;

async fn run(mut app: App, Command { action, filters }: Command) -> ExitCode {
    let builder = &mut app.unopened.builder;
    builder.selection = filters.apply(builder.selection.clone());
    // `call` and `eval` print their own results, so a line for each call would be noise.
    let is_server = action.is_server();
    let _log = log::start(if is_server { "info" } else { "warn" });
    guard_panic_messages();
    if is_server {
        exit::own_process();
    }
    let code = execute(app, *action).await.unwrap_or_else(report);
    if is_server {
        exit::when_stuck(code);
    }
    code
}

async fn execute(app: App, action: Action) -> anyhow::Result<ExitCode> {
    let catalog = Catalog::new(app.unopened.builder.selection.clone())?;
    match action {
        #[cfg(feature = "mcp")]
        Action::Serve(options) => serve::mcp::run(app, catalog, options).await?,
        #[cfg(feature = "webhook")]
        Action::Webhook(command) => serve::webhook::run(app, catalog, command).await?,
        Action::Export(options) => export::run(&catalog, options)?,
        Action::Check(options) => check::run(&catalog, &options)?,
        #[cfg(feature = "eval")]
        Action::Eval(flags) => eval::run(&catalog, flags).await?,
        Action::List(layout) => inspect::list(&catalog, layout)?,
        Action::Show { name, layout } => {
            let tool = catalog.find(&Caller::owner(), &name)?;
            inspect::show(tool, layout)?;
        }
        Action::Call(options) => return run_call(app, catalog, options).await,
        Action::Prompt => terminal::print_text(&catalog.prompt())?,
    }
    Ok(ExitCode::SUCCESS)
}

async fn run_call(app: App, catalog: Catalog, options: call::Options) -> anyhow::Result<ExitCode> {
    // A misspelt name is reported without opening the state, unless a hook may still add the tool.
    if !app.unopened.has_start_hooks() {
        catalog.find(&app.local_caller, &options.name)?;
    }
    let registry = app.unopened.open(catalog).await?;
    call::run(&registry, app.local_caller, options).await
}

fn report(error: anyhow::Error) -> ExitCode {
    let kind = error.downcast_ref::<io::Error>().map(io::Error::kind);
    // As in `list | head`: the reader has what it wanted.
    if kind == Some(io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    for line in printable(&format!("{error:#}")).lines() {
        terminal::print_error(line);
    }
    ExitCode::FAILURE
}
