//! Runs one tool call, and turns it asynchronous if it is slow.
//!
//! For a tool with a timeout of 60 seconds:
//!
//! | After | What happens |
//! |---|---|
//! | 3 s (`slow_after`) | the platform is answered `{"jlt_async": true, "wait_sec": 75}` |
//! | 60 s | the registry stops the tool, and that error is the result |
//! | 73 s | whatever still holds the call up, a layer perhaps, is stopped |
//! | 78 s | the platform waits no longer, so posting the result is given up |

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use http::Extensions;
use serde_json::{Value, json};
use tokio::sync::oneshot;
use tokio::task::{JoinError, JoinHandle};
use tokio::time::{Instant, sleep_until, timeout_at};
use tokio_util::sync::CancellationToken;

use super::answer::answer;
use super::event::WireCall;
use super::{Platform, Webhook};
use crate::call::{Call, CallContext, Caller, Output, ToolError};
use crate::registry::Registry;

/// The platform waits no longer for a late result.
const MAX_WAIT: Duration = Duration::from_secs(300);
/// How much longer than the tool's timeout the platform is asked to wait.
const WAIT_MARGIN: Duration = Duration::from_secs(15);
/// No call goes longer than this without a response.
pub(super) const MAX_RESPONSE_TIME: Duration = MAX_WAIT.saturating_add(WAIT_MARGIN);
/// The end of the wait, which is kept for posting the result.
const DELIVERY_TIME: Duration = Duration::from_secs(5);
/// An app's prefix is short, and this keeps a name of underscores from costing quadratic time.
const MAX_PREFIX_BYTES: usize = 128;

type RunningCall = JoinHandle<Result<Output, ToolError>>;

#[derive(Clone)]
pub(super) struct Runner {
    pub(super) settings: Arc<Webhook>,
    pub(super) registry: Registry,
    /// Cancelled when the process is about to end, to stop the calls that are left.
    pub(super) out_of_time: CancellationToken,
}

pub(super) struct Arrival {
    pub(super) call: WireCall,
    /// What the router's layers put into the request.
    pub(super) extensions: Extensions,
    pub(super) time: Instant,
}

pub(super) struct Started {
    /// The response's body: the result, or the notice that the call is slow.
    pub(super) answer: Value,
    /// What a slow call still owes the platform.
    pub(super) late: Option<LateResult>,
}

pub(super) struct LateResult {
    running: RunningCall,
    platform: Platform,
    wire_id: Value,
    deadline: Instant,
}

impl Runner {
    /// Starts the call, and returns as soon as there is something to tell the platform.
    pub(super) async fn start(&self, arrival: Arrival) -> Started {
        let arrived = arrival.time;
        let wire_id = arrival.call.wire_id.clone();
        let (report_timeout, mut tool_timeout) = oneshot::channel();
        // On its own task, so that a tool that blocks its thread does not hold up the switch.
        let mut running = tokio::spawn(self.clone().run(arrival, report_timeout));

        let Some(platform) = &self.settings.platform else {
            let answer = self.answer_by(arrived + MAX_WAIT, running).await;
            return Started { answer, late: None };
        };
        let switch_time = arrived + self.settings.slow_after.min(MAX_WAIT);
        if let Ok(joined) = timeout_at(switch_time, &mut running).await {
            let answer = answer_of(joined);
            return Started { answer, late: None };
        }
        let wait = match tool_timeout.try_recv() {
            Ok(timeout) => timeout.saturating_add(WAIT_MARGIN).min(MAX_WAIT),
            Err(_) => MAX_WAIT,
        };
        Started {
            answer: json!({ "jlt_async": true, "wait_sec": wait.as_secs() }),
            late: Some(LateResult {
                running,
                platform: platform.clone(),
                wire_id,
                deadline: Instant::now() + wait,
            }),
        }
    }

