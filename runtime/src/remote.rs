//! Requests to someone else's HTTP API, with a key that must reach nobody else and no message.

#![allow(
    dead_code,
    reason = "each feature that makes requests needs a different part"
)]

use std::time::{Duration, SystemTime};

use reqwest::{Client, Method, RequestBuilder, StatusCode, Url, header, redirect};

use crate::call::describe_chain;
use crate::text::{cut, one_line, printable};

const MAX_RESPONSE_BYTES: usize = 32 << 20;
const MAX_QUOTED_CHARACTERS: usize = 300;

/// An API's base URL, and a client for it. Cloning is cheap.
#[derive(Clone)]
pub(crate) struct Remote {
    base: Url,
    client: Client,
    secrets: Vec<String>,
}

/// A request that did not succeed.
pub(crate) struct Failure {
    /// None if no response came, in which case the request may still have had its effect.
    pub(crate) status: Option<StatusCode>,
    retry_after: Option<Duration>,
    /// Safe to print.
    pub(crate) reason: String,
}

impl Remote {
    /// `secrets` are kept out of every message. If there are any, plain HTTP is allowed only to
    /// loopback. The error continues a sentence that starts with the name of the URL's setting.
    pub(crate) fn new(base_url: &str, mut secrets: Vec<String>) -> Result<Self, String> {
        secrets.retain(|secret| !secret.is_empty());
        let base = Url::parse(base_url).map_err(|error| format!("is no URL: {error}"))?;
        let is_loopback = is_loopback(&base);
        match base.scheme() {
            "https" => {}
            "http" if is_loopback || secrets.is_empty() => {}
            "http" => {
                return Err(
                    "must start with https://; a key or token is sent over plain HTTP \
                            only to loopback"
                        .into(),
                );
            }
            _ => return Err("must start with https:// or http://".into()),
        }
        // A redirect or a proxy would carry the key somewhere else.
        let mut client = Client::builder().redirect(redirect::Policy::none());
        if is_loopback {
            client = client.no_proxy();
        }
        let client = client
            .build()
            .map_err(|error| format!("cannot be used: {}", describe_chain(&error)))?;
        Ok(Self {
            base,
            client,
            secrets,
        })
    }

    /// A request to the base URL with the segments of `path` added.
    pub(crate) fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        let mut url = self.base.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        self.client.request(method, url)
    }

    /// Sends the request once, and gives the body of a 2xx response.
    pub(crate) async fn send(&self, request: RequestBuilder) -> Result<Vec<u8>, Failure> {
        let unanswered = |error: reqwest::Error| Failure {
            status: None,
            retry_after: None,
            reason: self.quote(&describe_chain(&error.without_url())),
        };
        let mut response = request.send().await.map_err(unanswered)?;
        let status = response.status();
        let retry_after = response.headers().get(header::RETRY_AFTER);
        let retry_after = retry_after.and_then(|value| seconds_or_date(value.to_str().ok()?));
        let failure = |detail: &str| Failure {
            status: Some(status),
            retry_after,
            reason: format!("{status}: {}", self.quote(detail)),
        };
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(unanswered)? {
            body.extend_from_slice(&chunk);
            if body.len() > MAX_RESPONSE_BYTES {
                return Err(failure("the response is larger than 32 MB"));
            }
        }
        if status.is_success() {
            Ok(body)
        } else {
            Err(failure(&String::from_utf8_lossy(&body)))
        }
    }

    /// The other side's words, which may repeat a secret, made safe to print.
    pub(crate) fn quote(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for secret in &self.secrets {
            text = text.replace(secret, "<secret>");
        }
        printable(&cut(&one_line(&text), MAX_QUOTED_CHARACTERS)).into()
    }
}

impl Failure {
    /// For a response whose status says success, and whose body does not.
    #[cfg(feature = "webhook")]
    pub(crate) fn despite_success(reason: String) -> Self {
        Self {
            status: Some(StatusCode::OK),
            retry_after: None,
            reason,
        }
    }

    /// Whether the same request may succeed later.
    pub(crate) fn is_transient(&self) -> bool {
        match self.status {
            None | Some(StatusCode::TOO_MANY_REQUESTS | StatusCode::REQUEST_TIMEOUT) => true,
            Some(status) => status.is_server_error(),
        }
    }

    /// How long to wait after `failures` earlier ones: twice as long each time, or what was asked.
    pub(crate) fn pause(&self, failures: u32) -> Duration {
        let backoff = Duration::from_millis(250) * 2_u32.pow(failures.min(5));
        backoff.max(self.retry_after.unwrap_or_default())
    }
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    match host.trim_matches(['[', ']']).parse::<std::net::IpAddr>() {
        Ok(address) => address.is_loopback(),
        Err(_) => host == "localhost",
    }
}

fn seconds_or_date(retry_after: &str) -> Option<Duration> {
    if let Ok(seconds) = retry_after.trim().parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let date = httpdate::parse_http_date(retry_after).ok()?;
    date.duration_since(SystemTime::now()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_travels_in_the_clear_only_to_loopback() {
        let with_key = |url| Remote::new(url, vec!["key".into()]).is_ok();
        assert!(with_key("https://api.example/v1"));
        assert!(with_key("http://localhost:1") && with_key("http://[::1]:1"));
        assert!(!with_key("http://api.example") && !with_key("localhost:1"));
        assert!(Remote::new("http://api.example", Vec::new()).is_ok());
    }

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let in_an_hour = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(3600));
        assert_eq!(seconds_or_date(" 2 "), Some(Duration::from_secs(2)));
        assert!(seconds_or_date(&in_an_hour) > Some(Duration::from_secs(3000)));
        assert_eq!(seconds_or_date("-1"), None);
    }
}
