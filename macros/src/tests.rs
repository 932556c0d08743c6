//! Whole expansions, as snapshots to read. `INSTA_UPDATE=always` rewrites them.

use proc_macro2::TokenStream;
use quote::quote;

use crate::{function, toolset};

fn five_parts() -> TokenStream {
    quote! {
        what = "Count the orders.", use_when = "the user asks how many.", not_for = "listing them.",
        output = "a number.", gotcha = "drafts count too.",
    }
}

fn pretty(expansion: TokenStream) -> String {
    prettyplease::unparse(&syn::parse2(expansion).unwrap())
}

#[test]
fn a_tool_without_options() {
    let item = quote! {
        async fn count(#[doc = " The customer."] customer: String) -> u32 { 0 }
    };
    insta::assert_snapshot!(pretty(function::tool(five_parts(), item)));
}

#[test]
fn a_plain_method_that_asks() {
    let parts = five_parts();
    let item = quote! {
        impl Shop {
            #[tool(
                #parts destructive, meta = {"team": "sales"},
                confirm = format!("Purge {} rows?", self.rows(&table).await?),
                examples = [("Empty the carts", {"table": "carts"})],
            )]
            fn purge(
                &self,
                #[doc = " The table."] #[arg(max_len = 20, alias = "name")] table: String,
                #[arg(ask = "Why empty {table}?")] reason: String,
            ) {}

            #[rmcp::tool(description = "Not moved yet.")]
            fn other(&self) {}
        }
    };
    insta::assert_snapshot!(pretty(toolset::expand(TokenStream::new(), item)));
}

#[test]
fn a_bare_attribute_beside_ours_is_left_to_rmcp() {
    let parts = five_parts();
    let item = quote! {
        impl Shop {
            #[toolspec::tool(#parts)] fn moved(&self) {}
            #[tool(#parts)] fn also_moved(&self) {}
            #[tool(description = "Not moved yet.")] fn staying(&self) {}
        }
    };
    let expansion = pretty(toolset::expand(TokenStream::new(), item));
    assert_eq!(expansion.matches("const __DATA").count(), 2, "{expansion}");
    assert_eq!(expansion.matches("#[tool(").count(), 1, "{expansion}");
}

#[test]
fn members_that_are_no_tools_come_back_unchanged() {
    let parts = five_parts();
    let others = quote! {
        #![allow(dead_code)]
        const ORIGIN: Point = Point { x: 0 };
        helpers! { #[tool] fn hidden() {} }
        fn rows() -> Rows<{ 1 + 1 }> { let half_typed = ; }
    };
    let item = quote!(impl Shop { #others #[tool(#parts)] fn count() -> Json<Rows<{ 2 }>> {} });
    let expansion = toolset::expand(TokenStream::new(), item).to_string();
    assert!(expansion.contains(&others.to_string()), "{expansion}");
    assert!(!expansion.contains("compile_error"), "{expansion}");
}
