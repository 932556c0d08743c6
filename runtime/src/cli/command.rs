//! toolspec's commands as a value, so that they fit into a team's own command line.

use clap::error::ErrorKind;
use clap::{ArgMatches, Args, FromArgMatches, Subcommand};

use super::args::{Action, Filters};

/// `serve`, `list`, `call` and the other commands of [`App`](crate::App), as a clap subcommand for
/// a program with flags of its own. The default is `serve` on stdio, or `list` without the
/// feature `mcp`.
///
/// ```no_run
/// use clap::Parser;
/// use toolspec::{App, tools};
///
/// #[derive(Parser)]
/// struct Cli {
///     #[arg(long)]
///     root: std::path::PathBuf,
///     #[command(subcommand)]
///     command: Option<toolspec::Command>,
/// }
///
/// #[tokio::main]
/// async fn main() -> std::process::ExitCode {
///     let cli = Cli::parse();
///     let app = App::new(tools!()).state(cli.root);
///     app.run_command(cli.command.unwrap_or_default()).await
/// }
/// ```
///
/// A `global` flag of yours is shared with a command's flag of the same name, and has to have its
/// type. So `--json` works as a `bool`, and `--format`, which `export` has, does not.
///
/// It also flattens into an enum of your own. If one of your commands has the name of one of these,
/// write `subcommand` in place of `flatten`: they then follow that variant's name, as in `tools list`.
///
/// ```
/// #[derive(clap::Subcommand)]
/// enum Commands {
///     Migrate,
///     #[command(flatten)]
///     Tools(toolspec::Command),
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Command {
    // Boxed, or clippy would call this variant too large in a team's enum.
    pub(super) action: Box<Action>,
    pub(super) filters: Filters,
}

impl Command {
    /// Reads the process's arguments, and exits on a mistake in them or after `--help`.
    pub(super) fn from_process(version: String) -> Self {
        let mut program = clap::Command::new("toolspec")
            .about("Serves, shows, calls and checks this program's tools.")
            .version(version)
            .subcommand_required(true)
            .arg_required_else_help(true);
        // With the whole command line ours, the filters may also stand before the command.
        program = Filters::augment_args(Action::augment_subcommands(program));
        Self::from_arg_matches(&program.get_matches()).unwrap_or_else(|error| error.exit())
    }
}

impl Default for Command {
    fn default() -> Self {
        #[cfg(feature = "mcp")]
        let action = Action::Serve(Default::default());
        #[cfg(not(feature = "mcp"))]
        let action = Action::List(Default::default());
        Self {
            action: Box::new(action),
            filters: Filters::default(),
        }
    }
}

impl Subcommand for Command {
    fn augment_subcommands(mut program: clap::Command) -> clap::Command {
        let ours = Action::augment_subcommands(clap::Command::default());
        for command in ours.get_subcommands() {
            // Without an order of its own, it is listed after the team's earlier commands.
            let command = command.clone().display_order(None);
            program = program.subcommand(Filters::augment_args(command));
        }
        program
    }

    fn augment_subcommands_for_update(program: clap::Command) -> clap::Command {
        Self::augment_subcommands(program)
    }

    fn has_subcommand(name: &str) -> bool {
        Action::has_subcommand(name)
    }
}

impl FromArgMatches for Command {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let Some((_, of_command)) = matches.subcommand() else {
            return Err(clap::Error::new(ErrorKind::MissingSubcommand));
        };
        Ok(Self {
            action: Box::new(Action::from_arg_matches(matches)?),
            filters: Filters::from_arg_matches(of_command)?,
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        if matches.subcommand().is_some() {
            *self = Self::from_arg_matches(matches)?;
        }
        Ok(())
    }
}
