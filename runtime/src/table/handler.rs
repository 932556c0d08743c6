//! The call shim. It boxes the tool's future at once, so everything after is compiled per return
//! type and not per tool.

use std::pin::Pin;
use std::task::{Context, Poll};

use futures_util::future::BoxFuture;
use schemars::{Schema, SchemaGenerator};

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

pub type Started<R> = Box<dyn Future<Output = R> + Send>;

/// Words the question of `confirm` or `ask`. It takes the receiver and the parameters in order,
/// except for `ask` parameters that have no answer yet: its own, and those after it.
pub type Question = fn(&mut Arguments) -> Started<Result<String, ToolError>>;

pub struct Shim<R>(pub fn(&mut Arguments) -> Started<R>);

pub trait Handler: Sync {
    fn start(&self, arguments: &mut Arguments) -> BoxFuture<'static, Result<Output, ToolError>>;
    fn output_schema(&self, generator: &mut SchemaGenerator) -> Option<Schema>;
}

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

struct Rendering<R>(BoxFuture<'static, R>);

impl<R: IntoOutput> Future for Rendering<R> {
    type Output = Result<Output, ToolError>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        self.get_mut().0.as_mut().poll(context).map(R::into_output)
    }
}
