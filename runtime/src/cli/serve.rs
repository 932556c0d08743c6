//! `serve` and `webhook`.

#[cfg(any(feature = "http", feature = "webhook"))]
use anyhow::Context;

use super::{App, args};
use crate::catalog::Catalog;

#[cfg(feature = "mcp")]
pub(super) async fn mcp(app: App, catalog: Catalog, options: args::Serve) -> anyhow::Result<()> {
    let open = async |app: App| {
        anyhow::Ok(app.open(catalog).await.map(|registry| {
            if options.on_demand {
                registry.on_demand()
            } else {
                registry
            }
        })?)
    };
    let Some(address) = &options.http else {
        // Before the state is opened, which may print.
        let stdio = crate::mcp::Stdio::claim()?;
        return Ok(stdio.serve_registry(open(app).await?).await?);
    };
    #[cfg(not(feature = "http"))]
    anyhow::bail!(
        "cannot serve at {address}: this program was built without toolspec's `http` feature"
    );
    #[cfg(feature = "http")]
    {
        let mut app = app;
        let http = std::mem::take(&mut app.http)
            .allow_hosts(&options.allow_host)
            .allow_origins(&options.allow_origin);
        let http = if options.allow_unauthenticated {
            http.allow_unauthenticated()
        } else {
            http
        };
        let registry = open(app).await?;
        Ok(http.serve(registry, bind(address).await?).await?)
    }
}

#[cfg(feature = "webhook")]
pub(super) async fn webhook(
    mut app: App,
    catalog: Catalog,
    command: args::Webhook,
) -> anyhow::Result<()> {
    use crate::webhook::{Platform, ToolSync, Webhook};

    match command {
        args::Webhook::Serve { addr } => {
            let webhook = app
                .webhook
                .drain(..)
                .fold(Webhook::from_env()?, |webhook, configure| {
                    configure(webhook)
                });
            let registry = app.open(catalog).await?;
            webhook.serve(registry, bind(&addr).await?).await?;
        }
        args::Webhook::Sync {
            callback_url,
            prune,
            dry_run,
        } => {
            let sync = ToolSync::new(Platform::from_env()?, callback_url)
                .prune(prune)
                .dry_run(dry_run);
            // A closed stdout is no reason to stop half way.
            sync.run(&catalog, &mut |line| {
                drop(super::terminal::print_text(line))
            })
            .await?;
        }
    }
    Ok(())
}

#[cfg(any(feature = "http", feature = "webhook"))]
async fn bind(address: &str) -> anyhow::Result<tokio::net::TcpListener> {
    tokio::net::TcpListener::bind(address)
        .await
        .with_context(|| {
            format!("cannot listen at `{address}` (write HOST:PORT, such as 127.0.0.1:8080)")
        })
}
