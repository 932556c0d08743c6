//! The Model Context Protocol, on [`rmcp`].
//!
//! [`serve_stdio`] is the whole server. A team with a `ServerHandler` of its own hands tools over
//! to a [`Server`], and keeps its resources and prompts.

mod ask;
mod beside;
mod call;
mod convert;
#[cfg(feature = "http")]
pub mod http;
mod incoming;
mod mend;
mod returns;
mod server;
mod state;
mod stdio;
mod tasks;

pub use rmcp;

pub use self::beside::Beside;
pub(crate) use self::mend::{fault_in_params, mend_arguments};
pub use self::server::Server;
pub use self::stdio::{Stdio, serve_stdio};
pub use self::tasks::Tasks;
