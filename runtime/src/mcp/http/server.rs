//! The whole server: the endpoint at `/mcp`, a team's routes beside it, and the wait at the end.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::response::IntoResponse;
use futures_util::FutureExt;
use tokio::net::TcpListener;
use tower_http::timeout::DeadlineBody;

use super::access::TOKEN_VARIABLE;
use super::{Http, HttpService};
use crate::registry::Registry;
use crate::serve::connection::Handler;
use crate::serve::listen;

pub(super) async fn run(
    mut http: Http,
    registry: Registry,
    listener: TcpListener,
) -> io::Result<()> {
    let address = listener.local_addr()?;
    refuse_open_door(&http, address)?;
    // DNS rebinding needs a name, so the listener's own address is safe to allow.
    if !address.ip().is_unspecified() {
        http.hosts.push(address.ip().to_string());
    }
    let routes = std::mem::take(&mut http.routes);
    let server = http.server_of(registry.clone());
    server.connect().await?;
    let service = http.service_on(server)?;

    let hosts = service.allowed().hosts();
    tracing::info!(
        "serving MCP at http://{address}/mcp for the hosts {hosts}; --allow-host adds more"
    );
    let handler = route(service.clone(), routes);
    let on_stop = || service.begin_shutdown();
    listen::serve_handler(listener, handler, on_stop, registry.idle()).await
}

fn refuse_open_door(http: &Http, address: SocketAddr) -> io::Result<()> {
    let is_local = address.ip().to_canonical().is_loopback();
    if is_local || http.access.authenticates() || http.allows_unauthenticated {
        return Ok(());
    }
    Err(io::Error::other(format!(
        "anyone who can reach {address} could call the tools; set {TOKEN_VARIABLE}, \
         or pass --allow-unauthenticated if a gateway in front authenticates"
    )))
}

/// The endpoint is matched by hand, which spares each call the router's clones and boxes.
fn route(service: HttpService, routes: Router) -> Handler {
    #[cfg(feature = "oauth")]
    let routes = routes.merge(service.oauth_routes());
    let routes = listen::handler_of(routes);
    Arc::new(move |request| {
        if matches!(request.uri().path(), "/mcp" | "/mcp/") {
            return service.respond(request);
        }
        match service.allowed().check_host_name(&request) {
            Ok(()) => {
                routes(request.map(|body| Body::new(DeadlineBody::new(listen::BODY_TIME, body))))
            }
            Err(refusal) => std::future::ready(refusal.into_response()).boxed(),
        }
    })
}
