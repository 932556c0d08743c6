//! The record of calls in Redis, shared by replicas.

use std::time::Duration;

use hmac::Mac;
use redis::aio::{ConnectionManager, ConnectionManagerConfig};
use redis::{RedisResult, Script};

use super::record::{Claim, Key};
use super::{Error, Webhook, signature};

const POLL_INTERVAL: Duration = Duration::from_millis(25);
const REPLY_TIME: Duration = Duration::from_secs(2);

/// KEYS: the call, and the index of all calls by expiry. ARGV: seconds to keep, and the capacity.
/// A call that has no answer yet holds the empty string.
const CLAIM: &str = r"
local now = tonumber(redis.call('TIME')[1])
local keep = tonumber(ARGV[1])
redis.call('ZREMRANGEBYSCORE', KEYS[2], '-inf', now)
local known = redis.call('GET', KEYS[1])
if not known then
  if redis.call('ZCARD', KEYS[2]) >= tonumber(ARGV[2]) then return {'full', ''} end
  redis.call('SET', KEYS[1], '')
end
if redis.call('TTL', KEYS[1]) < keep then
  redis.call('EXPIRE', KEYS[1], keep)
  redis.call('ZADD', KEYS[2], now + keep, KEYS[1])
end
if redis.call('TTL', KEYS[2]) < keep then redis.call('EXPIRE', KEYS[2], keep) end
return {known and 'copy' or 'first', known or ''}
";

pub(super) struct Redis {
    connection: ConnectionManager,
    claim: Script,
    prefix: String,
    capacity: usize,
}

impl Redis {
    pub(super) async fn connect(url: &str, settings: &Webhook) -> Result<Self, Error> {
        // The error's details may repeat the URL, and its password.
        let failed = |error: redis::RedisError| {
            Error(format!(
                "cannot connect to Redis ({}); check {}",
                error.category(),
                super::REDIS_VARIABLE
            ))
        };
        let config = ConnectionManagerConfig::new()
            .set_connection_timeout(Some(REPLY_TIME))
            .set_response_timeout(Some(REPLY_TIME))
            .set_number_of_retries(1);
        let connection =
            ConnectionManager::new_with_config(redis::Client::open(url).map_err(failed)?, config)
                .await
                .map_err(failed)?;
        // A `call_id` is valid for its own app only, and the secret is all that names the app.
        let app = signature::keyed(&settings.secret)
            .chain_update("record")
            .finalize()
            .into_bytes();
        Ok(Self {
            connection,
            claim: Script::new(CLAIM),
            prefix: format!("toolspec:{{{}}}", hex::encode(&app[..8])),
            capacity: settings.max_recorded_calls,
        })
    }

    pub(super) async fn claim(&self, key: Key, keep: Duration) -> Claim {
        self.try_claim(&self.name(key), keep)
            .await
            .unwrap_or_else(|error| {
                tracing::error!(%error, "Redis cannot be reached, so the call is refused");
                Claim::Refused
            })
    }

    async fn try_claim(&self, name: &str, keep: Duration) -> RedisResult<Claim> {
        let mut connection = self.connection.clone();
        let mut script = self.claim.key(name);
        script
            .key(format!("{}:calls", self.prefix))
            .arg(keep.as_secs() + 1)
            .arg(self.capacity);
        let (state, mut answer): (String, Vec<u8>) = script.invoke_async(&mut connection).await?;
        match state.as_str() {
            "first" => return Ok(Claim::First),
            "full" => return Ok(Claim::Refused),
            _ => {}
        }
        while answer.is_empty() {
            tokio::time::sleep(POLL_INTERVAL).await;
            // The call may well be running, so a failure here is no refusal.
            answer = redis::cmd("GET")
                .arg(name)
                .query_async(&mut connection)
                .await
                .unwrap_or_default();
        }
        Ok(Claim::Answered(answer.into()))
    }

    pub(super) async fn answer(&self, key: Key, answer: &[u8]) {
        let stored = redis::cmd("SET")
            .arg(self.name(key))
            .arg(answer)
            .arg("XX")
            .arg("KEEPTTL")
            .exec_async(&mut self.connection.clone())
            .await;
        if let Err(error) = stored {
            tracing::error!(%error, "the answer was not stored in Redis; a copy of this call will not run, and gets an error");
        }
    }

    fn name(&self, key: Key) -> String {
        format!("{}:call:{}", self.prefix, hex::encode(key))
    }
}
