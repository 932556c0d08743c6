//! Model APIs, tools on demand, and trials with a model.

mod meaning;
mod on_demand;
mod providers;
mod server;
