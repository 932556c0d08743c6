//! `subscriptions/listen`, whose response is a stream that would stay open for ever.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use http::{Request, StatusCode};
use http_body_util::Full;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::service::Protocol;
use crate::serve::connection;

/// Our own handler ends a stream with a result when the server stops. After this long, the stream
/// of a handler that does not is cut.
const LAST_RESULT_TIME: Duration = Duration::from_secs(1);

/// rmcp refuses a request of this method that lacks the header.
pub(super) fn is_wanted_by<B>(request: &Request<B>) -> bool {
    let method = request.headers().get("mcp-method");
    method.is_some_and(|method| method == "subscriptions/listen")
}

pub(super) struct Subscriptions {
    stopping: CancellationToken,
    /// Half of the connections, so that the other half is left for calls.
    slots: Arc<Semaphore>,
}

impl Subscriptions {
    pub(super) fn new() -> Self {
        Self {
            stopping: CancellationToken::new(),
            slots: Arc::new(Semaphore::new(connection::max_connections() / 2)),
        }
    }

    pub(super) fn end_all(&self) {
        self.stopping.cancel();
    }

    pub(super) async fn open(
        &self,
        request: Request<Full<Bytes>>,
        protocol: &Protocol,
    ) -> Response {
        let Ok(slot) = Arc::clone(&self.slots).try_acquire_owned() else {
            let text = "Too many clients are listening for changes. Try again later.";
            return (StatusCode::SERVICE_UNAVAILABLE, text).into_response();
        };
        let stopping = self.stopping.clone();
        let cut = async move {
            let _held_until_the_stream_is_dropped = slot;
            stopping.cancelled().await;
            tokio::time::sleep(LAST_RESULT_TIME).await;
        };
        let response = protocol(request).await;
        response.map(|body| Body::from_stream(body.into_data_stream().take_until(cut)))
    }
}
