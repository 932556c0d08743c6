//! A registry as rmcp's `ServerHandler`.

use std::io;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use http::request::Parts;
use rmcp::handler::server::common::reject_cursor;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CancelTaskParams, DiscoverResult, GetTaskParams,
    GetTaskResult, Implementation, InitializeRequestParams, InitializeResult, ListPromptsResult,
    ListResourceTemplatesResult, ListResourcesResult, ListToolsResult, MetaObject,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, SubscriptionFilter, UpdateTaskParams,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::json;

use super::tasks::TaskRunner;
use super::{Tasks, convert, state};
use crate::call::Caller;
use crate::registry::{Changes, Registry};
use crate::text::object_of;

/// A [`Registry`] as an rmcp `ServerHandler`. Cloning is cheap.
///
/// Over HTTP, the caller is the [`Caller`] that a layer put into the request's extensions, and
/// without one has no scopes. On other transports it is the [local caller](Self::with_local_caller).
#[derive(Clone, Debug)]
pub struct Server(pub(super) Arc<Inner>);

#[derive(Clone, Debug)]
pub(super) struct Inner {
    pub(super) registry: Registry,
    local_caller: Caller,
    /// Every change since the start. rmcp acknowledges a subscription before it hands it over, so
    /// a subscriber that began only then would miss a change in between.
    changes: Changes,
    /// What results tell clients of 2026-07-28, who have no handshake to learn it from.
    pub(super) identity: MetaObject,
    pub(super) tasks: TaskRunner,
    pub(super) has_tasks: bool,
}

impl Server {
    /// Serves `registry`.
    pub fn new(registry: Registry) -> Self {
        let (name, version) = registry.catalog().server();
        let key = "io.modelcontextprotocol/serverInfo".into();
        let identity = object_of([(key, json!({ "name": name, "version": version }))]);
        Self(Arc::new(Inner {
            identity: MetaObject(identity),
            tasks: TaskRunner::new(Tasks::new(), name),
            has_tasks: registry.has_tasks(),
            local_caller: Caller::anonymous(),
            changes: registry.changes(),
            registry,
        }))
    }

    /// Who calls when a request did not come over HTTP. The default has no scopes; on stdio,
    /// [`Caller::owner`] is usual.
    #[must_use]
    pub fn with_local_caller(mut self, local_caller: Caller) -> Self {
        Arc::make_mut(&mut self.0).local_caller = local_caller;
        self
    }

    /// Where tasks are kept, and their limits.
    #[must_use]
    pub fn with_tasks(mut self, tasks: Tasks) -> Self {
        let inner = Arc::make_mut(&mut self.0);
        inner.tasks = TaskRunner::new(tasks, inner.registry.catalog().server().0);
        self
    }

    /// The registry that it serves.
    pub fn registry(&self) -> &Registry {
        &self.0.registry
    }

    /// Finds at start what would otherwise fail the first call that needs it.
    ///
    /// # Errors
    /// If `TOOLSPEC_STATE_KEY` is too short, or a tool is a task and its store cannot be reached.
    pub fn connect(&self) -> BoxFuture<'static, io::Result<()>> {
        let server = self.clone();
        Box::pin(async move {
            state::codec().map_err(io::Error::other)?;
            if server.0.has_tasks {
                server.0.tasks.connect().await?;
            }
            Ok(())
        })
    }

    /// The tools that this request's caller may see, for a `list_tools` of your own.
    pub fn tools(&self, context: &RequestContext<RoleServer>) -> Vec<rmcp::model::Tool> {
        let visible = self.0.registry.visible_to(&self.caller(context));
        visible.tools().iter().map(convert::definition).collect()
    }

    /// Whether `name` is one of [`Self::tools`], so that a `call_tool` of your own should hand the
    /// call to this server's.
    pub fn has_tool(&self, name: &str, context: &RequestContext<RoleServer>) -> bool {
        let visible = self.0.registry.visible_to(&self.caller(context));
        visible.get(name).is_some()
    }

    pub(super) fn caller(&self, context: &RequestContext<RoleServer>) -> Caller {
        match context.extensions.get::<Parts>() {
            Some(http) => http.extensions.get().cloned().unwrap_or_default(),
            None => self.0.local_caller.clone(),
        }
    }

    /// Notifies a subscription of each change to the list, until it is cancelled or the server stops.
    pub(super) fn notify_of_changes(
        &self,
        subscription: &SubscriptionContext,
    ) -> BoxFuture<'static, Result<(), ErrorData>> {
        let mut changes = self.0.changes.clone();
        let sink = subscription.sink().clone();
        let cancellation = subscription.request_context().ct.clone();
        Box::pin(async move {
            while let Some(Some(_)) = cancellation.run_until_cancelled(changes.changed()).await {
                // This fails for a client that did not ask for it. Its stream stays open all the same.
                let _ = sink.notify_tool_list_changed().await;
            }
            Ok(())
        })
    }

    fn instructions(&self, context: &RequestContext<RoleServer>) -> String {
        self.0.registry.instructions(&self.caller(context))
    }
}

