//! A team's own program: its flags, commands, caller, state, routes and handler around `App`.

use std::process::ExitCode;
use std::sync::atomic::{AtomicU32, Ordering};

use axum::http::StatusCode;
use axum::routing::get;
use clap::{Parser, Subcommand};
use toolspec::http::Http;
use toolspec::mcp::rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ListResourcesResult,
    PaginatedRequestParams, Resource, ServerCapabilities, ServerConfig,
};
use toolspec::mcp::rmcp::service::RequestContext;
use toolspec::mcp::rmcp::{ErrorData, RoleServer, ServerHandler};
use toolspec::{App, CallContext, Caller, Extension, Json, State, ToolError, tool, tools, toolset};

/// Runs the back end.
#[derive(Parser)]
struct Cli {
    /// Whose data the local caller sees
    #[arg(long, default_value = "acme")]
    group: String,
    /// Whose data it is instead, before or after the command
    #[arg(long, global = true)]
    name: Option<String>,
    /// Leave the keys out, which the HTTP server needs
    #[arg(long)]
    without_keys: bool,
    #[command(subcommand)]
    command: Option<Commands>,
}

#[derive(Subcommand)]
enum Commands {
    /// Bring the database up to date
    Migrate,
    /// The same commands, a level down
    #[command(subcommand)]
    Nested(toolspec::Command),
    #[command(flatten)]
    Tools(toolspec::Command),
}

#[derive(Clone)]
struct Tenant(String);

#[tool(
    what = "Name the tenant.",
    use_when = "asked.",
    not_for = "work.",
    output = "a name.",
    gotcha = "it is fake.",
    group = "reading",
    title = "Tenant",
    read_only,
    icon = "https://example.com/tenant.png",
    meta = {"example.com/team": ["ops", 1]},
    examples = [("Who am I, *loudly*?", {"isLoud": true})],
    rename_all = "camelCase",
)]
fn tenant(
    /// Whether to use capitals.
    #[arg(default = false, alias = "shout")]
    is_loud: bool,
    Extension(Tenant(name)): Extension<Tenant>,
) -> String {
    assert!(!name.contains('\x1b'), "no tenant is called {name}");
    if is_loud { name.to_uppercase() } else { name }
}

struct Table(AtomicU32);

#[derive(serde::Serialize, schemars::JsonSchema)]
struct Count {
    rows: u32,
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Range {
    All,
    First { rows: u32 },
}

#[toolset]
impl Table {
    async fn rows(&self) -> Result<u32, ToolError> {
        Ok(self.0.load(Ordering::SeqCst))
    }

    #[tool(
        what = "Empty the table.",
        use_when = "asked.",
        not_for = "work.",
        output = "the reason.",
        gotcha = "it is fake.",
        scopes = ["admin"],
        confirm = format!("Delete {} rows, as they are {reason}?", self.rows().await?),
    )]
    async fn purge(&self, #[arg(ask = "Why?")] reason: String, context: CallContext) -> String {
        let rows = self.0.swap(0, Ordering::SeqCst);
        context.progress(1.0, Some(2.0), "half\x1b[2Jway").await;
        format!("{rows} {reason} rows are gone.")
    }

    #[tool(
        what = "Count rows.",
        use_when = "asked.",
        not_for = "work.",
        output = "a count.",
        gotcha = "it gives no structure for a range.",
        output_schema(Count)
    )]
    fn count(
        &self,
        /// Which rows.
        range: Range,
    ) -> Result<toolspec::Output, ToolError> {
        use toolspec::IntoOutput;

        let rows = self.0.load(Ordering::SeqCst);
        match range {
            Range::All => Json(Count { rows }).into_output(),
            Range::First { rows: most } => rows.min(most).into_output(),
        }
    }
}

#[tool(
    what = "Switch a tool off.",
    use_when = "asked.",
    not_for = "work.",
    output = "nothing.",
    gotcha = "it is fake."
)]
async fn retire_count(registry: State<toolspec::Registry>) -> anyhow::Result<()> {
    registry.enable_tools(["count"])?;
    Ok(registry.disable_tools(["count"])?)
}

struct Handbook;

impl ServerHandler for Handbook {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_resources().build())
    }

    /// What is left of `purge` from before its move.
    async fn call_tool(
        &self,
        _: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        Ok(CallToolResult::success(Vec::new()).into())
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        let handbook = Resource::new("handbook://all", "handbook");
        Ok(ListResourcesResult::with_all_items(vec![handbook]))
    }
}

struct Key(&'static str);

fn guard(http: Http, key: State<Key>) -> Http {
    let routes = axum::Router::new().route("/version", get(async || "7"));
    http.routes(routes).authenticate(move |request| {
        let is_known = request
            .headers
            .get("x-key")
            .is_some_and(|sent| sent == key.0);
        let caller = Caller::named("ann").with_extension(Tenant("remote".into()));
        async move { is_known.then_some(caller).ok_or(StatusCode::UNAUTHORIZED) }
    })
}

#[tokio::main(worker_threads = 2)]
async fn main() -> ExitCode {
    let cli = Cli::parse();
    let command = match cli.command {
        Some(Commands::Migrate) => {
            println!("migrated");
            return ExitCode::SUCCESS;
        }
        Some(Commands::Tools(command) | Commands::Nested(command)) => command,
        None => toolspec::Command::default(),
    };
    let mut app = App::new(tools!())
        .state(Table(AtomicU32::new(0)))
        .on_start(async |registry| {
            let table: State<Table> = registry.state().unwrap();
            table.0.store(312, Ordering::SeqCst);
            Ok(())
        })
        .local_caller(Caller::owner().with_extension(Tenant(cli.name.unwrap_or(cli.group))))
        .handler(|tools| tools.beside(Handbook))
        .http_with(guard);
    if !cli.without_keys {
        app = app.state_with(async || anyhow::Ok(Key("sesame")));
    }
    app.run_command(command).await
}
