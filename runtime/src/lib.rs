#![doc = include_str!("guide.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]

// The core. Each folder imports only those before it in `docs/architecture.md`.
mod arguments;
mod call;
mod catalog;
mod decode;
mod macros;
mod registry;
mod schema;
#[doc(hidden)]
mod table;
mod text;

// On top of the core.
pub mod check;
#[cfg(feature = "eval")]
pub mod eval;
#[cfg(feature = "on-demand")]
mod on_demand;
pub mod providers;
#[cfg(any(feature = "embeddings", feature = "eval", feature = "webhook"))]
mod remote;
mod report;
#[cfg(any(feature = "cli", feature = "mcp", feature = "webhook"))]
mod serve;
#[cfg(any(feature = "mcp", feature = "webhook"))]
mod store;

// Adapters.
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "mcp")]
pub mod mcp;
#[cfg(feature = "webhook")]
pub mod webhook;

/// Declares a function as a tool.
///
#[doc = include_str!("../attributes.md")]
pub use toolspec_macros::tool;
/// Makes the [`macro@tool`] methods of an `impl` block tools. Their `&self` comes from the state.
///
/// ```
/// struct Shop {
///     name: String,
/// }
///
/// #[toolspec::toolset]
/// impl Shop {
///     #[toolspec::tool(what = "Give the name on the shop's sign.", use_when = "a letter needs a sender.",
///                      not_for = "the legal entity.", output = "the name.", gotcha = "it has no address.")]
///     async fn shop_name(&self) -> String {
///         self.name.clone()
///     }
/// }
/// ```
pub use toolspec_macros::toolset;

pub use crate::call::{
    Answer, Block, Call, CallContext, Caller, Content, ErrorKind, Extension, Incoming, IntoOutput,
    Json, Media, Outcome, Output, PausedCall, Progress, Question, RunningTask, Secret, State,
    ToolError, Turn,
};
pub use crate::catalog::{BuildError, Catalog, Example, Hints, NewTool, Parts, Selection, Tool};
#[cfg(feature = "cli")]
pub use crate::cli::{App, Command};
#[cfg(feature = "http")]
pub use crate::mcp::http;
#[cfg(feature = "on-demand")]
pub use crate::on_demand::Embeddings;
pub use crate::registry::{
    CallRecord, CallService, CallStatus, Changes, Registry, RegistryBuilder, ToolCall,
};
pub use crate::report::Cost;
pub use crate::text::JsonObject;

/// For the macros' expansions only. The macro crate is pinned to this exact version.
#[doc(hidden)]
pub mod __private {
    // Under other names, or `unused_qualifications` would find the user's imports of them.
    pub use std::boxed::Box as Boxed;

    pub use inventory::submit;
    pub use serde_json::json;

    pub use crate::State as Toolset;
    pub use crate::call::IntoToolError;
    pub use crate::table::*;

    pub fn tools_section(selection: crate::Selection) -> String {
        match crate::Catalog::new(selection.ignoring_environment()) {
            Ok(catalog) => catalog.prompt(),
            Err(faults) => panic!("MCP_TOOLS_SECTION cannot be built:\n{faults}"),
        }
    }
}
