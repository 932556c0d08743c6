//! A catalog with state, and the one pipeline that every adapter calls.

mod builder;
mod pipeline;
mod secrets;

use std::any::Any;
use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Instant;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::Value;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tower::ServiceExt;
use tracing::{Instrument, Span, field};

pub use self::builder::RegistryBuilder;
use self::pipeline::Pipeline;
use self::secrets::Secrets;
use crate::call::{CallContext, Caller, ErrorKind, Output, ToolError};
use crate::catalog::{Catalog, Selection, Tool};
use crate::text::{cut, object_of, printable};

/// The service that a [layer](RegistryBuilder::layer) wraps.
pub type CallService = tower::util::BoxCloneSyncService<ToolCall, Output, ToolError>;

/// The request that a [layer](RegistryBuilder::layer) sees.
pub struct ToolCall {
    tool: Tool,
    arguments: Value,
    context: CallContext,
    secrets: Secrets,
}

impl ToolCall {
    /// The tool, which the caller may call.
    pub fn tool(&self) -> &Tool {
        &self.tool
    }

    /// The caller and the call's id.
    pub fn context(&self) -> &CallContext {
        &self.context
    }

    /// The arguments as sent: not yet checked, and with their secrets.
    pub fn arguments(&self) -> &Value {
        &self.arguments
    }

    /// The arguments for an audit log: secrets and unknown keys, which may be misspelt secrets,
    /// have `"<hidden>"` as their value.
    pub fn arguments_without_secrets(&self) -> Value {
        let is_shown = |key: &str| {
            self.tool
                .signature()
                .schema
                .root
                .fields()
                .any(|field| field.name == key && !field.shape.secret)
        };
        let entries = self.arguments.as_object().into_iter().flatten();
        object_of(entries.map(|(key, value)| {
            (
                key.clone(),
                if is_shown(key) {
                    value.clone()
                } else {
                    "<hidden>".into()
                },
            )
        }))
        .into()
    }
}

impl fmt::Debug for ToolCall {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arguments = self.arguments_without_secrets();
        formatter
            .debug_struct("ToolCall")
            .field("tool", &self.tool.name())
            .field("arguments", &arguments)
            .field("context", &self.context)
            .finish()
    }
}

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
pub struct Registry {
    inner: Arc<Inner>,
    /// In place of the catalog's.
    prompt: Option<Prompt>,
}

/// Takes a caller, and whether the text has to fit MCP's `instructions`.
type Prompt = Arc<dyn Fn(&Caller, bool) -> String + Send + Sync>;

struct Inner {
    catalog: Catalog,
    pipeline: Arc<Pipeline>,
    layered: Option<CallService>,
    slots: Semaphore,
}

impl Registry {
    /// Starts a registry of the selected tools.
    pub fn builder(selection: Selection) -> RegistryBuilder {
        RegistryBuilder::new(selection)
    }

    fn new(
        catalog: Catalog,
        pipeline: Arc<Pipeline>,
        layered: Option<CallService>,
        max_in_flight: usize,
    ) -> Self {
        let slots = Semaphore::new(max_in_flight.min(Semaphore::MAX_PERMITS));
        Self {
            inner: Arc::new(Inner {
                catalog,
                pipeline,
                layered,
                slots,
            }),
            prompt: None,
        }
    }

    /// Every tool's definition. For what one caller sees, use [`Self::visible_to`].
    pub fn catalog(&self) -> &Catalog {
        &self.inner.catalog
    }

    /// The definitions that `caller` may see and call.
    pub fn visible_to(&self, caller: &Caller) -> Catalog {
        self.inner.catalog.visible_to(caller)
    }

    /// The system prompt's block for exactly the tools that `caller` sees.
    pub fn prompt(&self, caller: &Caller) -> String {
        self.prompt.as_ref().map_or_else(
            || self.visible_to(caller).prompt(),
            |prompt| prompt(caller, false),
        )
    }

    /// The version of [`Self::prompt`] that fits MCP's `instructions`.
    pub fn instructions(&self, caller: &Caller) -> String {
        self.prompt.as_ref().map_or_else(
            || self.visible_to(caller).instructions(),
            |prompt| prompt(caller, true),
        )
    }

