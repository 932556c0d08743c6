//! Which calls have been seen and what they were answered, so that each runs once.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::body::Bytes;
use sha2::{Digest, Sha256};
use tokio::sync::watch;
use tokio::time::Instant;

use super::{Error, Webhook};

/// The answers that one process holds, at most.
const MAX_RECORDED_BYTES: usize = 256 << 20;

/// A digest, so that a long `call_id` takes no more room than a short one.
pub(super) type Key = [u8; 32];

pub(super) enum Claim {
    /// Run the call, then [`Record::answer`] it.
    First,
    Answered(Bytes),
    /// Another copy has it and never answered: its process may have died.
    Unanswered,
    /// The record is full or out of reach, so the call must not run.
    Refused,
}

pub(super) enum Record {
    InProcess(Mutex<InProcess>),
    #[cfg(feature = "redis")]
    Redis(Box<super::record_redis::Redis>),
}

pub(super) fn key(call_id: &str) -> Key {
    Sha256::digest(call_id).into()
}

impl Record {
    pub(super) async fn open(settings: &Webhook) -> Result<Self, Error> {
        match &settings.redis_url {
            None => Ok(Self::InProcess(Mutex::new(InProcess {
                capacity: settings.max_recorded_calls,
                ..InProcess::default()
            }))),
            #[cfg(feature = "redis")]
            Some(url) => Ok(Self::Redis(Box::new(
                super::record_redis::Redis::connect(url, settings).await?,
            ))),
            #[cfg(not(feature = "redis"))]
            Some(_) => Err(Error(format!(
                "{} is set, but this program was built without toolspec's `redis` feature",
                super::REDIS_VARIABLE
            ))),
        }
    }

    /// The call is remembered for at least `keep`. A copy waits up to `patience` for the answer.
    pub(super) async fn claim(&self, key: Key, keep: Duration, patience: Duration) -> Claim {
        let keep = keep.max(patience);
        let claim = async {
            match self {
                Self::InProcess(record) => {
                    let mut answer = match lock(record).claim(key, keep) {
                        Ok(copy) => copy,
                        Err(claim) => return claim,
                    };
                    let answer = answer
                        .wait_for(Option::is_some)
                        .await
                        .ok()
                        .and_then(|answer| answer.clone());
                    answer.map_or(Claim::Unanswered, Claim::Answered)
                }
                #[cfg(feature = "redis")]
                Self::Redis(record) => record.claim(key, keep).await,
            }
        };
        tokio::time::timeout(patience, claim)
            .await
            .unwrap_or(Claim::Unanswered)
    }

    pub(super) async fn answer(&self, key: Key, answer: Bytes) {
        match self {
            Self::InProcess(record) => lock(record).answer(key, answer),
            #[cfg(feature = "redis")]
            Self::Redis(record) => record.answer(key, &answer).await,
        }
    }
}

fn lock(record: &Mutex<InProcess>) -> MutexGuard<'_, InProcess> {
    record.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Default)]
pub(super) struct InProcess {
    calls: HashMap<Key, (Instant, watch::Sender<Option<Bytes>>)>,
    /// One entry per call, no later than its real expiry.
    expiries: BinaryHeap<Reverse<(Instant, Key)>>,
    capacity: usize,
    bytes: usize,
}

impl InProcess {
    /// For a copy, where the answer will be.
    fn claim(&mut self, key: Key, keep: Duration) -> Result<watch::Receiver<Option<Bytes>>, Claim> {
        let now = Instant::now();
        self.forget_expired(now);
        if let Some((expiry, answer)) = self.calls.get_mut(&key) {
            *expiry = (now + keep).max(*expiry);
            return Ok(answer.subscribe());
        }
        if self.calls.len() >= self.capacity || self.bytes >= MAX_RECORDED_BYTES {
            return Err(Claim::Refused);
        }
        self.calls
            .insert(key, (now + keep, watch::Sender::new(None)));
        self.expiries.push(Reverse((now + keep, key)));
        Err(Claim::First)
    }

    fn answer(&mut self, key: Key, answer: Bytes) {
        if let Some((_, slot)) = self.calls.get(&key) {
            self.bytes += answer.len();
            slot.send_replace(Some(answer));
        }
    }

    fn forget_expired(&mut self, now: Instant) {
        while let Some(&Reverse((_, key))) =
            self.expiries.peek().filter(|Reverse((due, _))| *due <= now)
        {
            self.expiries.pop();
            match self.calls.get(&key) {
                Some(&(extended, _)) if extended > now => {
                    self.expiries.push(Reverse((extended, key)))
                }
                _ => {
                    self.bytes -= self
                        .calls
                        .remove(&key)
                        .and_then(|(_, answer)| answer.borrow().as_ref().map(Bytes::len))
                        .unwrap_or(0)
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_call_is_kept_while_a_copy_is_valid_and_then_makes_room() {
        let record = Record::open(&Webhook::new("secret").max_recorded_calls(1))
            .await
            .unwrap();
        let claim = |id| record.claim(key(id), Duration::from_secs(300), Duration::from_secs(1));
        assert!(matches!(claim("a").await, Claim::First));
        assert!(matches!(claim("a").await, Claim::Unanswered));
        record.answer(key("a"), "7".into()).await;
        for _ in 0..3 {
            tokio::time::advance(Duration::from_secs(290)).await;
            assert!(matches!(claim("b").await, Claim::Refused));
            assert!(matches!(claim("a").await, Claim::Answered(answer) if answer == "7"));
        }
        tokio::time::advance(Duration::from_secs(301)).await;
        assert!(matches!(claim("b").await, Claim::First));
    }
}
