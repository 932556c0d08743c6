//! Tools that use more of MCP than a plain call does.

use std::path::PathBuf;
use std::sync::atomic::Ordering;

use toolspec::mcp::rmcp::service::RequestContext;
use toolspec::mcp::rmcp::{Peer, RoleServer};
use toolspec::{CallContext, Extension, Registry, Secret, State};

use crate::Counter;

crate::tools_for_tests! {
    #[tool(confirm = format!("Drop {table}, after {} drops?", drops.load(Ordering::SeqCst)))]
    async fn drop_table(
        /** The table. */ table: String,
        /** The database's. */ _password: Option<Secret<String>>,
        drops: State<Counter>,
    ) -> String {
        format!("dropped {table}, drop {}", drops.fetch_add(1, Ordering::SeqCst) + 1)
    }

    async fn inspect(
        context: CallContext,
        _peer: Extension<Peer<RoleServer>>,
        request: Extension<RequestContext<RoleServer>>,
    ) -> String {
        let (client, trace) = (context.client_name(), context.traceparent());
        format!("{client:?} {trace:?} {} {:?}", request.id, context.headers())
    }

    async fn hide_rows(registry: State<Registry>) -> anyhow::Result<()> {
        Ok(registry.disable_tools(["rows"])?)
    }

    async fn flood(/** How many reports. */ reports: u32, /** Where to note `flooded`. */ folder: PathBuf, context: CallContext) -> std::io::Result<()> {
        for done in 0..reports {
            context.progress(done.into(), None, &"x".repeat(1 << 16)).await;
        }
        std::fs::write(folder.join("flooded"), "")
    }

    async fn leak_on_a_thread(/** A token. */ token: Secret<String>) -> anyhow::Result<()> {
        Ok(tokio::task::spawn_blocking(move || panic!("bad token {:?}", token.expose())).await?)
    }
}
