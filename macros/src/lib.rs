//! The attributes of `toolspec`. Depend on that crate: it re-exports and documents them.

mod ast;
mod attr;
mod errors;
mod expand;
mod function;
mod given;
mod options;
mod rules;
mod text;
mod toolset;
mod valid;

use proc_macro::TokenStream;

/// Declares an async function as a tool.
#[proc_macro_attribute]
pub fn tool(options: TokenStream, item: TokenStream) -> TokenStream {
    function::tool(options.into(), item.into()).into()
}

/// Makes the `#[tool]` methods of an `impl` block tools.
#[proc_macro_attribute]
pub fn toolset(options: TokenStream, item: TokenStream) -> TokenStream {
    toolset::expand(options.into(), item.into()).into()
}
