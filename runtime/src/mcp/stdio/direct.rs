//! Hands plain tool calls straight to rmcp's request handling, past its message loop. The loop
//! spends two tasks and a channel on each request, which wakes a second thread for every call.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll};

use rmcp::model::{ClientRequest, GetMeta, JsonRpcRequest, RequestId, ServerJsonRpcMessage};
use rmcp::service::RequestContext;
use rmcp::{Peer, RoleServer, Service};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::batch::Batcher;
use crate::mcp::Server;

/// Set once the handshake is over, and only if the handler is toolspec's own.
pub(super) type Target = Arc<OnceLock<(Server, Peer<RoleServer>)>>;

/// A request's id, which of the calls with that id it was, and the answer's JSON.
type Answer = (RequestId, u64, Vec<u8>);

pub(super) struct DirectCalls {
    target: Target,
    running: HashMap<RequestId, (u64, CancellationToken)>,
    started: u64,
    answers: (mpsc::UnboundedSender<Answer>, mpsc::UnboundedReceiver<Answer>),
    pub(super) batcher: Arc<Batcher>,
}

impl DirectCalls {
    pub(super) fn new(target: Target) -> Self {
        Self {
            target,
            running: HashMap::new(),
            started: 0,
            answers: mpsc::unbounded_channel(),
            batcher: Arc::default(),
        }
    }

    /// Starts a call, or gives back a request that has to go through the loop. Progress does, since
    /// the loop orders it with the answer.
    pub(super) fn try_start(
        &mut self,
        request: JsonRpcRequest<ClientRequest>,
    ) -> Option<JsonRpcRequest<ClientRequest>> {
        let is_plain = matches!(request.request, ClientRequest::CallToolRequest(_))
            && request.request.get_meta().get_progress_token().is_none();
        let Some((_, peer)) = self.target.get().filter(|_| is_plain) else { return Some(request) };
        let JsonRpcRequest { id, mut request, .. } = request;
        let mut context = RequestContext::new(id.clone(), peer.clone());
        if let ClientRequest::CallToolRequest(call) = &mut request {
            context.meta = call.extensions.remove().unwrap_or_default();
        }
        self.started += 1;
        self.running.insert(id.clone(), (self.started, context.ct.clone()));
        let (target, number, answers) = (Arc::clone(&self.target), self.started, self.answers.0.clone());
        self.batcher.start(Box::pin(async move {
            // Boxed late: it is large, and many calls may be waiting.
            let answer = match Box::pin(target.wait().0.handle_request(request, context)).await {
                Ok(result) => ServerJsonRpcMessage::response(result, id.clone()),
                Err(error) => ServerJsonRpcMessage::error(error, Some(id.clone())),
            };
            // If nobody listens any more, the server has stopped.
            let _ = answers.send((id, number, serde_json::to_vec(&answer).unwrap_or_default()));
        }));
        None
    }

    pub(super) fn is_running(&self, id: &RequestId) -> bool {
        self.running.contains_key(id)
    }

    pub(super) fn len(&self) -> usize {
        self.running.len()
    }

    pub(super) fn cancel(&mut self, id: &RequestId) {
        self.running.remove(id).inspect(|(_, token)| token.cancel());
    }

    /// Stops every call, and gives their ids.
    pub(super) fn cancel_all(&mut self) -> Vec<RequestId> {
        self.running.values().for_each(|(_, token)| token.cancel());
        self.running.drain().map(|(id, _)| id).collect()
    }

    /// The JSON of an answer that is ready.
    pub(super) fn next_answer(&mut self, context: &mut Context<'_>) -> Option<Vec<u8>> {
        while let Poll::Ready(Some((id, number, json))) = self.answers.1.poll_recv(context) {
            // The call may have been cancelled, and its id used again.
            if self.running.get(&id).is_some_and(|(running, _)| *running == number) {
                self.running.remove(&id);
                return Some(json);
            }
        }
        None
    }
}
