//! Results that are more than text or JSON.

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// What is escaped when a file's name becomes a URI.
const NOT_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

/// Text, images, audio and resources, in order. An API that takes only text gets a short note in
/// place of each binary block.
///
/// ```
/// use toolspec::Content;
///
/// let chart = b"\x89PNG\r\n\x1a\n..";
/// let content = Content::text("Sales by month.").and(Content::image(chart, "image/png"));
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
    ///
    /// An API refuses an image that is not what its label says, and with it every later request of
    /// the conversation. So PNG, JPEG, GIF and WebP are labelled by their bytes. No bytes, or
    /// others under one of those labels, become a note for the model.
    ///
    /// ```
    /// use toolspec::{Block, Content};
    ///
    /// let photo = Content::image(b"\xff\xd8\xff..", "image/png");
    /// assert!(matches!(photo.blocks(), [Block::Image(media)] if media.mime_type == "image/jpeg"));
    ///
    /// let error_page = Content::image("<html>", "image/png");
    /// assert!(matches!(error_page.blocks(), [Block::Text(_)]));
    /// ```
    pub fn image(bytes: impl AsRef<[u8]>, mime_type: impl Into<String>) -> Self {
        Self(vec![Block::image(bytes.as_ref(), mime_type.into())])
    }

    /// A sound, from its raw bytes. No bytes become a note for the model.
    pub fn audio(bytes: impl AsRef<[u8]>, mime_type: impl Into<String>) -> Self {
        match bytes.as_ref() {
            [] => Self::text("[the audio is empty]"),
            bytes => Self(vec![Block::Audio(Media::new(bytes, mime_type.into()))]),
        }
    }

    /// A text file, embedded. Clients refuse a resource without a URI, so a `uri` that has no
    /// scheme gets one: `notes.md` becomes `resource:notes.md`.
    pub fn resource(
        uri: impl Into<String>,
        text: impl Into<String>,
        mime_type: impl Into<String>,
    ) -> Self {
        Self(vec![Block::Resource {
            uri: as_uri(uri.into()),
            mime_type: mime_type.into(),
            text: text.into(),
        }])
    }

    /// A binary file, embedded, from its raw bytes. `uri` is read as in [`Self::resource`].
    pub fn blob(
        uri: impl Into<String>,
        bytes: impl AsRef<[u8]>,
        mime_type: impl Into<String>,
    ) -> Self {
        Self(vec![Block::blob(
            uri.into(),
            bytes.as_ref(),
            mime_type.into(),
        )])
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
        Self(pieces.into_iter().flat_map(|piece| piece.0).collect())
    }
}

impl Block {
    fn image(bytes: &[u8], label: String) -> Self {
        if bytes.is_empty() {
            return Self::Text("[the image is empty]".into());
        }
        match image_type(bytes, label) {
            Some(mime_type) => Self::Image(Media::new(bytes, mime_type)),
            None => Self::Text("[the image is damaged, or is no image]".into()),
        }
    }

    /// Some clients hand a file that is labelled as an image to the model as one.
    fn blob(uri: String, bytes: &[u8], label: String) -> Self {
        let mime_type = if label.starts_with("image/") {
            image_type(bytes, label).unwrap_or_else(|| "application/octet-stream".into())
        } else {
            label
        };
        Self::Blob {
            uri: as_uri(uri),
            media: Media::new(bytes, mime_type),
        }
    }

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

/// The type of an image, or none if the bytes belie the label. A label that names a rarer type
/// than the four that model APIs take is believed.
fn image_type(bytes: &[u8], label: String) -> Option<String> {
    let format = match bytes {
        [0x89, b'P', b'N', b'G', b'\r', b'\n', 0x1a, b'\n', ..] => "png",
        [0xff, 0xd8, 0xff, ..] => "jpeg",
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => "gif",
        [
            b'R',
            b'I',
            b'F',
            b'F',
            _,
            _,
            _,
            _,
            b'W',
            b'E',
            b'B',
            b'P',
            ..,
        ] => "webp",
        _ => {
            let lower_case = label.to_ascii_lowercase();
            let claimed = lower_case.strip_prefix("image/")?.split(';').next()?.trim();
            let is_false = matches!(claimed, "png" | "jpeg" | "jpg" | "gif" | "webp" | "");
            return (!is_false).then_some(label);
        }
    };
    Some(format!("image/{format}"))
}

fn as_uri(name: String) -> String {
    // One letter before the colon is a Windows drive.
    let has_scheme = name.split_once(':').is_some_and(|(scheme, _)| {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "+-.".contains(c);
        scheme.len() > 1
            && scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.chars().all(is_allowed)
    });
    match name.trim() {
        _ if has_scheme => name,
        "" => "resource:unnamed".into(),
        path => {
            // Two slashes would make a host of the first segment.
            let path = path.trim_start_matches('/');
            let root = if name.starts_with('/') { "/" } else { "" };
            format!(
                "resource:{root}{}",
                utf8_percent_encode(path, NOT_IN_A_PATH)
            )
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_image_is_what_its_bytes_say_or_a_note() {
        let cases: [(&[u8], _, _); 8] = [
            (b"GIF89a..", "image/png", Some("image/gif")),
            (b"RIFF\0\0\0\0WEBPVP8 ", "", Some("image/webp")),
            (b"\xff\xd8\xff\xe0", "image/jpg", Some("image/jpeg")),
            (b"<svg/>", "image/svg+xml", Some("image/svg+xml")),
            (b"<svg/>", "IMAGE/PNG; q=1", None),
            (b"RIFF\0\0\0\0WAVE", "image/webp", None),
            (b"text", "text/plain", None),
            (b"", "image/svg+xml", None),
        ];
        for (bytes, label, expected) in cases {
            let content = Content::image(bytes, label);
            let sent = match content.blocks() {
                [Block::Image(media)] => Some(media.mime_type.as_str()),
                _ => None,
            };
            assert_eq!(sent, expected, "{label}");
        }
    }

    #[test]
    fn a_file_is_not_passed_off_as_an_image() {
        let content = Content::blob("a.png", "<html>", "image/png");
        assert!(content.blocks()[0].to_text().contains("octet-stream"));
    }

    #[test]
    fn a_resource_always_has_a_uri() {
        for (given, uri) in [
            ("file:///a.md", "file:///a.md"),
            (" ", "resource:unnamed"),
            ("my notes.md", "resource:my%20notes.md"),
            ("//a/b", "resource:/a/b"),
            (r"C:\a", "resource:C%3A%5Ca"),
        ] {
            assert_eq!(as_uri(given.into()), uri);
        }
    }
}
