//! MCP over Streamable HTTP, without sessions: any replica can answer any request.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::task::{Context, Poll};

use axum::Router;
use axum::body::Bytes;
use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use futures_util::future::BoxFuture;
use http::request::Parts;
use http::{StatusCode, header};
use rmcp::ServerHandler;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;

use crate::call::Caller;
use crate::mcp::{Server, mend_arguments};
use crate::registry::Registry;
use crate::serve::{listen, signals};

const TOKEN_VARIABLE: &str = "TOOLSPEC_BEARER_TOKEN";
const MAX_BODY_BYTES: usize = 4 << 20;

type Authenticate =
    Box<dyn Fn(&Parts) -> BoxFuture<'static, Result<Caller, Response>> + Send + Sync>;

/// Who may reach the tools over HTTP.
///
/// By default only requests addressed to localhost get in, from no web page but localhost's, and
/// with the bearer token in `TOOLSPEC_BEARER_TOKEN` if that is set. A caller has no scopes unless
/// [`Self::authenticate`], or a layer of yours that inserts a [`Caller`], grants them.
///
/// ```
/// use toolspec::http::Http;
///
/// fn mount(app: axum::Router, registry: toolspec::Registry) -> std::io::Result<axum::Router> {
///     let tools = Http::new().allow_hosts(["tools.example.com"]).service(registry)?;
///     Ok(app.nest_service("/mcp", tools))
/// }
/// ```
#[must_use]
pub struct Http {
    hosts: Vec<String>,
    origins: Vec<String>,
    token: Option<String>,
    authenticate: Option<Authenticate>,
    allows_unauthenticated: bool,
}

type Answering = BoxFuture<'static, Result<Response, Infallible>>;

/// The MCP endpoint as a tower service. It answers at whatever path it is mounted. Cloning is cheap.
#[derive(Clone)]
pub struct HttpService(Arc<dyn Fn(Request) -> Answering + Send + Sync>);

impl tower::Service<Request> for HttpService {
    type Response = Response;
    type Error = Infallible;
    type Future = Answering;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request) -> Answering {
        self.0(request)
    }
}

impl Default for Http {
    fn default() -> Self {
        Self::new()
    }
}

impl Http {
    /// The safe defaults.
    pub fn new() -> Self {
        Self {
            hosts: ["localhost", "127.0.0.1", "::1"].map(String::from).into(),
            origins: ["http://localhost:*", "http://127.0.0.1:*", "http://[::1]:*"]
                .map(String::from)
                .into(),
            token: std::env::var_os(TOKEN_VARIABLE)
                .map(|token| token.to_string_lossy().trim().into()),
            authenticate: None,
            allows_unauthenticated: false,
        }
    }

    /// Also takes these `Host` headers, such as `tools.example.com`. Without a port, any port matches.
    pub fn allow_hosts<S: Into<String>>(mut self, hosts: impl IntoIterator<Item = S>) -> Self {
        self.hosts.extend(hosts.into_iter().map(Into::into));
        self
    }

    /// Also takes requests from pages of these origins, such as `https://app.example.com`. Write
    /// `:*` for any port.
    pub fn allow_origins<S: Into<String>>(mut self, origins: impl IntoIterator<Item = S>) -> Self {
        // rmcp would take a missing port for any port.
        let with_port = |origin: String| {
            let url = url::Url::parse(&origin).ok();
            url.and_then(|url| {
                Some(format!(
                    "{}://{}:{}",
                    url.scheme(),
                    url.host()?,
                    url.port_or_known_default()?
                ))
            })
            .unwrap_or(origin)
        };
        self.origins
            .extend(origins.into_iter().map(Into::into).map(with_port));
        self
    }

    /// Requires this bearer token, in place of `TOOLSPEC_BEARER_TOKEN`.
    pub fn bearer_token(self, token: impl Into<String>) -> Self {
        Self {
            token: Some(token.into()),
            ..self
        }
    }

