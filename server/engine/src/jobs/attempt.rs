//! Work that is usually cheap: tried at once on a small budget, and made a job only if that fails.

use std::sync::OnceLock;

use parking_lot::Mutex;

use super::{Budget, Job, Jobs};
use crate::Db;

/// What may be spent between a keystroke and its answer: a millisecond or two.
const INLINE_BUDGET: u64 = 400_000;
/// Fewer tries than this do not pay for starting a thread.
const TRIES_PER_THREAD: usize = 8;

/// Make one inside a query, so that the first try is memoised.
#[derive(Debug)]
pub struct Attempt<J: Job> {
    job: J,
    first: OnceLock<J::Output>,
    ran_out: fn(&J::Output) -> bool,
}

pub enum Answer<'a, T> {
    Final(&'a T),
    /// What the small budget gave. The job is running.
    SoFar(&'a T),
}

impl<J: Job + Clone> Attempt<J> {
    /// `ran_out` says whether more budget could improve a result.
    pub fn new(job: J, ran_out: fn(&J::Output) -> bool) -> Self {
        Self { job, first: OnceLock::new(), ran_out }
    }

    fn first(&self) -> &J::Output {
        self.first
            .get_or_init(|| self.job.run(&mut Budget::new(self.job.budget().min(INLINE_BUDGET))))
    }

    /// Makes the first tries of many on all cores. The threads are its own, as the pool's may be held
    /// by long jobs.
    pub fn try_together<'a>(attempts: impl Iterator<Item = &'a Self>) {
        let untried: Vec<_> = attempts.filter(|it| it.first.get().is_none()).collect();
        let threads = rayon::current_num_threads().min(untried.len() / TRIES_PER_THREAD);
        let queue = Mutex::new(untried.into_iter());
        let work = || std::iter::from_fn(|| queue.lock().next()).for_each(|it| _ = it.first());
        std::thread::scope(|scope| {
            (1..threads).for_each(|_| drop(scope.spawn(work)));
            work();
        });
    }

    pub fn answer<'a>(&'a self, db: &'a dyn Db, jobs: &mut Jobs) -> Answer<'a, J::Output> {
        let first = self.first();
        if !(self.ran_out)(first) || self.job.budget() <= INLINE_BUDGET {
            return Answer::Final(first);
        }
        jobs.result(db, self.job.clone()).map_or(Answer::SoFar(first), Answer::Final)
    }
}
