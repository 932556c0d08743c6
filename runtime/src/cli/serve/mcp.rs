//! `serve`, and its default transport: stdio.

use std::io;

use futures_util::future::BoxFuture;
use rmcp::ServerHandler;

use crate::catalog::Catalog;
use crate::cli::App;
use crate::cli::app::Unopened;
use crate::cli::args::Serve;
#[cfg(feature = "http")]
use crate::mcp::http::Http;
use crate::mcp::{Server, Stdio};
use crate::registry::Registry;

impl App {
    /// Serves a `ServerHandler` of your own, on stdio and over HTTP, for resources, prompts and
    /// tools that are still on rmcp's macros. `wrap` gets the [`Server`] of toolspec's tools, once
    /// the state is open.
    pub fn handler<H>(mut self, wrap: impl FnOnce(Server) -> H + Send + 'static) -> Self
    where
        H: ServerHandler + Clone,
    {
        self.servers.handler = Some(Box::new(wrap));
        self
    }
}

/// The closure of [`App::handler`], without its handler's type. One transport uses it up.
pub(super) trait TeamHandler: Send {
    fn on_stdio(self: Box<Self>, stdio: Stdio, ours: Server) -> BoxFuture<'static, io::Result<()>>;

    #[cfg(feature = "http")]
    fn on_http(self: Box<Self>, http: Http) -> Http;
}

impl<F, H> TeamHandler for F
where
    F: FnOnce(Server) -> H + Send + 'static,
    H: ServerHandler + Clone,
{
    fn on_stdio(self: Box<Self>, stdio: Stdio, ours: Server) -> BoxFuture<'static, io::Result<()>> {
        Box::pin(stdio.serve(self(ours)))
    }

    #[cfg(feature = "http")]
    fn on_http(self: Box<Self>, http: Http) -> Http {
        http.handler(self)
    }
}

pub(in crate::cli) async fn run(app: App, catalog: Catalog, options: Serve) -> anyhow::Result<()> {
    match options.http.clone() {
        None => on_stdio(app, catalog, &options).await,
        #[cfg(feature = "http")]
        Some(address) => super::http::run(app, catalog, options, &address).await,
        #[cfg(not(feature = "http"))]
        Some(address) => anyhow::bail!(
            "cannot serve at {address}: this program was built without toolspec's `http` feature"
        ),
    }
}

async fn on_stdio(app: App, catalog: Catalog, options: &Serve) -> anyhow::Result<()> {
    // This comes first, since opening the state may print.
    let stdio = Stdio::claim()?;
    let registry = open(app.unopened, catalog, options).await?;
    let server = Stdio::server_for(registry, app.local_caller).await?;
    match app.servers.handler {
        Some(handler) => handler.on_stdio(stdio, server).await?,
        None => stdio.serve(server).await?,
    }
    Ok(())
}

/// The registry that clients are to see.
pub(super) async fn open(
    unopened: Unopened,
    catalog: Catalog,
    options: &Serve,
) -> anyhow::Result<Registry> {
    #[cfg(feature = "embeddings")]
    if let Some(embeddings) = options.embeddings.embeddings()? {
        anyhow::ensure!(options.on_demand, "--embeddings-url needs --on-demand");
        return Ok(unopened.open(catalog).await?.on_demand_with(embeddings));
    }
    let registry = unopened.open(catalog).await?;
    if options.on_demand {
        return Ok(registry.on_demand());
    }
    Ok(registry)
}
