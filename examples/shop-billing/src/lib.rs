//! A crate that only declares tools, and so needs none of toolspec's default features.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use toolspec::{Extension, State, ToolError, tool};

/// Whose data a call may touch. The app's own layer puts it into each request.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tenant(pub &'static str);

/// What is left to refund of each tenant's orders, in cents.
pub struct Ledger(Mutex<BTreeMap<(Tenant, u32), u64>>);

impl Ledger {
    /// From tenants, order numbers and amounts.
    pub fn new(orders: impl IntoIterator<Item = (Tenant, u32, u64)>) -> Self {
        Self(Mutex::new(
            orders
                .into_iter()
                .map(|(tenant, order, cents)| ((tenant, order), cents))
                .collect(),
        ))
    }

    /// One tenant's order numbers and amounts.
    pub fn orders(&self, tenant: &Tenant) -> Vec<(u32, u64)> {
        self.lock()
            .iter()
            .filter(|((owner, _), _)| owner == tenant)
            .map(|((_, order), cents)| (*order, *cents))
            .collect()
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<(Tenant, u32), u64>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The team's own error type.
#[derive(Debug)]
pub enum BillingError {
    /// The tenant has no such order.
    UnknownOrder(u32),
    /// The refund is larger than what is left.
    TooMuch {
        /// What was asked for.
        cents: u64,
        /// What is left.
        left: u64,
    },
}

/// Mapped once, for all tools.
impl From<BillingError> for ToolError {
    fn from(error: BillingError) -> Self {
        match error {
            BillingError::UnknownOrder(order) => Self::new(format!(
                "There is no order {order}. Ask the user for the number."
            )),
            BillingError::TooMuch { left: 0, .. } => {
                Self::new("The order is already refunded in full.")
            }
            BillingError::TooMuch { cents, left } => Self::invalid(
                "cents",
                cents,
                format!("at most the {left} that are left"),
                left,
            ),
        }
    }
}

#[tool(
    what = "Pay part or all of an order back to the customer.",
    use_when = "the user says \"refund\" or \"give them their money back\".",
    not_for = "finding out what was paid: use [`tool@list_orders`].",
    output = "the cents that are left of the order. The refund cannot be undone.",
    gotcha = "the amount is in cents: 12 euros are 1200.",
    scopes = ["billing"],
    destructive
)]
pub async fn refund_order(
    /// The order's number.
    order: u32,
    /// The amount, in cents.
    #[arg(min = 1)]
    cents: u64,
    Extension(tenant): Extension<Tenant>,
    ledger: State<Ledger>,
) -> Result<u64, BillingError> {
    let mut orders = ledger.lock();
    let left = orders
        .get_mut(&(tenant, order))
        .ok_or(BillingError::UnknownOrder(order))?;
    *left = left
        .checked_sub(cents)
        .ok_or(BillingError::TooMuch { cents, left: *left })?;
    Ok(*left)
}
