//! One server from two: toolspec's tools, and whatever a team's own handler offers.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use futures_util::future::select;
use rmcp::model::{
    self, CallToolRequestParams, CallToolResponse, DiscoverResult, ErrorCode,
    InitializeRequestParams, InitializeResult, ListToolsResult, PaginatedRequestParams,
    ProtocolVersion, ServerCapabilities, ServerConfig, SubscriptionFilter,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::Server;

impl Server {
    /// Serves these tools beside everything that `handler` offers: its name, instructions,
    /// resources and prompts, and the tools that it still has on rmcp's macros. Those tools get
    /// none of toolspec's checks, scopes or filters. If `handler` implements MCP's tasks itself,
    /// it has to answer "method not found" for ids that are not its own.
    ///
    /// ```
    /// use toolspec::mcp::rmcp::ServerHandler;
    /// use toolspec::mcp::rmcp::model::{ServerCapabilities, ServerConfig};
    /// use toolspec::{App, tools};
    ///
    /// struct Handbook;
    ///
    /// impl ServerHandler for Handbook {
    ///     fn get_info(&self) -> ServerConfig {
    ///         ServerConfig::new(ServerCapabilities::builder().enable_resources().build())
    ///     }
    ///     // `list_resources` and `read_resource` go here.
    /// }
    ///
    /// let app = App::new(tools!()).handler(|tools| tools.beside(Handbook));
    /// ```
    pub fn beside<H: ServerHandler>(self, handler: H) -> Beside<H> {
        Beside {
            ours: self,
            theirs: Arc::new(handler),
        }
    }
}

/// The `ServerHandler` that [`Server::beside`] makes. Cloning is cheap.
pub struct Beside<H> {
    ours: Server,
    theirs: Arc<H>,
}

impl<H> Clone for Beside<H> {
    fn clone(&self) -> Self {
        Self {
            ours: self.ours.clone(),
            theirs: Arc::clone(&self.theirs),
        }
    }
}

impl<H> fmt::Debug for Beside<H> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Beside")
            .field("server", &self.ours)
            .finish_non_exhaustive()
    }
}

/// Requests that only the team's handler knows.
macro_rules! theirs_alone {
    ($($method:ident($request:ty) -> $result:ty;)+) => {$(
        async fn $method(
            &self,
            request: $request,
            context: RequestContext<RoleServer>,
        ) -> Result<$result, ErrorData> {
            self.theirs.$method(request, context).await
        }
    )+};
}

/// Requests that ours answers where the team's handler does not implement them.
macro_rules! theirs_or_ours {
    ($($method:ident($request:ty) -> $result:ty;)+) => {$(
        async fn $method(
            &self,
            request: $request,
            context: RequestContext<RoleServer>,
        ) -> Result<$result, ErrorData> {
            match self.theirs.$method(request.clone(), context.clone()).await {
                Err(error) if is_unimplemented(&error) => self.ours.$method(request, context).await,
                answer => answer,
            }
        }
    )+};
}

type Page = Option<PaginatedRequestParams>;

#[allow(
    deprecated,
    reason = "a team's handler may still serve old clients by these methods"
)]
impl<H: ServerHandler> ServerHandler for Beside<H> {
    theirs_alone! {
        complete(model::CompleteRequestParams) -> model::CompleteResult;
        set_level(model::SetLevelRequestParams) -> ();
        get_prompt(model::GetPromptRequestParams) -> model::GetPromptResponse;
        read_resource(model::ReadResourceRequestParams) -> model::ReadResourceResponse;
        subscribe(model::SubscribeRequestParams) -> ();
        unsubscribe(model::UnsubscribeRequestParams) -> ();
        on_custom_request(model::CustomRequest) -> model::CustomResult;
        list_skills(Page) -> model::ListSkillsResult;
        get_skill(model::GetSkillRequestParams) -> model::GetSkillResult;
        read_resource_directory(model::ReadResourceDirectoryRequestParams) -> model::ReadResourceDirectoryResult;
    }

    theirs_or_ours! {
        list_prompts(Page) -> model::ListPromptsResult;
        list_resources(Page) -> model::ListResourcesResult;
        list_resource_templates(Page) -> model::ListResourceTemplatesResult;
        get_task(model::GetTaskParams) -> model::GetTaskResult;
        update_task(model::UpdateTaskParams) -> ();
        cancel_task(model::CancelTaskParams) -> ();
    }

