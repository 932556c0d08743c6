//! Reads Rust values out of JSON, and says where that failed.

mod path;
mod reader;

pub(crate) use self::path::{Path, Step};
pub(crate) use self::reader::{ReadError, Reader};
