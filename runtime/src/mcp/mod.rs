//! The Model Context Protocol, on [`rmcp`].
//!
//! [`serve_stdio`] is the whole server. A team with a `ServerHandler` of its own hands tools over
//! to a [`Server`], and keeps its resources and prompts.

mod convert;
#[cfg(feature = "http")]
pub mod http;
mod mend;
mod stdio;

use std::sync::Arc;

pub use rmcp;
use rmcp::handler::server::common::reject_cursor;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, DiscoverResult, Implementation,
    InitializeRequestParams, InitializeResult, ListToolsResult, MetaObject, PaginatedRequestParams,
    ProgressNotificationParam, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};

pub(crate) use self::mend::{NOT_AN_OBJECT, has_unusable_arguments, mend_arguments};
pub use self::stdio::{Stdio, serve_stdio};
use crate::call::{CallContext, Caller, ErrorKind};
use crate::registry::Registry;
use crate::text::object_of;

const STOPPED: &str = "The call was stopped before it ended, and may have done part of its work.";

/// A [`Registry`] as an rmcp `ServerHandler`. Cloning is cheap.
///
/// Over HTTP, the caller is the [`Caller`] that a layer put into the request's extensions, and
/// without one has no scopes. On other transports it is the [local caller](Self::with_local_caller).
#[derive(Clone, Debug)]
pub struct Server {
    registry: Registry,
    local_caller: Caller,
    /// What results tell clients of 2026-07-28, who have no handshake to learn it from.
    identity: Arc<MetaObject>,
}

impl Server {
    /// Serves `registry`.
    pub fn new(registry: Registry) -> Self {
        let (name, version) = registry.catalog().server();
        let identity = [(
            "io.modelcontextprotocol/serverInfo".into(),
            json!({ "name": name, "version": version }),
        )];
        Self {
            identity: Arc::new(MetaObject(object_of(identity))),
            registry,
            local_caller: Caller::anonymous(),
        }
    }

    /// Who calls when a request did not come over HTTP. The default has no scopes; on stdio,
    /// [`Caller::owner`] is usual.
    #[must_use]
    pub fn with_local_caller(self, local_caller: Caller) -> Self {
        Self {
            local_caller,
            ..self
        }
    }

    /// The tools that this request's caller may see, for a `list_tools` of your own.
    pub fn tools(&self, context: &RequestContext<RoleServer>) -> Vec<rmcp::model::Tool> {
        self.registry
            .visible_to(&self.caller(context))
            .tools()
            .iter()
            .map(convert::definition)
            .collect()
    }

    /// Whether `name` is one of [`Self::tools`], so that a `call_tool` of your own should hand the
    /// call to this server's.
    pub fn has_tool(&self, name: &str, context: &RequestContext<RoleServer>) -> bool {
        self.registry
            .visible_to(&self.caller(context))
            .get(name)
            .is_some()
    }

    fn caller(&self, context: &RequestContext<RoleServer>) -> Caller {
        context
            .extensions
            .get()
            .map_or_else(|| self.local_caller.clone(), caller_of)
    }

    fn identity_for(&self, context: &RequestContext<RoleServer>) -> Option<MetaObject> {
        context
            .protocol_version()
            .filter(|version| !version.has_initialize())
            .map(|_| (*self.identity).clone())
    }

    fn call_context(&self, context: &mut RequestContext<RoleServer>) -> CallContext {
        let caller = self.caller(context);
        let call = CallContext::new(
            match context.extensions.remove::<::http::request::Parts>() {
                Some(request) => caller.over_request(request.extensions),
                None => caller,
            },
        );
        let Some(token) = context.meta.get_progress_token() else {
            return call;
        };
        let (peer, answered) = (context.peer.clone(), context.ct.clone());
        call.with_progress(move |progress| {
            let mut report = ProgressNotificationParam::new(token.clone(), progress.done);
            report.total = progress.total;
            report.message = Some(progress.message).filter(|message| !message.is_empty());
            let (peer, answered) = (peer.clone(), answered.clone());
            // A client that has left, or has its answer, is no reason to fail the tool.
            async move {
                drop(
                    answered
                        .run_until_cancelled(peer.notify_progress(report))
                        .await,
                )
            }
        })
    }
}

impl ServerHandler for Server {
    /// Without instructions, which depend on the caller.
    fn get_info(&self) -> ServerConfig {
        let (name, version) = self.registry.catalog().server();
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(name, version))
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<InitializeResult, ErrorData> {
        let result = self
            .negotiate_initialize(&request)?
            .with_instructions(self.registry.instructions(&self.caller(&context)));
        context.peer.set_peer_info(request);
        Ok(result)
    }

    async fn discover(
        &self,
        context: RequestContext<RoleServer>,
    ) -> Result<DiscoverResult, ErrorData> {
        let info = self
            .get_info()
            .with_instructions(self.registry.instructions(&self.caller(&context)));
        Ok(DiscoverResult::from_server_info(
            self.supported_protocol_versions().into_owned(),
            info,
        ))
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        reject_cursor(request.as_ref())?;
        Ok(ListToolsResult {
            meta: self.identity_for(&context),
            ..ListToolsResult::with_all_items(self.tools(&context))
        })
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        mut context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = request.arguments.map_or(Value::Null, Value::Object);
        let call =
            self.registry
                .call_with(self.call_context(&mut context), &request.name, arguments);
        // rmcp only sets the token. Dropping the call is what stops the tool.
        let mut result = match context.ct.run_until_cancelled(call).await {
            Some(Err(error)) if error.kind() == ErrorKind::UnknownTool => {
                return Err(ErrorData::invalid_params(error.to_string(), None));
            }
            Some(result) => convert::result(result),
            None => convert::result(Err(crate::call::ToolError::new(STOPPED))),
        };
        result.meta = self.identity_for(&context);
        Ok(result.into())
    }
}

fn caller_of(request: &::http::request::Parts) -> Caller {
    request.extensions.get().cloned().unwrap_or_default()
}
