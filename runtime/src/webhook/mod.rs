//! The app's side of the Jilingtu platform: a signed endpoint for tool calls, and a sync of the
//! platform's tool list.
//!
//! ```no_run
//! use toolspec::webhook::Webhook;
//! use toolspec::{Caller, Registry};
//!
//! # async fn mount(app: axum::Router, registry: Registry) -> anyhow::Result<()> {
//! let endpoint = Webhook::from_env()?
//!     .authorize(|user| async move { Caller::named(user).with_scopes(["orders"]) })
//!     .start(registry)
//!     .await?;
//! let app = app.merge(endpoint.router());
//! // Serve `app`. Once it has stopped, deliver the results that are still owed:
//! endpoint.drain().await;
//! # Ok(()) }
//! ```

mod answer;
mod endpoint;
mod event;
mod plan;
mod platform;
mod record;
mod run;
mod signature;
mod sync;

use std::fmt;
use std::time::Duration;

use axum::response::{IntoResponse, Response};
use futures_util::future::BoxFuture;
use tokio::net::TcpListener;

pub use self::endpoint::Endpoint;
pub use self::event::Event;
pub use self::platform::Platform;
pub use self::sync::ToolSync;
use crate::call::Caller;
use crate::registry::Registry;
use crate::serve::listen;
use crate::store;

const SECRET_VARIABLE: &str = "JLT_APP_SECRET";
const DEFAULT_MAX_RECORDED_CALLS: usize = 100_000;

type Authorize = Box<dyn Fn(String) -> BoxFuture<'static, Caller> + Send + Sync>;
type OnEvent = Box<dyn Fn(Event) -> BoxFuture<'static, Response> + Send + Sync>;

/// Why the endpoint cannot start or the sync failed. It never holds the secret or the token.
pub struct Error(String);

/// The settings of an [`Endpoint`].
#[must_use]
pub struct Webhook {
    secret: String,
    platform: Option<Platform>,
    authorize: Option<Authorize>,
    on_event: Option<OnEvent>,
    redis_url: Option<String>,
    max_recorded_calls: usize,
    slow_after: Duration,
}

impl Webhook {
    /// Settings for the app whose requests are signed with `secret`.
    pub fn new(secret: impl Into<String>) -> Self {
        Self {
            secret: secret.into(),
            platform: None,
            authorize: None,
            on_event: None,
            redis_url: None,
            max_recorded_calls: DEFAULT_MAX_RECORDED_CALLS,
            slow_after: Duration::from_secs(3),
        }
    }

    /// From `JLT_APP_SECRET`; `JLT_BASE_URL` and `JLT_APP_TOKEN`, for slow calls; and
    /// `TOOLSPEC_REDIS_URL`, for several replicas.
    ///
    /// # Errors
    /// If there is no secret, or a token without a usable base URL.
    pub fn from_env() -> Result<Self, Error> {
        let secret = setting(SECRET_VARIABLE).ok_or_else(no_secret)?;
        let platform = match setting(platform::TOKEN_VARIABLE) {
            Some(_) => Some(Platform::from_env()?),
            None => None,
        };
        Ok(Self {
            platform,
            redis_url: store::redis_url_from_env(),
            ..Self::new(secret)
        })
    }

    /// Where the results of slow calls are posted. Without it, all calls stay synchronous.
    pub fn platform(self, platform: Platform) -> Self {
        Self {
            platform: Some(platform),
            ..self
        }
    }

    /// Turns a call's `user_id` into a [`Caller`]. Without it, the caller has that id and no scopes.
    pub fn authorize<F: Future<Output = Caller> + Send + 'static>(
        self,
        hook: impl Fn(String) -> F + Send + Sync + 'static,
    ) -> Self {
        Self {
            authorize: Some(Box::new(move |user| Box::pin(hook(user)))),
            ..self
        }
    }

    /// Takes the platform's other events, once their signature is checked. Without it, they get `200 {}`.
    pub fn on_event<F>(self, hook: impl Fn(Event) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output: IntoResponse> + Send + 'static,
    {
        let hook: OnEvent = Box::new(move |event| {
            let response = hook(event);
            Box::pin(async { response.await.into_response() })
        });
        Self {
            on_event: Some(hook),
            ..self
        }
    }

    /// Keeps the record of calls in Redis, so that a `call_id` runs once among all replicas.
    #[cfg(feature = "redis")]
    pub fn redis(self, url: impl Into<String>) -> Self {
        Self {
            redis_url: Some(url.into()),
            ..self
        }
    }

    /// How many calls are remembered at once; the default is 100,000. Each is kept for about five
    /// minutes. When the record is full, new calls get 503.
    pub fn max_recorded_calls(self, max_recorded_calls: usize) -> Self {
        Self {
            max_recorded_calls,
            ..self
        }
    }

    /// When a call turns asynchronous. The default is 3 seconds; the platform may wait only 5.
    pub fn slow_after(self, slow_after: Duration) -> Self {
        Self { slow_after, ..self }
    }

    /// The endpoint, to mount in a router of your own.
    ///
    /// # Errors
    /// If the secret is empty, or Redis cannot be reached.
    pub fn start(self, registry: Registry) -> BoxFuture<'static, Result<Endpoint, Error>> {
        Box::pin(async {
            if self.secret.is_empty() {
                return Err(no_secret());
            }
            let store = record::open_store(&self).await?;
            if self.platform.is_none() {
                tracing::warn!(
                    "{} is not set, so calls stay synchronous, and a slow one may time out on the platform",
                    platform::TOKEN_VARIABLE
                );
            }
            Ok(Endpoint::new(self, registry, store))
        })
    }

    /// Serves the endpoint at `/jlt/tools` until SIGTERM or Ctrl-C, then waits for pending results.
    /// A call that outlasts that wait is stopped, and the platform is told so.
    ///
    /// # Errors
    /// As [`Self::start`], if the listener fails, or if a call had to be stopped.
    pub fn serve(
        self,
        registry: Registry,
        listener: TcpListener,
    ) -> BoxFuture<'static, Result<(), Error>> {
        Box::pin(async move {
            let endpoint = self.start(registry.clone()).await?;
            if let Ok(address) = listener.local_addr() {
                tracing::info!("serving the webhook at http://{address}{}", endpoint::PATH);
            }
            let pending_results = async {
                registry.begin_shutdown();
                endpoint.drain().await;
            };
            let served = listen::serve_router(listener, endpoint.router(), pending_results).await;
            endpoint.stop_calls().await;
            served.map_err(|error| Error(error.to_string()))
        })
    }
}

fn no_secret() -> Error {
    Error(format!(
        "{SECRET_VARIABLE} is not set; without the app's secret, anyone could call the tools"
    ))
}

/// An environment variable, unless it is blank. It is trimmed, because a file of settings
/// often leaves a line ending in a value.
fn setting(name: &str) -> Option<String> {
    std::env::var(name)
        .ok()
        .map(|value| value.trim().to_owned())
        .filter(|value| !value.is_empty())
}

impl fmt::Debug for Webhook {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Webhook")
            .field("platform", &self.platform)
            .field("uses_redis", &self.redis_url.is_some())
            .field("max_recorded_calls", &self.max_recorded_calls)
            .field("slow_after", &self.slow_after)
            .finish_non_exhaustive()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

// The message alone, since a `main` that returns this error prints its `Debug`.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
