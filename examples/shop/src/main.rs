use anyhow::Context;
use shop::Account;
use shop_billing::{Ledger, Tenant};
use toolspec::Caller;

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
    let app = shop::app(
        vec![manager],
        Ledger::new([(Tenant("north"), 1, 4200)]),
        60.try_into()?,
    )?;

    let listener = tokio::net::TcpListener::bind("127.0.0.1:8080").await?;
    eprintln!("serving http://127.0.0.1:8080/mcp");
    axum::serve(listener, app)
        .with_graceful_shutdown(async { drop(tokio::signal::ctrl_c().await) })
        .await?;
    Ok(())
}
