//! The way of one request: `Host` and `Origin`, CORS, authentication, the body, and then rmcp.

use std::convert::Infallible;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;
use std::{fmt, io};

use axum::body::Bytes;
use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use http::{Method, header};
use http_body_util::Full;
use rmcp::ServerHandler;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tower::{Layer, ServiceExt};
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use super::access::Access;
use super::allowed::Allowed;
use super::subscriptions::{self, Subscriptions};
use super::{Http, message};
use crate::registry::Registry;
use crate::serve::listen;

const MAX_BODY_BYTES: usize = 4 << 20;
/// How long a browser may remember a preflight.
const PREFLIGHT_TIME: Duration = Duration::from_secs(600);

/// rmcp's HTTP service, with the type of its handler erased.
pub(super) type Protocol =
    Box<dyn Fn(Request<Full<Bytes>>) -> BoxFuture<'static, Response> + Send + Sync>;

pub(super) fn protocol_of<H: ServerHandler + Clone>(handler: H) -> Protocol {
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(MAX_BODY_BYTES)
        // `Allowed` checks these, because they have to come before authentication.
        .disable_allowed_hosts()
        .disable_allowed_origins();
    let sessions = Arc::new(NeverSessionManager::default());
    let service = StreamableHttpService::new(move || Ok(handler.clone()), sessions, config);
    let service = Arc::new(service);
    Box::new(move |request| {
        let service = Arc::clone(&service);
        Box::pin(async move { service.handle(request).await.into_response() })
    })
}

/// The MCP endpoint as a tower service. It answers at whatever path it is mounted. Cloning is cheap.
#[derive(Clone)]
pub struct HttpService(Arc<Endpoint>);

struct Endpoint {
    allowed: Allowed,
    cors: CorsLayer,
    access: Access,
    subscriptions: Subscriptions,
    protocol: Protocol,
    /// Unknown if the handler is wholly a team's own.
    registry: Option<Registry>,
}

impl HttpService {
    pub(super) fn new(
        http: Http,
        protocol: Protocol,
        tools: Option<&Registry>,
    ) -> io::Result<Self> {
        let access = Access::new(http.access, tools)?;
        let mut hosts = http.hosts;
        hosts.extend(access.public_host());
        Ok(Self(Arc::new(Endpoint {
            allowed: Allowed::new(&hosts, &http.origins)?,
            // `Allowed` has refused every other origin by the time that this runs.
            cors: cors(),
            access,
            subscriptions: Subscriptions::new(),
            protocol,
            registry: tools.cloned(),
        })))
    }

    /// The routes at which OAuth clients learn where to sign in. Merge them into the root of your
    /// app, outside its authentication. Without [`Http::oauth`] there are none.
    ///
    /// ```
    /// use toolspec::http::{Http, OAuth};
    ///
    /// fn mount(app: axum::Router, registry: toolspec::Registry) -> std::io::Result<axum::Router> {
    ///     let oauth = OAuth::new("https://login.example.com", "https://example.com/api/mcp");
    ///     let tools = Http::new().oauth(oauth).service(registry)?;
    ///     Ok(app.merge(tools.oauth_routes()).nest_service("/api/mcp", tools))
    /// }
    /// ```
    #[cfg(feature = "oauth")]
    pub fn oauth_routes<S: Clone + Send + Sync + 'static>(&self) -> axum::Router<S> {
        self.0.access.oauth_routes().with_state(())
    }

    /// Ends the streams on which clients wait for changes (`subscriptions/listen`). Call it when
    /// your app begins to shut down, or it will wait for those clients. Calls in flight go on.
    ///
    /// ```no_run
    /// # async fn serve(tools: toolspec::http::HttpService, listener: tokio::net::TcpListener) -> std::io::Result<()> {
    /// let app = axum::Router::new().nest_service("/mcp", tools.clone());
    /// let shutdown = async move {
    ///     let _ = tokio::signal::ctrl_c().await;
    ///     tools.begin_shutdown();
    /// };
    /// axum::serve(listener, app).with_graceful_shutdown(shutdown).await
    /// # }
    /// ```
    pub fn begin_shutdown(&self) {
        self.0.subscriptions.end_all();
        if let Some(registry) = &self.0.registry {
            registry.begin_shutdown();
        }
    }

    pub(super) fn allowed(&self) -> &Allowed {
        &self.0.allowed
    }

    pub(super) fn respond(&self, request: Request) -> BoxFuture<'static, Response> {
        let endpoint = Arc::clone(&self.0);
        if let Err(refusal) = endpoint.allowed.check(&request) {
            return std::future::ready(refusal.into_response()).boxed();
        }
        if !request.headers().contains_key(header::ORIGIN) {
            return endpoint.answer(request).boxed();
        }
        let answer = tower::service_fn(move |request| {
            let response = Arc::clone(&endpoint).answer(request);
            response.map(Ok::<_, Infallible>)
        });
        let response = self.0.cors.layer(answer).oneshot(request);
        response.map(IntoResponse::into_response).boxed()
    }
}

impl Endpoint {
    async fn answer(self: Arc<Self>, request: Request) -> Response {
        let answer = self.try_answer(request).await;
        answer.unwrap_or_else(|refusal| refusal)
    }

    async fn try_answer(&self, request: Request) -> Result<Response, Response> {
        let (mut parts, body) = request.into_parts();
        let admission = self.access.admit(&mut parts).await?;
        let body = listen::read_body(body, MAX_BODY_BYTES).await;
        let body = body.map_err(IntoResponse::into_response)?;
        let request = message::prepare(parts, body).map_err(IntoResponse::into_response)?;
        if subscriptions::is_wanted_by(&request) {
            return Ok(self.subscriptions.open(request, &self.protocol).await);
        }
        let response = (self.protocol)(request).await;
        Ok(admission.step_up_challenge().unwrap_or(response))
    }
}

/// Lets the page that sent a request read its answer.
pub(super) fn cors() -> CorsLayer {
    CorsLayer::new()
        .allow_origin(AllowOrigin::mirror_request())
        .allow_methods([Method::GET, Method::POST, Method::DELETE])
        // The names of `Mcp-Param-*` headers come from the tools, so there is no fixed list.
        .allow_headers(AllowHeaders::mirror_request())
        .allow_private_network(true)
        .expose_headers([header::WWW_AUTHENTICATE, header::RETRY_AFTER])
        .max_age(PREFLIGHT_TIME)
}

impl tower::Service<Request> for HttpService {
    type Response = Response;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Response, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request) -> Self::Future {
        self.respond(request).map(Ok).boxed()
    }
}

impl fmt::Debug for HttpService {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("HttpService")
            .field("hosts", &self.0.allowed.hosts())
            .finish_non_exhaustive()
    }
}
