//! The command line's grammar.

use clap::{Args, Parser, Subcommand};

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
    /// Serve MCP on stdin and stdout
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
}

#[cfg(feature = "mcp")]
#[derive(Args)]
pub(super) struct Serve {}
