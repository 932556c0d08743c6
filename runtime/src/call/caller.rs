//! Who is calling, and so which tools exist for them.

use std::collections::BTreeSet;
use std::sync::Arc;

use http::Extensions;

/// A user, their scopes, and typed values that tools take as [`Extension`](crate::Extension).
///
/// The default is an anonymous caller without scopes.
///
/// ```
/// use toolspec::Caller;
///
/// #[derive(Clone)]
/// struct Tenant(u32);
///
/// let caller = Caller::named("u_7").with_scopes(["billing"]).with_extension(Tenant(3));
/// assert!(caller.has_scope("billing") && !caller.has_scope("admin"));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Caller(Arc<Inner>);

#[derive(Clone, Debug, Default)]
struct Inner {
    user: Option<String>,
    is_owner: bool,
    scopes: BTreeSet<String>,
    extensions: Extensions,
}

impl Caller {
    /// Nobody in particular, without scopes.
    pub fn anonymous() -> Self {
        Self::default()
    }

    /// A known user, without scopes so far.
    pub fn named(user: impl Into<String>) -> Self {
        Self(Arc::new(Inner {
            user: Some(user.into()),
            ..Inner::default()
        }))
    }

    /// Whoever started the process. The owner has every scope.
    pub fn owner() -> Self {
        Self(Arc::new(Inner {
            is_owner: true,
            ..Inner::default()
        }))
    }

    /// Grants more scopes.
    #[must_use]
    pub fn with_scopes<S: Into<String>>(mut self, scopes: impl IntoIterator<Item = S>) -> Self {
        Arc::make_mut(&mut self.0)
            .scopes
            .extend(scopes.into_iter().map(Into::into));
        self
    }

    /// Adds a value, in place of an earlier one of its type.
    #[must_use]
    pub fn with_extension<T: Clone + Send + Sync + 'static>(mut self, value: T) -> Self {
        Arc::make_mut(&mut self.0).extensions.insert(value);
        self
    }

    /// Adds what a request's layers inserted. The caller's own values win.
    #[cfg(any(feature = "mcp", feature = "webhook"))]
    pub(crate) fn over_request(mut self, mut request: Extensions) -> Self {
        let own = &mut Arc::make_mut(&mut self.0).extensions;
        request.extend(std::mem::take(own));
        *own = request;
        self
    }

    /// The user's id, if known.
    pub fn user(&self) -> Option<&str> {
        self.0.user.as_deref()
    }

    /// Whether the caller was granted `scope`, or is the owner.
    pub fn has_scope(&self, scope: &str) -> bool {
        self.0.is_owner || self.0.scopes.contains(scope)
    }

    /// The value of type `T`, if there is one.
    pub fn extension<T: Send + Sync + 'static>(&self) -> Option<&T> {
        self.0.extensions.get()
    }

    /// For the log.
    pub(crate) fn label(&self) -> &str {
        self.user().unwrap_or(if self.0.is_owner {
            "owner"
        } else {
            "anonymous"
        })
    }
}
