//! The command line's grammar.
//!
//! clap takes the doc comment of a flattened type for the help text of the command around it, so
//! the types here have plain comments.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};

use crate::catalog::Selection;

// The ids have a prefix because clap shares the value of a global flag with every flag of the same
// id, and a team's own command line may have a `group` too.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Filters")]
#[group(skip)]
pub(super) struct Filters {
    /// Keep only the tools of these groups
    #[arg(id = "toolspec_group", long = "group", global = true)]
    #[arg(value_name = "A,B", value_delimiter = ',')]
    groups: Vec<String>,
    /// Leave these tools out, as well as those in TOOLSPEC_EXCLUDED_TOOLS
    #[arg(id = "toolspec_exclude", long = "exclude", global = true)]
    #[arg(value_name = "A,B", value_delimiter = ',')]
    excluded: Vec<String>,
    /// Describe each tool in one sentence
    #[arg(id = "toolspec_compact", long = "compact", global = true)]
    compact: bool,
}

impl Filters {
    /// Narrows the program's own selection.
    pub(super) fn apply(self, mut selection: Selection) -> Selection {
        selection = selection.exclude(self.excluded);
        if !self.groups.is_empty() {
            selection = selection.groups(self.groups);
        }
        if self.compact {
            selection = selection.compact(true);
        }
        selection
    }
}

#[derive(Clone, Debug, Subcommand)]
pub(super) enum Action {
    /// Serve MCP on stdin and stdout, or over HTTP
    #[cfg(feature = "mcp")]
    Serve(Serve),
    /// List the tools, and what they cost in context
    List(Layout),
    /// Show one tool as a model sees it
    Show {
        /// The tool's name
        #[arg(id = "toolspec_name", value_name = "NAME")]
        name: String,
        #[command(flatten)]
        layout: Layout,
    },
    /// Call a tool and print the result's text; exit 1 if it is an error
    Call(super::call::Options),
    /// Print the tools' block for a system prompt
    Prompt,
    /// Print the tool definitions that an API takes, or a page for people
    Export(Export),
    /// Run the lints, and compare the tools with a lock file; exit 1 on any change
    Check(Check),
    /// Ask a model to pick a tool for each example or case; no tool runs
    #[cfg(feature = "eval")]
    Eval(super::eval::EvalFlags),
    /// Serve the Jilingtu platform, or sync its tool list
    #[cfg(feature = "webhook")]
    #[command(subcommand)]
    Webhook(Webhook),
}

impl Action {
    /// Whether it runs until it is told to stop.
    pub(super) fn is_server(&self) -> bool {
        match self {
            #[cfg(feature = "mcp")]
            Self::Serve(_) => true,
            #[cfg(feature = "webhook")]
            Self::Webhook(Webhook::Serve { .. }) => true,
            _ => false,
        }
    }
}

#[derive(Args, Clone, Copy, Debug, Default)]
pub(super) struct Layout {
    /// Print JSON, for programs
    #[arg(long)]
    pub(super) json: bool,
}

#[cfg(feature = "mcp")]
#[derive(Args, Clone, Debug, Default)]
pub(super) struct Serve {
    /// Offer three tools (search, describe, call) in place of the whole catalog
    #[arg(long)]
    pub(super) on_demand: bool,
    #[cfg(feature = "embeddings")]
    #[command(flatten)]
    pub(super) embeddings: super::embeddings::EmbeddingsFlags,
    /// Serve Streamable HTTP at ADDR/mcp; TOOLSPEC_BEARER_TOKEN, if set, is required of clients
    #[arg(long, value_name = "ADDR", hide = cfg!(not(feature = "http")))]
    pub(super) http: Option<String>,
    #[cfg(feature = "http")]
    #[command(flatten)]
    pub(super) http_flags: super::http::HttpFlags,
}

#[derive(Args, Clone, Copy, Debug)]
pub(super) struct Export {
    /// Whose format to print
    #[arg(long)]
    pub(super) format: Format,
    /// Rewrite the schemas for the API's strict mode, where it can express them
    #[arg(long)]
    pub(super) strict: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(super) enum Format {
    Mcp,
    Openai,
    OpenaiResponses,
    Anthropic,
    Gemini,
    Bedrock,
    Markdown,
}

#[derive(Args, Clone, Debug)]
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
    #[command(flatten)]
    pub(super) layout: Layout,
}

#[cfg(feature = "webhook")]
#[derive(Clone, Debug, Subcommand)]
pub(super) enum Webhook {
    /// Answer signed calls at ADDR/jlt/tools; needs JLT_APP_SECRET
    Serve {
        /// Where to listen, such as 0.0.0.0:8080
        #[arg(long)]
        addr: String,
    },
    /// Make the platform's tool list match this program's; needs JLT_BASE_URL and JLT_APP_TOKEN
    Sync(super::webhook::SyncOptions),
}
