//! rmcp's `Transport` on two byte streams.
//!
//! rmcp's loop asks for the next message whenever it has nothing else to do, so that is where
//! answers are written: on the same task, and many with one system call.

use std::collections::HashSet;
use std::io;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, ready};

use futures_util::future::BoxFuture;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, ErrorCode, GetExtensions,
    JsonRpcMessage, RequestId, ServerJsonRpcMessage, ServerNotification,
};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer};
use tokio::io::AsyncReadExt;
use tokio::sync::oneshot;
use tokio::time::Sleep;
use tokio_util::sync::CancellationToken;

use super::Stdio;
use super::lines::{Lines, MAX_MESSAGE_BYTES};
use super::message::{Screened, screen};
use super::outbox::Outbox;
use crate::mcp::incoming::OpenTasks;
use crate::serve::{signals, streams};

/// With more than this unwritten, nothing is read until the client reads.
const MAX_BACKLOG_BYTES: usize = 64 << 20;
/// With more than this unwritten, progress is dropped: it would be stale by the time it is read.
const MAX_BACKLOG_BYTES_FOR_PROGRESS: usize = 1 << 20;
/// Input can be read faster than the registry refuses it. Past this, reading waits.
const MAX_OPEN_REQUESTS: usize = 32_768;

/// What is left to do once rmcp has let go of the transport.
pub(super) struct Remains {
    pub(super) outbox: Outbox,
    /// When the time for calls in flight ends. None if the input did not end.
    pub(super) deadline: Option<tokio::time::Instant>,
    /// Whether calls were still running at the deadline.
    pub(super) gave_up: bool,
    pub(super) tasks: OpenTasks,
}

pub(super) struct LineTransport {
    input: streams::Input,
    lines: Lines,
    outbox: Outbox,
    /// The client's requests that have no response yet.
    unanswered: HashSet<RequestId>,
    /// The server's requests that have no response yet, such as a question for the user.
    asked: Vec<RequestId>,
    tasks: OpenTasks,
    stop_signal: BoxFuture<'static, ()>,
    /// Set once there will be no more input. rmcp is not told yet, as it would wait only five
    /// seconds for the calls in flight.
    deadline: Option<Pin<Box<Sleep>>>,
    /// Makes rmcp cancel every request that is still open, and end its loop.
    stop_service: CancellationToken,
    gave_up: bool,
    remains: Option<oneshot::Sender<Remains>>,
}

/// What polling the streams came to.
enum Progress {
    /// There may be another message to take.
    More,
    /// The input has ended, and every request has its response.
    Drained,
}

impl LineTransport {
    pub(super) fn new(
        stdio: Stdio,
        stop_service: CancellationToken,
        remains: oneshot::Sender<Remains>,
    ) -> Self {
        Self {
            input: stdio.input,
            lines: Lines::new(MAX_MESSAGE_BYTES),
            outbox: Outbox::new(stdio.output),
            unanswered: HashSet::new(),
            asked: Vec::new(),
            tasks: OpenTasks::default(),
            stop_signal: stdio.stop_signal,
            deadline: None,
            stop_service,
            gave_up: false,
            remains: Some(remains),
        }
    }

    /// The next message that needs no more input.
    fn next_message(&mut self) -> Option<ClientJsonRpcMessage> {
        while let Some(line) = self.lines.next() {
            let screened = match screen(line) {
                Screened::Passed(message) => self.track(message),
                refused => refused,
            };
            match screened {
                Screened::Passed(message) => return Some(message),
                Screened::Refused(errors) => {
                    for error in &errors {
                        // A JSON value always serializes.
                        let _ = self.outbox.push(error);
                    }
                }
            }
        }
        // After the end of input no response can come, so whoever waits for one is told now.
        self.deadline.as_ref()?;
        let id = self.asked.pop()?;
        let stopping = ErrorData::internal_error("the server is stopping", None);
        Some(JsonRpcMessage::error(stopping, Some(id)))
    }

