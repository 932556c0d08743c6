//! What the user's tower layers see of a call.

use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use super::pipeline::Pipeline;
use crate::arguments::ClientKeys;
use crate::call::{CallContext, Output, ToolError};
use crate::catalog::Tool;

/// The service that a [layer](crate::RegistryBuilder::layer) wraps.
pub type CallService = tower::util::BoxCloneSyncService<ToolCall, Output, ToolError>;

/// Puts one layer around a service.
pub(super) type Wrap = Box<dyn FnOnce(CallService) -> CallService + Send>;

/// The request that a [layer](crate::RegistryBuilder::layer) sees, and may change.
///
/// ```standalone_crate
/// use serde_json::json;
/// use toolspec::{CallContext, Catalog, ToolCall, tools};
/// # #[toolspec::tool(what = "List orders.", use_when = "asked.", not_for = "invoices.",
/// #                  output = "ids.", gotcha = "it pages.")]
/// # async fn list_orders(/** How many. */ limit: u32) {}
///
/// /// What a `MapRequestLayer` would run.
/// fn cap_the_limit(mut call: ToolCall) -> ToolCall {
///     call.repair_arguments();
///     if call.arguments()["limit"].as_u64() > Some(100) {
///         call.arguments_mut()["limit"] = json!(100);
///     }
///     call
/// }
///
/// let tool = Catalog::new(tools!())?.tools()[0].clone();
/// let call = ToolCall::new(tool, json!({"limit": "500"}), CallContext::default());
/// assert_eq!(cap_the_limit(call).arguments()["limit"], 100);
/// # Ok::<(), toolspec::BuildError>(())
/// ```
#[derive(Clone)]
pub struct ToolCall {
    pub(super) tool: Tool,
    pub(super) arguments: Value,
    pub(super) context: CallContext,
    pub(super) client_keys: ClientKeys,
}

impl ToolCall {
    /// A call to hand to a layer in its unit test.
    pub fn new(tool: Tool, arguments: Value, context: CallContext) -> Self {
        Self {
            tool,
            arguments,
            context,
            client_keys: ClientKeys::default(),
        }
    }

    /// The tool, which the caller may call.
    pub fn tool(&self) -> &Tool {
        &self.tool
    }

    /// The caller and the call's id.
    pub fn context(&self) -> &CallContext {
        &self.context
    }

    /// The arguments as sent: not yet checked, and with their secrets. Text that is no JSON is a
    /// string here, and is refused further in. To decide by a value, first
    /// [repair them](Self::repair_arguments).
    pub fn arguments(&self) -> &Value {
        &self.arguments
    }

    /// The arguments, to change them. What the layer leaves is checked as if it had been sent.
    pub fn arguments_mut(&mut self) -> &mut Value {
        &mut self.arguments
    }

    /// Gives the arguments the form in which the tool would get them: `"500"` and `500.0` become
    /// `500`, an alias becomes the argument's name, and the client's own keys go. Defaults are not
    /// filled in. What cannot be repaired stays, and is refused further in.
    pub fn repair_arguments(&mut self) {
        self.tool
            .signature()
            .repair(&mut self.arguments, &self.client_keys);
    }

    /// Adds a value that the tool can take as an [`Extension`](crate::Extension).
    pub fn insert_extension<T: Clone + Send + Sync + 'static>(&mut self, value: T) {
        self.context.insert_extension(value);
    }

    /// The arguments for an audit log: secrets and unknown keys, which may be misspelt secrets,
    /// have `"<hidden>"` as their value.
    pub fn arguments_without_secrets(&self) -> Value {
        self.tool.signature().without_secrets(&self.arguments)
    }
}

impl fmt::Debug for ToolCall {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("ToolCall")
            .field("tool", &self.tool.name())
            .field("arguments", &self.arguments_without_secrets())
            .field("context", &self.context)
            .finish()
    }
}

/// The pipeline inside `layers`, of which the first is the outermost. None without layers.
pub(super) fn wrap(pipeline: &Arc<Pipeline>, layers: Vec<Wrap>) -> Option<CallService> {
    if layers.is_empty() {
        return None;
    }
    let pipeline = Arc::clone(pipeline);
    let innermost = tower::service_fn(move |call| Arc::clone(&pipeline).run(call));
    let mut service = CallService::new(innermost);
    for wrap in layers.into_iter().rev() {
        service = wrap(service);
    }
    Some(service)
}
