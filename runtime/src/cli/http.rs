//! The flags of `serve --http`.

use crate::mcp::http::Http;
#[cfg(feature = "oauth")]
use crate::mcp::http::OAuth;

#[derive(Clone, Debug, Default, clap::Args)]
pub(super) struct HttpFlags {
    /// Take these Host headers as well as localhost
    #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "http")]
    allow_host: Vec<String>,
    /// Take requests from web pages of these origins as well as localhost
    #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "http")]
    allow_origin: Vec<String>,
    /// Listen beyond loopback without authentication
    #[arg(long, requires = "http")]
    allow_unauthenticated: bool,
    #[cfg(feature = "oauth")]
    #[command(flatten)]
    oauth: OAuthFlags,
}

#[cfg(feature = "oauth")]
#[derive(Clone, Debug, Default, clap::Args)]
struct OAuthFlags {
    /// Require an access token of this identity provider
    #[arg(long, value_name = "URL", requires_all = ["http", "oauth_resource"])]
    oauth_issuer: Option<String>,
    /// The URL at which clients reach this server, such as https://tools.example.com/mcp
    #[allow(rustdoc::bare_urls, reason = "it is help text")]
    #[arg(long, value_name = "URL", requires = "oauth_issuer")]
    oauth_resource: Option<String>,
    /// What a token's `aud` has to name, if not the resource
    #[arg(long, value_name = "ID", requires = "oauth_issuer")]
    oauth_audience: Option<String>,
    /// The scopes that clients ask for at first; by default those of all tools
    #[arg(
        long,
        value_name = "A,B",
        value_delimiter = ',',
        requires = "oauth_issuer"
    )]
    oauth_scopes: Option<Vec<String>>,
    /// List every tool, and have clients ask for a missing scope when they call it
    #[arg(long, requires = "oauth_issuer")]
    oauth_step_up: bool,
}

impl HttpFlags {
    /// Adds the flags to the program's own settings.
    pub(super) fn apply(self, mut http: Http) -> Http {
        http = http.allow_hosts(self.allow_host);
        http = http.allow_origins(self.allow_origin);
        if self.allow_unauthenticated {
            http = http.allow_unauthenticated();
        }
        #[cfg(feature = "oauth")]
        if let Some(oauth) = self.oauth.into_settings() {
            http = http.oauth(oauth);
        }
        http
    }
}

#[cfg(feature = "oauth")]
impl OAuthFlags {
    fn into_settings(self) -> Option<OAuth> {
        let mut oauth = OAuth::new(self.oauth_issuer?, self.oauth_resource?);
        if let Some(audience) = self.oauth_audience {
            oauth = oauth.audience(audience);
        }
        if let Some(scopes) = self.oauth_scopes {
            oauth = oauth.scopes(scopes);
        }
        if self.oauth_step_up {
            oauth = oauth.step_up();
        }
        Some(oauth)
    }
}
