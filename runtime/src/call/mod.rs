//! One call: what goes in, what a tool may ask for, and what comes out.

pub(crate) mod caller;
mod content;
mod context;
mod error;
mod exact;
mod inject;
mod output;
mod redact;
mod request;
mod secret;
pub(crate) mod wording;

pub use self::caller::Caller;
pub use self::content::{Block, Content, Media};
pub use self::context::{CallContext, Progress, Turn};
pub(crate) use self::error::{BoxError, describe_chain};
pub use self::error::{ErrorKind, ToolError};
pub use self::inject::{Extension, State};
pub use self::output::{IntoOutput, Json, Output};
pub(crate) use self::redact::Secrets;
pub use self::request::{Call, Outcome};
pub use self::secret::Secret;
