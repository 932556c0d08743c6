//! The flags of `webhook sync`, and what they do.

use super::terminal;
use crate::catalog::Catalog;
use crate::webhook::{Platform, ToolSync};

#[derive(Clone, Debug, clap::Args)]
pub(super) struct SyncOptions {
    /// The public URL of `webhook serve`
    #[arg(long, value_name = "URL")]
    callback_url: String,
    /// Delete the tools that were dropped, where the default is to disable them
    #[arg(long)]
    prune: bool,
    /// Switch on this program's tools where they are switched off
    #[arg(long)]
    enable: bool,
    /// Only print the plan
    #[arg(long)]
    dry_run: bool,
}

impl SyncOptions {
    pub(super) async fn run(self, catalog: &Catalog) -> anyhow::Result<()> {
        let sync = ToolSync::new(Platform::from_env()?, self.callback_url)
            .prune(self.prune)
            .enable(self.enable)
            .dry_run(self.dry_run);
        let mut report = |line: &str| {
            // A closed stdout is no reason to stop half way.
            let _ = terminal::print_text(line);
        };
        sync.run(catalog, &mut report).await?;
        Ok(())
    }
}
