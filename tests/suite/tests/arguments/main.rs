//! Schemas, repair, refusals, lints and the lock file.

mod lints;
mod lock;
mod properties;
mod refusals;
mod schemas;
