//! One call: what goes in, what a tool may ask for, and what comes out.

mod ask;
pub(crate) mod caller;
mod content;
mod context;
mod error;
mod exact;
mod incoming;
mod inject;
mod output;
pub(crate) mod redact;
mod request;
mod secret;
mod shorten;
mod task;
pub(crate) mod wording;

pub use self::ask::{Answer, PausedCall, Question};
pub(crate) use self::ask::{Answered, QuestionKind};
pub use self::caller::Caller;
pub use self::content::{Block, Content, Media};
pub use self::context::{CallContext, Progress, Turn};
#[allow(unused_imports, reason = "only some features report foreign errors")]
pub(crate) use self::error::{BoxError, describe_chain};
pub use self::error::{ErrorKind, ToolError};
pub use self::incoming::Incoming;
pub use self::inject::{Extension, State};
pub use self::output::{IntoOutput, IntoToolError, Json, Output};
pub(crate) use self::redact::Secrets;
pub(crate) use self::request::Exchange;
pub use self::request::{Call, Outcome};
pub use self::secret::Secret;
pub(crate) use self::shorten::{TRUNCATION_NOTE, json_size, shorten};
pub use self::task::RunningTask;
pub(crate) use self::task::TaskGate;
