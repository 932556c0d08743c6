//! The [plain] calls that are running past rmcp's message loop.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll};

use rmcp::model::{ClientRequest, JsonRpcRequest, RequestId};
use rmcp::{Peer, RoleServer};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::batch::Batcher;
use crate::mcp::{Server, plain};

/// Set once the handshake is over, and only if the handler is toolspec's own.
pub(super) type Target = Arc<OnceLock<(Server, Peer<RoleServer>)>>;

/// A request's id, which of the calls with that id it was, and the answer's JSON.
type Answer = (RequestId, u64, Vec<u8>);

pub(super) struct DirectCalls {
    target: Target,
    running: HashMap<RequestId, (u64, CancellationToken)>,
    started: u64,
    answers: (
        mpsc::UnboundedSender<Answer>,
        mpsc::UnboundedReceiver<Answer>,
    ),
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

    /// Starts a call, or gives back a request that has to go through the loop.
    pub(super) fn try_start(
        &mut self,
        JsonRpcRequest { id, request, .. }: JsonRpcRequest<ClientRequest>,
    ) -> Option<JsonRpcRequest<ClientRequest>> {
        let (mut call, peer) = match (request, self.target.get()) {
            (ClientRequest::CallToolRequest(call), Some((server, peer)))
                if !plain::needs_the_loop(server, &call) =>
            {
                (call, peer)
            }
            (request, _) => return Some(JsonRpcRequest::new(id, request)),
        };
        let context = plain::context(id.clone(), &mut call, peer.clone());
        self.started += 1;
        self.running
            .insert(id.clone(), (self.started, context.ct.clone()));
        let (target, number, answers) = (
            Arc::clone(&self.target),
            self.started,
            self.answers.0.clone(),
        );
        self.batcher.start(Box::pin(async move {
            // If nobody listens any more, the server has stopped.
            let _ = answers.send((
                id,
                number,
                plain::answer(&target.wait().0, call, context).await,
            ));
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
            if self
                .running
                .get(&id)
                .is_some_and(|(running, _)| *running == number)
            {
                self.running.remove(&id);
                return Some(json);
            }
        }
        None
    }
}
