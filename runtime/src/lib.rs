//! LLM tools from async functions: complete descriptions, portable schemas, and refusals that a
//! model can act on.

mod arguments;
mod caller;
mod catalog;
pub mod check;
#[cfg(feature = "cli")]
mod cli;
mod content;
mod context;
mod error;
#[cfg(feature = "http")]
pub mod http;
#[cfg(any(feature = "http", feature = "webhook"))]
mod listen;
mod macros;
#[cfg(feature = "mcp")]
pub mod mcp;
#[cfg(feature = "on-demand")]
mod on_demand;
#[cfg(any(feature = "mcp", feature = "webhook"))]
mod os;
mod output;
pub mod providers;
mod registry;
mod schema;
#[doc(hidden)]
mod table;
mod terms;
mod text;
#[cfg(any(feature = "mcp", feature = "webhook"))]
mod watchdog;
#[cfg(feature = "webhook")]
pub mod webhook;

pub use toolspec_macros::{tool, toolset};

pub use crate::caller::Caller;
pub use crate::catalog::{Catalog, Cost, Hints, Parts, Selection, Tool};
#[cfg(feature = "cli")]
pub use crate::cli::App;
pub use crate::content::{Block, Content, Media};
pub use crate::context::{CallContext, Extension, Progress, State, Turn};
pub use crate::error::{BuildError, ErrorKind, ToolError};
pub use crate::output::{IntoOutput, Json, Output};
pub use crate::registry::{CallService, Registry, RegistryBuilder, ToolCall};
pub use crate::schema::JsonObject;

/// For the macros' expansions only. The macro crate is pinned to this exact version.
#[doc(hidden)]
pub mod __private {
    pub use std::boxed::Box;

    pub use inventory::submit;
    pub use serde_json::json;

    pub use crate::State;
    pub use crate::table::*;

    pub fn tools_section(selection: crate::Selection) -> String {
        match crate::Catalog::new(selection.ignoring_environment()) {
            Ok(catalog) => catalog.prompt(),
            Err(faults) => panic!("MCP_TOOLS_SECTION cannot be built:\n{faults}"),
        }
    }
}
