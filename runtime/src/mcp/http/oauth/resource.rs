//! This server as OAuth clients meet it: its metadata, its challenges, and its verdict on a token.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use anyhow::{Context, ensure};
use axum::Router;
use axum::response::{IntoResponse, Response};
use http::{StatusCode, header};
use jsonwebtoken::Validation;
use serde_json::json;

use super::discovery::{Discovery, secure_url};
use super::issuer::{Issuer, REST_TIME, Unavailable};
use super::keys::{self, Fault};
use super::{Claims, OAuth};
use crate::call::Caller;
use crate::call::caller::StepUp;
use crate::mcp::http::service::cors;
use crate::registry::Registry;

const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";

pub(crate) struct ResourceServer {
    issuer: Issuer,
    rules: Validation,
    host: String,
    metadata_path: String,
    metadata_url: String,
    settings: OAuth,
    /// Their scopes are read each time, since tools may be added while serving.
    tools: Option<Registry>,
}

enum Refusal {
    Invalid(Fault),
    Unavailable,
}

impl ResourceServer {
    /// Checks the settings, and begins to fetch the keys. An issuer that is down is no error.
    pub(crate) fn start(oauth: &OAuth, tools: Option<&Registry>) -> io::Result<Arc<Self>> {
        let server =
            Self::new(oauth, tools).map_err(|error| io::Error::other(format!("{error:#}")))?;
        // jsonwebtoken would panic if another crate turned its second backend on. A backend that
        // the program has installed stays.
        let _ = jsonwebtoken::crypto::aws_lc::DEFAULT_PROVIDER.install_default();
        if tokio::runtime::Handle::try_current().is_ok() {
            server.issuer.start_fetch();
        }
        Ok(Arc::new(server))
    }

    fn new(oauth: &OAuth, tools: Option<&Registry>) -> anyhow::Result<Self> {
        let resource = secure_url(&oauth.resource).context("the OAuth resource is faulty")?;
        // axum panics at such a route.
        ensure!(
            !resource.path().contains("/:") && !resource.path().contains("/*"),
            "the OAuth resource is faulty: no segment of its path may start with `:` or `*`"
        );
        let discovery = Arc::new(Discovery::new(&oauth.issuer)?);
        let issuer = Issuer::new(Box::new(move || {
            let discovery = Arc::clone(&discovery);
            Box::pin(async move { discovery.fetch_keys().await })
        }));

        let tool_scopes = tools.into_iter().flat_map(Registry::scopes);
        for scope in tool_scopes.chain(oauth.scopes.iter().flatten().cloned()) {
            ensure!(
                is_scope_token(&scope),
                "OAuth cannot name the scope {scope:?}: use ASCII without spaces, quotes or backslashes"
            );
        }

        let metadata_path = format!("{METADATA_PATH}{}", resource.path().trim_end_matches('/'));
        Ok(Self {
            issuer,
            rules: keys::rules(&oauth.issuer, &audiences(oauth)?),
            host: resource.host_str().unwrap_or_default().to_owned(),
            metadata_url: resource.origin().ascii_serialization() + &metadata_path,
            metadata_path,
            settings: oauth.clone(),
            tools: tools.cloned(),
        })
    }

    /// The tools' scopes, but for any of a tool added since the start that OAuth cannot name.
    fn tool_scopes(&self) -> BTreeSet<String> {
        let scopes = self.tools.iter().flat_map(Registry::scopes);
        scopes.filter(|scope| is_scope_token(scope)).collect()
    }

    /// What a client asks for when it first signs in.
    fn first_scopes(&self) -> BTreeSet<String> {
        match &self.settings.scopes {
            Some(scopes) => scopes.iter().cloned().collect(),
            None if self.settings.steps_up => BTreeSet::new(),
            None => self.tool_scopes(),
        }
    }

    fn metadata(&self) -> impl IntoResponse + use<> {
        let mut metadata = json!({
            "resource": self.settings.resource,
            "authorization_servers": [self.settings.issuer],
            "bearer_methods_supported": ["header"],
        });
        let first_scopes = self.first_scopes();
        if !first_scopes.is_empty() {
            metadata["scopes_supported"] = json!(first_scopes);
        }
        (
            [(header::CONTENT_TYPE, "application/json")],
            metadata.to_string(),
        )
    }

    pub(crate) fn host(&self) -> &str {
        &self.host
    }

    /// The metadata, at both paths that clients try. It is public, so any page may read it.
    pub(crate) fn routes(self: &Arc<Self>) -> Router {
        let server = Arc::clone(self);
        let metadata = move || std::future::ready(server.metadata());
        let metadata = axum::routing::get(metadata).layer(cors());
        let mut routes = Router::new();
        if self.metadata_path != METADATA_PATH {
            routes = routes.route(&self.metadata_path, metadata.clone());
        }
        routes.route(METADATA_PATH, metadata)
    }

    /// The token's claims, or the 401 or 503 that refuses the request.
    pub(crate) async fn verify(&self, token: Option<&[u8]>) -> Result<Claims, Response> {
        let Some(token) = token else {
            let challenge = self.challenge(&[], &self.first_scopes());
            return Err((StatusCode::UNAUTHORIZED, challenge, "Sign in first.").into_response());
        };
        self.claims_of(token)
            .await
            .map_err(|refusal| self.refuse(&refusal))
    }

