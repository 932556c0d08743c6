//! A ready `main`: the command line around a selection of tools.

mod args;
mod check;
mod export;
mod inspect;
mod log;
#[cfg(any(feature = "mcp", feature = "webhook"))]
mod serve;
mod terminal;

use std::io::{self, Read};
use std::process::ExitCode;

use anyhow::Context;
use clap::{CommandFactory, FromArgMatches};
use futures_util::future::BoxFuture;

use self::args::{Command, CommandLine, Filters};
use crate::call::{BoxError, Caller};
use crate::catalog::{Catalog, Selection};
use crate::registry::{Registry, RegistryBuilder};
use crate::text::printable;

type StateOpener =
    Box<dyn FnOnce(RegistryBuilder) -> BoxFuture<'static, anyhow::Result<RegistryBuilder>> + Send>;

/// A program's whole `main`: `serve`, `list`, `show`, `call`, `prompt`, `export`, `check` and `webhook`.
///
/// ```no_run
/// use toolspec::{App, tools};
///
/// struct Pool;
///
/// async fn connect() -> std::io::Result<Pool> { Ok(Pool) }
///
/// #[tokio::main]
/// async fn main() -> std::process::ExitCode {
///     App::new(tools!()).state_with(connect).run().await
/// }
/// ```
#[must_use]
pub struct App {
    builder: RegistryBuilder,
    openers: Vec<StateOpener>,
    #[cfg(feature = "http")]
    http: crate::mcp::http::Http,
    #[cfg(feature = "webhook")]
    webhook: Vec<Box<dyn FnOnce(crate::webhook::Webhook) -> crate::webhook::Webhook + Send>>,
}

impl App {
    /// A command line for these tools.
    pub fn new(selection: Selection) -> Self {
        Self {
            builder: Registry::builder(selection),
            openers: Vec::new(),
            #[cfg(feature = "http")]
            http: crate::mcp::http::Http::new(),
            #[cfg(feature = "webhook")]
            webhook: Vec::new(),
        }
    }

    /// Provides `State<T>`, and the `&self` of a `#[toolset]` on `T`.
    pub fn state<T: Send + Sync + 'static>(self, state: T) -> Self {
        self.registry(|builder| builder.state(state))
    }

    /// As [`Self::state`], from an async closure that runs only for commands that call tools. So
    /// `list` and `check` work without a database.
    pub fn state_with<T, E, F>(mut self, open: impl FnOnce() -> F + Send + 'static) -> Self
    where
        T: Send + Sync + 'static,
        E: Into<BoxError>,
        F: Future<Output = Result<T, E>> + Send,
    {
        self.openers.push(Box::new(|builder| {
            Box::pin(async move {
                let state = open()
                    .await
                    .map_err(|error| anyhow::Error::from_boxed(error.into()));
                Ok(builder.state(state.with_context(|| {
                    format!("cannot open the state `{}`", std::any::type_name::<T>())
                })?))
            })
        }));
        self
    }

    /// Sets what [`RegistryBuilder`] offers: layers, limits and the keys that clients add.
    pub fn registry(self, configure: impl FnOnce(RegistryBuilder) -> RegistryBuilder) -> Self {
        Self {
            builder: configure(self.builder),
            ..self
        }
    }

    /// Sets who may reach `serve --http`.
    #[cfg(feature = "http")]
    pub fn http(
        self,
        configure: impl FnOnce(crate::mcp::http::Http) -> crate::mcp::http::Http,
    ) -> Self {
        Self {
            http: configure(self.http),
            ..self
        }
    }

    /// Sets the hooks of `webhook serve`, on top of what the environment says.
    #[cfg(feature = "webhook")]
    pub fn webhook(
        mut self,
        configure: impl FnOnce(crate::webhook::Webhook) -> crate::webhook::Webhook + Send + 'static,
    ) -> Self {
        self.webhook.push(Box::new(configure));
        self
    }

    /// Runs the command that the process was started with. Unless the program has set a `tracing`
    /// subscriber, calls are logged to stderr, as `RUST_LOG` says.
    // Boxed, so that none of this is compiled again in the user's crate.
    pub fn run(self) -> BoxFuture<'static, ExitCode> {
        Box::pin(async {
            let version = self.builder.selection.version().to_owned();
            let matches = CommandLine::command().version(version).get_matches();
            let CommandLine { command, filters } =
                CommandLine::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
            let log = log::start(if matches!(command, Command::Call { .. }) {
                "warn"
            } else {
                "info"
            });
            let result = self.filtered(filters).execute(command).await;
            drop(log);
            result.unwrap_or_else(report)
        })
    }

    fn filtered(
        mut self,
        Filters {
            group,
            exclude,
            compact,
        }: Filters,
    ) -> Self {
        let mut selection = self.builder.selection.exclude(exclude);
        if !group.is_empty() {
            selection = selection.groups(group);
        }
        self.builder.selection = if compact {
            selection.compact(true)
        } else {
            selection
        };
        self
    }

    async fn execute(self, command: Command) -> anyhow::Result<ExitCode> {
        let catalog = Catalog::new(self.builder.selection.clone())?;
        match command {
            #[cfg(feature = "mcp")]
            Command::Serve(options) => serve::mcp(self, catalog, options).await?,
            #[cfg(feature = "webhook")]
            Command::Webhook(command) => serve::webhook(self, catalog, command).await?,
            Command::Export { format, strict } => export::run(&catalog, format, strict)?,
            Command::Check(options) => check::run(&catalog, &options)?,
            Command::List { json } => inspect::list(&catalog, json)?,
            Command::Show { name, json } => {
                inspect::show(catalog.find(&Caller::owner(), &name)?, json)?
            }
            Command::Call { name, arguments } => return self.call(catalog, &name, arguments).await,
            Command::Prompt => terminal::print_text(&catalog.prompt())?,
        }
        Ok(ExitCode::SUCCESS)
    }

    async fn open(self, catalog: Catalog) -> anyhow::Result<Registry> {
        let mut builder = self.builder;
        for open in self.openers {
            builder = open(builder).await?;
        }
        Ok(builder.build_on(catalog)?)
    }

    async fn call(
        self,
        catalog: Catalog,
        name: &str,
        arguments: String,
    ) -> anyhow::Result<ExitCode> {
        let tool = catalog.find(&Caller::owner(), name)?;
        let arguments = if arguments == "-" {
            read_standard_input()?
        } else {
            arguments
        };
        let result = match tool.signature().parse(&arguments) {
            Ok(arguments) => self.open(catalog).await?.call(name, arguments).await,
            Err(error) => Err(error),
        };
        terminal::print_text(
            &result
                .as_ref()
                .map_or_else(ToString::to_string, crate::call::Output::text),
        )?;
        Ok(ExitCode::from(u8::from(result.is_err())))
    }
}

fn read_standard_input() -> anyhow::Result<String> {
    let mut bytes = Vec::new();
    io::stdin()
        .read_to_end(&mut bytes)
        .context("cannot read standard input")?;
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    anyhow::ensure!(
        !is_damaged,
        "standard input is not UTF-8; save the arguments as UTF-8"
    );
    Ok(text.into())
}

fn report(error: anyhow::Error) -> ExitCode {
    let kind = error.downcast_ref::<io::Error>().map(io::Error::kind);
    // As in `list | head`: the reader has what it wanted.
    if kind == Some(io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    printable(&format!("{error:#}"))
        .lines()
        .for_each(terminal::print_error);
    if kind == Some(io::ErrorKind::TimedOut) {
        // A tool that blocks its thread would keep the runtime from ever shutting down.
        std::process::exit(1);
    }
    ExitCode::FAILURE
}
