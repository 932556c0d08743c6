//! Traits decide where a parameter's value comes from, so aliases work.

use std::any::{Any, TypeId, type_name};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;

use crate::call::{CallContext, Extension, State, ToolError};
use crate::decode::{ReadError, Reader};

/// A parameter's value on its way to the shim, which knows its type again.
pub(crate) type Erased = Box<dyn Any>;
pub(crate) type Decode = fn(Reader<'_>) -> Result<Erased, ReadError>;

/// The functions that a parameter needs, instantiated once per type.
pub enum Source {
    /// Decoded from the call's arguments, or from the user's answer.
    Model {
        id: TypeId,
        schema: fn(&mut SchemaGenerator) -> Schema,
        decode: Decode,
    },
    /// Taken from the registry, by the `id` of the `T` in `State<T>`.
    State {
        id: TypeId,
        name: fn() -> &'static str,
        /// Clones the stored `State<T>`.
        wrap: fn(&dyn Any) -> Erased,
    },
    Extension(fn(&CallContext) -> Result<Erased, ToolError>),
    Context,
}

impl Source {
    /// Whether the program supplies the value, so that it is not in the schema.
    pub const fn is_injected(&self) -> bool {
        !matches!(self, Self::Model { .. })
    }
}

/// A type that a tool may take.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a tool's argument",
    label = "needs `Deserialize` and `JsonSchema`",
    note = "if the model supplies it, add `#[derive(serde::Deserialize, schemars::JsonSchema)]`, with schemars 1; for another crate's type, turn on schemars' feature for it, such as `uuid1`",
    note = "if it belongs to one call, as a tenant or rmcp's `RequestContext` and `Peer` do, write `Extension(name): Extension<{Self}>`, with the `Extension` of toolspec and not of rmcp or axum",
    note = "if all calls share it, write `State(name): State<{Self}>`, and give the value to `.state(..)`"
)]
pub trait Argument {
    const SOURCE: &'static Source;
}

#[diagnostic::do_not_recommend]
impl<T: DeserializeOwned + JsonSchema + 'static> Argument for T {
    const SOURCE: &'static Source = &Source::Model {
        id: TypeId::of::<T>(),
        schema: T::json_schema,
        decode: decode::<T>,
    };
}

fn decode<T: DeserializeOwned + 'static>(reader: Reader<'_>) -> Result<Erased, ReadError> {
    // No `?` or `map`: each would be one more function to compile for every argument type.
    match T::deserialize(reader) {
        Ok(value) => Ok(Box::new(value)),
        Err(error) => Err(error),
    }
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized + Send + Sync + 'static> Argument for State<T> {
    const SOURCE: &'static Source = &Source::State {
        id: TypeId::of::<T>(),
        name: type_name::<T>,
        wrap: |stored| {
            let state = stored.downcast_ref::<Self>();
            Box::new(state.expect("states are stored by their type").clone())
        },
    };
}

#[diagnostic::do_not_recommend]
impl<T: Clone + Send + Sync + 'static> Argument for Extension<T> {
    const SOURCE: &'static Source = &Source::Extension(|context| match context.extension::<T>() {
        Some(value) => Ok(Box::new(Extension(value.clone()))),
        None => Err(missing_extension(type_name::<T>())),
    });
}

fn missing_extension(name: &str) -> ToolError {
    ToolError::internal(format!(
        "this call has no `Extension<{name}>`; insert it in an axum layer, or give the caller one \
         with `Caller::with_extension` (on stdio and in `call`, through `App::local_caller`). \
         rmcp's `RequestContext` and `Peer` exist only in a call from an MCP client"
    ))
}

#[diagnostic::do_not_recommend]
impl Argument for CallContext {
    const SOURCE: &'static Source = &Source::Context;
}

/// The type of an `#[arg(nullable)]`. serde alone would read null as the outer `None`.
#[diagnostic::on_unimplemented(
    message = "`nullable` needs an `Option<Option<T>>`, with a `T` that is `Deserialize` and `JsonSchema`",
    label = "this is `{Self}`",
    note = "`None` means that the argument was left out, and `Some(None)` that it was null"
)]
pub trait Nullable {
    const SOURCE: &'static Source;
}

#[diagnostic::do_not_recommend]
impl<T: DeserializeOwned + JsonSchema + 'static> Nullable for Option<Option<T>> {
    const SOURCE: &'static Source = &Source::Model {
        id: TypeId::of::<Self>(),
        schema: Self::json_schema,
        decode: |reader| {
            if reader.is_null() {
                Ok(Box::new(Some(None::<T>)))
            } else {
                decode::<Self>(reader)
            }
        },
    };
}
