//! Starts a burst of quick calls on one task. Waking another thread takes longer than such a call.
//!
//! Only a stream of calls that have all been quick is batched. At the first slow one, the others
//! get tasks of their own again; if it blocks, the watchdog's next round sees to that.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use futures_util::future::{BoxFuture, poll_immediate};

/// Until it ends or first waits.
const QUICK: Duration = Duration::from_micros(500);
const QUICK_CALLS_BEFORE_BATCHING: usize = 100;
const STUCK: Duration = Duration::from_millis(20);

type Call = BoxFuture<'static, ()>;

/// Each type of future that is spawned is 200 more functions for the user's linker.
fn spawn(task: Call) {
    tokio::spawn(task);
}

#[derive(Default)]
pub(super) struct Batcher {
    waiting: Mutex<VecDeque<(Instant, Call)>>,
    quick_in_a_row: AtomicUsize,
}

impl Batcher {
    pub(super) fn start(self: &Arc<Self>, call: Call) {
        let mut waiting = self.waiting();
        let batcher = Arc::clone(self);
        if self.quick_in_a_row.load(Relaxed) < QUICK_CALLS_BEFORE_BATCHING {
            spawn(Box::pin(async move { batcher.run(call).await }));
            return;
        }
        waiting.push_back((Instant::now(), call));
        if waiting.len() == 1 {
            spawn(Box::pin(async move {
                while let Some(call) = batcher.next() {
                    batcher.run(call).await;
                }
            }));
        }
    }

    /// Whether calls are still waiting, so that this has to be asked again.
    pub(super) fn rescue_stuck_calls(&self) -> bool {
        let since = self.waiting().front().map(|(since, _)| since.elapsed());
        if since > Some(STUCK) {
            self.stop_batching();
        }
        since.is_some()
    }

    async fn run(&self, mut call: Call) {
        let started = Instant::now();
        let is_done = poll_immediate(&mut call).await.is_some();
        if started.elapsed() > QUICK {
            self.stop_batching();
        } else {
            self.quick_in_a_row.fetch_add(1, Relaxed);
        }
        if !is_done {
            spawn(call);
        }
    }

    fn stop_batching(&self) {
        self.quick_in_a_row.store(0, Relaxed);
        self.waiting().drain(..).for_each(|(_, call)| spawn(call));
    }

    fn next(&self) -> Option<Call> {
        self.waiting().pop_front().map(|(_, call)| call)
    }

    fn waiting(&self) -> MutexGuard<'_, VecDeque<(Instant, Call)>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
