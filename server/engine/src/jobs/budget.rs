//! Budgets count work, not seconds, so that an answer is the same on every machine.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// Work between two looks at the cancellation flag: well under a millisecond.
const POLL_INTERVAL: u64 = 1 << 14;

/// The budget is spent, or the job was cancelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exhausted;

/// What a running job and its owner tell each other.
#[derive(Debug, Default)]
pub struct Progress {
    percent: AtomicU64,
    is_cancelled: AtomicBool,
}

impl Progress {
    /// How much of its budget the job has spent, or what it has reported.
    pub fn percent(&self) -> u32 {
        self.percent.load(Relaxed) as u32
    }

    pub(super) fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }
}

/// One unit is about one step of an inner loop.
#[derive(Debug)]
pub struct Budget {
    total: u64,
    /// The total, or less while a share of it is being spent.
    limit: u64,
    spent: u64,
    next_poll: u64,
    progress: Option<Arc<Progress>>,
}

impl Budget {
    pub fn new(total: u64) -> Self {
        Self { total, limit: total, spent: 0, next_poll: 0, progress: None }
    }

    pub(super) fn watched(total: u64, progress: Arc<Progress>) -> Self {
        Self { progress: Some(progress), ..Self::new(total) }
    }

    /// Runs one part of a job on a share of what is left, so that it cannot starve the others.
    pub fn with_share<T>(&mut self, divisor: u64, work: impl FnOnce(&mut Self) -> T) -> T {
        let limit = self.limit;
        self.limit = self.spent + limit.saturating_sub(self.spent) / divisor;
        self.next_poll = self.next_poll.min(self.limit);
        let result = work(self);
        self.limit = limit;
        result
    }

    #[inline]
    pub fn spend(&mut self, work: usize) -> Result<(), Exhausted> {
        self.spent = self.spent.saturating_add(work as u64);
        if self.spent > self.next_poll { self.poll() } else { Ok(()) }
    }

    /// For work that takes as long as it takes, such as reading a file. Fails if it was cancelled.
    pub fn report(&mut self, done: u64, total: u64) -> Result<(), Exhausted> {
        let Some(progress) = &self.progress else { return Ok(()) };
        progress.percent.store((done / total.div_ceil(100).max(1)).min(100), Relaxed);
        if progress.is_cancelled() { Err(Exhausted) } else { Ok(()) }
    }

    #[cold]
    fn poll(&mut self) -> Result<(), Exhausted> {
        if self.spent > self.limit {
            return Err(Exhausted);
        }
        if let Some(progress) = &self.progress {
            if progress.is_cancelled() {
                return Err(Exhausted);
            }
            progress.percent.store(self.spent / self.total.div_ceil(100), Relaxed);
        }
        self.next_poll = self.limit.min(self.spent.saturating_add(POLL_INTERVAL));
        Ok(())
    }
}
