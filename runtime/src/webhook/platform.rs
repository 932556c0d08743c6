//! Requests to the platform.

use std::fmt;
use std::time::{Duration, SystemTime};

use reqwest::{Client, Method, Response, StatusCode, header};
use serde_json::Value;
use tokio::time::Instant;
use url::{Host, Url};

use super::{Error, SECRET_VARIABLE, setting};
use crate::call::describe_chain;
use crate::text::{cut, one_line, printable};

pub(super) const TOKEN_VARIABLE: &str = "JLT_APP_TOKEN";
const BASE_VARIABLE: &str = "JLT_BASE_URL";
const REQUEST_TIME: Duration = Duration::from_secs(30);
/// A late result has little time, so one attempt must not use it all.
const DELIVERY_ATTEMPT_TIME: Duration = Duration::from_secs(5);
const MAX_RESPONSE_BYTES: usize = 4 << 20;

/// The platform's API, and the app token for it. Cloning is cheap.
#[derive(Clone)]
pub struct Platform {
    base: Url,
    token: String,
    client: Client,
}

/// A request that did not succeed.
pub(super) struct Failure {
    /// None if no response came, in which case the request may still have had its effect.
    status: Option<StatusCode>,
    retry_after: Option<Duration>,
    pub(super) reason: String,
}

impl Failure {
    pub(super) fn is_transient(&self) -> bool {
        self.status.is_none_or(|status| {
            status.is_server_error()
                || matches!(
                    status,
                    StatusCode::TOO_MANY_REQUESTS | StatusCode::REQUEST_TIMEOUT
                )
        })
    }

    /// How long to wait after `failures` earlier ones: twice as long each time, or what was asked.
    pub(super) fn pause(&self, failures: u32) -> Duration {
        let backoff = Duration::from_millis(250) * 2u32.pow(failures.min(5));
        backoff.max(self.retry_after.unwrap_or_default())
    }
}

impl Platform {
    /// The API at `base_url`, called with the app token.
    ///
    /// # Errors
    /// If `base_url` is no HTTPS URL. Plain HTTP, which shows the token to the network, is allowed
    /// only to loopback.
    pub fn new(base_url: &str, token: impl Into<String>) -> Result<Self, Error> {
        let base = Url::parse(base_url)
            .map_err(|error| Error(format!("{BASE_VARIABLE} is no URL: {error}")))?;
        let is_loopback = match base.host() {
            Some(Host::Domain(name)) => name == "localhost",
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        };
        if base.scheme() != "https" && !(base.scheme() == "http" && is_loopback) {
            return Err(Error(format!(
                "{BASE_VARIABLE} must start with https://; the token is sent over plain HTTP only to loopback"
            )));
        }
        // A redirect or a proxy would carry the token somewhere else.
        let mut client = Client::builder().redirect(reqwest::redirect::Policy::none());
        if is_loopback {
            client = client.no_proxy();
        }
        let client = client
            .build()
            .map_err(|error| Error(describe_chain(&error)))?;
        Ok(Self {
            base,
            token: token.into(),
            client,
        })
    }

    /// From `JLT_BASE_URL` and `JLT_APP_TOKEN`.
    ///
    /// # Errors
    /// If one is not set, or as [`Self::new`].
    pub fn from_env() -> Result<Self, Error> {
        let required = |name| {
            setting(name).ok_or_else(|| {
                Error(format!(
                    "{name} is not set; copy it from the app's settings"
                ))
            })
        };
        Self::new(&required(BASE_VARIABLE)?, required(TOKEN_VARIABLE)?)
    }

    /// Sends to `<base>/tools`, or to `<base>/tools/<item>`.
    pub(super) async fn request(
        &self,
        method: Method,
        item: Option<&str>,
        body: Option<&Value>,
    ) -> Result<Vec<u8>, Failure> {
        self.request_within(method, item, body, REQUEST_TIME).await
    }

    async fn request_within(
        &self,
        method: Method,
        item: Option<&str>,
        body: Option<&Value>,
        time: Duration,
    ) -> Result<Vec<u8>, Failure> {
        let mut url = self.base.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().push("tools").extend(item);
        }
        let mut request = self.client.request(method, url);
        request = request.bearer_auth(&self.token).timeout(time);
        if let Some(body) = body {
            request = request.json(body);
        }
        let unreachable = |error: reqwest::Error| Failure {
            status: None,
            retry_after: None,
            reason: self.quote(&describe_chain(&error.without_url())),
        };
        let mut response = request.send().await.map_err(unreachable)?;
        let bytes = read_capped(&mut response).await.map_err(unreachable)?;
        let status = response.status();
        if status.is_success() {
            return Ok(bytes);
        }
        let retry_after = response
            .headers()
            .get(header::RETRY_AFTER)
            .and_then(|value| parse_retry_after(value.to_str().ok()?));
        Err(Failure {
            status: Some(status),
            retry_after,
            reason: format!("{status}: {}", self.quote(&String::from_utf8_lossy(&bytes))),
        })
    }

    /// The other side's words, which may repeat the token or the secret, made safe to print.
    pub(super) fn quote(&self, text: &str) -> String {
        let mut text = text.to_owned();
        let secrets = [Some(self.token.clone()), setting(SECRET_VARIABLE)];
        for secret in secrets.iter().flatten() {
            if !secret.is_empty() {
                text = text.replace(secret, "<secret>");
            }
        }
        printable(&cut(&one_line(&text), 300)).into()
    }

    /// Posts a late result until it is taken. Any refusal but of the token or the size is tried
    /// again, since the result can arrive before the platform has noted the wait.
    pub(super) async fn deliver(&self, result: &Value, deadline: Instant) -> Result<(), String> {
        let mut failures = 0;
        loop {
            let attempt = self.request_within(
                Method::POST,
                Some("result"),
                Some(result),
                DELIVERY_ATTEMPT_TIME,
            );
            let Err(failure) = attempt.await else {
                return Ok(());
            };
            let is_final = matches!(
                failure.status,
                Some(
                    StatusCode::UNAUTHORIZED
                        | StatusCode::FORBIDDEN
                        | StatusCode::PAYLOAD_TOO_LARGE
                )
            );
            let pause = failure.pause(failures);
            if is_final || pause >= deadline.saturating_duration_since(Instant::now()) {
                return Err(failure.reason);
            }
            tokio::time::sleep(pause).await;
            failures += 1;
        }
    }
}

impl fmt::Debug for Platform {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The rest of the URL may hold a password.
        formatter
            .debug_struct("Platform")
            .field("host", &self.base.host_str())
            .finish_non_exhaustive()
    }
}

/// The body, or its start if it passes [`MAX_RESPONSE_BYTES`].
async fn read_capped(response: &mut Response) -> reqwest::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while bytes.len() < MAX_RESPONSE_BYTES
        && let Some(chunk) = response.chunk().await?
    {
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}

/// Reads a `Retry-After` header, which holds seconds or a date.
fn parse_retry_after(header: &str) -> Option<Duration> {
    if let Ok(seconds) = header.trim().parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let date = httpdate::parse_http_date(header).ok()?;
    date.duration_since(SystemTime::now()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date_to_come() {
        assert_eq!(parse_retry_after(" 1.5"), Some(Duration::from_millis(1500)));
        assert!(parse_retry_after("Fri, 01 Jan 2100 00:00:00 GMT").is_some());
        for useless in ["-1", "NaN", "soon", "Sat, 01 Jan 2000 00:00:00 GMT"] {
            assert_eq!(parse_retry_after(useless), None);
        }
    }
}