    /// Reports the tool's timeout once it is known to bound the call. Nothing about a tool is read
    /// before the caller is known, or the name in an error and `wait_sec` would tell a tool that is
    /// hidden from them from one that does not exist.
    async fn run(
        self,
        arrival: Arrival,
        report_timeout: oneshot::Sender<Duration>,
    ) -> Result<Output, ToolError> {
        let call = arrival.call;
        let caller = self.caller_for(call.user).await?;
        let visible = self.registry.visible_to(&caller);
        let name = bare_name(&call.tool, |name| visible.get(name).is_some());
        // The wait for a person's answer comes on top of the timeout.
        if let Some(tool) = visible.get(name)
            && tool.asks().next().is_none()
            && !tool.confirms()
        {
            let _ = report_timeout.send(self.registry.timeout_of(tool));
        }
        let context = CallContext::new(caller.over_request(arrival.extensions))
            .with_call_id(call.id)
            .with_history(call.history);
        let call = Call::from_text(name, call.arguments).with_context(context);
        self.registry.run(call).await
    }

    async fn caller_for(&self, user: Option<String>) -> Result<Caller, ToolError> {
        let Some(user) = user else {
            return Ok(Caller::anonymous());
        };
        let Some(authorize) = &self.settings.authorize else {
            return Ok(Caller::named(user));
        };
        let authorized = AssertUnwindSafe(async { authorize(user).await }).catch_unwind();
        authorized
            .await
            .map_err(|_| logged_internal_error("the `authorize` hook panicked"))
    }

    /// Waits for a slow call to end, and posts its result.
    pub(super) async fn deliver(&self, late: LateResult) {
        let result = self
            .answer_by(late.deadline - DELIVERY_TIME, late.running)
            .await;
        let body = json!({ "call_id": late.wire_id, "result": result });
        if let Err(reason) = late.platform.deliver(&body, late.deadline).await {
            tracing::error!(
                call_id = %late.wire_id,
                reason,
                "gave up delivering the result of a slow call"
            );
        }
    }

    /// Stops the call at `last_moment` whatever its timeout, since a later result would be lost.
    async fn answer_by(&self, last_moment: Instant, mut running: RunningCall) -> Value {
        let reason = tokio::select! {
            biased;
            joined = &mut running => return answer_of(joined),
            () = sleep_until(last_moment) => "the platform waits no longer",
            () = self.out_of_time.cancelled() => "the server is shutting down",
        };
        running.abort();
        answer(Err(ToolError::new(format!(
            "The tool was stopped, as {reason}. It may have done part of its work."
        ))))
    }
}

fn answer_of(joined: Result<Result<Output, ToolError>, JoinError>) -> Value {
    match joined {
        Ok(outcome) => answer(outcome),
        // The text of a panic may hold a secret argument, which only the registry can hide.
        Err(_) => answer(Err(logged_internal_error(
            "the call ended without an outcome",
        ))),
    }
}

/// The registry logs the failures inside it. This is for one outside, so that the reference which
/// the model is given can be found in the log.
fn logged_internal_error(cause: &str) -> ToolError {
    let error = ToolError::internal(cause);
    tracing::error!(cause, "{error}");
    error
}

/// The tool's own name in `app_<prefix>__<name>`, which is what the model sees.
///
/// Both the prefix and the name may hold `__`, so `app_my__desk__count` is `desk__count` if that is
/// a tool, and else `count` if that is one. An unknown name loses the shortest prefix.
fn bare_name(written: &str, is_tool: impl Fn(&str) -> bool) -> &str {
    if is_tool(written) {
        return written;
    }
    let Some(prefixed) = written.strip_prefix("app_") else {
        return written;
    };
    let readings: Vec<&str> = (0..prefixed.len().min(MAX_PREFIX_BYTES))
        .filter_map(|prefix_end| prefixed.get(prefix_end..)?.strip_prefix("__"))
        .collect();
    let known = readings.iter().find(|name| is_tool(name));
    known.or(readings.first()).copied().unwrap_or(written)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_prefix_ends_where_a_tool_begins() {
        let is_tool = |name: &str| ["count", "desk__list", "app_x__y"].contains(&name);
        for (written, bare) in [
            ("count", "count"),
            ("app_my__desk__count", "count"),
            ("app_my__desk__list", "desk__list"),
            ("app_柜台___count", "count"),
            ("app_x__y", "app_x__y"),
            ("app_my__desk__other", "desk__other"),
            ("app_count", "app_count"),
        ] {
            assert_eq!(bare_name(written, is_tool), bare);
        }
    }
}
