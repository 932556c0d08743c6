//! Keeps the issuer's keys current, without hammering it and without depending on it being up.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use tokio::time::{Instant, timeout};

use super::keys::Keys;

/// Keys older than this are fetched again, so that a withdrawn key stops working.
const FRESH_TIME: Duration = Duration::from_secs(300);
/// The pause after a fetch, whatever tokens arrive.
pub(super) const REST_TIME: Duration = Duration::from_secs(10);
/// The pause after a failure while there are no keys at all, when nobody can get in.
const EMPTY_REST_TIME: Duration = Duration::from_secs(1);
/// How long a request waits for new keys when it could use old ones.
const STALE_WAIT_TIME: Duration = Duration::from_secs(1);
/// How long a request waits for keys when it has none that fit.
const WAIT_TIME: Duration = Duration::from_secs(5);

type Fetch = Box<dyn Fn() -> BoxFuture<'static, anyhow::Result<Keys>> + Send + Sync>;
type Fetching = Shared<BoxFuture<'static, ()>>;

/// The issuer cannot be reached, so it is unknown whether a token is good.
#[derive(Debug)]
pub(super) struct Unavailable;

#[derive(Clone)]
pub(super) struct Issuer(Arc<Inner>);

struct Inner {
    fetch: Fetch,
    state: Mutex<State>,
}

struct State {
    keys: Option<Arc<Keys>>,
    fresh_until: Instant,
    rest_until: Instant,
    is_down: bool,
    fetching: Option<Fetching>,
}

impl Issuer {
    pub(super) fn new(fetch: Fetch) -> Self {
        let state = Mutex::new(State {
            keys: None,
            fresh_until: Instant::now(),
            rest_until: Instant::now(),
            is_down: false,
            fetching: None,
        });
        Self(Arc::new(Inner { fetch, state }))
    }

    /// The keys to check a token with. While the issuer is down, the last known ones stay in use.
    pub(super) async fn keys(&self) -> Result<Arc<Keys>, Unavailable> {
        let patience = {
            let state = self.state();
            match &state.keys {
                Some(keys) if Instant::now() < state.fresh_until => return Ok(Arc::clone(keys)),
                Some(_) if state.is_down => Duration::ZERO,
                Some(_) => STALE_WAIT_TIME,
                None => WAIT_TIME,
            }
        };
        if let Some(fetching) = self.start_fetch()
            && !patience.is_zero()
        {
            let _ = timeout(patience, fetching).await;
        }
        self.state().keys.clone().ok_or(Unavailable)
    }

    /// The keys for a token that [`Self::keys`] did not fit, as after a rotation. They are the same
    /// keys if those were fetched a moment ago.
    pub(super) async fn newest_keys(&self) -> Result<Arc<Keys>, Unavailable> {
        if let Some(fetching) = self.start_fetch() {
            timeout(WAIT_TIME, fetching)
                .await
                .map_err(|_| Unavailable)?;
        }
        let state = self.state();
        if state.is_down {
            return Err(Unavailable);
        }
        state.keys.clone().ok_or(Unavailable)
    }

    /// The one fetch in progress, or `None` during the pause after one. It runs as a task, so it
    /// goes on when the request that started it ends.
    pub(super) fn start_fetch(&self) -> Option<Fetching> {
        let mut state = self.state();
        if state.fetching.is_none() && Instant::now() >= state.rest_until {
            let issuer = self.clone();
            let task = tokio::spawn(async move {
                let fetched = (issuer.0.fetch)().await;
                issuer.state().take_in(fetched);
            });
            state.fetching = Some(task.map(drop).boxed().shared());
        }
        state.fetching.clone()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn take_in(&mut self, fetched: anyhow::Result<Keys>) {
        let now = Instant::now();
        self.fetching = None;
        self.is_down = fetched.is_err();
        self.rest_until = match (&self.keys, &fetched) {
            (Some(_), _) => now + REST_TIME,
            // The first keys do not count, so a rotation just after the start is noticed at once.
            (None, Ok(_)) => now,
            (None, Err(_)) => now + EMPTY_REST_TIME,
        };
        match fetched {
            Ok(keys) => {
                self.keys = Some(Arc::new(keys));
                self.fresh_until = now + FRESH_TIME;
            }
            Err(error) => tracing::warn!("cannot fetch the OAuth issuer's keys: {error:#}"),
        }
    }
}

/// The clock is tokio's paused one, so these tests do not wait.
#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

    use futures_util::future::join_all;
    use tokio::time::sleep;

    use super::*;

    #[derive(Default)]
    struct Provider {
        fetches: AtomicUsize,
        is_down: AtomicBool,
    }

    fn issuer() -> (Issuer, Arc<Provider>) {
        let provider = Arc::<Provider>::default();
        let shared = Arc::clone(&provider);
        let fetch: Fetch = Box::new(move || {
            let provider = Arc::clone(&shared);
            Box::pin(async move {
                provider.fetches.fetch_add(1, SeqCst);
                sleep(Duration::from_millis(100)).await;
                anyhow::ensure!(!provider.is_down.load(SeqCst), "down");
                Ok(Keys::from_jwks(&serde_json::json!({"keys": []})).unwrap())
            })
        });
        (Issuer::new(fetch), provider)
    }

    #[tokio::test(start_paused = true)]
    async fn unknown_keys_cause_one_fetch_in_ten_seconds() {
        let (issuer, provider) = issuer();
        join_all((0..50).map(|_| issuer.keys())).await;
        assert_eq!(provider.fetches.load(SeqCst), 1);
        for _ in 0..25 {
            join_all((0..50).map(|_| issuer.newest_keys())).await;
            sleep(Duration::from_secs(1)).await;
        }
        assert_eq!(provider.fetches.load(SeqCst), 1 + 3);
    }

    #[tokio::test(start_paused = true)]
    async fn old_keys_are_replaced_before_they_are_used_again() {
        let (issuer, _) = issuer();
        let first = issuer.keys().await.unwrap();
        sleep(FRESH_TIME / 2).await;
        assert!(Arc::ptr_eq(&first, &issuer.keys().await.unwrap()));
        sleep(FRESH_TIME).await;
        assert!(!Arc::ptr_eq(&first, &issuer.keys().await.unwrap()));
    }

    #[tokio::test(start_paused = true)]
    async fn known_keys_outlast_an_outage_without_delaying_calls() {
        let (issuer, provider) = issuer();
        let known = issuer.keys().await.unwrap();
        provider.is_down.store(true, SeqCst);
        sleep(FRESH_TIME * 2).await;
        assert!(Arc::ptr_eq(&known, &issuer.keys().await.unwrap()));
        assert!(issuer.newest_keys().await.is_err());

        sleep(FRESH_TIME).await;
        provider.is_down.store(false, SeqCst);
        let at_once = issuer.keys().now_or_never().unwrap().unwrap();
        assert!(Arc::ptr_eq(&known, &at_once));
        sleep(Duration::from_secs(1)).await;
        assert!(!Arc::ptr_eq(&known, &issuer.keys().await.unwrap()));
    }

    #[tokio::test(start_paused = true)]
    async fn without_keys_it_tries_again_each_second() {
        let (issuer, provider) = issuer();
        provider.is_down.store(true, SeqCst);
        for _ in 0..20 {
            assert!(issuer.keys().await.is_err());
        }
        assert_eq!(provider.fetches.load(SeqCst), 1);
        provider.is_down.store(false, SeqCst);
        sleep(EMPTY_REST_TIME).await;
        assert!(issuer.keys().await.is_ok());
    }
}
