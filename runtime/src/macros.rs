//! The declarative macros.

/// Selects tools, as a [`Selection`](crate::Selection).
///
/// `tools!()` takes those of the calling crate. `tools!(billing, crate::admin)` takes those of the
/// named crates and modules, and naming a crate links it. A dependency's tools are never selected
/// unasked, and a path that selects nothing fails the [`Catalog`](crate::Catalog). A path is
/// compared with `module_path!()`, so it cannot go through a `use` or a renamed dependency.
///
/// ```
/// mod health {
///     #[toolspec::tool(what = "Answer pong.", use_when = "the link seems dead.", not_for = "real work.",
///                      output = "one word.", gotcha = "it proves nothing about the database.")]
///     async fn ping() -> &'static str { "pong" }
/// }
///
/// fn main() {
///     let catalog = toolspec::Catalog::new(toolspec::tools!(health).prefix("desk_")).unwrap();
///     assert_eq!(catalog.tools()[0].name(), "desk_ping");
/// }
/// ```
#[macro_export]
macro_rules! tools {
    () => {
        $crate::tools!(crate)
    };
    ($($($segment:ident)::+),+ $(,)?) => {{
        $($crate::__link!($($segment)::+);)+
        $crate::Selection::__new(
            ::core::module_path!(),
            &[$(::core::concat!($(::core::stringify!($segment), "::"),+)),+],
            ::core::option_env!("CARGO_PKG_NAME"),
            ::core::option_env!("CARGO_PKG_VERSION"),
        )
    }};
}

/// Checks a path, and links its crate: the linker drops one that nothing mentions.
#[doc(hidden)]
#[macro_export]
macro_rules! __link {
    (crate) => {};
    (self) => {};
    (super $(::super)*) => {};
    ($($segment:ident)::+) => {
        #[allow(unused_imports)]
        use $($segment)::+ as _;
    };
}

/// Declares `pub static MCP_TOOLS_SECTION: LazyLock<String>`, the [prompt](crate::Catalog::prompt)
/// for the whole selection. It takes the same paths as [`tools!`]. For what one caller sees, after
/// filters and exclusions, use [`Registry::prompt`](crate::Registry::prompt).
///
/// Reading the static panics if the selection is no valid [`Catalog`](crate::Catalog).
///
/// ```standalone_crate
/// #[toolspec::tool(what = "Answer pong.", use_when = "the link seems dead.", not_for = "real work.",
///                  output = "one word.", gotcha = "it proves nothing about the database.")]
/// async fn ping() -> &'static str { "pong" }
///
/// toolspec::mcp_tools_section!();
///
/// assert!(MCP_TOOLS_SECTION.contains("- `ping`: Answer pong. Use when: the link seems dead."));
/// ```
#[macro_export]
macro_rules! mcp_tools_section {
    ($($paths:tt)*) => {
        /// Every tool by group, as Markdown for a system prompt.
        pub static MCP_TOOLS_SECTION: ::std::sync::LazyLock<::std::string::String> =
            ::std::sync::LazyLock::new(|| $crate::__private::tools_section($crate::tools!($($paths)*)));
    };
}

/// Gives a group of tools a routing rule and a place in the prompt. Both are optional; lower
/// orders come first. The rule may link to tools by name.
///
/// ```standalone_crate
/// toolspec::group!("memory", order = 1, rule = "Search here before asking the user.");
/// ```
///
/// A name that no tool has as its `group` fails the [`Catalog`](crate::Catalog):
///
/// ```standalone_crate
/// # #[toolspec::tool(what = "Recall a fact.", use_when = "it was said before.", not_for = "the web.",
/// #                  output = "the fact.", gotcha = "it may be old.", group = "memory")]
/// # async fn recall() {}
/// toolspec::group!("memroy", rule = "Search here first.");
///
/// let faults = toolspec::Catalog::new(toolspec::tools!()).unwrap_err();
/// assert!(faults.to_string().ends_with("did you mean `memory`?"));
/// ```
#[macro_export]
macro_rules! group {
    ($name:expr $(, $option:ident = $value:expr)* $(,)?) => {
        $crate::__private::submit!(
            $crate::__private::GroupTable::new($name, $crate::__private::Origin {
                module: ::core::module_path!(),
                file: ::core::file!(),
                line: ::core::line!(),
            })
                $(.$option($value))*
        );
    };
}
