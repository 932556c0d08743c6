//! What a program tells its command line: tools, state and hooks.

use std::fmt;
use std::process::ExitCode;
use std::sync::Arc;

use futures_util::future::BoxFuture;

use super::Command;
#[cfg(any(feature = "mcp", feature = "webhook"))]
use super::serve::Servers;
use crate::call::{BoxError, Caller};
use crate::catalog::{Catalog, Selection};
use crate::registry::{Registry, RegistryBuilder};

type StateOpener =
    Box<dyn FnOnce(RegistryBuilder) -> BoxFuture<'static, anyhow::Result<RegistryBuilder>> + Send>;

type StartHook = Box<dyn FnOnce(Registry) -> BoxFuture<'static, anyhow::Result<()>> + Send>;

/// A program's whole `main`: `serve`, `list`, `show`, `call`, `prompt`, `export` and `check`, and
/// with their features `eval` and `webhook`. For a program with flags of its own, see [`Command`].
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
    pub(super) unopened: Unopened,
    pub(super) local_caller: Caller,
    #[cfg(any(feature = "mcp", feature = "webhook"))]
    pub(super) servers: Servers,
}

/// A registry whose state is opened only if the command calls tools.
pub(super) struct Unopened {
    pub(super) builder: RegistryBuilder,
    openers: Vec<StateOpener>,
    start_hooks: Vec<StartHook>,
}

impl Unopened {
    pub(super) fn has_start_hooks(&self) -> bool {
        !self.start_hooks.is_empty()
    }

    pub(super) async fn open(self, catalog: Catalog) -> anyhow::Result<Registry> {
        let mut builder = self.builder;
        for open in self.openers {
            builder = open(builder).await?;
        }
        let registry = builder.build_on(catalog)?;
        for hook in self.start_hooks {
            hook(registry.clone()).await?;
        }
        Ok(registry)
    }
}

impl App {
    /// A command line for these tools.
    pub fn new(selection: Selection) -> Self {
        Self {
            unopened: Unopened {
                builder: Registry::builder(selection),
                openers: Vec::new(),
                start_hooks: Vec::new(),
            },
            local_caller: Caller::owner(),
            #[cfg(any(feature = "mcp", feature = "webhook"))]
            servers: Servers::default(),
        }
    }

    /// Provides `State<T>`, and the `&self` of a `#[toolset]` on `T`.
    pub fn state<T: Send + Sync + 'static>(self, state: T) -> Self {
        self.shared_state(Arc::new(state))
    }

    /// As [`Self::state`], for a value that the rest of the program holds too, or for a trait
    /// object: `.shared_state::<dyn Mailer>(Arc::new(smtp))`.
    pub fn shared_state<T: ?Sized + Send + Sync + 'static>(mut self, state: Arc<T>) -> Self {
        self.unopened.builder = self.unopened.builder.shared_state(state);
        self
    }

    /// As [`Self::state`], from an async closure that runs only for commands that call tools. So
    /// `list` and `check` work without a database.
    pub fn state_with<T, E, F>(mut self, open: impl FnOnce() -> F + Send + 'static) -> Self
    where
        T: Send + Sync + 'static,
        E: Into<BoxError>,
        F: Future<Output = Result<T, E>> + Send,
    {
        self.unopened.openers.push(Box::new(|builder| {
            Box::pin(async move {
                match open().await {
                    Ok(state) => Ok(builder.state(state)),
                    Err(error) => Err(cannot_open(std::any::type_name::<T>(), error.into())),
                }
            })
        }));
        self
    }

    /// Sets what [`RegistryBuilder`] offers: layers, limits and the keys that clients add.
    pub fn registry(mut self, configure: impl FnOnce(RegistryBuilder) -> RegistryBuilder) -> Self {
        self.unopened.builder = configure(self.unopened.builder);
        self
    }

    /// Runs `hook` once the state is open and before any call, for commands that call tools and
    /// for `webhook sync`. It can add tools to the registry, or keep it for later. Its error stops
    /// the start.
    ///
    /// ```
    /// use toolspec::{App, tools};
    ///
    /// let app = App::new(tools!()).on_start(async |registry| {
    ///     eprintln!("serving {} tools", registry.catalog().tools().len());
    ///     Ok(())
    /// });
    /// ```
    pub fn on_start<F>(mut self, hook: impl FnOnce(Registry) -> F + Send + 'static) -> Self
    where
        F: Future<Output = anyhow::Result<()>> + Send + 'static,
    {
        let hook: StartHook = Box::new(|registry| Box::pin(hook(registry)));
        self.unopened.start_hooks.push(hook);
        self
    }

    /// Who calls on stdio and in `call`, where no request says. The default is [`Caller::owner`].
    ///
    /// ```
    /// use toolspec::{App, Caller, tools};
    ///
    /// #[derive(Clone)]
    /// struct Tenant(u32);
    ///
    /// // Tools that take `Extension<Tenant>` now work without HTTP too.
    /// let app = App::new(tools!()).local_caller(Caller::owner().with_extension(Tenant(7)));
    /// ```
    pub fn local_caller(mut self, caller: Caller) -> Self {
        self.local_caller = caller;
        self
    }

    /// Runs the command that the process was started with. Unless the program has set a `tracing`
    /// subscriber, calls are logged to stderr, as `RUST_LOG` says.
    // Boxed, so that none of this is compiled again in the user's crate.
    pub fn run(self) -> BoxFuture<'static, ExitCode> {
        Box::pin(async {
            let version = self.unopened.builder.selection.version().to_owned();
            self.run_command(Command::from_process(version)).await
        })
    }

    /// As [`Self::run`], with a [`Command`] from the program's own command line.
    pub fn run_command(self, command: Command) -> BoxFuture<'static, ExitCode> {
        Box::pin(super::run(self, command))
    }
}

impl fmt::Debug for App {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("App")
            .field("registry", &self.unopened.builder)
            .finish_non_exhaustive()
    }
}

fn cannot_open(state: &str, error: BoxError) -> anyhow::Error {
    anyhow::Error::from_boxed(error).context(format!("cannot open the state `{state}`"))
}
