//! `serve --http`.

use super::{mcp, network};
use crate::call::State;
use crate::catalog::Catalog;
use crate::cli::App;
use crate::cli::args::Serve;
use crate::mcp::http::Http;

impl App {
    /// Sets who may reach `serve --http`, and which other routes it serves.
    pub fn http(mut self, configure: impl FnOnce(Http) -> Http) -> Self {
        self.servers.http = configure(self.servers.http);
        self
    }

    /// As [`Self::http`], for hooks and routes that need a state, such as one that
    /// [`Self::state_with`] opens. It runs once that is open; the server does not start without it.
    ///
    /// ```
    /// use std::collections::HashMap;
    /// use toolspec::{App, Caller, State, tools};
    ///
    /// struct Keys(HashMap<String, Caller>);
    ///
    /// let app = App::new(tools!())
    ///     .state_with(async || anyhow::Ok(Keys(HashMap::new())))
    ///     .http_with(|http, keys: State<Keys>| {
    ///         http.authenticate(move |request| {
    ///             let key = request.headers.get("x-api-key").and_then(|key| key.to_str().ok());
    ///             let caller = key.and_then(|key| keys.0.get(key).cloned());
    ///             async { caller.ok_or(axum::http::StatusCode::UNAUTHORIZED) }
    ///         })
    ///     });
    /// ```
    pub fn http_with<T: ?Sized + Send + Sync + 'static>(
        mut self,
        configure: impl FnOnce(Http, State<T>) -> Http + Send + 'static,
    ) -> Self {
        self.servers.http_steps.push_with_state(configure);
        self
    }
}

pub(super) async fn run(
    app: App,
    catalog: Catalog,
    options: Serve,
    address: &str,
) -> anyhow::Result<()> {
    let registry = mcp::open(app.unopened, catalog, &options).await?;
    let mut http = app.servers.http_steps.apply(app.servers.http, &registry)?;
    http = options.http_flags.apply(http);
    if let Some(handler) = app.servers.handler {
        http = handler.on_http(http);
    }
    let listener = network::bind(address).await?;
    Ok(http.serve(registry, listener).await?)
}
