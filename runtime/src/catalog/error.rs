//! The faults that are found at start.

use std::error::Error;
use std::fmt;

/// Why a [`Catalog`](crate::Catalog) or a [`Registry`](crate::Registry) cannot be built: every
/// fault, one a line, each with its `file:line`.
pub struct BuildError(Vec<String>);

impl BuildError {
    /// The faults, one by one.
    pub fn faults(&self) -> &[String] {
        &self.0
    }

    pub(crate) fn unless_empty(faults: Vec<String>) -> Result<(), Self> {
        if faults.is_empty() {
            Ok(())
        } else {
            Err(Self(faults))
        }
    }
}

impl fmt::Display for BuildError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.join("\n"))
    }
}

/// As `Display`, since `?` in `main` and `unwrap` print this.
impl fmt::Debug for BuildError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl Error for BuildError {}
