//! Answers the platform's requests.

use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use axum::Router;
use axum::body::Bytes;
use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use futures_util::FutureExt;
use http::{Extensions, HeaderMap, StatusCode, header};
use serde_json::{Value, json};
use tokio::sync::oneshot;
use tokio::time::{Instant, timeout_at};
use tokio_util::task::TaskTracker;

use super::event::{Call, Envelope, Event};
use super::record::{self, Claim, Record};
use super::{Webhook, shorten, signature};
use crate::call::{CallContext, Caller, ErrorKind, ToolError};
use crate::registry::Registry;
use crate::serve::listen;

pub(super) const PATH: &str = "/jlt/tools";
const MAX_BODY_BYTES: usize = 1 << 20;
/// The platform waits no longer for a late result.
const MAX_WAIT: Duration = Duration::from_secs(300);
/// The part of the wait that is kept for delivering the result.
const DELIVERY_TIME: Duration = Duration::from_secs(15);

/// A running webhook endpoint. Cloning is cheap.
#[derive(Clone)]
pub struct Endpoint(Arc<Inner>);

struct Inner {
    settings: Webhook,
    registry: Registry,
    record: Record,
    calls: TaskTracker,
}

impl Endpoint {
    pub(super) fn new(settings: Webhook, registry: Registry, record: Record) -> Self {
        let calls = TaskTracker::new();
        // Closing only lets `wait` return; tasks can still be added.
        calls.close();
        Self(Arc::new(Inner {
            settings,
            registry,
            record,
            calls,
        }))
    }

