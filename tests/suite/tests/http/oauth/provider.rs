//! An identity provider that publishes keys and signs whatever a test asks for.

use std::sync::{Arc, Mutex, MutexGuard};

use axum::Router;
use axum::http::{StatusCode, Uri};
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header, get_current_timestamp};
use serde_json::{Value, json};

use crate::requests::free_port;

pub const RESOURCE: &str = "https://tools.example/api/mcp";

/// An Ed25519 key, made from its number.
#[derive(Clone, Copy)]
pub struct Key(pub u8);

impl Key {
    fn private(self) -> EncodingKey {
        let pkcs8_prefix = hex::decode("302e020100300506032b657004220420").unwrap();
        EncodingKey::from_ed_der(&[pkcs8_prefix, vec![self.0; 32]].concat())
    }

    pub fn published_as(self, id: &str) -> Value {
        let mut jwk = json!(Jwk::from_encoding_key(&self.private(), Algorithm::EdDSA).unwrap());
        jwk["kid"] = id.into();
        jwk
    }

    pub fn sign(self, id: &str, claims: &Value) -> String {
        let mut header = Header::new(Algorithm::EdDSA);
        header.kid = Some(id.into());
        jsonwebtoken::encode(&header, claims, &self.private()).unwrap()
    }
}

pub struct Provider {
    pub issuer: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
pub struct State {
    pub keys: Vec<Value>,
    pub is_down: bool,
    pub key_fetches: usize,
}

impl Provider {
    /// Its issuer has a path, and only OpenID's document. It publishes key 1 as `first`.
    pub async fn start() -> Self {
        let (listener, url) = free_port().await;
        let issuer = format!("{url}/realm");
        let document = json!({"issuer": issuer, "jwks_uri": format!("{url}/keys")});
        let state = Arc::new(Mutex::new(State {
            keys: vec![json!({"kty": "unheard-of"}), Key(1).published_as("first")],
            ..State::default()
        }));
        let shared = Arc::clone(&state);
        let answer = async move |uri: Uri| {
            let mut state = shared.lock().unwrap();
            match uri.path() {
                _ if state.is_down => Err(StatusCode::BAD_GATEWAY),
                "/realm/.well-known/openid-configuration" => Ok(document.to_string()),
                "/keys" => {
                    state.key_fetches += 1;
                    Ok(json!({"keys": state.keys}).to_string())
                }
                _ => Err(StatusCode::NOT_FOUND),
            }
        };
        tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
        Self { issuer, state }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Good claims with `changes`, in which null removes a claim.
    pub fn claims(&self, changes: Value) -> Value {
        let expiry = get_current_timestamp() + 3600;
        let mut claims = json!({"iss": self.issuer, "aud": RESOURCE, "sub": "ann", "exp": expiry});
        let entries = claims.as_object_mut().unwrap();
        entries.extend(changes.as_object().unwrap().clone());
        entries.retain(|_, value| !value.is_null());
        claims
    }

    pub fn token(&self, changes: Value) -> String {
        Key(1).sign("first", &self.claims(changes))
    }
}
