//! Gathers state and layers, and checks that every tool has what it asks for.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tower::{Layer, Service, ServiceExt};

use super::pipeline::Pipeline;
use super::{CallService, Registry, ToolCall};
use crate::arguments::ClientKeys;
use crate::call::{Output, State, ToolError};
use crate::catalog::{BuildError, Catalog, Selection};
use crate::table::{Parameter, Source};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);
const DEFAULT_MAX_IN_FLIGHT: usize = 1024;

/// Builds a [`Registry`].
#[must_use]
pub struct RegistryBuilder {
    pub(crate) selection: Selection,
    states: HashMap<TypeId, Box<dyn Any + Send + Sync>>,
    layers: Vec<Box<dyn FnOnce(CallService) -> CallService + Send>>,
    client_keys: ClientKeys,
    timeout: Duration,
    max_in_flight: usize,
}

impl RegistryBuilder {
    pub(super) fn new(selection: Selection) -> Self {
        Self {
            selection,
            states: HashMap::new(),
            layers: Vec::new(),
            client_keys: ClientKeys::default(),
            timeout: DEFAULT_TIMEOUT,
            max_in_flight: DEFAULT_MAX_IN_FLIGHT,
        }
    }

    /// Provides `State<T>`, and the `&self` of a `#[toolset]` on `T`.
    pub fn state<T: Send + Sync + 'static>(self, state: T) -> Self {
        self.shared_state(Arc::new(state))
    }

    /// As [`Self::state`], for a value that the rest of the program holds too, or for a
    /// trait object: `.shared_state::<dyn Mailer>(Arc::new(smtp))`.
    pub fn shared_state<T: ?Sized + Send + Sync + 'static>(mut self, state: Arc<T>) -> Self {
        self.states
            .insert(TypeId::of::<T>(), Box::new(State(state)));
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

    /// The top-level keys that clients add to arguments, and that are dropped where any other
    /// unknown key is refused. A final `*` stands for anything. The default is `wait_for_previous`,
    /// `toolCallId` and `_*`.
    pub fn client_keys<S: Into<String>>(self, keys: impl IntoIterator<Item = S>) -> Self {
        Self {
            client_keys: ClientKeys(keys.into_iter().map(Into::into).collect()),
            ..self
        }
    }

    /// The timeout of tools without `timeout_secs`. The default is 300 seconds.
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

    /// # Errors
    /// With the faults of [`Catalog::new`], or with each state that a tool takes and nobody gave.
    pub fn build(self) -> Result<Registry, BuildError> {
        let catalog = Catalog::new(self.selection.clone())?;
        self.build_on(catalog)
    }

    pub(crate) fn build_on(self, catalog: Catalog) -> Result<Registry, BuildError> {
        let mut faults = Vec::new();
        for tool in catalog.tools() {
            for Parameter { source, .. } in tool.table().parameters {
                if let Source::State { id, name, .. } = source
                    && !self.states.contains_key(id)
                {
                    faults.push(format!(
                        "{}: tool `{}` takes the state `{}`; give it with `.state(..)`",
                        tool.location(),
                        tool.name(),
                        name()
                    ));
                }
            }
        }
        BuildError::unless_empty(faults)?;
        let pipeline = Arc::new(Pipeline {
            states: self.states,
            client_keys: self.client_keys,
            timeout: self.timeout,
        });
        let layered = (!self.layers.is_empty()).then(|| {
            let pipeline = Arc::clone(&pipeline);
            let innermost = tower::service_fn(move |call| {
                let pipeline = Arc::clone(&pipeline);
                async move { pipeline.run(call).await }
            });
            self.layers
                .into_iter()
                .rfold(CallService::new(innermost), |inner, wrap| wrap(inner))
        });
        Ok(Registry::new(
            catalog,
            pipeline,
            layered,
            self.max_in_flight,
        ))
    }
}
