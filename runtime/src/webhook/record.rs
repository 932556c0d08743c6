//! Which calls have been seen and what they were answered, so that each `call_id` runs once.

use std::sync::Arc;
use std::time::Duration;

use hmac::Mac;
use tokio::time::{Instant, sleep};

use super::{Error, Webhook, signature};
use crate::store::{
    Key, LEASE, Limits, MAX_FINISHED_BYTES, Record, Reservation, Store, Unreachable, WhenFull,
};

/// How often a copy looks whether the first request has its answer.
const POLL_INTERVAL: Duration = Duration::from_millis(25);
/// Well within the store's lease, so that one failed renewal loses nothing.
const RENEWAL_INTERVAL: Duration = Duration::from_secs(LEASE.as_secs() / 4);

pub(super) async fn open_store(settings: &Webhook) -> Result<Store, Error> {
    // A `call_id` is valid for its own app only, and the secret is all that names the app.
    let app = signature::keyed(&settings.secret).chain_update("record");
    let app = hex::encode(app.finalize().into_bytes());
    let limits = Limits {
        max_records: settings.max_recorded_calls,
        max_finished_bytes: MAX_FINISHED_BYTES,
        when_full: WhenFull::DiscardOldest,
    };
    let namespace = Key::of(&["webhook", &app]);
    let store = Store::open(settings.redis_url.as_deref(), namespace, limits).await;
    store.map_err(Error)
}

/// The outcome of [`CallRecord::claim`].
#[derive(Debug, PartialEq)]
pub(super) enum Claim {
    /// No request had this `call_id` before: run the call, and store its answer.
    First,
    /// This is a copy, and here is what the first request was answered.
    Answered(Arc<str>),
    /// This is a copy, and the first request's answer was dropped to make room.
    AnswerDiscarded,
    /// This is a copy, and the first request never got an answer: its process may have died.
    OutcomeUnknown,
    /// The store is full or out of reach, so the call must not run.
    Refused,
}

/// The record of one `call_id`.
pub(super) struct CallRecord<'a> {
    store: &'a Store,
    key: Key,
}

impl<'a> CallRecord<'a> {
    pub(super) fn new(store: &'a Store, call_id: &str) -> Self {
        let key = Key::of(&[call_id]);
        Self { store, key }
    }

    /// Remembers the call for `lifetime`. A copy waits here until the first request is answered.
    pub(super) async fn claim(&self, lifetime: Duration) -> Claim {
        match self.store.reserve(self.key, "", lifetime).await {
            Ok(Reservation::New) => Claim::First,
            Ok(Reservation::Duplicate) => self.wait_for_answer().await,
            Ok(Reservation::StoreFull) => {
                tracing::warn!("a call was refused: the record holds `max_recorded_calls` calls");
                Claim::Refused
            }
            Err(Unreachable) => Claim::Refused,
        }
    }

    /// Awaits `work`, and meanwhile shows the other replicas that this one is alive.
    pub(super) async fn hold_while<T>(&self, work: impl Future<Output = T>) -> T {
        let renew_forever = async {
            loop {
                sleep(RENEWAL_INTERVAL).await;
                // The call goes on without its lease too. Only its copies lose the answer.
                let _ = self.store.renew(self.key, "").await;
            }
        };
        tokio::select! {
            output = work => output,
            never = renew_forever => never,
        }
    }

    pub(super) async fn store_answer(&self, answer: &str) {
        if self.store.finish(self.key, answer).await.is_err() {
            tracing::error!(
                "the answer was not stored; a copy of this call will not run, and gets an error"
            );
        }
    }

    async fn wait_for_answer(&self) -> Claim {
        let mut last_seen_running = Instant::now();
        loop {
            match self.store.read(self.key).await {
                Ok(Some(Record::Finished(answer))) => return Claim::Answered(answer),
                Ok(Some(Record::Discarded)) => return Claim::AnswerDiscarded,
                Ok(Some(Record::Abandoned(_)) | None) => return Claim::OutcomeUnknown,
                Ok(Some(Record::Running(_))) => {
                    last_seen_running = Instant::now();
                    sleep(POLL_INTERVAL).await;
                }
                // The call may well be running, so this copy is never told that it did not run.
                Err(Unreachable) if last_seen_running.elapsed() > LEASE => {
                    return Claim::OutcomeUnknown;
                }
                Err(Unreachable) => sleep(Duration::from_secs(1)).await,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIFETIME: Duration = Duration::from_secs(300);

    #[tokio::test(start_paused = true)]
    async fn a_call_is_kept_while_copies_arrive_and_then_makes_room() {
        let settings = Webhook::new("secret").max_recorded_calls(1);
        let store = open_store(&settings).await.unwrap();
        let [first, second] = ["a", "b"].map(|id| CallRecord::new(&store, id));
        assert_eq!(first.claim(LIFETIME).await, Claim::First);
        first.store_answer("7").await;
        for _ in 0..3 {
            sleep(LIFETIME - Duration::from_secs(10)).await;
            assert_eq!(second.claim(LIFETIME).await, Claim::Refused);
            assert_eq!(first.claim(LIFETIME).await, Claim::Answered("7".into()));
        }
        sleep(LIFETIME + Duration::from_secs(1)).await;
        assert_eq!(second.claim(LIFETIME).await, Claim::First);
    }

    #[tokio::test(start_paused = true)]
    async fn large_answers_push_out_old_answers_and_no_call_id() {
        let store = open_store(&Webhook::new("secret")).await.unwrap();
        let answer = "x".repeat(32_000);
        for id in 0..9000 {
            let record = CallRecord::new(&store, &id.to_string());
            assert_eq!(record.claim(LIFETIME).await, Claim::First);
            record.store_answer(&answer).await;
        }
        let [oldest, newest] = ["0", "8999"].map(|id| CallRecord::new(&store, id));
        assert_eq!(oldest.claim(LIFETIME).await, Claim::AnswerDiscarded);
        assert_eq!(newest.claim(LIFETIME).await, Claim::Answered(answer.into()));
    }
}
