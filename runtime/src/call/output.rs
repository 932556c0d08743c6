//! What a tool may return, and the one form that adapters see.

use std::any::Any;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;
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
#[derive(Clone, Debug)]
pub struct Output {
    /// What the model reads. For [`Json`], its text.
    pub content: Content,
    /// The value of a [`Json`] result.
    pub structured: Option<Value>,
    /// What only one adapter understands, such as MCP's annotations.
    details: Option<Arc<dyn Any + Send + Sync>>,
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

    /// The result as a value: that of a [`Json`] result, or else the text, read as JSON.
    ///
    /// ```
    /// use toolspec::{IntoOutput, Json};
    ///
    /// let output = Json(vec![1, 2]).into_output()?;
    /// assert_eq!(output.parse::<Vec<u8>>()?, [1, 2]);
    /// # Ok::<(), anyhow::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the result is no `T`.
    pub fn parse<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        match &self.structured {
            Some(value) => T::deserialize(value),
            None => serde_json::from_str(&self.text()),
        }
    }

    /// Attaches a value for the adapter that knows its type. Other adapters pass it over.
    #[must_use]
    pub fn with_details<T: Send + Sync + 'static>(self, details: T) -> Self {
        Self {
            details: Some(Arc::new(details)),
            ..self
        }
    }

    /// What [`Self::with_details`] attached, if it is a `T`.
    pub fn details<T: 'static>(&self) -> Option<&T> {
        self.details.as_ref()?.downcast_ref()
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
            details: None,
        })
    }
}

/// By what every adapter sends.
impl PartialEq for Output {
    fn eq(&self, other: &Self) -> bool {
        self.content == other.content && self.structured == other.structured
    }
}

impl From<Content> for Output {
    fn from(content: Content) -> Self {
        Self {
            content,
            structured: None,
            details: None,
        }
    }
}

/// The types that a tool may return: `()`, `String`, `&'static str`, numbers, `bool`, [`Json`],
/// [`Content`], [`Output`], `(String, Json<T>)` and `(Content, Json<T>)` for text beside structure,
/// rmcp's `CallToolResult` and `Json`, and a `Result` of those whose error is `Into<ToolError>`.
#[diagnostic::on_unimplemented(
    message = "a tool cannot return `{Self}`",
    label = "not a tool's result",
    note = "for a struct, a list, a map or a `serde_json::Value`, return `Json<T>`; your own types inside it need `#[derive(serde::Serialize, schemars::JsonSchema)]`",
    note = "a tool may also return `()`, `String`, `&'static str`, a number, `bool`, `Content`, `(String, Json<T>)`, rmcp's `CallToolResult`, or a `Result` of one of them"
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

/// The model reads the content, and programs get the value.
#[diagnostic::do_not_recommend]
impl<T: Serialize + JsonSchema + 'static> IntoOutput for (Content, Json<T>) {
    fn into_output(self) -> Result<Output, ToolError> {
        let (content, value) = self;
        let mut output = value.into_output()?;
        output.content = content;
        Ok(output)
    }

    fn schema(generator: &mut SchemaGenerator) -> Option<Schema> {
        Json::<T>::schema(generator)
    }
}

/// The model reads the text, and programs get the value.
#[diagnostic::do_not_recommend]
impl<T: Serialize + JsonSchema + 'static> IntoOutput for (String, Json<T>) {
    fn into_output(self) -> Result<Output, ToolError> {
        let (text, value) = self;
        (Content::text(text), value).into_output()
    }

    fn schema(generator: &mut SchemaGenerator) -> Option<Schema> {
        Json::<T>::schema(generator)
    }
}

/// `Into<ToolError>`, under a name that has a compiler message of its own.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a tool's error",
    label = "needs `Into<ToolError>`",
    note = "use `ToolError`, `anyhow::Error`, a boxed error, rmcp's `ErrorData`, or your own type with `impl From<YourError> for ToolError`",
    note = "`String` is not an error type, since that is how SQL ends up in a prompt: use `ToolError::new(..)` for what the model may read, and `ToolError::internal(..)` for the rest"
)]
pub trait IntoToolError: 'static {
    /// The error as the model gets it.
    fn into_tool_error(self) -> ToolError;
}

#[diagnostic::do_not_recommend]
impl<E: Into<ToolError> + 'static> IntoToolError for E {
    fn into_tool_error(self) -> ToolError {
        self.into()
    }
}

// Without `do_not_recommend`, so that the compiler blames the type inside.
impl<T: IntoOutput, E: IntoToolError> IntoOutput for Result<T, E> {
    fn into_output(self) -> Result<Output, ToolError> {
        match self {
            Ok(value) => value.into_output(),
            Err(error) => Err(error.into_tool_error()),
        }
    }

    fn schema(generator: &mut SchemaGenerator) -> Option<Schema> {
        T::schema(generator)
    }
}
