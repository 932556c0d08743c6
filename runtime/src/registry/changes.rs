//! Adds, removes and switches tools while the registry serves.

use std::sync::{Mutex, MutexGuard, PoisonError};

use futures_util::future::BoxFuture;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::Registry;
use crate::catalog::{BuildError, Catalog, NewTool};

/// The registry's tools as they are now.
pub(super) struct LiveTools {
    /// Held for the length of a change, so that calls never wait for one.
    inventory: Mutex<Inventory>,
    /// The tools that are switched on.
    served: watch::Sender<Catalog>,
}

struct Inventory {
    all: Catalog,
    /// By wire name.
    disabled: Vec<String>,
}

impl LiveTools {
    pub(super) fn new(catalog: Catalog) -> Self {
        Self {
            served: watch::Sender::new(catalog.clone()),
            inventory: Mutex::new(Inventory {
                all: catalog,
                disabled: Vec::new(),
            }),
        }
    }

    pub(super) fn served(&self) -> Catalog {
        self.served.borrow().clone()
    }

    fn inventory(&self) -> MutexGuard<'_, Inventory> {
        self.inventory
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// Applies `change`, which leaves the inventory as it was if it fails, and tells the watchers.
    fn change(
        &self,
        change: &mut dyn FnMut(&mut Inventory) -> Result<(), BuildError>,
    ) -> Result<(), BuildError> {
        let mut inventory = self.inventory();
        change(&mut inventory)?;
        self.served
            .send_replace(inventory.all.hiding(&inventory.disabled));
        Ok(())
    }
}

/// Each of these changes is whole or not made at all. The list, the prompt and search follow at
/// once, MCP clients are told, and calls in flight finish. A name may be written with or without
/// the selection's prefix.
impl Registry {
    /// Adds tools. They get the selection's prefix and pass its filters, and may link to each other.
    ///
    /// # Errors
    /// With each rule of `#[tool]` that one breaks, each keyword of a schema that cannot be
    /// enforced, and each name that is taken.
    pub fn add_tools(&self, tools: impl IntoIterator<Item = NewTool>) -> Result<(), BuildError> {
        self.replace_tools(Vec::<String>::new(), tools)
    }

    /// Removes tools for good, be they made at run time or by `#[tool]`.
    ///
    /// # Errors
    /// If there is no tool of one of the names.
    pub fn remove_tools<S: Into<String>>(
        &self,
        names: impl IntoIterator<Item = S>,
    ) -> Result<(), BuildError> {
        self.replace_tools(names, [])
    }

    /// Removes and adds in one step, so that no call finds a tool missing in between. A tool that
    /// was switched off stays so under the same name.
    ///
    /// # Errors
    /// As [`Self::remove_tools`] and [`Self::add_tools`].
    pub fn replace_tools<S: Into<String>>(
        &self,
        names: impl IntoIterator<Item = S>,
        tools: impl IntoIterator<Item = NewTool>,
    ) -> Result<(), BuildError> {
        self.replace(&owned(names), tools.into_iter().collect())
    }

    /// Switches tools off, so that they exist for no caller, until [`Self::enable_tools`].
    ///
    /// # Errors
    /// If there is no tool of one of the names.
    pub fn disable_tools<S: Into<String>>(
        &self,
        names: impl IntoIterator<Item = S>,
    ) -> Result<(), BuildError> {
        self.switch(&owned(names), Switch::Off)
    }

    /// Switches tools on again. This cannot bring back what the selection's filters left out.
    ///
    /// # Errors
    /// If there is no tool of one of the names.
    pub fn enable_tools<S: Into<String>>(
        &self,
        names: impl IntoIterator<Item = S>,
    ) -> Result<(), BuildError> {
        self.switch(&owned(names), Switch::On)
    }

    /// For an adapter that tells its clients when the list has changed.
    pub fn changes(&self) -> Changes {
        Changes {
            served: self.0.tools.served.subscribe(),
            shutdown: self.behind().0.shutdown.clone(),
        }
    }

    fn replace(&self, names: &[String], mut tools: Vec<NewTool>) -> Result<(), BuildError> {
        self.behind().0.tools.change(&mut |inventory| {
            let mut all = inventory.all.clone();
            if !names.is_empty() {
                all = all.removing(&all.wire_names(names)?);
            }
            if !tools.is_empty() {
                all = all.adding(std::mem::take(&mut tools))?;
            }
            inventory.disabled.retain(|name| all.get(name).is_some());
            inventory.all = all;
            Ok(())
        })
    }

    fn switch(&self, names: &[String], switch: Switch) -> Result<(), BuildError> {
        self.behind().0.tools.change(&mut |inventory| {
            let names = inventory.all.wire_names(names)?;
            inventory.disabled.retain(|name| !names.contains(name));
            if let Switch::Off = switch {
                inventory.disabled.extend(names);
            }
            Ok(())
        })
    }
}

#[derive(Clone, Copy)]
enum Switch {
    On,
    Off,
}

fn owned<S: Into<String>>(names: impl IntoIterator<Item = S>) -> Vec<String> {
    names.into_iter().map(Into::into).collect()
}

/// The changes to a registry's tools, from [`Registry::changes`] on.
#[derive(Clone, Debug)]
pub struct Changes {
    served: watch::Receiver<Catalog>,
    shutdown: CancellationToken,
}

impl Changes {
    /// The tools after the next change; several changes in a row may count as one. None once the
    /// registry has [shut down](Registry::begin_shutdown) or is dropped.
    pub fn changed(&mut self) -> BoxFuture<'_, Option<Catalog>> {
        Box::pin(async {
            self.shutdown
                .run_until_cancelled(self.served.changed())
                .await?
                .ok()?;
            Some(self.served.borrow_and_update().clone())
        })
    }
}