    /// Turns each request into a [`Caller`], or refuses it with a response. It runs after the
    /// bearer token is checked.
    ///
    /// ```
    /// use axum::http::StatusCode;
    /// use toolspec::{Caller, http::Http};
    ///
    /// let http = Http::new().authenticate(|request| {
    ///     let user = request.headers.get("x-verified-user").and_then(|user| user.to_str().ok());
    ///     let caller = user.map(|user| Caller::named(user).with_scopes(["read"]));
    ///     async { caller.ok_or(StatusCode::UNAUTHORIZED) }
    /// });
    /// ```
    pub fn authenticate<F, R>(self, hook: impl Fn(&Parts) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Caller, R>> + Send + 'static,
        R: IntoResponse,
    {
        let hook: Authenticate = Box::new(move |request| {
            let caller = hook(request);
            Box::pin(async { caller.await.map_err(IntoResponse::into_response) })
        });
        Self {
            authenticate: Some(hook),
            ..self
        }
    }

    /// Lets [`Self::serve`] listen beyond loopback with neither a token nor a hook, as behind a
    /// gateway that authenticates.
    pub fn allow_unauthenticated(self) -> Self {
        Self {
            allows_unauthenticated: true,
            ..self
        }
    }

    /// The endpoint, for `Router::nest_service`. Tools can take what your layers insert into the
    /// request as [`Extension`](crate::Extension).
    ///
    /// # Errors
    /// If the bearer token is set, but empty.
    pub fn service(self, registry: Registry) -> io::Result<HttpService> {
        self.service_for(Server::new(registry))
    }

    /// As [`Self::service`], for a `ServerHandler` of your own. It is cloned for each request.
    ///
    /// # Errors
    /// If the bearer token is set, but empty.
    pub fn service_for<H: ServerHandler + Clone>(self, handler: H) -> io::Result<HttpService> {
        if self.token.as_deref() == Some("") {
            return Err(io::Error::other(format!(
                "{TOKEN_VARIABLE} is set but empty; give it a long random value, or unset it"
            )));
        }
        let config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .with_allowed_hosts(&self.hosts)
            .with_allowed_origins(&self.origins)
            .with_max_request_body_bytes(MAX_BODY_BYTES);
        let mcp = StreamableHttpService::new(
            move || Ok(handler.clone()),
            Arc::new(NeverSessionManager::default()),
            config,
        );
        let shared = Arc::new((self, mcp));
        Ok(HttpService(Arc::new(move |request| {
            let shared = Arc::clone(&shared);
            Box::pin(async move {
                let (http, mcp) = &*shared;
                let (request, body) = match http.admit(request).await {
                    Ok(admitted) => admitted,
                    Err(refusal) => return Ok(refusal),
                };
                let request = mended(request, body);
                Ok(Box::pin(mcp.handle(request)).await.into_response())
            })
        })))
    }

    /// Serves the endpoint at `/mcp` until SIGTERM or Ctrl-C, then gives calls in flight 30 seconds.
    ///
    /// # Errors
    /// If the listener is not on loopback and nothing authenticates, or `TimedOut` if calls were cut off.
    pub fn serve(
        self,
        registry: Registry,
        listener: TcpListener,
    ) -> BoxFuture<'static, io::Result<()>> {
        Box::pin(async move {
            let address = listener.local_addr()?;
            if !address.ip().to_canonical().is_loopback()
                && self.token.is_none()
                && self.authenticate.is_none()
                && !self.allows_unauthenticated
            {
                let remedy = format!(
                    "set {TOKEN_VARIABLE}, or pass --allow-unauthenticated if a gateway in front authenticates"
                );
                return Err(io::Error::other(format!(
                    "anyone who can reach {address} could call the tools; {remedy}"
                )));
            }
            // DNS rebinding needs a name, so the listener's own address is safe to allow.
            let own = Some(address.ip())
                .filter(|ip| !ip.is_unspecified())
                .map(|ip| ip.to_string());
            let http = self.allow_hosts(own);
            let hosts = http.hosts.join(", ");
            let service = http.service(registry)?;
            let router = Router::new()
                .route_service("/mcp", service.clone())
                .route_service("/mcp/", service);
            tracing::info!(
                "serving MCP at http://{address}/mcp for the hosts {hosts}; --allow-host adds more"
            );
            listen::serve(listener, router, async {
                tokio::time::sleep(signals::DRAIN_TIME).await
            })
            .await
        })
    }

    async fn admit(&self, request: Request) -> Result<(Parts, Bytes), Response> {
        let (mut parts, body) = request.into_parts();
        if self
            .token
            .as_ref()
            .is_some_and(|token| !bool::from(bearer(&parts).ct_eq(token.as_bytes())))
        {
            return Err((
                StatusCode::UNAUTHORIZED,
                [(header::WWW_AUTHENTICATE, "Bearer")],
                "A valid bearer token is required.",
            )
                .into_response());
        }
        if let Some(authenticate) = &self.authenticate {
            let caller = authenticate(&parts).await?;
            parts.extensions.insert(caller);
        }
        Ok((
            parts,
            listen::read_body(body, MAX_BODY_BYTES)
                .await
                .map_err(IntoResponse::into_response)?,
        ))
    }
}

fn bearer(request: &Parts) -> &[u8] {
    let header = request
        .headers
        .get(header::AUTHORIZATION)
        .map(|header| header.as_bytes())
        .unwrap_or_default();
    header
        .split_at_checked("Bearer ".len())
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case(b"Bearer "))
        .map_or(&[], |(_, token)| token.trim_ascii())
}

/// The request, with its arguments [mended](mend_arguments) if they need it.
fn mended(mut request: Parts, body: Bytes) -> Request {
    let mut message = serde_json::from_slice(&body).unwrap_or_default();
    if !mend_arguments(&mut message) {
        return Request::from_parts(request, body.into());
    }
    request.headers.remove(header::CONTENT_LENGTH);
    Request::from_parts(request, message.to_string().into())
}
