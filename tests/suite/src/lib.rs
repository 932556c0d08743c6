//! Tools that behave, and misbehave, on request.

mod conformance;
mod protocol;
mod shortcuts;

use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use toolspec::{CallContext, Json, State};

pub use self::shortcuts::{answer, catalog, registry};

/// `#[tool]`, with filler for the parts that a test does not care about.
#[macro_export]
macro_rules! tools_for_tests {
    ($($(#[tool($($options:tt)*)])? $visibility:vis async fn $name:ident $parameters:tt $(-> $output:ty)? $body:block)*) => {$(
        #[toolspec::tool(
            what = concat!("Exercise ", stringify!($name), "."),
            use_when = "testing.",
            not_for = "real work.",
            output = "what the test needs.",
            gotcha = "it is a fake.",
            $($($options)*)?
        )]
        $visibility async fn $name $parameters $(-> $output)? $body
    )*};
}

/// Counts calls.
pub type Counter = AtomicU32;

/// A structured result.
#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct Rows {
    /// All of them.
    total: u32,
    /// One word each.
    rows: Vec<String>,
}

tools_for_tests! {
    #[tool(read_only, group = "hook")]
    async fn echo(/** Any text. */ #[arg(default = "")] text: String) -> String {
        text
    }

    #[tool(group = "hook", history)]
    async fn count(counter: State<Counter>, context: CallContext) -> String {
        let turns: Vec<_> = context.history().iter().map(|turn| turn.content.as_str()).collect();
        format!("{} {} {turns:?}", counter.fetch_add(1, Ordering::SeqCst) + 1, context.user().unwrap_or("nobody"))
    }

    #[tool(group = "hook", timeout_secs = 60)]
    async fn wait(
        /** In milliseconds. */ #[arg(default = 0)] ms: u64,
        /** A folder in which to note `started` and `cancelled`, and to wait for `go`. */ folder: Option<PathBuf>,
        context: CallContext,
    ) -> std::io::Result<&'static str> {
        if let Some(folder) = folder {
            let (token, note) = (context.cancellation_token().clone(), folder.join("cancelled"));
            tokio::spawn(async move {
                token.cancelled().await;
                std::fs::write(note, "")
            });
            std::fs::write(folder.join("started"), "")?;
            while !folder.join("go").exists() {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        }
        tokio::time::sleep(Duration::from_millis(ms)).await;
        Ok("waited")
    }

    async fn block(/** A folder in which to note `started`, and to wait for `go`. */ folder: PathBuf) -> std::io::Result<()> {
        std::fs::write(folder.join("started"), "")?;
        while !folder.join("go").exists() {
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(())
    }

    #[tool(read_only, group = "hook")]
    async fn rows(/** How many. */ total: u32) -> Json<Rows> {
        Json(Rows { total, rows: vec!["行\"".into(); total as usize] })
    }

    async fn leak(/** A token. */ #[arg(secret)] token: String, /** Panic, and do not return. */ panic: bool) -> anyhow::Result<()> {
        assert!(!panic, "bad token {token}");
        anyhow::bail!("SELECT failed for {token}")
    }

    async fn noise(/** Ignored, and short of a unit for the lint to find. */ _timeout: Option<u8>) -> std::io::Result<()> {
        println!("a stray line");
        std::process::Command::new("sh").args(["-c", "echo a child; cat"]).status().map(drop)
    }

    #[tool(scopes = ["admin"], group = "hook", destructive)]
    async fn wipe() {}
}

// Compiles the Rust snippets of the manual.
#[cfg(doctest)]
include!(concat!(env!("OUT_DIR"), "/manual.rs"));