    /// Keeps count of the open requests in both directions.
    fn track(&mut self, mut message: ClientJsonRpcMessage) -> Screened {
        match &mut message {
            JsonRpcMessage::Request(request) => {
                request.request.extensions_mut().insert(self.tasks.clone());
                // A subscription gets no response while the server runs.
                let is_subscription = matches!(
                    request.request,
                    ClientRequest::SubscriptionsListenRequest(_)
                );
                if !is_subscription && !self.unanswered.insert(request.id.clone()) {
                    // rmcp would answer only one of the two.
                    let id = request.id.clone().into_json_value();
                    let message = "A request with this id is still running.";
                    return Screened::error(Some(id), ErrorCode::INVALID_REQUEST, message);
                }
            }
            JsonRpcMessage::Notification(notification) => {
                if let ClientNotification::CancelledNotification(cancelled) =
                    &notification.notification
                    && let Some(id) = &cancelled.params.request_id
                {
                    self.unanswered.remove(id);
                }
            }
            JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_) => {
                // Before the handshake, rmcp takes a stray response for the end.
                if !response_id(&message).is_some_and(|id| self.forget_asked(id)) {
                    return Screened::Refused(Vec::new());
                }
            }
        }
        Screened::Passed(message)
    }

    /// Returns whether the server was waiting for a response with this id.
    fn forget_asked(&mut self, id: &RequestId) -> bool {
        // Some clients give a number back as a string, and rmcp takes that.
        let id = id.to_string();
        let before = self.asked.len();
        self.asked.retain(|asked| asked.to_string() != id);
        self.asked.len() < before
    }

    /// Writes what it can, then reads or waits for the calls in flight.
    ///
    /// Say that a client sends a slow call and closes its end. The first poll reads the call, and
    /// gives `More`. The second finds the end of input and sets the deadline. From then on, polls
    /// are pending, until rmcp has sent the response and polls again, which gives `Drained`. If the
    /// deadline comes first, rmcp is told to cancel the call.
    fn poll_streams(&mut self, context: &mut Context<'_>) -> Poll<Progress> {
        // What cannot be written now wakes this task when it can.
        let _ = self.outbox.poll_flush(context);
        let Some(deadline) = &mut self.deadline else {
            ready!(self.poll_input(context));
            return Poll::Ready(Progress::More);
        };
        if self.unanswered.is_empty() {
            // Only subscriptions are left, and rmcp would wait five seconds for those.
            self.stop_service.cancel();
            return Poll::Ready(Progress::Drained);
        }
        if deadline.as_mut().poll(context).is_ready() {
            self.gave_up = true;
            self.stop_service.cancel();
        }
        Poll::Pending
    }

    /// Reads once, unless too much is waiting. At the end of input, this sets the deadline.
    fn poll_input(&mut self, context: &mut Context<'_>) -> Poll<()> {
        let is_stopped =
            self.outbox.is_closed() || self.stop_signal.as_mut().poll(context).is_ready();
        if !is_stopped {
            let is_full = self.outbox.unwritten() > MAX_BACKLOG_BYTES
                || self.unanswered.len() > MAX_OPEN_REQUESTS;
            if is_full {
                return Poll::Pending;
            }
            let read = pin!(self.input.read_buf(self.lines.buffer()));
            let input_ended = matches!(ready!(read.poll(context)), Ok(0) | Err(_));
            if !input_ended {
                return Poll::Ready(());
            }
        }
        // The last line may lack its ending.
        self.lines.buffer().push(b'\n');
        self.deadline = Some(Box::pin(tokio::time::sleep(signals::DRAIN_TIME)));
        Poll::Ready(())
    }
}

fn response_id<Request, Response, Notification>(
    message: &JsonRpcMessage<Request, Response, Notification>,
) -> Option<&RequestId> {
    match message {
        JsonRpcMessage::Response(response) => Some(&response.id),
        JsonRpcMessage::Error(error) => error.id.as_ref(),
        JsonRpcMessage::Request(_) | JsonRpcMessage::Notification(_) => None,
    }
}

impl Transport<RoleServer> for LineTransport {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        if let Some(id) = response_id(&message) {
            self.unanswered.remove(id);
        }
        match &message {
            JsonRpcMessage::Request(request) => self.asked.push(request.id.clone()),
            JsonRpcMessage::Notification(notification) => match &notification.notification {
                ServerNotification::ProgressNotification(_)
                    if self.outbox.unwritten() > MAX_BACKLOG_BYTES_FOR_PROGRESS =>
                {
                    return std::future::ready(Ok(()));
                }
                ServerNotification::CancelledNotification(cancelled) => {
                    if let Some(id) = &cancelled.params.request_id {
                        self.forget_asked(id);
                    }
                }
                _ => {}
            },
            JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_) => {}
        }
        std::future::ready(self.outbox.push(&message).map_err(io::Error::from))
    }

    // rmcp drops this future whenever something else happens first, so all state is in `self`.
    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            if let Some(message) = self.next_message() {
                return Some(message);
            }
            match std::future::poll_fn(|context| self.poll_streams(context)).await {
                Progress::More => {}
                Progress::Drained => return None,
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// rmcp drops the transport without closing it when the handshake fails, so the last responses are
/// handed back here.
impl Drop for LineTransport {
    fn drop(&mut self) {
        if let Some(sender) = self.remains.take() {
            let _ = sender.send(Remains {
                outbox: std::mem::take(&mut self.outbox),
                deadline: self.deadline.as_ref().map(|deadline| deadline.deadline()),
                gave_up: self.gave_up,
                tasks: self.tasks.clone(),
            });
        }
    }
}
