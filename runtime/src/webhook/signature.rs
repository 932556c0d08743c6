//! Whether a request is the platform's, and recent.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use http::HeaderMap;
use sha2::Sha256;

/// How far a timestamp may be from now, either way.
const WINDOW: Duration = Duration::from_secs(5 * 60);
/// From here on a timestamp counts milliseconds. As seconds this is in the year 5138,
/// and as milliseconds in 1973.
const MILLISECONDS_FROM: u64 = 100_000_000_000;

pub(super) fn keyed(secret: &str) -> Hmac<Sha256> {
    Hmac::new_from_slice(secret.as_bytes()).expect("HMAC takes a key of any length")
}

/// None for a wrong or stale signature. For a good one, how much longer a copy of the request could
/// be accepted, even one that was signed anew just now. The call is remembered for that long.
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
    if signed_at.abs_diff(now) > WINDOW {
        return None;
    }
    let ahead_of_our_clock = signed_at.saturating_sub(now);
    Some(WINDOW + ahead_of_our_clock + Duration::from_secs(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_from_the_future_stays_valid_for_longer() {
        let now = 1_800_000_000;
        let validity = |timestamp: u64| {
            let mac = keyed("secret").chain_update(format!("{timestamp}.body"));
            let signature = hex::encode(mac.finalize().into_bytes());
            let mut headers = HeaderMap::new();
            headers.insert("x-jlt-timestamp", timestamp.into());
            headers.insert("x-jlt-signature", signature.parse().unwrap());
            let now = UNIX_EPOCH + Duration::from_secs(now);
            verify("secret", &headers, b"body", now).map(|validity| validity.as_secs())
        };
        assert_eq!(validity(now - 300), Some(301));
        assert_eq!(validity(now + 300), Some(601));
        assert_eq!(validity(now + 301), None);
    }
}
