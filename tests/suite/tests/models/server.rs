//! A scripted HTTP API on loopback.

use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use serde_json::Value;

#[derive(Clone)]
pub(crate) struct Request {
    pub(crate) path: String,
    pub(crate) headers: HeaderMap,
    pub(crate) body: Value,
}

pub(crate) struct Server {
    /// The base URL, which ends in `/v1`.
    pub(crate) url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    /// `answer` gets each request's body, and how many requests came before it.
    pub(crate) async fn start(
        answer: impl Fn(&Value, usize) -> Response + Clone + Send + Sync + 'static,
    ) -> Self {
        let requests = Arc::new(Mutex::new(Vec::new()));
        let seen = Arc::clone(&requests);
        let handler = move |uri: Uri, headers: HeaderMap, body: String| async move {
            let body = serde_json::from_str(&body).unwrap();
            let mut seen = seen.lock().unwrap();
            let response = answer(&body, seen.len());
            let path = uri.path().into();
            seen.push(Request {
                path,
                headers,
                body,
            });
            response
        };
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let router = axum::Router::new().fallback(handler);
        tokio::spawn(async { axum::serve(listener, router).await });
        Self { url, requests }
    }

    pub(crate) fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}
