//! The attributes of `toolspec`. Depend on that crate: it re-exports and documents them.

mod ast;
mod attr;
mod errors;
mod expand;
mod function;
mod parameters;
mod parts;
#[cfg(test)]
mod tests;
mod tokens;
mod toolset;
mod valid;

use proc_macro::TokenStream;

// Documented where toolspec re-exports them, since the examples need that crate.
#[expect(missing_docs)]
#[proc_macro_attribute]
pub fn tool(options: TokenStream, item: TokenStream) -> TokenStream {
    function::tool(options.into(), item.into()).into()
}

#[expect(missing_docs)]
#[proc_macro_attribute]
pub fn toolset(options: TokenStream, item: TokenStream) -> TokenStream {
    toolset::expand(options.into(), item.into()).into()
}
