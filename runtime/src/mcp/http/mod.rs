//! MCP over Streamable HTTP, without sessions: any replica can answer any request.
//!
//! [`Http`] holds the settings. It either runs a whole server, or gives an [`HttpService`] to
//! mount in an axum app of your own.

mod access;
mod allowed;
mod message;
#[cfg(feature = "oauth")]
mod oauth;
mod server;
mod service;
mod subscriptions;

use std::{fmt, io};

use axum::Router;
use axum::response::IntoResponse;
use futures_util::future::BoxFuture;
use http::request::Parts;
use rmcp::ServerHandler;
use tokio::net::TcpListener;

use self::access::AccessSettings;
#[cfg(feature = "oauth")]
pub use self::oauth::{Claims, OAuth};
pub use self::service::HttpService;
use self::service::{Protocol, protocol_of};
use super::{Server, Tasks};
use crate::call::Caller;
use crate::registry::Registry;

/// Who may reach the tools over HTTP, and what is served beside them.
///
/// By default only requests addressed to localhost get in, from no web page but localhost's, and
/// with the bearer token in `TOOLSPEC_BEARER_TOKEN` if that is set. A caller has no scopes unless
/// OAuth, [`Self::authenticate`], or a layer of yours that inserts a [`Caller`], grants them.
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
    access: AccessSettings,
    allows_unauthenticated: bool,
    routes: Router,
    tasks: Option<Tasks>,
    handler: Option<Box<dyn FnOnce(Server) -> Protocol + Send>>,
}

impl Http {
    /// The safe defaults.
    pub fn new() -> Self {
        Self {
            hosts: allowed::LOCAL_HOSTS.map(String::from).into(),
            origins: allowed::LOCAL_ORIGINS.map(String::from).into(),
            access: AccessSettings::from_env(),
            allows_unauthenticated: false,
            routes: Router::new(),
            tasks: None,
            handler: None,
        }
    }

    /// Also takes these `Host` headers, such as `tools.example.com`. Without a port, any port matches.
    pub fn allow_hosts<S: Into<String>>(mut self, hosts: impl IntoIterator<Item = S>) -> Self {
        self.hosts.extend(hosts.into_iter().map(Into::into));
        self
    }

    /// Also takes requests from pages of these origins, such as `https://app.example.com`, and
    /// lets those pages read the answers (CORS). Write `:*` for any port.
    pub fn allow_origins<S: Into<String>>(mut self, origins: impl IntoIterator<Item = S>) -> Self {
        self.origins.extend(origins.into_iter().map(Into::into));
        self
    }

    /// Requires this bearer token, in place of `TOOLSPEC_BEARER_TOKEN`.
    pub fn bearer_token(mut self, token: impl Into<String>) -> Self {
        self.access.token = Some(token.into());
        self
    }

    /// Requires an access token of this identity provider. See [`OAuth`].
    #[cfg(feature = "oauth")]
    pub fn oauth(mut self, oauth: OAuth) -> Self {
        self.access.oauth = Some(oauth);
        self
    }

