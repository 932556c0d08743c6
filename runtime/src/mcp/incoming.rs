//! What a tool sees of rmcp's request.

use std::any::{Any, TypeId};
use std::sync::{Arc, OnceLock};

use http::HeaderMap;
use http::header::{AUTHORIZATION, COOKIE, PROXY_AUTHORIZATION};
use http::request::Parts;
use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;
use tokio_util::task::TaskTracker;

use crate::call::{CallContext, Caller, Incoming, Progress};
use crate::text::JsonObject;

/// The tasks that a transport waits for before it ends. It puts this among a request's
/// extensions, since a team's own handler may stand between it and the server.
#[derive(Clone, Default)]
pub(super) struct OpenTasks(pub(super) TaskTracker);

/// One `tools/call`, shared by the adapter and the tool.
pub(super) struct Request {
    pub(super) context: RequestContext<RoleServer>,
    /// Read when a tool first asks for it.
    client_name: OnceLock<Option<String>>,
}

impl Request {
    /// Takes the credentials out, so that no tool can log them or pass them on.
    pub(super) fn new(mut context: RequestContext<RoleServer>) -> Arc<Self> {
        if let Some(http) = context.extensions.get_mut::<Parts>() {
            for credential in [AUTHORIZATION, PROXY_AUTHORIZATION, COOKIE] {
                http.headers.remove(credential);
            }
        }
        Arc::new(Self {
            context,
            client_name: OnceLock::new(),
        })
    }

    /// None on stdio.
    pub(super) fn http(&self) -> Option<&Parts> {
        self.context.extensions.get()
    }

    pub(super) fn call_context(self: &Arc<Self>, mut caller: Caller) -> CallContext {
        if let Some(http) = self.http() {
            caller = caller.over_request(http.extensions.clone());
        }
        let context = CallContext::new(caller).with_incoming(self.clone());
        if self.context.meta.get_progress_token().is_none() {
            return context;
        }
        let request = Arc::clone(self);
        context.with_progress(move |progress| Arc::clone(&request).report(progress))
    }

    async fn report(self: Arc<Self>, progress: Progress) {
        let Some(token) = self.context.meta.get_progress_token() else {
            return;
        };
        let mut report = ProgressNotificationParam::new(token, progress.done);
        report.total = progress.total;
        report.message = Some(progress.message).filter(|message| !message.is_empty());
        let sending = self.context.peer.notify_progress(report);
        // A client that has left, or has its answer, is no reason to fail the tool.
        let _ = self.context.ct.run_until_cancelled(sending).await;
    }
}

impl Incoming for Request {
    fn client_name(&self) -> Option<&str> {
        let read = || Some(self.context.client_info()?.name);
        self.client_name.get_or_init(read).as_deref()
    }

    fn meta(&self) -> Option<&JsonObject> {
        Some(&self.context.meta)
    }

    fn headers(&self) -> Option<&HeaderMap> {
        Some(&self.http()?.headers)
    }

    fn extension(&self, wanted: TypeId) -> Option<&dyn Any> {
        let offered: [&dyn Any; 2] = [&self.context.peer, &self.context];
        offered
            .into_iter()
            .find(|value| (**value).type_id() == wanted)
    }
}
