//! A server whose tools misbehave, for the tests of its limits and of its end.

use std::process::ExitCode;
use std::time::Duration;

use toolspec::{App, CallContext, Registry, tools};

fn block_for_ever() {
    std::thread::sleep(Duration::MAX);
}

suite::tools_for_tests! {
    #[tool(timeout_secs = 1)]
    async fn abandon_thread() -> anyhow::Result<()> {
        Ok(tokio::task::spawn_blocking(block_for_ever).await?)
    }

    #[tool(timeout_secs = 600)]
    async fn block_worker() {
        eprintln!("blocking");
        block_for_ever();
    }

    async fn chatter() {
        let line = ".".repeat(1000);
        for _ in 0..1000 {
            println!("{line}");
            eprintln!("{line}");
        }
    }

    async fn crash() -> String {
        panic!("{:10000}", "crash")
    }

    async fn abort() -> String {
        eprintln!("last words");
        std::process::abort()
    }

    #[tool(read_only, timeout_secs = 600)]
    async fn flood(context: CallContext) {
        let message = ".".repeat(10_000);
        for done in 1..=100_000 {
            context.progress(done.into(), None, &message).await;
        }
        eprintln!("flooded");
    }
}

#[tokio::main(worker_threads = 1)]
async fn main() -> anyhow::Result<ExitCode> {
    if std::env::args().nth(1).as_deref() != Some("without-app") {
        return Ok(App::new(tools!()).run().await);
    }
    toolspec::mcp::serve_stdio(Registry::builder(tools!()).build()?).await?;
    eprintln!("served");
    Ok(ExitCode::SUCCESS)
}