    async fn claims_of(&self, token: &[u8]) -> Result<Claims, Refusal> {
        let known = self.issuer.keys().await;
        if let Some(claims) = known.as_ref().ok().and_then(|keys| keys.recall(token)) {
            return Ok(claims);
        }
        // A token that no key could verify is refused even while there are no keys.
        let header = keys::header_of(token)?;
        let known = known?;
        let verdict = known.verify(token, &header, &self.rules);
        // Some issuers rotate a key and keep its id.
        if matches!(verdict, Err(Fault::UnknownKey | Fault::BadSignature)) {
            match self.issuer.newest_keys().await {
                Ok(newest) if !Arc::ptr_eq(&newest, &known) => {
                    return Ok(newest.verify(token, &header, &self.rules)?);
                }
                Err(Unavailable) if matches!(verdict, Err(Fault::UnknownKey)) => {
                    return Err(Refusal::Unavailable);
                }
                _ => {}
            }
        }
        Ok(verdict?)
    }

    fn refuse(&self, refusal: &Refusal) -> Response {
        let Refusal::Invalid(fault) = refusal else {
            let retry = [(header::RETRY_AFTER, REST_TIME.as_secs())];
            let text = "The identity provider cannot be reached, so the token cannot be checked.";
            return (StatusCode::SERVICE_UNAVAILABLE, retry, text).into_response();
        };
        match fault {
            Fault::NotAJwt => tracing::warn!(
                "refused a request: {fault}; to take opaque tokens, check them in Http::authenticate"
            ),
            _ => tracing::info!("refused a request: {fault}"),
        }
        let description = fault.to_string();
        let error = [
            ("error", "invalid_token"),
            ("error_description", &description),
        ];
        let challenge = self.challenge(&error, &self.first_scopes());
        let text = format!("Sign in again: {fault}.");
        (StatusCode::UNAUTHORIZED, challenge, text).into_response()
    }

    /// `WWW-Authenticate: Bearer error="..", scope="a b", resource_metadata=".."`
    fn challenge(
        &self,
        error: &[(&str, &str)],
        scopes: &BTreeSet<String>,
    ) -> [(header::HeaderName, String); 1] {
        let scopes: Vec<_> = scopes.iter().map(String::as_str).collect();
        let scopes = scopes.join(" ");
        let mut parameters = error.to_vec();
        if !scopes.is_empty() {
            parameters.push(("scope", &scopes));
        }
        parameters.push(("resource_metadata", &self.metadata_url));
        let quoted = |(name, value): &(&str, &str)| format!("{name}=\"{value}\"");
        let parameters: Vec<_> = parameters.iter().map(quoted).collect();
        [(
            header::WWW_AUTHENTICATE,
            format!("Bearer {}", parameters.join(", ")),
        )]
    }
}

/// One request with a valid token.
pub(crate) struct SignIn {
    server: Arc<ResourceServer>,
    claims: Claims,
    step_up: Option<StepUp>,
}

impl SignIn {
    pub(crate) fn new(server: &Arc<ResourceServer>, claims: Claims) -> Self {
        Self {
            server: Arc::clone(server),
            claims,
            step_up: server.settings.steps_up.then(StepUp::default),
        }
    }

    /// Ties the caller to the token's subject, whatever a hook has made of the claims.
    pub(crate) fn apply_to(&self, caller: Caller) -> Caller {
        let caller = caller.with_subject(self.claims.issuer(), self.claims.subject());
        match &self.step_up {
            Some(step_up) => caller.with_step_up(step_up.clone()),
            None => caller,
        }
    }

    pub(crate) fn step_up_challenge(&self) -> Option<Response> {
        let needed = self.step_up.as_ref()?.needed_scopes()?;
        let needed = needed
            .iter()
            .map(String::as_str)
            .filter(|scope| is_scope_token(scope));
        // Some clients ask for exactly these scopes, and would lose those that they hold.
        let known = &self.server.first_scopes() | &self.server.tool_scopes();
        let held = self.claims.scopes().filter(|scope| known.contains(*scope));
        let scopes = needed.chain(held).map(String::from).collect();
        let challenge = self
            .server
            .challenge(&[("error", "insufficient_scope")], &scopes);
        let text = "The token lacks a scope that this tool needs. The tool did not run.";
        Some((StatusCode::FORBIDDEN, challenge, text).into_response())
    }
}

/// Clients differ on a resource's trailing slash, and the provider copies what they send.
fn audiences(oauth: &OAuth) -> anyhow::Result<Vec<String>> {
    if let Some(audience) = &oauth.audience {
        ensure!(!audience.is_empty(), "the OAuth audience is empty");
        return Ok(vec![audience.clone()]);
    }
    let resource = oauth.resource.trim_end_matches('/');
    Ok(vec![resource.to_owned(), format!("{resource}/")])
}

/// RFC 6749, section 3.3. It also keeps a scope from breaking out of its quotes in a header.
fn is_scope_token(scope: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_graphic() && !matches!(byte, b'"' | b'\\');
    !scope.is_empty() && scope.bytes().all(is_allowed)
}

impl From<Fault> for Refusal {
    fn from(fault: Fault) -> Self {
        Self::Invalid(fault)
    }
}

impl From<Unavailable> for Refusal {
    fn from(_: Unavailable) -> Self {
        Self::Unavailable
    }
}
