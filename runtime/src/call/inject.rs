//! The values that the program, and not the model, gives a tool.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

/// A value that all calls share, such as a database pool. It is not in the schema. Cloning
/// is cheap. A tool's parameter may also be written `State(pool): State<Pool>`. `T` may be a
/// `dyn Trait` that was given to [`shared_state`](crate::RegistryBuilder::shared_state).
///
/// ```
/// use toolspec::State;
///
/// let greeting = State::new(String::from("Hello"));
/// assert_eq!(greeting.len(), 5);
/// ```
#[derive(Debug, Default)]
pub struct State<T: ?Sized>(pub(crate) Arc<T>);

impl<T> State<T> {
    /// Wraps a value, for calling a tool from a unit test.
    pub fn new(value: T) -> Self {
        Self(Arc::new(value))
    }
}

impl<T: ?Sized> From<Arc<T>> for State<T> {
    fn from(value: Arc<T>) -> Self {
        Self(value)
    }
}

impl<T: ?Sized> Clone for State<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T: ?Sized + fmt::Display> fmt::Display for State<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl<T: ?Sized> Deref for State<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// A value of this call, such as a tenant, from the HTTP request or the [`Caller`](crate::Caller). It is not in
/// the schema, and a call without it fails; use [`CallContext::extension`](crate::CallContext::extension) if it may be absent.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extension<T>(pub T);

impl<T> Extension<T> {
    /// Wraps a value, for calling a tool from a unit test.
    pub fn new(value: T) -> Self {
        Self(value)
    }
}

impl<T> Deref for Extension<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
