//! Answers the platform's requests: checks the signature, and tells the kinds of event apart.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use axum::Router;
use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use http::{HeaderMap, StatusCode, header};
use serde_json::{Value, json};
use tokio::sync::oneshot;
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::event::{Envelope, Event};
use super::record::{CallRecord, Claim};
use super::run::{Arrival, MAX_RESPONSE_TIME, Runner, Started};
use super::{Webhook, signature};
use crate::registry::Registry;
use crate::serve::listen;
use crate::store::Store;

pub(super) const PATH: &str = "/jlt/tools";
const MAX_BODY_BYTES: usize = 1 << 20;
/// The process ends soon after the listener has given up waiting.
const LAST_DELIVERY_TIME: Duration = Duration::from_secs(2);

/// A running webhook endpoint. Cloning is cheap.
#[derive(Clone)]
pub struct Endpoint(Arc<Inner>);

struct Inner {
    runner: Runner,
    store: Store,
    calls: TaskTracker,
}

impl Endpoint {
    pub(super) fn new(settings: Webhook, registry: Registry, store: Store) -> Self {
        let calls = TaskTracker::new();
        // Closing only lets `wait` return; tasks can still be added.
        calls.close();
        let runner = Runner {
            settings: Arc::new(settings),
            registry,
            out_of_time: CancellationToken::new(),
        };
        Self(Arc::new(Inner {
            runner,
            store,
            calls,
        }))
    }

    /// A router with `POST /jlt/tools`, to merge or nest. Tools can take what your layers insert
    /// into the request as [`Extension`](crate::Extension).
    pub fn router<S: Clone + Send + Sync + 'static>(&self) -> Router<S> {
        let endpoint = self.clone();
        let handler = async move |request: Request| endpoint.respond(request).await;
        Router::new().route(PATH, axum::routing::post(handler))
    }

    /// Waits until every call has ended, and its result is delivered or given up.
    pub async fn drain(&self) {
        self.0.calls.wait().await;
    }

    /// Stops the calls that still run, and gives them a moment to tell the platform so.
    pub(super) async fn stop_calls(&self) {
        self.0.runner.out_of_time.cancel();
        if timeout(LAST_DELIVERY_TIME, self.drain()).await.is_err() {
            let calls = self.0.calls.len();
            tracing::error!(
                calls,
                "gave up delivering results, as the server is shutting down"
            );
        }
    }

    fn settings(&self) -> &Webhook {
        &self.0.runner.settings
    }

    async fn respond(self, request: Request) -> Response {
        let time = Instant::now();
        let (parts, body) = request.into_parts();
        let body = match listen::read_body(body, MAX_BODY_BYTES).await {
            Ok(body) => body,
            Err((status, message)) => return refusal(status, &message),
        };
        let secret = &self.settings().secret;
        let Some(validity) = signature::verify(secret, &parts.headers, &body, SystemTime::now())
        else {
            let message = "The signature is wrong, missing or too old.";
            return refusal(StatusCode::UNAUTHORIZED, message);
        };
        let Ok(envelope) = serde_json::from_slice::<Envelope>(&body) else {
            return refusal(StatusCode::BAD_REQUEST, "The body is not a JSON object.");
        };
        match envelope.kind.as_str() {
            Some("url_verification") => reply(&json!({ "challenge": envelope.challenge })),
            Some("tool_call") => {
                let Some(call) = envelope.into_call() else {
                    return refusal(StatusCode::BAD_REQUEST, "A tool call needs a call_id.");
                };
                let arrival = Arrival {
                    call,
                    extensions: parts.extensions,
                    time,
                };
                self.tool_call(arrival, validity).await
            }
            _ => self.other_event(&parts.headers, &body).await,
        }
    }

    async fn other_event(&self, headers: &HeaderMap, body: &[u8]) -> Response {
        let Some(hook) = &self.settings().on_event else {
            return reply(&json!({}));
        };
        match Event::parse(headers, body) {
            Some(event) => hook(event).await,
            None => refusal(StatusCode::BAD_REQUEST, "The body is not valid JSON."),
        }
    }

    /// The call runs on a task of its own, so that a dropped connection cancels nothing.
    async fn tool_call(&self, arrival: Arrival, validity: Duration) -> Response {
        let (respond, response) = oneshot::channel();
        let run = self.clone().run_once(arrival, validity, respond);
        self.0.calls.spawn(run);
        response
            .await
            .unwrap_or_else(|_| refusal(StatusCode::INTERNAL_SERVER_ERROR, "The call was lost."))
    }

    /// Runs the call unless it is a copy. A slow call goes on after it has responded.
    async fn run_once(
        self,
        arrival: Arrival,
        validity: Duration,
        respond: oneshot::Sender<Response>,
    ) {
        let Inner { runner, store, .. } = &*self.0;
        let record = CallRecord::new(store, &arrival.call.id);
        // Were the record to expire before the call has responded, a copy could run beside it.
        let lifetime = validity.max(MAX_RESPONSE_TIME);
        let mut late_result = None;
        let response = match record.claim(lifetime).await {
            Claim::First => {
                let Started { answer, late } = record.hold_while(runner.start(arrival)).await;
                late_result = late;
                let answer = answer.to_string();
                record.store_answer(&answer).await;
                json_response(StatusCode::OK, answer)
            }
            Claim::Answered(answer) => json_response(StatusCode::OK, answer.to_string()),
            Claim::AnswerDiscarded => refusal(
                StatusCode::OK,
                "This call already ran, and its answer is no longer kept. Check its effect before you repeat it.",
            ),
            Claim::OutcomeUnknown => refusal(
                StatusCode::OK,
                "This call was already started, and its outcome is unknown. Check before you repeat it.",
            ),
            Claim::Refused => refusal(
                StatusCode::SERVICE_UNAVAILABLE,
                "The call cannot be recorded now, so it did not run. Try again later.",
            ),
        };
        // The platform may have hung up, and can get the answer by sending the call again.
        let _ = respond.send(response);
        if let Some(late_result) = late_result {
            runner.deliver(late_result).await;
        }
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Endpoint")
            .field("settings", self.settings())
            .field("calls_in_flight", &self.0.calls.len())
            .finish_non_exhaustive()
    }
}

fn json_response(status: StatusCode, json: String) -> Response {
    (status, [(header::CONTENT_TYPE, "application/json")], json).into_response()
}

fn reply(body: &Value) -> Response {
    json_response(StatusCode::OK, body.to_string())
}

fn refusal(status: StatusCode, message: &str) -> Response {
    json_response(status, json!({ "error": message }).to_string())
}
