//! Reads Rust values out of JSON, says where that failed, and what serde passed over in silence.

mod access;
mod error;
mod literal;
mod path;
mod reader;
mod watch;

pub(crate) use self::error::{Blame, ReadError};
pub(crate) use self::literal::{embedded, has_a_key_twice};
pub(crate) use self::path::{Path, Step};
pub(crate) use self::reader::{Reader, UNREADABLE};
pub(crate) use self::watch::{Complaint, Raised};
