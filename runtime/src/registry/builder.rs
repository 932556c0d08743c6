//! Gathers state and layers, and checks that every tool has what it asks for.

use std::any::{TypeId, type_name};
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tower::{Layer, Service, ServiceExt};
use tracing::Span;

use super::changes::LiveTools;
use super::layer::{self, Wrap};
use super::pipeline::{Pipeline, States, StoredState};
use super::record::{CallRecord, Observers};
use super::rounds::Asker;
use super::{CallService, Front, Inner, Registry, ToolCall};
use crate::arguments::ClientKeys;
use crate::call::{Answer, CallContext, Output, Question, State, ToolError};
use crate::catalog::{BuildError, Catalog, Selection};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);
const DEFAULT_ANSWER_TIMEOUT: Duration = Duration::from_secs(600);
const DEFAULT_MAX_IN_FLIGHT: usize = 1024;

/// Builds a [`Registry`].
#[must_use]
pub struct RegistryBuilder {
    pub(crate) selection: Selection,
    states: States,
    layers: Vec<Wrap>,
    client_keys: ClientKeys,
    timeout: Duration,
    max_in_flight: usize,
    max_output_bytes: Option<usize>,
    observers: Observers,
    asker: Option<Asker>,
    answer_timeout: Duration,
    front: Option<Front>,
}

impl RegistryBuilder {
    pub(super) fn new(selection: Selection) -> Self {
        Self {
            selection,
            states: States::new(),
            layers: Vec::new(),
            client_keys: ClientKeys::default(),
            timeout: DEFAULT_TIMEOUT,
            max_in_flight: DEFAULT_MAX_IN_FLIGHT,
            max_output_bytes: None,
            observers: Observers::default(),
            asker: None,
            answer_timeout: DEFAULT_ANSWER_TIMEOUT,
            front: None,
        }
    }

