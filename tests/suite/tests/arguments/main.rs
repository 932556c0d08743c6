//! Schemas, repair, refusals, lints and the lock file.

mod aliases;
mod examples;
mod intent;
mod json_schemas;
mod keywords;
mod lints;
mod lock;
mod misreads;
mod mistakes;
mod numbers;
mod properties;
mod refusals;
mod schemas;
mod secrets;
mod sizes;
