//! The store of a single process.

use std::collections::{HashMap, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::time::Instant;

use super::{Key, Limits, Record, Reservation, WhenFull, Write};

/// A sweep for expired records visits every record, so it runs no more often than this.
const SWEEP_INTERVAL: Duration = Duration::from_secs(1);

pub(crate) struct Memory {
    limits: Limits,
    table: Mutex<Table>,
}

struct Table {
    entries: HashMap<Key, Entry>,
    /// The keys of the `Finished` records, oldest first.
    finished: VecDeque<Key>,
    finished_bytes: usize,
    next_sweep: Instant,
}

struct Entry {
    record: Record,
    expires: Instant,
}

impl Memory {
    pub(super) fn new(limits: Limits) -> Self {
        let table = Table {
            entries: HashMap::new(),
            finished: VecDeque::new(),
            finished_bytes: 0,
            next_sweep: Instant::now(),
        };
        Self {
            limits,
            table: Mutex::new(table),
        }
    }

    pub(super) fn reserve(&self, key: Key, text: &str, lifetime: Duration) -> Reservation {
        let mut table = self.swept_table();
        let expires = Instant::now() + lifetime;
        if let Some(entry) = table.entries.get_mut(&key) {
            entry.expires = entry.expires.max(expires);
            return Reservation::Duplicate;
        }
        let is_out_of_bytes = table.finished_bytes > self.limits.max_finished_bytes;
        if is_out_of_bytes || table.entries.len() >= self.limits.max_records {
            return Reservation::StoreFull;
        }
        let record = Record::Running(text.into());
        table.entries.insert(key, Entry { record, expires });
        Reservation::New
    }

    pub(super) fn read(&self, key: Key) -> Option<Record> {
        let table = self.swept_table();
        Some(table.entries.get(&key)?.record.clone())
    }

    pub(super) fn renew(&self, key: Key, text: &str) -> Write {
        let record = Record::Running(text.into());
        self.swept_table().replace_running(key, record)
    }

    pub(super) fn finish(&self, key: Key, text: &str) -> Write {
        let record = Record::Finished(text.into());
        let mut table = self.swept_table();
        if table.replace_running(key, record) == Write::NotRunning {
            return Write::NotRunning;
        }
        table.finished.push_back(key);
        table.finished_bytes += text.len();
        if self.limits.when_full == WhenFull::DiscardOldest {
            table.discard_down_to(self.limits.max_finished_bytes);
        }
        Write::Stored
    }

    fn swept_table(&self) -> MutexGuard<'_, Table> {
        let mut table = self.table.lock().unwrap_or_else(PoisonError::into_inner);
        let now = Instant::now();
        if now >= table.next_sweep {
            table.forget_expired(now);
            table.next_sweep = now + SWEEP_INTERVAL;
        }
        table
    }
}

impl Table {
    fn replace_running(&mut self, key: Key, record: Record) -> Write {
        match self.entries.get_mut(&key) {
            Some(entry) if matches!(entry.record, Record::Running(_)) => {
                entry.record = record;
                Write::Stored
            }
            _ => Write::NotRunning,
        }
    }

    fn discard_down_to(&mut self, max_bytes: usize) {
        while self.finished_bytes > max_bytes
            && let Some(oldest) = self.finished.pop_front()
            && let Some(entry) = self.entries.get_mut(&oldest)
        {
            self.finished_bytes -= entry.finished_bytes();
            entry.record = Record::Discarded;
        }
    }

    fn forget_expired(&mut self, now: Instant) {
        let count_before = self.entries.len();
        self.entries.retain(|_, entry| {
            let is_alive = entry.expires > now;
            if !is_alive {
                self.finished_bytes -= entry.finished_bytes();
            }
            is_alive
        });
        if self.entries.len() < count_before {
            self.finished.retain(|key| self.entries.contains_key(key));
        }
    }
}

impl Entry {
    fn finished_bytes(&self) -> usize {
        match &self.record {
            Record::Finished(text) => text.len(),
            _ => 0,
        }
    }
}