    /// Calls a tool as the process's owner, who has every scope. Dropping the future cancels the call.
    ///
    /// # Errors
    /// The error's text is for the model, whatever its [kind](ToolError::kind).
    pub fn call<'a>(
        &'a self,
        name: &'a str,
        arguments: Value,
    ) -> BoxFuture<'a, Result<Output, ToolError>> {
        self.call_with(CallContext::default(), name, arguments)
    }

    /// As [`Self::call`], for `caller`. A tool whose scopes they lack does not exist for them.
    pub fn call_as<'a>(
        &'a self,
        caller: &Caller,
        name: &'a str,
        arguments: Value,
    ) -> BoxFuture<'a, Result<Output, ToolError>> {
        self.call_with(CallContext::new(caller.clone()), name, arguments)
    }

    /// As [`Self::call_as`], with a call id, history or progress. This is what an adapter calls.
    // Boxed, so that the pipeline is compiled here and not in every crate that awaits it.
    pub fn call_with<'a>(
        &'a self,
        context: CallContext,
        name: &'a str,
        arguments: Value,
    ) -> BoxFuture<'a, Result<Output, ToolError>> {
        Box::pin(async move {
            let mut record = Record::open(&context, name);
            let result = self
                .dispatch(context, name, arguments)
                .instrument(record.span.clone())
                .await;
            record.outcome = result
                .as_ref()
                .map_or_else(|error| Outcome::Failed(error.kind()), |_| Outcome::Done);
            result
        })
    }

    #[cfg(feature = "on-demand")]
    pub(crate) fn with_prompt(
        self,
        prompt: impl Fn(&Caller, bool) -> String + Send + Sync + 'static,
    ) -> Self {
        Self {
            prompt: Some(Arc::new(prompt)),
            ..self
        }
    }

    #[cfg(feature = "on-demand")]
    pub(crate) fn client_keys(&self) -> &[String] {
        &self.inner.pipeline.client_keys.0
    }

    /// Whether a call of `name` could report progress, which takes its [`CallContext`].
    #[cfg(feature = "mcp")]
    pub(crate) fn may_report_progress(&self, name: &str) -> bool {
        self.inner.layered.is_some()
            || self
                .inner
                .catalog
                .get(name)
                .is_some_and(Tool::takes_context)
    }

    /// The tool's timeout, or else the default.
    #[cfg(feature = "webhook")]
    pub(crate) fn timeout_of(&self, tool: &Tool) -> std::time::Duration {
        self.inner.pipeline.timeout_of(tool)
    }

    async fn dispatch(
        &self,
        context: CallContext,
        name: &str,
        mut arguments: Value,
    ) -> Result<Output, ToolError> {
        let tool = self.inner.catalog.find(context.caller(), name)?;
        let _slot = self.inner.slots.try_acquire().map_err(|_| {
            ToolError::of(
                ErrorKind::Busy,
                "The server has too many calls in flight, so this one did not run. Try again in a moment.".into(),
            )
        })?;
        crate::arguments::unwrap_arguments(&mut arguments);
        let secrets = Secrets::of(tool, &arguments);
        let call = ToolCall {
            tool: tool.clone(),
            arguments,
            context,
            secrets: secrets.clone(),
        };
        let run = async {
            match &self.inner.layered {
                Some(layers) => layers.clone().oneshot(call).await,
                None => self.inner.pipeline.run(call).await,
            }
        };
        let result = AssertUnwindSafe(run)
            .catch_unwind()
            .await
            .unwrap_or_else(|panic| Err(panicked(&*panic)));
        result.map_err(|mut error| {
            if let Some(causes) = error.take_causes() {
                tracing::error!(error = ?secrets.hide(causes), "{error}");
            }
            error
        })
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_tuple("Registry")
            .field(&self.inner.catalog)
            .finish()
    }
}

fn panicked(panic: &(dyn Any + Send)) -> ToolError {
    let message = panic
        .downcast_ref::<String>()
        .map(String::as_str)
        .or(panic.downcast_ref::<&str>().copied());
    ToolError::internal(format!("panic: {}", message.unwrap_or("no message")))
}

#[derive(Clone, Copy)]
enum Outcome {
    Done,
    Failed(ErrorKind),
    Cancelled,
}

/// Closes a call's span, also when its future is dropped.
struct Record {
    span: Span,
    started: Instant,
    outcome: Outcome,
    cancellation: CancellationToken,
}

impl Record {
    fn open(context: &CallContext, name: &str) -> Self {
        let span = tracing::info_span!(
            "tool_call",
            tool = &*printable(&cut(name, 80)),
            caller = context.caller().label(),
            call_id = context.call_id(),
            outcome = field::Empty,
            duration_us = field::Empty,
        );
        Self {
            span,
            started: Instant::now(),
            outcome: Outcome::Cancelled,
            cancellation: context.cancellation_token().clone(),
        }
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        if matches!(
            self.outcome,
            Outcome::Cancelled | Outcome::Failed(ErrorKind::Timeout)
        ) {
            self.cancellation.cancel();
        }
        let outcome = match self.outcome {
            Outcome::Done => "ok",
            Outcome::Cancelled => "cancelled",
            Outcome::Failed(ErrorKind::UnknownTool) => "unknown_tool",
            Outcome::Failed(ErrorKind::InvalidArguments) => "refused",
            Outcome::Failed(ErrorKind::Failed) => "failed",
            Outcome::Failed(ErrorKind::Internal) => "internal_error",
            Outcome::Failed(ErrorKind::Timeout) => "timeout",
            Outcome::Failed(ErrorKind::Busy) => "busy",
        };
        tracing::record_all!(
            self.span,
            outcome = outcome,
            duration_us = self.started.elapsed().as_micros() as u64
        );
        tracing::info!(parent: &self.span, "finished");
    }
}
