//! A response that holds neither calls nor a final answer.

use std::fmt;

use super::Api;
use crate::text::{MAX_ECHO, cut, printable};

/// The response has no calls to answer, and is not the model's final answer either. No tool has
/// run. Its [`kind`](Self::kind) says what to do next.
#[derive(Clone, Debug)]
pub struct UnexpectedResponse {
    api: Api,
    kind: ResponseKind,
    /// The API's stop reason, or what the response lacks.
    detail: String,
}

/// What an [`UnexpectedResponse`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ResponseKind {
    /// The API paused a long turn. Append the model's turn, and send the conversation again.
    Paused,
    /// The model wrote a call that the API could not read. Drop the turn, and ask again.
    Malformed,
    /// The turn's text ends at a token limit.
    CutOff,
    /// A chunk of a stream, or a response that is still being written. Pass the whole response.
    Partial,
    /// The turn failed, was cancelled, or stopped for a reason that is not known here.
    Failed,
    /// The JSON does not have this API's shape. It may be the API's error.
    NotAResponse,
}

impl UnexpectedResponse {
    pub(super) fn new(api: Api, kind: ResponseKind, detail: &str) -> Self {
        let detail = printable(&cut(detail, MAX_ECHO)).into();
        Self { api, kind, detail }
    }

    /// What kind of response it is.
    pub fn kind(&self) -> ResponseKind {
        self.kind
    }
}

impl fmt::Display for UnexpectedResponse {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { api, kind, detail } = self;
        let fault = match kind {
            ResponseKind::Paused => "the model's turn is paused",
            ResponseKind::Malformed => "the model wrote a call that the API could not read",
            ResponseKind::CutOff => "the model's turn was cut off by a token limit",
            ResponseKind::Partial => "this is only a part of a response",
            ResponseKind::Failed => "the model's turn did not end normally",
            ResponseKind::NotAResponse => {
                return write!(
                    formatter,
                    "this is no {api:?} response: it lacks `{detail}`"
                );
            }
        };
        write!(formatter, "{fault} ({detail})")
    }
}

impl std::error::Error for UnexpectedResponse {}
