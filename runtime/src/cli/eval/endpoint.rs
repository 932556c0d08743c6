//! Posts `eval`'s requests to a model, and tries again while that may help.

use std::time::Duration;

use anyhow::{anyhow, bail, ensure};
use clap::{Args, ValueEnum};
use reqwest::{Method, RequestBuilder};
use serde_json::Value;

use crate::providers::Api;
use crate::remote::Remote;
use crate::text::JsonObject;

const KEY_VARIABLE: &str = "TOOLSPEC_EVAL_API_KEY";
const ANTHROPIC_VERSION: &str = "2023-06-01";
const MAX_RETRIES: u32 = 5;
/// The longest that one request may take, and the longest `Retry-After` that is waited out.
const PATIENCE: Duration = Duration::from_secs(300);
/// A shorter key is a local server's dummy, such as `none`, which may be a word of a response too.
const MIN_REAL_KEY_BYTES: usize = 8;

#[derive(Args, Clone, Debug)]
pub(super) struct EndpointFlags {
    /// The API's base URL, up to its /v1; a key comes from TOOLSPEC_EVAL_API_KEY
    #[arg(long, value_name = "BASE")]
    url: String,
    /// The model's name at that API
    #[arg(long, value_name = "NAME")]
    model: String,
    /// The API's dialect
    #[arg(long, default_value = "openai")]
    api: Dialect,
    /// More keys for each request, such as '{"temperature": 0}'
    #[arg(long, value_name = "JSON", value_parser = |text: &str| serde_json::from_str::<JsonObject>(text))]
    extra_body: Option<JsonObject>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Dialect {
    Openai,
    Anthropic,
}

pub(super) struct Endpoint<'a> {
    flags: &'a EndpointFlags,
    remote: Remote,
    key: Option<String>,
}

impl<'a> Endpoint<'a> {
    pub(super) fn new(flags: &'a EndpointFlags) -> anyhow::Result<Self> {
        let key = std::env::var(KEY_VARIABLE).unwrap_or_default();
        let key = Some(key.trim().to_owned()).filter(|key| !key.is_empty());
        let is_plain = |key: &String| key.bytes().all(|byte| byte.is_ascii_graphic());
        ensure!(
            key.as_ref().is_none_or(is_plain),
            "{KEY_VARIABLE} holds a space or a character that no key has"
        );
        let remote = Remote::new(&flags.url, key.iter().cloned().collect());
        let remote = remote.map_err(|fault| anyhow!("--url {fault}"))?;
        Ok(Self { flags, remote, key })
    }

    pub(super) fn api(&self) -> Api {
        match self.flags.api {
            Dialect::Openai => Api::OpenAiChat,
            Dialect::Anthropic => Api::Anthropic,
        }
    }

    pub(super) async fn send(&self, mut body: Value) -> anyhow::Result<Value> {
        body["model"] = self.flags.model.clone().into();
        for (key, value) in self.flags.extra_body.iter().flatten() {
            body[key] = value.clone();
        }
        let mut retries = 0;
        loop {
            let request = self.request().json(&body).timeout(PATIENCE);
            let failure = match self.remote.send(request).await {
                Ok(response) => return self.read(&response),
                Err(failure) => failure,
            };
            let pause = failure.pause(retries);
            if !failure.is_transient() || retries == MAX_RETRIES || pause > PATIENCE {
                bail!(failure.reason);
            }
            tokio::time::sleep(pause).await;
            retries += 1;
        }
    }

    fn request(&self) -> RequestBuilder {
        let request = match self.flags.api {
            Dialect::Openai => self.remote.request(Method::POST, &["chat", "completions"]),
            Dialect::Anthropic => {
                let request = self.remote.request(Method::POST, &["messages"]);
                request.header("anthropic-version", ANTHROPIC_VERSION)
            }
        };
        match (&self.key, self.flags.api) {
            (None, _) => request,
            (Some(key), Dialect::Openai) => request.bearer_auth(key),
            (Some(key), Dialect::Anthropic) => request.header("x-api-key", key),
        }
    }

    /// The response as JSON. Parts of it go into the report, so the key is taken out first.
    fn read(&self, response: &[u8]) -> anyhow::Result<Value> {
        let mut text = String::from_utf8_lossy(response).into_owned();
        if let Some(key) = self
            .key
            .as_ref()
            .filter(|key| key.len() >= MIN_REAL_KEY_BYTES)
        {
            text = text.replace(key, "<secret>");
        }
        match serde_json::from_str::<Value>(&text) {
            // Some gateways report an error with the status 200.
            Ok(response) if response["error"].is_null() => Ok(response),
            _ => bail!(
                "the response is no model's answer: {}",
                self.remote.quote(&text)
            ),
        }
    }
}
