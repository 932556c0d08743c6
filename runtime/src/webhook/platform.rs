//! Requests to the platform.

use std::fmt;
use std::time::Duration;

use reqwest::{Method, RequestBuilder, StatusCode};
use serde_json::Value;
use tokio::time::Instant;

use super::{Error, SECRET_VARIABLE, setting};
use crate::remote::{Failure, Remote};

pub(super) const TOKEN_VARIABLE: &str = "JLT_APP_TOKEN";
const BASE_VARIABLE: &str = "JLT_BASE_URL";
const REQUEST_TIME: Duration = Duration::from_secs(30);
/// A late result has little time, so one attempt must not use it all.
const DELIVERY_ATTEMPT_TIME: Duration = Duration::from_secs(5);

/// The platform's API, and the app token for it. Cloning is cheap.
#[derive(Clone)]
pub struct Platform {
    remote: Remote,
    token: String,
}

impl Platform {
    /// The API at `base_url`, called with the app token.
    ///
    /// # Errors
    /// If the token is empty, or `base_url` is no HTTPS URL. Plain HTTP, which shows the token to
    /// the network, is allowed only to loopback.
    pub fn new(base_url: &str, token: impl Into<String>) -> Result<Self, Error> {
        let token = token.into();
        if token.is_empty() {
            return Err(not_set(TOKEN_VARIABLE));
        }
        let mut secrets = vec![token.clone()];
        secrets.extend(setting(SECRET_VARIABLE));
        let remote = Remote::new(base_url, secrets)
            .map_err(|fault| Error(format!("{BASE_VARIABLE} {fault}")))?;
        Ok(Self { remote, token })
    }

    /// From `JLT_BASE_URL` and `JLT_APP_TOKEN`.
    ///
    /// # Errors
    /// If one is not set, or as [`Self::new`].
    pub fn from_env() -> Result<Self, Error> {
        let required = |name| setting(name).ok_or_else(|| not_set(name));
        Self::new(&required(BASE_VARIABLE)?, required(TOKEN_VARIABLE)?)
    }

    /// A request with the token, to the base URL with the segments of `path` added.
    pub(super) fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        let request = self.remote.request(method, path);
        request.bearer_auth(&self.token).timeout(REQUEST_TIME)
    }

    pub(super) async fn send(&self, request: RequestBuilder) -> Result<Vec<u8>, Failure> {
        self.remote.send(request).await
    }

    /// The platform's words, which may repeat the token or the secret, made safe to print.
    pub(super) fn quote(&self, text: &str) -> String {
        self.remote.quote(text)
    }

    /// Posts a late result until it is taken. Any refusal but of the token or the size is tried
    /// again, since the result can arrive before the platform has noted the wait.
    pub(super) async fn deliver(&self, result: &Value, deadline: Instant) -> Result<(), String> {
        let mut failures = 0;
        loop {
            let request = self.request(Method::POST, &["tools", "result"]);
            let request = request.json(result).timeout(DELIVERY_ATTEMPT_TIME);
            let Err(failure) = self.send(request).await else {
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
        formatter.debug_struct("Platform").finish_non_exhaustive()
    }
}

fn not_set(variable: &str) -> Error {
    Error(format!(
        "{variable} is not set; copy it from the app's settings"
    ))
}
