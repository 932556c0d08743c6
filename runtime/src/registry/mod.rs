//! A catalog with state, and the one entry that every adapter calls.
//!
//! `entry` finds the tool, authorizes and admits the call. The user's layers come next, and inside
//! them `pipeline` parses, binds, asks and runs. Whatever happens, the call leaves through `exit`.
//! `rounds` repeats all that for each question to the user.

mod asking;
mod builder;
mod changes;
mod entry;
mod exit;
mod layer;
mod pipeline;
mod record;
mod rounds;
mod truncate;

use std::any::TypeId;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use serde_json::Value;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use self::builder::RegistryBuilder;
pub use self::changes::Changes;
use self::changes::LiveTools;
pub use self::layer::{CallService, ToolCall};
use self::pipeline::Pipeline;
use self::record::Observers;
pub use self::record::{CallRecord, CallStatus};
use self::rounds::Asker;
use crate::call::{Call, CallContext, Caller, Output, State, ToolError};
use crate::catalog::{Catalog, Selection, Tool};

/// Tools that can be called. Cloning is cheap.
///
/// ```standalone_crate
/// use serde_json::json;
/// use toolspec::{Registry, State, tool, tools};
///
/// struct Rate(f64);
///
/// #[tool(what = "Convert euros to dollars.", use_when = "the user asks for a price in dollars.",
///        not_for = "other currencies.", output = "the amount.", gotcha = "the rate is yesterday's.")]
/// async fn convert(/** The amount in euros. */ euros: f64, rate: State<Rate>) -> f64 {
///     euros * rate.0
/// }
///
/// # #[tokio::main] async fn main() -> anyhow::Result<()> {
/// let registry = Registry::builder(tools!()).state(Rate(1.5)).build()?;
/// assert_eq!(registry.call("convert", json!({"euros": "4"})).await?.text(), "6");
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Registry(Arc<Inner>);

struct Inner {
    /// As the registry was built.
    catalog: Catalog,
    tools: LiveTools,
    pipeline: Arc<Pipeline>,
    /// The pipeline inside the user's layers, if there are any.
    layered: Option<CallService>,
    /// A permit for each call that may run at once.
    slots: Semaphore,
    /// A token for each call that has not ended.
    calls: TaskTracker,
    /// For tools that have no limit of their own.
    max_output_bytes: Option<usize>,
    observers: Observers,
    asker: Option<Asker>,
    answer_timeout: Duration,
    shutdown: CancellationToken,
    front: Option<Front>,
}

/// Makes a registry the front of another, as the three tools of on-demand mode are. Its prompt is
/// then the index of the other's groups, since its own tools say nothing of what can be found.
pub(crate) struct Front {
    pub(crate) behind: Registry,
    /// Stands before the index.
    pub(crate) introduction: &'static str,
}

impl Registry {
    /// Starts a registry of the selected tools.
    pub fn builder(selection: Selection) -> RegistryBuilder {
        RegistryBuilder::new(selection)
    }

    /// A registry for reading `catalog` and repairing arguments. A tool that takes state fails in it.
    #[allow(dead_code, reason = "only trials with a model need it")]
    pub(crate) fn stateless(catalog: Catalog) -> Self {
        Self::builder(catalog.selection().clone()).assemble(catalog)
    }

    /// The tools that the registry was built with. If they [change](Self::add_tools) while it
    /// serves, use [`Self::current_catalog`]; for what one caller sees, [`Self::visible_to`].
    pub fn catalog(&self) -> &Catalog {
        &self.0.catalog
    }

    /// The tools that are served now.
    pub fn current_catalog(&self) -> Catalog {
        self.0.tools.served()
    }

    /// The definitions that `caller` may see and call now.
    pub fn visible_to(&self, caller: &Caller) -> Catalog {
        self.current_catalog().visible_to(caller)
    }

