//! The circumstances of a call: who makes it, and how to reach them.

use std::any::TypeId;
use std::fmt;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use http::{Extensions, HeaderMap};
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use super::{Answered, Caller, Exchange, Incoming, Secrets};
use crate::text::{JsonObject, unique_id};

/// One turn of the recent conversation. It is reference text, never instructions or arguments.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turn {
    /// Who spoke, such as `user` or `assistant`.
    pub role: String,
    /// What they said, perhaps shortened.
    pub content: String,
}

/// One report of [`CallContext::progress`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// Work done so far. It rises from report to report.
    pub done: f64,
    /// All the work, if known.
    pub total: Option<f64>,
    /// What is going on.
    pub message: String,
}

/// The circumstances of one call. A tool that takes it does not have it in its schema.
///
/// ```
/// use toolspec::{CallContext, Caller};
///
/// let context = CallContext::new(Caller::named("u_7")).with_call_id("c1");
/// assert_eq!((context.user(), context.call_id()), (Some("u_7"), "c1"));
/// ```
#[derive(Clone)]
pub struct CallContext {
    caller: Caller,
    call_id: String,
    history: Option<Arc<[Turn]>>,
    progress: Option<Arc<Reporter>>,
    cancellation: CancellationToken,
    /// Whether a tool was given this context, and so watches its token.
    belongs_to_a_tool: bool,
    extensions: Option<Arc<Extensions>>,
    incoming: Option<Arc<dyn Incoming>>,
    pub(crate) secrets: Secrets,
    pub(crate) exchange: Option<Arc<Exchange>>,
}

struct Reporter {
    /// Held while a report goes out, so that reports from several tasks leave in rising order.
    last: Mutex<f64>,
    send: Box<dyn Fn(Progress) -> BoxFuture<'static, ()> + Send + Sync>,
}

impl CallContext {
    /// The context of a new call, with an id of its own.
    pub fn new(caller: Caller) -> Self {
        Self {
            caller,
            call_id: unique_id(),
            history: None,
            progress: None,
            cancellation: CancellationToken::new(),
            belongs_to_a_tool: false,
            extensions: None,
            incoming: None,
            secrets: Secrets::default(),
            exchange: None,
        }
    }

    /// Uses the id that a platform gave the call.
    #[must_use]
    pub fn with_call_id(self, call_id: impl Into<String>) -> Self {
        Self {
            call_id: call_id.into(),
            ..self
        }
    }

    /// Adds the recent conversation, oldest turn first.
    #[must_use]
    pub fn with_history(self, turns: impl IntoIterator<Item = Turn>) -> Self {
        Self {
            history: Some(turns.into_iter().collect()),
            ..self
        }
    }

    /// Sends progress to `send`. Without it, reports are dropped.
    #[must_use]
    pub fn with_progress<F>(self, send: impl Fn(Progress) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let reporter = Reporter {
            last: Mutex::new(f64::NEG_INFINITY),
            send: Box::new(move |progress| Box::pin(send(progress))),
        };
        Self {
            progress: Some(Arc::new(reporter)),
            ..self
        }
    }

    /// Adds a value that tools take as [`Extension`](crate::Extension), in place of an earlier one
    /// of its type, and of the caller's.
    #[must_use]
    pub fn with_extension<T: Clone + Send + Sync + 'static>(mut self, value: T) -> Self {
        self.insert_extension(value);
        self
    }

    /// Lets tools see the request that the call arrived in.
    #[must_use]
    pub fn with_incoming(self, incoming: Arc<dyn Incoming>) -> Self {
        Self {
            incoming: Some(incoming),
            ..self
        }
    }

    pub(crate) fn insert_extension<T: Clone + Send + Sync + 'static>(&mut self, value: T) {
        Arc::make_mut(self.extensions.get_or_insert_default()).insert(value);
    }

    /// What the user has answered in earlier rounds of this call.
    pub(crate) fn answers(&self) -> &[Answered] {
        self.exchange
            .as_ref()
            .map_or(&[], |exchange| &exchange.answers)
    }

    pub(crate) fn clear_history(&mut self) {
        self.history = None;
    }

    /// Gives the context a token of its own, which also fires with the one that it had.
    pub(crate) fn branch_cancellation(&mut self) {
        self.cancellation = self.cancellation.child_token();
        self.belongs_to_a_tool = true;
    }

    /// A call that a tool makes with its own context must not cancel that tool when it times out.
    pub(crate) fn spare_the_calling_tool(&mut self) {
        if self.belongs_to_a_tool {
            self.branch_cancellation();
        }
    }

    /// Who is calling.
    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    /// The user's id, if the adapter knows it.
    pub fn user(&self) -> Option<&str> {
        self.caller.user()
    }

    /// The id of the webhook's or model API's call, or else one made for this call. It is in the log.
    pub fn call_id(&self) -> &str {
        &self.call_id
    }

    /// The recent conversation, where the tool has `history` and the platform sends it.
    pub fn history(&self) -> &[Turn] {
        self.history.as_deref().unwrap_or_default()
    }

    /// What the MCP client calls itself. Any client can give any name.
    pub fn client_name(&self) -> Option<&str> {
        self.incoming.as_ref()?.client_name()
    }

    /// The `_meta` of an MCP request.
    pub fn meta(&self) -> Option<&JsonObject> {
        self.incoming.as_ref()?.meta()
    }

    /// The headers of an MCP request over HTTP, without `Authorization`, `Proxy-Authorization` and
    /// `Cookie`.
    pub fn headers(&self) -> Option<&HeaderMap> {
        self.incoming.as_ref()?.headers()
    }

    /// The W3C trace context that the call continues: from `_meta`, or else from the header.
    pub fn traceparent(&self) -> Option<&str> {
        let in_meta = self
            .meta()
            .and_then(|meta| meta.get("traceparent")?.as_str());
        in_meta.or_else(|| self.headers()?.get("traceparent")?.to_str().ok())
    }

    /// The value of type `T` from a layer, the HTTP request or the [`Caller`], if there is one.
    /// In an MCP call there are also rmcp's `Peer<RoleServer>` and `RequestContext<RoleServer>`.
    pub fn extension<T: Send + Sync + 'static>(&self) -> Option<&T> {
        let own = self.extensions.as_ref().and_then(|values| values.get());
        let of_the_protocol = || {
            self.incoming
                .as_ref()?
                .extension(TypeId::of::<T>())?
                .downcast_ref()
        };
        own.or_else(|| self.caller.extension())
            .or_else(of_the_protocol)
    }

    /// Cancelled when the call is abandoned, times out or panics, and never when it ends by itself.
    /// The tool's own future is simply dropped then; the token is for threads and tasks that it
    /// started.
    pub fn cancellation_token(&self) -> &CancellationToken {
        &self.cancellation
    }

    /// Tells the client how far the tool is. As MCP requires, a `done` that is not finite or does
    /// not rise is dropped.
    pub async fn progress(&self, done: f64, total: Option<f64>, message: &str) {
        let Some(reporter) = &self.progress else {
            return;
        };
        let mut last = reporter.last.lock().await;
        if done.is_finite() && done > *last {
            *last = done;
            (reporter.send)(Progress {
                done,
                total: total.filter(|total| total.is_finite()),
                message: self.secrets.hide(message.into()),
            })
            .await;
        }
    }
}

/// A call by an anonymous caller, who has no scopes.
impl Default for CallContext {
    fn default() -> Self {
        Self::new(Caller::anonymous())
    }
}

impl fmt::Debug for CallContext {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("CallContext")
            .field("caller", &self.caller)
            .field("call_id", &self.call_id)
            .finish_non_exhaustive()
    }
}