impl ServerHandler for Server {
    /// Without instructions, which depend on the caller.
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_tools()
            .enable_tool_list_changed();
        let capabilities = if self.0.has_tasks {
            capabilities.enable_tasks().build()
        } else {
            capabilities.build()
        };
        let (name, version) = self.0.registry.catalog().server();
        ServerConfig::new(capabilities).with_server_info(Implementation::new(name, version))
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<InitializeResult, ErrorData> {
        let mut result = self.negotiate_initialize(&request)?;
        // The revisions that have this handshake must not be offered the tasks extension.
        result.capabilities.extensions = None;
        context.peer.set_peer_info(request);
        Ok(result.with_instructions(self.instructions(&context)))
    }

    async fn discover(
        &self,
        context: RequestContext<RoleServer>,
    ) -> Result<DiscoverResult, ErrorData> {
        let mut info = self
            .get_info()
            .with_instructions(self.instructions(&context));
        // Revision 2026-07-28 has a server declare each list that it answers, even an empty one.
        info.capabilities.prompts = Some(Default::default());
        info.capabilities.resources = Some(Default::default());
        let revisions = self.supported_protocol_versions().into_owned();
        Ok(DiscoverResult::from_server_info(revisions, info))
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        reject_cursor(request.as_ref())?;
        let mut result = ListToolsResult::with_all_items(self.tools(&context));
        result.meta = is_without_handshake(&context).then(|| self.0.identity.clone());
        Ok(result)
    }

    fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> impl Future<Output = Result<CallToolResponse, ErrorData>> + Send + '_ {
        // Boxed, so that it is not compiled again into a team's own handler.
        let call: BoxFuture<'_, _> = Box::pin(self.call(request, context));
        call
    }

    /// Tells a client of a revision before 2026-07-28 when the list changes.
    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        if !has_a_connection(context.extensions.get()) {
            return;
        }
        let mut changes = self.0.changes.clone();
        let telling: BoxFuture<'static, ()> = Box::pin(async move {
            while changes.changed().await.is_some() {
                if context.peer.notify_tool_list_changed().await.is_err() {
                    break;
                }
            }
        });
        tokio::spawn(telling);
    }

    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        let mut offered = SubscriptionFilter::default();
        offered.tools_list_changed = Some(true);
        Some(offered)
    }

    /// Tells a client of 2026-07-28 when the list changes.
    async fn listen(&self, subscription: SubscriptionContext) -> Result<(), ErrorData> {
        self.notify_of_changes(&subscription).await
    }

    // Some clients ask for these lists whatever the capabilities say, and give up on an error.

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::default())
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        Ok(ListResourcesResult::default())
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        Ok(ListResourceTemplatesResult::default())
    }

    async fn get_task(
        &self,
        request: GetTaskParams,
        context: RequestContext<RoleServer>,
    ) -> Result<GetTaskResult, ErrorData> {
        self.0
            .tasks
            .get(&self.caller(&context), &request.task_id)
            .await
    }

    async fn update_task(
        &self,
        request: UpdateTaskParams,
        context: RequestContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        self.0
            .tasks
            .update(&self.caller(&context), &request.task_id)
            .await
    }

    async fn cancel_task(
        &self,
        request: CancelTaskParams,
        context: RequestContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        self.0
            .tasks
            .cancel(&self.caller(&context), &request.task_id)
            .await
    }
}

/// Whether the request is of revision 2026-07-28 or later, which have no `initialize`.
pub(super) fn is_without_handshake(context: &RequestContext<RoleServer>) -> bool {
    context
        .protocol_version()
        .is_some_and(|revision| !revision.has_initialize())
}

/// Whether a client can be reached between its requests: on stdio, or in an HTTP session.
pub(super) fn has_a_connection(http: Option<&Parts>) -> bool {
    http.is_none_or(|http| http.headers.contains_key("mcp-session-id"))
}
