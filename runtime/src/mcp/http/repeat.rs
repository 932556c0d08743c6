//! Answers a [plain] call directly once rmcp has let an equal one through.
//!
//! rmcp's HTTP service starts a message loop for every request. Whether it admits a call depends
//! only on some headers, the tool's name and the protocol's keys in `_meta`, so its verdict is
//! remembered by those, and none of its checks is written again here. Our own authentication has
//! already run.

use std::collections::HashMap;
use std::sync::{PoisonError, RwLock};

use axum::response::{IntoResponse, Response};
use http::request::Parts;
use http::{Method, header};
use rmcp::model::{CallToolRequest, JsonRpcRequest, RequestMetaObject};

use crate::mcp::{Admission, Server, plain};

const MAX_REMEMBERED: usize = 4096;
const MAX_KEY_BYTES: usize = 2048;
/// The other keys of `_meta`, such as a progress token or a trace id, differ from call to call.
const PROTOCOL_META: &str = "io.modelcontextprotocol/";

pub(super) struct Repeats {
    server: Server,
    admitted: RwLock<HashMap<Vec<u8>, Admission>>,
}

impl Repeats {
    pub(super) fn new(server: Server) -> Self {
        Self {
            server,
            admitted: RwLock::default(),
        }
    }

    /// The response, or else the request, for rmcp to answer.
    pub(super) async fn answer(
        &self,
        mut request: Parts,
        JsonRpcRequest {
            id,
            request: mut call,
            ..
        }: JsonRpcRequest<CallToolRequest>,
    ) -> Result<Response, Parts> {
        if request.method != Method::POST || plain::needs_the_loop(&self.server, &call) {
            return Err(request);
        }
        let key = key(&request, &call);
        // A hidden tool is a protocol error, and rmcp chooses the status of those.
        if key.len() > MAX_KEY_BYTES || !self.server.has_tool_for(&call.params.name, &request) {
            return Err(request);
        }
        let known = self
            .admitted
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&key)
            .and_then(|known| known.0.get().cloned());
        let Some(peer) = known else {
            request.extensions.insert(self.watch(key));
            return Err(request);
        };
        let mut context = plain::context(id, &mut call, peer);
        context.extensions.insert(request);
        Ok((
            [(header::CONTENT_TYPE, "application/json")],
            plain::answer(&self.server, call, context).await,
        )
            .into_response())
    }

    fn watch(&self, key: Vec<u8>) -> Admission {
        let mut admitted = self
            .admitted
            .write()
            .unwrap_or_else(PoisonError::into_inner);
        if admitted.len() == MAX_REMEMBERED {
            admitted.clear();
        }
        admitted.entry(key).or_default().clone()
    }
}

/// Header values hold no line break, and JSON holds none either, so no two requests run together.
fn key(request: &Parts, call: &CallToolRequest) -> Vec<u8> {
    let is_read = |name: &str| {
        ["host", "origin", "accept", "content-type"].contains(&name) || name.starts_with("mcp-")
    };
    let mut key = Vec::with_capacity(512);
    for (name, value) in request
        .headers
        .iter()
        .filter(|(name, _)| is_read(name.as_str()))
    {
        [name.as_str().as_bytes(), b":", value.as_bytes(), b"\n"]
            .into_iter()
            .for_each(|piece| key.extend_from_slice(piece));
    }
    let meta = call
        .extensions
        .get::<RequestMetaObject>()
        .into_iter()
        .flat_map(|meta| meta.iter());
    let rest = (
        request.uri.authority().map(|authority| authority.as_str()),
        &call.params.name,
        meta.filter(|(key, _)| key.starts_with(PROTOCOL_META))
            .collect::<Vec<_>>(),
    );
    serde_json::to_writer(&mut key, &rest).expect("strings and JSON values always serialize");
    key
}
