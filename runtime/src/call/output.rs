//! What a tool may return, and the one form that adapters see.

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde_json::Value;

use super::exact::{self, Inexact};
use super::{Block, Content, ToolError};

/// A structured result. The tool gets an output schema, and clients get both JSON and its text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Json<T>(pub T);

impl<T> std::ops::Deref for Json<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// The result of a call that succeeded.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Output {
    /// What the model reads. For [`Json`], its text.
    pub content: Content,
    /// The value of a [`Json`] result.
    pub structured: Option<Value>,
}

impl Output {
    /// The whole result as text, with a note in place of each binary block.
    pub fn text(&self) -> String {
        match self.content.blocks() {
            [only] => only.to_text(),
            blocks => blocks
                .iter()
                .map(Block::to_text)
                .collect::<Vec<_>>()
                .join("\n"),
        }
    }

    /// Going by way of the text keeps the fields' order, and an `f32`'s digits.
    fn from_json(
        exact: Result<(), Inexact>,
        text: serde_json::Result<String>,
    ) -> Result<Self, ToolError> {
        if let Err(number @ Inexact::Number { .. }) = exact {
            return Err(ToolError::new(format!(
                "The tool did run, but its result cannot be sent: {number}."
            )));
        }
        let text = text?;
        Ok(Self {
            structured: Some(serde_json::from_str(&text)?),
            content: Content::text(text),
        })
    }
}

impl From<Content> for Output {
    fn from(content: Content) -> Self {
        Self {
            content,
            structured: None,
        }
    }
}

/// The types that a tool may return: `()`, `String`, `&'static str`, numbers, `bool`, [`Json`],
/// [`Content`], [`Output`], and a `Result` of those whose error is `Into<ToolError>`.
#[diagnostic::on_unimplemented(
    message = "a tool cannot return `{Self}`",
    label = "not a tool's result",
    note = "return `()`, `String`, `&'static str`, a number, `bool`, `Content`, or `Json<T>` with `#[derive(serde::Serialize, schemars::JsonSchema)]` on `T`",
    note = "or a `Result` of those, whose error is `ToolError`, `anyhow::Error`, a boxed error, or your own type with `impl From<YourError> for ToolError`",
    note = "`String` is not an error type, since that is how SQL ends up in a prompt: use `ToolError::new(..)` for what the model may read, and `ToolError::internal(..)` for the rest"
)]
pub trait IntoOutput: 'static {
    /// Renders the value.
    fn into_output(self) -> Result<Output, ToolError>;

    /// The schema of [`Output::structured`], for a type that sets it.
    fn schema(_: &mut SchemaGenerator) -> Option<Schema> {
        None
    }
}

macro_rules! rendered_as {
    ($($ty:ty),+ => $render:expr) => {$(
        #[diagnostic::do_not_recommend]
        impl IntoOutput for $ty {
            fn into_output(self) -> Result<Output, ToolError> {
                Ok(Output::from($render(self)))
            }
        }
    )+};
}

// Some APIs refuse an empty result, and a model reads one as a failure.
rendered_as!(() => |()| Content::text("Done."));
rendered_as!(String, &'static str => Content::text);
rendered_as!(Content, Output => std::convert::identity);
rendered_as!(Vec<Content> => Content::from_iter);
rendered_as!(bool, f32, f64, i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize => |value| Content::text(format!("{value}")));

#[diagnostic::do_not_recommend]
impl<T: Serialize + JsonSchema + 'static> IntoOutput for Json<T> {
    fn into_output(self) -> Result<Output, ToolError> {
        Output::from_json(exact::check(&self.0), serde_json::to_string(&self.0))
    }

    fn schema(generator: &mut SchemaGenerator) -> Option<Schema> {
        Some(T::json_schema(generator))
    }
}

#[diagnostic::do_not_recommend]
impl<T: IntoOutput, E: Into<ToolError> + 'static> IntoOutput for Result<T, E> {
    fn into_output(self) -> Result<Output, ToolError> {
        match self {
            Ok(value) => value.into_output(),
            Err(error) => Err(error.into()),
        }
    }

    fn schema(generator: &mut SchemaGenerator) -> Option<Schema> {
        T::schema(generator)
    }
}
