//! The protocol's request that a call arrived in.

use std::any::{Any, TypeId};

use http::HeaderMap;

use crate::text::JsonObject;

/// What a [`CallContext`](crate::CallContext) tells a tool about its request. An adapter
/// implements what its protocol has, and a unit test what its tool reads.
///
/// ```
/// use toolspec::{CallContext, Incoming};
///
/// struct FromTheEditor;
///
/// impl Incoming for FromTheEditor {
///     fn client_name(&self) -> Option<&str> {
///         Some("editor")
///     }
/// }
///
/// let context = CallContext::default().with_incoming(std::sync::Arc::new(FromTheEditor));
/// assert_eq!(context.client_name(), Some("editor"));
/// ```
pub trait Incoming: Send + Sync + 'static {
    /// What the client program calls itself.
    fn client_name(&self) -> Option<&str> {
        None
    }

    /// The request's `_meta`.
    fn meta(&self) -> Option<&JsonObject> {
        None
    }

    /// The HTTP headers, without credentials.
    fn headers(&self) -> Option<&HeaderMap> {
        None
    }

    /// A value of the protocol's own, by its type, that tools may take as an
    /// [`Extension`](crate::Extension).
    fn extension(&self, _: TypeId) -> Option<&dyn Any> {
        None
    }
}
