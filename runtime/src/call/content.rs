//! Results that are more than text or JSON.

use base64::prelude::{BASE64_STANDARD, Engine};

/// Text, images, audio and resources, in order. An API that takes only text gets a short note in
/// place of each binary block.
///
/// ```
/// use toolspec::Content;
///
/// let content = Content::text("Sales by month.").and(Content::image(b"\x89PNG", "image/png"));
/// assert_eq!(content.blocks().len(), 2);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Content(pub(crate) Vec<Block>);

/// One piece of [`Content`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Block {
    /// Text for the model.
    Text(String),
    /// An image.
    Image(Media),
    /// A sound.
    Audio(Media),
    /// A text file.
    Resource {
        /// Where it lives.
        uri: String,
        /// Such as `text/markdown`.
        mime_type: String,
        /// What it holds.
        text: String,
    },
    /// A binary file.
    Blob {
        /// Where it lives.
        uri: String,
        /// What it holds.
        media: Media,
    },
}

/// Bytes with a media type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Media {
    /// The bytes, as every protocol sends them.
    pub base64: String,
    /// Such as `image/png`.
    pub mime_type: String,
}

impl Media {
    fn new(bytes: &[u8], mime_type: String) -> Self {
        Self {
            base64: BASE64_STANDARD.encode(bytes),
            mime_type,
        }
    }
}

impl Content {
    /// Plain text.
    pub fn text(text: impl Into<String>) -> Self {
        Self(vec![Block::Text(text.into())])
    }

    /// An image, from its raw bytes.
    pub fn image(bytes: impl AsRef<[u8]>, mime_type: impl Into<String>) -> Self {
        Self(vec![Block::Image(Media::new(
            bytes.as_ref(),
            mime_type.into(),
        ))])
    }

    /// A sound, from its raw bytes.
    pub fn audio(bytes: impl AsRef<[u8]>, mime_type: impl Into<String>) -> Self {
        Self(vec![Block::Audio(Media::new(
            bytes.as_ref(),
            mime_type.into(),
        ))])
    }

    /// A text file, embedded.
    pub fn resource(
        uri: impl Into<String>,
        text: impl Into<String>,
        mime_type: impl Into<String>,
    ) -> Self {
        Self(vec![Block::Resource {
            uri: uri.into(),
            mime_type: mime_type.into(),
            text: text.into(),
        }])
    }

    /// A binary file, embedded, from its raw bytes.
    pub fn blob(
        uri: impl Into<String>,
        bytes: impl AsRef<[u8]>,
        mime_type: impl Into<String>,
    ) -> Self {
        Self(vec![Block::Blob {
            uri: uri.into(),
            media: Media::new(bytes.as_ref(), mime_type.into()),
        }])
    }

    /// This content, then `more`.
    #[must_use]
    pub fn and(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }

    /// The pieces.
    pub fn blocks(&self) -> &[Block] {
        &self.0
    }
}

impl FromIterator<Self> for Content {
    fn from_iter<I: IntoIterator<Item = Self>>(pieces: I) -> Self {
        pieces.into_iter().fold(Self::default(), Self::and)
    }
}

impl Block {
    /// The block for a reader that takes only text.
    pub(crate) fn to_text(&self) -> String {
        match self {
            Self::Text(text) | Self::Resource { text, .. } => text.clone(),
            Self::Image(media) | Self::Audio(media) => {
                format!("[{} content, which cannot be shown here]", media.mime_type)
            }
            Self::Blob { uri, media } => format!(
                "[{uri}: {} content, which cannot be shown here]",
                media.mime_type
            ),
        }
    }
}
