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
    ClientJsonRpcMessage, ClientNotification, ClientRequest, ErrorCode, JsonRpcMessage, RequestId,
    ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use tokio::io::AsyncReadExt;
use tokio::sync::oneshot;
use tokio::time::Sleep;
use tokio_util::sync::CancellationToken;

use super::direct::{DirectCalls, Target};
use super::lines::{Lines, MAX_MESSAGE_BYTES};
use super::outbox::Outbox;
use super::{Stdio, message};
use crate::mcp::STOPPED;
use crate::serve::watchdog::Watchdog;
use crate::serve::{signals, streams};

/// With more than this unwritten, nothing is read until the client reads.
const MAX_BACKLOG_BYTES: usize = 64 << 20;
/// Input can be read faster than the registry refuses it. Past this, reading waits.
const MAX_OPEN_REQUESTS: usize = 32_768;

pub(super) struct LineTransport {
    input: streams::Input,
    lines: Lines,
    direct: DirectCalls,
    watchdog: Watchdog,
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
        Stdio {
            input,
            output,
            stop,
        }: Stdio,
        target: Target,
        give_up: CancellationToken,
        return_outbox: oneshot::Sender<(Outbox, bool)>,
    ) -> Self {
        Self {
            input,
            lines: Lines::new(MAX_MESSAGE_BYTES),
            outbox: Outbox::new(Some(output)),
            unanswered: HashSet::new(),
            has_asked: false,
            direct: DirectCalls::new(target),
            watchdog: Watchdog::start(),
            stop,
            deadline: None,
            give_up,
            gave_up: false,
            return_outbox: Some(return_outbox),
        }
    }

    fn open_requests(&self) -> usize {
        self.unanswered.len() + self.direct.len()
    }

    /// The next message among the lines already read.
    fn buffered(&mut self) -> Option<ClientJsonRpcMessage> {
        while let Some(line) = self.lines.next() {
            match message::screen(line).and_then(|message| self.admit(message)) {
                Ok(JsonRpcMessage::Request(request)) => {
                    let Some(request) = self.direct.try_start(request) else {
                        continue;
                    };
                    // A subscription is never answered while the server runs.
                    if !matches!(
                        request.request,
                        ClientRequest::SubscriptionsListenRequest(_)
                    ) {
                        self.unanswered.insert(request.id.clone());
                    }
                    return Some(JsonRpcMessage::Request(request));
                }
                Ok(message) => return Some(message),
                Err(answers) => answers
                    .iter()
                    .for_each(|answer| drop(self.outbox.push(answer))),
            }
        }
        None
    }

    fn admit(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> Result<ClientJsonRpcMessage, Vec<serde_json::Value>> {
        match &message {
            // rmcp would answer only one of the two.
            JsonRpcMessage::Request(request)
                if self.unanswered.contains(&request.id) || self.direct.is_running(&request.id) =>
            {
                let id = Some(request.id.clone().into_json_value());
                return Err(vec![message::error(
                    id,
                    ErrorCode::INVALID_REQUEST,
                    "A request with this id is still running.",
                )]);
            }

            JsonRpcMessage::Notification(notification) => {
                if let ClientNotification::CancelledNotification(cancelled) =
                    &notification.notification
                    && let Some(id) = &cancelled.params.request_id
                {
                    self.unanswered.remove(id);
                    self.direct.cancel(id);
                }
            }
            // Before the handshake, rmcp takes a stray response for the end.
            JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_) if !self.has_asked => {
                return Err(Vec::new());
            }
            _ => {}
        }
        Ok(message)
    }

    /// Writes what it can, and is ready with whether there may be more input to look at.
    fn poll_streams(&mut self, context: &mut Context<'_>) -> Poll<bool> {
        while let Some(json) = self.direct.next_answer(context) {
            self.outbox.push_json(&json);
        }
        if self.direct.batcher.rescue_stuck_calls() {
            self.watchdog.wake_at_next_round(context);
        }
        let _ = self.outbox.poll_flush(context);
        if self.deadline.is_none() {
            let mut is_over =
                self.outbox.is_closed() || self.stop.as_mut().poll(context).is_ready();
            if !is_over
                && self.outbox.unwritten() <= MAX_BACKLOG_BYTES
                && self.open_requests() <= MAX_OPEN_REQUESTS
            {
                is_over = !matches!(
                    std::task::ready!(pin!(self.input.read_buf(self.lines.buffer())).poll(context)),
                    Ok(1..)
                );
            } else if !is_over {
                return Poll::Pending;
            }
            if is_over {
                // The last line may lack its ending.
                self.lines.buffer().push(b'\n');
                self.deadline = Some(Box::pin(tokio::time::sleep(signals::DRAIN_TIME)));
            }
            return Poll::Ready(true);
        }
        if self.open_requests() == 0 {
            return Poll::Ready(false);
        }
        if self
            .deadline
            .as_mut()
            .is_some_and(|deadline| deadline.as_mut().poll(context).is_ready())
        {
            for id in self.direct.cancel_all() {
                drop(self.outbox.push(&message::error(
                    Some(id.into_json_value()),
                    ErrorCode::INTERNAL_ERROR,
                    STOPPED,
                )));
            }
            self.gave_up = true;
            self.give_up.cancel();
        }
        Poll::Pending
    }
}

impl Transport<RoleServer> for LineTransport {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        match &message {
            JsonRpcMessage::Response(response) => drop(self.unanswered.remove(&response.id)),
            JsonRpcMessage::Error(error) => {
                if let Some(id) = &error.id {
                    self.unanswered.remove(id);
                }
            }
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
        self.return_outbox
            .take()
            .map(|sender| sender.send((outbox, self.gave_up)));
    }
}
