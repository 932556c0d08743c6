//! One set of an issuer's public keys, and the checks of a token against it.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{SystemTime, UNIX_EPOCH};

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{Algorithm, AlgorithmFamily, DecodingKey, Header, Validation};
use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::Claims;

/// How far the issuer's clock may be ahead of ours, for `nbf`. Expiry gets no leeway: a client
/// that is refused too early only refreshes its token.
const CLOCK_SKEW_SECS: u64 = 30;
const MAX_REMEMBERED_TOKENS: usize = 4096;

/// Why a token is refused. No variant holds any of the token.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fault {
    NotAJwt,
    ForbiddenAlgorithm,
    UnknownKey,
    BadSignature,
    WrongIssuer,
    WrongAudience,
    Expired,
    NotYetValid,
    FaultyClaims,
    BoundToAKey,
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::NotAJwt => "the token is not a JWT",
            Self::ForbiddenAlgorithm => {
                "the token is not signed with a supported public-key algorithm"
            }
            Self::UnknownKey => "the issuer does not publish the token's key",
            Self::BadSignature => "the token's signature is wrong",
            Self::WrongIssuer => "the token is from another issuer",
            Self::WrongAudience => "the token is for another audience",
            Self::Expired => "the token has expired",
            Self::NotYetValid => "the token is not valid yet",
            Self::FaultyClaims => {
                "one of iss, aud, exp and sub is missing, or a claim is malformed"
            }
            Self::BoundToAKey => "the token is bound to a client's key, so it is no bearer token",
        })
    }
}

/// What every token has to satisfy. jsonwebtoken requires no issuer or audience by default.
pub(super) fn rules(issuer: &str, audiences: &[String]) -> Validation {
    let mut rules = Validation::default();
    rules.set_required_spec_claims(&["iss", "aud", "exp", "sub"]);
    rules.set_issuer(&[issuer]);
    rules.set_audience(audiences);
    rules.validate_nbf = true;
    rules.leeway = CLOCK_SKEW_SECS;
    rules
}

/// The header of a JWT whose algorithm is one that only the issuer can sign with.
pub(super) fn header_of(token: &[u8]) -> Result<Header, Fault> {
    match jsonwebtoken::decode_header(token) {
        Ok(header) if header.alg.family() != AlgorithmFamily::Hmac => Ok(header),
        Ok(_) => Err(Fault::ForbiddenAlgorithm),
        // jsonwebtoken cannot even read a header that says `none`.
        Err(_) if jsonwebtoken::dangerous::insecure_decode_claims::<Claims>(token).is_ok() => {
            Err(Fault::ForbiddenAlgorithm)
        }
        Err(_) => Err(Fault::NotAJwt),
    }
}

pub(super) struct Keys {
    keys: Vec<Key>,
    /// The tokens that these keys have verified, by their digest. A signature costs as much as a
    /// small call, and a client sends the same token again and again.
    verified: Mutex<HashMap<[u8; 32], Claims>>,
}

struct Key {
    id: Option<String>,
    /// The only algorithm that the key is for, if the issuer names one.
    algorithm: Option<Algorithm>,
    key: DecodingKey,
}

impl Keys {
    /// Keys of unknown types, for encryption, or with a shared secret are left out.
    pub(super) fn from_jwks(jwks: &Value) -> Option<Self> {
        let keys = jwks["keys"].as_array()?;
        Some(Self {
            keys: keys.iter().filter_map(Key::from_jwk).collect(),
            verified: Mutex::default(),
        })
    }

    /// The claims of a token that these keys verified earlier, unless it has expired since.
    pub(super) fn recall(&self, token: &[u8]) -> Option<Claims> {
        let digest: [u8; 32] = Sha256::digest(token).into();
        let claims = self.verified().get(&digest).cloned();
        claims.filter(|claims| !has_expired(claims))
    }

    pub(super) fn verify(
        &self,
        token: &[u8],
        header: &Header,
        rules: &Validation,
    ) -> Result<Claims, Fault> {
        let claims = self.decode(token, header, rules)?;
        if has_expired(&claims) {
            return Err(Fault::Expired);
        }
        if claims.subject().is_empty() || claims.issuer().is_empty() {
            return Err(Fault::FaultyClaims);
        }
        // Such a token is good only with a proof of possession, which we do not check.
        if claims.get("cnf").is_some() {
            return Err(Fault::BoundToAKey);
        }

        let digest = Sha256::digest(token).into();
        let mut verified = self.verified();
        if verified.len() == MAX_REMEMBERED_TOKENS {
            verified.clear();
        }
        verified.insert(digest, claims.clone());
        Ok(claims)
    }

    fn decode(&self, token: &[u8], header: &Header, rules: &Validation) -> Result<Claims, Fault> {
        let mut rules = rules.clone();
        rules.algorithms = vec![header.alg];
        let mut fault = Fault::UnknownKey;
        for Key { key, .. } in self.keys.iter().filter(|key| key.fits(header)) {
            match jsonwebtoken::decode(token, key, &rules) {
                Ok(decoded) => return Ok(decoded.claims),
                Err(error) => fault = fault_of(error.kind()),
            }
            if fault != Fault::BadSignature {
                break;
            }
        }
        Err(fault)
    }

    fn verified(&self) -> MutexGuard<'_, HashMap<[u8; 32], Claims>> {
        self.verified.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Key {
    fn from_jwk(written: &Value) -> Option<Self> {
        let jwk = Jwk::deserialize(written).ok()?;
        let key = DecodingKey::from_jwk(&jwk).ok()?;
        let is_for_signatures = matches!(
            jwk.common.public_key_use,
            None | Some(PublicKeyUse::Signature)
        );
        if !is_for_signatures || key.family() == AlgorithmFamily::Hmac {
            return None;
        }
        let algorithm = match written["alg"].as_str() {
            Some(name) => Some(name.parse().ok()?),
            None => None,
        };
        Some(Self {
            id: jwk.common.key_id,
            algorithm,
            key,
        })
    }

    fn fits(&self, header: &Header) -> bool {
        (header.kid.is_none() || self.id.is_none() || self.id == header.kid)
            && self.key.family() == header.alg.family()
            && self
                .algorithm
                .is_none_or(|algorithm| algorithm == header.alg)
    }
}

fn has_expired(claims: &Claims) -> bool {
    let now = SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default();
    let expiry = claims.get("exp").and_then(Value::as_f64);
    expiry.is_none_or(|expiry| expiry <= now.as_secs_f64())
}

fn fault_of(error: &ErrorKind) -> Fault {
    match error {
        ErrorKind::InvalidIssuer => Fault::WrongIssuer,
        ErrorKind::InvalidAudience => Fault::WrongAudience,
        ErrorKind::ExpiredSignature => Fault::Expired,
        ErrorKind::ImmatureSignature => Fault::NotYetValid,
        ErrorKind::MissingRequiredClaim(_)
        | ErrorKind::InvalidClaimFormat(_)
        | ErrorKind::Json(_) => Fault::FaultyClaims,
        _ => Fault::BadSignature,
    }
}
