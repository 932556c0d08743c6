//! Whether a request is the platform's, and recent.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use http::HeaderMap;
use sha2::Sha256;

/// How far a timestamp may be from now, either way.
const WINDOW: Duration = Duration::from_secs(5 * 60);
/// As seconds this is in the year 5138, and as milliseconds in 1973.
const MILLISECONDS_FROM: u64 = 100_000_000_000;

pub(super) fn keyed(secret: &str) -> Hmac<Sha256> {
    Hmac::new_from_slice(secret.as_bytes()).expect("HMAC takes a key of any length")
}

/// For a good signature, a time after which it, and any made by now, will no longer be taken.
pub(super) fn verify(
    secret: &str,
    headers: &HeaderMap,
    body: &[u8],
    now: SystemTime,
) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    let (timestamp, signature) = (header("x-jlt-timestamp")?, header("x-jlt-signature")?);
    let signature = hex::decode(signature)
        .ok()
        .or_else(|| BASE64_STANDARD.decode(signature).ok())?;
    keyed(secret)
        .chain_update(timestamp)
        .chain_update(".")
        .chain_update(body)
        .verify_slice(&signature)
        .ok()?;

    let number: u64 = timestamp.parse().ok()?;
    let signed_at = if number < MILLISECONDS_FROM {
        Duration::from_secs(number)
    } else {
        Duration::from_millis(number)
    };
    let now = now.duration_since(UNIX_EPOCH).ok()?;
    (signed_at.abs_diff(now) <= WINDOW)
        .then(|| WINDOW + signed_at.saturating_sub(now) + Duration::from_secs(1))
}
