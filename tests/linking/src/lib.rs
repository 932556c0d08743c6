//! The expansion under denied lints, hostile names, `macro_rules!` and a renamed dependency.
#![cfg(test)]
#![forbid(unsafe_code)]
#![deny(
    warnings,
    missing_docs,
    unused,
    unused_qualifications,
    unused_results,
    rust_2018_idioms,
    trivial_casts
)]
#![deny(clippy::all, clippy::pedantic, clippy::nursery)]

macro_rules! declare {
    ($(#[$doc:meta])* $visibility:vis $name:ident($argument:ident: $ty:ty, $most:expr) $what:expr, $body:block) => {
        #[::renamed::tool(crate = ::renamed, what = $what, use_when = ["a test runs."], not_for = "work.", output = "a number.", gotcha = "it is fake.")]
        $visibility async fn $name($(#[$doc])* #[arg(max = $most, default = 1)] $argument: $ty) -> u8 $body
    };
}

#[expect(
    dead_code,
    non_upper_case_globals,
    unused_macros,
    reason = "they are here to be in the way"
)]
#[no_implicit_prelude]
mod hostile {
    struct Box;
    struct Option;
    struct Table;
    mod core {}
    mod std {}
    const arguments: () = ();
    macro_rules! line {
        () => {};
    }

    #[::renamed::tool(crate = "::renamed", what = "Hide.", use_when = "a test runs.", not_for = "[`super::nested::deep`].", output = "nothing.", gotcha = super::GOTCHA)]
    #[deprecated]
    async fn shadowed(
        /// Two lines
        /// of doc.
        #[arg(default = [1, 2], each(min = 1))]
        _numbers: ::std::vec::Vec<u8>,
        _: ::renamed::CallContext,
    ) {
    }
}

const GOTCHA: &str = "names clash.";

mod nested {
    declare!(/** Rows. */ pub deep(rows: u8, 5) "Go deep.", { rows });
}

declare!(/** Rows. */ top(rows: u8, 2 + 3) concat!("Stay ", "on top."), { rows });

fn names(selection: renamed::Selection) -> Vec<String> {
    renamed::Catalog::new(selection)
        .unwrap()
        .tools()
        .iter()
        .map(|tool| tool.name().into())
        .collect()
}

#[renamed::tool(crate = renamed, what = "List.", use_when = "billing links here.", not_for = "work.", output = "nothing.", gotcha = GOTCHA)]
async fn list_orders() {}

/// Lints take the table and the shim for the author's code, with whatever the author has imported.
mod linted {
    use renamed::{CallContext, State, tool, toolset};

    use crate::top;

    pub struct Desk;

    #[toolset]
    impl Desk {
        #[tool(
            crate = renamed, name = "every_option", title = "All", group = "lints", compact = "Short.", scopes = ["a"],
            timeout_secs = 5, read_only, open_world = false, history, allow(look_alike),
            what = "Use each option.", use_when = "a test runs.", not_for = "[`sibling`].", output = "a flag.", gotcha = "it is fake."
        )]
        async fn method(
            &self,
            /// Two lines
            /// of doc.
            #[arg(pattern = "^a", example = "a", min_len = 1, secret)]
            word: String,
            rate: State<u8>,
            context: CallContext,
        ) -> bool {
            context.progress(1.0, None, &word).await;
            self.sibling().await && *rate > 0
        }

        #[tool(crate = renamed, what = "Agree.", use_when = "asked.", not_for = "[`crate::top`].", output = "true.", gotcha = "it is fake.")]
        async fn sibling(&self) -> bool {
            top(1).await > 0
        }

        #[cfg_attr(test, inline, cfg(false))]
        #[tool(crate = renamed, name = "absent", what = "Vanish.", use_when = "asked.", not_for = "work.", output = "true.", gotcha = "it is fake.")]
        async fn sibling(&self) -> bool {
            false
        }
    }
}

/// The same lints, on plain functions, questions and examples.
mod asking {
    use renamed::{Json, State, ToolError, tool, toolset};

    type Rows = Option<u8>;

    pub struct Tables(u8);

    #[toolset]
    impl Tables {
        async fn rows(&self, table: &str) -> Result<u8, ToolError> {
            Ok(self.0 + crate::top(u8::from(table.is_empty())).await)
        }

        #[tool(
            crate = renamed, what = "Empty.", use_when = "asked.", not_for = "work.", output = "a count.", gotcha = "it is fake.",
            confirm = format!("Delete {} rows, {reason}?", self.rows(&table).await?), task, max_output_bytes = 2 * 1024,
            icon = "https://example.com/bin.png", meta = {"team": ["ops", null], "note": crate::GOTCHA},
            examples = [("Empty the carts", {"table": "carts"})], output_schema(usize),
        )]
        fn purge(
            &self,
            /// The table.
            #[arg(alias = "name", alias = "view")]
            mut table: String,
            /// How many.
            rows: Rows,
            #[arg(ask = "Why empty {table}, at {rate}?")] reason: String,
            State(rate): State<u8>,
        ) -> Json<usize> {
            table.extend([reason]);
            Json(table.len() + usize::from(self.0 + *rate + rows.unwrap_or(0)))
        }
    }

    #[tool(crate = renamed, what = "Rest.", use_when = "asked.", not_for = "work.", output = "nothing.", gotcha = "it is fake.", confirm = "Rest {inBed}?")]
    #[allow(non_snake_case)]
    const fn rest(
        /// Whether in bed.
        #[expect(unused_variables)]
        inBed: bool,
    ) {
    }

    macro_rules! declare_method {
        ($($method:item)*) => {
            #[toolset]
            impl Tables { $($method)* }
        };
    }

    declare_method! {
        #[tool(crate = renamed, what = "Count.", use_when = "asked.", not_for = "work.", output = "a number.", gotcha = "it is fake.")]
        const fn count(&self) -> u8 { self.0 }
    }
}

#[test]
fn a_tool_knows_its_line_and_the_lines_of_its_docs() {
    let catalog = renamed::Catalog::new(renamed::tools!(linted)).unwrap();
    let line = include_str!("lib.rs")
        .lines()
        .position(|line| line.contains("#[tool(crate = renamed, what = \"Agree"))
        .unwrap();
    assert!(
        catalog
            .get("sibling")
            .unwrap()
            .location()
            .ends_with(&format!("lib.rs:{}", line + 1))
    );
    let word = &catalog.get("every_option").unwrap().input_schema()["properties"]["word"];
    assert!(
        word["description"]
            .as_str()
            .unwrap()
            .starts_with("Two lines\nof doc. "),
        "{word}"
    );
}

#[test]
fn paths_select_crates_modules_and_functions() {
    assert_eq!(
        names(renamed::tools!()),
        [
            "count",
            "deep",
            "every_option",
            "list_orders",
            "purge",
            "rest",
            "shadowed",
            "sibling",
            "top"
        ]
    );
    assert_eq!(names(renamed::tools!(nested, self::top)), ["deep", "top"]);
    // Nothing else in this crate mentions that one.
    assert_eq!(
        names(renamed::tools!(crate::hostile, shop_billing)),
        ["refund_order", "shadowed"]
    );
}

#[test]
fn fragments_arrive_whole() {
    let catalog = renamed::Catalog::new(renamed::tools!()).unwrap();
    let top = catalog.get("top").unwrap();
    assert_eq!(top.parts().what, "Stay on top.");
    assert_eq!(
        top.input_schema()["properties"]["rows"]["description"],
        "Rows. At most 5. Default: 1."
    );
    assert_eq!(catalog.get("shadowed").unwrap().parts().not_for, ["deep."]);
}
