//! Authentication: the shared bearer token, OAuth, and a team's own hook.

use std::io;

use axum::response::{IntoResponse, Response};
use futures_util::future::BoxFuture;
use http::request::Parts;
use http::{HeaderMap, StatusCode, header};
use subtle::ConstantTimeEq;

#[cfg(feature = "oauth")]
use super::oauth::{Claims, OAuth, ResourceServer, SignIn};
use crate::call::Caller;
use crate::registry::Registry;

pub(super) const TOKEN_VARIABLE: &str = "TOOLSPEC_BEARER_TOKEN";

/// What a hook gives: a caller, or the response that refuses the request.
type Verdict = BoxFuture<'static, Result<Caller, Response>>;
type Authenticate = Box<dyn Fn(&Parts) -> Verdict + Send + Sync>;
#[cfg(feature = "oauth")]
type MapClaims = Box<dyn Fn(Claims) -> Verdict + Send + Sync>;

pub(super) fn boxed<R: IntoResponse>(
    verdict: impl Future<Output = Result<Caller, R>> + Send + 'static,
) -> Verdict {
    Box::pin(async { verdict.await.map_err(IntoResponse::into_response) })
}

#[derive(Default)]
pub(super) struct AccessSettings {
    pub(super) token: Option<String>,
    pub(super) authenticate: Option<Authenticate>,
    #[cfg(feature = "oauth")]
    pub(super) oauth: Option<OAuth>,
    #[cfg(feature = "oauth")]
    pub(super) map_claims: Option<MapClaims>,
}

impl AccessSettings {
    pub(super) fn from_env() -> Self {
        let token = std::env::var_os(TOKEN_VARIABLE);
        Self {
            token: token.map(|token| token.to_string_lossy().trim().into()),
            ..Self::default()
        }
    }

    pub(super) fn authenticates(&self) -> bool {
        #[cfg(feature = "oauth")]
        if self.oauth.is_some() {
            return true;
        }
        self.token.is_some() || self.authenticate.is_some()
    }
}

pub(super) struct Access {
    settings: AccessSettings,
    #[cfg(feature = "oauth")]
    resource_server: Option<std::sync::Arc<ResourceServer>>,
}

/// A request that was let in.
pub(super) struct Admission {
    #[cfg(feature = "oauth")]
    sign_in: Option<SignIn>,
}

impl Access {
    #[cfg_attr(
        not(feature = "oauth"),
        expect(unused_variables, reason = "OAuth reads the tools' scopes")
    )]
    pub(super) fn new(settings: AccessSettings, tools: Option<&Registry>) -> io::Result<Self> {
        if settings.token.as_deref() == Some("") {
            return Err(io::Error::other(format!(
                "{TOKEN_VARIABLE} is set but empty; give it a long random value, or unset it"
            )));
        }
        #[cfg(feature = "oauth")]
        if settings.token.is_some() && settings.oauth.is_some() {
            return Err(io::Error::other(format!(
                "a request has one token, so OAuth excludes a shared one; unset {TOKEN_VARIABLE}"
            )));
        }
        Ok(Self {
            #[cfg(feature = "oauth")]
            resource_server: match &settings.oauth {
                Some(oauth) => Some(ResourceServer::start(oauth, tools)?),
                None => None,
            },
            settings,
        })
    }

    /// The host that OAuth clients are told to use.
    pub(super) fn public_host(&self) -> Option<String> {
        #[cfg(feature = "oauth")]
        if let Some(resource_server) = &self.resource_server {
            return Some(resource_server.host().to_owned());
        }
        None
    }

    #[cfg(feature = "oauth")]
    pub(super) fn oauth_routes(&self) -> axum::Router {
        let resource_server = self.resource_server.as_ref();
        resource_server
            .map(ResourceServer::routes)
            .unwrap_or_default()
    }

    /// Checks the request's credentials, and puts its [`Caller`] into its extensions.
    pub(super) async fn admit(&self, request: &mut Parts) -> Result<Admission, Response> {
        if let Some(expected) = &self.settings.token {
            let sent = bearer_token(&request.headers).unwrap_or_default();
            if !bool::from(sent.ct_eq(expected.as_bytes())) {
                let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
                let text = "A valid bearer token is required.";
                return Err((StatusCode::UNAUTHORIZED, challenge, text).into_response());
            }
        }
        #[cfg(feature = "oauth")]
        if let Some(resource_server) = &self.resource_server {
            let sign_in = Some(self.sign_in(resource_server, request).await?);
            return Ok(Admission { sign_in });
        }
        if let Some(authenticate) = &self.settings.authenticate {
            let caller = authenticate(request).await?;
            request.extensions.insert(caller);
        }
        Ok(Admission {
            #[cfg(feature = "oauth")]
            sign_in: None,
        })
    }

    #[cfg(feature = "oauth")]
    async fn sign_in(
        &self,
        resource_server: &std::sync::Arc<ResourceServer>,
        request: &mut Parts,
    ) -> Result<SignIn, Response> {
        let claims = resource_server
            .verify(bearer_token(&request.headers))
            .await?;
        // The token is for this server alone, so no handler gets the chance to pass it on.
        request.headers.remove(header::AUTHORIZATION);
        request.extensions.insert(claims.clone());

        let mut caller = match &self.settings.map_claims {
            Some(map_claims) => map_claims(claims.clone()).await?,
            None => claims.caller(),
        };
        if let Some(authenticate) = &self.settings.authenticate {
            request.extensions.insert(caller);
            caller = authenticate(request).await?;
        }
        let sign_in = SignIn::new(resource_server, claims);
        request.extensions.insert(sign_in.apply_to(caller));
        Ok(sign_in)
    }
}

impl Admission {
    /// The 403 that replaces the answer, if the call needed scopes that its client can ask for.
    pub(super) fn step_up_challenge(&self) -> Option<Response> {
        #[cfg(feature = "oauth")]
        if let Some(sign_in) = &self.sign_in {
            return sign_in.step_up_challenge();
        }
        None
    }
}

fn bearer_token(headers: &HeaderMap) -> Option<&[u8]> {
    const SCHEME: &[u8] = b"Bearer ";
    let value = headers.get(header::AUTHORIZATION)?.as_bytes();
    let (scheme, token) = value.split_at_checked(SCHEME.len())?;
    scheme
        .eq_ignore_ascii_case(SCHEME)
        .then(|| token.trim_ascii())
}
