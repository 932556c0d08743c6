//! Finds an issuer's public keys, through its discovery document.

use std::time::Duration;

use anyhow::{Context, bail, ensure};
use reqwest::redirect::Policy;
use reqwest::{Client, Url};
use serde_json::Value;

use super::keys::Keys;

const REQUEST_TIME: Duration = Duration::from_secs(5);
const MAX_DOCUMENT_BYTES: usize = 1 << 20;
const MAX_REDIRECTS: usize = 3;

pub(super) struct Discovery {
    /// As it was configured. Parsing would add a slash to it.
    issuer: String,
    url: Url,
    client: Client,
}

impl Discovery {
    pub(super) fn new(issuer: &str) -> anyhow::Result<Self> {
        let url = secure_url(issuer).context("the OAuth issuer is faulty")?;
        let issuer_url = url.clone();
        let redirects = Policy::custom(move |attempt| {
            if attempt.previous().len() <= MAX_REDIRECTS && may_lead_to(&issuer_url, attempt.url())
            {
                attempt.follow()
            } else {
                attempt.error("it leaves HTTPS, or is one too many")
            }
        });
        let mut client = Client::builder()
            .user_agent(concat!("toolspec/", env!("CARGO_PKG_VERSION")))
            .timeout(REQUEST_TIME)
            .redirect(redirects);
        if is_loopback(&url) {
            client = client.no_proxy();
        }
        Ok(Self {
            issuer: issuer.to_owned(),
            url,
            client: client.build()?,
        })
    }

    /// The document is read anew each time, because an issuer may move its keys.
    pub(super) async fn fetch_keys(&self) -> anyhow::Result<Keys> {
        let keys_url = self.find_keys_url().await?;
        let keys = Keys::from_jwks(&self.get(keys_url.clone()).await?);
        keys.with_context(|| format!("{keys_url} is no set of keys"))
    }

    async fn find_keys_url(&self) -> anyhow::Result<Url> {
        let mut faults = Vec::new();
        for url in document_urls(&self.url) {
            let document = self.get(url.clone()).await;
            match document.and_then(|document| self.keys_url_in(&document)) {
                Ok(keys_url) => return Ok(keys_url),
                Err(fault) => faults.push(format!("{url}: {}", fault.root_cause())),
            }
        }
        bail!("no usable discovery document ({})", faults.join("; "))
    }

    fn keys_url_in(&self, document: &Value) -> anyhow::Result<Url> {
        let named = &document["issuer"];
        ensure!(
            *named == self.issuer,
            "its issuer is {named}, which has to be configured exactly"
        );
        let keys_url = document["jwks_uri"].as_str();
        let keys_url = Url::parse(keys_url.context("it has no jwks_uri")?)?;
        ensure!(
            may_lead_to(&self.url, &keys_url),
            "its jwks_uri is not HTTPS"
        );
        Ok(keys_url)
    }

    async fn get(&self, url: Url) -> anyhow::Result<Value> {
        let mut response = self.client.get(url).send().await?.error_for_status()?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await? {
            body.extend_from_slice(&chunk);
            ensure!(body.len() <= MAX_DOCUMENT_BYTES, "it is over 1 MiB");
        }
        Ok(serde_json::from_slice(&body)?)
    }
}

/// A URL that can name an issuer or a resource.
pub(super) fn secure_url(text: &str) -> anyhow::Result<Url> {
    let url = Url::parse(text).ok().filter(Url::has_host);
    let url = url.context("write a whole URL, such as https://example.com/path")?;
    ensure!(
        may_lead_to(&url, &url),
        "it has to be HTTPS, or HTTP on loopback"
    );
    let has_user = !url.username().is_empty() || url.password().is_some();
    ensure!(
        !has_user && url.query().is_none() && url.fragment().is_none(),
        "it may have no user, query or fragment"
    );
    Ok(url)
}

/// Plain HTTP is trusted only if it stays on this machine from the issuer on.
fn may_lead_to(issuer: &Url, target: &Url) -> bool {
    match target.scheme() {
        "https" => true,
        "http" => is_loopback(issuer) && is_loopback(target),
        _ => false,
    }
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost"
        || host
            .parse()
            .is_ok_and(|ip: std::net::IpAddr| ip.is_loopback())
}

/// OAuth puts its well-known path before the issuer's own, and OpenID after it. The order is MCP's.
fn document_urls(issuer: &Url) -> Vec<Url> {
    let own = issuer.path().trim_end_matches('/');
    let mut paths = vec![
        format!("/.well-known/oauth-authorization-server{own}"),
        format!("/.well-known/openid-configuration{own}"),
        format!("{own}/.well-known/openid-configuration"),
    ];
    paths.dedup();
    let at = |path: String| {
        let mut url = issuer.clone();
        url.set_path(&path);
        url
    };
    paths.into_iter().map(at).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_issuer_with_a_path_has_three_places_for_its_document() {
        let paths = |issuer: &str| -> Vec<String> {
            let urls = document_urls(&issuer.parse().unwrap());
            urls.iter().map(|url| url.path().to_owned()).collect()
        };
        assert_eq!(paths("https://login.example").len(), 2);
        assert_eq!(
            paths("https://login.example/realms/a/"),
            [
                "/.well-known/oauth-authorization-server/realms/a",
                "/.well-known/openid-configuration/realms/a",
                "/realms/a/.well-known/openid-configuration",
            ]
        );
    }

    #[test]
    fn plain_http_is_for_loopback_alone() {
        for good in [
            "https://login.example/a",
            "http://localhost:1",
            "http://[::1]",
        ] {
            assert!(secure_url(good).is_ok(), "{good}");
        }
        for bad in [
            "login.example",
            "localhost:9000",
            "http://login.example",
            "http://localhost.example",
            "https://a:b@login.example",
            "https://login.example?a",
            "https://login.example#a",
        ] {
            assert!(secure_url(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn a_document_has_to_name_its_issuer_and_keys_on_https() {
        let discovery = Discovery::new("https://login.example").unwrap();
        let is_taken = |issuer, keys| {
            let document = json!({"issuer": issuer, "jwks_uri": keys});
            discovery.keys_url_in(&document).is_ok()
        };
        assert!(is_taken("https://login.example", "https://keys.example/k"));
        assert!(!is_taken("https://other.example", "https://keys.example/k"));
        assert!(!is_taken("https://login.example", "http://keys.example/k"));
        assert!(!is_taken("https://login.example", "http://127.0.0.1/k"));
    }
}
