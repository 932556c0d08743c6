//! A stand-in for the Jilingtu platform, with faults on request.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::IntoResponse;
use serde_json::{Value, json};

pub const SECRET: &str = "app-secret";
pub const TOKEN: &str = "app-token";

#[derive(Clone, Copy)]
pub enum Fault {
    Refuse(u16),
    /// The change is made, and the answer says that it failed.
    LoseTheAnswer,
}

#[derive(Default)]
pub struct Books {
    pub tools: Vec<Value>,
    pub results: Vec<Value>,
    pub changes: Vec<Method>,
    /// For the next requests other than GET.
    pub faults: VecDeque<Fault>,
    /// In place of the list.
    pub list: Option<Value>,
}

pub struct Platform {
    pub url: String,
    books: Arc<Mutex<Books>>,
}

impl Platform {
    pub async fn start() -> Self {
        let (listener, books) = (
            tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap(),
            Arc::default(),
        );
        let url = format!("http://{}/api/", listener.local_addr().unwrap());
        tokio::spawn(
            axum::serve(
                listener,
                axum::Router::new()
                    .fallback(answer)
                    .with_state(Arc::clone(&books)),
            )
            .into_future(),
        );
        Self { url, books }
    }

    pub fn books(&self) -> MutexGuard<'_, Books> {
        self.books.lock().unwrap()
    }

    pub fn environment(&self) -> [(&str, &str); 3] {
        [
            ("JLT_APP_SECRET", SECRET),
            ("JLT_APP_TOKEN", TOKEN),
            ("JLT_BASE_URL", &self.url),
        ]
    }
}

async fn answer(
    State(books): State<Arc<Mutex<Books>>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: String,
) -> impl IntoResponse {
    let reply = |status, body: Value| {
        (
            StatusCode::from_u16(status).unwrap(),
            [("retry-after", "0")],
            body.to_string(),
        )
    };
    let (mut books, mut body) = (
        books.lock().unwrap(),
        serde_json::from_str(&body).unwrap_or(Value::Null),
    );
    let authorization = headers["authorization"].to_str().unwrap();
    if authorization != format!("Bearer {TOKEN}") {
        return reply(401, json!({ "unknown": authorization }));
    }
    if method == Method::GET {
        return reply(
            200,
            books
                .list
                .clone()
                .unwrap_or_else(|| json!({ "data": books.tools })),
        );
    }
    let fault = books.faults.pop_front();
    if let Some(Fault::Refuse(status)) = fault {
        return reply(status, json!({"error": "refused"}));
    }
    let item = uri
        .path()
        .strip_prefix("/api/tools")
        .unwrap()
        .trim_start_matches('/');
    let place = books
        .tools
        .iter()
        .position(|tool| item.parse().ok() == tool["id"].as_u64());
    match (item, &method) {
        ("result", _) => books.results.push(body),
        ("", _) => {
            body["id"] = (1 + books
                .tools
                .iter()
                .filter_map(|tool| tool["id"].as_u64())
                .max()
                .unwrap_or(0))
            .into();
            books.tools.push(body);
        }
        (_, &Method::DELETE) => drop(books.tools.remove(place.unwrap())),
        _ => books.tools[place.unwrap()]
            .as_object_mut()
            .unwrap()
            .append(body.as_object_mut().unwrap()),
    }
    books.changes.push(method);
    reply(if fault.is_some() { 502 } else { 200 }, json!({}))
}