    /// A router with `POST /jlt/tools`, to merge or nest. Tools can take what your layers insert
    /// into the request as [`Extension`](crate::Extension).
    pub fn router<S: Clone + Send + Sync + 'static>(&self) -> Router<S> {
        let endpoint = self.clone();
        Router::new().route(
            PATH,
            axum::routing::post(async move |request: Request| endpoint.respond(request).await),
        )
    }

    /// Waits until every call has ended, and its result is delivered or given up.
    pub async fn drain(&self) {
        self.0.calls.wait().await;
    }

    async fn respond(self, request: Request) -> Response {
        let arrived = Instant::now();
        let (parts, body) = request.into_parts();
        let body = match listen::read_body(body, MAX_BODY_BYTES).await {
            Ok(body) => body,
            Err((status, message)) => return refusal(status, &message),
        };
        let Some(validity) = signature::verify(
            &self.0.settings.secret,
            &parts.headers,
            &body,
            SystemTime::now(),
        ) else {
            return refusal(
                StatusCode::UNAUTHORIZED,
                "The signature is wrong, missing or too old.",
            );
        };
        let Ok(envelope) = serde_json::from_slice::<Envelope>(&body) else {
            return refusal(StatusCode::BAD_REQUEST, "The body is not a JSON object.");
        };
        match envelope.kind.as_str() {
            Some("url_verification") => reply(
                StatusCode::OK,
                json!({ "challenge": envelope.challenge })
                    .to_string()
                    .into(),
            ),
            Some("tool_call") => {
                let Some(call) = envelope.into_call() else {
                    return refusal(StatusCode::BAD_REQUEST, "A tool call needs a call_id.");
                };
                // On a task of its own, so that a dropped connection cancels nothing.
                let (respond, response) = oneshot::channel();
                self.0.calls.spawn(self.clone().run_once(
                    call,
                    parts.extensions,
                    (arrived, validity),
                    respond,
                ));
                response.await.unwrap_or_else(|_| {
                    refusal(StatusCode::INTERNAL_SERVER_ERROR, "The call was lost.")
                })
            }
            _ => self.other_event(&parts.headers, &body).await,
        }
    }

    async fn other_event(&self, headers: &HeaderMap, body: &[u8]) -> Response {
        let Some(hook) = &self.0.settings.on_event else {
            return reply(StatusCode::OK, "{}".into());
        };
        let Ok(body) = serde_json::from_slice::<Value>(body) else {
            return refusal(StatusCode::BAD_REQUEST, "The body is not valid JSON.");
        };
        let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
        let kind = body["type"]
            .as_str()
            .or(header("x-jlt-event"))
            .unwrap_or_default()
            .into();
        hook(Event {
            kind,
            id: header("x-jlt-event-id").map(String::from),
            body,
        })
        .await
    }

    async fn run_once(
        self,
        mut call: Call,
        extensions: Extensions,
        (arrived, validity): (Instant, Duration),
        respond: oneshot::Sender<Response>,
    ) {
        let Inner {
            settings,
            registry,
            record,
            ..
        } = &*self.0;
        call.tool = self.bare_name(&call.tool).into();
        let timeout = registry
            .catalog()
            .get(&call.tool)
            .map_or(DELIVERY_TIME, |tool| registry.timeout_of(tool))
            .min(MAX_WAIT);
        let (key, wait) = (
            record::key(&call.id),
            (timeout + DELIVERY_TIME).min(MAX_WAIT),
        );
        let patience = DELIVERY_TIME
            + if settings.platform.is_some() {
                settings.slow_after
            } else {
                timeout
            };
        let repeated = match record.claim(key, validity, patience).await {
            Claim::First => None,
            Claim::Answered(answer) => Some(reply(StatusCode::OK, answer)),
            Claim::Unanswered => Some(refusal(
                StatusCode::OK,
                "This call was already started, and its outcome is unknown. Check before you repeat it.",
            )),
            Claim::Refused => Some(refusal(
                StatusCode::SERVICE_UNAVAILABLE,
                "The call cannot be recorded now, so it did not run. Try again later.",
            )),
        };
        if let Some(response) = repeated {
            return drop(respond.send(response));
        }
        let answer = async |answer: &Value| {
            let bytes = Bytes::from(answer.to_string());
            record.answer(key, bytes.clone()).await;
            drop(respond.send(reply(StatusCode::OK, bytes)));
        };
        let (call_id, wire_id) = (call.id.clone(), call.wire_id.take());
        // A task again: a tool that blocks its thread must not hold up the switch to asynchronous.
        let running = tokio::spawn(self.clone().run(
            call,
            extensions,
            arrived + settings.slow_after + wait - DELIVERY_TIME / 3,
        ));
        let mut running = pin!(running.map(|answer| {
            answer.unwrap_or_else(|error| shorten::answer(Err(ToolError::internal(error))))
        }));
        let Some(platform) = &settings.platform else {
            return answer(&running.await).await;
        };
        if let Ok(result) = timeout_at(arrived + settings.slow_after, &mut running).await {
            return answer(&result).await;
        }
        let deadline = Instant::now() + wait;
        answer(&json!({ "jlt_async": true, "wait_sec": wait.as_secs() })).await;
        if let Err(reason) = platform
            .deliver(
                &json!({ "call_id": wire_id, "result": running.await }),
                deadline,
            )
            .await
        {
            tracing::error!(
                call_id,
                reason,
                "gave up delivering the result of a slow call"
            );
        }
    }

    /// A tool is stopped at `last_moment` whatever its timeout, since a later result would be lost.
    async fn run(self, call: Call, extensions: Extensions, last_moment: Instant) -> Value {
        let Inner {
            settings, registry, ..
        } = &*self.0;
        let outcome = async {
            let caller = match (call.user, &settings.authorize) {
                (Some(user), Some(authorize)) => AssertUnwindSafe(async { authorize(user).await })
                    .catch_unwind()
                    .await
                    .map_err(|_| ToolError::internal("the `authorize` hook panicked"))?,
                (Some(user), None) => Caller::named(user),
                (None, _) => Caller::anonymous(),
            };
            let tool = registry.catalog().find(&caller, &call.tool)?;
            let context = CallContext::new(caller.over_request(extensions)).with_call_id(call.id);
            let context = if tool.wants_history() {
                context.with_history(call.history)
            } else {
                context
            };
            registry
                .call_with(
                    context,
                    &call.tool,
                    tool.signature().parse(&call.arguments)?,
                )
                .await
        };
        let too_late = |_| {
            Err(ToolError::of(
                ErrorKind::Timeout,
                "The tool was stopped, as the platform waits no longer. It may have done part of its work.".into(),
            ))
        };
        shorten::answer(
            timeout_at(last_moment, outcome)
                .await
                .unwrap_or_else(too_late),
        )
    }

    /// The model sees `app_<prefix>__name`. Both the prefix and the name may hold `__`.
    fn bare_name<'a>(&self, name: &'a str) -> &'a str {
        let is_known = |name: &&str| self.0.registry.catalog().get(name).is_some();
        let Some(prefixed) = name.strip_prefix("app_").filter(|_| !is_known(&name)) else {
            return name;
        };
        let mut endings =
            (0..prefixed.len().min(128)).filter_map(|at| prefixed.get(at..)?.strip_prefix("__"));
        endings
            .clone()
            .find(is_known)
            .or(endings.next())
            .unwrap_or(name)
    }
}

fn reply(status: StatusCode, json: Bytes) -> Response {
    (status, [(header::CONTENT_TYPE, "application/json")], json).into_response()
}

fn refusal(status: StatusCode, message: &str) -> Response {
    reply(status, json!({ "error": message }).to_string().into())
}