    fn get_info(&self) -> ServerConfig {
        merge_info(self.theirs.get_info(), self.ours.get_info())
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        self.theirs.supported_protocol_versions()
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<InitializeResult, ErrorData> {
        let theirs = self
            .theirs
            .initialize(request.clone(), context.clone())
            .await?;
        let ours = self.ours.initialize(request, context).await?;
        Ok(merge_info(theirs, ours))
    }

    async fn discover(
        &self,
        context: RequestContext<RoleServer>,
    ) -> Result<DiscoverResult, ErrorData> {
        let theirs = self.theirs.discover(context.clone()).await?;
        let ours = self.ours.discover(context).await?;
        let mut info = self.get_info();
        info.capabilities = merge_capabilities(theirs.capabilities, ours.capabilities);
        info.instructions = join(theirs.instructions, ours.instructions);
        Ok(DiscoverResult::from_server_info(
            theirs.supported_versions,
            info,
        ))
    }

    async fn ping(&self, context: RequestContext<RoleServer>) -> Result<(), ErrorData> {
        self.theirs.ping(context).await
    }

    async fn list_tools(
        &self,
        page: Page,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let theirs = match self.theirs.list_tools(page.clone(), context.clone()).await {
            Err(error) if is_unimplemented(&error) => {
                return self.ours.list_tools(page, context).await;
            }
            theirs => theirs?,
        };
        // Ours is the base, since it depends on the caller and so must not be cached for all.
        let mut merged = self.ours.list_tools(None, context).await?;
        if page.is_some_and(|page| page.cursor.is_some()) {
            merged.tools.clear();
        }
        let not_moved = |tool: &model::Tool| !self.has_moved(&tool.name);
        merged
            .tools
            .splice(..0, theirs.tools.into_iter().filter(not_moved));
        merged.next_cursor = theirs.next_cursor;
        Ok(merged)
    }

    fn get_tool(&self, name: &str) -> Option<model::Tool> {
        if self.has_moved(name) {
            return self.ours.get_tool(name);
        }
        self.theirs.get_tool(name)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if !self.has_moved(&request.name) {
            match self
                .theirs
                .call_tool(request.clone(), context.clone())
                .await
            {
                // The team has no tools left, so ours says that this one is unknown.
                Err(error) if is_unimplemented(&error) => {}
                answer => return answer,
            }
        }
        self.ours.call_tool(request, context).await
    }

    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        let ours = self.ours.accepted_subscription_filter(requested);
        let Some(mut accepted) = self.theirs.accepted_subscription_filter(requested) else {
            return ours;
        };
        if let Some(tools) = ours.and_then(|ours| ours.tools_list_changed) {
            accepted.tools_list_changed = Some(tools);
        }
        Some(accepted)
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let ours = self.ours.notify_of_changes(&context);
        let theirs = std::pin::pin!(self.theirs.listen(context));
        let (ended, _other) = select(ours, theirs).await.factor_first();
        ended
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        self.ours.on_initialized(context.clone()).await;
        self.theirs.on_initialized(context).await;
    }

    async fn on_roots_list_changed(&self, context: NotificationContext<RoleServer>) {
        self.theirs.on_roots_list_changed(context).await;
    }

    async fn on_cancelled(
        &self,
        notification: model::CancelledNotificationParam,
        context: NotificationContext<RoleServer>,
    ) {
        self.theirs.on_cancelled(notification, context).await;
    }

    async fn on_progress(
        &self,
        notification: model::ProgressNotificationParam,
        context: NotificationContext<RoleServer>,
    ) {
        self.theirs.on_progress(notification, context).await;
    }

    async fn on_custom_notification(
        &self,
        notification: model::CustomNotification,
        context: NotificationContext<RoleServer>,
    ) {
        self.theirs
            .on_custom_notification(notification, context)
            .await;
    }
}

impl<H> Beside<H> {
    /// If the team's handler still has a tool of the same name, that one has no scopes and asks
    /// nobody. So no filter or missing scope may let a caller reach it in place of ours.
    fn has_moved(&self, name: &str) -> bool {
        self.ours.registry().claims(name)
    }
}

fn is_unimplemented(error: &ErrorData) -> bool {
    error.code == ErrorCode::METHOD_NOT_FOUND
}

fn merge_info(mut theirs: ServerConfig, ours: ServerConfig) -> ServerConfig {
    let is_unnamed = theirs.server_info == ServerConfig::default().server_info;
    if is_unnamed {
        theirs.server_info = ours.server_info;
    }
    theirs.capabilities = merge_capabilities(theirs.capabilities, ours.capabilities);
    theirs.instructions = join(theirs.instructions, ours.instructions);
    theirs
}

fn merge_capabilities(
    mut theirs: ServerCapabilities,
    ours: ServerCapabilities,
) -> ServerCapabilities {
    theirs.tools = ours.tools;
    theirs.prompts = theirs.prompts.or(ours.prompts);
    theirs.resources = theirs.resources.or(ours.resources);
    if let Some(extensions) = ours.extensions {
        theirs.extensions.get_or_insert_default().extend(extensions);
    }
    theirs
}

/// The team's instructions come first, since clients cut long ones at the end.
fn join(theirs: Option<String>, ours: Option<String>) -> Option<String> {
    match (theirs, ours) {
        (Some(theirs), Some(ours)) => Some(format!("{theirs}\n\n{ours}")),
        (theirs, ours) => theirs.or(ours),
    }
}
