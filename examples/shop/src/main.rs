use anyhow::Context;
use shop::Account;
use shop_billing::{Ledger, Tenant};
use toolspec::Caller;
use toolspec::http::Http;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let key = std::env::var("SHOP_API_KEY")
        .ok()
        .filter(|key| !key.is_empty())
        .context("set SHOP_API_KEY; clients send it as x-api-key")?;
    let manager = Account {
        key,
        caller: Caller::named("manager").with_scopes(["billing"]),
        tenant: Tenant("north"),
    };
    let ledger = Ledger::new([(Tenant("north"), 1, 4200)]);
    let registry = shop::registry(ledger, 60.try_into()?)?;
    let tools = Http::new().service(registry.clone())?;
    let app = shop::app(vec![manager], tools.clone());

    let listener = tokio::net::TcpListener::bind("127.0.0.1:8080").await?;
    eprintln!("serving http://127.0.0.1:8080/mcp");
    let shutdown = async move {
        let _ = tokio::signal::ctrl_c().await;
        tools.begin_shutdown();
    };
    axum::serve(listener, app)
        .with_graceful_shutdown(shutdown)
        .await?;
    registry.idle().await;
    Ok(())
}
