//! Embeddings from an OpenAI-compatible endpoint.

use std::io;
use std::sync::Arc;

use reqwest::Method;
use serde::Deserialize;
use serde_json::json;

use super::Embeddings;
use crate::remote::Remote;

impl Embeddings {
    /// The `model` at `BASE/embeddings`, in OpenAI's format, which Ollama, llama.cpp and vLLM speak
    /// too. `url` is that base, such as `https://api.openai.com/v1`, or the whole address.
    ///
    /// ```
    /// let local = toolspec::Embeddings::endpoint("http://localhost:11434/v1", "all-minilm", None)?;
    /// # std::io::Result::Ok(())
    /// ```
    ///
    /// # Errors
    /// If `url` is no HTTP URL, or if `key` would go over plain HTTP to another machine.
    pub fn endpoint(url: &str, model: &str, key: Option<&str>) -> io::Result<Self> {
        let base = url.trim_end_matches('/').trim_end_matches("/embeddings");
        let key = key.filter(|key| !key.is_empty()).map(String::from);
        let remote = Remote::new(base, key.iter().cloned().collect()).map_err(|fault| {
            let message = format!("the embeddings URL {fault}");
            io::Error::new(io::ErrorKind::InvalidInput, message)
        })?;
        let model = model.into();
        let endpoint = Arc::new(Endpoint { remote, model, key });
        Ok(Self::new(move |texts| Arc::clone(&endpoint).embed(texts)))
    }
}

struct Endpoint {
    remote: Remote,
    model: String,
    key: Option<String>,
}

#[derive(Deserialize)]
struct Response {
    data: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

impl Endpoint {
    async fn embed(self: Arc<Self>, texts: Vec<String>) -> Result<Vec<Vec<f32>>, String> {
        let body = json!({ "model": self.model, "input": texts });
        let mut request = self
            .remote
            .request(Method::POST, &["embeddings"])
            .json(&body);
        if let Some(key) = &self.key {
            request = request.bearer_auth(key);
        }
        let sent = self.remote.send(request).await;
        let body = sent.map_err(|failure| failure.reason)?;
        let Response { mut data } = serde_json::from_slice(&body).map_err(|error| {
            self.remote
                .quote(&format!("no list of embeddings: {error}"))
        })?;
        data.sort_by_key(|entry| entry.index);
        Ok(data.into_iter().map(|entry| entry.embedding).collect())
    }
}
