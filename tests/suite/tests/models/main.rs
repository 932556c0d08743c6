//! Model APIs, and tools on demand.

mod on_demand;
mod providers;
