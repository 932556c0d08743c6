//! An OAuth resource server. It verifies an identity provider's tokens, and never issues any.

mod claims;
mod discovery;
mod issuer;
mod keys;
mod resource;

pub use self::claims::Claims;
pub(super) use self::resource::{ResourceServer, SignIn};

/// The identity provider whose access tokens let a client in, for [`Http::oauth`](super::Http::oauth).
///
/// A token has to be a JWT that is signed with one of the issuer's published keys, is meant for
/// this server, and has not expired. Its `sub` is the caller's user, and its `scope` or `scp` are
/// the caller's scopes.
///
/// ```
/// use toolspec::http::{Http, OAuth};
///
/// let oauth = OAuth::new("https://login.example.com", "https://tools.example.com/mcp")
///     .scopes(["read"])
///     .step_up();
/// let http = Http::new().oauth(oauth);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct OAuth {
    issuer: String,
    resource: String,
    audience: Option<String>,
    scopes: Option<Vec<String>>,
    steps_up: bool,
}

impl OAuth {
    /// `issuer` is the provider's URL, exactly as its tokens give it in `iss`. `resource` is the
    /// URL of the MCP endpoint as clients know it; its host is allowed. Both have to be HTTPS, or
    /// on loopback.
    pub fn new(issuer: impl Into<String>, resource: impl Into<String>) -> Self {
        Self {
            issuer: issuer.into(),
            resource: resource.into(),
            audience: None,
            scopes: None,
            steps_up: false,
        }
    }

    /// What a token's `aud` has to name, for a provider that puts an id there and not the resource.
    pub fn audience(mut self, audience: impl Into<String>) -> Self {
        self.audience = Some(audience.into());
        self
    }

    /// The scopes that clients ask for when they first sign in. The default is every scope that a
    /// tool needs, or none with [`Self::step_up`].
    pub fn scopes<S: Into<String>>(mut self, scopes: impl IntoIterator<Item = S>) -> Self {
        self.scopes = Some(scopes.into_iter().map(Into::into).collect());
        self
    }

    /// Lists every tool to every signed-in caller. A call that lacks a scope then gets 403
    /// `insufficient_scope`, and the client asks its user for more. By default such tools are hidden.
    pub fn step_up(mut self) -> Self {
        self.steps_up = true;
        self
    }
}
