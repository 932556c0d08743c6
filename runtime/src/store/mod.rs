//! Records of calls that outlive a request: the webhook's calls and MCP's tasks.
//!
//! A record holds one text, which the store does not interpret. It goes through these states:
//!
//! ```text
//! reserve ──> Running ── finish ──> Finished ── the store needs room ──> Discarded
//!               │ ^ renew
//!               └── not renewed for LEASE ──> Abandoned
//! ```
//!
//! Only a running record can be written, so the first outcome stands: a cancellation on one
//! replica and a result on another cannot both be seen. In any state, a record is forgotten when
//! its lifetime ends.
#![cfg_attr(
    not(all(feature = "mcp", feature = "redis")),
    allow(dead_code, reason = "each adapter and backend uses a part of this")
)]

mod memory;
#[cfg(feature = "redis")]
mod redis;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

use sha2::{Digest, Sha256};

use self::memory::Memory;

pub(crate) const REDIS_VARIABLE: &str = "TOOLSPEC_REDIS_URL";

/// How long a running record in Redis may go without [`Store::renew`] before its replica counts
/// as dead. A record in memory dies with its process, so it needs no lease.
pub(crate) const LEASE: Duration = Duration::from_secs(20);

/// The most bytes of finished records that a store holds before [`WhenFull`] applies.
pub(crate) const MAX_FINISHED_BYTES: usize = 256 << 20;

/// Names a record. It is a digest, so a long id takes no more room than a short one, and whoever
/// reads the store learns no id from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key([u8; 32]);

impl Key {
    /// The key for these parts. `["ab", "c"]` and `["a", "bc"]` get different ones.
    pub(crate) fn of(parts: &[&str]) -> Self {
        let mut digest = Sha256::new();
        for part in parts {
            digest.update((part.len() as u64).to_le_bytes());
            digest.update(part);
        }
        Self(digest.finalize().into())
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub(crate) max_records: usize,
    pub(crate) max_finished_bytes: usize,
    pub(crate) when_full: WhenFull,
}

/// What a store does once its finished records pass `max_finished_bytes`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WhenFull {
    /// Refuses new records. Those that are running can still finish.
    Refuse,
    /// Discards the oldest texts and keeps their keys, so those calls are still known to have run.
    DiscardOldest,
}

/// The outcome of [`Store::reserve`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reservation {
    /// The record is the caller's, to renew and to finish.
    New,
    /// The key has a record already.
    Duplicate,
    StoreFull,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Record {
    Running(Arc<str>),
    Finished(Arc<str>),
    /// Its replica stopped renewing it. The text is the last that the replica wrote.
    Abandoned(Arc<str>),
    /// It finished, and its text was dropped to make room.
    Discarded,
}

/// The outcome of [`Store::renew`] and [`Store::finish`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Write {
    Stored,
    /// The record has ended or is gone, and stays as it was.
    NotRunning,
}

/// Redis did not answer. The cause is in the log, and the operation may have had its effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Unreachable;

pub(crate) enum Store {
    Memory(Memory),
    #[cfg(feature = "redis")]
    Redis(Box<redis::Redis>),
}

/// The value of `TOOLSPEC_REDIS_URL`, unless it is blank.
pub(crate) fn redis_url_from_env() -> Option<String> {
    let url = std::env::var_os(REDIS_VARIABLE)?;
    let url = url.to_string_lossy().trim().to_owned();
    (!url.is_empty()).then_some(url)
}

impl Store {
    /// A store in Redis if there is a URL, and else in memory. Stores in one Redis share their
    /// records and limits if they have the same `namespace`.
    ///
    /// The error is for whoever starts the server, and never holds the URL.
    #[cfg_attr(not(feature = "redis"), allow(unused_variables, clippy::unused_async))]
    pub(crate) async fn open(
        redis_url: Option<&str>,
        namespace: Key,
        limits: Limits,
    ) -> Result<Self, String> {
        match redis_url {
            None => Ok(Self::Memory(Memory::new(limits))),
            #[cfg(feature = "redis")]
            Some(url) => {
                let redis = redis::Redis::connect(url, namespace, limits).await?;
                Ok(Self::Redis(Box::new(redis)))
            }
            #[cfg(not(feature = "redis"))]
            Some(_) => Err(format!(
                "{REDIS_VARIABLE} is set, but this program was built without toolspec's `redis` feature"
            )),
        }
    }

    /// Creates a running record, unless `key` has one. Either way, the record is then kept for at
    /// least `lifetime`.
    pub(crate) async fn reserve(
        &self,
        key: Key,
        text: &str,
        lifetime: Duration,
    ) -> Result<Reservation, Unreachable> {
        match self {
            Self::Memory(memory) => Ok(memory.reserve(key, text, lifetime)),
            #[cfg(feature = "redis")]
            Self::Redis(redis) => redis.reserve(key, text, lifetime).await,
        }
    }

    pub(crate) async fn read(&self, key: Key) -> Result<Option<Record>, Unreachable> {
        match self {
            Self::Memory(memory) => Ok(memory.read(key)),
            #[cfg(feature = "redis")]
            Self::Redis(redis) => redis.read(key).await,
        }
    }

    /// Replaces the text of a running record, and starts its [`LEASE`] again.
    pub(crate) async fn renew(&self, key: Key, text: &str) -> Result<Write, Unreachable> {
        match self {
            Self::Memory(memory) => Ok(memory.renew(key, text)),
            #[cfg(feature = "redis")]
            Self::Redis(redis) => redis.renew(key, text).await,
        }
    }

    /// Gives a running record its last text.
    pub(crate) async fn finish(&self, key: Key, text: &str) -> Result<Write, Unreachable> {
        match self {
            Self::Memory(memory) => Ok(memory.finish(key, text)),
            #[cfg(feature = "redis")]
            Self::Redis(redis) => redis.finish(key, text).await,
        }
    }
}
