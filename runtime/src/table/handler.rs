//! The call shim. It boxes the tool's future at once, so everything after is compiled per return
//! type and not per tool.

use std::pin::Pin;
use std::task::{Context, Poll};

use futures_util::future::BoxFuture;
use schemars::{JsonSchema, Schema, SchemaGenerator};

use super::Erased;
use crate::call::{IntoOutput, Output, ToolError};

/// The decoded and injected values, in the order of the function's parameters.
pub struct Arguments(pub(crate) std::vec::IntoIter<Erased>);

impl Arguments {
    /// Has no bound that a user's type could miss: the table has already named it.
    pub fn take<T: 'static>(&mut self) -> T {
        match self.next().downcast() {
            Ok(value) => *value,
            Err(_) => unreachable!(),
        }
    }

    fn next(&mut self) -> Erased {
        self.0.next().expect("the table has a row per parameter")
    }
}

/// A tool's future, before its first poll.
pub type Started<R> = Box<dyn Future<Output = R> + Send>;

/// Words the question of `confirm` or `ask`. It takes the receiver and the parameters in order,
/// except for `ask` parameters that have no answer yet: its own, and those after it.
pub type Question = fn(&mut Arguments) -> Started<Worded>;

/// A question's text, or what its `?` met.
pub type Worded = Result<String, ToolError>;

/// Moves the decoded arguments into a call of the user's `async fn`.
pub struct Shim<R>(pub fn(&mut Arguments) -> Started<R>);

/// A tool's function, whatever its return type.
pub trait Handler: Sync {
    fn start(&self, arguments: &mut Arguments) -> BoxFuture<'static, Result<Output, ToolError>>;
    fn output_schema(&self, generator: &mut SchemaGenerator) -> Option<Schema>;
}

/// The only place that puts a bound on an `async fn`'s return type.
pub const fn handler<R: IntoOutput>(shim: &'static Shim<R>) -> &'static dyn Handler {
    shim
}

impl<R: IntoOutput> Handler for Shim<R> {
    fn start(&self, arguments: &mut Arguments) -> BoxFuture<'static, Result<Output, ToolError>> {
        Box::pin(Rendering(Box::into_pin(self.0(arguments))))
    }

    fn output_schema(&self, generator: &mut SchemaGenerator) -> Option<Schema> {
        R::schema(generator)
    }
}

/// Turns the tool's result into an [`Output`]. An `async` block would be more for users to compile.
struct Rendering<R>(BoxFuture<'static, R>);

impl<R: IntoOutput> Future for Rendering<R> {
    type Output = Result<Output, ToolError>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        self.get_mut().0.as_mut().poll(context).map(R::into_output)
    }
}

/// A tool with `output_schema(T)`, whose return type does not tell its structure.
pub struct WithOutputSchema {
    inner: &'static dyn Handler,
    schema: fn(&mut SchemaGenerator) -> Schema,
}

pub const fn with_output_schema<T: JsonSchema>(inner: &'static dyn Handler) -> WithOutputSchema {
    WithOutputSchema {
        inner,
        schema: T::json_schema,
    }
}

impl Handler for WithOutputSchema {
    fn start(&self, arguments: &mut Arguments) -> BoxFuture<'static, Result<Output, ToolError>> {
        let call = self.inner.start(arguments);
        Box::pin(async {
            let output = call.await?;
            // Clients reject such a result, with a message that nobody here would see.
            if output.structured.is_none() {
                let fault = "the tool has an `output_schema`, and gave no structured result";
                return Err(ToolError::internal(fault));
            }
            Ok(output)
        })
    }

    fn output_schema(&self, generator: &mut SchemaGenerator) -> Option<Schema> {
        Some((self.schema)(generator))
    }
}