    /// Provides `State<T>`, and the `&self` of a `#[toolset]` on `T`. `State<Registry>` needs no
    /// such call: it is the registry that runs the tool.
    pub fn state<T: Send + Sync + 'static>(self, state: T) -> Self {
        self.shared_state(Arc::new(state))
    }

    /// As [`Self::state`], for a value that the rest of the program holds too, or for a
    /// trait object: `.shared_state::<dyn Mailer>(Arc::new(smtp))`.
    pub fn shared_state<T: ?Sized + Send + Sync + 'static>(mut self, state: Arc<T>) -> Self {
        let stored = StoredState {
            type_name: type_name::<T>(),
            value: Box::new(State(state)),
        };
        self.states.insert(TypeId::of::<T>(), stored);
        self
    }

    /// Wraps every call, on every adapter, in a tower layer. The first layer added is the outermost.
    /// Layers see a call once its tool is found and allowed, before its arguments are checked.
    ///
    /// ```
    /// use toolspec::{Registry, ToolCall, tools};
    /// use tower::util::MapRequestLayer;
    ///
    /// let audit = MapRequestLayer::new(|call: ToolCall| {
    ///     eprintln!("{:?} calls {}", call.context().user(), call.tool().name());
    ///     call
    /// });
    /// let builder = Registry::builder(tools!()).layer(audit);
    /// ```
    pub fn layer<L>(mut self, layer: L) -> Self
    where
        L: Layer<CallService> + Send + 'static,
        L::Service: Service<ToolCall, Response = Output, Error: Into<ToolError>, Future: Send + 'static>
            + Clone
            + Send
            + Sync
            + 'static,
    {
        self.layers.push(Box::new(move |inner| {
            CallService::new(layer.layer(inner).map_err(Into::into))
        }));
        self
    }

    /// Runs `hook` as each call ends, on every adapter. Unlike a layer, it also gets the calls that
    /// were cancelled, found no tool or found no room. It must not block.
    ///
    /// ```
    /// use toolspec::{Registry, tools};
    ///
    /// let builder = Registry::builder(tools!()).on_call(|call| {
    ///     let tool = call.tool.map_or("unknown", |tool| tool.name());
    ///     eprintln!("{tool} {} {:?}", call.status.as_str(), call.duration);
    /// });
    /// ```
    pub fn on_call(mut self, hook: impl Fn(&CallRecord) + Send + Sync + 'static) -> Self {
        self.observers.on_call.push(Arc::new(hook));
        self
    }

    /// Runs `hook` on each call's span before that is entered. This is where to make the trace of
    /// [`CallContext::traceparent`] the span's parent.
    pub fn on_span(mut self, hook: impl Fn(&Span, &CallContext) + Send + Sync + 'static) -> Self {
        self.observers.on_span.push(Arc::new(hook));
        self
    }

    /// The top-level keys that clients add to arguments, and that are dropped where any other
    /// unknown key is refused. A final `*` stands for anything. The default is `wait_for_previous`,
    /// `toolCallId` and `_*`.
    pub fn client_keys<S: Into<String>>(self, keys: impl IntoIterator<Item = S>) -> Self {
        Self {
            client_keys: ClientKeys(keys.into_iter().map(Into::into).collect()),
            ..self
        }
    }

    /// The timeout of tools that have no `timeout_secs` and are no `task`. The default is 300
    /// seconds.
    pub fn default_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// How many calls may run at once; more are refused, not queued. The default is 1,024.
    pub fn max_in_flight(self, max_in_flight: usize) -> Self {
        Self {
            max_in_flight,
            ..self
        }
    }

    /// Cuts the results of tools that have no `max_output_bytes` of their own, and tells the model
    /// to ask for less. There is no limit by default. The note itself takes about 150 bytes.
    pub fn max_output_bytes(mut self, max_output_bytes: usize) -> Self {
        self.max_output_bytes = Some(max_output_bytes);
        self
    }

    /// Asks the user where the adapter cannot: for model APIs, the webhook and tests. Without it,
    /// a tool with `confirm` or `ask` does not run there. An MCP client is never answered for.
    ///
    /// ```
    /// use toolspec::{Answer, Registry, tools};
    ///
    /// let builder = Registry::builder(tools!()).ask_with(|question, _context| async move {
    ///     match question.name() {
    ///         "reason" => question.accept("spring cleaning"),
    ///         _ => Answer::Decline,
    ///     }
    /// });
    /// ```
    pub fn ask_with<F>(
        mut self,
        hook: impl Fn(Question, CallContext) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Answer> + Send + 'static,
    {
        self.asker = Some(Arc::new(move |question, context| {
            Box::pin(hook(question, context))
        }));
        self
    }

    /// How long a call waits for a user's answer. The default is ten minutes.
    pub fn answer_timeout(self, answer_timeout: Duration) -> Self {
        Self {
            answer_timeout,
            ..self
        }
    }

    /// Makes the registry a [`Front`]. The limits that count are those of the one behind it.
    #[allow(dead_code, reason = "only on-demand mode has a front")]
    pub(crate) fn in_front_of(self, front: Front) -> Self {
        let behind = &front.behind.0;
        Self {
            client_keys: behind.pipeline.client_keys.clone(),
            observers: behind.observers.clone(),
            timeout: Duration::MAX,
            max_in_flight: usize::MAX,
            front: Some(front),
            ..self
        }
    }

    /// Checks the tools, and makes them callable.
    ///
    /// # Errors
    /// With the faults of [`Catalog::new`], or with each state that a tool takes and nobody gave.
    pub fn build(self) -> Result<Registry, BuildError> {
        let catalog = Catalog::new(self.selection.clone())?;
        self.build_on(catalog)
    }

    /// As [`Self::build`], for a catalog that was made from this builder's selection.
    pub(crate) fn build_on(self, catalog: Catalog) -> Result<Registry, BuildError> {
        let registry = self.assemble(catalog);
        BuildError::unless_empty(registry.0.pipeline.missing_states(registry.catalog()))?;
        Ok(registry)
    }

    pub(super) fn assemble(self, catalog: Catalog) -> Registry {
        let calls = match &self.front {
            Some(front) => front.behind.0.calls.clone(),
            None => TaskTracker::new(),
        };
        // Closing only lets `wait` return; calls can still be added.
        calls.close();
        Registry(Arc::new_cyclic(|registry| {
            let pipeline = Arc::new(Pipeline {
                states: self.states,
                registry: registry.clone(),
                client_keys: self.client_keys,
                timeout: self.timeout,
            });
            Inner {
                tools: LiveTools::new(catalog.clone()),
                catalog,
                layered: layer::wrap(&pipeline, self.layers),
                pipeline,
                slots: Semaphore::new(self.max_in_flight.min(Semaphore::MAX_PERMITS)),
                calls,
                max_output_bytes: self.max_output_bytes,
                observers: self.observers,
                asker: self.asker,
                answer_timeout: self.answer_timeout,
                shutdown: CancellationToken::new(),
                front: self.front,
            }
        }))
    }
}

impl fmt::Debug for RegistryBuilder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("RegistryBuilder")
            .field("selection", &self.selection)
            .finish_non_exhaustive()
    }
}
