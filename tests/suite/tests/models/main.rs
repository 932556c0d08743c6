//! Model APIs, tools on demand, and trials with a model.

mod eval;
mod eval_command;
mod meaning;
mod on_demand;
mod providers;
mod server;
