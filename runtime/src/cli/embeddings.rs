//! The flags for search by meaning.

use std::io;

use clap::Args;

use crate::on_demand::Embeddings;

const KEY_VARIABLE: &str = "TOOLSPEC_EMBEDDINGS_API_KEY";

#[derive(Args, Clone, Debug, Default)]
pub(super) struct EmbeddingsFlags {
    /// On demand, search by meaning through the OpenAI-compatible API with this base URL; a key
    /// comes from TOOLSPEC_EMBEDDINGS_API_KEY
    #[arg(long, value_name = "URL", requires = "embeddings_model")]
    embeddings_url: Option<String>,
    /// The embedding model's name at that API
    #[arg(long, value_name = "NAME", requires = "embeddings_url")]
    embeddings_model: Option<String>,
}

impl EmbeddingsFlags {
    /// The model that the flags name, if they name one.
    pub(super) fn embeddings(&self) -> io::Result<Option<Embeddings>> {
        let (Some(url), Some(model)) = (&self.embeddings_url, &self.embeddings_model) else {
            return Ok(None);
        };
        let key = std::env::var(KEY_VARIABLE).ok();
        Embeddings::endpoint(url, model, key.as_deref().map(str::trim)).map(Some)
    }
}
