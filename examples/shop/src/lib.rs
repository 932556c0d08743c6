//! An axum app that mounts tools beside its own routes, behind its own authentication.

use std::num::NonZeroU32;
use std::sync::Arc;

use axum::Router;
use axum::extract::{self, Request};
use axum::http::StatusCode;
use axum::middleware::map_request_with_state;
use governor::{Quota, RateLimiter};
use shop_billing::{Ledger, Tenant};
use subtle::ConstantTimeEq;
use toolspec::http::HttpService;
use toolspec::{Caller, Extension, Registry, State, ToolCall, ToolError, tool, tools};
use tower::filter::FilterLayer;

/// Someone who may use the app.
pub struct Account {
    /// Their API key.
    pub key: String,
    /// Their id and scopes.
    pub caller: Caller,
    /// Whose orders they see.
    pub tenant: Tenant,
}

#[tool(
    what = "Show the shop's orders, and what is left of each after refunds.",
    use_when = "the user asks what a customer paid, or for an order's number.",
    not_for = "paying money back: use [`shop_billing::refund_order`].",
    output = "a line per order.",
    gotcha = "amounts are in cents.",
    read_only
)]
async fn list_orders(tenant: Extension<Tenant>, ledger: State<Ledger>) -> String {
    ledger
        .orders(&tenant)
        .iter()
        .map(|(order, cents)| format!("order {order}: {cents} cents\n"))
        .collect()
}

/// The tools of both crates, with a rate limit for each caller.
pub fn registry(ledger: Ledger, calls_a_minute: NonZeroU32) -> anyhow::Result<Registry> {
    let limiter = Arc::new(RateLimiter::keyed(Quota::per_minute(calls_a_minute)));
    let rate_limit = FilterLayer::new(move |call: ToolCall| {
        match limiter.check_key(&call.context().caller().identity()) {
            Ok(()) => Ok(call),
            Err(_) => Err(ToolError::new(
                "Too many calls. Wait a minute, then try again.",
            )),
        }
    });
    let registry = Registry::builder(tools!(crate, shop_billing))
        .state(ledger)
        .layer(rate_limit)
        .build()?;
    Ok(registry)
}

/// The app: `/health` for everyone, and `/mcp` for accounts.
pub fn app(accounts: Vec<Account>, tools: HttpService) -> Router {
    Router::new()
        .nest_service("/mcp", tools)
        .layer(map_request_with_state(Arc::new(accounts), authenticate))
        .route("/health", axum::routing::get(async || "ok"))
}

/// The app's own middleware. A `Caller` sets the scopes; anything else inserted is an `Extension`.
async fn authenticate(
    accounts: extract::State<Arc<Vec<Account>>>,
    mut request: Request,
) -> Result<Request, StatusCode> {
    let key = request
        .headers()
        .get("x-api-key")
        .ok_or(StatusCode::UNAUTHORIZED)?;
    let account = accounts
        .iter()
        .find(|account| account.key.as_bytes().ct_eq(key.as_bytes()).into())
        .ok_or(StatusCode::UNAUTHORIZED)?;
    request.extensions_mut().insert(account.caller.clone());
    request.extensions_mut().insert(account.tenant.clone());
    Ok(request)
}