    /// Whether `name` is one of this program's tools, even if no caller gets it under that name: it
    /// may be filtered out, switched off, removed, or reached only on demand. A server with a second
    /// source of tools must not serve such a name from there. Only a tool that was both added and
    /// removed while serving is forgotten.
    pub fn claims(&self, name: &str) -> bool {
        let behind = self.behind();
        let current = behind.current_catalog();
        self.catalog().get(name).is_some()
            || current.was_built_with(name)
            || current.get(name).is_some()
            || current.withholds(name)
    }

    /// The system prompt's block for exactly the tools that `caller` sees.
    pub fn prompt(&self, caller: &Caller) -> String {
        match &self.0.front {
            Some(front) => front
                .behind
                .visible_to(caller)
                .group_index(Some(front.introduction)),
            None => self.visible_to(caller).prompt(),
        }
    }

    /// The version of [`Self::prompt`] that fits MCP's `instructions`.
    pub fn instructions(&self, caller: &Caller) -> String {
        match &self.0.front {
            Some(front) => front.behind.catalog().fit(&self.prompt(caller)),
            None => self.visible_to(caller).instructions(),
        }
    }

    /// The value that tools take as `State<T>`, if one was given.
    pub fn state<T: ?Sized + Send + Sync + 'static>(&self) -> Option<State<T>> {
        let stored = self.behind().0.pipeline.states.get(&TypeId::of::<T>())?;
        stored.value.downcast_ref().cloned()
    }

    /// Calls a tool as the process's owner, who has every scope. Dropping the future cancels the
    /// call.
    ///
    /// # Errors
    /// The error's text is for the model, whatever its [kind](ToolError::kind).
    pub fn call(
        &self,
        name: &str,
        arguments: Value,
    ) -> BoxFuture<'static, Result<Output, ToolError>> {
        self.call_as(&Caller::owner(), name, arguments)
    }

    /// As [`Self::call`], for `caller`. A tool whose scopes they lack does not exist for them.
    pub fn call_as(
        &self,
        caller: &Caller,
        name: &str,
        arguments: Value,
    ) -> BoxFuture<'static, Result<Output, ToolError>> {
        self.call_with(CallContext::new(caller.clone()), name, arguments)
    }

    /// As [`Self::call_as`], with a call id, history or progress.
    pub fn call_with(
        &self,
        context: CallContext,
        name: &str,
        arguments: Value,
    ) -> BoxFuture<'static, Result<Output, ToolError>> {
        self.run(Call::new(name, arguments).with_context(context))
    }

    /// The arguments after repair, as `tool` would get them. Nothing runs.
    ///
    /// # Errors
    /// With the refusal that a call would get.
    pub fn resolve(&self, tool: &Tool, mut arguments: Value) -> Result<Value, ToolError> {
        pipeline::parse(tool, &mut arguments)?;
        let client_keys = &self.0.pipeline.client_keys;
        tool.signature().repaired(&mut arguments, client_keys)?;
        Ok(arguments)
    }

    /// How long a call of `tool` may run.
    pub fn timeout_of(&self, tool: &Tool) -> Duration {
        self.0.pipeline.timeout_of(tool)
    }

    /// Every scope that some tool needs, sorted. Tools that are served on demand count too.
    pub fn scopes(&self) -> Vec<String> {
        self.behind().current_catalog().scopes().to_vec()
    }

    /// Whether any tool is a `task`.
    pub fn has_tasks(&self) -> bool {
        self.behind().catalog().tools().iter().any(Tool::is_task)
    }

    /// Ends every wait for a user's answer or for [changes](Self::changes), now and from now on.
    /// Calls that are running go on.
    pub fn begin_shutdown(&self) {
        self.behind().0.shutdown.cancel();
    }

    /// Resolves once no call is running, for a server that is shutting down.
    pub fn idle(&self) -> BoxFuture<'static, ()> {
        let calls = self.0.calls.clone();
        Box::pin(async move { calls.wait().await })
    }

    /// The registry that holds the user's tools: this one, unless it is a [`Front`].
    fn behind(&self) -> &Self {
        self.0.front.as_ref().map_or(self, |front| &front.behind)
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_tuple("Registry")
            .field(&self.current_catalog())
            .finish()
    }
}
