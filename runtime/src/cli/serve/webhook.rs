//! `webhook serve` and `webhook sync`.

use super::network;
use crate::call::State;
use crate::catalog::Catalog;
use crate::cli::{App, args};
use crate::webhook::Webhook;

impl App {
    /// Sets the hooks of `webhook serve`, on top of what the environment says.
    pub fn webhook(mut self, configure: impl FnOnce(Webhook) -> Webhook + Send + 'static) -> Self {
        self.servers.webhook_steps.push(configure);
        self
    }

    /// As [`Self::webhook`], for hooks that need a state, such as one that [`Self::state_with`]
    /// opens. The server does not start without it.
    ///
    /// ```
    /// use toolspec::{App, Caller, State, tools};
    ///
    /// struct Admins(Vec<String>);
    ///
    /// let app = App::new(tools!())
    ///     .state_with(async || anyhow::Ok(Admins(vec!["u_7".into()])))
    ///     .webhook_with(|webhook, admins: State<Admins>| {
    ///         webhook.authorize(move |user| {
    ///             let scope = admins.0.contains(&user).then_some("admin");
    ///             async move { Caller::named(user).with_scopes(scope) }
    ///         })
    ///     });
    /// ```
    pub fn webhook_with<T: ?Sized + Send + Sync + 'static>(
        mut self,
        configure: impl FnOnce(Webhook, State<T>) -> Webhook + Send + 'static,
    ) -> Self {
        self.servers.webhook_steps.push_with_state(configure);
        self
    }
}

pub(in crate::cli) async fn run(
    app: App,
    catalog: Catalog,
    command: args::Webhook,
) -> anyhow::Result<()> {
    match command {
        args::Webhook::Serve { addr } => serve(app, catalog, &addr).await,
        // A hook may add and remove tools, and the platform has to list what is served.
        args::Webhook::Sync(options) if app.unopened.has_start_hooks() => {
            let registry = app.unopened.open(catalog).await?;
            options.run(&registry.current_catalog()).await
        }
        args::Webhook::Sync(options) => options.run(&catalog).await,
    }
}

async fn serve(app: App, catalog: Catalog, address: &str) -> anyhow::Result<()> {
    // A missing secret is reported before any state is opened.
    let webhook = Webhook::from_env()?;
    let registry = app.unopened.open(catalog).await?;
    let webhook = app.servers.webhook_steps.apply(webhook, &registry)?;
    let listener = network::bind(address).await?;
    Ok(webhook.serve(registry, listener).await?)
}
