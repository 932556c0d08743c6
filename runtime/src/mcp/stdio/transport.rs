//! rmcp's `Transport` on two byte streams.
//!
//! rmcp's loop asks for the next message whenever it has nothing else to do, so that is where
//! answers are written: on the same task, and many with one system call.

use std::collections::HashSet;
use std::io;
use std::pin::{Pin, pin};
use std::task::{Context, Poll};

use futures_util::future::BoxFuture;
use rmcp::RoleServer;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, ErrorCode, JsonRpcMessage, RequestId, ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use tokio::io::AsyncReadExt;
use tokio::sync::oneshot;
use tokio::time::Sleep;
use tokio_util::sync::CancellationToken;

use super::lines::{Lines, MAX_MESSAGE_BYTES};
use super::message;
use super::outbox::Outbox;
use crate::os;

/// With more than this unwritten, nothing is read until the client reads.
const MAX_BACKLOG_BYTES: usize = 64 << 20;
/// With more than this unwritten, waiting for further answers saves nothing.
const FULL_WRITE_BYTES: usize = 32 << 10;

pub(super) struct LineTransport {
    input: os::Input,
    lines: Lines,
    outbox: Outbox,
    unanswered: HashSet<RequestId>,
    /// Whether the server has sent a request, so that a response can be expected.
    has_asked: bool,
    stop: BoxFuture<'static, ()>,
    /// Set once there will be no more input. rmcp would wait only five seconds, so it is not told yet.
    deadline: Option<Pin<Box<Sleep>>>,
    give_up: CancellationToken,
    gave_up: bool,
    return_outbox: Option<oneshot::Sender<(Outbox, bool)>>,
}

impl LineTransport {
    pub(super) fn new(
        input: os::Input,
        output: os::Output,
        stop: BoxFuture<'static, ()>,
        give_up: CancellationToken,
        return_outbox: oneshot::Sender<(Outbox, bool)>,
    ) -> Self {
        Self {
            input,
            lines: Lines::new(MAX_MESSAGE_BYTES),
            outbox: Outbox::new(Some(output)),
            unanswered: HashSet::new(),
            has_asked: false,
            stop,
            deadline: None,
            give_up,
            gave_up: false,
            return_outbox: Some(return_outbox),
        }
    }

    /// The next message among the lines already read.
    fn buffered(&mut self) -> Option<ClientJsonRpcMessage> {
        while let Some(line) = self.lines.next() {
            match message::screen(line).and_then(|message| self.admit(message)) {
                Ok(message) => return Some(message),
                Err(answers) => answers.iter().for_each(|answer| drop(self.outbox.push(answer))),
            }
        }
        None
    }

    fn admit(&mut self, message: ClientJsonRpcMessage) -> Result<ClientJsonRpcMessage, Vec<serde_json::Value>> {
        match &message {
            // A subscription is never answered while the server runs.
            JsonRpcMessage::Request(request)
                if matches!(request.request, ClientRequest::SubscriptionsListenRequest(_)) => {}
            // rmcp would answer only one of the two.
            JsonRpcMessage::Request(request) if !self.unanswered.insert(request.id.clone()) => {
                let id = Some(serde_json::json!(request.id));
                return Err(vec![message::error(
                    id,
                    ErrorCode::INVALID_REQUEST,
                    "A request with this id is still running.",
                )]);
            }
            JsonRpcMessage::Notification(notification) => {
                if let ClientNotification::CancelledNotification(cancelled) = &notification.notification {
                    cancelled.params.request_id.as_ref().map(|id| self.unanswered.remove(id));
                }
            }
            // Before the handshake, rmcp takes a stray response for the end.
            JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_) if !self.has_asked => return Err(Vec::new()),
            _ => {}
        }
        Ok(message)
    }

    /// Writes what it can, and is ready with whether there may be more input to look at.
    fn poll_streams(&mut self, context: &mut Context<'_>) -> Poll<bool> {
        let _ = self.outbox.poll_flush(context);
        if self.deadline.is_none() {
            let mut is_over = self.outbox.is_closed() || self.stop.as_mut().poll(context).is_ready();
            if !is_over && self.outbox.unwritten() <= MAX_BACKLOG_BYTES {
                is_over =
                    !matches!(std::task::ready!(pin!(self.input.read_buf(self.lines.buffer())).poll(context)), Ok(1..));
            } else if !is_over {
                return Poll::Pending;
            }
            if is_over {
                // The last line may lack its ending.
                self.lines.buffer().push(b'\n');
                self.deadline = Some(Box::pin(tokio::time::sleep(os::DRAIN_TIME)));
            }
            return Poll::Ready(true);
        }
        if self.unanswered.is_empty() {
            return Poll::Ready(false);
        }
        if self.deadline.as_mut().is_some_and(|deadline| deadline.as_mut().poll(context).is_ready()) {
            self.gave_up = true;
            self.give_up.cancel();
        }
        Poll::Pending
    }
}

/// Goes to the back of the queue. `yield_now` would wait where no other worker can take it over,
/// and so behind any tool that blocks.
async fn step_aside() {
    let mut has_waited = false;
    let wait_once = |context: &mut Context<'_>| {
        if std::mem::replace(&mut has_waited, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    };
    std::future::poll_fn(wait_once).await;
}

impl Transport<RoleServer> for LineTransport {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        match &message {
            JsonRpcMessage::Response(response) => drop(self.unanswered.remove(&response.id)),
            JsonRpcMessage::Error(error) => drop(error.id.as_ref().map(|id| self.unanswered.remove(id))),
            JsonRpcMessage::Request(_) => self.has_asked = true,
            JsonRpcMessage::Notification(_) => {}
        }
        std::future::ready(self.outbox.push(&message).map_err(io::Error::from))
    }

    // rmcp drops this future whenever something else happens first, so all state is in `self`.
    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            if let Some(message) = self.buffered() {
                return Some(message);
            }
            if (1..FULL_WRITE_BYTES).contains(&self.outbox.unwritten()) && !self.unanswered.is_empty() {
                // Answers that are ready now go out with the same write.
                step_aside().await;
            }
            if !std::future::poll_fn(|context| self.poll_streams(context)).await {
                return None;
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// rmcp drops the transport without closing it when the handshake fails, so the last answers are
/// handed back here.
impl Drop for LineTransport {
    fn drop(&mut self) {
        let outbox = std::mem::replace(&mut self.outbox, Outbox::new(None));
        self.return_outbox.take().map(|sender| sender.send((outbox, self.gave_up)));
    }
}
