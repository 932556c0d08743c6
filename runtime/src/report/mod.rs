//! A catalog for people: what it costs, and its pages.

mod cost;
mod markdown;
mod outline;

pub use self::cost::Cost;
pub(crate) use self::outline::ArgumentRow;