    /// Turns the claims of each valid OAuth token into a [`Caller`], or refuses the request with a
    /// response. Without it, the caller is [`Claims::caller`]. Without OAuth, it never runs.
    ///
    /// ```
    /// use axum::http::StatusCode;
    /// use toolspec::http::Http;
    ///
    /// #[derive(Clone)]
    /// struct Tenant(String);
    ///
    /// let http = Http::new().map_claims(async |claims| {
    ///     let tenant = claims.get("org_id").and_then(|id| id.as_str());
    ///     let tenant = Tenant(tenant.ok_or(StatusCode::FORBIDDEN)?.to_owned());
    ///     Ok::<_, StatusCode>(claims.caller().with_extension(tenant))
    /// });
    /// ```
    #[cfg(feature = "oauth")]
    pub fn map_claims<F, R>(mut self, hook: impl Fn(Claims) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Caller, R>> + Send + 'static,
        R: IntoResponse,
    {
        self.access.map_claims = Some(Box::new(move |claims| access::boxed(hook(claims))));
        self
    }

    /// Turns each request into a [`Caller`], or refuses it with a response. It runs after the
    /// bearer token or the OAuth token is checked.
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
    pub fn authenticate<F, R>(mut self, hook: impl Fn(&Parts) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Caller, R>> + Send + 'static,
        R: IntoResponse,
    {
        self.access.authenticate = Some(Box::new(move |request| access::boxed(hook(request))));
        self
    }

    /// Lets [`Self::serve`] listen beyond loopback without authentication, as behind a gateway that
    /// authenticates.
    pub fn allow_unauthenticated(mut self) -> Self {
        self.allows_unauthenticated = true;
        self
    }

    /// Has [`Self::serve`] answer these routes too, beside `/mcp` and `/healthz`. **They need no
    /// token**, so give them a layer of your own if they are not public.
    ///
    /// ```
    /// use axum::{Router, routing::get};
    ///
    /// let routes = Router::new().route("/version", get(async || "1.4.0"));
    /// let http = toolspec::http::Http::new().routes(routes);
    /// ```
    ///
    /// # Panics
    /// As `Router::merge`, if an earlier call gave one of these routes.
    pub fn routes(mut self, routes: Router) -> Self {
        self.routes = self.routes.merge(routes);
        self
    }

    /// Where tasks are kept, as [`Server::with_tasks`] sets it.
    pub fn tasks(mut self, tasks: Tasks) -> Self {
        self.tasks = Some(tasks);
        self
    }

    /// Serves the `ServerHandler` that `wrap` builds around the tools' [`Server`], to add resources
    /// or prompts. The handler is cloned for each request.
    pub fn handler<H>(mut self, wrap: impl FnOnce(Server) -> H + Send + 'static) -> Self
    where
        H: ServerHandler + Clone,
    {
        self.handler = Some(Box::new(|server| protocol_of(wrap(server))));
        self
    }

    /// The endpoint, for `Router::nest_service`. Tools can take what your layers insert into the
    /// request as [`Extension`](crate::Extension).
    ///
    /// # Errors
    /// If a setting is faulty, such as an empty bearer token or an origin without a scheme.
    pub fn service(mut self, registry: Registry) -> io::Result<HttpService> {
        let server = self.server_of(registry);
        self.service_on(server)
    }

    /// As [`Self::service`], for a `ServerHandler` of your own. It is cloned for each request.
    ///
    /// # Errors
    /// As [`Self::service`].
    pub fn service_for<H: ServerHandler + Clone>(self, handler: H) -> io::Result<HttpService> {
        HttpService::new(self, protocol_of(handler), None)
    }

    /// Serves the endpoint at `/mcp`, with `/healthz` and the [routes](Self::routes), until SIGTERM
    /// or Ctrl-C. Calls in flight then get 30 seconds, or until a second signal.
    ///
    /// # Errors
    /// As [`Self::service`]; if the listener is not on loopback and nothing authenticates; if the
    /// tasks' store cannot be reached; or `TimedOut` if calls were cut off.
    pub fn serve(
        self,
        registry: Registry,
        listener: TcpListener,
    ) -> BoxFuture<'static, io::Result<()>> {
        Box::pin(server::run(self, registry, listener))
    }

    fn server_of(&mut self, registry: Registry) -> Server {
        match self.tasks.take() {
            Some(tasks) => Server::new(registry).with_tasks(tasks),
            None => Server::new(registry),
        }
    }

    fn service_on(mut self, server: Server) -> io::Result<HttpService> {
        let registry = server.registry().clone();
        let protocol = match self.handler.take() {
            Some(wrap) => wrap(server),
            None => protocol_of(server),
        };
        HttpService::new(self, protocol, Some(&registry))
    }
}

impl Default for Http {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Http {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Http")
            .field("hosts", &self.hosts)
            .field("origins", &self.origins)
            .field("authenticates", &self.access.authenticates())
            .finish_non_exhaustive()
    }
}
