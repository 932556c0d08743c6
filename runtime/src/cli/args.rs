//! The command line's grammar.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

#[derive(Parser)]
#[command(about = "Serves, shows, calls and checks this program's tools.", long_about = None, arg_required_else_help = true)]
pub(super) struct CommandLine {
    #[command(subcommand)]
    pub(super) command: Command,
    #[command(flatten)]
    pub(super) filters: Filters,
}

#[derive(Args)]
#[command(next_help_heading = "Filters")]
pub(super) struct Filters {
    /// Keep only the tools of these groups
    #[arg(long, global = true, value_name = "A,B", value_delimiter = ',')]
    pub(super) group: Vec<String>,
    /// Leave these tools out, as well as those in TOOLSPEC_EXCLUDED_TOOLS
    #[arg(long, global = true, value_name = "A,B", value_delimiter = ',')]
    pub(super) exclude: Vec<String>,
    /// Describe each tool in one sentence
    #[arg(long, global = true)]
    pub(super) compact: bool,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Serve MCP on stdin and stdout, or over HTTP
    #[cfg(feature = "mcp")]
    Serve(Serve),
    /// List the tools, and what they cost in context
    List {
        /// Print JSON, for programs
        #[arg(long)]
        json: bool,
    },
    /// Show one tool as a model sees it
    Show {
        /// The tool's name
        name: String,
        /// Print JSON, for programs
        #[arg(long)]
        json: bool,
    },
    /// Call a tool and print the result's text; exit 1 if it is an error
    Call {
        /// The tool's name
        name: String,
        /// The arguments as a JSON object, or - to read them from standard input
        #[arg(value_name = "JSON", default_value = "{}")]
        arguments: String,
    },
    /// Print the tools' block for a system prompt
    Prompt,
    /// Print the tool definitions that an API takes, or a page for people
    Export {
        #[arg(long)]
        format: Format,
        /// Rewrite the schemas for the API's strict mode, where it can express them
        #[arg(long)]
        strict: bool,
    },
    /// Run the lints, and compare the tools with a lock file; exit 1 on any change
    Check(Check),
    /// Serve the Jilingtu platform, or sync its tool list
    #[cfg(feature = "webhook")]
    #[command(subcommand)]
    Webhook(Webhook),
}

#[cfg(feature = "mcp")]
#[derive(Args)]
pub(super) struct Serve {
    /// Offer three tools (search, describe, call) in place of the whole catalog
    #[arg(long)]
    pub(super) on_demand: bool,
    /// Serve Streamable HTTP at ADDR/mcp; TOOLSPEC_BEARER_TOKEN, if set, is required of clients
    #[arg(long, value_name = "ADDR", hide = cfg!(not(feature = "http")))]
    pub(super) http: Option<String>,
    /// Take these Host headers as well as localhost
    #[cfg(feature = "http")]
    #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "http")]
    pub(super) allow_host: Vec<String>,
    /// Take requests from web pages of these origins as well as localhost
    #[cfg(feature = "http")]
    #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "http")]
    pub(super) allow_origin: Vec<String>,
    /// Listen beyond loopback without authentication
    #[cfg(feature = "http")]
    #[arg(long, requires = "http")]
    pub(super) allow_unauthenticated: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Format {
    Mcp,
    Openai,
    OpenaiResponses,
    Anthropic,
    Gemini,
    Bedrock,
    Markdown,
}

#[derive(Args)]
pub(super) struct Check {
    /// The lock file to compare with
    #[arg(long, value_name = "FILE")]
    pub(super) lock: Option<PathBuf>,
    /// Write the lock file
    #[arg(long, requires = "lock")]
    pub(super) update: bool,
    /// Fail on lints
    #[arg(long)]
    pub(super) deny_warnings: bool,
    /// Fail if the definitions take more tokens than this, by the estimate of `list`
    #[arg(long, value_name = "N")]
    pub(super) max_tokens: Option<usize>,
    /// Print JSON, for programs
    #[arg(long)]
    pub(super) json: bool,
}

#[cfg(feature = "webhook")]
#[derive(Subcommand)]
pub(super) enum Webhook {
    /// Answer signed calls at ADDR/jlt/tools; needs JLT_APP_SECRET
    Serve {
        /// Where to listen, such as 0.0.0.0:8080
        #[arg(long)]
        addr: String,
    },
    /// Make the platform's tool list match this program's; needs JLT_BASE_URL and JLT_APP_TOKEN
    Sync {
        /// The public URL of `webhook serve`
        #[arg(long, value_name = "URL")]
        callback_url: String,
        /// Delete the tools that were dropped, where the default is to disable them
        #[arg(long)]
        prune: bool,
        /// Only print the plan
        #[arg(long)]
        dry_run: bool,
    },
}
