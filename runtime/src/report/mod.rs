//! A catalog for people: what it costs, and its pages.

mod cost;
mod markdown;
mod outline;
mod rows;

pub use self::cost::Cost;
pub(crate) use self::rows::ArgumentRow;
